//! Sweeps of the stated error bounds, against the standard library in `f64`.

use lightmlp_kernels::{
    Level, Real,
    math::{COS_ERROR, EXP_ERROR, Function, LN_ERROR, TANH_ERROR},
};

const POINTS: usize = 1 << 15;

fn evenly(from: f64, to: f64) -> impl Iterator<Item = f64> {
    (0..POINTS).map(move |point| from + (to - from) * point as f64 / (POINTS - 1) as f64)
}

fn sweep<T: Real>(function: Function, exact: fn(f64) -> f64, bound: f64, points: impl Iterator<Item = f64>) {
    let points: Vec<T> = points.map(T::of).collect();
    for level in Level::available() {
        let mut values = points.clone();
        T::kernels(level).apply(function, &mut values);
        for (x, y) in points.iter().zip(values) {
            let exact = exact(x.wide());
            let unit =
                T::epsilon().wide() * if matches!(function, Function::Cos | Function::Sin) { 1.0 } else { exact.abs() };
            let error = (y.wide() - exact).abs();
            assert!(
                error <= bound * unit,
                "{function:?}({x:e}) on {} is off by {} epsilons",
                level.name(),
                error / unit
            );
        }
    }
}

/// `range` is the largest argument of `exp` whose result, and its inverse, are normal numbers.
fn bounds_hold<T: Real>(range: f64) {
    let magnitudes = || evenly(-range, range).map(f64::exp);
    sweep::<T>(Function::Exp, f64::exp, EXP_ERROR, evenly(-range, range).chain(evenly(-1.0, 1.0)));
    sweep::<T>(Function::Ln, f64::ln, LN_ERROR, magnitudes().chain(evenly(0.5, 2.0)));
    sweep::<T>(Function::Tanh, f64::tanh, TANH_ERROR, magnitudes().flat_map(|x| [x, -x]).chain(evenly(-4.0, 4.0)));
    sweep::<T>(Function::Cos, f64::cos, COS_ERROR, evenly(-1000.0, 1000.0).chain(evenly(-4.0, 4.0)));
    sweep::<T>(Function::Sin, f64::sin, COS_ERROR, evenly(-1000.0, 1000.0).chain(evenly(-4.0, 4.0)));
}

#[test]
fn error_bounds_hold_in_f32() {
    bounds_hold::<f32>(87.0);
}

#[test]
fn error_bounds_hold_in_f64() {
    bounds_hold::<f64>(708.0);
}

#[test]
fn extremes_saturate_and_nan_stays() {
    for level in Level::available() {
        let apply = |function, x: f32| {
            let mut values = [x; 16];
            f32::kernels(level).apply(function, &mut values);
            values[0]
        };
        let extremes = [f32::NEG_INFINITY, -1e30, 1e30, f32::INFINITY];
        assert_eq!(extremes.map(|x| apply(Function::Exp, x)), [0.0, 0.0, f32::INFINITY, f32::INFINITY]);
        assert_eq!(extremes.map(|x| apply(Function::Tanh, x)), [-1.0, -1.0, 1.0, 1.0]);
        assert!([Function::Exp, Function::Tanh, Function::Cos].iter().all(|&f| apply(f, f32::NAN).is_nan()));
    }
}
