//! The map of a kernel's LDS.

use lanefold_passes::decision::{Decision, FrameVariable};

use super::metadata::KernelMetadata;
use crate::demangle;
use crate::explain::gpu::History;
use crate::explain::report::{LdsKind, LdsVariable};

/// The frame in order of address, and then what a launch adds to it.
pub fn map(history: &History, metadata: &KernelMetadata) -> Vec<LdsVariable> {
    let kernel = &metadata.name;
    let remarks = history.late.iter().filter(|remark| remark.function.as_ref() == Some(kernel));
    let frame = remarks.flat_map(|remark| match remark.decision.as_deref() {
        Some(Decision::Frame(variables)) => &variables[..],
        _ => &[],
    });
    let variables = frame.chain(&history.optimised.placed_lds);
    let mut map: Vec<_> = variables.map(|it| describe(it, history, metadata)).collect();
    map.sort_by_key(|variable| variable.offset);
    map.extend(arguments(metadata));
    map
}

/// What the metadata alone shows: it has no variables, only their sum.
pub fn outline(metadata: &KernelMetadata) -> Vec<LdsVariable> {
    let part = |name, kind, offset, bytes| LdsVariable {
        offset: Some(offset),
        bytes,
        ..LdsVariable::of_kernel(&metadata.name, name, kind)
    };
    let size = metadata.lds_bytes;
    let fixed = (size > 0).then(|| part("all variables", LdsKind::Static, 0, Some(size)));
    let dynamic =
        metadata.has_dynamic_lds().then(|| part("the rest", LdsKind::Dynamic, size, None));
    fixed.into_iter().chain(dynamic).chain(arguments(metadata)).collect()
}

fn arguments(metadata: &KernelMetadata) -> impl Iterator<Item = LdsVariable> {
    let argument = |name| LdsVariable::of_kernel(&metadata.name, name, LdsKind::Argument);
    metadata.local_parameters().map(argument)
}

fn describe(variable: &FrameVariable, history: &History, metadata: &KernelMetadata) -> LdsVariable {
    let (symbol, kernel) = (&variable.name, &metadata.name);
    let kind = match variable.range {
        None => LdsKind::Dynamic,
        Some(_) if history.optimised.module_lds.contains(symbol) => LdsKind::Static,
        Some(_) => LdsKind::Promoted,
    };
    let used_by = match kind {
        LdsKind::Promoted => vec![demangle::of_function(kernel)],
        _ => history.users_of(symbol),
    };
    LdsVariable {
        name: history.name_of(symbol),
        kind,
        offset: Some(variable.range.as_ref().map_or(metadata.lds_bytes, |range| range.start)),
        bytes: variable.range.as_ref().map(|range| range.end - range.start),
        used_by,
    }
}
