use lightmlp::classical::{Basis, LeastSquares, pseudo_inverse};
use lightmlp::ndarray::array;
use lightmlp_report::{Axis, Figure, Plot, Series, number};
use serde_json::json;

use crate::draw::pairs;
use crate::measure::{highest, norm};
use crate::run::Data;
use crate::{Lesson, Result, Seed};

pub fn run(_: Seed) -> Result<Lesson> {
    let data = Data::of_function(1.0, 15, |x| (1.5 * x).exp() + 0.5 * (9.0 * x).sin());
    let parabola = LeastSquares { basis: Basis::Polynomial { degree: 2 }, ..Default::default() };
    let model = parabola.fit(data.x.view(), data.y.view(), None)?;
    let fitted = model.predict(data.x.view())?;
    let residual = &data.y - &fitted;
    let overlap = highest(model.design(data.x.view())?.t().dot(&residual).abs());
    let [targets, fit, rest] = [&data.y, &fitted, &residual].map(|vector| norm(vector).powi(2));

    let gaps =
        pairs(&data.x, &data.y).into_iter().zip(&fitted).flat_map(|((x, t), &y)| [(x, t), (x, y), (x, f64::NAN)]);
    let plot = Plot::new("A parabola through 15 points", Axis::linear("x"), Axis::linear("y"))
        .with(Series::line("fit", pairs(&data.x, &fitted)))
        .with(Series::line("residuals", gaps))
        .with(Series::points("targets", pairs(&data.x, &data.y)).ink());
    Ok(Lesson::new(
        json!({"largest_overlap": overlap, "squared_lengths": {"targets": targets, "fit": fit, "residual": rest}}),
    )
    .say(
        "Think of all the targets as one arrow, with a coordinate per row. Every output that a linear model can give \
             is a mix of the columns of Φ, so they fill a flat subspace. The best fit is the point of it that lies \
             nearest to the targets: their orthogonal projection. With two rows and one column, that can be drawn.",
    )
    .say(format!(
        "With 15 rows it can still be checked. The residual should be at right angles to every column, and the largest \
             entry of Φᵀ·residual is {}, which is rounding. Pythagoras agrees: the squared lengths of the fit and the \
             residual, {fit:.3} and {rest:.3}, add up to that of the targets, {targets:.3}.",
        number(overlap)
    ))
    .show("two-rows", two_rows()?)
    .show("residuals", plot.draw()))
}

fn two_rows() -> Result<Figure> {
    let (column, targets) = (array![[2.0], [1.0]], array![1.7, 2.6]);
    let fit = column.dot(&pseudo_inverse(column.view())?.dot(&targets));
    let [targets, fit] = [targets, fit].map(|arrow| (arrow[0], arrow[1]));
    // Ranges in the frame's own proportions keep the right angle right.
    let (x, y) = (Axis::linear("row 1").range(0.0, 3.0 * Plot::ASPECT), Axis::linear("row 2").range(0.0, 3.0));
    Ok(Plot::new("Two rows, one column", x, y)
        .with(Series::line("multiples of the column", [(0.0, 0.0), (6.0, 3.0)]).grey())
        .with(Series::line("residual", [fit, targets]).colour(1))
        .with(Series::large_points("targets", [targets]).ink())
        .with(Series::large_points("fit", [fit]).colour(2))
        .draw())
}
