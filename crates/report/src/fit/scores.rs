//! Tables of scores, and the words that go with them, for the terminal and the page alike.

use lightmlp::diagnosis::Diagnosis;
use lightmlp::encoder::Target;
use lightmlp::metrics::Scores;
use lightmlp::model::{Method, Model, ScoredOn};
use lightmlp::table::text::{count, figure};

pub const HEALTHY: &str = "Nothing was found wrong with this fit.";

/// A heading, and a table for each target whose first row is its header.
pub struct Scoreboard {
    pub heading: String,
    pub tables: Vec<Vec<Vec<String>>>,
}

impl Scoreboard {
    /// The scores from training beside the baselines'.
    pub fn of_training(model: &Model) -> Self {
        let summary = model.summary();
        let mut predictors = vec![("this model", &summary.scores)];
        predictors.extend(summary.linear.as_ref().map(|scores| ("linear model", scores)));
        predictors.push(("constant guess", &summary.constant));
        let caution = match (summary.scored_on, &model.settings().method) {
            (ScoredOn::Training, _) => "; expect worse on new rows",
            (_, Method::Mlp(options)) if options.keeps_best_epoch() => {
                "; a little optimistic, since they guided the fit"
            }
            _ => "",
        };
        let heading = format!("Scores {} ({}{caution})", summary.scored_on, count(summary.scored_rows, "row"));
        Self { heading, tables: tables(model.target(), &predictors) }
    }

    /// Those, and the scores on the table that was examined, if there are any.
    pub fn all(model: &Model, diagnosis: &Diagnosis) -> Vec<Self> {
        let of_table = diagnosis.evaluation.as_ref().map(|evaluation| {
            let weighted = if evaluation.weighted { ", weighted" } else { "" };
            let seen = if diagnosis.is_training_table { "; the model was trained on them" } else { "" };
            let heading = format!("Scores on this table ({}{weighted}{seen})", count(evaluation.rows, "row"));
            Self { heading, tables: tables(model.target(), &[("this model", &evaluation.scores)]) }
        });
        [Self::of_training(model)].into_iter().chain(of_table).collect()
    }
}

pub fn tables(target: &Target, predictors: &[(&str, &Scores)]) -> Vec<Vec<Vec<String>>> {
    let share = |value: Option<f64>| value.map_or("-".to_owned(), |v| format!("{v:.4}").replace("-0.0000", "0.0000"));
    let names = target.names();
    let table = |(index, &name): (usize, &&str)| {
        let corner = if names.len() > 1 { name } else { "" };
        let header = match target {
            Target::Classes { .. } => [corner, "accuracy", "log loss", "ROC AUC"],
            Target::Numbers(_) => [corner, "RMSE", "MAE", "R²"],
        };
        let rows = predictors.iter().map(|&(predictor, scores)| {
            let figures = match scores {
                Scores::Classification(s) => Some([share(Some(s.accuracy)), share(s.log_loss), share(s.roc_auc)]),
                Scores::Regression(all) => all.get(index).map(|s| [figure(s.rmse), figure(s.mae), share(s.r2)]),
            };
            [predictor.to_owned()].into_iter().chain(figures.into_iter().flatten()).collect()
        });
        [header.map(String::from).into()].into_iter().chain(rows).collect()
    };
    names.iter().enumerate().map(table).collect()
}

/// What this table could not show.
pub fn blind_spot(model: &Model, diagnosis: &Diagnosis) -> Option<&'static str> {
    if diagnosis.importance.is_empty() {
        Some("The table has no target column, so there are no scores or importance for it, and fewer checks.")
    } else if diagnosis.is_training_table && model.summary().scored_on == ScoredOn::Training {
        Some("No rows were held out and these are the training rows, so overfitting cannot be seen; try other rows.")
    } else {
        None
    }
}
