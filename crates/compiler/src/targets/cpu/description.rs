//! What a host program may ask about a kernel, beyond what a launch needs.

use lanefold_abi::Signature;
use lanefold_ir::names::metadata;
use lanefold_llvm::{Function, Inst, Module, Opcode, TypeKind};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::local::LocalNeeds;
use lanefold_passes::analysis::reach::Reach;
use serde::{Deserialize, Serialize};

/// A kernel as its source declares it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Description {
    /// One for each parameter.
    pub qualifiers: Vec<Qualifiers>,
    /// Its attributes, as they would stand in `__attribute__((...))`, with spaces between.
    pub attributes: String,
    /// The bytes of its `local` variables.
    pub local_bytes: u64,
    /// The bytes of the private arrays and structs that it and its callees declare.
    pub private_bytes: u64,
}

/// Those of a parameter, as clang records them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Qualifiers {
    /// 0 for private, 1 for global, 2 for constant and 3 for local.
    pub address_space: u64,
    /// Such as `read_only` or `none`.
    pub access: String,
    /// Such as `const restrict`.
    pub of_type: String,
}

impl Description {
    /// Fails if a kernel needs a local variable that the CPU cannot give it.
    pub(super) fn of_all(
        module: &Module,
        kernels: &[Signature],
    ) -> Result<Vec<Description>, Diagnostic> {
        let (reach, functions) = (Reach::of(module), module.functions());
        let needs = LocalNeeds::of(module, &reach);
        let own_bytes: Vec<_> =
            functions.iter().map(|&function| aggregate_bytes(function)).collect();
        let numbered: Vec<_> = functions.iter().map(|function| function.value()).zip(0..).collect();
        let reached = reach.gather(&numbered);
        let describe = |signature: &Signature| {
            let Some(kernel) = module.function(&signature.name) else {
                return Ok(Description::default());
            };
            needs.needed_by(kernel).try_for_each(|local| lanefold_cpu::check_local(&local))?;
            let private = reached.of(kernel).into_iter().map(|at| own_bytes[at]);
            Ok(Description {
                qualifiers: (0..kernel.params().len()).map(|at| qualifiers(kernel, at)).collect(),
                attributes: attributes(kernel),
                local_bytes: needs.static_bytes(kernel),
                private_bytes: private.fold(0, u64::saturating_add),
            })
        };
        kernels.iter().map(describe).collect()
    }
}

/// Of a function's own private arrays and structs. Other variables live in registers.
fn aggregate_bytes(function: Function) -> u64 {
    let is_aggregate =
        |it: &Inst| it.opcode() == Opcode::Alloca && it.allocated_type().is_aggregate();
    let aggregates = function.insts().into_iter().filter(is_aggregate);
    aggregates.filter_map(Inst::allocated_size).fold(0, u64::saturating_add)
}

fn qualifiers(kernel: Function, index: usize) -> Qualifiers {
    let recorded = |list: &str| kernel.metadata(list)?.operand(index);
    let text = |list: &str| recorded(list).and_then(|it| it.as_text()).unwrap_or_default();
    let space = recorded(metadata::ARG_SPACE).and_then(|it| it.as_constant()?.as_uint());
    Qualifiers {
        address_space: space.unwrap_or(0),
        access: text(metadata::ARG_ACCESS),
        of_type: text(metadata::ARG_QUALIFIERS),
    }
}

fn attributes(kernel: Function) -> String {
    let names =
        [metadata::REQUIRED_SIZE, "work_group_size_hint", metadata::REQUIRED_SUB_GROUP_SIZE];
    let sizes = names.into_iter().filter_map(|name| {
        let numbers: Vec<_> = kernel.metadata_integers(name)?.iter().map(u64::to_string).collect();
        Some(format!("{name}({})", numbers.join(",")))
    });
    let hint = hinted_type(kernel).map(|name| format!("vec_type_hint({name})"));
    sizes.chain(hint).collect::<Vec<_>>().join(" ")
}

fn hinted_type(kernel: Function) -> Option<String> {
    let operand = |index| kernel.metadata("vec_type_hint")?.operand(index)?.as_constant();
    let ((scalar, count), is_signed) = (operand(0)?.ty().lanes(), operand(1)?.as_uint()? != 0);
    let number = lanefold_abi::Number::ALL.into_iter().find(|number| {
        number.size() as u64 == scalar.size()
            && number.is_float() == (scalar.kind() == TypeKind::Float)
            && (number.is_float() || number.is_unsigned() != is_signed)
    })?;
    Some(if count > 1 { format!("{number}{count}") } else { number.to_string() })
}
