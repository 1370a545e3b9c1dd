//! What a host program may ask about a kernel, beyond what a launch needs.

use lanefold_cpu::Signature;
use lanefold_llvm::{Function, Module, TypeKind};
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
    pub(super) fn of_all(module: &Module, kernels: &[Signature]) -> Vec<Description> {
        let needs = LocalNeeds::of(module, &Reach::of(module));
        let describe = |kernel: Function| Description {
            qualifiers: (0..kernel.params().len()).map(|index| qualifiers(kernel, index)).collect(),
            attributes: attributes(kernel),
            local_bytes: needs.static_bytes(kernel),
        };
        kernels
            .iter()
            .map(|kernel| module.function(&kernel.name).map(describe).unwrap_or_default())
            .collect()
    }
}

fn qualifiers(kernel: Function, index: usize) -> Qualifiers {
    let recorded = |list: &str| kernel.metadata(list)?.operand(index);
    let text = |list: &str| recorded(list).and_then(|it| it.as_text()).unwrap_or_default();
    let space = recorded("kernel_arg_addr_space").and_then(|it| it.as_constant()?.as_uint());
    Qualifiers {
        address_space: space.unwrap_or(0),
        access: text("kernel_arg_access_qual"),
        of_type: text("kernel_arg_type_qual"),
    }
}

fn attributes(kernel: Function) -> String {
    let sizes = ["reqd_work_group_size", "work_group_size_hint"].into_iter().filter_map(|name| {
        let numbers: Vec<_> = kernel.metadata_integers(name)?.iter().map(u64::to_string).collect();
        Some(format!("{name}({})", numbers.join(",")))
    });
    let hint = hinted_type(kernel).map(|name| format!("vec_type_hint({name})"));
    sizes.chain(hint).collect::<Vec<_>>().join(" ")
}

fn hinted_type(kernel: Function) -> Option<String> {
    let operand = |index| kernel.metadata("vec_type_hint")?.operand(index)?.as_constant();
    let ((scalar, count), is_signed) = (operand(0)?.ty().lanes(), operand(1)?.as_uint()? != 0);
    let number = lanefold_cpu::Number::ALL.into_iter().find(|number| {
        number.size() as u64 == scalar.size()
            && number.is_float() == (scalar.kind() == TypeKind::Float)
            && (number.is_float() || number.is_unsigned() != is_signed)
    })?;
    Some(if count > 1 { format!("{number}{count}") } else { number.to_string() })
}
