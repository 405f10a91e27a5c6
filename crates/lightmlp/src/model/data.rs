//! From a table and settings to the matrices, weights and splits that a fit works on.

use ndarray::{Array2, Axis};

use super::{ClassWeights, Method, ModelError, Note, Result, ScoredOn, Settings, copies, revealing_features};
use crate::diagnosis::Sample;
use crate::encoder::{self, Encoder, Prepared, Target, Task};
use crate::ensemble::{FOLDS, Goal, LossKind, MANY_ROWS, Problem, Rows, Split};
use crate::table::{Cell, Table};

/// With fewer rows, a validation set says too little to be worth its rows, unless it is asked for.
const LEAST_ROWS_TO_VALIDATE: usize = 20;
/// The share held out of a table with many rows.
const ENOUGH_TO_VALIDATE: f64 = 0.08;

/// The training rows, followed by those of the validation table if there is one.
#[derive(Clone, Debug)]
pub(super) struct Data {
    pub encoder: Encoder,
    pub target: Target,
    pub problem: Problem,
    /// The targets as scores need them: class indices, or numbers in their own unit.
    pub truth: Array2<f64>,
    /// The rows' own weights. Those in `problem` have the class weights multiplied in.
    pub weights: Option<Vec<f32>>,
    pub training_rows: usize,
    /// One, or one per fold.
    pub splits: Vec<Split>,
    pub scored_on: ScoredOn,
    pub notes: Vec<Note>,
    pub sample: Sample,
}

impl Data {
    pub fn new(table: &Table, validation: Option<&Table>, settings: &Settings, threads: usize) -> Result<Self> {
        let mut roles = settings.roles.clone();
        let merged = copies::merge(table, &mut roles)?;
        let (table, copies) = merged.as_ref().map_or((table, 0), |(table, copies)| (table, *copies));
        let mut prepared = encoder::prepare(table, &roles, settings.method.scaling(), threads)?;
        let is_poisson = matches!(&settings.method, Method::Mlp(options) if options.loss == Some(LossKind::Poisson));
        if is_poisson {
            scale_as_counts(&mut prepared, table)?;
        }
        let training_rows = prepared.x.nrows();
        let factors =
            class_factors(&prepared.target, &prepared.answers.y, prepared.weights.as_deref(), &settings.class_weights)?;
        let mut notes: Vec<_> = prepared.notes.drain(..).map(Note::Table).collect();
        notes.extend((copies > 0).then_some(Note::Copies(copies)));
        let Prepared { encoder, target, x, answers, .. } = &prepared;
        let sample = Sample::of_training(table, encoder, answers, prepared.weights.as_deref())?;
        let revealing = revealing_features(encoder, x.view(), answers.values.view(), target.task());
        notes.extend(revealing.into_iter().map(|index| Note::GivesTargetAway(encoder.features[index].name.clone())));

        let (splits, scored_on) = match validation {
            None => split(&prepared, settings, &mut notes),
            Some(table) => {
                append(&mut prepared, table, settings, threads, &mut notes)?;
                (vec![Split::at(training_rows, prepared.x.nrows())], ScoredOn::ValidationSet)
            }
        };
        let Prepared { encoder, target, x, answers, weights, .. } = prepared;
        if scored_on != ScoredOn::Training {
            notes.extend(unvalidated_classes(&target, &answers.values, &splits));
        }
        let weigh = |factors: Vec<f32>| {
            let own = |row: usize| weights.as_ref().map_or(1.0, |weights| weights[row]);
            answers.y.iter().enumerate().map(|(row, &class)| factors[class as usize] * own(row)).collect()
        };
        let training_weights = factors.map(weigh).or_else(|| weights.clone());
        let problem =
            Problem { x, y: answers.y, weights: training_weights, layout: encoder.layout(), goal: goal(&target) };
        Ok(Self {
            encoder,
            target,
            problem,
            truth: answers.values,
            weights,
            training_rows,
            splits,
            scored_on,
            notes,
            sample,
        })
    }
}

pub(crate) fn goal(target: &Target) -> Goal {
    match target.task() {
        Task::Classification => Goal::Classes(target.outputs()),
        Task::Regression => Goal::Values(target.outputs()),
    }
}

/// Poisson's loss needs targets that keep their zero, so they are divided by their mean and not centred.
fn scale_as_counts(Prepared { target, answers, .. }: &mut Prepared, table: &Table) -> Result<()> {
    let Target::Numbers(outputs) = target else { return Ok(()) };
    if let Some(((row, output), &value)) = answers.values.indexed_iter().find(|(_, value)| **value < 0.0) {
        let (place, column) = (table.place(answers.rows[row]), outputs[output].name.clone());
        return Err(ModelError::NegativeCount { place, column, value });
    }
    for output in outputs {
        (output.centre, output.scale) = (0.0, output.centre);
    }
    *answers = target.answers(table)?;
    Ok(())
}

/// Each class's factor, scaled so that the rows' mean weight stays 1.
pub(crate) fn class_factors(
    target: &Target,
    y: &Array2<f32>,
    weights: Option<&[f32]>,
    class_weights: &ClassWeights,
) -> Result<Option<Vec<f32>>> {
    let refuse = |problem: String| Err(ModelError::Setting(problem));
    let labels = match (class_weights, target) {
        (ClassWeights::None, _) => return Ok(None),
        (_, Target::Numbers(_)) => {
            return refuse("--class-weight is for classification, and this is regression".into());
        }
        (_, Target::Classes { labels, .. }) => labels,
    };
    let mut totals = vec![0.0; labels.len()];
    for (row, &class) in y.iter().enumerate() {
        totals[class as usize] += weights.map_or(1.0, |weights| f64::from(weights[row]));
    }
    let mut factors = vec![1.0; labels.len()];
    if let ClassWeights::Given(given) = class_weights {
        for (label, factor) in given {
            let Some(class) = labels.code(Cell::Text(label)) else {
                return refuse(format!("a class weight is given for {label:?}, which is not a label of the target"));
            };
            factors[class] = *factor;
        }
    } else {
        factors = totals.iter().map(|&total| if total > 0.0 { 1.0 / total } else { 0.0 }).collect();
    }
    let mean = factors.iter().zip(&totals).map(|(f, total)| f * total).sum::<f64>() / y.nrows() as f64;
    if !mean.is_normal() {
        return refuse("the class weights leave no row with a weight".into());
    }
    Ok(Some(factors.iter().map(|factor| (factor / mean) as f32).collect()))
}

/// Puts the rows of a validation table after the training rows.
fn append(all: &mut Prepared, table: &Table, settings: &Settings, threads: usize, notes: &mut Vec<Note>) -> Result<()> {
    let answers = all.target.answers(table)?;
    if settings.validation.is_some() {
        return Err(ModelError::Setting("give a validation table or a share of rows to hold out, not both".into()));
    }
    if answers.rows.is_empty() {
        return Err(ModelError::Setting("none of the validation table's labels is in the training table".into()));
    }
    notes.extend((!answers.unknown.is_empty()).then_some(Note::UnknownLabels(answers.unknown.len())));
    if let Some(weights) = &mut all.weights {
        weights.extend(own_weights(table, settings, &answers.rows)?.unwrap_or_else(|| vec![1.0; answers.rows.len()]));
    }
    let x = all.encoder.encode_rows(table, &answers.rows, threads)?.x;
    (all.x.append(Axis(0), x.view()))
        .and(all.answers.y.append(Axis(0), answers.y.view()))
        .and(all.answers.values.append(Axis(0), answers.values.view()))
        .expect("one encoder gives every table the same columns");
    Ok(())
}

/// The weights of a table other than the training one, if it has the column.
pub(crate) fn own_weights(table: &Table, settings: &Settings, rows: &[usize]) -> Result<Option<Vec<f32>>> {
    let name = settings.roles.weight.as_ref().filter(|name| table.find(name).is_ok());
    Ok(name.map(|name| encoder::weights(table, name, rows)).transpose()?)
}

fn split(prepared: &Prepared, settings: &Settings, notes: &mut Vec<Note>) -> (Vec<Split>, ScoredOn) {
    let count = prepared.x.nrows();
    // A model without members is fitted once per fold for its scores, and then on every row.
    let (members, folds) = match &settings.method {
        Method::Mlp(options) => (options.members(count), options.folds()),
        _ => (FOLDS, FOLDS),
    };
    let classes: Option<Vec<_>> = (prepared.target.task() == Task::Classification)
        .then(|| prepared.answers.y.iter().map(|&class| class as usize).collect());
    let groups: Option<Vec<_>> = prepared.groups.as_ref().map(|groups| groups.iter().map(|&g| g as usize).collect());
    let rows = Rows { count, classes: classes.as_deref(), groups: groups.as_deref(), times: prepared.times.as_deref() };

    let every_row = || (vec![Split::at(count, count)], ScoredOn::Training);
    let hold_out = |share| {
        let scored_on = if rows.times.is_some() { ScoredOn::Latest } else { ScoredOn::HeldOut };
        (vec![rows.hold_out(share, settings.seed)], scored_on)
    };
    let is_wanted = !matches!(&settings.method, Method::Mlp(options) if !options.keeps_best_epoch());
    let (splits, scored_on) = match settings.validation {
        Some(0.0) => return every_row(),
        Some(share) => hold_out(share),
        None if !is_wanted && rows.groups.is_none() && rows.times.is_none() => return every_row(),
        None if count < LEAST_ROWS_TO_VALIDATE => every_row(),
        None if rows.times.is_some() => hold_out(1.0 / FOLDS as f64),
        None if count >= MANY_ROWS && matches!(settings.method, Method::Mlp(_)) => hold_out(ENOUGH_TO_VALIDATE),
        None if members == 1 => hold_out(1.0 / FOLDS as f64),
        None => (rows.folds(folds, settings.seed).into_iter().take(members).collect(), ScoredOn::OutOfFold),
    };

    // A part with no rows, or only rows of no weight, can neither be learned from nor judged.
    let counts = |rows: &[usize]| rows.iter().any(|&row| prepared.weights.as_ref().is_none_or(|all| all[row] > 0.0));
    let usable =
        |split: Split| if counts(&split.train) && counts(&split.held_out) { split } else { Split::at(count, count) };
    let splits: Vec<Split> = splits.into_iter().map(usable).collect();
    if splits.iter().all(|split| split.held_out.is_empty()) {
        notes.push(Note::NotValidated);
        return every_row();
    }
    (splits, scored_on)
}

fn unvalidated_classes(target: &Target, truth: &Array2<f64>, splits: &[Split]) -> Option<Note> {
    let Target::Classes { labels, .. } = target else { return None };
    let mut missing: Vec<Option<&String>> = labels.names().iter().map(Some).collect();
    for &row in splits.iter().flat_map(|split| &split.held_out) {
        missing[truth[[row, 0]] as usize] = None;
    }
    let missing: Vec<String> = missing.into_iter().flatten().cloned().collect();
    (!missing.is_empty()).then_some(Note::UnvalidatedClasses(missing))
}
