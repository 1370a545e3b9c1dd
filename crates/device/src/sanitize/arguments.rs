//! The objects that a kernel's parameters point to.

use std::ffi::CString;

use lanefold_abi::group::Object;
use lanefold_abi::{ParamKind, Signature};

use crate::Argument;

/// As [`Group::objects`](lanefold_abi::group::Group::objects).
#[derive(Default)]
pub(crate) struct Arguments(Vec<Object>);

// SAFETY: the names of objects are only read.
unsafe impl Send for Arguments {}
// SAFETY: as above.
unsafe impl Sync for Arguments {}

/// What messages call the object of each parameter.
pub(crate) fn names(kernel: &Signature) -> Vec<CString> {
    let name = |index: usize| {
        let kind = match kernel.params[index].kind {
            ParamKind::Buffer { .. } => "buffer",
            ParamKind::Local => "local argument",
            _ => "argument",
        };
        CString::new(format!("the {kind} '{}'", kernel.label(index))).unwrap_or_default()
    };
    (0..kernel.params.len()).map(name).collect()
}

impl Arguments {
    /// A buffer has no end until [`Arguments::set_size`] gives it one. `names` must outlive all use.
    pub fn of(kernel: &Signature, names: &[CString], arguments: &[Argument]) -> Arguments {
        let object = |size, name| Object { start: 0, size, name };
        let own = arguments.iter().zip(names).map(|(argument, name)| match argument {
            Argument::Value(bytes) => object(bytes.len() as u64, name.as_ptr()),
            Argument::Local(bytes) => object(*bytes, name.as_ptr()),
            _ => Object::UNKNOWN,
        });
        let dynamic = object(kernel.dynamic_local_bytes.unwrap_or(0), std::ptr::null());
        Arguments(own.chain([dynamic]).collect())
    }

    pub fn set_size(&mut self, index: usize, names: &[CString], size: u64) {
        if let Some(object) = self.0.get_mut(index) {
            object.size = size;
            object.name = names.get(index).map_or(object.name, |name| name.as_ptr());
        }
    }

    pub fn as_ptr(&self) -> *const Object {
        self.0.as_ptr()
    }
}
