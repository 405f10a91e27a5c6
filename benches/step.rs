//! A whole training step's GFLOP/s, beside one core's measured peak and faer's matrix product.
//!
//! `cargo bench --bench step [-- WIDTHS:BATCH[:ACTIVATION]...]`, for example `784-256-10:128:relu`.
//! Operations are counted as dense, so a step that skips zeros can pass 100%.

use std::{error::Error, hint::black_box, time::Instant};

use faer::{Accum, Mat, Par, linalg::matmul::matmul};
use lightmlp::{
    Activation, Architecture, Dataset, Loss, Network, Real, Start, Trainer, Training, ndarray::Array2, network::Level,
    threads,
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

const JOBS: [&str; 6] = [
    "256-256-256-256-1:256:tanh",
    "256-256-256-256-1:256:relu",
    "256-256-256:256:tanh",
    "784-256-128-10:128:relu",
    "64-64-64-10:32:relu",
    "24-100-1:200:relu",
];

/// The median seconds of a call, over about a third of a second.
fn seconds(mut work: impl FnMut()) -> f64 {
    let (began, mut times) = (Instant::now(), Vec::new());
    while times.len() < 5 || began.elapsed().as_secs_f64() < 0.3 {
        let start = Instant::now();
        work();
        times.push(start.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn faer_product() -> f64 {
    let (a, mut c) = (Mat::<f32>::full(256, 256, 0.5), Mat::zeros(256, 256));
    2.0 * 256f64.powi(3) / seconds(|| matmul(black_box(&mut c), Accum::Replace, &a, &a, 1.0, Par::Seq))
}

struct Job {
    architecture: Architecture,
    batch: usize,
}

impl Job {
    fn parse(text: &str) -> Result<Self, Box<dyn Error>> {
        let mut parts = text.split(':');
        let widths: Vec<usize> = parts.next().unwrap_or("").split('-').map(str::parse).collect::<Result<_, _>>()?;
        let batch = parts.next().ok_or("expected WIDTHS:BATCH")?.parse()?;
        let name = parts.next().unwrap_or("relu");
        let named = |activation: &Activation| format!("{activation:?}").eq_ignore_ascii_case(name);
        let activation = Activation::ALL.into_iter().find(named).ok_or("no such activation")?;
        Ok(Self { architecture: Architecture::new(&widths, activation, Loss::Squared), batch })
    }

    /// Three products a layer, but for the first, which needs no gradient of its input.
    fn operations(&self) -> f64 {
        let weights: Vec<_> = self.architecture.widths().windows(2).map(|pair| pair[0] * pair[1]).collect();
        (2 * self.batch * (3 * weights.iter().sum::<usize>() - weights[0])) as f64
    }

    /// The seconds of an Adam step on random rows, gathering and shuffling included.
    fn time(&self, threads: usize) -> Result<f64, Box<dyn Error>> {
        let (rows, mut random) =
            (4096usize.div_ceil(self.batch).clamp(4, 100) * self.batch, ChaCha8Rng::seed_from_u64(0));
        let mut noise = |columns| Array2::<f32>::from_shape_fn((rows, columns), |_| random.random_range(-1.0..1.0));
        let (x, y) = (noise(self.architecture.inputs), noise(self.architecture.outputs));
        let data = Dataset::new(x.view(), y.view())?;
        // At so low a rate, the share of ReLU units that are on stays at its starting half.
        let training = Training {
            learning_rate: 1e-8,
            epochs: usize::MAX,
            batch_size: Some(self.batch),
            threads,
            ..Training::default()
        };
        let mut trainer = Trainer::new(Network::new(self.architecture.clone(), Start::Glorot, 0)?, training)?;
        Ok(seconds(|| assert_eq!(trainer.epoch(&data, None), Ok(None))) / (rows / self.batch) as f64)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (level, cores, mut operations) = (Level::chosen()?, threads::available(), 0);
    let spin = seconds(|| operations = f32::kernels(level).spin_multiply_adds(100_000));
    let (peak, faer) = (operations as f64 / spin, faer_product());
    println!("{}: FMA peak of one core {:.0} GFLOP/s", level.name(), peak / 1e9);
    println!("faer, 256 x 256 x 256: {:.0} GFLOP/s, {:.0}% of the peak\n", faer / 1e9, 100.0 * faer / peak);

    let mut jobs: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if jobs.is_empty() {
        jobs = JOBS.map(String::from).into();
    }
    println!("{:32}{:>33}{:>33}", "", "one thread", format!("{cores} threads"));
    println!(
        "{:32}{1}{1}{2:>10}",
        "job",
        format_args!("{:>13}{:>10}{:>10}", "µs a step", "GFLOP/s", "of peak"),
        "gain"
    );
    for name in jobs {
        let job = Job::parse(&name)?;
        let times = [(1, job.time(1)?), (cores, job.time(cores)?)];
        print!("{name:32}");
        for (threads, time) in times {
            let speed = job.operations() / time;
            print!("{:13.2}{:10.0}{:9.0}%", time * 1e6, speed / 1e9, 100.0 * speed / peak / threads as f64);
        }
        println!("{:10.2}", times[0].1 / times[1].1);
    }
    Ok(())
}
