//! A model's metadata, edited token by token. It is given to the library directly, since the checksum would stop it.

#![no_main]

use std::sync::LazyLock;

use lightmlp::classical::Basis;
use lightmlp::diagnosis::Diagnosis;
use lightmlp::ensemble::{Options, Recipe};
use lightmlp::model::Method;
use lightmlp::table::{Column, Table};
use lightmlp::{Model, Settings};

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    Table::new([
        ("number", Column::from_numbers([1.5, f64::NAN, 3.0, -2.0, 0.5, 8.0])),
        ("level", Column::from_texts(["red", "Red", "blue", "", "blue", "green"])),
        ("day", Column::from_times((0..6).map(|day| Some(day * 1_000_000_000)))),
        ("amount", Column::from_numbers([0.1, 0.7, 0.2, 0.9, 0.4, 0.3])),
    ])
    .unwrap()
});

/// A small model of each kind, with its metadata.
static MODELS: LazyLock<[(Model, String); 5]> = LazyLock::new(|| {
    let small = Options { hidden: Some(vec![2]), epochs: Some(1), members: Some(1), ..Options::default() };
    let kinds = [
        ("level", Method::Mlp(small.clone())),
        ("amount", Method::Mlp(small.clone())),
        ("amount", Method::Mlp(Options { recipe: Recipe::Plain, ..small })),
        ("level", Method::Perceptron { epochs: Some(1) }),
        ("amount", Method::Linear { basis: Basis::Gaussian { count: Some(2) }, ridge: 0.0 }),
    ];
    kinds.map(|(target, method)| {
        let model =
            Model::fit(&TABLE, &Settings { method, validation: Some(0.3), ..Settings::target(target) }).unwrap();
        let json = serde_json::to_string(model.description()).unwrap();
        (model, json)
    })
});

libfuzzer_sys::fuzz_target!(|input: (u8, Vec<(u16, u8, u64, &str)>)| {
    let (model, json) = &MODELS[usize::from(input.0) % MODELS.len()];
    // Each token ends with its punctuation, which an edit keeps.
    let tokens: Vec<&str> = json.split_inclusive([',', ':', '[', ']', '{', '}']).collect();
    let mut edited: Vec<String> = tokens.iter().map(|&token| token.to_owned()).collect();
    for (at, how, bits, text) in input.1 {
        let at = usize::from(at) % tokens.len();
        let end = &tokens[at][tokens[at].len() - 1..];
        edited[at] = match how % 7 {
            0 => format!("{}{end}", bits % 70),
            1 => format!("{bits}{end}"),
            2 => format!("{:e}{end}", f64::from_bits(bits)),
            3 => format!("{text:?}{end}"),
            4 => tokens[bits as usize % tokens.len()].to_owned(),
            5 => tokens[at].repeat(bits as usize % 3),
            _ => text.to_owned(),
        };
    }

    let Ok(description) = serde_json::from_str(&edited.concat()) else { return };
    let Ok(model) = Model::restore(description, model.tensors()) else { return };
    if let Ok(predictions) = model.predict(&TABLE, 1) {
        assert_eq!(predictions.values.dim(), (TABLE.rows(), model.target().outputs()));
        assert!(predictions.values.iter().all(|value| value.is_finite()));
        model.interval(predictions.values.view(), 0.5).ok();
    }
    Diagnosis::new(&model, &TABLE, 1).ok();
    lightmlp_io::model_to_onnx(&model, None).ok();
    // Whatever loads can be saved, and loaded again.
    lightmlp_io::model_from_bytes(&lightmlp_io::model_to_bytes(&model).unwrap()).unwrap();
});
