use ndarray::{Array2, Axis, array, s};

use super::*;
use crate::toy::Toy;

fn fixture(key: &str) -> Array2<f64> {
    let all: serde_json::Value = serde_json::from_str(include_str!("../../tests/fixtures/least_squares.json")).unwrap();
    let rows: Vec<Vec<f64>> = serde_json::from_value(all[key].clone()).unwrap();
    Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat()).unwrap()
}

#[track_caller]
fn assert_close(found: ndarray::ArrayView2<f64>, expected: &Array2<f64>, tolerance: f64) {
    assert_eq!(found.dim(), expected.dim());
    assert!((&found - expected).iter().all(|gap| gap.abs() < tolerance), "{found}\nis not\n{expected}");
}

#[test]
fn pseudo_inverse_matches_numpy() {
    assert_close(pseudo_inverse(fixture("x").view()).unwrap().view(), &fixture("pinv"), 1e-12);
    assert_close(pseudo_inverse(fixture("x").t()).unwrap().t(), &fixture("pinv"), 1e-12);
}

#[test]
fn dependent_columns_get_numpys_shortest_solution() {
    let model = LeastSquares::default().fit(fixture("x").view(), fixture("y").view(), None).unwrap();
    assert_eq!((model.rank(), model.feature_count()), (4, 6));
    assert_close(model.weights().unwrap(), &fixture("shortest"), 1e-12);
}

#[test]
fn weighted_ridge_matches_numpy_over_many_blocks() {
    // 1,000 copies of each row, at a thousandth of its weight, pose the same problem.
    let rows: Vec<usize> = (0..9000).map(|row| row % 9).collect();
    let [x, y, weights] = ["x", "y", "weights"].map(|key| fixture(key).select(Axis(0), &rows));
    let weights = (weights / 1000.0).column(0).to_vec();
    let model = LeastSquares { ridge: 0.7, ..Default::default() }.fit(x.view(), y.view(), Some(&weights)).unwrap();
    assert_close(model.weights().unwrap(), &fixture("ridge"), 1e-11);
    assert_close(
        model.predict(x.view()).unwrap().view(),
        &model.design(x.view()).unwrap().dot(&fixture("ridge")),
        1e-10,
    );
}

#[test]
fn a_huge_column_does_not_hide_a_small_one() {
    let plain = Toy::Moons.sample(None, None, 0).unwrap().x;
    let (x, y) = (&plain * &array![1e12, 1e-9], plain.dot(&array![[1.0], [2.0]]));
    let model = LeastSquares::default().fit(x.view(), y.view(), None).unwrap();
    assert_close(model.predict(x.view()).unwrap().view(), &y, 1e-10);
}

#[test]
fn every_curved_basis_separates_new_circles_and_survives_saving() {
    let [train, test] = [0, 1].map(|seed| Toy::Circles.sample(None, None, seed).unwrap());
    let y = Array2::from_shape_fn((400, 1), |(row, _)| train.labels[row] as f64);
    let accuracy = |basis| {
        let model = LeastSquares { basis, ..Default::default() }.fit(train.x.view(), y.view(), None).unwrap();
        let model: LinearModel = serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
        let outputs = model.predict(test.x.view()).unwrap();
        outputs.iter().zip(&test.labels).filter(|&(y, &label)| usize::from(*y > 0.5) == label).count() as f64 / 400.0
    };
    assert!(accuracy(Basis::Plain) < 0.7);
    for basis in [Basis::Polynomial { degree: 2 }, Basis::Gaussian { count: None }, Basis::Sigmoid { count: None }] {
        assert!(accuracy(basis) > 0.97, "{basis:?}: {}", accuracy(basis));
    }
}

#[test]
fn flags_and_levels_get_weights_of_their_own() {
    let layout = Layout { flags: 1, levels: vec![3, 2] };
    let x = Array2::from_shape_fn((60, 4), |(row, column)| [row, row / 7 % 2, row % 3, row % 2][column] as f64);
    let y = x.map_axis(Axis(1), |row| 0.1 * row[0] + row[1] + [5.0, -9.0, 4.0][row[2] as usize] - row[3]);
    let labels: Vec<usize> = y.iter().map(|&y| usize::from(y > 0.0)).collect();
    let y = y.insert_axis(Axis(1));

    let linear = LeastSquares { layout: layout.clone(), ..Default::default() }.fit(x.view(), y.view(), None).unwrap();
    assert_close(linear.predict(x.view()).unwrap().view(), &y, 1e-10);
    assert_eq!(linear.design(array![[2.0, 1.0, -1.0, 1.0]].view()).unwrap(), array![[1., 2., 1., 0., 0., 0., 0., 1.]]);
    assert!(matches!(linear.predict(array![[2.0, 1.0, 3.0, 1.0]].view()), Err(ClassicalError::Code { column: 2, .. })));

    let perceptron =
        PerceptronRule { layout, epochs: 5000, ..Default::default() }.fit(x.view(), &labels, None).unwrap();
    assert_eq!(perceptron.predict(x.view()).unwrap(), labels);
}

#[test]
fn perceptron_learns_ten_classes() {
    let digits = Toy::SevenSegment.sample(None, None, 0).unwrap();
    let model = PerceptronRule::default().fit(digits.x.view(), &digits.labels, None).unwrap();
    assert!(model.converged());
    assert_eq!(model.predict(digits.x.view()).unwrap(), digits.labels);
    assert_eq!(model.scores(digits.x.view()).unwrap().dim(), (10, 10));
}

#[test]
fn averaging_gives_the_mean_of_every_steps_weights() {
    // The rule visits (b, w) = (1, 1), then (0, -1).
    let rule = PerceptronRule { epochs: 1, shuffle: None, ..Default::default() };
    let x = array![[1.0], [2.0]];
    assert_eq!(rule.fit(x.view(), &[1, 0], None).unwrap().weights(), [[0.5, 0.0]]);
    assert_eq!(
        PerceptronRule { average: false, ..rule }.fit(x.view(), &[1, 0], None).unwrap().weights(),
        [[0.0, -1.0]]
    );
}

#[test]
fn impossible_fits_are_refused() {
    let (x, y) = (Array2::<f64>::ones((3, 100)), Array2::<f64>::ones((3, 1)));
    let fit = |degree, x: ndarray::ArrayView2<f64>| {
        LeastSquares { basis: Basis::Polynomial { degree }, ..Default::default() }.fit(x, y.view(), None).unwrap_err()
    };
    assert!(matches!(fit(2, x.view()), ClassicalError::TooLarge { basis: 5150, .. }));
    assert!(matches!(fit(usize::MAX, x.view()), ClassicalError::TooLarge { .. }));
    assert!(matches!(fit(0, x.view()), ClassicalError::Setting(_)));
    assert!(matches!(fit(1, x.slice(s![..2, ..])), ClassicalError::Shape { .. }));
    assert!(matches!(fit(1, x.slice(s![..0, ..])), ClassicalError::NoRows));
    assert!(matches!(fit(1, array![[1.0], [f64::NAN], [2.0]].view()), ClassicalError::NotFinite { row: 1, .. }));
    assert!(matches!(fit(3, array![[1.0], [1e200], [2.0]].view()), ClassicalError::Overflow));
}
