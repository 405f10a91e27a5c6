//! What each part of the default recipe is worth: the test error without it, over the error with it.
//!
//! `cargo bench --bench recipe -- TABLES SEEDS`, where `TABLES` is the full path of a folder that `tables.py` wrote.

use std::{error::Error, ops::ControlFlow, path::Path};

use lightmlp::encoder::{Roles, Scaling, prepare};
use lightmlp::ensemble::{FOLDS, Goal, Members, Options, Plan, Problem, Rows};
use lightmlp::{Embedding, threads};
use lightmlp_io::{ReadOptions, read_table};
use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Change = fn(&mut Vec<Plan>);

const EQUAL_WEIGHTS: &str = "fitted weights";
const PARTS: [(&str, Change); 9] = [
    ("nothing", |_| {}),
    (EQUAL_WEIGHTS, |_| {}),
    ("whitening", |plans| plans.iter_mut().for_each(|plan| plan.whitened = false)),
    ("waves", |plans| embeddings(plans).for_each(|embedding| (embedding.waves, embedding.mixed) = (0, 0))),
    ("learned scales", |plans| embeddings(plans).for_each(|embedding| embedding.scaled = false)),
    ("the best epoch", |plans| plans.iter_mut().for_each(|plan| plan.training.early_stopping = None)),
    ("the smooth variant", |plans| leave_out(plans, 0)),
    ("the jagged variant", |plans| leave_out(plans, 1)),
    ("the wide variant", |plans| leave_out(plans, 2)),
];

fn embeddings(plans: &mut [Plan]) -> impl Iterator<Item = &mut Embedding> {
    plans.iter_mut().flat_map(|plan| &mut plan.architecture.embedding)
}

fn leave_out(plans: &mut Vec<Plan>, variant: usize) {
    plans.retain(|plan| plan.variant != variant);
    plans.iter_mut().for_each(|plan| plan.variant -= usize::from(plan.variant > variant));
}

/// The logarithm of the test error without each part: log loss, or RMSE.
fn log_errors(folder: &Path, entry: &Value, seed: u64) -> Result<Vec<f64>> {
    let read = |name: &str| read_table(folder.join(name), &ReadOptions::default()).map(|(table, _)| table);
    let task = Some(serde_json::from_value(entry["task"].clone())?);
    let roles = Roles { task, ..Roles::target(entry["target"].as_str().ok_or("a table has no target")?) };
    let (train, test) = (prepare(&read("train.csv")?, &roles, Scaling::Robust, 1)?, read("test.csv")?);
    let truth = train.target.answers(&test)?;
    let x = train.encoder.encode_rows(&test, &truth.rows, 1)?.x;

    let classes: Option<Vec<_>> =
        (entry["task"] == "classification").then(|| train.answers.y.iter().map(|&class| class as usize).collect());
    let splits = Rows { count: train.x.nrows(), classes: classes.as_deref(), ..Rows::default() }.folds(FOLDS, seed);
    let goal = if classes.is_some() { Goal::Classes(train.target.outputs()) } else { Goal::Values(1) };
    let problem = Problem { x: train.x, y: train.answers.y, weights: None, layout: train.encoder.layout(), goal };

    let without = |&(part, change): &(&str, Change)| -> Result<f64> {
        let mut plans = Plan::all(&problem, &splits, &Options::default(), seed)?;
        change(&mut plans);
        let (mut members, threads) = (Members::new(&problem, &splits, plans)?, threads::available());
        members.run(&problem, &splits, 0..members.len(), threads, |_| ControlFlow::Continue(()))?;
        let predicted = members.finish(&problem, &splits, part != EQUAL_WEIGHTS, threads)?.0.predict(x.view())?;
        let rows = predicted.rows().into_iter().zip(&truth.y);
        Ok(match goal {
            Goal::Classes(_) => {
                rows.map(|(chances, &class)| -chances[class as usize].max(1e-15).ln()).sum::<f64>().ln()
            }
            Goal::Values(_) => rows.map(|(value, &y)| (value[0] - f64::from(y)).powi(2)).sum::<f64>().ln() / 2.0,
        })
    };
    PARTS.iter().map(without).collect()
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [tables, seeds] = arguments.as_slice() else {
        println!("To weigh the recipe's parts, give a folder of tables and a number of seeds.");
        return Ok(());
    };
    let (tables, seeds) = (Path::new(tables), seeds.parse::<u64>()?);
    let index: Vec<Value> = serde_json::from_slice(&std::fs::read(tables.join("tables.json"))?)?;
    let mut rises = vec![vec![0.0; index.len()]; PARTS.len()];
    for (table, entry) in index.iter().enumerate() {
        for seed in 0..seeds {
            let errors = log_errors(&tables.join(entry["name"].as_str().ok_or("a table has no name")?), entry, seed)?;
            rises.iter_mut().zip(&errors).for_each(|(rise, error)| rise[table] += (error - errors[0]) / seeds as f64);
        }
    }
    println!("{:24}{:>12}{:>14}{:>8}", "without", "error ratio", "tables worse", "worst");
    for ((part, _), rises) in PARTS.iter().zip(rises).skip(1) {
        let (mean, worse) =
            (rises.iter().sum::<f64>() / index.len() as f64, rises.iter().filter(|&&r| r > 0.0).count());
        println!("{part:24}{:12.3}{worse:14}{:8.2}", mean.exp(), rises.iter().copied().fold(f64::MIN, f64::max).exp());
    }
    Ok(())
}
