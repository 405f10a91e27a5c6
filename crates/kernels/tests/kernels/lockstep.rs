use std::panic::{AssertUnwindSafe, catch_unwind};

use lightmlp_kernels::Lockstep;

const ROUNDS: usize = 2000;

/// Each lane passes on what the next has sent, plus one. The lane `failing` panics half-way.
fn pass_round(lockstep: &mut Lockstep<f64>, ends: &mut [f64], failing: Option<usize>) {
    let (lanes, mut ends) = (ends.len(), ends.iter_mut().enumerate());
    lockstep.run(|mut link| {
        let (lane, end) = ends.next().unwrap();
        async move {
            *end = lane as f64;
            for round in 0..ROUNDS {
                assert!(failing != Some(lane) || round < ROUNDS / 2);
                link.mailbox((lane + lanes - 1) % lanes)[..40].fill(*end);
                link.send();
                link.receive().await;
                let message = &link.mailbox((lane + 1) % lanes)[..40];
                *end = message.iter().sum::<f64>() / 40.0 + 1.0;
            }
        }
    });
}

#[test]
fn lanes_keep_in_step_on_any_number_of_threads() {
    for (lanes, threads) in [(1, 1), (2, 1), (2, 2), (3, 2), (7, 7)] {
        let (mut lockstep, mut ends) = (Lockstep::new(&vec![40; lanes], threads), vec![0.0; lanes]);
        for _ in 0..3 {
            pass_round(&mut lockstep, &mut ends, None);
            assert!(ends.iter().enumerate().all(|(lane, &end)| end == ((lane + ROUNDS) % lanes + ROUNDS) as f64));
        }
    }
}

#[test]
fn a_panic_in_one_lane_reaches_the_caller() {
    for (threads, failing) in [(1, 0), (1, 1), (2, 0), (2, 1)] {
        let mut lockstep = Lockstep::new(&[40; 2], threads);
        assert!(catch_unwind(AssertUnwindSafe(|| pass_round(&mut lockstep, &mut [0.0; 2], Some(failing)))).is_err());
    }
}
