//! The way from the perceptron to the multilayer perceptron, as experiments that compute their own figures.
//!
//! ```
//! let lab = lightmlp_lab::Lab::run(Some("xor"), None)?;
//! assert_eq!(lab.results()["xor"]["correct"], 4);
//! assert!(lab.files().iter().any(|(name, _)| name == "index.html"));
//! # Ok::<(), lightmlp_lab::LabError>(())
//! ```

mod draw;
mod error;
mod experiments;
mod lesson;
mod measure;
mod reference;
mod run;

use lightmlp::threads::{self, Team};
use lightmlp_report::Page;
use serde_json::Value;

pub use error::LabError;
pub use experiments::{EXPERIMENTS, Experiment};
use lesson::Lesson;
use run::Seed;

type Result<T> = std::result::Result<T, LabError>;

/// Experiments that have been run.
#[derive(Clone, Debug)]
pub struct Lab {
    seed: Option<u64>,
    lessons: Vec<(&'static Experiment, Lesson)>,
}

impl Lab {
    /// Runs the experiment of this name, or all of them. A seed replaces the stored starting weights with fresh ones.
    pub fn run(name: Option<&str>, seed: Option<u64>) -> Result<Self> {
        let chosen: Vec<_> = EXPERIMENTS.iter().filter(|it| name.is_none_or(|name| it.name == name)).collect();
        if chosen.is_empty() {
            return Err(LabError::Name(name.unwrap_or_default().to_owned()));
        }
        let mut outcomes = vec![None; chosen.len()];
        Team::new(threads::available().min(chosen.len()))
            .for_each(&mut outcomes, |index, outcome| *outcome = Some((chosen[index].run)(Seed(seed))));
        let lessons: Vec<Lesson> = outcomes.into_iter().flatten().collect::<Result<_>>()?;
        Ok(Self { seed, lessons: chosen.into_iter().zip(lessons).collect() })
    }

    /// Each experiment's headline figures, unrounded, under its name.
    pub fn results(&self) -> Value {
        self.lessons.iter().map(|(experiment, lesson)| (experiment.name, lesson.results.clone())).collect()
    }

    /// `index.html`, `results.json` and an SVG file per plot, as (name, content).
    pub fn files(&self) -> Vec<(String, String)> {
        let mut files =
            vec![("index.html".into(), self.page()), ("results.json".into(), format!("{:#}\n", self.results()))];
        for (experiment, lesson) in &self.lessons {
            let plots = lesson.figures.iter();
            files.extend(
                plots.map(|(name, figure)| (format!("{}-{name}.svg", experiment.name), figure.svg().to_owned())),
            );
        }
        files
    }

    fn page(&self) -> String {
        let mut page = Page::new("From the perceptron to the multilayer perceptron");
        page.paragraph(
            "Why does a network need a hidden layer, how does it learn one, and what goes wrong on the way? Each section \
             is an experiment, and its plots and measurements were computed by lightmlp as it wrote this page.",
        );
        page.paragraph(
            "A network is named by its widths: 2-6-1 has two inputs, a hidden layer of six units and one output. Its \
             depth is 2, the number of layers with parameters. Unless a section says otherwise, hidden units are tanh, \
             the loss is cross-entropy, and a step is one step of gradient descent on all rows.",
        );
        match self.seed {
            Some(seed) => page.paragraph(&format!("Starting weights were drawn with seed {seed}.")),
            None => page.paragraph("To see what depends on luck, repeat an experiment from other starting weights:"),
        };
        if self.seed.is_none() {
            page.code(&format!("lightmlp lab {} -o again --seed 1", self.lessons[self.lessons.len() / 2].0.name));
        }
        for (experiment, lesson) in &self.lessons {
            lesson.write(page.section(experiment.name, &format!("{} ({})", experiment.title, experiment.name)));
        }
        page.html()
    }
}
