use crate::folder::{Folder, PENGUINS, QUICK, assert_says, csv, noise};

fn page(folder: &Folder) -> String {
    let page = String::from_utf8(folder.read("r.html")).unwrap();
    assert!(page.len() < 1_000_000 && !page.contains("NaN") && !page.contains("inf "), "{} bytes", page.len());
    page
}

#[test]
fn every_kind_of_model_gets_a_report_from_train_and_from_diagnose() {
    let folder = Folder::with("p.csv", PENGUINS);
    let header_and_row = PENGUINS.lines().take(2).collect::<Vec<_>>().join("\n");
    folder.write("one.csv", header_and_row);
    let networks = ["Network 1", "Activations by layer", "Gradient by layer"];
    for (flags, parts) in [
        (format!("--target species {QUICK}"), [&networks[..], &["Confusion matrix", "Calibration"]].concat()),
        (format!("--target species {QUICK} --loss squared --class-weight balanced"), networks.to_vec()),
        (format!("--target body_mass_g {QUICK} --loss poisson --weight year"), vec!["Residuals", "linear model"]),
        (format!("--target body_mass_g,bill_depth_mm {QUICK}"), vec!["true bill_depth_mm", "relative RMSE"]),
        ("--target sex --recipe plain --hidden 3 --optimizer lm --epochs 5".into(), networks.to_vec()),
        ("--target sex --recipe plain --hidden 0".into(), vec!["Network 1"]),
        ("--target sex --model perceptron".into(), vec!["Mistakes in training", "not-converged"]),
        ("--target species --model linear".into(), vec!["Confusion matrix", "error rate"]),
    ] {
        for line in [format!("train p.csv -o m {flags}"), "diagnose m p.csv".into()] {
            folder.run(&format!("{line} --report r.html"));
            assert_says(&page(&folder), &[&parts[..], &["constant guess", "Importance", "Effect of"]].concat());
        }
        folder.run("diagnose m one.csv --report r.html");
        assert_says(&page(&folder), &["(1 row"]);
    }
}

#[test]
fn two_inputs_get_a_map_of_the_decision_and_of_each_unit() {
    let folder = Folder::new();
    folder.run("data spirals -o t.csv");
    folder.run("train t.csv --target label -o m --recipe plain --hidden 5,3 --epochs 3 --report r.html");
    assert_says(&page(&folder), &["The decision", "Layer 1, unit 5", "Layer 2, unit 3"]);
    // Maps as jagged as noise must not make the page large.
    let chaos = "--recipe plain --hidden 2,2,64,64,64,64,64,64,64,64,64,64,64,64 --activation tanh --init-scale 5";
    folder.run(&format!("train t.csv --target label -o m {chaos} --epochs 1 --report r.html"));
    assert_says(&page(&folder), &["among those that pass on the most"]);
}

#[test]
fn names_and_labels_stay_text() {
    let line = |row| format!("{},{},<b>{}", noise(row, 0), ["<i>x", "&amp;"][row % 2], row % 2);
    let folder = Folder::with("t.csv", csv("<img src=x>,</svg><script>,<u>", 60, line));
    folder.run(&format!("train t.csv --target <u> -o m {QUICK} --report r.html"));
    let page = page(&folder);
    assert!(["<img", "<script", "<u>", "<b>", "<i>"].iter().all(|tag| !page.contains(tag)));
    assert_says(&page, &["&lt;script&gt;", "&lt;b&gt;1", "&amp;amp;"]);
}

#[test]
fn a_report_that_cannot_be_written_is_refused_before_any_work() {
    let folder = Folder::with("p.csv", PENGUINS);
    let train = format!("train p.csv --target sex -o m {QUICK}");
    assert_says(&folder.fail(1, &format!("{train} --report p.csv")), &["also an input"]);
    assert_says(&folder.fail(1, &format!("{train} --report nowhere/r.html")), &["cannot write nowhere/r.html"]);
    assert_says(&folder.fail(2, &format!("{train} --report ./m")), &["--report and -o"]);
    assert_says(&folder.fail(2, &format!("{train} --report -")), &["report.html"]);
    assert_eq!(folder.files(), ["p.csv"]);

    folder.run(&train);
    for input in ["m", "p.csv"] {
        assert_says(&folder.fail(1, &format!("diagnose m p.csv --report {input}")), &["also an input"]);
    }
    assert_eq!(folder.read("p.csv"), PENGUINS.as_bytes());
}

#[test]
fn diagnose_refuses_the_tables_that_evaluate_does_in_the_same_words() {
    let folder = Folder::with("p.csv", PENGUINS);
    folder.run(&format!("train p.csv --target sex -o m {QUICK}"));
    let header = PENGUINS.lines().next().unwrap();
    for table in [PENGUINS.replace("island", "isle"), PENGUINS.replace("3750", "heavy"), header.to_owned()] {
        folder.write("bad.csv", table);
        assert_eq!(folder.fail(1, "diagnose m bad.csv --report r.html"), folder.fail(1, "evaluate m bad.csv"));
    }
    assert_eq!(folder.files(), ["bad.csv", "m", "p.csv"]);
}
