//! Why an array lies where it does, and what its author could change, in words.

use lanefold_llvm::Location;
use lanefold_passes::analysis::private::EscapeReason;
use lanefold_passes::decision::{Home, Obstacle, Outcome, PrivateVariable};

use crate::explain::at;
use crate::explain::report::Place;

/// Groups smaller than this leave lanes idle, so they are not worth advising.
const SMALL_GROUP: u64 = 64;

pub struct Verdict {
    pub place: Place,
    pub reasons: Vec<String>,
    pub advice: Vec<String>,
}

impl Verdict {
    /// The verdict on variables that count as one array. `blamed` is the location of the remark.
    pub fn of(
        variables: &[PrivateVariable],
        outcome: &Outcome,
        blamed: Option<&Location>,
    ) -> Verdict {
        let bytes = variables.iter().filter_map(|it| it.bytes).fold(0, u64::saturating_add);
        let mut verdict = match outcome {
            Outcome::Moved { home, registers } => Verdict::moved(*home, *registers),
            Outcome::Stayed { registers, lds } => Verdict::stayed(*registers, *lds, bytes),
            Outcome::Escaped { reason, cause } => {
                let advice = Vec::from_iter(against_escape(*reason).map(String::from));
                Verdict { advice, ..Verdict::new(Place::Scratch, cause.clone() + &at(blamed)) }
            }
        };
        if variables.len() > 1 {
            let names: Vec<_> = variables.iter().map(|it| format!("'{}'", it.name)).collect();
            let names = names.join(" and ");
            verdict
                .reasons
                .insert(0, format!("{names} count as one array, since their pointers meet"));
        }
        verdict
    }

    pub fn optimised_away() -> Verdict {
        let reason = "the optimiser split it into plain values, or needed no copy of it";
        Verdict::new(Place::OptimisedAway, reason)
    }

    pub fn unoptimised() -> Verdict {
        let advice = vec!["build with -O1 or higher".into()];
        Verdict { advice, ..Verdict::new(Place::Scratch, "nothing is moved at -O0") }
    }

    fn new(place: Place, reason: impl Into<String>) -> Verdict {
        Verdict { place, reasons: vec![reason.into()], advice: Vec::new() }
    }

    fn moved(home: Home, registers: Option<Obstacle>) -> Verdict {
        match home {
            Home::Registers(_) => Verdict::new(Place::Registers, format!("it fits in {home}")),
            Home::ConstantMemory => Verdict::new(
                Place::Constant,
                "it only ever holds constants, so one table serves all",
            ),
            Home::Lds { .. } => {
                let order =
                    "LDS is tried first for long arrays, or if the kernel asks for one wave";
                let first = registers.map_or(order.into(), |it| format!("not in registers: {it}"));
                let room = format!("at no cost in occupancy, a group has room for {home}");
                Verdict { place: Place::Lds, reasons: vec![first, room], advice: Vec::new() }
            }
        }
    }

    fn stayed(registers: Option<Obstacle>, lds: Option<Obstacle>, bytes: u64) -> Verdict {
        let reason =
            |(home, obstacle): (_, Option<_>)| Some(format!("not in {home}: {}", obstacle?));
        let reasons = [("registers", registers), ("LDS", lds)].into_iter().filter_map(reason);
        let advice =
            [registers, lds].into_iter().flatten().filter_map(|it| against_obstacle(it, bytes));
        Verdict { place: Place::Scratch, reasons: reasons.collect(), advice: advice.collect() }
    }
}

fn against_obstacle(obstacle: Obstacle, bytes: u64) -> Option<String> {
    use Obstacle::*;
    Some(match obstacle {
        AtomicAccess => "use plain accesses, since no other work-item can see it".into(),
        OverArrayLimit { .. } | OverBudget { .. } | RegistersCostWaves { .. } => {
            "make it smaller, or index it only with constants, as a fully unrolled loop does".into()
        }
        NotAKernel => "let its function be inlined into the kernel".into(),
        KernelIsCalled => "move what the kernels share to a function of its own".into(),
        LocalParameter | DynamicLds => "give the kernel's local memory a fixed size".into(),
        LdsIsFull { left, .. } if bytes <= left / SMALL_GROUP => {
            "ask for smaller groups with reqd_work_group_size".into()
        }
        LdsCostsWaves { after, .. } => {
            format!(
                "trade occupancy for LDS with __attribute__((amdgpu_waves_per_eu({after}, {after})))"
            )
        }
        LdsIsFull { .. } | NotWholeBytes | NotAmd | LdsIsPlaced => return None,
    })
}

fn against_escape(reason: EscapeReason) -> Option<&'static str> {
    use EscapeReason::*;
    Some(match reason {
        NotFixed => "give it a size that is a constant",
        TooLarge => "make it smaller",
        Stored | Returned | ConvertedToInteger | ComparedWithOther => {
            "work with an index in place of the address"
        }
        PassedToCall => "let that function be inlined, or pass it the values",
        MergedWithOther => "choose between the values, and not between their addresses",
        Volatile => "remove 'volatile'",
        OtherUse => return None,
    })
}
