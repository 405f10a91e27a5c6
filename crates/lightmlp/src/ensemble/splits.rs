//! Which rows each member trains on, and which it is judged on.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

/// One member's rows, each list in ascending order. With none held out it trains to its last epoch.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Split {
    pub train: Vec<usize>,
    pub held_out: Vec<usize>,
}

impl Split {
    /// Trains on the first `train` of `rows` rows and holds out the rest.
    pub fn at(train: usize, rows: usize) -> Self {
        Self { train: (0..train).collect(), held_out: (train..rows).collect() }
    }
}

/// What a split must respect. Each slice has an entry per row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rows<'a> {
    pub count: usize,
    /// Each part gets its share of each class, and every class is trained on.
    pub classes: Option<&'a [usize]>,
    /// The rows of a group stay together.
    pub groups: Option<&'a [usize]>,
    /// The latest rows are the ones held out.
    pub times: Option<&'a [f64]>,
}

impl Rows<'_> {
    /// A split for each of `folds` folds, which it holds out.
    pub fn folds(&self, folds: usize, seed: u64) -> Vec<Split> {
        let fold_of = self.deal(&vec![1.0; folds], seed);
        (0..folds).map(|fold| self.holding_out(|group| fold_of[group] == fold)).collect()
    }

    /// Holds out about `fraction` of the rows: the latest if they have times, else a random choice.
    pub fn hold_out(&self, fraction: f64, seed: u64) -> Split {
        let Some(times) = self.times else {
            let part_of = self.deal(&[1.0 - fraction, fraction], seed);
            return self.holding_out(|group| part_of[group] == 1);
        };
        let mut ends = vec![f64::NEG_INFINITY; self.group_count()];
        for (row, &time) in times.iter().enumerate() {
            ends[self.group(row)] = ends[self.group(row)].max(time);
        }
        let mut sorted: Vec<f64> = (0..self.count).map(|row| ends[self.group(row)]).collect();
        sorted.sort_by(f64::total_cmp);
        // Rows of one moment fall on one side, and the first moment is always trained on.
        let cut = sorted[((self.count as f64 * (1.0 - fraction)).round() as usize).min(self.count - 1)];
        self.holding_out(|group| ends[group] >= cut && ends[group] > sorted[0])
    }

    fn group(&self, row: usize) -> usize {
        self.groups.map_or(row, |groups| groups[row])
    }

    fn group_count(&self) -> usize {
        (0..self.count).map(|row| self.group(row) + 1).max().unwrap_or(0)
    }

    fn class(&self, row: usize) -> usize {
        self.classes.map_or(0, |classes| classes[row])
    }

    /// Gives each group a part. Class by class and largest first, a group goes to the part furthest below its share.
    fn deal(&self, shares: &[f64], seed: u64) -> Vec<usize> {
        let mut groups: Vec<_> = (0..self.group_count()).map(|group| (group, 0, 0_usize)).collect();
        for row in 0..self.count {
            let (_, class, size) = &mut groups[self.group(row)];
            (*class, *size) = (self.class(row), *size + 1);
        }
        groups.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        groups.sort_by_key(|&(_, class, size)| (class, std::cmp::Reverse(size)));

        let mut filled = vec![0.0; shares.len()];
        let mut part_of = vec![0; groups.len()];
        for (group, _, size) in groups {
            let fullness = |part: usize| (filled[part] + size as f64 / 2.0) / shares[part];
            part_of[group] = (0..shares.len()).min_by(|&a, &b| fullness(a).total_cmp(&fullness(b))).unwrap_or(0);
            filled[part_of[group]] += size as f64;
        }
        part_of
    }

    /// Holds out the chosen groups, except those with a class that would otherwise never be learned.
    fn holding_out(&self, is_chosen: impl Fn(usize) -> bool) -> Split {
        let mut held: Vec<bool> = (0..self.group_count()).map(is_chosen).collect();
        let mut learned = vec![false; (0..self.count).map(|row| self.class(row) + 1).max().unwrap_or(0)];
        for row in 0..self.count {
            learned[self.class(row)] |= !held[self.group(row)];
        }
        for row in 0..self.count {
            held[self.group(row)] &= learned[self.class(row)];
        }
        let (held_out, train) = (0..self.count).partition(|&row| held[self.group(row)]);
        Split { train, held_out }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_hold_out_every_row_once_with_its_share_of_each_class() {
        let classes: Vec<usize> = (0..100).map(|row| usize::from(row % 10 == 3)).collect();
        let splits = Rows { count: 100, classes: Some(&classes), ..Rows::default() }.folds(5, 1);
        let mut held: Vec<usize> = splits.iter().flat_map(|split| split.held_out.clone()).collect();
        held.sort_unstable();
        assert_eq!(held, Vec::from_iter(0..100));
        for split in &splits {
            assert_eq!((split.train.len(), split.held_out.iter().map(|&row| classes[row]).sum()), (80, 2));
        }
    }

    #[test]
    fn a_group_stays_on_one_side() {
        let groups: Vec<usize> = (0..200).map(|row| row * row % 37).collect();
        let rows = Rows { count: 200, groups: Some(&groups), ..Rows::default() };
        for split in rows.folds(5, 0).into_iter().chain([rows.hold_out(0.2, 0)]) {
            assert!((30..=50).contains(&split.held_out.len()), "{}", split.held_out.len());
            assert!(split.held_out.iter().all(|&held| split.train.iter().all(|&row| groups[row] != groups[held])));
        }
    }

    #[test]
    fn a_class_of_one_row_is_always_trained_on() {
        let classes: Vec<usize> = (0..30).map(|row| if row == 7 { 2 } else { row % 2 }).collect();
        let splits = Rows { count: 30, classes: Some(&classes), ..Rows::default() }.folds(5, 0);
        assert!(splits.iter().all(|split| split.train.contains(&7) && !split.held_out.is_empty()));
    }

    #[test]
    fn times_hold_out_the_latest_rows_and_keep_a_moment_whole() {
        let times = [9.0, 1.0, 8.0, 2.0, 8.0, 3.0, 4.0, 5.0, 6.0, 7.0];
        let rows = Rows { count: 10, times: Some(&times), ..Rows::default() };
        assert_eq!(rows.hold_out(0.2, 0).held_out, [0, 2, 4]);
        assert!(Rows { times: Some(&[1.0; 10]), ..rows }.hold_out(0.2, 0).held_out.is_empty());
    }
}
