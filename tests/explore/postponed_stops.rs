//! A play that can avoid `stop` forever is not over, so it is a softlock if the goal is out of reach.

use crate::{assert_hall_verdicts, assert_pit_verdicts, assert_verdicts};

/// After a touch of `pump`, the play stops within a second of the last `refuel` there. In that time the player could
/// reach `exit` in a straight line, but not around `gate`.
const COUNTDOWN_MAP: &str = "fence hall (0 0 0) (1200 0 0) (1200 0 900) (0 0 900) (0 0 0)
     block gate (500 0 0) (520 0 400) off
     trigger pump (300 0 80) 10
     trigger exit (700 0 80) 10
     player (60 0 500)
     counter fuel
     input refuel
     on touch player pump once: enable gate; set fuel 1; wait 1s; add fuel -1; if fuel == 0: stop";

#[test]
fn countdown_that_can_be_restarted_forever_is_not_proved() {
    let reports = assert_verdicts(&format!(
        "{COUNTDOWN_MAP}
         on signal refuel player if fuel == 1 and player touching pump: add fuel 1; wait 1s; add fuel -1; if fuel == 0: stop
         expect can always touch player exit # unknown"
    ));
    assert!(reports[0].reason.as_ref().unwrap().contains("postpone a `stop`"), "{reports:#?}");
}

#[test]
fn countdown_that_can_be_restarted_once_is_no_softlock() {
    assert_verdicts(&format!(
        "{COUNTDOWN_MAP}
         on signal refuel player if player touching pump once: add fuel 1; wait 1s; add fuel -1; if fuel == 0: stop
         expect can always touch player exit # holds"
    ));
}

#[test]
fn unrelated_wait_does_not_postpone_stop() {
    assert_hall_verdicts(
        "block door (900 0 0) (920 0 300)
         input open
         at 0f: wait 10s; stop
         on signal open player if door present: disable door; wait 5s; enable door
         expect can always touch player exit # holds",
    );
}

/// The model has no bound on the speed of a fall after a teleport, so it cannot tell when `pad` is out of range.
#[test]
fn fall_that_can_be_steered_into_teleport_forever_is_not_proved() {
    let reports = assert_pit_verdicts(
        "trigger goal (100 0 40) 10 50
         area lava (0 -700 0) (1200 -690 300)
         trigger pad (600 -600 150) 20 10
         on touch player lava: stop
         on touch player pad: teleport player (680 -100 150)
         expect can always touch player goal # unknown",
    );
    assert!(reports[0].reason.as_ref().unwrap().contains("postpone a `stop`"), "{reports:#?}");
}
