//! Scripts and rules that are in a `wait until`.

use crate::common::list_events;

#[test]
fn each_waiter_tests_the_condition_in_its_own_turn() {
    let map = "actor a (0 0 0) 1 \n actor giver (9 0 0) 1 \n actor a (19 0 0) 1 \n actor a (29 0 0) 1 \n counter tokens
        script a: wait until tokens > 0; add tokens -1; remove self
        script giver: wait 2f; add tokens 1; wait 2f; add tokens 3";
    assert_eq!(list_events(map, "remove"), ["3 remove a#2", "5 remove a#3", "6 remove a"]);
}

#[test]
fn waiters_on_their_own_counters_resume_apart() {
    let map = "actor a (0 0 0) 1 \n actor a (9 0 0) 1 \n counter a.health 1
        script a: wait until self.health == 0; remove self
        at 3f: set a#2.health 0";
    assert_eq!(list_events(map, "remove"), ["4 remove a#2"]);
}

#[test]
fn replaced_script_no_longer_waits() {
    let map = "actor a (0 0 0) 1 \n counter go \n routine idle: wait 9f
        script a: wait until go > 0; remove self
        at 2f: run idle a \n at 4f: set go 1";
    assert_eq!(list_events(map, "remove counter").len(), 1);
}
