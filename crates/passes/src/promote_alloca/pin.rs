//! The home that an author asks for, with `__attribute__((annotate("lanefold.home=HOME")))`.

use std::collections::BTreeSet;

use lanefold_llvm::{Inst, Opcode};

use crate::analysis::private::{Escape, PrivateArray};
use crate::decision::HomeKind;

/// Annotations that start otherwise are for other tools.
const NAMESPACE: &str = "lanefold.";
const KEY: &str = "lanefold.home=";

/// What clang makes of `annotate` on a variable, and at each use of a member that has it.
const ON_VARIABLE: &str = "llvm.var.annotation";
const ON_MEMBER: &str = "llvm.ptr.annotation";

/// Each home under AMD's name, and under NVIDIA's.
const NAMES: [(&str, HomeKind); 5] = [
    ("registers", HomeKind::Registers),
    ("lds", HomeKind::Lds),
    ("shared", HomeKind::Lds),
    ("scratch", HomeKind::Scratch),
    ("local", HomeKind::Scratch),
];

/// The home to which an array is pinned, if any. The error can follow the array's name.
pub(super) fn of(array: &PrivateArray) -> Result<Option<HomeKind>, String> {
    let mut pinned = None;
    for name in array.markers.iter().copied().filter_map(pinned_home) {
        let kind = named(&name).ok_or_else(|| {
            let names = NAMES.map(|(name, _)| name).join(", ");
            format!("is pinned to '{name}', which is none of {names}")
        })?;
        if pinned.replace(kind).is_some_and(|other| other != kind) {
            return Err("is pinned to two homes".into());
        }
    }
    Ok(pinned)
}

/// The annotations that are meant for lanefold but pin nothing, in words that can follow the array's name.
pub(super) fn ignored(array: &PrivateArray) -> BTreeSet<String> {
    let on_variable = array.markers.iter().filter_map(|&it| annotation(it, ON_VARIABLE));
    let on_members = array.derived.iter().filter_map(|&it| annotation(it, ON_MEMBER));
    let texts = on_variable.filter(|text| !text.starts_with(KEY)).chain(on_members);
    let fault = |text: String| match text.starts_with(KEY) {
        true => "has a pin on a member, which is ignored: pin the whole variable".into(),
        false => {
            format!("has the unknown annotation '{text}', which is ignored: a pin is '{KEY}HOME'")
        }
    };
    texts.filter(|text| text.starts_with(NAMESPACE)).map(fault).collect()
}

/// Whether an array that must stay in scratch is pinned elsewhere.
pub(super) fn is_defeated_by(escape: &Escape) -> bool {
    // C++ annotates a generic pointer to the variable.
    let with_users_of_cast = |user: Inst<'_>| -> Vec<String> {
        let calls = if user.opcode() == Opcode::AddrSpaceCast { user.users() } else { vec![user] };
        calls.into_iter().filter_map(pinned_home).collect()
    };
    let mut names = escape.slots.iter().flat_map(|slot| slot.users()).flat_map(with_users_of_cast);
    names.any(|name| named(&name) != Some(HomeKind::Scratch))
}

fn pinned_home(call: Inst) -> Option<String> {
    annotation(call, ON_VARIABLE)?.strip_prefix(KEY).map(String::from)
}

fn annotation(call: Inst, intrinsic: &str) -> Option<String> {
    call.intrinsic_name().filter(|name| name == intrinsic)?;
    call.operand(1).strip_casts().as_variable()?.initializer()?.as_text()
}

fn named(name: &str) -> Option<HomeKind> {
    NAMES.iter().find(|(each, _)| *each == name).map(|&(_, kind)| kind)
}
