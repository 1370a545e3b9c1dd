//! The decisions behind remarks, for programs to read.

mod home;
mod vocabulary;

use lanefold_llvm::{Inst, Location};

use crate::analysis::private;
pub use home::{Choice, Home, HomeKind, Loss, Obstacle, PricedHome, Reason};
pub use vocabulary::Vocabulary;

/// What a pass has decided for the function that its remark names.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Decision {
    /// Where a private array lies.
    Array {
        /// The variables that count as this one array.
        variables: Vec<PrivateVariable>,
        /// What became of them.
        outcome: Outcome,
    },
    /// The variables that a kernel's LDS frame holds, with those that it holds for other kernels.
    Frame(Vec<FrameVariable>),
}

/// An `alloca`, as the source knows it.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct PrivateVariable {
    /// Its name, which may be empty.
    pub name: String,
    /// Its size, if that is fixed.
    pub bytes: Option<u64>,
    /// Its declaration, if the module says.
    pub location: Option<Location>,
}

/// What became of a private array.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Outcome {
    /// It left scratch.
    Moved {
        /// Where it went.
        home: Home,
        /// What kept it out of registers, if it went to LDS and anything did.
        registers: Option<Obstacle>,
        /// What that costs, and why it was chosen.
        choice: Choice,
    },
    /// It could have moved, but no home would take it at a lower price.
    Stayed {
        /// What keeps it out of registers.
        registers: Option<Obstacle>,
        /// What keeps it out of LDS.
        lds: Option<Obstacle>,
        /// What scratch costs, and why it was chosen.
        choice: Choice,
    },
    /// It cannot move, because of a use at the remark's location.
    Escaped {
        /// What that use does.
        reason: private::EscapeReason,
        /// The same in words, which name any callee.
        cause: String,
    },
}

/// A variable in a kernel's LDS.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct FrameVariable {
    /// Its symbol, before lowering.
    pub name: String,
    /// Its addresses, or `None` if it is dynamic and so follows the frame.
    pub range: Option<std::ops::Range<u64>>,
}

impl PrivateVariable {
    /// Describes an `alloca`. That has no source line, but its lifetime starts at its declaration.
    pub fn of(slot: Inst) -> PrivateVariable {
        let starts = slot.users().into_iter().filter(|&user| private::starts_life(user));
        PrivateVariable {
            name: private::source_name(slot),
            bytes: slot.allocated_size(),
            location: starts.filter_map(|start| start.location()).min(),
        }
    }
}
