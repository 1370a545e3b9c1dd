//! Rewrites that move a private array to other memory, for any target.
//!
//! Interleaving gives each lane a column of a shared array, so that the same word of neighbouring
//! lanes is adjacent. That spreads a wave over the banks of LDS, and lets SIMD lanes share a load.
//!
//! ```text
//! %a = alloca [8 x i32]                %a = getelementptr i8, ptr %base, (lane * 4)
//! %p = getelementptr i32, %a, %i   =>  %p = getelementptr i8, ptr %a, (%i * 4 * lanes)
//! load <2 x i32>, ptr %p               load i32, ptr %p
//!                                      load i32, ptr (%p + 4 * lanes)
//! ```
//!
//! First every access is cut into words. Then each pointer is rebuilt with its offset multiplied
//! by the number of lanes. That map is linear and keeps order, so phis, selects and comparisons need
//! only new operands. It is right because every access starts at a multiple of the word: byte
//! offset `o` goes to `base + o * lanes + lane * word`, which no other lane or offset shares.

mod pieces;
mod pointers;
mod transfers;

use lanefold_llvm::{Builder, Type, Value};

use crate::analysis::private::{AccessKind, PrivateArray};
pub(crate) use pieces::reinterpret;

/// A fill or copy of more words than this becomes a loop when an array is interleaved.
const MAX_UNROLLED_WORDS: u64 = 32;

/// Where an interleaved array goes. It takes `lanes` times its size rounded up to the word.
#[derive(Clone, Copy)]
pub struct Interleaving<'m> {
    /// The start of the memory for all lanes, in any address space, aligned to the word.
    pub base: Value<'m>,
    /// This lane's number: an integer below `lanes`.
    pub lane: Value<'m>,
    /// The number of lanes: an integer, which need not be a constant.
    pub lanes: Value<'m>,
    /// The bytes of one lane that stay together, from [`PrivateArray::largest_word`].
    pub word: u64,
}

/// Interleaves an array by lane and erases its allocas. `setup` must dominate the array's uses.
///
/// A long or variable fill or copy becomes a loop, which adds blocks. Cutting a copy also changes
/// the accesses of the array at its other end, which must then be analysed afresh.
pub fn interleave<'m>(array: PrivateArray<'m>, setup: &Builder<'m>, to: Interleaving<'m>) {
    let module = setup.module();
    let index_type = pointers::index_type(to.base);
    let lane = setup.resize(to.lane, index_type, false);
    let start = setup.offset(to.base, setup.mul(lane, index_type.const_int(to.word as i64)));
    let factor = setup.resize(to.lanes, index_type, false);
    let slots = pointers::place_slots(&array, setup, start, factor);

    let array = cut_into_words(array, module.int_type(8 * to.word as u32), MAX_UNROLLED_WORDS);
    for access in &array.accesses {
        access.inst.set_alignment(to.word);
    }
    pointers::rebuild(&array, slots, factor);
}

/// Moves an array, as it is laid out, to `start`, which must have its alignment, and erases its
/// allocas. `setup` must dominate the array's uses.
pub fn relocate<'m>(array: &PrivateArray<'m>, setup: &Builder<'m>, start: Value<'m>) {
    let factor = pointers::index_type(start).const_int(1);
    pointers::rebuild(array, pointers::place_slots(array, setup, start, factor), factor);
}

/// Replaces fills, copies and wide accesses with loads and stores of `word`, or of smaller integers
/// where an access is not aligned to it. The array stays where it is.
pub(crate) fn cut_into_words<'m>(
    array: PrivateArray<'m>,
    word: Type<'m>,
    max_unrolled_words: u64,
) -> PrivateArray<'m> {
    let mut changed = transfers::expand_all(&array, word, max_unrolled_words);
    for access in &array.accesses {
        if matches!(access.kind, AccessKind::Load | AccessKind::Store) {
            changed |= pieces::cut(access, word);
        }
    }
    if !changed {
        return array;
    }
    array.analysed_again().expect("cutting lets no address escape")
}

/// Erases the allocas of an array that has no access left, with their pointers and markers.
pub(crate) fn erase(array: &PrivateArray) {
    let slots = array.slots.iter().map(|(slot, _)| slot);
    array.markers.iter().chain(&array.derived).chain(slots).for_each(|inst| inst.erase());
}
