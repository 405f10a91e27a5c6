//! The flags that change the networks.

use serde_json::{Value, json};

use crate::folder::{Folder, QUICK, assert_says, csv, noise};

fn toy(name: &str) -> Folder {
    let folder = Folder::new();
    folder.run(&format!("data {name} -o t.csv"));
    folder
}

/// The members of a model trained on `t.csv` with `flags`.
fn members(folder: &Folder, flags: &str) -> Vec<Value> {
    folder.run(&format!("train t.csv --target label -o m {flags}"));
    folder.json("show m")["predictor"]["mlp"]["members"].as_array().unwrap().clone()
}

#[test]
fn the_plain_recipe_is_one_textbook_network() {
    let [member] = &members(&toy("moons"), "--recipe plain")[..] else { panic!("more than one member") };
    let (architecture, training) = (&member["plan"]["architecture"], &member["plan"]["training"]);
    assert_eq!((&architecture["hidden"], &architecture["activation"]), (&json!([100]), &json!("relu")));
    assert!(architecture["embedding"].is_null() && training["early_stopping"].is_null());
    for (name, value) in [("learning_rate", 0.001), ("batch_size", 200.0), ("dropout", 0.0), ("weight_decay", 0.0)] {
        assert_eq!(training[name].as_f64(), Some(value), "{name}");
    }
    assert_eq!((&member["training_rows"], &member["kept_epoch"]), (&json!(400), &json!(200)));
}

#[test]
fn each_flag_changes_the_predictions_under_both_recipes() {
    let folder = toy("moons");
    for recipe in ["auto", "plain"] {
        let flags = [
            "",
            "--hidden 0",
            "--hidden 5,7",
            "--activation tanh",
            "--loss squared",
            "--optimizer sgd",
            "--optimizer momentum",
            "--optimizer nesterov",
            "--optimizer lbfgs",
            "--optimizer lm",
            "--optimizer bayes",
            "--optimizer adam --weight-decay 0.5",
            "--optimizer adamw --weight-decay 0.5",
            "--learning-rate 0.005",
            "--batch-size 16",
            "--batch-size full",
            "--dropout 0.5",
            "--init-scale 0.3",
            "--members 2",
        ];
        let mut seen = Vec::new();
        for flags in flags {
            folder.run(&format!("train t.csv --target label -o m --epochs 2 --recipe {recipe} {flags}"));
            let predictions = folder.run("predict m t.csv --probabilities").out;
            assert!(!seen.contains(&predictions), "{recipe} {flags}");
            seen.push(predictions);
        }
    }
}

#[test]
fn every_optimiser_and_loss_learns_with_no_further_flag() {
    let folder = toy("circles");
    let optimizers = ["sgd", "momentum", "nesterov", "adamw", "lbfgs"].map(|name| format!("--optimizer {name}"));
    for flags in optimizers.iter().map(String::as_str).chain(["--loss squared"]) {
        for recipe in ["auto", "plain"] {
            let line = format!("train t.csv --target label -o m --hidden 32 --members 1 --recipe {recipe} {flags}");
            assert!(folder.json(&line)["scores"]["classification"]["accuracy"].as_f64() > Some(0.9), "{line}");
        }
    }
    let digits = toy("seven-segment --rows 200");
    let report = digits.json("train t.csv --target label -o m --hidden 32 --members 1 --loss squared");
    assert_eq!(report["scores"]["classification"]["accuracy"], 1.0);
}

#[test]
fn patience_stops_that_many_epochs_after_the_best() {
    let folder = Folder::with("t.csv", csv("x,label", 200, |row| format!("{},{}", noise(row, 0), noise(row, 1))));
    let member = &members(&folder, "--recipe plain --patience 4 --epochs 5000")[0];
    let epochs = member["curve"]["epochs"].as_array().unwrap();
    assert_eq!(epochs.last().unwrap().as_u64(), member["kept_epoch"].as_u64().map(|best| best + 4));
    assert_eq!((&member["stop"], &member["training_rows"]), (&json!("patience"), &json!(160)));
}

#[test]
fn huber_shrugs_off_wild_targets_and_poisson_stays_positive() {
    let line = |row| format!("{},{}", noise(row, 0), if row % 10 == 0 { 30.0 } else { noise(row, 0) });
    let folder = Folder::with("t.csv", csv("x,y", 300, line));
    let mean = |loss: &str| {
        folder.run(&format!("train t.csv --target y -o m --hidden 4 --members 1 --validation 0 --loss {loss}"));
        folder.run("predict m t.csv").numbers("prediction").iter().sum::<f64>() / 300.0
    };
    let (squared, huber, poisson) = (mean("squared"), mean("huber"), mean("poisson"));
    assert!((squared - 3.45).abs() < 0.3 && (poisson - 3.45).abs() < 0.3 && huber < 2.0, "{squared} {huber} {poisson}");
    folder.write("far.csv", "x\n-1000\n1000\n");
    assert!(folder.run("predict m far.csv").numbers("prediction").iter().all(|&count| count > 0.0));

    folder.write("t.csv", "x,y\n1,0.5\n2,-3\n3,4\n");
    assert_says(&folder.fail(1, "train t.csv --target y -o m --loss poisson"), &["line 3", "\"y\"", "negative"]);
    assert_says(&folder.fail(1, "train t.csv --target y -o m --loss cross-entropy"), &["--task classification"]);
}

#[test]
fn a_wrong_setting_is_refused_before_the_table_is_opened() {
    let refusals = [
        ("--hidden 1000000,1000000", "parameters"),
        ("--hidden 8,0", "width"),
        ("--members 0", "members"),
        ("--members 1000000000", "members"),
        ("--epochs 0", "epochs"),
        ("--batch-size 0", "batch size"),
        ("--dropout 1", "dropout"),
        ("--learning-rate -1", "learning rate"),
        ("--learning-rate nan", "learning rate"),
        ("--weight-decay inf", "weight decay"),
        ("--init-scale -1", "scale"),
        ("--validation 1", "--validation"),
        ("--validation 0 --patience 3", "--patience"),
        ("--patience 0", "patience"),
        ("--activation step", "leaky-relu"),
        ("--optimizer lbfgs --learning-rate 0.1", "L-BFGS"),
        ("--basis gaussian", "--model linear"),
        ("--model linear --hidden 4", "--basis"),
        ("--threads 0", "--threads"),
    ];
    let folder = Folder::new();
    for (flags, cause) in refusals {
        assert_says(&folder.fail(2, &format!("train absent.csv --target y -o m {flags}")), &[cause]);
    }
}

#[test]
fn divergence_is_blamed_on_the_rate() {
    let folder = Folder::with("t.csv", csv("x,y", 100, |row| format!("{},{}", noise(row, 0), noise(row, 1))));
    let error = folder.fail(1, "train t.csv --target y -o m --recipe plain --optimizer sgd --learning-rate 1000");
    assert_says(&error, &["diverged", "step", "learning rate of 1000"]);
    assert_eq!(folder.files(), ["t.csv"]);
    folder.run(&format!("train t.csv --target y -o m {QUICK}"));
}

#[test]
fn levenberg_marquardt_fits_a_smooth_function_closely_and_refuses_a_large_network() {
    let row = |row: usize| format!("{},{}", row as f64 / 50.0, (row as f64 / 50.0).sin());
    let folder = Folder::with("t.csv", csv("x,y", 200, row));
    folder.run("train t.csv --target y -o m --optimizer lm");
    assert!(folder.json("evaluate m t.csv")["regression"][0]["rmse"].as_f64().unwrap() < 1e-4);
    let refusal = folder.fail(2, "train t.csv --target y -o m --optimizer bayes --hidden 100,100");
    assert_says(&refusal, &["at most 3,000", "fewer hidden units"]);
}

#[test]
fn an_interval_adds_lower_and_upper_around_a_number() {
    let row = |row: usize| format!("{},{},{}", row % 17, row % 17 + row % 5, ["a", "b"][row % 2]);
    let folder = Folder::with("t.csv", csv("x,y,kind", 400, row));
    folder.run("train t.csv --target y -o m --effort quick");
    let printed = folder.run("predict m t.csv --interval 0.9 --keep y");
    let [lower, prediction, upper, y] = ["lower", "prediction", "upper", "y"].map(|name| printed.numbers(name));
    assert!((0..400).all(|row| lower[row] < prediction[row] && prediction[row] < upper[row]));
    assert!((0..400).all(|row| upper[row] - lower[row] < 6.0));
    assert!((0..400).filter(|&row| (lower[row]..=upper[row]).contains(&y[row])).count() >= 340);

    folder.run(&format!("train t.csv --target y -o m --validation 0 {QUICK}"));
    assert_says(&folder.fail(1, "predict m t.csv --interval 0.9"), &["trained on every row"]);
    folder.run(&format!("train t.csv --target kind -o m {QUICK}"));
    assert_says(&folder.fail(1, "predict m t.csv --interval 0.9"), &["predicts classes"]);
}
