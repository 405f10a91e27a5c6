//! What a model predicts: labels, or standardised numbers.

use hashbrown::HashMap;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::survey::{Content, is_nines, missing_code, range};
use super::{EncodeError, Levels, Note, Roles, Scale, Task};
use crate::table::{Cell, Table, limits, text, unit};

/// The fitted target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Classes { name: String, labels: Levels },
    Numbers(Vec<Output>),
}

/// One number to predict. A network learns `(value − centre) / scale`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub name: String,
    pub centre: f64,
    pub scale: f64,
    /// A number such as -9999999 that stood for "missing" in training.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing_code: Option<f64>,
    /// What followed the numbers in training, such as `mm`. Later cells may have it or not.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub unit: String,
}

/// The targets of the rows that have one.
#[derive(Clone, Debug)]
pub struct Answers {
    /// Those rows of the table, in order.
    pub rows: Vec<usize>,
    /// For a network: class indices in one column, or a standardised column per output.
    pub y: Array2<f32>,
    /// For scores: class indices, or the numbers as in the table.
    pub values: Array2<f64>,
    /// Rows, not in `rows`, with a label that training never saw.
    pub unknown: Vec<usize>,
}

/// The most whole numbers that are taken for classes unasked.
const FEW_CLASSES: usize = 10;
const NUMBER_ADVICE: &str = ", as regression needs. Correct it or empty it, or use --task classification";

impl Target {
    /// Chooses the task, unless `roles` does, and learns the labels or the scale.
    pub fn fit(table: &Table, roles: &Roles) -> Result<(Self, Vec<Note>), EncodeError> {
        let columns = roles.targets.iter().map(|name| table.find(name)).collect::<Result<Vec<_>, _>>()?;
        if table.rows() == 0 {
            return Err(EncodeError::NoRows(table.origin().title().to_owned()));
        }
        let mut notes = Vec::new();
        let target = match (columns.as_slice(), roles.task) {
            ([], _) => return Err(EncodeError::NoTarget),
            (&[column], Some(Task::Classification)) => classes(table, column, &mut notes)?,
            (_, Some(Task::Classification)) => return Err(EncodeError::SeveralTargets(columns.len())),
            (&[column], None) => {
                let (task, reason) = choose_task(table, column)?;
                notes.push(Note::Task { task, reason });
                match task {
                    Task::Classification => classes(table, column, &mut notes)?,
                    Task::Regression => numbers(table, &columns, &mut notes)?,
                }
            }
            _ => numbers(table, &columns, &mut notes)?,
        };
        Ok((target, notes))
    }

    pub fn task(&self) -> Task {
        if matches!(self, Self::Classes { .. }) { Task::Classification } else { Task::Regression }
    }

    /// The number of classes, or of numbers to predict.
    pub fn outputs(&self) -> usize {
        match self {
            Self::Classes { labels, .. } => labels.len(),
            Self::Numbers(outputs) => outputs.len(),
        }
    }

    /// The names of the target columns.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Classes { name, .. } => vec![name],
            Self::Numbers(outputs) => outputs.iter().map(|output| output.name.as_str()).collect(),
        }
    }

    /// Checks a target that was loaded rather than fitted.
    pub fn check(&self) -> Result<(), EncodeError> {
        let is_sound = match self {
            Self::Classes { labels, .. } => labels.len() >= 2,
            Self::Numbers(outputs) => {
                !outputs.is_empty() && outputs.iter().all(|o| Scale { centre: o.centre, spread: o.scale }.is_sound())
            }
        };
        if is_sound { Ok(()) } else { Err(EncodeError::Unsound(self.names().join(", "))) }
    }

    /// Reads the targets of any table. It is an error if no row has one.
    pub fn answers(&self, table: &Table) -> Result<Answers, EncodeError> {
        let columns = table.find_all(&self.names())?;
        let answers = match self {
            Self::Classes { labels, .. } => class_answers(table, columns[0], labels),
            Self::Numbers(outputs) => {
                let read =
                    |(output, &column): (&Output, _)| read_numbers(table, column, &output.unit, output.missing_code);
                number_answers(outputs, &outputs.iter().zip(&columns).map(read).collect::<Result<Vec<_>, _>>()?)
            }
        };
        match (table.rows(), answers.rows.len() + answers.unknown.len()) {
            (0, _) => Err(EncodeError::NoRows(table.origin().title().to_owned())),
            (_, 0) => Err(EncodeError::EmptyTarget(self.names().join(", "))),
            _ => Ok(answers),
        }
    }
}

impl Output {
    /// A network's output, in the target's own unit.
    pub fn restore(&self, standardised: f64) -> f64 {
        standardised * self.scale + self.centre
    }
}

fn every_row(table: &Table) -> Vec<usize> {
    (0..table.rows()).collect()
}

fn choose_task(table: &Table, column: usize) -> Result<(Task, String), EncodeError> {
    let advice = ", unlike the other targets. Correct it or empty it, or use --task classification";
    let values = match Content::of(table, column, &every_row(table), advice)? {
        Content::Numbers(survey) if !survey.values.is_empty() => survey.values,
        _ => return Ok((Task::Classification, "the target is text".to_owned())),
    };
    let mut counts = HashMap::<u64, usize>::new();
    for value in &values {
        *counts.entry((value + 0.0).to_bits()).or_default() += 1;
        if counts.len() > FEW_CLASSES {
            return Ok((Task::Regression, format!("the target has more than {FEW_CLASSES} distinct numbers")));
        }
    }
    let are_codes = counts.iter().all(|(&bits, &rows)| rows > 1 && f64::from_bits(bits).fract() == 0.0);
    Ok(match counts.len() {
        2 => (Task::Classification, "the target has two values".to_owned()),
        few @ 3.. if are_codes => {
            (Task::Classification, format!("the target has {few} whole numbers that each repeat"))
        }
        _ => (Task::Regression, "the target's numbers have fractions, or do not all repeat".to_owned()),
    })
}

fn classes(table: &Table, index: usize, notes: &mut Vec<Note>) -> Result<Target, EncodeError> {
    let (name, column) = (table.names().get(index).to_owned(), &table.columns()[index]);
    let (rows, numbers) = (every_row(table), table.numbers(index));
    // `NA` is a gap among numbers, and a label among words.
    let is_numeric = rows.iter().all(|&row| !numbers.get(row).is_err_and(|fault| fault.is_word()))
        && rows.iter().any(|&row| !numbers.get(row).is_ok_and(f64::is_nan));
    let mut counts = column.counts(&rows);
    counts.retain(|&cell, _| !is_missing(column.open(cell), is_numeric));
    if counts.len() > 2 * FEW_CLASSES && !is_numeric && counts.values().all(|&rows| rows == 1) {
        return Err(EncodeError::TargetIsId(name));
    }
    if counts.len() > limits::CLASSES {
        return Err(EncodeError::TooManyClasses { column: name, found: counts.len() });
    }
    let (labels, spellings) = Levels::fit(counts.iter().map(|(&cell, &rows)| (column.open(cell), rows)));
    notes.extend((!spellings.is_empty()).then(|| Note::Merged { column: name.clone(), spellings }));
    match labels.names() {
        [] => Err(EncodeError::EmptyTarget(name)),
        [label] => Err(EncodeError::OneClass { column: name, label: label.clone() }),
        _ => Ok(Target::Classes { name, labels }),
    }
}

fn is_missing(cell: Cell, among_numbers: bool) -> bool {
    match cell {
        Cell::Text(text) => text.trim().is_empty() || (among_numbers && text::is_gap(text)),
        other => other == Cell::Empty,
    }
}

fn class_answers(table: &Table, index: usize, labels: &Levels) -> Answers {
    let column = &table.columns()[index];
    let (mut rows, mut classes, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
    let mut codes = HashMap::new();
    for (row, cell) in column.cells().enumerate().filter(|&(_, cell)| !is_missing(cell, false)) {
        match *codes.entry(column.packed(row)).or_insert_with(|| labels.code(cell)) {
            Some(code) => {
                rows.push(row);
                classes.push(code as f64);
            }
            None if is_missing(cell, true) => {}
            None => unknown.push(row),
        }
    }
    let values = Array2::from_shape_fn((rows.len(), 1), |(row, _)| classes[row]);
    Answers { rows, y: values.mapv(|class| class as f32), values, unknown }
}

fn numbers(table: &Table, columns: &[usize], notes: &mut Vec<Note>) -> Result<Target, EncodeError> {
    let output = |&column: &usize| {
        let name = table.names().get(column).to_owned();
        let unit = unit::common(&table.columns()[column]).unwrap_or_default().to_owned();
        let mut values = read_numbers(table, column, &unit, None)?;
        values.retain(|value| !value.is_nan());
        // A target that is merely huge may be true, and its row would be lost.
        let missing_code = missing_code(&values, range(values.iter().copied())).filter(|&code| is_nines(code));
        values.retain(|&value| Some(value) != missing_code);
        notes.extend(missing_code.map(|code| Note::MissingCode { column: name.clone(), code }));
        match (Scale::standard(values.iter().copied()), range(values)) {
            (Some(Scale { centre, spread }), _) => Ok(Output { name, centre, scale: spread, missing_code, unit }),
            (None, [low, high]) if low == high => Err(EncodeError::ConstantTarget { column: name, value: low }),
            (None, [low, high]) if low > high => Err(EncodeError::EmptyTarget(name)),
            (None, _) => Err(EncodeError::UnscalableTarget(name)),
        }
    };
    columns.iter().map(output).collect::<Result<_, _>>().map(Target::Numbers)
}

/// Every row's number, with NaN where there is none.
fn read_numbers(table: &Table, column: usize, unit: &str, missing_code: Option<f64>) -> Result<Vec<f64>, EncodeError> {
    let values = table.numbers_in(unit, column);
    let read = |row| match values.get(row) {
        Ok(value) => Ok(if Some(value) == missing_code { f64::NAN } else { value }),
        Err(fault) => Err(EncodeError::fault(table, column, (row, fault), NUMBER_ADVICE)),
    };
    (0..table.rows()).map(read).collect()
}

fn number_answers(outputs: &[Output], columns: &[Vec<f64>]) -> Answers {
    let is_complete = |&row: &usize| columns.iter().all(|column| !column[row].is_nan());
    let rows: Vec<usize> = (0..columns.first().map_or(0, Vec::len)).filter(is_complete).collect();
    let values = Array2::from_shape_fn((rows.len(), outputs.len()), |(row, output)| columns[output][rows[row]]);
    let y = Array2::from_shape_fn(values.dim(), |(row, output)| {
        // The difference of halves cannot overflow.
        ((values[[row, output]] / 2.0 - outputs[output].centre / 2.0) / outputs[output].scale * 2.0) as f32
    });
    Answers { rows, y, values, unknown: Vec::new() }
}
