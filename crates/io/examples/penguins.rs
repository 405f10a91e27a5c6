//! Trains on a real table, with text and gaps as they are; saves the model; and asks it about a new penguin.
//!
//! `cargo run --release --example penguins`

use lightmlp::metrics::Scores;
use lightmlp::table::{Column, Table};
use lightmlp::{Model, Settings};
use lightmlp_io::{ReadOptions, load_model, read_table, save_model};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../data/penguins.csv");
    let (table, _notes) = read_table(path, &ReadOptions::default())?;
    let model = Model::fit(&table, &Settings::target("species"))?;
    if let Scores::Classification(scores) = &model.summary().scores {
        println!("accuracy, {}: {:.3}", model.summary().scored_on, scores.accuracy);
    }

    let folder = tempfile::tempdir()?;
    save_model(&model, folder.path().join("penguins.safetensors"))?;
    let model = load_model(folder.path().join("penguins.safetensors"))?;

    let penguin = Table::new([
        ("island", Column::from_texts(["Biscoe"])),
        ("bill_length_mm", Column::from_numbers([48.0])),
        ("bill_depth_mm", Column::from_numbers([14.5])),
        ("flipper_length_mm", Column::from_numbers([217.0])),
        ("body_mass_g", Column::from_numbers([f64::NAN])),
        ("sex", Column::from_texts(["female"])),
        ("year", Column::from_numbers([2009.0])),
    ])?;
    for (label, probability) in model.labels().iter().zip(&model.predict(&penguin, 1)?.values) {
        println!("{label:10} {probability:.3}");
    }
    Ok(())
}
