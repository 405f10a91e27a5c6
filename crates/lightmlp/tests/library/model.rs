//! What the library's `Model` offers beyond the command.

use std::ops::ControlFlow;

use lightmlp::ensemble::Options;
use lightmlp::model::{ClassWeights, Fit, Method};
use lightmlp::table::{Column, Table};
use lightmlp::{Model, Settings};

/// One row in four is `rare`, and `x` does not say which.
fn table(rows: usize) -> Table {
    let x = Column::from_numbers((0..rows).map(|row| (row / 4 % 3) as f64));
    Table::new([("x", x), ("y", Column::from_texts((0..rows).map(|row| ["rare", "usual"][(row % 4).min(1)])))]).unwrap()
}

fn settings() -> Settings {
    let options = Options { hidden: Some(vec![8]), epochs: Some(60), ..Options::default() };
    Settings { method: Method::Mlp(options), ..Settings::target("y") }
}

#[test]
fn given_class_weights_move_the_probabilities() {
    let weighted =
        |label: &str| Settings { class_weights: ClassWeights::Given(vec![(label.into(), 9.0)]), ..settings() };
    let model = Model::fit(&table(600), &weighted("rare")).unwrap();
    assert!((model.predict(&table(1), 1).unwrap().values[[0, 0]] - 0.75).abs() < 0.05);
    assert!(Model::fit(&table(600), &weighted("absent")).unwrap_err().to_string().contains("\"absent\""));
}

#[test]
fn an_observer_sees_progress_rise_and_is_not_called_after_it_breaks() {
    let mut fit = Fit::new(&table(600), None, &settings(), 3).unwrap();
    let mut shares = Vec::new();
    let stopped = fit.run(|progress| {
        shares.push(progress.share());
        ControlFlow::Break(())
    });
    assert!(!stopped.unwrap().is_done() && shares.len() == 1);
    let finished = fit.run(|progress| {
        shares.push(progress.share());
        ControlFlow::Continue(())
    });
    assert!(finished.unwrap().is_done() && shares.is_sorted() && shares.last() == Some(&1.0));
}

#[test]
fn threads_can_share_a_model_and_a_row_gets_the_same_answer_in_any_company() {
    let model = Model::fit(&table(100), &settings()).unwrap();
    let many = model.predict(&table(3001), 3).unwrap().values;
    std::thread::scope(|scope| {
        for row in [0, 1500, 3000] {
            let (model, many) = (&model, &many);
            scope.spawn(move || {
                let alone = model.predict(&table(3001).select(&[row]), 1).unwrap().values;
                assert!((alone[[0, 0]] - many[[row, 0]]).abs() < 1e-6);
            });
        }
    });
}
