//! Each finding on a fit that has the fault, and none on fits that are sound.

use serde_json::Value;

use crate::folder::{Folder, PENGUINS, QUICK, assert_says, csv, noise};

const PLAIN: &str = "--recipe plain";
/// Enough for one plain network to learn the moons.
const SOUND: &str = "--recipe plain --hidden 32 --learning-rate 0.01";

/// Two moons, in `train.csv` and `new.csv`.
fn moons() -> Folder {
    let folder = Folder::new();
    folder.run("data moons -o train.csv");
    folder.run("data moons --seed 1 -o new.csv");
    folder
}

/// `y` bends with `a` and rises with `b`; the other columns are noise.
fn wavy(first: usize, rows: usize, more: impl Fn(usize, f64) -> String) -> String {
    csv("a,b,c,d,e,y", rows, |row| {
        let [a, b, c, d, error] = [0, 1, 2, 3, 4].map(|column| noise(first + row, column));
        let y = (6.0 * a).sin() + b + 0.3 * error;
        format!("{a},{b},{c},{d},{},{y}", more(first + row, y))
    })
}

fn unrelated(row: usize, _: f64) -> String {
    ["red", "green", "blue"][(3.0 * noise(row, 9)) as usize].to_owned()
}

fn kinds(result: &Value) -> Vec<&str> {
    result["findings"].as_array().unwrap().iter().map(|finding| finding["kind"].as_str().unwrap()).collect()
}

#[track_caller]
fn finding<'a>(result: &'a Value, kind: &str) -> &'a Value {
    let place = kinds(result).iter().position(|found| *found == kind);
    &result["findings"][place.unwrap_or_else(|| panic!("no {kind} in {}", result["findings"]))]
}

/// Trains with `flags`, expects `kind` on the new rows, and expects its advice to lower their log loss.
#[track_caller]
fn assert_named_and_mended(folder: &Folder, flags: &str, kind: &str) {
    let diagnose = |flags: &[&str]| {
        folder.run(&format!("train train.csv --target label -o m {}", flags.join(" ")));
        folder.json("diagnose m new.csv")
    };
    let flags: Vec<&str> = flags.split(' ').collect();
    let before = diagnose(&flags);
    let found = finding(&before, kind);
    let advised: Vec<&str> = found["flags"].as_array().unwrap().iter().map(|flag| flag.as_str().unwrap()).collect();
    assert_says(found["advice"].as_str().unwrap(), &advised);

    let kept = flags.chunks(2).filter(|pair| !advised.contains(&pair[0])).flatten();
    let after = diagnose(&Vec::from_iter(kept.chain(&advised).copied()));
    let loss = |result: &Value| result["evaluation"]["classification"]["log_loss"].as_f64().unwrap();
    assert!(loss(&after) < loss(&before), "{found}: from {} to {}", loss(&before), loss(&after));
}

#[test]
fn faults_of_a_network_are_named_and_their_advice_helps() {
    let folder = moons();
    for (kind, flags) in [
        ("saturated", "--activation tanh --init-scale 100"),
        ("dead-units", "--hidden 32,32 --learning-rate 2"),
        ("duplicate-units", "--activation sigmoid --init-scale 0"),
        ("vanishing-gradient", "--activation sigmoid --hidden 8,8,8,8,8,8,8,8 --optimizer sgd"),
        ("unstable", "--activation tanh --optimizer sgd --learning-rate 30"),
        ("not-converged", "--epochs 3"),
        ("not-converged", "--learning-rate 0.000001"),
        ("not-converged", "--optimizer lbfgs --epochs 3"),
        ("underfit", "--activation identity --learning-rate 0.005"),
        ("constant-output", "--weight-decay 10"),
    ] {
        assert_named_and_mended(&folder, &format!("{PLAIN} {flags}"), kind);
    }
}

#[test]
fn memorised_noise_is_overfitting_with_or_without_a_validation_set() {
    let folder = Folder::new();
    folder.run("data moons --rows 80 --noise 0.5 -o train.csv");
    folder.run("data moons --noise 0.5 --seed 1 -o new.csv");
    let flags = "--recipe plain --hidden 64,64 --learning-rate 0.005 --epochs 1500";
    assert_named_and_mended(&folder, flags, "overfit");
    assert_named_and_mended(&folder, &format!("{flags} --validation 0.4"), "overfit");

    folder.run(&format!("train train.csv --target label -o m {flags}"));
    assert_says(&folder.run("diagnose m train.csv").out, &["was trained on them", "overfitting cannot be seen"]);
    folder.run("train train.csv --target label -o m --model linear --basis polynomial:9");
    assert_eq!(finding(&folder.json("diagnose m train.csv"), "overfit")["flags"][0], "--ridge");
}

#[test]
fn exactly_the_starts_that_fail_on_xor_are_poor_minima() {
    let folder = Folder::new();
    folder.run("data xor -o xor.csv");
    let flags = "--recipe plain --hidden 2 --activation tanh --optimizer sgd --learning-rate 0.5 --epochs 2500";
    let solved: Vec<bool> = Vec::from_iter((0..12).map(|seed| {
        let trained = folder.json(&format!("train xor.csv --target label -o m {flags} --seed {seed}"));
        let (is_solved, result) =
            (trained["scores"]["classification"]["accuracy"] == 1.0, folder.json("diagnose m xor.csv"));
        assert_eq!(kinds(&result).contains(&"poor-minimum"), !is_solved, "seed {seed}: {result}");
        assert_eq!(kinds(&result).is_empty(), is_solved, "seed {seed}: {result}");
        is_solved
    }));
    assert!(solved.contains(&true) && solved.contains(&false));
}

#[test]
fn healthy_fits_have_no_findings() {
    let folder = moons();
    folder.write("penguins.csv", PENGUINS);
    folder.write(
        "line.csv",
        csv("a,b,y", 200, |row| format!("{row}.5,{},{}", noise(row, 0), row as f64 + 60.0 * noise(row, 1))),
    );
    folder.run("data xor -o xor.csv");
    for (tables, flags) in [
        (["train.csv", "new.csv"], "--target label --effort quick".to_owned()),
        (["train.csv", "new.csv"], format!("--target label {SOUND}")),
        (["train.csv", "new.csv"], "--target label --model linear --basis gaussian --ridge 0.01".to_owned()),
        (["penguins.csv"; 2], "--target sex --effort quick".to_owned()),
        (["line.csv"; 2], "--target y --effort quick".to_owned()),
        (["xor.csv"; 2], "--target label --effort quick".to_owned()),
    ] {
        let trained = folder.json(&format!("train {} -o m {flags}", tables[0]));
        assert_eq!(trained["findings"], Value::Array(Vec::new()), "{flags}");
        for table in tables {
            assert_eq!(folder.json(&format!("diagnose m {table}"))["findings"], trained["findings"], "{flags} {table}");
        }
    }
}

#[test]
fn train_prints_findings_unasked() {
    let printed = moons().run("train train.csv --target label -o m --recipe plain --init-scale 0");
    assert_says(&printed.out, &["duplicate-units: ", "constant-output: ", "--init-scale 1"]);
}

#[test]
fn a_copy_of_the_target_is_a_leak_even_with_some_noise() {
    for blur in [0.0, 0.15] {
        let folder = Folder::with("t.csv", wavy(0, 500, |row, y| (y + blur * noise(row, 8)).to_string()));
        folder.run("train t.csv --target y -o m --effort quick --members 1");
        assert_eq!(finding(&folder.json("diagnose m t.csv"), "leak")["flags"], serde_json::json!(["--ignore", "e"]));
    }
}

#[test]
fn drift_names_its_column_with_or_without_the_target() {
    let folder = Folder::with("t.csv", wavy(0, 500, unrelated));
    folder.run(&format!("train t.csv --target y -o m {QUICK}"));
    let drift = |table: String| {
        folder.write("new.csv", table);
        let result = folder.json("diagnose m new.csv");
        kinds(&result).contains(&"drift").then(|| finding(&result, "drift")["evidence"].as_str().unwrap().to_owned())
    };
    for rows in [1, 5, 30, 3000] {
        assert_eq!(drift(wavy(500, rows, unrelated)), None, "{rows} rows");
    }
    assert_says(&drift(wavy(500, 200, |_, _| "red".into())).unwrap(), &["\"e\", 100% of the cells are \"red\""]);
    assert_says(&drift(wavy(500, 200, |_, _| "rot".into())).unwrap(), &["\"e\"", "never seen"]);
    let unlabelled = |c: fn(f64) -> String| {
        let line = |row| {
            format!(
                "{},{},{},{},{}",
                noise(row, 0),
                noise(row, 1),
                c(noise(row, 2)),
                noise(row, 3),
                unrelated(row, 0.0)
            )
        };
        csv("a,b,c,d,e", 200, line)
    };
    assert_eq!(drift(unlabelled(|c| c.to_string())), None);
    assert_says(&drift(unlabelled(|c| (c + 0.4).to_string())).unwrap(), &["column \"c\""]);
    assert_says(&drift(unlabelled(|_| String::new())).unwrap(), &["\"c\", 100% of the cells are gaps"]);
}

#[test]
fn importance_finds_the_columns_that_made_the_target_on_any_number_of_threads() {
    let folder = Folder::with("t.csv", wavy(0, 500, unrelated));
    folder.run("train t.csv --target y -o m --effort quick --members 1");
    let result = folder.json("diagnose m t.csv --threads 1");
    let columns = result["importance"].as_array().unwrap();
    assert_eq!([&columns[0]["column"], &columns[1]["column"], &result["measure"]], ["a", "b", "rmse"]);
    // Shuffling `b` adds twice its variance of 1/12 to the noise's 0.0075.
    assert!((columns[1]["rise"].as_f64().unwrap() - 0.33).abs() < 0.05, "{}", columns[1]);
    assert!(columns[2]["rise"].as_f64().unwrap() < 0.03);
    assert_eq!(result, folder.json("diagnose m t.csv --threads 3"));
}

#[test]
fn the_one_column_that_matters_is_found_among_hundreds() {
    let header: String = (0..400).map(|column| format!("x{column},")).collect();
    let line = |row| (0..400).map(|column| format!("{:.2},", noise(row, column))).collect::<String>();
    let table = csv(&(header + "y"), 600, |row| format!("{}{}", line(row), noise(row, 271) + 0.3 * noise(row, 500)));
    let folder = Folder::with("t.csv", table);
    folder.run("train t.csv --target y -o m --recipe plain --hidden 0 --optimizer lbfgs");
    assert_eq!(folder.json("diagnose m t.csv")["importance"][0]["column"], "x271");
}

#[test]
fn compare_aligns_units_and_lowers_the_hill_between_two_fits() {
    let folder = moons();
    for (name, flags) in [("a", "--seed 1"), ("b", "--seed 2"), ("deep", "--activation tanh")] {
        folder.run(&format!("train train.csv --target label -o {name} {SOUND} {flags}"));
    }
    let result = folder.json("compare a b new.csv");
    let barrier = |line: &str| result[line]["barrier"].as_f64().unwrap();
    assert!(barrier("aligned") < barrier("direct") / 2.0, "{result}");
    for (model, point) in [(0, 0), (1, 20)] {
        let loss = result["scores"][model]["classification"]["log_loss"].as_f64().unwrap();
        assert!(
            ["direct", "aligned"]
                .iter()
                .all(|line| (result[line]["losses"][point].as_f64().unwrap() - loss).abs() < 1e-5)
        );
    }
    assert_says(&folder.run("compare a a new.csv").out, &["mean correlation", "No hill"]);

    assert_says(&folder.fail(1, "compare a deep new.csv"), &["architectures differ", "2-32-1"]);
    folder.run(&format!("train new.csv --target label -o other {SOUND}"));
    assert_says(&folder.fail(1, "compare a other new.csv"), &["same rows and columns"]);
    folder.run("train train.csv --target label -o line --model linear");
    assert_says(&folder.fail(1, "compare a line new.csv"), &["no network"]);
}
