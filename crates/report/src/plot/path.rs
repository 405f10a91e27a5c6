//! A line as path data, without the points that no one could see.

use crate::canvas::{Point, pair};

/// How far the drawn line may stray from the true one, in the figure's units.
const TOLERANCE: f64 = 0.2;

pub fn polyline(points: &[Point]) -> String {
    let points = column_extremes(points);
    let Some(&first) = points.first() else { return String::new() };
    let mut path = format!("M{}", pair(first));
    // Douglas and Peucker: split a chord at its farthest point until every point is near its chord.
    let mut chords = vec![(0, points.len() - 1)];
    while let Some((from, to)) = chords.pop() {
        let gaps = (from + 1..to).map(|index| (index, distance(points[index], points[from], points[to])));
        match gaps.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, gap)) if gap > TOLERANCE => chords.extend([(index, to), (from, index)]),
            _ => path += &format!(" {}", pair(points[to])),
        }
    }
    path
}

/// Of each run of points in one thin column, keeps the ends, the top and the bottom: spikes survive, and a noisy curve
/// of any length has a bounded size.
fn column_extremes(points: &[Point]) -> Vec<Point> {
    let mut kept = Vec::new();
    for run in points.chunk_by(|a, b| (2.0 * a.0).floor() == (2.0 * b.0).floor()) {
        let by_height = |&a: &usize, &b: &usize| run[a].1.total_cmp(&run[b].1);
        let extremes = [(0..run.len()).min_by(by_height), (0..run.len()).max_by(by_height)];
        let mut indices: Vec<usize> = extremes.into_iter().flatten().chain([0, run.len() - 1]).collect();
        indices.sort_unstable();
        indices.dedup();
        kept.extend(indices.into_iter().map(|index| run[index]));
    }
    kept
}

fn distance(point: Point, from: Point, to: Point) -> f64 {
    let (chord, offset) = ((to.0 - from.0, to.1 - from.1), (point.0 - from.0, point.1 - from.1));
    let length = chord.0 * chord.0 + chord.1 * chord.1;
    let along = if length > 0.0 { ((offset.0 * chord.0 + offset.1 * chord.1) / length).clamp(0.0, 1.0) } else { 0.0 };
    (offset.0 - along * chord.0).hypot(offset.1 - along * chord.1)
}
