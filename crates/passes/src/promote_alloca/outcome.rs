//! Where an array went or why it stayed, and the remarks that say so.

use lanefold_llvm::Inst;

use super::terms::Terms;
use crate::Diagnostic;
use crate::analysis::frame::Item;
use crate::analysis::private::{self, Escape, PrivateArray};
use crate::decision::{Decision, Outcome, PrivateVariable};

/// Where an array went.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "`Terms` describes the variants")]
pub enum Home {
    /// This many registers.
    Registers(u64),
    ConstantMemory,
    Lds {
        item: Item,
        is_interleaved: bool,
        loss: Option<Loss>,
    },
}

/// A fall in the warps that a multiprocessor holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Loss {
    /// Without the move.
    pub before: u64,
    /// With it.
    pub after: u64,
}

/// Why an array cannot go to registers, or cannot go to LDS.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "`Terms` describes the variants")]
pub enum Obstacle {
    AtomicAccess,
    NotWholeBytes,
    OverArrayLimit { needed: u64, limit: u64 },
    OverBudget { needed: u64, left: u64 },
    RegistersCostWaves { needed: u64, available: u64 },
    OverRegisterLimit { needed: u64, available: u64 },
    SelectsCostMore { rows: u64 },
    NotAGpu,
    NotAKernel,
    KernelIsCalled,
    UnknownGroupSize,
    LocalParameter,
    DynamicLds,
    LdsIsPlaced,
    LdsIsFull { needed: u64, left: u64 },
    LdsCostsWaves { needed: u64, before: u64, after: u64 },
    CannotInterleave,
    WordsAreTooSmall { word: u64 },
    WarpsAreWorthMore { loss: Loss, blocks: u64 },
    TooFewBlocks { blocks: u64, wanted: u64 },
}

/// What a remark says of an array, noted while the array is still there.
pub(super) struct Subject {
    /// A remark that has the array's place, and its description as the start of the message.
    opening: Diagnostic,
    variables: Vec<PrivateVariable>,
    terms: &'static Terms,
}

impl Subject {
    pub fn of(array: &PrivateArray, terms: &'static Terms) -> Subject {
        let slots: Vec<_> = array.slots.iter().map(|&(slot, _)| slot).collect();
        // An alloca has no source line, but its lifetime starts at its declaration.
        let starts = array.markers.iter().copied().filter(|&marker| private::starts_life(marker));
        let mut uses = starts.chain(array.accesses.iter().rev().map(|access| access.inst));
        let first = uses.find(|inst| inst.location().is_some());
        let description = format!("{} ({} bytes)", names(&slots), array.size);
        let opening = Diagnostic::remark(description).at(first.unwrap_or(slots[0]));
        Subject { opening, variables: slots.into_iter().map(PrivateVariable::of).collect(), terms }
    }

    pub fn moved(self, home: Home, registers: Option<Obstacle>) -> Diagnostic {
        let conclusion = format!("moved to {}", self.terms.home(home));
        let remark = self.concluded(&conclusion, Outcome::Moved { home, registers });
        match home {
            Home::Lds { loss: Some(loss), .. } => remark.note(loss.to_string()),
            _ => remark,
        }
    }

    pub fn stayed(self, registers: Option<Obstacle>, lds: Option<Obstacle>) -> Diagnostic {
        let (terms, outcome) = (self.terms, Outcome::Stayed { registers, lds });
        let remark = self.concluded(&format!("stays in {}", terms.scratch), outcome).missed();
        Diagnostic { notes: terms.obstacles(registers, lds), ..remark }
    }

    pub fn unrolled(self) -> Diagnostic {
        let message =
            format!("{} has its loops unrolled, to make indices constant", self.opening.message);
        Diagnostic { message, ..self.opening }
    }

    fn concluded(self, conclusion: &str, outcome: Outcome) -> Diagnostic {
        Diagnostic { message: format!("{} {conclusion}", self.opening.message), ..self.opening }
            .reporting(Decision::Array { variables: self.variables, outcome })
    }
}

/// The remark for an array whose address escapes, at the place where it does.
pub(super) fn escaped(escape: &Escape, terms: &Terms) -> Diagnostic {
    let variables = escape.slots.iter().copied().map(PrivateVariable::of).collect();
    let outcome = Outcome::Escaped { cause: escape.to_string(), reason: escape.reason };
    Diagnostic::remark(format!("{} stays in {}: {escape}", names(&escape.slots), terms.scratch))
        .reporting(Decision::Array { variables, outcome })
        .at(escape.at)
        .missed()
}

fn names(slots: &[Inst]) -> String {
    let name = |slot: &Inst| match source_name(*slot).as_str() {
        "" => "an unnamed array".into(),
        name => format!("'{name}'"),
    };
    let mut names: Vec<_> = slots.iter().map(name).collect();
    // The optimiser may have split one variable into several.
    names.dedup();
    names.join(" with ")
}

/// An alloca's name, less the suffixes that inlining and other passes append.
pub(crate) fn source_name(slot: Inst) -> String {
    slot.name().split('.').next().unwrap_or_default().into()
}
