//! `fixtures/reference.json` holds one gradient and 13 training runs, computed in float64 NumPy from the textbook's
//! formulas. The production trainer must replay them.

use lightmlp::{Activation, Dataset, EarlyStopping, Loss, Network, Trainer, Training, network::Level};
use ndarray::{Array1, Array2, Axis};
use serde_json::Value;

const TOLERANCE: f64 = 1e-7;

fn reference() -> Value {
    serde_json::from_str(include_str!("../fixtures/reference.json")).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn vector(value: &Value) -> Array1<f64> {
    value.as_array().unwrap().iter().map(number).collect()
}

fn matrix(value: &Value) -> Array2<f64> {
    let rows: Vec<_> = value.as_array().unwrap().iter().map(vector).collect();
    ndarray::stack(Axis(0), &rows.iter().map(|row| row.view()).collect::<Vec<_>>()).unwrap()
}

fn network(run: &Value, weights: &str) -> Network<f64> {
    let activation: Activation = serde_json::from_value(run["activation"].clone()).unwrap();
    let layers = [("W1", "b1"), ("W2", "b2")].map(|(w, b)| (matrix(&run[weights][w]), vector(&run[weights][b])));
    Network::from_layers(activation, Loss::BinaryCrossEntropy, &layers).unwrap()
}

fn rows(reference: &Value, name: &Value) -> Option<(Array2<f64>, Array2<f64>)> {
    let data = &reference["data"][name.as_str()?];
    Some((matrix(&data["x"]), vector(&data["t"]).insert_axis(Axis(1))))
}

fn dataset((x, y): &(Array2<f64>, Array2<f64>)) -> Dataset<'_, f64> {
    Dataset::new(x.view(), y.view()).unwrap()
}

#[track_caller]
fn assert_near(ours: f64, theirs: f64, what: &Value) {
    assert!((ours - theirs).abs() < TOLERANCE, "{what}: {ours} against {theirs}");
}

#[test]
fn the_gradient_matches() {
    let reference = reference();
    let (case, data) = (&reference["gradient"], rows(&reference, &reference["gradient"]["data"]).unwrap());
    let (loss, gradient) = network(case, "at").gradient(&dataset(&data)).unwrap();
    assert_near(loss, number(&case["loss"]), &case["data"]);
    for (ours, theirs) in gradient.parameters().into_iter().zip(network(case, "gradient").parameters()) {
        assert_near(ours, theirs, &case["data"]);
    }
}

#[test]
fn every_run_replays_on_every_level() {
    let reference = reference();
    let runs = reference["runs"].as_array().unwrap();
    assert_eq!(runs.len(), 13);
    for level in Level::available() {
        runs.iter().for_each(|run| replay(&reference, run, level));
    }
}

fn replay(reference: &Value, run: &Value, level: Level) {
    let name = &run["name"];
    let (train, validation) = (rows(reference, &run["train"]).unwrap(), rows(reference, &run["validation"]));
    let (data, validation) = (dataset(&train), validation.as_ref().map(dataset));
    let training = Training {
        weight_decay: number(&run["weight_decay"]),
        early_stopping: (run["patience"].as_u64())
            .map(|patience| EarlyStopping { patience: patience as usize, min_delta: number(&run["min_delta"]) }),
        ..Training::descent(number(&run["learning_rate"]), number(&run["steps"]) as usize)
    };
    let start = network(run, "start").on_level(level);

    // Without early stopping, the weights after the last step are still there to be scored.
    let mut trainer = Trainer::new(start.clone(), Training { early_stopping: None, ..training.clone() }).unwrap();
    let mut objectives: Vec<_> = run["objective_after_step"].as_object().unwrap().iter().collect();
    objectives.sort_by_key(|(step, _)| step.parse::<u64>().unwrap());
    for (step, objective) in objectives {
        while trainer.progress().step < step.parse().unwrap() {
            trainer.epoch(&data, None).unwrap();
        }
        assert_near(trainer.objective(&data).unwrap(), number(objective), name);
    }
    if validation.is_some() {
        trainer = Trainer::new(start, training).unwrap();
        while trainer.epoch(&data, validation.as_ref()).unwrap().is_none() {}
        assert_eq!(trainer.progress().step, run["stopped_after"]);
        assert_eq!(trainer.history().best_epoch.unwrap(), run["restored_step"]);
        assert_near(trainer.history().best_loss().unwrap(), number(&run["restored_validation_loss"]), name);
    }

    let end = trainer.into_network();
    for (ours, theirs) in end.parameters().into_iter().zip(network(run, "end").parameters()) {
        assert_near(ours, theirs, name);
    }
    assert_near(end.weight_norm(), number(&run["weight_norm"]), name);
    let (x, t) = rows(reference, &run["test"]).unwrap();
    let right = end.predict(x.view()).unwrap().iter().zip(&t).filter(|(y, t)| y.round() == **t).count();
    assert_near(right as f64 / t.len() as f64, number(&run["test_accuracy"]), name);
}
