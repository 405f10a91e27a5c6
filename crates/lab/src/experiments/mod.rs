//! The experiments, a file each.

mod activations;
mod basis_functions;
mod closed_form;
mod early_stopping;
mod gradient_check;
mod init_scale;
mod learning_rate;
mod linear_collapse;
mod local_minima;
mod loss_gradients;
mod moons;
mod non_convexity;
mod perceptron;
mod projection;
mod saturation;
mod seven_segment;
mod symmetry;
mod weight_decay;
mod xor;

use crate::{Lesson, Result, Seed};

/// One section of the course.
#[derive(Clone, Copy, Debug)]
pub struct Experiment {
    /// The name that selects it, and that its results and files go by.
    pub name: &'static str,
    /// Its heading.
    pub title: &'static str,
    pub(crate) run: fn(Seed) -> Result<Lesson>,
}

/// In the order of the course.
pub static EXPERIMENTS: [Experiment; 19] = [
    Experiment { name: "perceptron", title: "One unit and its limit", run: perceptron::run },
    Experiment { name: "basis-functions", title: "Curves from a linear model", run: basis_functions::run },
    Experiment { name: "projection", title: "Least squares casts a shadow", run: projection::run },
    Experiment { name: "closed-form", title: "When no formula gives the weights", run: closed_form::run },
    Experiment { name: "linear-collapse", title: "Why activations must bend", run: linear_collapse::run },
    Experiment { name: "symmetry", title: "Many weights, one function", run: symmetry::run },
    Experiment { name: "loss-gradients", title: "Which loss pushes harder", run: loss_gradients::run },
    Experiment { name: "gradient-check", title: "Is backpropagation right?", run: gradient_check::run },
    Experiment { name: "xor", title: "A hidden layer solves XOR", run: xor::run },
    Experiment { name: "moons", title: "Learning the basis functions", run: moons::run },
    Experiment { name: "activations", title: "Tanh, ReLU and sigmoid", run: activations::run },
    Experiment { name: "learning-rate", title: "The length of a step", run: learning_rate::run },
    Experiment { name: "init-scale", title: "The size of the first weights", run: init_scale::run },
    Experiment { name: "weight-decay", title: "Ignoring wrong labels", run: weight_decay::run },
    Experiment { name: "early-stopping", title: "Knowing when to stop", run: early_stopping::run },
    Experiment { name: "non-convexity", title: "A hill between two solutions", run: non_convexity::run },
    Experiment { name: "local-minima", title: "Valleys of different depth", run: local_minima::run },
    Experiment { name: "saturation", title: "Units that stop learning", run: saturation::run },
    Experiment { name: "seven-segment", title: "Reading a broken display", run: seven_segment::run },
];
