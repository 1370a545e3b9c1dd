//! Where a private array can lie, what that costs, and what can keep it out.

use crate::analysis::frame::Item;

/// Where an array went.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "`Vocabulary` describes the variants")]
pub enum Home {
    /// This many registers.
    Registers(u64),
    ConstantMemory,
    /// The memory that it was a copy of.
    Original,
    Lds {
        item: Item,
        is_interleaved: bool,
        loss: Option<Loss>,
    },
}

/// A home without its particulars.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "`Vocabulary` describes the variants")]
pub enum HomeKind {
    Scratch,
    Registers,
    Lds,
    ConstantMemory,
    Original,
}

/// The price of a home.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct PricedHome {
    /// The home.
    pub kind: HomeKind,
    /// An estimate of the instructions that a wave executes for the array there, plus 16 for each
    /// access to scratch.
    pub price: u64,
}

/// The choice among the homes that could take an array.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Choice {
    /// The home that it has.
    pub chosen: PricedHome,
    /// The cheapest of the others.
    pub next_best: Option<PricedHome>,
    /// The price of scratch, which can take any array.
    pub in_scratch: u64,
    /// What decided.
    pub reason: Reason,
}

/// Why a home was chosen.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reason {
    /// It is the cheapest.
    Price,
    /// The author has asked for it.
    Pin,
    /// It is a small plain array, which always leaves scratch.
    SmallArray,
    /// The kernel asks for one wave, and so has no occupancy to lose to LDS.
    OneWave,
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
#[allow(missing_docs, reason = "`Vocabulary` describes the variants")]
pub enum Obstacle {
    AtomicAccess,
    NotWholeBytes,
    OverArrayLimit { needed: u64, limit: u64 },
    OverBudget { needed: u64, left: u64 },
    RegistersCostWaves { needed: u64, available: u64 },
    OverRegisterLimit { needed: u64, available: u64 },
    CostsMore { price: u64, chosen: u64 },
    CostsMoreInShortLoops,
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
    WarpsAreWorthMore { loss: Loss, blocks: u64 },
    TooFewBlocks { blocks: u64, wanted: u64 },
}
