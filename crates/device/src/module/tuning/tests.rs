//! The policy, with times that the tests make up.

use std::sync::mpsc::{self, Sender};

use lanefold_abi::Signature;
use lanefold_abi::group::{Group, GroupFunction};

use super::*;
use crate::{Error, ErrorKind};

const MILLISECOND: Duration = Duration::from_millis(1);

/// The winner, and how often the challenger ran. `launch` gives the scalars and the incumbent's milliseconds.
fn judge(share: f64, launch: impl Fn(u64) -> (u64, f64)) -> (Side, usize) {
    let (mut trial, mut challenges) = (Trial::default(), 0);
    let winner = (0..1000).find_map(|step| {
        let (scalars, time) = launch(step);
        let likeness = Likeness { range: 0, scalars };
        let side = trial.side_for(likeness);
        challenges += usize::from(side == Side::Challenger);
        let time = if side == Side::Challenger { share * time } else { time };
        trial.record(likeness, side, MILLISECOND.mul_f64(time))
    });
    (winner.expect("a trial ends"), challenges)
}

#[test]
fn like_launches_decide_soon() {
    let steady = |_| (0, 10.0);
    assert_eq!(judge(2.0, steady), (Side::Incumbent, 1));
    assert_eq!(judge(0.99, steady), (Side::Incumbent, 2));
    assert_eq!(judge(0.9, steady), (Side::Challenger, 4));
}

#[test]
fn launches_are_compared_only_with_their_like() {
    let cycle = |step| (step % 3, [100.0, 2.0, 30.0][step as usize % 3]);
    assert_eq!(judge(1.1, cycle), (Side::Incumbent, 2));
    assert_eq!(judge(0.9, cycle), (Side::Challenger, 4));
}

#[test]
fn neither_a_trend_nor_a_period_lets_a_slower_plan_win() {
    for drift in [0, 1] {
        assert_eq!(
            judge(1.05, |step| (drift * step, 1e6 * 0.9f64.powi(step as i32))).0,
            Side::Incumbent
        );
        for period in 2..9 {
            let periodic = |step| (drift * step, (1 + step % period) as f64);
            assert_eq!(judge(1.1, periodic).0, Side::Incumbent, "{period}");
        }
    }
    assert_eq!(judge(0.9, |step| (step, 10.0 + 0.01 * step as f64)), (Side::Challenger, 10));
}

#[test]
fn a_trial_ends_if_no_range_comes_twice() {
    let mut trial = Trial::default();
    let winner = (0..1000).find_map(|range| {
        let launch = Likeness { range, scalars: 0 };
        assert_eq!(trial.side_for(launch), Side::Incumbent);
        trial.record(launch, Side::Incumbent, MILLISECOND)
    });
    assert_eq!(winner, Some(Side::Incumbent));
}

/// Tells plans apart by the width. Each is a function of its own, and needs a larger frame than the last.
fn entry<const WIDTH: u32>() -> EntryPoint {
    extern "C" fn function<const WIDTH: u32>(_: *const u8, _: *mut Group, _: *mut u8) {
        unreachable!("the plan of width {WIDTH} is never run");
    }
    let function: GroupFunction = function::<WIDTH>;
    EntryPoint { function, frame_bytes: WIDTH.into(), width: WIDTH, lds: None }
}

/// Has no narrower plan to give, and passes on each verdict.
struct Plans(Sender<(Preference, bool)>);

impl CodeGenerator for Plans {
    fn kernels(&self) -> &[Signature] {
        &[]
    }

    fn constructors(&self) -> Option<usize> {
        None
    }

    fn is_sanitized(&self) -> bool {
        false
    }

    fn generate(&self, _: usize, variant: &Variant) -> Result<Code, Error> {
        let entry = match variant.preference {
            Preference::Estimated => entry::<1>(),
            Preference::Wider => entry::<2>(),
            Preference::Reshaped => entry::<3>(),
            Preference::Narrower => return Err(Error::new(ErrorKind::Bug, "no code".into())),
        };
        let alternatives = vec![Preference::Wider, Preference::Narrower, Preference::Reshaped];
        Ok(Code { entry, alternatives, compile_time: 100 * MILLISECOND })
    }

    fn note_trial(&self, _: usize, _: &Variant, preference: Preference, has_won: bool) {
        self.0.send((preference, has_won)).expect("the test listens");
    }
}

#[test]
fn plans_are_tried_once_that_is_cheap_and_the_fastest_stays() {
    let (sender, verdicts) = mpsc::channel();
    let (generator, variant): (Arc<dyn CodeGenerator>, _) =
        (Arc::new(Plans(sender)), Variant::default());
    let code = generator.generate(0, &variant).expect("there is such a plan");
    let tuner = Tuner::new(&generator, 0, variant, code).expect("it has alternatives");
    let launch = |_| {
        if let Stage::Compiling(result) = &tuner.state.lock().expect("nothing panics").stage {
            result.wait();
        }
        let chosen = tuner.choose(Likeness::default(), tuner.frame_bytes()).expect("it fits");
        let time = [100, 80, 90][chosen.width as usize - 1] * MILLISECOND;
        tuner.record(Likeness::default(), chosen, time, 2);
        chosen.width
    };
    let widths = Vec::from_iter((0..100).map(launch));
    assert_eq!(widths[..12], [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2]);
    assert_eq!(widths.iter().filter(|&&width| width == 3).count(), 2);
    assert_eq!(widths[60..], [2; 40]);
    let verdicts = std::collections::HashSet::from_iter(verdicts.iter().take(2));
    assert_eq!(
        verdicts,
        std::collections::HashSet::<_>::from([
            (Preference::Wider, true),
            (Preference::Reshaped, false)
        ])
    );
    // A launch that was prepared before the winner came has its local arguments within that one's frame.
    assert!(tuner.choose(Likeness::default(), 1).is_none());
}
