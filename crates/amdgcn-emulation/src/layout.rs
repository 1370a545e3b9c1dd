//! The address of each LDS variable, and how much LDS a kernel has.

use lanefold_abi::Lds;
use lanefold_llvm::Function;
use lanefold_passes::analysis::frame::{align_up, lay_out_around};
use lanefold_passes::analysis::local::{Local, Storage};
use lanefold_passes::{Diagnostic, Processor};
use rustc_hash::FxHashMap;

/// Where the LDS variables of a kernel lie.
pub struct LdsLayout {
    /// What a launch must know.
    pub lds: Lds,
    /// By the variable's name.
    pub(super) addresses: FxHashMap<String, u64>,
    pub(super) processor: &'static Processor,
}

impl LdsLayout {
    /// Variables that `lower-lds` has placed stay where they are, and get no more room than the kernel
    /// states. Others are placed here, as the back end would place them.
    pub(super) fn of(kernel: Function, processor: &'static Processor) -> Result<Self, Diagnostic> {
        let locals: Vec<_> =
            kernel.module().variables().into_iter().filter_map(Local::of).collect();
        let stated = kernel.attributes().text("amdgpu-lds-size").unwrap_or_default();
        let reserved: u64 =
            stated.split(',').next().and_then(|bytes| bytes.trim().parse().ok()).unwrap_or(0);
        let of_kind = |storage| locals.iter().filter(move |local| local.storage == storage);
        let items: Vec<_> = of_kind(Storage::Static).map(|local| local.item).collect();
        let frame = lay_out_around(&items, std::slice::from_ref(&(0..reserved)));
        let alignment = of_kind(Storage::Dynamic).map(|local| local.item.alignment).max();
        let dynamic = align_up(frame.size, alignment.unwrap_or(1));

        let (mut offsets, mut addresses) = (frame.offsets.iter(), FxHashMap::default());
        for (local, number) in locals.iter().zip(0..) {
            if local.variable.name().is_empty() {
                local.variable.set_name(&format!("lanefold.lds.{number}"));
            }
            let name = local.variable.name();
            let address = match local.storage {
                Storage::Placed(address) => address,
                Storage::Static => *offsets.next().expect("each has been laid out"),
                Storage::Dynamic => dynamic,
                Storage::Foreign => {
                    return Err(Diagnostic::error(format!(
                        "the LDS variable '{name}' has an initial value"
                    )));
                }
            };
            addresses.insert(name, address);
        }
        let has_dynamic = stated.contains(',')
            || locals.iter().any(|local| local.item.size == 0 || local.storage == Storage::Dynamic);
        let lds = Lds { static_bytes: dynamic, has_dynamic, limit: processor.lds_bytes };
        if lds.static_bytes > lds.limit {
            let (limit, name) = (lds.limit, kernel.name());
            let message =
                format!("local memory ({dynamic}) exceeds limit ({limit}) in function '{name}'");
            return Err(Diagnostic::error(message).within(kernel));
        }
        Ok(LdsLayout { lds, addresses, processor })
    }
}
