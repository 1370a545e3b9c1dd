//! Bodies for AMD's intrinsics. One that has none here is later reported by name.

use lanefold_ir::edit::define_as;
use lanefold_llvm::{Error, Function, Module};

use crate::LdsLayout;

/// Intrinsics for scheduling and waiting, which mean nothing where one thread runs the whole group.
/// A split barrier does all its work when it waits.
const WITHOUT_EFFECT: [&str; 8] = [
    "iglp.opt",
    "s.barrier.signal",
    "s.nop",
    "s.setprio",
    "s.sleep",
    "s.waitcnt",
    "sched.barrier",
    "sched.group.barrier",
];

/// From this pattern on, `ds.swizzle` rotates or serves an FFT.
const FIRST_UNKNOWN_SWIZZLE: u64 = 0xC000;

/// Defines the intrinsics whose answer is fixed for a kernel.
pub(super) fn define_facts(kernel: Function, layout: &LdsLayout) {
    let module = kernel.module();
    let row = kernel.metadata_integers("llvm.amdgcn.lds.kernel.id").unwrap_or_default();
    for function in module.functions() {
        let Some(name) = function.intrinsic_name() else { continue };
        let answer = match name.strip_prefix("llvm.amdgcn.") {
            // A kernel with no row has garbage there. Its own functions never ask.
            Some("lds.kernel.id") => Some(row.first().copied().unwrap_or(0)),
            Some("groupstaticsize") => Some(layout.lds.static_bytes),
            Some("wavefrontsize") => Some(layout.processor.running(kernel).wave_size),
            Some(other) if WITHOUT_EFFECT.contains(&other) => None,
            _ => continue,
        };
        define_as(function, |b, _| _ = b.ret(answer.map(|answer| module.const_i32(answer as i64))));
    }
}

/// ROCm's libraries pass a value through assembly with no instruction, to keep its users in place.
pub(super) fn remove_optimisation_barriers(module: &Module) {
    for call in module.insts().filter(|inst| inst.is_call()) {
        if let Some((text, constraints)) = call.called_operand().as_inline_asm()
            && text.lines().all(|line| line.trim().is_empty() || line.trim().starts_with(';'))
            && matches!(constraints.as_str(), "=v,0" | "=s,0")
            && call.operand(0).ty() == call.ty()
        {
            call.replace_with(call.operand(0));
        }
    }
}

/// Replaces the intrinsics that the `.ll` files of this folder define.
pub(super) fn link_definitions(module: &mut Module) -> Result<(), Error> {
    let (plain, generic) = include_str!("arithmetic.ll")
        .split_once("; For each floating-point type")
        .expect("it has two parts");
    let types = [
        ("half", "f16", "0xH3BFF"),
        ("float", "f32", "0x3FEFFFFFE0000000"),
        ("double", "f64", "0x3FEFFFFFFFFFFFFF"),
    ];
    let instances = types.map(|(ty, suffix, below_one)| {
        let typed = format!(";{generic}").replace("TYPE", ty).replace("SUFFIX", suffix);
        typed.replace("BELOW_ONE", below_one)
    });
    let texts = [plain, &instances.concat(), include_str!("media.ll"), include_str!("permutes.ll")];
    let library = Module::parse(texts.concat().as_bytes(), "intrinsics")?;
    for function in module.declarations().filter(|it| it.intrinsic_name().is_some()) {
        let name = function.name().replacen("llvm.", "lanefold.", 1);
        // The two are in different contexts, which share no types.
        let spelled = |function: Function| function.value_type().to_string();
        let is_ours = library.function(&name).is_some_and(|it| spelled(it) == spelled(function));
        if is_ours && !has_unknown_swizzle(function) {
            function.merge_into(module.add_function(&name, function.value_type()).global());
        }
    }
    module.link_library(&library.to_bitcode())
}

fn has_unknown_swizzle(function: Function) -> bool {
    let mut patterns = function.users().into_iter().map(|call| call.operand(1).as_uint());
    function.name() == "llvm.amdgcn.ds.swizzle"
        && patterns.any(|pattern| pattern >= Some(FIRST_UNKNOWN_SWIZZLE))
}
