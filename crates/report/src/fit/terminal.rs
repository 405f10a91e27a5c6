//! Plain text in columns.

use lightmlp::Model;
use lightmlp::diagnosis::{Comparison, Diagnosis, Finding};
use lightmlp::encoder::Target;
use lightmlp::metrics::Scores;
use lightmlp::table::text::{count, figure};

use super::scores::{HEALTHY, Scoreboard, blind_spot, tables};

const COLUMNS_SHOWN: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
}

/// Indented rows in columns. The first column is aligned left, and the others as `rest` says.
pub fn grid(rows: impl IntoIterator<Item = Vec<String>>, rest: Align) -> String {
    // A name from a table may hold a line break, or an escape that the terminal would obey.
    let printable = |cell: &String| cell.replace(char::is_control, " ");
    let rows: Vec<Vec<String>> = rows.into_iter().map(|row| row.iter().map(printable).collect()).collect();
    let width = |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max();
    let widths: Vec<usize> = (0..).map_while(width).map(|width| width.min(100)).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| match rest {
            Align::Right if column > 0 => format!("  {cell:>width$}"),
            _ => format!("  {cell:width$}"),
        });
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// A line of scores for each named predictor, and for each target if there are several.
pub fn scores(target: &Target, predictors: &[(&str, &Scores)]) -> String {
    grid(tables(target, predictors).concat(), Align::Right)
}

/// The scores from training beside the baselines', under a line that says which rows they come from.
pub fn training_scores(model: &Model) -> String {
    scoreboard(Scoreboard::of_training(model))
}

/// Each finding's kind and evidence, with its advice underneath.
pub fn findings(findings: &[Finding]) -> String {
    if findings.is_empty() {
        return HEALTHY.to_owned();
    }
    let lines =
        findings.iter().map(|Finding { kind, evidence, advice, .. }| format!("\n  {kind}: {evidence}\n    {advice}"));
    format!("{}:{}", count(findings.len(), "finding"), lines.collect::<String>())
}

/// Scores, the columns that matter, and findings.
pub fn diagnosis(model: &Model, diagnosis: &Diagnosis) -> String {
    let mut parts: Vec<String> = Scoreboard::all(model, diagnosis).into_iter().map(scoreboard).collect();
    let (importance, features) = (&diagnosis.importance, model.encoder().features.len());
    if !importance.is_empty() {
        let rows = importance.iter().take(COLUMNS_SHOWN).map(|column| vec![column.column.clone(), figure(column.rise)]);
        let more = (features > COLUMNS_SHOWN).then(|| format!("\n  and {} more", features - COLUMNS_SHOWN));
        let (table, more) = (grid(rows, Align::Right), more.unwrap_or_default());
        parts.push(format!("Importance (the rise in {} when a column is shuffled):\n{table}{more}", diagnosis.measure));
    }
    parts.push(findings(&diagnosis.findings));
    parts.extend(blind_spot(model, diagnosis).map(str::to_owned));
    parts.join("\n\n")
}

/// Both models' scores, how their units pair up, and the loss between them. `names` says what to call the models.
pub fn comparison(target: &Target, names: [&str; 2], comparison: &Comparison) -> String {
    let Comparison { rows, members: [ours, theirs], layers, shares, direct, aligned, .. } = comparison;
    let scores = scores(target, &[0, 1].map(|model| (names[model], &comparison.scores[model])));

    let header = ["hidden layer", "units", "moved", "flipped", "mean correlation"].map(String::from).into();
    let pairings = layers.iter().zip(1..).map(|(pairing, layer)| {
        let moved = pairing.partners.iter().enumerate().filter(|(unit, partner)| unit != *partner).count();
        let counts = [layer, pairing.partners.len(), moved, pairing.flipped].map(|count| count.to_string());
        [counts.as_slice(), &[format!("{:.3}", pairing.correlation)]].concat()
    });
    let pairings = grid([header].into_iter().chain(pairings), Align::Right);

    let line = |name: String, losses: [f64; 2]| vec![name, figure(losses[0]), figure(losses[1])];
    let point = |at: usize| line(format!("{:.1}", shares[at]), [direct.losses[at], aligned.losses[at]]);
    let points = [["share of the way", "as they are", "aligned"].map(String::from).into()]
        .into_iter()
        .chain((0..shares.len()).step_by(2).map(point))
        .chain([line("barrier".into(), [direct.barrier, aligned.barrier])]);
    format!(
        "Scores on {}:\n{scores}\n\n\
         The units of the second model's network {}, paired with those of the first's network {}:\n{pairings}\n\n\
         The loss on the straight line between their weights:\n{}\n\n{}",
        count(*rows, "row"),
        theirs + 1,
        ours + 1,
        grid(points, Align::Right),
        verdict(comparison),
    )
}

fn verdict(Comparison { direct, aligned, .. }: &Comparison) -> &'static str {
    let small = 0.1 * direct.losses[0];
    if direct.barrier <= small {
        "No hill lies between them: they are in one valley."
    } else if aligned.barrier <= small.max(0.1 * direct.barrier) {
        "Aligning the units removes nearly all of the hill: they are one solution, with its units in another order."
    } else {
        "A hill remains after aligning the units: they are different solutions."
    }
}

fn scoreboard(Scoreboard { heading, tables }: Scoreboard) -> String {
    format!("{heading}:\n{}", grid(tables.concat(), Align::Right))
}
