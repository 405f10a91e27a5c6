//! The `lightmlp` command: flags and glue. Each subcommand is a module with its `Flags` and a `run`.

mod compare;
mod data;
mod destination;
mod diagnose;
mod evaluate;
mod export;
mod flags;
mod interrupt;
mod lab;
mod predict;
mod report;
mod show;
pub mod text;
mod train;

use std::ffi::OsString;
use std::io;

use clap::Parser;

use crate::flags::WrongCall;
use crate::interrupt::Interrupted;

/// Train multilayer perceptrons on tables, fast and with no tuning.
#[derive(Parser)]
#[command(name = "lightmlp", bin_name = "lightmlp", version)]
enum Command {
    /// Train a model on a table
    Train(Box<train::Flags>),
    /// Write a model's prediction for each row of a table
    Predict(predict::Flags),
    /// Score a model on a table that has the target
    Evaluate(evaluate::Flags),
    /// Describe a model: its columns, architecture, settings and scores
    Show(show::Flags),
    /// Say what is wrong with a model, what would help, and which columns matter
    Diagnose(diagnose::Flags),
    /// Align two models' hidden units, and show the loss on the line between them
    Compare(compare::Flags),
    /// Write a model as an ONNX graph, with its encoder and all its networks
    Export(export::Flags),
    /// Write a toy table to try things on
    Data(data::Flags),
    /// Run the textbook's experiments, and write them up as an illustrated page
    Lab(lab::Flags),
}

/// Runs the command. `arguments` begins with the program's name.
///
/// Returns the exit status: 0, 1 for a failure, 2 for a wrong call, or 130 after Ctrl-C.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let outcome = match Command::try_parse_from(arguments) {
        Ok(Command::Train(flags)) => train::run(&flags),
        Ok(Command::Predict(flags)) => predict::run(&flags),
        Ok(Command::Evaluate(flags)) => evaluate::run(&flags),
        Ok(Command::Show(flags)) => show::run(&flags),
        Ok(Command::Diagnose(flags)) => diagnose::run(&flags),
        Ok(Command::Compare(flags)) => compare::run(&flags),
        Ok(Command::Export(flags)) => export::run(&flags),
        Ok(Command::Data(flags)) => data::run(&flags),
        Ok(Command::Lab(flags)) => lab::run(&flags),
        Err(message) => {
            message.print().ok();
            return if message.use_stderr() { 2 } else { 0 };
        }
    };
    match outcome {
        Ok(()) => 0,
        Err(error) if error.chain().any(is_closed_pipe) => 0,
        Err(error) if error.is::<Interrupted>() => {
            text::say(error);
            interrupt::STATUS
        }
        Err(error) => {
            text::say(format_args!("error: {error}"));
            if error.is::<WrongCall>() { 2 } else { 1 }
        }
    }
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
