//! `lightmlp predict`: reads, predicts and writes a chunk of rows at a time, so memory does not grow with the file.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use lightmlp::encoder::Unseen;
use lightmlp::model::{Model, Predictions};
use lightmlp::table::Table;
use lightmlp_io::{Field, ReadOptions, TableReader, Verbatim};

use crate::destination::{Destination, Writer};
use crate::flags::{Reading, Threads, column_list, is_standard_stream, possible_columns};
use crate::interrupt::{Grace, Interrupted};
use crate::text;

/// Bounds the memory that a model of many classes takes.
const OUTPUTS_AT_A_TIME: usize = 1 << 20;

#[derive(clap::Args)]
pub struct Flags {
    /// A file from `lightmlp train`
    model: PathBuf,
    /// A table with the model's columns, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Add a column p_<label> for each class
    #[arg(long)]
    probabilities: bool,
    /// With two classes, predict the second when its probability is at least this
    #[arg(long, value_name = "P", value_parser = probability)]
    threshold: Option<f64>,
    /// For numbers, add the columns lower and upper, which hold the truth for this share of rows, such as 0.9
    #[arg(long, value_name = "LEVEL", value_parser = probability)]
    interval: Option<f64>,
    /// Copy these columns of the table after the predictions
    #[arg(long, value_name = "COLUMN,...|all")]
    keep: Vec<String>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(flags: &Flags) -> Result<()> {
    let (model, threads) = (lightmlp_io::load_model(&flags.model)?, flags.threads.count());
    check(flags, &model)?;
    let verbatim = if flags.keeps_all() { Verbatim::All } else { Verbatim::Columns(possible_columns(&flags.keep)) };
    let options = ReadOptions { verbatim, ..flags.reading.options(&model.encoder().names(), threads) };
    let mut reader = TableReader::open(&flags.file, &options)?;

    // Stopping between chunks removes the unfinished file. Standard input may never bring another chunk.
    let is_stoppable = flags.destination.file().is_some() && !is_standard_stream(&flags.file);
    let grace = is_stoppable.then(Grace::begin).transpose()?;
    let mut unseen = Vec::new();
    flags.destination.write(&[&flags.model, &flags.file], |writer| {
        for table in reader.chunks(OUTPUTS_AT_A_TIME.div_ceil(model.target().outputs())) {
            let table = table?;
            let predictions = model.predict(&table, threads)?;
            write(writer, flags, &model, &table, &predictions)?;
            Unseen::merge(&mut unseen, predictions.unseen);
            ensure!(
                !grace.as_ref().is_some_and(Grace::was_pressed),
                Interrupted("Stopped; nothing was written.".into())
            );
        }
        Ok(())
    })?;
    text::say_notes(reader.notes());
    text::say_notes(unseen);
    Ok(())
}

impl Flags {
    fn keeps_all(&self) -> bool {
        self.keep == ["all"]
    }
}

fn check(flags: &Flags, model: &Model) -> Result<()> {
    flags.interval.map(|level| model.reach(level)).transpose()?;
    let flag = match flags {
        Flags { threshold: Some(_), .. } => "--threshold",
        Flags { probabilities: true, .. } => "--probabilities",
        _ => return Ok(()),
    };
    match (model.labels(), flags.threshold) {
        ([], _) => bail!("{flag} is for classes, and this model predicts numbers"),
        _ if !model.predictor().gives_probabilities() => {
            bail!("{flag} needs probabilities, which a perceptron or a linear model does not give")
        }
        ([_, second], Some(least)) => {
            text::say_notes([format!("predicting {second:?} from a probability of {least} up")])
        }
        (labels, Some(_)) => bail!("{flag} is for two classes, and this model has {}", labels.len()),
        (_, None) => {}
    }
    Ok(())
}

fn write(writer: &mut Writer, flags: &Flags, model: &Model, table: &Table, predictions: &Predictions) -> Result<()> {
    let (labels, targets) = (model.labels(), model.target().names());
    let (mut numbers, mut classes, mut chances) = (Vec::new(), Vec::new(), Vec::<Vec<f32>>::new());
    match flags.threshold {
        _ if labels.is_empty() => {
            let ends = flags.interval.map(|level| model.interval(predictions.values.view(), level)).transpose()?;
            for (index, target) in targets.iter().enumerate() {
                let all = [&predictions.values].into_iter().chain(ends.iter().flatten());
                numbers.extend(["prediction", "lower", "upper"].into_iter().zip(all).map(|(name, values)| {
                    let name = if targets.len() == 1 { name.to_owned() } else { format!("{name}_{target}") };
                    (name, values.column(index).to_vec())
                }));
            }
        }
        Some(least) => classes.extend(predictions.values.column(1).iter().map(|&chance| usize::from(chance >= least))),
        None => classes = predictions.classes(),
    }
    if flags.probabilities {
        chances
            .extend(predictions.values.columns().into_iter().map(|column| column.iter().map(|&p| p as f32).collect()));
    }

    let mut fields: Vec<(String, Field)> = match numbers.as_slice() {
        [] => vec![("prediction".into(), Field::Labels { names: labels, codes: &classes })],
        numbers => numbers.iter().map(|(name, values)| (name.clone(), Field::Numbers(values))).collect(),
    };
    fields.extend(labels.iter().zip(&chances).map(|(label, all)| (format!("p_{label}"), Field::Probabilities(all))));
    fields.extend(
        kept(flags, table)?
            .into_iter()
            .map(|column| (table.names().get(column).to_owned(), Field::Kept(&table.columns()[column]))),
    );
    Ok(writer.write(&fields)?)
}

fn kept(flags: &Flags, table: &Table) -> Result<Vec<usize>> {
    if flags.keeps_all() {
        return Ok(Vec::from_iter(0..table.columns().len()));
    }
    column_list(&flags.keep, table.names()).iter().map(|name| Ok(table.find(name)?)).collect()
}

pub fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("give a probability from 0 to 1")
}
