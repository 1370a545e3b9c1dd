//! The objects that a kernel's parameters point to.

use std::ffi::CString;

use lanefold_abi::group::Object;
use lanefold_abi::{ParamKind, Signature};

/// As [`Group::objects`](lanefold_abi::group::Group::objects).
#[derive(Default)]
pub struct ArgumentObjects(Vec<Object>);

// SAFETY: the names of objects are only read.
unsafe impl Send for ArgumentObjects {}
// SAFETY: as above.
unsafe impl Sync for ArgumentObjects {}

/// What messages call the object of each parameter.
pub fn object_names(kernel: &Signature) -> Vec<CString> {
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

impl ArgumentObjects {
    /// `sizes` has one for each parameter, unless its object has no known end. `names` must outlive all use.
    pub fn new(
        names: &[CString],
        sizes: impl Iterator<Item = Option<u64>>,
        dynamic_local_bytes: u64,
    ) -> ArgumentObjects {
        let object = |size, name| Object { start: 0, size, name };
        let of_param = |(size, name): (Option<_>, &CString)| Some(object(size?, name.as_ptr()));
        let of_params = sizes.zip(names).map(|it| of_param(it).unwrap_or(Object::UNKNOWN));
        ArgumentObjects(of_params.chain([object(dynamic_local_bytes, std::ptr::null())]).collect())
    }

    /// The first object.
    pub fn as_ptr(&self) -> *const Object {
        self.0.as_ptr()
    }
}
