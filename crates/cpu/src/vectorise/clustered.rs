//! Loads of words of the frame that turn out to lie close together.
//!
//! ```text
//! x = tile[max(i - 1, 0)];    =>    x = permute(tile[first .. first + 32], max(i - 1, 0) - first);
//! ```
//!
//! Each register of lanes gets a *window* of two registers of memory, placed by an active lane. The frame's
//! margins make it safe to read there. Unless all lanes fall into their windows, the load is a gather. Stores
//! stay scatters: on Zen 5, expanding them into their windows is slower.

use lanefold_ir::Patterns;
use lanefold_llvm::{Inst, IntPredicate, Opcode, Value};

use super::Vectoriser;

const PERMUTE: &str = "llvm.x86.avx512.vpermi2var.d.512";
const COMPRESS: &str = "llvm.x86.avx512.mask.compress";
const WORD_BYTES: i64 = 4;

struct Window<'m> {
    start: Value<'m>,
    /// The word that each lane wants.
    positions: Value<'m>,
    mask: Value<'m>,
}

impl<'m> Vectoriser<'_, 'm> {
    pub(super) fn load_clustered(&self, load: Inst<'m>) -> Vec<Value<'m>> {
        let (b, lanes) = (&self.b, self.cpu.lanes());
        let (root, offsets) = self.split_address(load.operand(0));
        let [offsets, active] = [b.freeze(offsets), self.active()];
        let window = |first: u32| {
            let [offsets, mask] = [offsets, active].map(|it| b.permute(it, first..first + lanes));
            self.window(root, offsets, mask)
        };
        let windows: Vec<_> = (0..self.tile.lanes()).step_by(lanes as usize).map(window).collect();
        let misses = |&Window { positions, mask, .. }: &Window<'m>| {
            let end = positions.ty().const_int(2 * i64::from(lanes));
            b.and(mask, b.icmp(IntPredicate::Uge, positions, end))
        };
        let misses = windows.iter().map(misses).reduce(|x, y| b.or(x, y));
        let all_fit = b.not(self.any(misses.expect("a tile fills a register")));
        b.either(all_fit, || self.load_windows(load, &windows), || self.gather(load))
    }

    /// A uniform pointer, and each lane's distance from it in bytes.
    pub(super) fn split_address(&self, address: Value<'m>) -> (Value<'m>, Value<'m>) {
        let (b, words) = (&self.b, self.wide(self.module.int_type(32)));
        if self.shape(address).is_uniform() {
            return (self.base(address, 0), words.zero());
        }
        let (root, before) = self.split_address(address.operand(0));
        let Some(offsets) = address.gep_offsets() else { return (root, before) };
        let add = |sum, &(index, scale): &(Value<'m>, i64)| {
            b.add(sum, b.mul(b.resize(self.vector(index), words, true), words.const_int(scale)))
        };
        (root, offsets.scaled.iter().fold(b.add(before, words.const_int(offsets.constant)), add))
    }

    /// It starts at the word of the first active lane, or with none at the start of the frame.
    fn window(&self, root: Value<'m>, offsets: Value<'m>, mask: Value<'m>) -> Window<'m> {
        let (b, lanes) = (&self.b, self.cpu.lanes());
        let first = match self.mask {
            Some(_) => b.intrinsic(COMPRESS, offsets.ty(), &[offsets, offsets, mask]).value(),
            None => offsets,
        };
        let first = b.extract_element(first, self.index(0));
        let distances = b.sub(offsets, b.splat(first, lanes));
        let start = b.offset(root, b.resize(first, self.module.int_type(64), true));
        let positions =
            b.binary(Opcode::AShr, distances, distances.ty().const_int(WORD_BYTES.ilog2().into()));
        Window { start: b.select(self.any(mask), start, self.frame()), positions, mask }
    }

    fn load_windows(&self, load: Inst<'m>, windows: &[Window<'m>]) -> Vec<Value<'m>> {
        let pick = |&Window { start, positions, .. }: &Window<'m>| {
            let [low, high] = [0, positions.ty().size() as i64].map(|offset| {
                let half = self.b.load(positions.ty(), self.b.advance(start, offset));
                half.set_alignment(WORD_BYTES as u64);
                self.b.freeze(half.value())
            });
            self.b.intrinsic(PERMUTE, low.ty(), &[low, positions, high]).value()
        };
        vec![
            self.b.bitcast(
                self.concatenate(windows.iter().map(pick).collect()),
                self.wide(load.ty()),
            ),
        ]
    }
}
