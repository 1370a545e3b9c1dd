//! The two wrappers between a program and the CPU back end: a kernel around a work-item function, and a
//! loop around the work-group function that the back end makes of it.

use std::mem::offset_of;

use lanefold_abi::group::{FRAME_MARGIN, Group};
use lanefold_abi::{ALIGNMENT, MAX_LANES};
use lanefold_llvm::{Function, Module};

use crate::Error;

/// No work-item waits for another, so a group need only hold the widest tile.
pub(super) const GROUP_SIZE: u32 = MAX_LANES;

/// The object that a work-item function's first parameter refers to.
#[derive(Clone, Copy)]
pub(super) struct Functor {
    bytes: u64,
    alignment: u64,
}

impl Functor {
    pub fn of(item: Function) -> Functor {
        let promise = |name| item.param_attributes(0).number(name).unwrap_or(1);
        Functor { bytes: promise("dereferenceable"), alignment: promise("align") }
    }
}

/// Defines the kernel `name`, which calls `item`.
pub(super) fn add_kernel(
    module: &mut Module,
    name: &str,
    item: &str,
    body: Functor,
) -> Result<(), Error> {
    let numbers = [("$BODY_BYTES", body.bytes), ("$BODY_ALIGNMENT", body.alignment)];
    add(module, include_str!("kernel.ll"), name, &numbers, ("lanefold.item", item))
}

/// Defines the header's `Range` function `name`, which calls `group`.
pub(super) fn add_loop(
    module: &mut Module,
    name: &str,
    group: &str,
    body: Functor,
    frame_bytes: u64,
) -> Result<(), Error> {
    // Even with no frame, inactive lanes may be pointed at it.
    let numbers = [
        ("$BODY_BYTES", body.bytes),
        ("$ALIGNMENT", ALIGNMENT),
        ("$GROUP_BYTES", size_of::<Group>() as u64),
        ("$GROUP_SIZE", GROUP_SIZE.into()),
        ("$FAULT_OFFSET", offset_of!(Group, fault) as u64),
        ("$ROOM_BYTES", frame_bytes + 2 * FRAME_MARGIN),
        ("$MARGIN", FRAME_MARGIN),
    ];
    add(module, include_str!("entry.ll"), name, &numbers, ("lanefold.group", group))
}

/// Links in a wrapper, and makes it the only caller of the function that its `stand_in` stands for.
fn add(
    module: &mut Module,
    template: &str,
    name: &str,
    numbers: &[(&str, u64)],
    (stand_in, wrapped): (&str, &str),
) -> Result<(), Error> {
    let fill = |text: String, (key, number): &(&str, u64)| text.replace(key, &number.to_string());
    let text = numbers.iter().fold(template.replace("$NAME", name), fill);
    Module::parse(text.as_bytes(), name)
        .and_then(|wrapper| module.link(&wrapper))
        .map_err(|cause| Error::Bug(format!("cannot wrap {wrapped}: {cause}")))?;
    let [stand_in, wrapped] =
        [stand_in, wrapped].map(|name| module.function(name).expect("it has been defined"));
    stand_in.merge_into(wrapped.global());
    wrapped.internalize();
    wrapped.attributes().add("alwaysinline");
    Ok(())
}
