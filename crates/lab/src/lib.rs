//! The textbook of the multilayer perceptron, as runnable experiments.
