//! Accesses to words of the frame that turn out to lie close together.
//!
//! ```text
//! x = tile[max(i - 1, 0)];    =>    x = permute(tile[first - 1 .. first + 31], max(i - 1, 0) - first + 1);
//! ```
//!
//! The frame's margins make it safe to read around the word of an active lane.

use lanefold_ir::Patterns;
use lanefold_llvm::{Inst, IntPredicate, Opcode, Value};

use super::Vectoriser;

const WORD_BYTES: i64 = 4;

impl<'m> Vectoriser<'_, 'm> {
    pub(super) fn clustered(&self, inst: Inst<'m>) -> Vec<Value<'m>> {
        let (b, address) = (&self.b, inst.address().expect("this is a load or store"));
        let (root, offsets) = self.split_address(address);
        let (offsets, lanes) = (b.freeze(offsets), self.cpu.lanes());
        let is_load = inst.opcode() == Opcode::Load;
        // Each register has a window, which its first active lane places.
        let window = |start: u32| {
            let [offsets, mask] =
                [offsets, self.active()].map(|it| b.permute(it, start..start + lanes));
            let word = offsets.ty().scalar();
            let stop = self.module.const_i64(1 << (lanes - 1));
            let lane = self.first_set(b.or(b.resize(self.bits(mask), stop.ty(), false), stop));
            let first = b.extract_element(offsets, lane);
            let before = b.add(b.resize(lane, word, false), word.const_int(is_load.into()));
            let lowest = b.select(
                self.any(mask),
                b.sub(first, b.mul(before, word.const_int(WORD_BYTES))),
                word.zero(),
            );
            let distances = b.sub(offsets, b.splat(lowest, lanes));
            let fits = match is_load {
                true => b.icmp(
                    IntPredicate::Ult,
                    distances,
                    distances.ty().const_int(2 * i64::from(lanes) * WORD_BYTES),
                ),
                false => {
                    let steps: Vec<_> =
                        (0..lanes).map(|at| word.const_int(i64::from(at) * WORD_BYTES)).collect();
                    b.icmp(IntPredicate::Eq, distances, distances.ty().const_aggregate(&steps))
                }
            };
            Window {
                start: b.offset(root, b.resize(lowest, stop.ty(), true)),
                distances,
                mask,
                misses: b.and(mask, b.not(fits)),
            }
        };
        let windows: Vec<_> = (0..self.tile.lanes()).step_by(lanes as usize).map(window).collect();
        let misses = windows.iter().map(|it| it.misses).reduce(|x, y| b.or(x, y));
        let all_fit = b.not(self.any(misses.expect("a tile fills a register")));
        match is_load {
            true => b.either(all_fit, || self.load_windows(inst, &windows), || self.gather(inst)),
            false => {
                b.either(all_fit, || self.store_windows(inst, &windows), || self.scatter(inst))
            }
        }
    }

    /// A uniform pointer, and each lane's distance from it in bytes.
    fn split_address(&self, address: Value<'m>) -> (Value<'m>, Value<'m>) {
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

    fn load_windows(&self, load: Inst<'m>, windows: &[Window<'m>]) -> Vec<Value<'m>> {
        let (b, permute) = (&self.b, self.cpu.permute.expect("the plan has checked it"));
        let pick = |&Window { start, distances, .. }: &Window<'m>| {
            let words = distances.ty();
            let [low, high] = [0, words.size() as i64].map(|offset| {
                let half = b.load(words, b.advance(start, offset));
                half.set_alignment(WORD_BYTES as u64);
                b.freeze(half.value())
            });
            let indices = b.lshr(distances, words.const_int(WORD_BYTES.ilog2().into()));
            b.intrinsic(permute, words, &[low, indices, high]).value()
        };
        vec![b.bitcast(self.concatenate(windows.iter().map(pick).collect()), self.wide(load.ty()))]
    }

    fn store_windows(&self, store: Inst<'m>, windows: &[Window<'m>]) -> Vec<Value<'m>> {
        let (data, lanes) = (self.vector(store.operand(0)), self.cpu.lanes());
        for (window, start) in windows.iter().zip((0..).step_by(lanes as usize)) {
            let own = self.b.permute(data, start..start + lanes);
            self.store_masked(own, window.start, window.mask, WORD_BYTES as u64);
        }
        Vec::new()
    }
}

/// The memory that the lanes of one register are expected in.
struct Window<'m> {
    start: Value<'m>,
    /// Those of the lanes from the start, in bytes.
    distances: Value<'m>,
    mask: Value<'m>,
    /// The active lanes that are elsewhere.
    misses: Value<'m>,
}
