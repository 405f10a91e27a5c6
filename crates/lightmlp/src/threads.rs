//! How many threads to use, and the team that runs them.

pub use lightmlp_kernels::Team;

/// The cores that this process may use, or `OMP_NUM_THREADS` where that is fewer.
pub fn available() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // OpenMP allows a list, with one count for each level of nesting.
    let asked = std::env::var("OMP_NUM_THREADS").ok().and_then(|list| list.split(',').next()?.trim().parse().ok());
    asked.filter(|&threads| threads > 0).map_or(cores, |threads: usize| threads.min(cores))
}

/// `threads`, where 0 stands for all that are [`available`].
pub fn or_all(threads: usize) -> usize {
    if threads == 0 { available() } else { threads.min(Team::MOST) }
}
