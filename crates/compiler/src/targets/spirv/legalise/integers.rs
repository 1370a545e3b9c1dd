//! Computes integers of odd widths, and arithmetic on booleans, in 32 or 64 bits.
//!
//! ```text
//! %x = trunc i32 %a to i24           %x = and i32 %a, 0xffffff
//! %y = add i24 %x, 1           =>    %y = and i32 (add i32 %x, 1), 0xffffff
//! %z = zext i24 %y to i64            %z = zext i32 %y to i64
//! ```
//!
//! Each odd value gets a carrier, whose upper bits are 0. Its users read the carrier, and so the
//! value itself dies. One that a user still needs, such as a call, stays behind as a `trunc`.

use lanefold_llvm::{Builder, Function, Inst, Opcode, Type, Value};
use lanefold_passes::analysis::cfg::Cfg;
use rustc_hash::FxHashMap;

use super::types_of;

pub(super) fn widen(function: Function) {
    let blocks = Cfg::of(function).blocks;
    let insts: Vec<_> =
        blocks.iter().flat_map(|it| it.insts()).filter(|&it| must_widen(it)).collect();
    let (mut carriers, mut phis) = (Carriers::default(), Vec::new());
    for inst in insts {
        if inst.opcode() == Opcode::Phi {
            let phi = Builder::before(inst).phi(carrier_type(inst.ty()));
            carriers.0.insert(inst.value(), phi.value());
            phis.push((inst, phi));
        } else {
            carriers.rewrite(inst);
        }
    }
    for (old, new) in phis {
        for (value, block) in old.incoming() {
            let b = Builder::before(block.terminator());
            new.add_incoming(carriers.read(&b, value, false), block);
        }
    }
}

pub(super) fn must_widen(inst: Inst) -> bool {
    use Opcode::*;
    let is_arithmetic = match inst.opcode() {
        And | Or | Xor => false,
        ICmp | SIToFP | UIToFP | FPToSI | FPToUI | Switch | Load | Store => true,
        Call => inst.intrinsic_name().is_some() && width(inst.ty()) == Some(1),
        opcode => opcode.is_binary(),
    };
    // The result of a comparison is a boolean, as it should be.
    let counted = inst.operand_count() + usize::from(inst.opcode() != ICmp);
    let mut widths = types_of(inst).take(counted).filter_map(width);
    widths.any(|bits| is_odd(bits) || (bits == 1 && is_arithmetic))
        && types_of(inst).filter_map(width).all(|bits| bits <= 64)
}

/// The bits of an integer, or of each in a vector.
fn width(ty: Type) -> Option<i64> {
    ty.scalar().int_bits().map(i64::from)
}

fn is_odd(bits: i64) -> bool {
    !matches!(bits, 1 | 8 | 16 | 32 | 64)
}

fn carrier_type(ty: Type<'_>) -> Type<'_> {
    ty.with_scalar(ty.module().int_type(if ty.scalar().bits() <= 32 { 32 } else { 64 }))
}

/// How many bits a type's carrier has to spare, as a carrier.
fn spare_bits(ty: Type<'_>) -> Value<'_> {
    let carrier = carrier_type(ty);
    carrier.const_int((carrier.scalar().bits() - ty.scalar().bits()) as i64)
}

#[derive(Default)]
struct Carriers<'m>(FxHashMap<Value<'m>, Value<'m>>);

impl<'m> Carriers<'m> {
    /// An integer, extended to the type of its carrier.
    fn read(&self, b: &Builder<'m>, value: Value<'m>, is_signed: bool) -> Value<'m> {
        let spare = spare_bits(value.ty());
        match self.0.get(&value) {
            Some(&carrier) if is_signed => b.binary(Opcode::AShr, b.shl(carrier, spare), spare),
            Some(&carrier) => carrier,
            None => b.resize(value, spare.ty(), is_signed),
        }
    }

    /// The lower bits of a wider or narrower integer, as a value of type `ty`.
    fn narrow(&mut self, b: &Builder<'m>, wide: Value<'m>, ty: Type<'m>) -> Value<'m> {
        let Some(bits) = width(ty).filter(|&bits| is_odd(bits)) else {
            return b.resize(wide, ty, false);
        };
        let wide = b.resize(wide, carrier_type(ty), false);
        let carrier = b.and(wide, wide.ty().const_int((u64::MAX >> (64 - bits)) as i64));
        let value = b.resize(carrier, ty, false);
        self.0.insert(value, carrier);
        value
    }

    fn rewrite(&mut self, inst: Inst<'m>) {
        use Opcode::*;
        let (b, opcode, ty) = (Builder::before(inst), inst.opcode(), inst.ty());
        let read = |index, is_signed| self.read(&b, inst.operand(index), is_signed);
        let result = match opcode {
            Trunc | ZExt => read(0, false),
            SExt => b.resize(read(0, true), carrier_type(ty), true),
            Freeze => b.freeze(read(0, false)),
            Select => b.select(inst.operand(0), read(1, false), read(2, false)),
            FPToSI | FPToUI => b.cast(opcode, inst.operand(0), carrier_type(ty)),
            IntToPtr | SIToFP | UIToFP => {
                return inst.replace_with(b.cast(opcode, read(0, opcode == SIToFP), ty));
            }
            PtrToInt => b.cast(opcode, inst.operand(0), carrier_type(ty)),
            ICmp => {
                let predicate = inst.predicate();
                let [left, right] = [0, 1].map(|index| read(index, predicate.is_signed()));
                return inst.replace_with(b.icmp(predicate, left, right));
            }
            GetElementPtr | ExtractElement | InsertElement => {
                for (index, operand) in inst.operands().enumerate() {
                    let is_index = opcode == GetElementPtr || index + 1 == inst.operand_count();
                    if is_index && width(operand.ty()).is_some_and(is_odd) {
                        inst.set_operand(index, read(index, opcode == GetElementPtr));
                    }
                }
                return;
            }
            Load if ty.is_scalar() && !inst.is_atomic() => load_bytes(&b, inst),
            Store if inst.accessed_type().is_scalar() && !inst.is_atomic() => {
                return store_bytes(&b, inst, read(0, false));
            }
            Call => match self.intrinsic(&b, inst) {
                Some(result) => result,
                None => return,
            },
            _ if opcode.is_binary() => {
                let is_division = matches!(opcode, SDiv | SRem);
                b.binary(opcode, read(0, is_division || opcode == AShr), read(1, is_division))
            }
            _ => return,
        };
        inst.replace_with(self.narrow(&b, result, ty));
    }

    /// With the operands at the top of their carriers, these saturate and compare as they should.
    fn intrinsic(&self, b: &Builder<'m>, call: Inst<'m>) -> Option<Value<'m>> {
        let name = call.intrinsic_name().filter(|_| width(call.ty()).is_some())?;
        let (spare, never) = (spare_bits(call.ty()), b.module().const_bool(false));
        let low = |index| self.read(b, call.operand(index), false);
        let high = |index| b.shl(low(index), spare);
        let wide = |args: &[Value<'m>]| b.intrinsic(&name, spare.ty(), args).value();
        Some(match name.trim_start_matches("llvm.") {
            "ctpop" => wide(&[low(0)]),
            "ctlz" => b.sub(wide(&[low(0), never]), spare),
            "cttz" => b.sub(wide(&[high(0), never]), spare),
            "abs" => b.lshr(wide(&[high(0), never]), spare),
            "smin" | "smax" | "umin" | "umax" | "sadd.sat" | "ssub.sat" | "uadd.sat"
            | "usub.sat" => b.lshr(wide(&[high(0), high(1)]), spare),
            _ => return None,
        })
    }
}

/// The address of each byte of an access, and that byte's shift within a carrier.
fn bytes_of<'m>(b: &Builder<'m>, access: Inst<'m>) -> Vec<(Value<'m>, Value<'m>)> {
    let (ty, address) = (access.accessed_type(), access.address().expect("it is an access"));
    let byte =
        |at| (b.offset(address, b.module().const_i32(at)), carrier_type(ty).const_int(8 * at));
    (0..ty.store_size() as i64).map(byte).collect()
}

fn load_bytes<'m>(b: &Builder<'m>, load: Inst<'m>) -> Value<'m> {
    let carrier = carrier_type(load.ty());
    bytes_of(b, load).into_iter().fold(carrier.zero(), |whole, (address, shift)| {
        let byte = b.load(b.module().int_type(8), address).value();
        b.or(whole, b.shl(b.resize(byte, carrier, false), shift))
    })
}

fn store_bytes<'m>(b: &Builder<'m>, store: Inst<'m>, carrier: Value<'m>) {
    for (address, shift) in bytes_of(b, store) {
        b.store(b.resize(b.lshr(carrier, shift), b.module().int_type(8), false), address);
    }
    store.erase();
}
