//! Each experiment's figures against the textbook's. Those from stored starts, or from none, must match to the digits
//! that it prints. Those from random starts are held as claims, over several seeds.

mod claims;
mod figures;

use std::sync::LazyLock;

use lightmlp_lab::{EXPERIMENTS, Lab};
use serde_json::Value;

static LAB: LazyLock<Lab> = LazyLock::new(|| Lab::run(None, None).unwrap());

/// The number at a path such as `xor/loss`.
#[track_caller]
fn at(results: &Value, path: &str) -> f64 {
    results.pointer(&format!("/{path}")).and_then(Value::as_f64).unwrap_or_else(|| panic!("no {path} in {results}"))
}

#[test]
fn every_experiment_has_results_plots_and_a_section() {
    let (files, results) = (LAB.files(), LAB.results());
    let page = &files.iter().find(|(name, _)| name == "index.html").unwrap().1;
    assert_eq!(results.as_object().unwrap().len(), 19);
    for experiment in EXPERIMENTS {
        assert!(results[experiment.name].is_object());
        assert!(page.contains(&format!(r#"<section id="{}">"#, experiment.name)));
        assert!(files.iter().any(|(name, _)| name.starts_with(experiment.name) && name.ends_with(".svg")));
    }
    assert!(!page.contains("NaN"));
    assert!(files.iter().map(|(_, content)| content.len()).sum::<usize>() < 5_000_000);
}

#[test]
fn an_unknown_name_lists_the_known_ones() {
    assert!(Lab::run(Some("moon"), None).unwrap_err().to_string().contains("moons, activations"));
}
