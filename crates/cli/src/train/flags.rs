//! The flags of `lightmlp train`, and the settings that they stand for.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use lightmlp::Activation;
use lightmlp::classical::Basis;
use lightmlp::encoder::{Roles, Task};
use lightmlp::ensemble::{BatchSize, Effort, LossKind, OptimizerKind, Options, Recipe};
use lightmlp::model::{ClassWeights, Method, Settings};
use lightmlp::table::Names;

use crate::flags::{Reading, Threads, WrongCall, by_name, column_list};
use crate::report::Report;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Flags {
    /// The table, or - for standard input
    pub file: PathBuf,
    /// Where to write the model, such as model.safetensors
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,
    /// The column to predict; for regression, one or more
    #[arg(long, value_name = "COLUMN,...", required = true)]
    pub target: Vec<String>,
    /// classification or regression [default: chosen from the target's cells]
    #[arg(long, value_parser = by_name::<Task>)]
    task: Option<Task>,
    /// The kind of model
    #[arg(long, value_name = "KIND", default_value = "mlp")]
    model: Kind,
    /// The share of rows to hold out, 0 for none, or a table to validate on [default: five folds]
    #[arg(long, value_name = "FRACTION|FILE")]
    validation: Option<PathBuf>,
    /// balanced makes every class count alike, however rare
    #[arg(long, value_name = "balanced", value_parser = ["balanced"], hide_possible_values = true)]
    class_weight: Option<String>,
    /// The same seed and table give the same model
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    pub report: Report,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    linear: Linear,
    #[command(flatten)]
    pub checkpoints: Checkpoints,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    Mlp,
    Perceptron,
    Linear,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Columns")]
struct Columns {
    /// Leave these out
    #[arg(long, value_name = "COLUMN,...")]
    ignore: Vec<String>,
    /// Keep these, although they look like ids
    #[arg(long = "use", value_name = "COLUMN,...")]
    keep: Vec<String>,
    /// Read these as categories, although they hold numbers
    #[arg(long, value_name = "COLUMN,...")]
    categorical: Vec<String>,
    /// How much each row counts
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// Keep rows that share a value here, such as one patient's, in one fold
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Validate on the rows that are latest by this column
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Networks (each flag overrides its part of the recipe)")]
struct Network {
    /// auto, an ensemble that needs no tuning; or plain, one textbook network [default: auto]
    #[arg(long, value_parser = by_name::<Recipe>)]
    recipe: Option<Recipe>,
    /// quick, normal or best: how much time the recipe auto spends [default: normal]
    #[arg(long, value_parser = by_name::<Effort>)]
    effort: Option<Effort>,
    /// The widths of the hidden layers, or 0 for none
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    hidden: Option<Vec<usize>>,
    /// identity, sigmoid, tanh, relu, leaky-relu, gelu or silu
    #[arg(long, value_name = "NAME", value_parser = by_name::<Activation>)]
    activation: Option<Activation>,
    /// For classes, cross-entropy or squared; for numbers, squared, huber or poisson
    #[arg(long, value_name = "NAME", value_parser = by_name::<LossKind>)]
    loss: Option<LossKind>,
    /// sgd, momentum, nesterov, adam, adamw, lbfgs; or for small networks lm (Levenberg–Marquardt) or bayes
    #[arg(long, value_name = "NAME", value_parser = by_name::<OptimizerKind>)]
    optimizer: Option<OptimizerKind>,
    /// The size of the optimiser's steps
    #[arg(long, value_name = "R")]
    learning_rate: Option<f64>,
    /// Passes over the rows
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// Rows in each step
    #[arg(long, value_name = "N|full", value_parser = batch_size)]
    batch_size: Option<BatchSize>,
    /// The pull of the weights towards zero
    #[arg(long, value_name = "L")]
    weight_decay: Option<f64>,
    /// The share of hidden units dropped in each step
    #[arg(long, value_name = "P")]
    dropout: Option<f64>,
    /// The starting weights' standard deviation, times √fan_in
    #[arg(long, value_name = "S")]
    init_scale: Option<f64>,
    /// How many networks to train
    #[arg(long, value_name = "N")]
    members: Option<usize>,
    /// Stop after this many epochs without a better validation loss
    #[arg(long, value_name = "N")]
    patience: Option<usize>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Linear models (--model linear)")]
struct Linear {
    /// plain, polynomial[:DEGREE], gaussian[:COUNT] or sigmoid[:COUNT] [default: plain]
    #[arg(long, value_name = "NAME[:N]")]
    basis: Option<Basis>,
    /// The penalty on the squared weights [default: 0]
    #[arg(long, value_name = "L")]
    ridge: Option<f64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Checkpoints (Ctrl-C always saves one)")]
pub struct Checkpoints {
    /// Save the state of training here at intervals
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// The interval
    #[arg(long, value_name = "SECONDS", default_value = "30", requires = "checkpoint", value_parser = seconds)]
    pub checkpoint_every: Duration,
    /// Go on from a checkpoint of the same table and flags
    #[arg(long, value_name = "FILE")]
    pub resume: Option<PathBuf>,
}

impl Flags {
    /// The checked settings, without the roles of columns.
    pub fn settings(&self) -> Result<Settings, WrongCall> {
        let class_weights = if self.class_weight.is_some() { ClassWeights::Balanced } else { ClassWeights::None };
        let (method, validation) = (self.method()?, self.validation_share());
        let settings = Settings { roles: Roles::default(), method, class_weights, validation, seed: self.seed };
        settings.check().map_err(WrongCall::new)?;
        Ok(settings)
    }

    pub fn roles(&self, names: &Names) -> Roles {
        let Columns { ignore, keep, categorical, weight, group, time } = &self.columns;
        Roles {
            targets: column_list(&self.target, names),
            task: self.task,
            ignore: column_list(ignore, names),
            keep: column_list(keep, names),
            categorical: column_list(categorical, names),
            weight: weight.clone(),
            group: group.clone(),
            time: time.clone(),
        }
    }

    pub fn validation_file(&self) -> Option<&Path> {
        self.validation.as_deref().filter(|_| self.validation_share().is_none())
    }

    fn validation_share(&self) -> Option<f64> {
        self.validation.as_ref()?.to_str()?.parse().ok()
    }

    fn method(&self) -> Result<Method, WrongCall> {
        let (options, Linear { basis, ridge }) = (self.network.options(), &self.linear);
        let only_epochs = Options { epochs: options.epochs, ..Options::default() };
        match self.model {
            Kind::Mlp | Kind::Perceptron if basis.is_some() || ridge.is_some() => {
                Err(WrongCall::new("--basis and --ridge are for --model linear"))
            }
            Kind::Mlp => Ok(Method::Mlp(options)),
            Kind::Perceptron if options == only_epochs => Ok(Method::Perceptron { epochs: options.epochs }),
            Kind::Perceptron => {
                Err(WrongCall::new("of the flags for networks, --model perceptron takes only --epochs"))
            }
            Kind::Linear if options == Options::default() => {
                Ok(Method::Linear { basis: basis.unwrap_or_default(), ridge: ridge.unwrap_or(0.0) })
            }
            Kind::Linear => Err(WrongCall::new("--model linear takes --basis and --ridge, not the flags for networks")),
        }
    }
}

impl Network {
    fn options(&self) -> Options {
        Options {
            recipe: self.recipe.unwrap_or_default(),
            effort: self.effort.unwrap_or_default(),
            hidden: self.hidden.clone().map(|widths| if widths == [0] { Vec::new() } else { widths }),
            activation: self.activation,
            loss: self.loss,
            optimizer: self.optimizer,
            learning_rate: self.learning_rate,
            epochs: self.epochs,
            batch_size: self.batch_size,
            weight_decay: self.weight_decay,
            dropout: self.dropout,
            init_scale: self.init_scale,
            members: self.members,
            patience: self.patience,
        }
    }
}

fn batch_size(text: &str) -> Result<BatchSize, &'static str> {
    match text {
        "full" => Ok(BatchSize::Full),
        rows => rows.parse().map(BatchSize::Rows).map_err(|_| "give a number of rows, or `full`"),
    }
}

fn seconds(text: &str) -> anyhow::Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}
