use std::process::ExitCode;

fn main() -> ExitCode {
    lightmlp_cli::run(std::env::args_os()).into()
}
