//! LDS and scratch as byte arrays, and the checks that accesses stay within them.
//!
//! An out-of-bounds access goes to offset 0 instead and is remembered, and the work-item reports it when
//! it returns, which it also does at its next iteration of any loop.

use std::mem::offset_of;

use lanefold_abi::ALIGNMENT;
use lanefold_abi::group::{Fault, Group};
use lanefold_ir::space::LOCAL;
use lanefold_ir::{Patterns, Query};
use lanefold_llvm::{Builder, Function, Inst, IntPredicate, Opcode, Use, Value};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::frame::{Item, lay_out};

use crate::LdsLayout;

pub(super) const PRIVATE: u32 = 5;
/// The null pointer of both spaces, since 0 is an address.
const NULL: i64 = -1;
/// Scratch does not start at offset 0, so that a pointer may step below its array without wrapping.
const SCRATCH_START: i64 = 1 << 16;
/// Room for the widest access that is sent to offset 0.
const MIN_SCRATCH_BYTES: u64 = 256;

/// Instructions stand in for the stack slots, which can only be made under the host's data layout.
pub(super) struct Spaces<'m> {
    kernel: Function<'m>,
    lds: Space<'m>,
    scratch: Space<'m>,
    fault: Value<'m>,
}

#[derive(Clone, Copy)]
struct Space<'m> {
    start: Value<'m>,
    /// An `i32`: the bytes that may be accessed.
    size: Value<'m>,
    /// The bytes that flat pointers into it range over.
    aperture: u64,
    /// The offset that stands for `start`.
    first: i64,
    fault: Fault,
}

/// The LDS that the group has.
pub(super) fn lds_bytes<'m>(b: &Builder<'m>) -> Value<'m> {
    b.read(b.module().int_type(32), Query::group_field(b, offset_of!(Group, lds_bytes)))
}

impl<'m> Spaces<'m> {
    /// Turns the kernel's `alloca`s and local arguments into offsets.
    pub fn open(kernel: Function<'m>, layout: &LdsLayout) -> Result<Self, Diagnostic> {
        let module = kernel.module();
        let is_private = |inst: &Inst| {
            inst.opcode() == Opcode::Alloca && inst.ty().address_space() == Some(PRIVATE)
        };
        let allocas: Vec<_> = kernel.insts().into_iter().filter(is_private).collect();
        let describe = |&alloca: &Inst| {
            let message =
                "a private array whose size is not known at compile time cannot run on the CPU";
            let size = alloca.allocated_size().filter(|_| alloca.block() == kernel.entry());
            let size = size.ok_or_else(|| Diagnostic::error(message).at(alloca))?;
            Ok(Item { size, alignment: alloca.alignment() })
        };
        let frame = lay_out(&allocas.iter().map(describe).collect::<Result<Vec<_>, Diagnostic>>()?);
        if frame.size > i32::MAX as u64 {
            let message =
                format!("{} bytes of private memory are beyond a 32-bit pointer", frame.size);
            return Err(Diagnostic::error(message).within(kernel));
        }
        for (alloca, offset) in allocas.into_iter().zip(frame.offsets) {
            let address = module.const_i32(SCRATCH_START + offset as i64);
            alloca.replace_with(address.const_to_pointer(alloca.ty()));
        }

        // The new entry block holds the host's addresses, and is not rewritten.
        let (body, setup) = (kernel.entry(), kernel.append_block(""));
        setup.move_to_front();
        let end = Builder::at_end(setup).jump(body);
        let slots = body.insts().into_iter().filter(|inst| inst.opcode() == Opcode::Alloca);
        slots.for_each(|slot| slot.move_before(end));
        let b = Builder::before(end);
        let window =
            module.add_variable("lanefold.lds", module.int_type(8).array(layout.lds.limit), LOCAL);
        window.set_initializer(Some(window.value_type().poison()));
        window.set_alignment(ALIGNMENT);
        window.internalize();
        let stand_in = || b.freeze(module.pointer_type(0).poison());
        let (start, size) = (b.freeze(window.value()), lds_bytes(&b));
        let lds =
            Space { start, size, aperture: layout.lds.limit, first: 0, fault: Fault::OutsideLds };
        let scratch = Space {
            start: stand_in(),
            size: module.const_i32(frame.size as i64),
            aperture: frame.size,
            first: SCRATCH_START,
            fault: Fault::OutsideScratch,
        };
        let spaces = Spaces { kernel, lds, scratch, fault: stand_in() };
        for param in kernel.params().into_iter().filter(|it| it.ty().address_space() == Some(LOCAL))
        {
            let uses = param.uses();
            let offset = b.resize(spaces.distance(&b, LOCAL, param), module.int_type(32), false);
            let pointer = b.cast(Opcode::IntToPtr, offset, param.ty());
            for Use { user, index } in uses {
                user.as_inst().expect("only instructions use it").set_operand(index, pointer);
            }
        }
        Ok(spaces)
    }

    fn space(&self, number: u32) -> Space<'m> {
        if number == LOCAL { self.lds } else { self.scratch }
    }

    /// The host's address for an access of `length` bytes, an `i64`, and whether it is in bounds.
    pub fn translate(
        &self,
        b: &Builder<'m>,
        space: u32,
        offset: Value<'m>,
        length: Value<'m>,
    ) -> (Value<'m>, Value<'m>) {
        let (space, wide) = (self.space(space), |value| b.resize(value, length.ty(), false));
        let offset = b.sub(offset, offset.ty().const_int(space.first));
        let fits = b.icmp(IntPredicate::Ule, b.add(wide(offset), length), wide(space.size));
        let fits = b.freeze(b.or(fits, b.is_zero(length)));
        self.note(b, fits, space.fault);
        (b.offset(space.start, b.select(fits, wide(b.freeze(offset)), length.ty().zero())), fits)
    }

    /// Checks a flat address that may lie in LDS.
    pub fn check_flat(&self, b: &Builder<'m>, address: Value<'m>, length: Value<'m>) {
        let distance = self.distance(b, LOCAL, address);
        let (end, size) = (b.add(distance, length), b.resize(self.lds.size, length.ty(), false));
        let fits = b.icmp(IntPredicate::Ule, end, size);
        self.note(b, b.freeze(b.or(fits, b.not(self.holds(b, LOCAL, address)))), Fault::OutsideLds);
    }

    fn note(&self, b: &Builder<'m>, is_well: Value<'m>, fault: Fault) {
        let code = b.module().const_i32(fault as i64);
        b.store(b.select(is_well, b.read(code.ty(), self.fault), code), self.fault);
    }

    fn distance(&self, b: &Builder<'m>, space: u32, address: Value<'m>) -> Value<'m> {
        let number = |pointer| b.cast(Opcode::PtrToInt, pointer, b.module().int_type(64));
        // The layout in force would cut the address of LDS to 32 bits.
        let flat = |pointer| b.cast(Opcode::AddrSpaceCast, pointer, b.module().pointer_type(0));
        b.sub(number(flat(address)), number(flat(self.space(space).start)))
    }

    /// Whether a flat address lies in a space.
    pub fn holds(&self, b: &Builder<'m>, space: u32, address: Value<'m>) -> Value<'m> {
        let aperture = b.module().const_i64(self.space(space).aperture as i64);
        b.icmp(IntPredicate::Ult, self.distance(b, space, address), aperture)
    }

    /// The offset that a flat address stands for.
    pub fn offset_of(&self, b: &Builder<'m>, space: u32, address: Value<'m>) -> Value<'m> {
        let distance = b.resize(self.distance(b, space, address), b.module().int_type(32), false);
        let offset = b.add(distance, distance.ty().const_int(self.space(space).first));
        b.select(b.is_zero(address), offset.ty().const_int(NULL), offset)
    }

    /// The flat address that an offset stands for.
    pub fn flat_address(&self, b: &Builder<'m>, space: u32, offset: Value<'m>) -> Value<'m> {
        let module = b.module();
        let start = b.cast(Opcode::AddrSpaceCast, self.space(space).start, module.pointer_type(0));
        let distance = b.sub(offset, offset.ty().const_int(self.space(space).first));
        let address = b.offset(start, b.resize(distance, module.int_type(64), true));
        let is_null = b.icmp(IntPredicate::Eq, offset, offset.ty().const_int(NULL));
        b.select(is_null, address.ty().zero(), address)
    }

    /// Makes the stack slots, and the reports of faults.
    pub fn close(self) {
        let module = self.kernel.module();
        let stand_in = |value: Value<'m>| value.as_inst().expect("a freeze does not fold");
        let b = Builder::before(stand_in(self.scratch.start));
        let (byte, word) = (module.int_type(8), module.int_type(32));
        let scratch = b.alloca(byte.array(self.scratch.aperture.max(MIN_SCRATCH_BYTES)));
        scratch.set_alignment(ALIGNMENT);
        let fill = b.read(byte, Query::group_field(&b, offset_of!(Group, fill)));
        let bytes = module.const_i64(self.scratch.aperture as i64);
        let args = [scratch.value(), fill, bytes, module.const_bool(false)];
        b.intrinsic("llvm.memset", module.void_type(), &args);
        let fault = b.alloca(word).value();
        b.store(word.zero(), fault);
        stand_in(self.scratch.start).replace_with(scratch.value());
        stand_in(self.fault).replace_with(fault);
        stand_in(self.lds.start).replace_with(self.lds.start.operand(0));

        let cfg = Cfg::of(self.kernel);
        for header in (0..cfg.blocks.len()).filter(|&block| cfg.loop_of[block] == Some(block)) {
            let (b, body) = Builder::split_before(cfg.blocks[header].first_insertion_point());
            let stop = b.new_block();
            b.expect(b.is_zero(b.read(word, fault)), body, stop);
            Builder::at_end(stop).ret(None);
        }
        let ends = self.kernel.blocks().into_iter().map(|block| block.terminator());
        for end in ends.filter(|end| end.opcode() == Opcode::Ret).collect::<Vec<_>>() {
            let b = Builder::at_end(end.block());
            end.erase();
            let code = b.read(word, fault);
            let record = || _ = b.store(code, Query::group_field(&b, offset_of!(Group, fault)));
            b.when(b.is_zero(code), || {}, record);
            b.ret(None);
        }
    }
}
