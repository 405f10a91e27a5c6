//! From an input per column to the three blocks of the encoder's matrix.

use std::collections::BTreeMap;

use lightmlp::encoder::{Encoder, Kind, Levels, Part, Scale, Scaling};
use lightmlp::ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};
use lightmlp::table::Cell;

use super::graph::{Element, Graph};
use super::proto::{Attribute, DataType};
use super::value::Value;

/// How programs spell a gap or a truth value when they turn a column into strings.
const RESPELLINGS: [&str; 9] = ["", "NA", "NaN", "nan", "null", "True", "False", "true", "false"];

/// A block is `None` if it has no columns.
pub struct Encoded<'g> {
    pub numbers: Option<Value<'g>>,
    pub flags: Option<Value<'g>>,
    /// `int64`. An unseen level gets the code after its category's last.
    codes: Option<Value<'g>>,
    levels: Vec<usize>,
}

impl<'g> Encoded<'g> {
    pub fn new(graph: &'g Graph, encoder: &Encoder) -> Self {
        let kind = |kind: &Kind| if matches!(kind, Kind::Category(_)) { DataType::String } else { DataType::Double };
        let inputs =
            Vec::from_iter(encoder.features.iter().map(|feature| graph.input(&feature.name, kind(&feature.kind))));
        let (mut numbers, mut scales, mut flagged, mut codes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (feature, input) in encoder.features.iter().zip(inputs) {
            match &feature.kind {
                Kind::Category(levels) => codes.push(code(input, levels)),
                Kind::Number(numeric) | Kind::Date { numeric, .. } => {
                    let without = |code| input.replace(input.equals(input.scalar(code)), f64::NAN);
                    let values = numeric.missing_code.map_or(input, without);
                    numbers.extend(numeric.parts.iter().map(|&(part, _)| part_of(values, part)));
                    scales.extend(numeric.parts.iter().map(|&(_, scale)| scale));
                    flagged.extend(numeric.flags_gaps.then_some(values));
                }
            }
        }
        Self {
            numbers: Value::beside(numbers).map(|numbers| scaled(numbers, &scales, encoder.scaling)),
            flags: Value::beside(flagged).map(|values| values.cast(DataType::Float).is_nan().cast(DataType::Float)),
            codes: Value::beside(codes),
            levels: encoder.layout().levels,
        }
    }

    /// A column of 0 and 1 for each level of these categories.
    pub fn one_hot(&self, categories: &[usize]) -> Option<Value<'g>> {
        let codes = self.codes.filter(|_| !categories.is_empty())?;
        let levels =
            categories.iter().flat_map(|&category| (0..self.levels[category]).map(move |code| (category, code)));
        let (columns, wanted): (Vec<_>, Vec<_>) = levels.unzip();
        Some(codes.columns(columns).equals(codes.integers(wanted)).cast(DataType::Float))
    }

    /// Rows × tables × width: for each category and its table, the row of the level; or zeros if that is unseen.
    pub fn look_up<T: Element + Clone + Default>(&self, tables: &[(usize, ArrayView2<T>)]) -> Option<Value<'g>> {
        let (codes, zeros) = (self.codes?, Array2::default((1, tables.first()?.1.ncols())));
        let pieces = Vec::from_iter(tables.iter().flat_map(|(_, table)| [table.view(), zeros.view()]));
        let joined = concatenate(Axis(0), &pieces).expect("the tables are equally wide");
        let starts = tables.iter().scan(0, |next, (_, table)| Some(std::mem::replace(next, *next + table.nrows() + 1)));
        let rows = codes.columns(tables.iter().map(|(category, _)| *category)) + codes.integers(starts);
        Some(codes.graph.constant(&joined).rows(rows))
    }
}

fn code<'g>(input: Value<'g>, levels: &Levels) -> Value<'g> {
    let respelled = RESPELLINGS.into_iter().filter_map(|text| Some((text, levels.code(Cell::Text(text))?)));
    let known: BTreeMap<_, _> = levels.spellings().chain(respelled).collect();
    let attributes = vec![
        Attribute::strings("keys_strings", known.keys().map(ToString::to_string).collect()),
        Attribute::ints("values_int64s", known.values().map(|&code| code as i64).collect()),
        Attribute::int("default_int64", levels.len() as i64),
    ];
    input.graph.node("ai.onnx.ml.LabelEncoder", &[input], attributes, DataType::Int64)
}

fn part_of(seconds: Value, part: Part) -> Value {
    const DAY: f64 = 86_400.0;
    let days = || (seconds / DAY).floor();
    match part {
        Part::Value => seconds,
        Part::Hour => seconds.modulo(DAY) / 3600.0,
        Part::Weekday => (days() + 3.0).modulo(7.0),
        Part::Month => {
            // Counted from 1 March of the year 0, leap days come last, and five months have 153 days.
            fn within(day: Value, quarter_days: f64) -> Value {
                ((day * 4.0 + 3.0).modulo(quarter_days) / 4.0).floor()
            }
            let day_of_year = within(within(days() + 719_468.0, 146_097.0), 1461.0);
            (((day_of_year * 5.0 + 2.0) / 153.0).floor() + 2.0).modulo(12.0) + 1.0
        }
    }
}

/// Centres in double precision, as the encoder does, and only then narrows.
fn scaled<'g>(numbers: Value<'g>, scales: &[Scale], scaling: Scaling) -> Value<'g> {
    let each = |field: fn(&Scale) -> f64| numbers.graph.constant(&Array1::from_iter(scales.iter().map(field)));
    let z = ((numbers - each(|scale| scale.centre)) / each(|scale| scale.spread)).cast(DataType::Float);
    let z = z.replace(z.is_nan(), 0.0).clip(scaling.hard_limit());
    if scaling == Scaling::Robust { z / (z * z * Scaling::SOFT_LIMIT.powi(-2) + 1.0).map("Sqrt") } else { z }
}
