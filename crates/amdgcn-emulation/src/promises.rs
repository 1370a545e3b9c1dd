//! Holds functions to their `amdgpu-no-*` attributes. The hardware does not set up an input that is
//! disclaimed, and reading it then yields whatever the register holds.

use lanefold_llvm::Function;
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::reach::Reach;

/// Each attribute, less its `amdgpu-no-`, and the intrinsic that reads the input, less its
/// `llvm.amdgcn.`. A kernel always gets its ids in dimension x.
const INPUTS: [(&str, &str); 9] = [
    ("workitem-id-y", "workitem.id.y"),
    ("workitem-id-z", "workitem.id.z"),
    ("workgroup-id-y", "workgroup.id.y"),
    ("workgroup-id-z", "workgroup.id.z"),
    ("dispatch-ptr", "dispatch.ptr"),
    ("dispatch-id", "dispatch.id"),
    ("queue-ptr", "queue.ptr"),
    ("implicitarg-ptr", "implicitarg.ptr"),
    ("lds-kernel-id", "lds.kernel.id"),
];

pub(super) fn check(kernel: Function) -> Result<(), Diagnostic> {
    let module = kernel.module();
    let reach = Reach::of(module);
    let reader = |index: usize| module.function(&format!("llvm.amdgcn.{}", INPUTS[index].1));
    let marks: Vec<_> =
        (0..INPUTS.len()).filter_map(|index| Some((reader(index)?.value(), index))).collect();
    let (read, reached) = (reach.gather(&marks), reach.beyond([kernel]));
    let runs = |function: &Function| *function == kernel || reached.contains(&function.global());
    for function in module.functions().into_iter().filter(runs) {
        let attribute = |index: usize| format!("amdgpu-no-{}", INPUTS[index].0);
        let is_disclaimed = |&index: &usize| function.attributes().has(&attribute(index));
        if let Some(index) = read.of(function).into_iter().find(is_disclaimed) {
            let (reader, attribute) = (reader(index).expect("it was marked"), attribute(index));
            let message =
                format!("{} is read, although \"{attribute}\" disclaims it", reader.name());
            let path = reach.path(function, reader.global()).unwrap_or_default();
            let names: Vec<_> = path.iter().map(|step| step.name()).collect();
            let note = format!("call path: {}", names.join(" -> "));
            return Err(Diagnostic::error(message).within(function).note(note));
        }
    }
    Ok(())
}
