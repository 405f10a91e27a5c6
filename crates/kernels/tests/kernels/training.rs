//! What the kernels promise beyond their formulas.

use std::hint::black_box;

use lightmlp_kernels::{Activation, Dropout, FlushSubnormals, Level, Loss, Real};

use crate::product::Exact;

#[test]
fn dropout_keeps_the_mean_and_draws_each_unit_anew() {
    let mask = |level, key: u64| {
        let mut units = Exact::<f32>::new(400, 128, |_, _| 3.0);
        let key = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        f32::kernels(level).dropout(Dropout { chance: 0.25, key }, units.view_mut());
        units.values
    };
    let levels = Level::available();
    let (first, second) = (mask(levels[0], 1), mask(levels[0], 2));
    assert!(
        levels.iter().all(|&level| mask(level, 1) == first) && first.iter().all(|&unit| unit == 0.0 || unit == 4.0)
    );
    let both_dropped =
        |other: &[f32]| first.iter().zip(other).filter(|&(a, b)| a + b == 0.0).count() as f64 / other.len() as f64;
    assert!((both_dropped(&first) - 0.25).abs() < 0.01);
    for other in [&first[1..], &first[16..], &first[128..], &second] {
        assert!((both_dropped(other) - 0.0625).abs() < 0.005);
    }
}

#[test]
fn activations_and_gathering_leave_the_padding_zero() {
    for (level, width) in Level::available().into_iter().flat_map(|level| [1, 7, 17].map(|width| (level, width))) {
        for activation in Activation::ALL {
            let (source, mut units) = (vec![1.0; 5 * width], Exact::<f32>::new(3, width, |_, _| 0.0));
            f32::kernels(level).gather(&source, width, &[4, 0, 2], units.view_mut().into());
            f32::kernels(level).activate(activation, units.view_mut(), None);
            assert_eq!(units.values.iter().filter(|&&unit| unit != 0.0).count(), 3 * width);
        }
    }
}

#[test]
fn cross_entropy_survives_huge_logits() {
    for level in Level::available() {
        for (loss, outputs, expected) in [(Loss::BinaryCrossEntropy, 1, 1e4), (Loss::SoftmaxCrossEntropy, 2, 2e4)] {
            let mut logits = Exact::<f32>::new(outputs, 2, |output, _| [-1e4, 1e4][output]);
            let (targets, mut losses) = (Exact::new(1, 2, |_, row| row as f64), [1f32; 16]);
            f32::kernels(level).loss(loss, logits.view_mut(), targets.view(), &mut losses);
            assert_eq!((losses[0].min(losses[1]), losses[0].max(losses[1])), (0.0, expected));
            assert!(logits.values.iter().all(|delta| delta.abs() <= 1.0));
        }
    }
}

#[test]
fn subnormals_are_flushed_only_under_the_guard() {
    let halve = || black_box(black_box(f32::MIN_POSITIVE) / 2.0).to_bits();
    let guard = FlushSubnormals::start();
    assert_eq!(halve(), 0);
    drop(guard);
    assert_ne!(halve(), 0);
}
