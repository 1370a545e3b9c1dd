//! Where an array went or why it stayed, and the remarks that say so.

use std::fmt;

use lanefold_llvm::Inst;

use crate::Diagnostic;
use crate::analysis::private::{self, Escape, PrivateArray};
use crate::decision::{Decision, Outcome, PrivateVariable};

/// Where an array went.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "the messages below describe the variants")]
pub enum Home {
    /// This many registers.
    Registers(u64),
    ConstantMemory,
    Lds {
        bytes: u64,
        is_interleaved: bool,
    },
}

/// Why an array cannot go to registers, or cannot go to LDS.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "the messages below describe the variants")]
pub enum Obstacle {
    AtomicAccess,
    NotWholeBytes,
    OverArrayLimit { needed: u64, limit: u64 },
    OverBudget { needed: u64, left: u64 },
    RegistersCostWaves { needed: u64, available: u64 },
    NotAmd,
    NotAKernel,
    KernelIsCalled,
    LocalParameter,
    DynamicLds,
    LdsIsPlaced,
    LdsIsFull { needed: u64, left: u64 },
    LdsCostsWaves { needed: u64, before: u64, after: u64 },
}

/// What a remark says of an array, noted while the array is still there.
pub(super) struct Subject {
    /// A remark that has the array's place, and its description as the start of the message.
    opening: Diagnostic,
    variables: Vec<PrivateVariable>,
}

impl Subject {
    pub fn of(array: &PrivateArray) -> Subject {
        let slots: Vec<_> = array.slots.iter().map(|&(slot, _)| slot).collect();
        // An alloca has no source line, but its lifetime starts at its declaration.
        let starts = array.markers.iter().copied().filter(|&marker| private::starts_life(marker));
        let mut uses = starts.chain(array.accesses.iter().rev().map(|access| access.inst));
        let first = uses.find(|inst| inst.location().is_some());
        let description = format!("{} ({} bytes)", names(&slots), array.size);
        let opening = Diagnostic::remark(description).at(first.unwrap_or(slots[0]));
        Subject { opening, variables: slots.into_iter().map(PrivateVariable::of).collect() }
    }

    pub fn moved(self, home: Home, registers: Option<Obstacle>) -> Diagnostic {
        self.concluded(&format!("moved to {home}"), Outcome::Moved { home, registers })
    }

    pub fn stayed(self, registers: Option<Obstacle>, lds: Option<Obstacle>) -> Diagnostic {
        let mut remark =
            self.concluded("stays in scratch", Outcome::Stayed { registers, lds }).missed();
        remark.notes.extend(registers.map(|obstacle| format!("not in registers: {obstacle}")));
        remark.notes.extend(lds.map(|obstacle| format!("not in LDS: {obstacle}")));
        remark
    }

    fn concluded(self, conclusion: &str, outcome: Outcome) -> Diagnostic {
        Diagnostic { message: format!("{} {conclusion}", self.opening.message), ..self.opening }
            .reporting(Decision::Array { variables: self.variables, outcome })
    }
}

/// The remark for an array whose address escapes, at the place where it does.
pub(super) fn escaped(escape: &Escape) -> Diagnostic {
    let variables = escape.slots.iter().copied().map(PrivateVariable::of).collect();
    let outcome = Outcome::Escaped { cause: escape.to_string(), reason: escape.reason };
    Diagnostic::remark(format!("{} stays in scratch: {escape}", names(&escape.slots)))
        .reporting(Decision::Array { variables, outcome })
        .at(escape.at)
        .missed()
}

fn names(slots: &[Inst]) -> String {
    let name = |slot: &Inst| match source_name(*slot).as_str() {
        "" => "an unnamed array".into(),
        name => format!("'{name}'"),
    };
    slots.iter().map(name).collect::<Vec<_>>().join(" with ")
}

/// An alloca's name, less the suffixes that inlining and other passes append.
pub(crate) fn source_name(slot: Inst) -> String {
    slot.name().split('.').next().unwrap_or_default().into()
}

impl fmt::Display for Home {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Home::Registers(1) => write!(f, "a register"),
            Home::Registers(count) => write!(f, "{count} registers"),
            Home::ConstantMemory => write!(f, "constant memory"),
            Home::Lds { bytes, is_interleaved } => {
                let layout = if *is_interleaved { "interleaved" } else { "in whole slices" };
                write!(f, "{bytes} bytes of LDS, {layout}")
            }
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use Obstacle::*;
        match self {
            AtomicAccess => write!(f, "an access is atomic"),
            NotWholeBytes => write!(f, "it is accessed as a type that cannot be cut into bytes"),
            OverArrayLimit { needed, limit } => {
                write!(f, "it needs {needed} registers, and one array may have {limit}")
            }
            OverBudget { needed, left } => {
                write!(f, "it needs {needed} registers, and {left} are left for arrays")
            }
            RegistersCostWaves { needed, available } => write!(
                f,
                "the function would use about {needed} registers, and loses waves above {available}"
            ),
            NotAmd => write!(f, "the module is not for an AMD GPU"),
            NotAKernel => write!(f, "the function is not a kernel"),
            KernelIsCalled => write!(f, "the kernel is also called as a function"),
            LocalParameter => write!(f, "a local pointer parameter may claim all of LDS"),
            DynamicLds => write!(f, "dynamic LDS may claim all of LDS"),
            LdsIsPlaced => write!(f, "the kernel's LDS has already been laid out"),
            LdsIsFull { needed, left } => {
                write!(f, "a work-group needs {needed} bytes for it, and {left} are left")
            }
            LdsCostsWaves { needed, before, after } => write!(
                f,
                "{needed} bytes for a work-group would lower occupancy from {before} to {after}"
            ),
        }
    }
}
