//! A program with and without our passes, for `check` to compare.

use lanefold_llvm::{Builder, Inst, Module, Opcode};
use lanefold_passes::Architecture;

use super::gpu::GpuBuild;
use super::vendor_of;
use crate::{Error, Job, Log, TargetId};

/// A program at three points, as bitcode. Floating-point arithmetic rounds as it is written in each.
pub struct Stages {
    /// With its built-ins, and not optimised: once for each byte that unwritten memory is to hold.
    pub linked: Vec<Vec<u8>>,
    /// Optimised without our passes.
    pub before: Vec<u8>,
    /// Optimised with them, which must give the same results bit for bit.
    pub after: Vec<u8>,
}

/// Compiles a program with and without our passes.
pub fn stages(job: &Job, id: TargetId, fills: &[u8], log: &mut Log) -> Result<Stages, Error> {
    let mut ignore = |_, _: &Module, _: &Log| {};
    let mut build = GpuBuild::new(vendor_of(id), job, id, log, &mut ignore)?;
    let mut after = build.link()?;
    after.insts().for_each(Inst::drop_fast_math);
    let bitcode = after.to_bitcode();
    let link = |&fill: &u8| {
        let mut linked = Module::parse(&bitcode, "linked")?;
        match id.processor.architecture {
            Architecture::Nvptx => fill_private_memory(&linked, fill),
            // The emulation fills it. But C++ reaches every variable through a generic pointer, which
            // would keep even scalars in memory.
            _ => linked.run_passes("function(infer-address-spaces,dce)", Some(&build.machine))?,
        }
        Ok(linked.to_bitcode())
    };
    let linked = fills.iter().map(link).collect::<Result<_, Error>>()?;
    let mut before = Module::parse(&bitcode, "before")?;
    before.optimize(&build.machine, job.options.level(), |_| false)?;
    build.lower(&mut after)?;
    Ok(Stages { linked, before: before.to_bitcode(), after: after.to_bitcode() })
}

fn fill_private_memory(module: &Module, fill: u8) {
    for marker in ["llvm.lifetime.start", "llvm.lifetime.end"] {
        module.intrinsic_calls(marker).into_iter().for_each(Inst::erase);
    }
    for inst in module.insts() {
        if inst.opcode() == Opcode::Alloca
            && let (Some(size), Some(next)) = (inst.allocated_size(), inst.next())
        {
            let (byte, size) =
                (module.int_type(8).const_int(fill.into()), module.const_i64(size as i64));
            let args = [inst.value(), byte, size, module.const_bool(false)];
            Builder::before(next).intrinsic("llvm.memset", module.void_type(), &args);
        }
    }
}
