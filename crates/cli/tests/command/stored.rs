//! Models that earlier releases saved still load, and predict the same. `fixtures/make_models.py` made them.

use std::fs;
use std::path::Path;

use crate::folder::Folder;

/// Instruction sets round sums of `f32` differently.
const TOLERANCE: f64 = 1e-4;

fn cells(csv: &str) -> impl Iterator<Item = &str> {
    csv.lines().flat_map(|line| line.split(','))
}

fn is_same(found: &str, expected: &str) -> bool {
    match (found.parse::<f64>(), expected.parse::<f64>()) {
        (Ok(found), Ok(expected)) => (found - expected).abs() <= TOLERANCE * expected.abs().max(1.0),
        _ => found == expected,
    }
}

#[test]
fn each_kind_of_model_of_format_1_predicts_as_it_did() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    let folder = Folder::with("rows.csv", fs::read(stored.join("rows.csv")).unwrap());
    let files = fs::read_dir(stored).unwrap().map(|entry| entry.unwrap().path());
    let models = Vec::from_iter(files.filter(|path| path.extension().is_some_and(|end| end == "safetensors")));
    assert_eq!(models.len(), 13);
    for model in models {
        folder.write("m", fs::read(&model).unwrap());
        let expected = fs::read_to_string(model.with_extension("csv")).unwrap();
        let flags = match &expected {
            csv if csv.contains(",p_") => "--probabilities",
            csv if csv.contains(",lower") => "--interval 0.8",
            _ => "",
        };
        let found = folder.run(&format!("predict m rows.csv {flags}")).out;
        assert_eq!(cells(&found).count(), cells(&expected).count());
        assert!(cells(&found).zip(cells(&expected)).all(|(a, b)| is_same(a, b)), "{}:\n{found}", model.display());
        folder.run("show m");
    }
}
