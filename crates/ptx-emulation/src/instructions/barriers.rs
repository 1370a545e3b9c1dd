//! The numbered barriers of a block, and `mbarrier` objects in shared memory.

use lanefold_ir::space;
use lanefold_llvm::{Builder, Linkage, Module, Opcode, Value};
use lanefold_passes::analysis::calls::callees_first;
use lanefold_passes::rewrite::symbols;

use super::Table;
use super::addresses::StateSpace;
use crate::library;
use crate::operation::Operation;
use crate::refusal::{Refusal, Result};
use crate::types::PtxType;

const U32: PtxType = PtxType::U32;
const U64: PtxType = PtxType::U64;
const PREDICATE: PtxType = PtxType::PREDICATE;

pub const TABLE: Table = &[("bar", barrier), ("barrier", barrier), ("mbarrier", barrier_object)];

/// The library's name for a barrier that counts its threads, and for the variable that holds the counts.
const COUNTED: &str = "bar.counted";
const COUNTS: &str = "bar.counts";
const BARRIERS_IN_BLOCK: u64 = 16;

fn barrier(op: &Operation) -> Result<()> {
    let (b, module, void) = (op.b, op.b.module(), op.b.module().void_type());
    op.take("cta");
    op.take("aligned");
    match op.choice(&["warp", "sync", "arrive", "red"])? {
        "warp" => {
            op.choice(&["sync"])?;
            library::nvvm(b, "bar.warp.sync", void, &[op.source(0, U32)?]);
        }
        "sync" if !op.has_operand(1) => {
            _ = library::nvvm(b, "barrier.cta.sync.all", void, &[op.source(0, U32)?])
        }
        "red" => {
            let (name, ty) = (op.choice(&["popc", "and", "or"])?, op.ty()?);
            if op.has_operand(3) || ty != if name == "popc" { U32 } else { PREDICATE } {
                return Err(Refusal::Operands);
            }
            let (name, args) = (
                format!("barrier.cta.red.{name}.aligned.all"),
                [op.source(1, U32)?, op.source(2, PREDICATE)?],
            );
            op.set(ty, library::nvvm(b, &name, op.ir(ty), &args))?;
        }
        kind => {
            let args = [
                counts(b),
                op.source(0, U32)?,
                op.source(1, U32)?,
                module.const_bool(kind == "sync"),
            ];
            library::ptx(b, COUNTED, void, &args);
        }
    }
    Ok(())
}

fn counts<'m>(b: &Builder<'m>) -> Value<'m> {
    let (module, name) = (b.module(), library::ptx_symbol(COUNTS));
    let variable = module.variable(&name).unwrap_or_else(|| {
        let unset = module.int_type(64).array(BARRIERS_IN_BLOCK).undef();
        symbols::define(&name, Linkage::Internal, unset, space::LOCAL)
    });
    b.cast(Opcode::AddrSpaceCast, variable.value(), module.pointer_type(space::GENERIC))
}

/// Clears the counts at the start of each kernel that has barriers for some of its threads.
pub fn prepare_counted_barriers(module: &Module) {
    let Some(counted) = module.function(&library::ptx_symbol(COUNTED)) else { return };
    for kernel in module.kernels() {
        let mut insts = callees_first([kernel]).into_iter().flat_map(|function| function.insts());
        if insts.any(|inst| inst.callee() == Some(counted)) {
            let b = Builder::at_start(kernel);
            library::ptx(&b, "bar.clear", module.void_type(), &[counts(&b)]);
        }
    }
}

fn barrier_object(op: &Operation) -> Result<()> {
    let (b, space, void) = (op.b, StateSpace::take(op), op.b.module().void_type());
    op.choice(&["b64"])?;
    // The library's accesses are as strong as any of these.
    op.take_any(&["relaxed", "acquire", "release"]);
    op.take("cta");
    match op.choice(&[
        "init",
        "inval",
        "arrive",
        "arrive_drop",
        "test_wait",
        "try_wait",
        "pending_count",
    ])? {
        "init" => {
            _ = library::ptx(b, "mbarrier.init", void, &[space.pointer(op, 0)?, op.source(1, U32)?])
        }
        "inval" => _ = space.pointer(op, 0)?,
        "pending_count" => op.set(
            U32,
            library::ptx(b, "mbarrier.pending_count", op.ir(U32), &[op.source(1, U64)?]),
        )?,
        name @ ("arrive" | "arrive_drop") => {
            op.take("noComplete");
            let count =
                if op.has_operand(2) { op.source(2, U32)? } else { b.module().const_i32(1) };
            op.set(U64, arrive(op, space.pointer(op, 1)?, count, name == "arrive_drop"))?;
        }
        name => {
            let (test, phase) = if op.take("parity") {
                ("mbarrier.test_parity", U32)
            } else {
                ("mbarrier.test", U64)
            };
            // It may say how long to try.
            if name == "try_wait" && op.has_operand(3) {
                op.operand(3)?;
            }
            op.set(
                PREDICATE,
                library::ptx(
                    b,
                    test,
                    op.ir(PREDICATE),
                    &[space.pointer(op, 1)?, op.source(2, phase)?],
                ),
            )?;
        }
    }
    Ok(())
}

/// The copies have ended by now. Without `.noinc`, the object would expect one more arrival and get it at once.
pub fn arrive_after_copies(op: &Operation) -> Result<()> {
    op.choice(&["arrive"])?;
    op.choice(&["b64"])?;
    let object = StateSpace::take(op).pointer(op, 0)?;
    if op.take("noinc") {
        arrive(op, object, op.b.module().const_i32(1), false);
    }
    Ok(())
}

fn arrive<'m>(
    op: &Operation<'_, 'm>,
    object: Value<'m>,
    count: Value<'m>,
    drops_out: bool,
) -> Value<'m> {
    library::ptx(
        op.b,
        "mbarrier.arrive",
        op.ir(U64),
        &[object, count, op.b.module().const_bool(drops_out)],
    )
}
