//! `lightmlp data`

use anyhow::Result;
use lightmlp::toy::Toy;
use lightmlp_io::Field;

use crate::destination::Destination;
use crate::flags::WrongCall;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Flags {
    /// xor, moons, circles, spirals or seven-segment
    name: Toy,
    /// [default: 4 for xor, 10 for seven-segment, 400 for the others]
    #[arg(long, value_name = "N")]
    rows: Option<usize>,
    /// The standard deviation of the noise added to each input [default: none for xor and seven-segment, else a little]
    #[arg(long, value_name = "S")]
    noise: Option<f64>,
    /// The same seed gives the same rows
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    destination: Destination,
}

pub fn run(flags: &Flags) -> Result<()> {
    let sample = flags.name.sample(flags.rows, flags.noise, flags.seed).map_err(WrongCall::new)?;
    let inputs: Vec<Vec<f64>> = sample.x.columns().into_iter().map(|column| column.to_vec()).collect();
    let names: Vec<String> = (0..=*sample.labels.iter().max().unwrap_or(&0)).map(|label| label.to_string()).collect();
    let mut fields: Vec<_> =
        flags.name.columns().iter().copied().zip(inputs.iter().map(|x| Field::Numbers(x))).collect();
    fields.push(("label", Field::Labels { names: &names, codes: &sample.labels }));
    flags.destination.write(&[], |writer| Ok(writer.write(&fields)?))
}
