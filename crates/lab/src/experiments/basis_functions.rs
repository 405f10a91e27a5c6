use lightmlp::classical::{Basis, LeastSquares, pseudo_inverse};
use lightmlp::ndarray::{Array2, ArrayView2, array};
use lightmlp_report::{Axis, Figure, Plot, Series, Shades, number};
use serde_json::json;

use crate::draw::{UNIT_SQUARE, classes, pairs};
use crate::measure::norm;
use crate::run::Data;
use crate::{Lesson, Result, Seed, reference};

const BASES: [(&str, Basis); 3] = [
    ("polynomial", Basis::Polynomial { degree: 7 }),
    ("Gaussian", Basis::Gaussian { count: Some(7) }),
    ("sigmoid", Basis::Sigmoid { count: Some(7) }),
];

pub fn run(seed: Seed) -> Result<Lesson> {
    let [data, dense] = [25, 201].map(|count| Data::of_function(1.0, count, |x| (4.0 * x).sin() + x.abs()));
    let mut fits = Plot::new("One curve, three bases", Axis::linear("x"), Axis::linear("y"));
    let (mut errors, mut shapes) = (Vec::new(), Vec::new());
    for (name, basis) in BASES {
        let model =
            LeastSquares { basis, seed: seed.nth(0), ..Default::default() }.fit(data.x.view(), data.y.view(), None)?;
        errors.push(norm(&(model.predict(data.x.view())? - &data.y)) / (data.y.len() as f64).sqrt());
        fits = fits.with(Series::line(name, pairs(&dense.x, &model.predict(dense.x.view())?)));
        let design = model.design(dense.x.view())?;
        let functions = design.columns().into_iter().skip(1).map(|column| Series::line("", pairs(&dense.x, column)));
        let plot = Plot::new(&format!("The {name} basis"), Axis::linear("x"), Axis::linear("φ(x)")).with_all(functions);
        shapes.push((name.to_lowercase(), plot.draw()));
    }
    let (xor_correct, xor) = xor_with_a_product()?;

    // The third column is twice the second, and the targets are 1 + 5·x.
    let design = array![[1.0, 0.0, 0.0], [1.0, 1.0, 2.0], [1.0, 2.0, 4.0], [1.0, 3.0, 6.0]];
    let shortest = pseudo_inverse(design.view())?.dot(&array![1.0, 6.0, 11.0, 16.0]).to_vec();

    Ok(Lesson::new(json!({
        "rms_error": {"polynomial": errors[0], "gaussian": errors[1], "sigmoid": errors[2]},
        "xor_correct": xor_correct,
        "minimum_norm_weights": shortest,
    }))
    .say(format!(
        "Pass the input through fixed functions φ first, and a weighted sum can bend while staying linear in its \
         weights. With seven functions and a bias, least squares misses these points by a root mean square of {} with \
         powers, {} with Gaussian bumps and {} with sigmoids. The same trick settles XOR: given the product of its two \
         inputs as a third, a linear model gets {xor_correct} of 4.",
        number(errors[0]),
        number(errors[1]),
        number(errors[2])
    ))
    .say(format!(
        "The weights are Φ⁺·t, the pseudo-inverse of the table of function values times the targets. That works even \
         when columns repeat each other. Fit 1 + 5x with the columns 1, x and 2x: endless choices are exact, and it \
         returns the shortest, ({}). What remains is that someone has to choose the functions.",
        Vec::from_iter(shortest.iter().copied().map(number)).join(", ")
    ))
    .show_all(shapes)
    .show("fits", fits.with(Series::points("data", pairs(&data.x, &data.y)).ink()).draw())
    .show("xor", xor))
}

fn xor_with_a_product() -> Result<(usize, Figure)> {
    let xor = reference::data("xor");
    let widen = |x: ArrayView2<f64>| {
        Array2::from_shape_fn((x.nrows(), 3), |(row, column)| [x[[row, 0]], x[[row, 1]], x.row(row).product()][column])
    };
    let model = LeastSquares::default().fit(widen(xor.x.view()).view(), xor.y.view(), None)?;
    let predict = |x: ArrayView2<f64>| model.predict(widen(x).view());
    let field = UNIT_SQUARE.field(predict)?;
    let plot = UNIT_SQUARE.plot("XOR with one product feature").map(&field, Shades::diverging("output", -0.5, 1.5));
    Ok((xor.correct(&predict(xor.x.view())?), plot.contour("output ½", &field, 0.5).with_all(classes(&xor)).draw()))
}
