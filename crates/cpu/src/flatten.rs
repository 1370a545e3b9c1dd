//! Reduces a kernel to one function for the host, with its queries in one form.

use lanefold_llvm::{CallingConvention, Function, Inst, Machine, Module, Opcode, TypeKind};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::mentions::symbols_in;
use lanefold_passes::analysis::placeholders::Placeholder;
use rustc_hash::FxHashMap;

use crate::builtins::{self, Query};
use crate::inputs::LOCAL;
use crate::{Error, emit};

/// Past this many instructions, big helpers that can stay functions do, and lanes call them in turn.
const MAX_FLAT_INSTS: u64 = 40_000;
/// The size from which a helper counts as big.
const MIN_OUTLINED_INSTS: u64 = 400;

const GPU_ATTRIBUTES: [&str; 5] =
    ["target-cpu", "target-features", "tune-cpu", "frame-pointer", "denormal-fp-math-f32"];

/// `kernel` must be the module's only kernel, with its built-ins linked. The result does not depend
/// on how it is launched.
pub fn flatten(module: &mut Module, kernel: &str, machine: &Machine) -> Result<(), Error> {
    retarget(module, kernel, machine);
    builtins::lower_printf(module);
    module.run_passes("globaldce,function(sroa,instsimplify,simplifycfg)", Some(machine))?;
    choose_inlining(module, kernel);
    module.run_passes("always-inline,globaldce", Some(machine))?;

    let function = module.function(kernel).expect("the kernel is external");
    function.set_calling_convention(CallingConvention::SPIR_KERNEL);
    lanefold_passes::hoist_work_item_loads(module, None);
    function.set_calling_convention(CallingConvention::C);
    builtins::replace_placeholders(module);
    let faults = unsupported(module, function);
    if faults.is_empty() { Ok(()) } else { Err(Error::Unsupported(faults)) }
}

fn retarget(module: &Module, kernel: &str, machine: &Machine) {
    machine.adopt(module);
    for global in module.globals() {
        if global.name().starts_with("llvm.") && global.as_variable().is_some() {
            global.erase();
        } else if !global.is_declaration() && global.name() != kernel {
            global.internalize();
        }
    }
    let has_barriers = !Query::Barrier.calls(module).is_empty();
    for function in module.functions() {
        function.set_calling_convention(CallingConvention::C);
        GPU_ATTRIBUTES.into_iter().for_each(|name| function.attributes().remove(name));
        // Other work-items write through a `restrict` pointer during a barrier. Inlining would also
        // record the promise in a form that confuses work-items once they share a loop.
        if !function.is_declaration() && (has_barriers || function.name() != kernel) {
            (0..function.params().len())
                .for_each(|index| function.param_attributes(index).remove("noalias"));
        }
        for call in function.insts().into_iter().filter(|inst| inst.is_call()) {
            call.set_calling_convention(CallingConvention::C);
            call.attributes().remove("noinline");
        }
    }
}

/// A function with all that it calls.
#[derive(Clone, Copy, Default)]
struct Closure {
    insts: u64,
    /// Whether it uses what only the kernel has: queries, barriers and local variables.
    needs_group: bool,
}

fn choose_inlining(module: &Module, kernel: &str) {
    let kernel = module.function(kernel).expect("the kernel is external");
    let is_huge = closures(kernel, |_| false)[&kernel].insts > MAX_FLAT_INSTS;
    let stays =
        |closure: Closure| is_huge && !closure.needs_group && closure.insts >= MIN_OUTLINED_INSTS;
    for (function, closure) in closures(kernel, stays) {
        if function != kernel && !(stays(closure) && function.uses().len() > 1) {
            emit::mark_inline(function);
        }
    }
}

/// The closure of each definition that the kernel reaches, not counting those that stay calls.
fn closures<'m>(
    kernel: Function<'m>,
    stays: impl Fn(Closure) -> bool,
) -> FxHashMap<Function<'m>, Closure> {
    let callees = |function: Function<'m>| -> Vec<_> {
        function
            .insts()
            .into_iter()
            .filter_map(Inst::callee)
            .filter(|callee| !callee.is_declaration())
            .collect()
    };
    let mut closures = FxHashMap::from_iter([(kernel, Closure::default())]);
    let mut path = vec![(kernel, callees(kernel))];
    while let Some((function, unvisited)) = path.last_mut() {
        let function = *function;
        if let Some(callee) = unvisited.pop() {
            if closures.insert(callee, closures.get(&callee).copied().unwrap_or_default()).is_none()
            {
                path.push((callee, callees(callee)));
            }
            continue;
        }
        let insts = function.insts();
        let mut own =
            Closure { insts: insts.len() as u64, needs_group: insts.into_iter().any(needs_group) };
        for callee in callees(function) {
            let theirs = closures[&callee];
            own.needs_group |= theirs.needs_group;
            if !(stays(theirs) && callee.uses().len() > 1) {
                own.insts = own.insts.saturating_add(theirs.insts);
            }
        }
        closures.insert(function, own);
        path.pop();
    }
    closures
}

fn needs_group(inst: Inst) -> bool {
    symbols_in(inst.value()).into_iter().any(|symbol| {
        let name = symbol.name();
        symbol.address_space() == LOCAL
            || name.starts_with(Query::PREFIX)
            || Placeholder::ALL.iter().any(|&(placeholder, _)| placeholder == name)
    })
}

fn unsupported(module: &Module, kernel: Function) -> Vec<Diagnostic> {
    let complaint = |inst: Inst| {
        let is_outside = inst.function() != kernel;
        let foreign_intrinsic = inst.intrinsic_name().filter(|name| {
            ["llvm.amdgcn.", "llvm.nvvm.", "llvm.r600.", "llvm.spv."]
                .iter()
                .any(|vendor| name.starts_with(vendor))
        });
        let mut types = inst.operands().chain([inst.value()]).map(|value| value.ty());
        Some(match inst.opcode() {
            _ if is_outside && needs_group(inst) => {
                "a work-item query, barrier, printf or local variable in a function that is recursive or called \
                 through a pointer"
                    .into()
            }
            _ if inst.callee() == Some(kernel) => "a recursive kernel".into(),
            Opcode::Alloca if !is_outside && (inst.allocated_size().is_none() || inst.block() != kernel.entry()) => {
                "a private array whose size is not known at compile time".into()
            }
            Opcode::Invoke | Opcode::Resume => "an exception".into(),
            Opcode::IndirectBr | Opcode::CallBr => "a computed jump".into(),
            Opcode::Call if inst.called_operand().is_inline_asm() => "inline assembly".into(),
            _ => match foreign_intrinsic {
                Some(name) => format!("the intrinsic {name}"),
                None => format!("a value of type {}", types.find(|ty| ty.kind() == TypeKind::Target)?),
            },
        })
    };
    let diagnose = |inst: Inst| {
        complaint(inst)
            .map(|what: String| Diagnostic::error(format!("{what} cannot run on the CPU")).at(inst))
    };
    // One finding for each function says enough.
    module
        .functions()
        .into_iter()
        .filter_map(|function| function.insts().into_iter().find_map(diagnose))
        .collect()
}
