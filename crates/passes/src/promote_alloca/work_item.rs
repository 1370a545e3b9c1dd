//! Numbers the work-items of a group.

use lanefold_ir::space;
use lanefold_llvm::{Builder, Function, Value};

use super::limits::{GpuAbi, Limits};

const AXES: [&str; 3] = ["x", "y", "z"];

const PACKET_BYTES: u64 = 64;
/// Where the dispatch packet has the group's three 16-bit sizes.
const PACKET_GROUP_SIZES: i64 = 4;

/// Computes, at a kernel's entry, a number below the group size that is this work-item's alone.
pub(super) fn number<'m>(kernel: Function<'m>, limits: &Limits) -> Value<'m> {
    let builder = Builder::at_start(kernel);
    let mut reader = IdReader { kernel, limits, builder, packet: None };
    // Neighbouring lanes differ in x, so x varies fastest where its size is at hand.
    let slowest_first = match limits.required_size.is_some()
        || matches!(limits.platform, GpuAbi::Hsa | GpuAbi::Nvidia)
    {
        true => [2, 1, 0],
        false => [0, 1, 2],
    };
    let is_needed = |&axis: &usize| axis == 0 || limits.required_size.is_none_or(|it| it[axis] > 1);
    let mut axes = slowest_first.into_iter().filter(is_needed);
    let first = reader.id(axes.next().expect("x is always read"));
    axes.fold(first, |number, axis| {
        let (size, id) = (reader.size(axis), reader.id(axis));
        reader.builder.add(reader.builder.mul(number, size), id)
    })
}

struct IdReader<'a, 'm> {
    kernel: Function<'m>,
    limits: &'a Limits,
    builder: Builder<'m>,
    packet: Option<Value<'m>>,
}

impl<'m> IdReader<'_, 'm> {
    fn id(&self, axis: usize) -> Value<'m> {
        self.kernel.attributes().remove(&format!("amdgpu-no-workitem-id-{}", AXES[axis]));
        let family = match self.limits.platform {
            GpuAbi::R600 => "llvm.r600.read.tidig",
            GpuAbi::Nvidia => "llvm.nvvm.read.ptx.sreg.tid",
            _ => "llvm.amdgcn.workitem.id",
        };
        let end = self.limits.required_size.map_or(self.limits.group_size, |size| size[axis]);
        self.query(family, axis, 0..end)
    }

    fn size(&mut self, axis: usize) -> Value<'m> {
        let sizes = 1..self.limits.group_size + 1;
        match (self.limits.required_size, self.limits.platform) {
            (Some(size), _) => self.kernel.module().const_i32(size[axis] as i64),
            (None, GpuAbi::Hsa) => self.size_from_packet(axis),
            (None, GpuAbi::Nvidia) => self.query("llvm.nvvm.read.ptx.sreg.ntid", axis, sizes),
            (None, _) => self.query("llvm.r600.read.local.size", axis, sizes),
        }
    }

    fn query(&self, family: &str, axis: usize, range: std::ops::Range<u64>) -> Value<'m> {
        let int = self.kernel.module().int_type(32);
        let call = self.builder.intrinsic(&format!("{family}.{}", AXES[axis]), int, &[]);
        call.result_attributes().set_range(32, range);
        call.value()
    }

    fn size_from_packet(&mut self, axis: usize) -> Value<'m> {
        let (module, packet) = (self.kernel.module(), self.packet());
        let short = module.int_type(16);
        let offset = module.const_i32(PACKET_GROUP_SIZES + 2 * axis as i64);
        let field = self.builder.element_within(module.int_type(8), packet, offset);
        let size = self.builder.load(short, field);
        size.set_metadata("invariant.load", Some(module.metadata_node(&[])));
        if let Ok(end) = u16::try_from(self.limits.group_size + 1) {
            let range = [1, end].map(|bound| short.const_int(bound.into()).to_metadata());
            size.set_metadata("range", Some(module.metadata_node(&range)));
        }
        self.builder.resize(size.value(), module.int_type(32), false)
    }

    fn packet(&mut self) -> Value<'m> {
        *self.packet.get_or_insert_with(|| {
            self.kernel.attributes().remove("amdgpu-no-dispatch-ptr");
            let pointer = self.kernel.module().pointer_type(space::CONSTANT);
            let call = self.builder.intrinsic("llvm.amdgcn.dispatch.ptr", pointer, &[]);
            call.result_attributes().add("nonnull");
            call.result_attributes().add("noalias");
            call.result_attributes().set_number("dereferenceable", PACKET_BYTES);
            call.value()
        })
    }
}
