//! The forward pass over any number of rows, a tile at a time, on several threads.

use lightmlp_kernels::{Real, Team};

use super::Tile;
use crate::{
    network::{Dataset, Network, inputs::Inputs},
    threads,
};

const TILE_ROWS: usize = 128;
/// Multiply-adds that are worth starting a thread for.
const WORK_PER_THREAD: usize = 4_000_000;
/// A tile's rows, counted from its first.
const IN_ORDER: [u32; TILE_ROWS] = {
    let (mut rows, mut row) = ([0; TILE_ROWS], 0);
    while row < TILE_ROWS {
        rows[row] = row as u32;
        row += 1;
    }
    rows
};

pub(crate) struct Sweep<T: Real> {
    team: Team,
    /// One for each thread.
    tiles: Vec<Tile<T>>,
    tile_rows: usize,
}

impl<T: Real> Sweep<T> {
    /// Sized for `rows` rows, on at most `threads` threads (0 is all).
    pub fn new(network: &Network<T>, rows: usize, threads: usize) -> Self {
        let useful = (rows.saturating_mul(network.layout.work()) / WORK_PER_THREAD).min(rows.div_ceil(TILE_ROWS));
        let team = Team::new(if useful > 1 { threads::or_all(threads).min(useful) } else { 1 });
        let tile_rows = rows.clamp(1, TILE_ROWS);
        let tiles = (0..team.threads()).map(|_| Tile::predicting(network, tile_rows)).collect();
        Self { team, tiles, tile_rows }
    }

    /// Runs every row of `x` forward, and lets `read` fill that tile's part of `out`, which has `width` values a row.
    pub fn map(
        &mut self,
        network: &Network<T>,
        x: &[T],
        out: &mut [T],
        width: usize,
        read: impl Fn(&mut Tile<T>, &mut [T]) + Sync,
    ) {
        let inputs = x.chunks(self.tile_rows * network.architecture().inputs);
        let mut parts: Vec<_> = inputs.zip(out.chunks_mut(self.tile_rows * width)).collect();
        self.for_each(&mut parts, |tile, (x, out)| {
            tile.load(network, &Inputs::Dense((*x).into()), &IN_ORDER[..out.len() / width]);
            tile.forward(network, None);
            read(tile, out);
        });
    }

    /// Writes the prediction for each of the rows that `data` has in use.
    pub fn predict(&mut self, network: &Network<T>, data: &Dataset<T>, out: &mut [T]) {
        let outs = out.chunks_mut(self.tile_rows * network.architecture().outputs);
        let mut parts: Vec<_> = data.rows().chunks(self.tile_rows).zip(outs).collect();
        self.for_each(&mut parts, |tile, (rows, out)| {
            tile.load(network, &data.x, rows);
            tile.forward(network, None);
            tile.link(network);
            tile.copy_outputs(out);
        });
    }

    /// The weighted mean of the loss.
    pub fn loss(&mut self, network: &Network<T>, data: &Dataset<T>) -> f64 {
        let share = data.total_weight(data.rows()).recip();
        let mut parts: Vec<_> = data.rows().chunks(self.tile_rows).map(|rows| (rows, 0.0)).collect();
        self.for_each(&mut parts, |tile, (rows, loss)| {
            tile.load(network, &data.x, rows);
            tile.load_targets(network, data, rows);
            tile.forward(network, None);
            tile.loss(network, data, rows, share);
            *loss = tile.total_loss();
        });
        parts.iter().map(|(_, loss)| loss).sum()
    }

    fn for_each<I: Send>(&mut self, parts: &mut [I], work: impl Fn(&mut Tile<T>, &mut I) + Sync) {
        self.team.for_each_with(&mut self.tiles, parts, |tile, _, part| work(tile, part));
    }
}
