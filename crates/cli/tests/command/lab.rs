use serde_json::Value;

use crate::folder::{Folder, assert_says};

#[test]
fn one_experiment_is_written_and_a_seed_changes_it() {
    let folder = Folder::new();
    let results = |flags: &str| {
        folder.run(&format!("lab moons -o new/lab {flags}"));
        serde_json::from_slice::<Value>(&folder.read("new/lab/results.json")).unwrap()
    };
    let (stored, fresh) = (results(""), results("--seed 0"));
    assert_eq!(stored.as_object().unwrap().len(), 1);
    assert_ne!(stored["moons"]["loss"], fresh["moons"]["loss"]);
    assert_eq!(fresh, results("--seed 0"));
    assert!(folder.read("new/lab/moons-test.svg").starts_with(b"<svg"));
    assert!(folder.read("new/lab/index.html").starts_with(b"<!doctype html>"));
}

#[test]
fn a_wrong_name_or_folder_is_explained() {
    let folder = Folder::with("taken", "");
    assert_says(&folder.fail(2, "lab moon -o out"), &["moons", "seven-segment"]);
    assert_says(&folder.fail(1, "lab xor -o taken"), &["cannot make the folder taken"]);
    assert_eq!(folder.files(), ["taken"]);
}
