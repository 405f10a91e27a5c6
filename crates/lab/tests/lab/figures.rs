use crate::{LAB, at};

/// The figure at `path`, rounded to as many decimals as `printed` has, is `printed`.
#[track_caller]
fn assert_prints(path: &str, printed: &str) {
    let decimals = printed.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    assert_eq!(format!("{:.decimals$}", at(&LAB.results(), path)), printed, "{path}");
}

#[test]
fn basis_functions() {
    assert_prints("basis-functions/xor_correct", "4");
    // As `numpy.linalg.pinv` gives, and as follows from w₁ + 2·w₂ = 5.
    for (index, weight) in ["1.000000000000", "1.000000000000", "2.000000000000"].into_iter().enumerate() {
        assert_prints(&format!("basis-functions/minimum_norm_weights/{index}"), weight);
    }
    for basis in ["polynomial", "gaussian", "sigmoid"] {
        assert!(at(&LAB.results(), &format!("basis-functions/rms_error/{basis}")) < 0.05);
    }
}

#[test]
fn projection() {
    let results = &LAB.results()["projection"];
    let [targets, fit, residual] = ["targets", "fit", "residual"].map(|key| at(&results["squared_lengths"], key));
    assert!(at(results, "largest_overlap") < 1e-13 && residual > 1.0 && (fit + residual - targets).abs() < 1e-12);
}

#[test]
fn loss_gradients() {
    assert_prints("loss-gradients/cross_entropy_slope", "-0.9975");
    // (σ − 1)·σ′ at −6. The textbook's −0.00247 is σ′ alone.
    assert_prints("loss-gradients/squared_error_slope", "-0.0024604");
}

#[test]
fn gradient_check() {
    assert_prints("gradient-check/loss", "0.703604296973");
    for block in ["W1", "b1", "W2", "b2"] {
        assert!(at(&LAB.results(), &format!("gradient-check/relative_error/{block}")) < 1e-8);
    }
}

#[test]
fn xor_and_moons() {
    assert_prints("xor/correct", "4");
    assert_prints("xor/loss", "0.0012927");
    assert_prints("moons/test_accuracy", "0.978");
}

#[test]
fn activations() {
    assert_prints("activations/loss/tanh", "0.0211");
    assert_prints("activations/loss/relu", "0.0174");
    let lowest = &LAB.results()["activations"]["lowest_output"];
    assert!(at(lowest, "tanh") < 0.0 && at(lowest, "sigmoid") > 0.0);
}

#[test]
fn learning_rate() {
    assert_prints("learning-rate/5/peak_loss", "1.857");
    assert_prints("learning-rate/5/loss", "0.0001618");
    assert_prints("learning-rate/0.5/loss", "0.0013305");
    assert_prints("learning-rate/0.05/loss", "0.0362063");
}

#[test]
fn init_scale() {
    assert_prints("init-scale/1/loss_after_500", "0.252");
    assert_prints("init-scale/5/loss_after_500", "0.131");
    assert!(at(&LAB.results(), "init-scale/5/saturated") > at(&LAB.results(), "init-scale/1/saturated") + 0.2);
}

#[test]
fn weight_decay() {
    assert_prints("weight-decay/flipped_labels", "80");
    for (decay, accuracy, norm) in [("0", "0.722", "15.126"), ("0.01", "0.822", "0.925"), ("0.03", "0.778", "0.692")] {
        assert_prints(&format!("weight-decay/{decay}/test_accuracy"), accuracy);
        assert_prints(&format!("weight-decay/{decay}/weight_norm"), norm);
    }
}

#[test]
fn early_stopping() {
    assert_prints("early-stopping/stopped_after", "5170");
    assert_prints("early-stopping/best_step", "4870");
    assert_prints("early-stopping/test_accuracy", "0.989");
}

#[test]
fn saturation() {
    // σ·(1 − σ) at 3.7, which the textbook rounds up to 0.0236.
    assert_prints("saturation/slope_at_3.7", "0.023545");
}

#[test]
fn seven_segment() {
    assert_prints("seven-segment/another_digit", "7");
    assert_prints("seven-segment/tied", "16");
    assert_prints("seven-segment/nearest", "26");
}
