//! Models come back from their files as they went in, and a bad file is an error.

use std::ops::ControlFlow;

use lightmlp::classical::Basis;
use lightmlp::encoder::EncodeError;
use lightmlp::ensemble::{OptimizerKind, Options, Recipe};
use lightmlp::model::{Fit, Method, ModelError};
use lightmlp::table::{Column, Table};
use lightmlp::{Model, Settings};
use lightmlp_io::{FormatError, checkpoint_from_bytes, checkpoint_to_bytes, model_from_bytes, model_to_bytes};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use safetensors::SafeTensors;
use serde_json::{Value, json};

/// Numbers with gaps, a category and dates; `class` and `amount` depend on them.
fn table(rows: usize) -> Table {
    let number = |row: usize| (row as f64 * 0.7).sin();
    Table::new([
        ("number", Column::from_numbers((0..rows).map(|row| if row % 9 == 4 { f64::NAN } else { number(row) }))),
        ("level", Column::from_texts((0..rows).map(|row| ["a", "b", "c"][row % 3]))),
        ("day", Column::from_texts((0..rows).map(|row| format!("2024-0{}-1{}", 1 + row % 7, row % 10)))),
        ("class", Column::from_texts((0..rows).map(|row| if number(row) > 0.2 { "yes" } else { "no" }))),
        ("amount", Column::from_numbers((0..rows).map(|row| number(row) + (row % 3) as f64))),
    ])
    .unwrap()
}

fn settings(target: &str, method: Method) -> Settings {
    Settings { method, ..Settings::target(target) }
}

fn small(recipe: Recipe) -> Options {
    Options { recipe, hidden: Some(vec![3]), epochs: Some(2), members: Some(2), ..Options::default() }
}

fn each_kind() -> [Model; 5] {
    [
        settings("class", Method::Mlp(small(Recipe::Auto))),
        settings("amount", Method::Mlp(small(Recipe::Plain))),
        settings("level", Method::Perceptron { epochs: Some(2) }),
        settings("amount", Method::Linear { basis: Basis::Polynomial { degree: 2 }, ridge: 0.1 }),
        settings("class", Method::Linear { basis: Basis::Sigmoid { count: Some(2) }, ridge: 0.0 }),
    ]
    .map(|settings| Model::fit(&table(30), &settings).unwrap())
}

#[test]
fn each_kind_of_model_comes_back_the_same() {
    for model in each_kind() {
        let bytes = model_to_bytes(&model).unwrap();
        let loaded = model_from_bytes(&bytes).unwrap();
        assert_eq!(loaded.predict(&table(50), 1).unwrap().values, model.predict(&table(50), 1).unwrap().values);
        assert!(model_to_bytes(&loaded).unwrap() == bytes);
        let unaligned = [&[0][..], &bytes].concat();
        assert!(model_to_bytes(&model_from_bytes(&unaligned[1..]).unwrap()).unwrap() == bytes);
    }
}

#[test]
fn any_reader_of_safetensors_finds_plain_shapes_and_one_key() {
    let bytes = model_to_bytes(&each_kind()[0]).unwrap();
    let file = SafeTensors::deserialize(&bytes).unwrap();
    assert_eq!(file.tensor("member.1.layer.1.weights").unwrap().shape(), [3, 1]);
    let metadata = SafeTensors::read_metadata(&bytes).unwrap().1.metadata().clone().unwrap();
    let envelope: Value = serde_json::from_str(&metadata["lightmlp"]).unwrap();
    assert_eq!((metadata.len(), &envelope["format"], &envelope["kind"]), (1, &json!(1), &json!("model")));
}

#[test]
fn a_file_cut_anywhere_or_with_any_byte_changed_is_an_error() {
    let bytes = model_to_bytes(&each_kind()[1]).unwrap();
    for at in 0..bytes.len() {
        assert!(matches!(model_from_bytes(&bytes[..at]), Err(FormatError::Damaged(_))), "cut at {at}");
        let mut altered = bytes.clone();
        altered[at] ^= 1 << (at % 8);
        assert!(model_from_bytes(&altered).is_err(), "altered at {at}");
    }
    assert!(model_from_bytes(&[&bytes[..], b" "].concat()).is_err());
}

#[test]
fn a_newer_or_a_foreign_file_is_named_as_such() {
    let with_metadata = |key: &str, value: &str| {
        let none: [(&str, safetensors::tensor::TensorView); 0] = [];
        let metadata = [(key.to_owned(), value.to_owned())].into_iter().collect();
        model_from_bytes(&safetensors::serialize(none, Some(metadata)).unwrap()).unwrap_err()
    };
    assert!(matches!(with_metadata("lightmlp", r#"{"format": 99, "more": []}"#), FormatError::Newer(99)));
    assert!(matches!(with_metadata("format", "pt"), FormatError::Foreign));
    assert!(matches!(model_from_bytes(b"a,b,c\n1,2,3\n"), Err(FormatError::Foreign)));
    assert!(matches!(model_from_bytes(&[&[0xFF; 8][..], b"{}"].concat()), Err(FormatError::Damaged(_))));
}

/// The JSON pointer of every value in `value`.
fn pointers(value: &Value, here: String, all: &mut Vec<String>) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(name, value)| pointers(value, format!("{here}/{name}"), all)),
        Value::Array(items) => (0..items.len().min(3)).for_each(|at| pointers(&items[at], format!("{here}/{at}"), all)),
        _ => {}
    }
    all.push(here);
}

/// A checksum stops accidents. These descriptions are what a file would hold whose checksum was made to match.
#[test]
fn an_absurd_description_is_refused_or_predicts_and_exports_without_a_panic() {
    let absurd =
        [json!(0), json!(1), json!(100_000), json!(u64::MAX), json!(-1e308), json!([]), json!(null), json!("")];
    let (table, mut refused) = (table(4), 0);
    for model in each_kind() {
        let (description, mut places) = (serde_json::to_value(model.description()).unwrap(), Vec::new());
        pointers(&description, String::new(), &mut places);
        for (place, value) in places.iter().flat_map(|place| absurd.iter().map(move |value| (place, value))) {
            let mut changed = description.clone();
            *changed.pointer_mut(place).unwrap() = value.clone();
            let Ok(changed) = serde_json::from_value(changed) else { continue };
            let Ok(restored) = Model::restore(changed, model.tensors()) else {
                refused += 1;
                continue;
            };
            assert!(lightmlp_io::model_to_onnx(&restored, None).is_ok(), "{place} = {value}");
            if let Ok(predictions) = restored.predict(&table, 1) {
                assert_eq!(predictions.values.dim(), (4, restored.target().outputs()), "{place} = {value}");
                assert!(predictions.values.iter().all(|value| value.is_finite()), "{place} = {value}");
            }
        }
    }
    assert!(refused > 100, "{refused}");
}

#[test]
fn weights_that_are_missing_misshapen_or_not_finite_are_refused() {
    let model = &each_kind()[0];
    let (name, weights) = ("member.0.layer.0.weights", &model.tensors()["member.0.layer.0.weights"]);
    for wrong in [None, Some(weights.t().to_owned()), Some(weights * f32::NAN)] {
        let mut tensors = model.tensors();
        tensors.remove(name);
        tensors.extend(wrong.map(|tensor| (name.to_owned(), tensor.into())));
        assert!(Model::restore(model.description().clone(), tensors).is_err());
    }
}

#[test]
fn a_fit_passed_through_a_checkpoint_at_every_turn_gives_the_same_bytes() {
    let table = table(1500);
    for optimizer in [None, Some(OptimizerKind::Nesterov), Some(OptimizerKind::Lbfgs)] {
        let epochs = Some(if optimizer == Some(OptimizerKind::Lbfgs) { 12 } else { 3 });
        let options = Options { hidden: Some(vec![300, 300]), optimizer, epochs, ..small(Recipe::Auto) };
        let settings = settings("amount", Method::Mlp(options));
        let (mut fit, mut stops) = (Fit::new(&table, None, &settings, 1).unwrap(), 0);
        while !fit.run(|_| ControlFlow::Break(())).unwrap().is_done() {
            let bytes = checkpoint_to_bytes(&fit.checkpoint()).unwrap();
            stops += 1;
            fit = Fit::new(&table, None, &settings, 1 + stops % 2).unwrap();
            fit.resume(checkpoint_from_bytes(&bytes).unwrap()).unwrap();
        }
        assert!(stops >= 2, "{stops}");
        let unbroken = Model::fit(&table, &settings).unwrap();
        assert!(model_to_bytes(&fit.finish().unwrap()).unwrap() == model_to_bytes(&unbroken).unwrap(), "{optimizer:?}");
    }
}

#[test]
fn members_trained_apart_assemble_to_the_same_bytes() {
    let (table, settings) =
        (table(60), settings("class", Method::Mlp(Options { members: None, ..small(Recipe::Auto) })));
    let new = || Fit::new(&table, None, &settings, 1).unwrap();
    let mut whole = new();
    for member in (0..whole.members()).rev() {
        let mut apart = new();
        apart.run_member(member, |_| ControlFlow::Continue(())).unwrap();
        assert!(!whole.progress().is_done());
        whole.resume(checkpoint_from_bytes(&checkpoint_to_bytes(&apart.checkpoint()).unwrap()).unwrap()).unwrap();
    }
    assert!(whole.progress().is_done());
    assert!(model_to_bytes(&whole.finish().unwrap()).unwrap() == model_to_bytes(&new().finish().unwrap()).unwrap());
}

fn any_column(rows: usize) -> impl Strategy<Value = Column> {
    let finite = prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL | prop::num::f64::ZERO;
    let extreme = select(vec![f64::MAX, f64::MIN, 5e-324, 0.0, 1.0, f64::NAN]);
    let numbers = |cell: BoxedStrategy<f64>| prop::collection::vec(cell, rows).prop_map(Column::from_numbers);
    prop_oneof![
        numbers((-3.0..3.0).boxed()),
        numbers((0..3).prop_map(f64::from).boxed()),
        numbers(finite.boxed()),
        numbers(prop_oneof![10 => -3.0..3.0, 1 => extreme].boxed()),
        prop::collection::vec("[a-d]{0,2}", rows).prop_map(Column::from_texts),
    ]
}

fn any_method() -> impl Strategy<Value = Method> {
    let network =
        |recipe| Method::Mlp(Options { hidden: Some(vec![9]), epochs: Some(8), members: None, ..small(recipe) });
    let linear = Method::Linear { basis: Basis::Gaussian { count: None }, ridge: 0.0 };
    select(vec![network(Recipe::Auto), network(Recipe::Auto), network(Recipe::Plain), linear])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_finite_table_trains_to_finite_predictions_that_survive_saving(
        columns in (2..60_usize).prop_flat_map(|rows| prop::collection::vec(any_column(rows), 2..5)),
        method in any_method(),
    ) {
        let table = Table::new(["y", "a", "b", "c"].into_iter().zip(columns)).unwrap();
        let model = match Model::fit(&table, &settings("y", method)) {
            Err(ModelError::Encode(
                EncodeError::OneClass { .. }
                | EncodeError::ConstantTarget { .. }
                | EncodeError::EmptyTarget(_)
                | EncodeError::UnscalableTarget(_)
                | EncodeError::NoFeatures { .. },
            )) => return Err(TestCaseError::reject("there is nothing to learn")),
            outcome => outcome.unwrap(),
        };
        let predictions = model.predict(&table, 1).unwrap().values;
        prop_assert!(predictions.iter().all(|value| value.is_finite()));
        let loaded = model_from_bytes(&model_to_bytes(&model).unwrap()).unwrap();
        prop_assert_eq!(loaded.predict(&table, 1).unwrap().values, predictions);
    }
}
