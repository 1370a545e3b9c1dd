//! How a private array is accessed, for any target.
//!
//! The search starts at an `alloca` and follows every pointer derived from it. Allocas whose
//! pointers meet in a phi or select can only move together, so they count as one array, in which
//! they lie one after another. The result is either the use that lets the address escape, or all
//! the accesses, each with what is known of its offset. The time is linear in the number of uses.

mod leaf;
mod offset;
mod search;

use std::fmt;

use lanefold_llvm::{Function, Inst, Opcode, Type, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub use leaf::{Leaf, leaves};
pub use offset::Offset;

/// A load or store of more bytes than this is never cut into words: the code would grow too much.
const MAX_SPLIT_BYTES: u64 = 4096;

/// Private memory whose every use is known. Any edit of those uses makes this stale.
pub struct PrivateArray<'m> {
    /// The allocas, each with its offset in the array.
    pub slots: Vec<(Inst<'m>, u64)>,
    /// The bytes from the first slot's start to the last one's end.
    pub size: u64,
    /// The largest alignment of a slot.
    pub alignment: u64,
    /// The pointers derived from the slots. Each follows those that it is derived from, unless it
    /// is a phi or in unreachable code.
    pub derived: Vec<Inst<'m>>,
    /// What reads or writes it. A copy within the array is two accesses.
    pub accesses: Vec<Access<'m>>,
    /// Comparisons of its pointers with each other or with null.
    pub comparisons: Vec<Inst<'m>>,
    /// Calls of `llvm.objectsize`.
    pub size_queries: Vec<Inst<'m>>,
    /// Lifetime and invariant markers and annotations of whole variables, which can be dropped.
    pub markers: Vec<Inst<'m>>,
    /// Arguments of calls, which only [`arrays_with_calls`] allows. No rewrite takes such an array.
    pub call_arguments: Vec<Use<'m>>,
    offsets: FxHashMap<Value<'m>, Offset>,
}

/// One use of a pointer to read or write the array.
#[derive(Clone, Copy, Debug)]
pub struct Access<'m> {
    /// The instruction.
    pub inst: Inst<'m>,
    /// Which of its operands is the pointer.
    pub operand: usize,
    /// What it does there.
    pub kind: AccessKind,
    /// Where it starts.
    pub offset: Offset,
    /// How many bytes it covers.
    pub length: Offset,
}

/// What an access does.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AccessKind {
    /// A plain load.
    Load,
    /// A plain store.
    Store,
    /// An atomic load, store or update.
    Atomic,
    /// A `memset`.
    Fill,
    /// One end of a `memcpy` or `memmove`: operand 0 is written, and operand 1 is read.
    Copy,
}

/// Why an array must stay as it is.
#[derive(Clone, Debug)]
pub struct Escape<'m> {
    /// The allocas concerned.
    pub slots: Vec<Inst<'m>>,
    /// The first instruction found that is to blame.
    pub at: Inst<'m>,
    /// What that does.
    pub reason: EscapeReason,
}

/// A use that the analysis cannot follow.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "the messages below describe the variants")]
pub enum EscapeReason {
    NotFixed,
    TooLarge,
    Stored,
    Returned,
    ConvertedToInteger,
    PassedToCall,
    MergedWithOther,
    ComparedWithOther,
    Volatile,
    OtherUse,
}

/// The private arrays of a definition, which between them hold each of its allocas once.
pub fn arrays(function: Function<'_>) -> Vec<Result<PrivateArray<'_>, Escape<'_>>> {
    arrays_with_calls(function, &|_| false)
}

/// The same, where the address does not escape through an argument for which `is_uncaptured` holds.
pub fn arrays_with_calls<'m>(
    function: Function<'m>,
    is_uncaptured: &dyn Fn(Use<'m>) -> bool,
) -> Vec<Result<PrivateArray<'m>, Escape<'m>>> {
    let (mut found, mut covered) = (Vec::new(), FxHashSet::default());
    for alloca in function.insts().into_iter().filter(|inst| inst.opcode() == Opcode::Alloca) {
        if !covered.contains(&alloca) {
            let array = search::from(&[alloca], is_uncaptured);
            match &array {
                Ok(array) => covered.extend(array.slots.iter().map(|&(slot, _)| slot)),
                Err(escape) => covered.extend(&escape.slots),
            }
            found.push(array);
        }
    }
    found
}

/// Whether this is a null pointer, or one cast from another address space. On AMD GPUs the two
/// differ: the null of private memory and of LDS is not address 0.
pub fn is_null(pointer: Value) -> bool {
    pointer.is_constant() && pointer.strip_casts().is_zero()
}

/// An alloca's name, less the suffixes that inlining and other passes append.
pub fn source_name(slot: Inst) -> String {
    slot.name().split('.').next().unwrap_or_default().into()
}

/// Whether one of an array's markers is where its life starts.
pub fn starts_life(marker: Inst) -> bool {
    marker.intrinsic_name().as_deref() == Some("llvm.lifetime.start")
}

impl<'m> PrivateArray<'m> {
    /// The array that holds this alloca, as its first slot.
    pub fn of(alloca: Inst<'m>) -> Result<Self, Escape<'m>> {
        search::from(&[alloca], &|_| false)
    }

    /// The same array, with the same layout, after an edit of its uses.
    pub fn analysed_again(&self) -> Result<Self, Escape<'m>> {
        search::from(&self.slots.iter().map(|&(slot, _)| slot).collect::<Vec<_>>(), &|_| false)
    }

    /// Whether this is one of the array's pointers.
    pub fn holds(&self, pointer: Value<'m>) -> bool {
        self.offsets.contains_key(&pointer)
    }

    /// Whether this is the null that stands for address 0 where the array lies. If allocas give
    /// generic pointers, that is every null.
    pub fn is_address_zero(&self, pointer: Value<'m>) -> bool {
        let own = self.slots[0].0.ty();
        is_null(pointer) && (pointer.strip_casts().ty() == own || own.address_space() == Some(0))
    }

    /// What is known of a pointer's offset from the array's start. Null counts as 0.
    pub fn offset_of(&self, pointer: Value<'m>) -> Offset {
        self.offsets.get(&pointer).copied().unwrap_or(Offset::exactly(0))
    }

    /// The largest word at which the array can be interleaved, or `None` if an access cannot be cut
    /// into such words. The word is a power of two, at most `limit`, and divides the offset and
    /// length of every access.
    pub fn largest_word(&self, limit: u64) -> Option<u64> {
        let limit = 1 << limit.clamp(1, MAX_SPLIT_BYTES).ilog2();
        let word = self.accesses.iter().map(Access::largest_word).fold(limit, u64::min);
        self.accesses.iter().all(|access| access.can_be_cut_into(word)).then_some(word)
    }
}

impl<'m> Access<'m> {
    /// The pointer.
    pub fn pointer(&self) -> Value<'m> {
        self.inst.operand(self.operand)
    }

    /// The type of the value that is loaded, stored or updated, unless this is a fill or copy.
    pub fn value_type(&self) -> Option<Type<'m>> {
        self.inst.address().map(|_| self.inst.accessed_type())
    }

    /// Whether it may change the array.
    pub fn writes(&self) -> bool {
        self.inst.opcode() != Opcode::Load && (self.kind, self.operand) != (AccessKind::Copy, 1)
    }

    /// Whether the value that it moves, if any, is small enough to be taken apart.
    pub fn has_few_leaves(&self) -> bool {
        self.value_type().is_none_or(|ty| ty.size() <= MAX_SPLIT_BYTES)
    }

    /// The largest power of two that divides the offset and length of each piece that it moves.
    pub fn largest_word(&self) -> u64 {
        let pieces = match self.value_type().filter(|_| self.has_few_leaves()) {
            Some(ty) => leaves(ty).map(|leaf| leaf.largest_word()).min(),
            None => Some(self.length.alignment()),
        };
        self.offset.alignment().min(pieces.unwrap_or(u64::MAX))
    }

    /// Whether it is no larger than `word`, or can be replaced by accesses that are not.
    pub fn can_be_cut_into(&self, word: u64) -> bool {
        self.value_type().is_none_or(|ty| {
            ty.store_size() <= word
                || (self.kind != AccessKind::Atomic
                    && self.has_few_leaves()
                    && leaves(ty).all(|leaf| leaf.ty.store_size() <= word || leaf.is_plain_bits()))
        })
    }
}

impl fmt::Display for Escape<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.reason {
            EscapeReason::NotFixed => {
                "it is not allocated with a fixed size at the function's entry"
            }
            EscapeReason::TooLarge => "it is too large",
            EscapeReason::Stored => "its address is stored",
            EscapeReason::Returned => "its address is returned",
            EscapeReason::ConvertedToInteger => "its address is converted to an integer",
            EscapeReason::PassedToCall => match self.at.callee() {
                Some(callee) => return write!(f, "its address is passed to '{}'", callee.name()),
                None => "its address is used in an indirect call",
            },
            EscapeReason::MergedWithOther => "its address is merged with another pointer",
            EscapeReason::ComparedWithOther => "its address is compared with another pointer",
            EscapeReason::Volatile => "an access is volatile",
            EscapeReason::OtherUse => "its address has a use that cannot be followed",
        })
    }
}
