//! The map of a kernel's shared memory. PTX fixes no addresses, so these are a plausible layout.

use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::frame::{self, Item};
use lanefold_passes::decision::{Decision, Home, Outcome};

use crate::explain::gpu::History;
use crate::explain::report::{LdsKind, LdsVariable};

/// The static variables in order of address, then what a launch adds, and the static bytes.
pub fn map(history: &History) -> (Vec<LdsVariable>, u64) {
    let kernel = &history.written.itself.symbol;
    let own = |name: &str, kind| LdsVariable::of_kernel(kernel, name, kind);
    let named = |symbol: &str, kind| LdsVariable {
        used_by: history.users_of(symbol),
        ..own(&history.name_of(symbol), kind)
    };

    let needed = &history.optimised.unplaced_lds;
    let declared =
        needed.iter().filter_map(|(symbol, item)| Some((named(symbol, LdsKind::Static), (*item)?)));
    let remarks = history.late.iter().filter(|remark| remark.function.as_ref() == Some(kernel));
    let promoted =
        remarks.filter_map(slices).map(|(name, item)| (own(&name, LdsKind::Promoted), item));
    let (mut map, items): (Vec<_>, Vec<_>) = declared.chain(promoted).unzip();
    let frame = frame::lay_out(&items);
    for ((variable, item), &offset) in map.iter_mut().zip(&items).zip(&frame.offsets) {
        (variable.offset, variable.bytes) = (Some(offset), Some(item.size));
    }
    map.sort_by_key(|variable| variable.offset);

    // The variable that stands for pointer parameters is not in the source.
    let dynamic = history.written.unplaced_lds.iter().filter(|(_, item)| item.is_none());
    map.extend(dynamic.map(|(symbol, _)| named(symbol, LdsKind::Dynamic)));
    let parameters = history.written.local_parameters.iter();
    map.extend(parameters.map(|name| own(name, LdsKind::Argument)));
    (map, frame.size)
}

/// The name and the room of an array that a remark moves to shared memory.
fn slices(remark: &Diagnostic) -> Option<(String, Item)> {
    let Decision::Array { variables, outcome } = remark.decision.as_deref()? else { return None };
    let Outcome::Moved { home: Home::Lds { item, .. }, .. } = outcome else { return None };
    Some((variables.first()?.name.clone(), *item))
}
