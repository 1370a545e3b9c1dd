//! Instructions whose results vary, as operations on vectors.

use lanefold_ir::patterns::leaves;
use lanefold_llvm::{Inst, Opcode, Type, Value};

use super::Vectoriser;

impl<'m> Vectoriser<'_, 'm> {
    /// The parts of the result of an instruction that touches no memory.
    pub(super) fn widen(&self, inst: Inst<'m>) -> Vec<Value<'m>> {
        let parts = |index| self.parts(inst.operand(index));
        let lane = |index| inst.operand(index).as_uint().map(|lane| lane as usize);
        let unused = || self.wide(inst.ty().scalar()).poison();
        match inst.opcode() {
            Opcode::GetElementPtr => vec![self.widen_address(inst)],
            Opcode::BitCast => self.reinterpret(&parts(0), inst.ty()),
            Opcode::ExtractElement => {
                let choices = parts(0);
                let pick = |rest, (at, &choice)| {
                    self.b.select(self.is_lane(inst.operand(1), at), choice, rest)
                };
                vec![match lane(1) {
                    Some(lane) => choices.get(lane).copied().unwrap_or_else(unused),
                    None => choices.iter().enumerate().skip(1).fold(choices[0], pick),
                }]
            }
            Opcode::InsertElement => {
                let new = self.vector(inst.operand(1));
                let update = |(at, old)| match lane(2) {
                    Some(lane) => {
                        if lane == at {
                            new
                        } else {
                            old
                        }
                    }
                    None => self.b.select(self.is_lane(inst.operand(2), at), new, old),
                };
                parts(0).into_iter().enumerate().map(update).collect()
            }
            Opcode::ShuffleVector => {
                let sources = [parts(0), parts(1)].concat();
                let source =
                    |lane: Option<u32>| lane.map_or_else(unused, |lane| sources[lane as usize]);
                inst.shuffle_mask().into_iter().map(source).collect()
            }
            Opcode::ExtractValue => parts(0).drain(member_range(inst)).collect(),
            Opcode::InsertValue => {
                let mut whole = parts(0);
                whole.splice(member_range(inst), parts(1));
                whole
            }
            _ => self.widen_each_part(inst),
        }
    }

    pub(super) fn wide(&self, scalar: Type<'m>) -> Type<'m> {
        scalar.vector(self.tile.lanes())
    }

    fn is_lane(&self, index: Value<'m>, lane: usize) -> Value<'m> {
        let index = self.vector(index);
        self.b.icmp(lanefold_llvm::IntPredicate::Eq, index, index.ty().const_int(lane as i64))
    }

    /// Uniform operands stay scalar, which the code generator needs to find the base of an address.
    fn widen_address(&self, gep: Inst<'m>) -> Value<'m> {
        let offsets = gep.gep_offsets().expect("other addresses are computed serially");
        let operand = |value| match self.shape(value).is_uniform() {
            true => self.base(value, 0),
            false => self.vector(value),
        };
        let start = self.b.offset(operand(gep.operand(0)), self.module.const_i64(offsets.constant));
        let address = offsets.scaled.into_iter().fold(start, |address, (index, scale)| {
            self.b.gep(self.module.int_type(8).array(scale as u64), address, &[operand(index)])
        });
        if address.ty().is_scalar() { self.b.splat(address, self.tile.lanes()) } else { address }
    }

    fn reinterpret(&self, parts: &[Value<'m>], ty: Type<'m>) -> Vec<Value<'m>> {
        let (element, count) = ty.lanes();
        if count as usize == parts.len() {
            return parts.iter().map(|&part| self.b.bitcast(part, self.wide(element))).collect();
        }
        // A part that is poison, such as the padding of a `float3`, must not spoil its neighbours.
        let parts: Vec<_> = parts.iter().map(|&part| self.b.freeze(part)).collect();
        let (old, new) = (parts[0].ty().scalar().bits() as u32, element.bits() as u32);
        let integers = |part: Value<'m>, bits| {
            let own = self.b.bitcast(part, self.wide(self.module.int_type(old)));
            self.b.resize(own, self.wide(self.module.int_type(bits)), false)
        };
        let shift = |opcode, value: Value<'m>, by: u32| {
            self.b.binary(opcode, value, value.ty().const_int(by.into()))
        };
        let finish = |value| {
            let fitted = self.b.resize(value, self.wide(self.module.int_type(new)), false);
            self.b.bitcast(fitted, self.wide(element))
        };
        // Shifts stay within their lanes, which makes them cheaper than shuffles.
        if old.is_multiple_of(new) {
            let pieces = |&part| {
                (0..old / new).map(move |at| shift(Opcode::LShr, integers(part, old), at * new))
            };
            parts.iter().flat_map(pieces).map(finish).collect()
        } else if new.is_multiple_of(old) {
            let join = |pieces: &[Value<'m>]| {
                let placed = pieces
                    .iter()
                    .zip(0..)
                    .map(|(&part, at)| shift(Opcode::Shl, integers(part, new), at * old));
                placed.reduce(|a, c| self.b.or(a, c)).expect("a chunk is not empty")
            };
            parts.chunks((new / old) as usize).map(join).map(finish).collect()
        } else {
            let flat = element.vector(count * self.tile.lanes());
            self.deinterleave(self.b.bitcast(self.interleave(&parts), flat))
        }
    }

    /// Operations that treat each scalar of their operands alike.
    fn widen_each_part(&self, inst: Inst<'m>) -> Vec<Value<'m>> {
        let callee = inst.callee();
        let operands = if callee.is_some() { inst.args() } else { inst.operands().collect() };
        let widen_operand = |(index, operand): (usize, Value<'m>)| {
            let is_scalar_condition =
                inst.opcode() == Opcode::Select && index == 0 && operand.ty().is_scalar();
            let may_stay =
                is_scalar_condition || callee.is_some_and(|f| f.keeps_argument_scalar(index));
            match may_stay && self.shape(operand).is_uniform() {
                true => vec![self.base(operand, 0)],
                false => self.parts(operand),
            }
        };
        let operands: Vec<_> = operands.into_iter().enumerate().map(widen_operand).collect();
        let widen_part = |(part, scalar): (usize, Type<'m>)| {
            let operands: Vec<_> = operands.iter().map(|parts| parts[part % parts.len()]).collect();
            self.operate(inst, self.wide(scalar), &operands)
        };
        leaves(inst.ty()).into_iter().enumerate().map(widen_part).collect()
    }

    fn operate(&self, model: Inst<'m>, ty: Type<'m>, operands: &[Value<'m>]) -> Value<'m> {
        let result = match model.opcode() {
            Opcode::FNeg => self.b.fneg(operands[0]),
            Opcode::Freeze => self.b.freeze(operands[0]),
            Opcode::ICmp | Opcode::FCmp => self.b.compare_like(model, operands[0], operands[1]),
            Opcode::Select => self.b.select(operands[0], operands[1], operands[2]),
            Opcode::Call => {
                let name = model.intrinsic_name().expect("other calls are serial");
                self.b.intrinsic(&name, ty, operands).value()
            }
            opcode if opcode.is_cast() => self.b.cast(opcode, operands[0], ty),
            opcode => self.b.binary(opcode, operands[0], operands[1]),
        };
        if let Some(result) = result.as_inst() {
            result.copy_flags_from(model);
        }
        result
    }
}

/// The parts of the aggregate that an `extractvalue` or `insertvalue` names.
fn member_range(inst: Inst) -> std::ops::Range<usize> {
    let (mut start, mut ty) = (0, inst.operand(0).ty());
    for index in inst.aggregate_indices() {
        let members = ty.members();
        start +=
            members[..index as usize].iter().map(|&before| leaves(before).len()).sum::<usize>();
        ty = members[index as usize];
    }
    start..start + leaves(ty).len()
}
