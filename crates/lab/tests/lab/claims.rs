use lightmlp_lab::Lab;
use serde_json::Value;

use crate::{LAB, at};

/// An experiment's results by default and with each of `seeds` seeds. Most try many starts themselves.
fn runs(name: &str, seeds: u64) -> Vec<Value> {
    let seeded = (0..seeds).map(|seed| Lab::run(Some(name), Some(seed)).unwrap().results()[name].take());
    seeded.chain([LAB.results()[name].take()]).collect()
}

#[test]
fn the_perceptron_learns_and_and_or_but_never_xor() {
    for run in runs("perceptron", 10) {
        assert_eq!(["and", "or", "xor"].map(|gate| run[gate]["converged"] == true), [true, true, false]);
    }
}

#[test]
fn convex_models_reach_one_loss_and_the_mlp_does_not() {
    for run in runs("closed-form", 3) {
        let spread = |model| at(&run, &format!("loss_range/{model}/1")) - at(&run, &format!("loss_range/{model}/0"));
        assert!(spread("linear") < 1e-6 && spread("logistic") < 1e-6 && spread("mlp") > 1e-3, "{run}");
        assert!((at(&run, "loss_range/linear/0") - at(&run, "closed_form_loss")).abs() < 1e-6);
    }
}

#[test]
fn only_linear_layers_collapse() {
    for run in runs("linear-collapse", 10) {
        assert!(at(&run, "difference") < 1e-14 && at(&run, "tanh_difference") > 0.1, "{run}");
    }
}

#[test]
fn all_384_twins_agree() {
    for run in runs("symmetry", 5) {
        assert_eq!(["orders", "sign_flips", "networks"].map(|key| at(&run, key)), [24.0, 16.0, 384.0]);
        assert!(at(&run, "difference") < 1e-15);
    }
}

#[test]
fn xor_is_solved_as_often_as_in_numpy() {
    let runs = runs("xor", 4);
    let share = runs.iter().map(|run| at(run, "successes")).sum::<f64>() / 200.0;
    // Two standard errors of NumPy's 27 of 40.
    assert!((share - 27.0 / 40.0).abs() < 0.15, "{share}");
}

#[test]
fn harm_begins_beyond_scale_five() {
    for run in runs("init-scale", 2) {
        assert!(at(&run, "harm_begins_at") > 5.0, "{run}");
    }
}

#[test]
fn a_hill_lies_between_twins_until_they_are_aligned() {
    for run in runs("non-convexity", 5) {
        assert!(
            at(&run, "midpoint_unit_difference") < 1e-14 && at(&run, "midpoint_loss") > at(&run, "end_loss"),
            "{run}"
        );
        assert!(at(&run, "height_above_chord/aligned") < 1e-14 && at(&run, "height_above_chord/linear") < 1e-14);
    }
}

#[test]
fn both_local_minima_are_found() {
    for run in runs("local-minima", 5) {
        for (minimum, loss) in run["minima"].as_array().unwrap().iter().zip([0.12960, 0.14366]) {
            assert!((at(minimum, "loss") - loss).abs() < 5e-6 && at(minimum, "gradient_norm") < 1e-12, "{run}");
            assert!((at(minimum, "smallest_eigenvalue") - 1.4e-4).abs() < 0.15e-4, "{run}");
        }
    }
}

#[test]
fn a_saturated_unit_stalls_training() {
    for run in runs("saturation", 4) {
        let both = |key| (at(&run["free"], key), at(&run["saturated"], key));
        let (gradient, level, loss) = (both("unit_gradient"), both("near_zero_eigenvalues"), both("median_loss"));
        assert!(gradient.1 < gradient.0 / 100.0 && level.1 > level.0 && loss.1 > 2.0 * loss.0, "{run}");
        assert!(at(&run, "gradient_by_layer/sigmoid/0") < at(&run, "gradient_by_layer/sigmoid/8") / 100.0, "{run}");
    }
}

#[test]
fn small_weights_read_the_display_and_large_ones_seldom_do() {
    for run in runs("seven-segment", 2) {
        assert!(at(&run, "scale_1/learned_all") == 20.0 && at(&run, "scale_8/learned_all") <= 7.0, "{run}");
        assert!(at(&run, "scale_1/median_generalisation") >= 24.0 / 26.0, "{run}");
    }
}
