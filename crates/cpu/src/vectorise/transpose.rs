//! Between vectors of four words, such as pixels, as memory has them and as parts.
//!
//! Asked for each part by itself, LLVM takes over thirty shuffles for eight `float4`s, many across
//! the halves of a register. As a transposition of each four by four it takes eight, none across.

use lanefold_llvm::{Builder, Type, Value};

const QUAD: u32 = 4;

/// Whether `lanes` values, of `count` elements each, can move in this way.
pub(super) fn suits(element: Type, count: u32, lanes: u32) -> bool {
    count == QUAD && element.bits() == 32 && lanes.is_multiple_of(QUAD)
}

/// The parts of values that lie end to end.
pub(super) fn split<'m>(b: &Builder<'m>, flat: Value<'m>) -> Vec<Value<'m>> {
    let lanes = flat.ty().lanes().1 / QUAD;
    let every_fourth = |first: u32| {
        b.permute(flat, (0..lanes).map(|at| (at - at % QUAD + first) * QUAD + at % QUAD))
    };
    transpose(b, &[0, 1, 2, 3].map(every_fourth))
}

/// The inverse of [`split`].
pub(super) fn join<'m>(b: &Builder<'m>, parts: &[Value<'m>]) -> Value<'m> {
    let (lanes, rows) = (parts[0].ty().lanes().1, transpose(b, parts));
    let [first, second] = [0, 2].map(|at| b.shuffle(rows[at], rows[at + 1], 0..2 * lanes));
    let source = |at: u32| at / QUAD % QUAD * lanes + at / (QUAD * QUAD) * QUAD + at % QUAD;
    b.shuffle(first, second, (0..QUAD * lanes).map(source))
}

/// Four vectors hold the rows of square matrices side by side. The results hold their columns.
fn transpose<'m>(b: &Builder<'m>, rows: &[Value<'m>]) -> Vec<Value<'m>> {
    let lanes = rows[0].ty().lanes().1;
    // In each square, picks from the four elements of one vector and then the four of the other.
    let pick = |one, other, choice: [u32; 4]| {
        let square = |start| choice.map(|at| start + at % QUAD + at / QUAD * lanes);
        b.shuffle(one, other, (0..lanes).step_by(QUAD as usize).flat_map(square))
    };
    let columns = |choice| {
        let [top, bottom] = [0, 2].map(|at| pick(rows[at], rows[at + 1], choice));
        [pick(top, bottom, [0, 1, 4, 5]), pick(top, bottom, [2, 3, 6, 7])]
    };
    [[0, 4, 1, 5], [2, 6, 3, 7]].into_iter().flat_map(columns).collect()
}
