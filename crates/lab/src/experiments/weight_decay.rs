use lightmlp_report::number;
use serde_json::json;

use crate::draw::MOONS;
use crate::measure::percent;
use crate::{Lesson, Result, Seed, reference};

pub fn run(seed: Seed) -> Result<Lesson> {
    let (clean, noisy) = (reference::data("moons_train"), reference::data("moons_train_flipped"));
    let flipped = clean.y.len() - clean.correct(&noisy.y);
    let (mut results, mut rows, mut maps) = (json!({"flipped_labels": flipped}), Vec::new(), Vec::new());
    for decay in ["0", "0.01", "0.03"] {
        let run = reference::run(&format!("weight_decay_{decay}"), seed)?;
        let network = run.fit()?.network;
        let (train, test, norm) = (run.train.accuracy(&network)?, run.test.accuracy(&network)?, network.weight_norm());
        results[decay] = json!({"train_accuracy": train, "test_accuracy": test, "weight_norm": norm});
        rows.push(vec![decay.to_owned(), percent(train), percent(test), number(norm)]);
        maps.push((decay.to_owned(), MOONS.decisions(&format!("λ = {decay}"), &network, &run.train)?));
    }
    Ok(Lesson::new(results)
        .say(format!(
            "Now {flipped} of the {} training labels are flipped, and the network is a roomy 2-64-1. Left alone it bends its \
             boundary around the wrong labels, and is right on {} of the clean test rows.",
            noisy.y.len(), rows[0][2]
        ))
        .say(format!(
            "Weight decay adds ½·λ·‖W‖² to the loss, so every bend has a price. At λ = 0.01 the weights' length falls from {} \
             to {}, and the test accuracy is {}. At 0.03 it is {}: the penalty cannot tell real curves from noise, and \
             flattens both.",
            rows[0][3], rows[1][3], rows[1][2], rows[2][2]
        ))
        .table(&["λ", "training accuracy", "test accuracy", "‖W‖"], rows)
        .show_all(maps))
}
