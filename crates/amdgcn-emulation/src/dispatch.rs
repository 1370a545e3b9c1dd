//! The dispatch packet and the implicit arguments, from which AMD's libraries read a launch's sizes.

use lanefold_ir::{Patterns, Query};
use lanefold_llvm::{Builder, Function, Inst, Opcode, Value};
use lanefold_passes::Diagnostic;

use crate::LdsLayout;
use crate::spaces::lds_bytes;

const PACKET_BYTES: u64 = 64;
const IMPLICIT_BYTES: u64 = 256;
/// From here on the implicit arguments are addresses of the ROCm run time's, but for one.
const FIRST_SERVICE: i64 = 72;
const DYNAMIC_LDS_SIZE: i64 = 120;

/// The calls that ask for either.
pub(super) struct Packets<'m> {
    kernel: Function<'m>,
    packet: Vec<Inst<'m>>,
    implicit: Vec<Inst<'m>>,
    static_lds: u64,
    /// Code objects before version 5 have only the global offsets, at the start.
    has_old_layout: bool,
}

impl<'m> Packets<'m> {
    pub fn find(kernel: Function<'m>, layout: &LdsLayout) -> Result<Self, Diagnostic> {
        let module = kernel.module();
        let calls = |name| {
            let all = module.calls_of(name);
            all.into_iter().filter(|call| call.function() == kernel).collect::<Vec<_>>()
        };
        let implicit = calls("llvm.amdgcn.implicitarg.ptr");
        let has_old_layout =
            module.flag("amdhsa_code_object_version").is_some_and(|version| version < 500);
        for field in implicit.iter().flat_map(|call| call.users()) {
            let offsets = field.gep_offsets().filter(|offsets| offsets.scaled.is_empty());
            let offset = offsets.map_or(0, |offsets| offsets.constant);
            let first_service = if has_old_layout { 24 } else { FIRST_SERVICE };
            if offset >= first_service && offset != DYNAMIC_LDS_SIZE {
                let message =
                    format!("the implicit argument at byte {offset} cannot be read on the CPU");
                let error = Diagnostic::error(message)
                    .note("it leads to a service of the ROCm run time, such as printf");
                return Err(error.at(field));
            }
        }
        let (packet, static_lds) = (calls("llvm.amdgcn.dispatch.ptr"), layout.lds.static_bytes);
        Ok(Packets { kernel, packet, implicit, static_lds, has_old_layout })
    }

    /// Fills both on the stack, which the optimiser then sees through.
    pub fn build(self) {
        let (module, b) = (self.kernel.module(), &Builder::at_start(self.kernel));
        let ask = |query: Query, dimension: i64| query.ask(b, module.const_i32(dimension));
        let record = |size: u64, calls: &[Inst<'m>], fields: &[(i64, u32, Value<'m>)]| {
            let Some(first) = calls.first() else { return };
            let ty = module.int_type(64).array(size / 8);
            let record = b.alloca(ty).value();
            b.store(ty.zero(), record);
            for &(offset, bits, value) in fields {
                b.store(b.resize(value, module.int_type(bits), false), b.advance(record, offset));
            }
            let address = b.cast(Opcode::AddrSpaceCast, record, first.ty());
            calls.iter().for_each(|call| call.replace_with(address));
        };
        let each = |start: i64, bits: u32, value: &dyn Fn(i64) -> Value<'m>| {
            [0, 1, 2]
                .map(|dimension| (start + dimension * i64::from(bits / 8), bits, value(dimension)))
        };
        let (dimensions, lds) = (ask(Query::Dimensions, 0), lds_bytes(b));
        let sizes = |start| each(start, 16, &|dimension| ask(Query::LocalSize, dimension));
        let offsets = |start| each(start, 64, &|dimension| ask(Query::GlobalOffset, dimension));
        let grid = each(12, 32, &|dimension| {
            b.mul(ask(Query::GroupCount, dimension), ask(Query::LocalSize, dimension))
        });
        let fields = [&sizes(4)[..], &grid, &[(2, 16, dimensions), (28, 32, lds)]].concat();
        record(PACKET_BYTES, &self.packet, &fields);

        let dynamic = b.sub(lds, module.const_i32(self.static_lds as i64));
        let counts = each(0, 32, &|dimension| ask(Query::GroupCount, dimension));
        let last = [(64, 16, dimensions), (DYNAMIC_LDS_SIZE, 32, dynamic)];
        let fields = match self.has_old_layout {
            true => offsets(0).to_vec(),
            false => [&counts[..], &sizes(12), &offsets(40), &last].concat(),
        };
        record(IMPLICIT_BYTES, &self.implicit, &fields);
    }
}
