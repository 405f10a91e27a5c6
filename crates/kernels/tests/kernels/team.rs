use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Barrier,
};

use lightmlp_kernels::Team;

#[test]
fn each_item_is_done_once() {
    for threads in [1, 2, 5] {
        let mut team = Team::new(threads);
        for round in 0..500 {
            let mut items = vec![0; round % 13];
            team.for_each(&mut items, |index, item| *item += index + round);
            assert!(items.into_iter().eq(round..round + round % 13));
        }
    }
}

#[test]
fn items_run_side_by_side() {
    let (meeting, mut threads) = (Barrier::new(3), [0; 3]);
    Team::new(3).for_each_with(&mut [0, 1, 2], &mut threads, |&mut thread, _, item| {
        meeting.wait();
        *item = thread;
    });
    threads.sort();
    assert_eq!(threads, [0, 1, 2]);
}

#[test]
fn a_panic_reaches_the_caller_and_the_team_goes_on() {
    let (mut team, mut items) = (Team::new(2), [0; 4]);
    assert!(catch_unwind(AssertUnwindSafe(|| team.for_each(&mut items, |index, _| assert_ne!(index, 3)))).is_err());
    team.for_each(&mut items, |_, item| *item = 1);
    assert_eq!(items, [1; 4]);
}
