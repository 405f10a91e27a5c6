//! Prints the seconds that reading a table takes. `files.py` runs it beside pandas.
//!
//! `cargo bench --bench read -- FILE THREADS`

use std::time::Instant;

use lightmlp_io::{ReadOptions, read_table};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [path, threads] = arguments.as_slice() else {
        println!("To time reading, run benches/files.py");
        return Ok(());
    };
    let options = ReadOptions { threads: threads.parse()?, ..ReadOptions::default() };
    let start = Instant::now();
    let _table = read_table(path, &options)?;
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}
