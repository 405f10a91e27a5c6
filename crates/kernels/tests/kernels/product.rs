//! The product against three loops. The entries are small whole numbers, so the results must be equal.

use lightmlp_kernels::{Aligned, Begin, Factor, Finish, Level, Order, Real, View, ViewMut, padded, pooled};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

/// A matrix in a buffer of just its size, so that valgrind sees any step beyond it.
pub struct Exact<T> {
    pub values: Vec<T>,
    rows: usize,
    columns: usize,
}

impl<T: Real> Exact<T> {
    pub fn new(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let stride = padded::<T>(columns);
        let value = |at| if at % stride < columns { T::of(entry(at / stride, at % stride)) } else { T::zero() };
        Self { values: (0..rows * stride).map(value).collect(), rows, columns }
    }

    pub fn view(&self) -> View<'_, T> {
        View::new(&self.values, self.rows, self.columns, padded::<T>(self.columns))
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::new(&mut self.values, self.rows, self.columns, padded::<T>(self.columns))
    }

    fn stored(rows: usize, columns: usize, transposed: bool, entry: impl Fn(usize, usize) -> f64) -> Self {
        if transposed { Self::new(columns, rows, |i, j| entry(j, i)) } else { Self::new(rows, columns, entry) }
    }

    fn factor(&self, transposed: bool) -> Factor<'_, T> {
        self.view().oriented(transposed)
    }
}

/// From −3 to 3, and zero in at least `zeros` of ten cases.
fn entry(salt: usize, zeros: usize) -> impl Fn(usize, usize) -> f64 + Copy {
    move |i, j| {
        let hash = (i * 7919 + j * 104_729 + salt).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
        if hash % 10 < zeros { 0.0 } else { (hash / 10 % 7) as f64 - 3.0 }
    }
}

fn compare<T: Real>(
    [rows, depth, columns]: [usize; 3],
    transposed: [bool; 3],
    zeros: usize,
    [begin, finish]: [usize; 2],
) {
    let (left, right, old, other) = (entry(1, zeros), entry(2, 0), entry(3, 0), entry(4, 0));
    let expected = Exact::<T>::stored(rows, columns, transposed[2], |i, j| {
        let sum = [0.0, other(0, j), old(i, j)][begin] + (0..depth).map(|k| left(i, k) * right(k, j)).sum::<f64>();
        let y = other(i, j);
        [sum, sum.max(0.0), sum * y, 2.0 * sum * f64::from(y > 0.0), sum * (2.0 + 3.0 * y - y * y)][finish]
    });
    let (a, b) = (Exact::stored(rows, depth, transposed[0], left), Exact::stored(depth, columns, transposed[1], right));
    let (biases, other) = (Exact::<T>::new(1, columns, other), Exact::stored(rows, columns, transposed[2], other));
    let (begin, view) = ([Begin::Zero, Begin::Row(&biases.values), Begin::Output][begin], other.view());
    let finish = [
        Finish::Store,
        Finish::Relu,
        Finish::Times(view),
        Finish::WherePositive(view, T::of(2.0)),
        Finish::TimesParabola(view, [2.0, 3.0].map(T::of)),
    ][finish];
    for (level, order) in Level::available().into_iter().flat_map(|level| [(level, Order::Fixed), (level, Order::Free)])
    {
        let mut c = Exact::stored(rows, columns, transposed[2], old);
        let out = c.view_mut().oriented(transposed[2]);
        T::kernels(level).product(a.factor(transposed[0]), b.factor(transposed[1]), out, begin, finish, order);
        // Biases reach the padding of a transposed result, which stands for rows that are not there.
        let counts = |at: usize| !transposed[2] || at % padded::<T>(rows) < rows;
        assert!(
            (0..c.values.len()).all(|at| !counts(at) || c.values[at] == expected.values[at]),
            "on {}",
            level.name()
        );
    }
}

#[test]
fn in_a_fixed_order_a_row_gives_the_same_bits_in_any_company() {
    let (left, right) = (|i, j| entry(1, 5)(i, j) / 7.0, |i, j| entry(2, 0)(i, j) / 3.0);
    for (level, columns) in Level::available().into_iter().flat_map(|level| [(level, 64), (level, 200)]) {
        let first_row = |rows: usize| {
            let (a, b) = (Exact::<f32>::new(rows, 150, left), Exact::new(150, columns, right));
            let (mut c, kernels) = (Exact::new(rows, columns, |_, _| 0.0), f32::kernels(level));
            kernels.product(
                a.factor(false),
                b.factor(false),
                c.view_mut().into(),
                Begin::Zero,
                Finish::Store,
                Order::Fixed,
            );
            c.values[..columns].to_vec()
        };
        assert_eq!(first_row(1), first_row(40));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn matches_three_loops(
        shape in prop::array::uniform3(prop_oneof![1..20usize, select(&[0, 1, 7, 17, 64, 65, 100, 129, 170, 257])]),
        transposed: [bool; 3],
        zeros in select(&[0, 5, 9, 10]),
        begin in 0..3usize,
        finish in 0..5usize,
    ) {
        compare::<f32>(shape, transposed, zeros, [begin, finish]);
        compare::<f64>(shape, transposed, zeros, [begin, finish]);
    }
}

#[test]
#[should_panic(expected = "too short")]
fn a_view_must_fit_its_buffer() {
    View::new(&[0f32; 31], 2, 3, 16);
}

#[test]
fn buffers_start_on_a_cache_line() {
    assert!((1..40).all(|len| Aligned::<f32>::zeros(len).clone().as_ptr().addr().is_multiple_of(64)));
}

#[test]
fn pooled_buffers_are_zero_and_apart_and_outlive_each_other() {
    let mut buffers = pooled(|| [7, 200_000, 3, 900_000, 1_500_000, 40].map(Aligned::<f32>::zeros));
    for (buffer, mark) in buffers.iter_mut().zip(1u8..) {
        assert!(buffer.as_ptr().addr().is_multiple_of(64) && buffer.iter().all(|&value| value == 0.0));
        buffer.fill(mark.into());
    }
    assert!(buffers.into_iter().zip(1u8..).all(|(buffer, mark)| buffer.iter().all(|&value| value == f32::from(mark))));
}
