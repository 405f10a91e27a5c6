//! What the default recipe promises: honest probabilities and intervals, and sense on few rows.

use lightmlp::ensemble::{Effort, Options};
use lightmlp::model::{Method, Note};
use lightmlp::table::{Column, Table};
use lightmlp::{Model, Settings};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;

/// Rows of `[a, b, noise]`: two uniform inputs from 0 to 1, and a standard normal.
fn draw(rows: usize, seed: u64) -> Vec<[f64; 3]> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0..rows).map(|_| [random.random(), random.random(), random.sample(StandardNormal)]).collect()
}

fn table(rows: &[[f64; 3]], target: impl Fn([f64; 3]) -> f64) -> Table {
    let column = |of: &dyn Fn([f64; 3]) -> f64| Column::from_numbers(rows.iter().copied().map(of));
    Table::new([("a", column(&|row| row[0])), ("b", column(&|row| row[1])), ("y", column(&target))]).unwrap()
}

fn fit(table: &Table, effort: Effort) -> Model {
    let method = Method::Mlp(Options { effort, ..Options::default() });
    Model::fit(table, &Settings { method, ..Settings::target("y") }).unwrap()
}

#[test]
fn intervals_cover_what_was_asked_where_noise_is_low_and_where_it_is_high() {
    let target = |[a, _, noise]: [f64; 3]| 20.0 * a * a + (0.2 + a) * noise;
    let (model, new) = (fit(&table(&draw(4000, 0), target), Effort::Quick), draw(8000, 1));
    let predicted = model.predict(&table(&new, target), 1).unwrap().values;
    for level in [0.5, 0.9, 0.98] {
        let [lower, upper] = model.interval(predicted.view(), level).unwrap();
        for is_low in [true, false] {
            let half: Vec<usize> = (0..new.len()).filter(|&row| (new[row][0] < 0.5) == is_low).collect();
            let inside = half.iter().filter(|&&row| (lower[[row, 0]]..=upper[[row, 0]]).contains(&target(new[row])));
            let covered = inside.count() as f64 / half.len() as f64;
            let error = (level * (1.0 - level) * (1.0 / 2000.0 + 1.0 / 4000.0)).sqrt();
            assert!((covered - level).abs() < 3.0 * error, "{covered} at {level}");
        }
    }
}

#[test]
fn an_interval_that_the_rows_cannot_vouch_for_is_refused() {
    let model = fit(&table(&draw(40, 0), |[a, _, noise]| a + noise), Effort::Quick);
    assert!(model.reach(0.95).is_ok() && model.reach(1.0).is_err() && model.reach(f64::NAN).is_err());
    assert!(model.reach(0.99).unwrap_err().to_string().contains("the most it can give is 0.975"));
}

#[test]
fn a_rare_class_is_ranked_well_and_given_its_true_chance() {
    // Sick where `noise` exceeds a limit that falls with `a`: one row in a hundred.
    let target = |[a, _, noise]: [f64; 3]| f64::from(noise > 4.5 - 3.0 * a);
    let model = fit(&table(&draw(6000, 0), target), Effort::Quick);
    let new = draw(30_000, 1);
    let chances = model.predict(&table(&new, target), 1).unwrap().values;
    let (expected, seen) = (chances.column(1).sum(), new.iter().copied().map(target).sum::<f64>());
    assert!((200.0..400.0).contains(&seen) && (expected / seen - 1.0).abs() < 0.3, "{expected} for {seen}");
    let share_in_top_fifth = new.iter().zip(chances.column(1)).filter(|(row, _)| row[0] > 0.8).map(|(_, p)| p);
    assert!(share_in_top_fifth.sum::<f64>() > 0.6 * expected);
}

#[test]
fn a_linear_target_is_extrapolated_and_a_bent_one_is_not_taken_for_linear() {
    let far = [[4.0, 0.5, 0.0], [0.5, -6.0, 0.0]];
    for (rows, deviation, seed) in [(30, 0.1, 0), (60, 0.0, 1), (150, 0.3, 2), (500, 0.1, 3)] {
        let line = |[a, b, noise]: [f64; 3]| 1.0 + 3.0 * a - 2.0 * b + deviation * noise;
        let model = fit(&table(&draw(rows, seed), line), Effort::Normal);
        let predicted = model.predict(&table(&far, line), 1).unwrap().values;
        for (ours, row) in predicted.iter().zip(far) {
            assert!((ours / line(row) - 1.0).abs() < 0.1, "{ours} for {} from {rows} rows", line(row));
        }
    }
    let bent = fit(&table(&draw(200, 0), |[a, b, noise]| 3.0 * a * a - 2.0 * b + 0.1 * noise), Effort::Quick);
    assert!(!bent.summary().notes.contains(&Note::Straight));
}
