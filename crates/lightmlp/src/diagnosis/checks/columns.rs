//! Faults of the table.

use crate::diagnosis::case::Case;
use crate::diagnosis::finding::{Advice, percent};
use crate::diagnosis::profile::{Cells, Shift};
use crate::diagnosis::{Finding, Kind};
use crate::model::Note;
use crate::table::Cell;
use crate::table::text::{count, excerpt, figure};

/// A model leans on one column alone when that matters this many times more than the next.
const DOMINANCE: f64 = 20.0;
/// Among fewer columns, one may well be the only cause.
const LEAST_COLUMNS: usize = 5;
const SUSPICIOUS_LOSS: f64 = 0.25;
/// The share of a column's cells that must have moved. A normal's mean moves it so by 0.4 deviations.
const LEAST_SHIFT: f64 = 0.15;
/// The chance that any column of an unchanged table is named.
const FALSE_ALARMS: f64 = 0.001;
const SHIFTS_SHOWN: usize = 3;

pub fn leaks(case: &Case) -> Vec<Finding> {
    let noted = case.model.summary().notes.iter().filter_map(|note| match note {
        Note::GivesTargetAway(column) => {
            Some((column, format!("Column {column:?} settles the target almost perfectly by itself.")))
        }
        _ => None,
    });
    let mut leaks: Vec<_> = noted.collect();
    if let ([], [first, second, ..]) = (leaks.as_slice(), case.importance.as_slice())
        && case.importance.len() >= LEAST_COLUMNS
        && case.loss() < SUSPICIOUS_LOSS
        && first.rise > DOMINANCE * second.rise.abs()
    {
        let (column, measure, rise, next) =
            (&first.column, case.gauge.measure, figure(first.rise), figure(second.rise));
        let evidence = format!(
            "The model is nearly perfect and leans on column {column:?} alone: shuffling it raises the {measure} by \
             {rise}, and any other by at most {next}."
        );
        leaks.push((column, evidence));
    }
    let finding = |(column, evidence): (&String, String)| {
        let text = format!("If it is not known at the time of prediction, leave it out: --ignore {column:?}");
        let ignored = case.model.settings().roles.ignore.iter().chain([column]);
        let flags = ignored.flat_map(|name| ["--ignore".to_owned(), name.clone()]).collect();
        Finding::new(Kind::Leak, evidence, Advice { text, flags })
    };
    leaks.into_iter().map(finding).collect()
}

pub fn drift(case: &Case) -> Option<Finding> {
    if case.is_training_table {
        return None;
    }
    let profile = &case.model.summary().profile;
    let mut shifts = profile.shifts(case.sample, case.model.encoder(), case.model.target());
    // Kolmogorov and Smirnov's bound for two samples, shared among the columns.
    let noise = 1.0 / profile.rows as f64 + 1.0 / case.sample.rows() as f64;
    let by_chance = (0.5 * noise * (2.0 * shifts.len() as f64 / FALSE_ALARMS).ln()).sqrt();
    shifts.retain(|shift| shift.size() > LEAST_SHIFT.max(by_chance));
    shifts.sort_by(|a, b| b.size().total_cmp(&a.size()));

    let mut sentences: Vec<String> = shifts.iter().take(SHIFTS_SHOWN).map(describe).collect();
    if shifts.len() > SHIFTS_SHOWN {
        sentences.push(format!("So for {}.", count(shifts.len() - SHIFTS_SHOWN, "more column")));
    }
    let text = "Check for a change of unit or spelling. If the shift is real, train again on rows like these; \
                --time COLUMN then validates on the latest";
    let advice = Advice { text: text.to_owned(), flags: Vec::new() };
    (!shifts.is_empty()).then(|| Finding::new(Kind::Drift, sentences.join(" "), advice))
}

fn describe(&Shift { column, cells, then, now }: &Shift) -> String {
    let value = |value: f64| if column.is_date { Cell::Time((value * 1e3) as i64).to_string() } else { figure(value) };
    let (name, now) = (column.name, percent(now));
    let are = match cells {
        Cells::Below(mark) => format!("below {}", value(mark)),
        Cells::UpTo(mark) => format!("at most {}", value(mark)),
        Cells::Gaps => "gaps".to_owned(),
        Cells::Level(code) => {
            let level = column.levels.and_then(|levels| levels.names().get(code));
            format!("{:?}", excerpt(level.map_or("", String::as_str)))
        }
        Cells::NewLevels => return format!("In column {name:?}, {now} of the cells were never seen in training."),
    };
    format!("In column {name:?}, {now} of the cells are {are}, against {} in training.", percent(then))
}
