//! Cross-lane operations, in a tile that is one sub-group.

use lanefold_ir::patterns::padded;
use lanefold_ir::{CrossLane, Patterns};
use lanefold_llvm::{Inst, Value};

use super::Vectoriser;
use super::lanes::Lanes;

impl<'m> Vectoriser<'_, 'm> {
    pub(super) fn cross_lane(&self, call: Inst<'m>, operation: CrossLane) -> Lanes<'m> {
        let defined =
            |index| self.parts(call.operand(index)).into_iter().map(|it| self.b.freeze(it));
        let fill = |(value, filler)| self.b.select(self.active(), value, filler);
        match operation {
            CrossLane::Lane => Lanes::varying(vec![self.constant_lanes(call.ty(), i64::from)]),
            CrossLane::Fill => {
                Lanes::varying(defined(0).zip(self.parts(call.operand(1))).map(fill).collect())
            }
            CrossLane::Shuffle => self.shuffle(self.parts(call.operand(0)), call),
            CrossLane::MaskedShuffle => {
                self.shuffle(defined(0).map(|word| fill((word, word.ty().zero()))).collect(), call)
            }
            CrossLane::Active => {
                Lanes::uniform(self.b.resize(self.bits(self.active()), call.ty(), false))
            }
            CrossLane::Ballot | CrossLane::MaskedBallot => {
                let votes = defined(0).fold(self.active(), |mask, votes| self.b.and(mask, votes));
                Lanes::uniform(self.b.resize(self.bits(votes), call.ty(), false))
            }
            CrossLane::Sync | CrossLane::MaskedSync | CrossLane::Lockstep | CrossLane::Yield => {
                Lanes::default()
            }
        }
    }

    fn shuffle(&self, parts: Vec<Value<'m>>, call: Inst<'m>) -> Lanes<'m> {
        let (source, last) = (call.operand(1), self.tile.lanes() - 1);
        let wrap =
            |lane: Value<'m>| self.b.and(self.b.freeze(lane), lane.ty().const_int(last.into()));
        if self.shape(call.value()).is_uniform() {
            return Lanes::uniform(self.extract(&parts, call.ty(), wrap(self.base(source, 0))));
        }
        let sources = self.vector(source);
        let known = |lane| Some(sources.element(lane)?.as_uint()? as u32 & last);
        let pattern: Option<Vec<_>> =
            sources.is_constant().then(|| (0..=last).map(known).collect()).flatten();
        let shuffle = |part| match &pattern {
            Some(pattern) => self.b.permute(part, pattern.iter().copied()),
            None => self.look_up(part, wrap(sources)),
        };
        Lanes::varying(parts.into_iter().map(shuffle).collect())
    }

    /// A loop through memory, since LLVM takes far too long over so many lanes written out.
    fn look_up(&self, table: Value<'m>, indices: Value<'m>) -> Value<'m> {
        let (b, element) = (&self.b, padded(table.ty().scalar()));
        let (entries, choices) = (self.spill(table), self.spill(indices));
        let (chosen, index) = (b.variable(self.wide(element)), indices.ty().scalar());
        b.count(index.zero(), index.const_int(self.tile.lanes().into()), 1, |lane| {
            let choice = b.read(index, b.element(choices, lane, index.size()));
            let entry = b.read(element, b.element(entries, choice, element.size()));
            b.store(entry, b.element(chosen, lane, element.size()));
        });
        self.narrow_again(b.read(self.wide(element), chosen), table.ty())
    }
}
