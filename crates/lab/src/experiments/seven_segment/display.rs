//! Digits with one segment out, and their pictures.

use lightmlp::toy::SEGMENTS;
use lightmlp_report::colour::{FAINT, INK, PALETTE};
use lightmlp_report::{Anchor, Canvas, Figure, Point};

/// The ends of each segment, on a grid of 1 × 2.
const STROKES: [[Point; 2]; 7] = [
    [(0.1, 0.0), (0.9, 0.0)],
    [(1.0, 0.1), (1.0, 0.9)],
    [(1.0, 1.1), (1.0, 1.9)],
    [(0.1, 2.0), (0.9, 2.0)],
    [(0.0, 1.1), (0.0, 1.9)],
    [(0.0, 0.1), (0.0, 0.9)],
    [(0.1, 1.0), (0.9, 1.0)],
];
const PER_ROW: usize = 9;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Nearer to its own digit than to any other.
    Nearest,
    /// As near to another digit.
    Tied,
    /// It is another digit.
    Another,
}

#[derive(Clone, Copy)]
pub struct Broken {
    pub digit: usize,
    pub lit: [u8; 7],
    pub kind: Kind,
}

/// Every way to put out one lit segment.
pub fn all() -> Vec<Broken> {
    let lit =
        (0..10).flat_map(|digit| (0..7).map(move |out| (digit, out))).filter(|&(digit, out)| SEGMENTS[digit][out] == 1);
    lit.map(|(digit, out)| {
        let mut lit = SEGMENTS[digit];
        lit[out] = 0;
        let distance = |other: usize| lit.iter().zip(SEGMENTS[other]).filter(|&(&a, b)| a != b).count();
        let kind = match (0..10).filter(|&other| other != digit).map(distance).min() {
            Some(0) => Kind::Another,
            Some(1) => Kind::Tied,
            _ => Kind::Nearest,
        };
        Broken { digit, lit, kind }
    })
    .collect()
}

/// Each display, over the digit that it was and the digit that it was read as.
pub fn draw(title: &str, displays: &[(Broken, usize)]) -> Figure {
    let (mut canvas, width, side) = (Canvas::new(title), Canvas::WIDTH / PER_ROW as f64, 18.0);
    for row in displays.chunks(PER_ROW) {
        let top = canvas.extend(70.0) + 6.0;
        for (column, (broken, reading)) in row.iter().enumerate() {
            let centre = (column as f64 + 0.5) * width;
            for (segment, ends) in STROKES.iter().enumerate() {
                let [from, to] = ends.map(|(x, y)| (centre + (x - 0.5) * side, top + y * side));
                match (broken.lit[segment], SEGMENTS[broken.digit][segment]) {
                    (1, _) => canvas.line(from, to, INK, 4.0),
                    (_, 1) => canvas.line(from, to, PALETTE[1], 1.2),
                    _ => canvas.line(from, to, FAINT, 1.2),
                }
            }
            let label =
                if *reading == broken.digit { reading.to_string() } else { format!("{}→{reading}", broken.digit) };
            canvas.text((centre, top + 2.0 * side + 13.0), Anchor::Middle, &label, width);
        }
    }
    let bottom = canvas.extend(18.0);
    canvas.text(
        (Canvas::WIDTH / 2.0, bottom + 8.0),
        Anchor::Middle,
        "orange: the segment that is out; 8→0: 8 is read as 0",
        Canvas::WIDTH,
    );
    canvas.finish()
}
