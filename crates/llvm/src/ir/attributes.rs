//! Attributes of functions, calls, parameters and results.

use std::ptr;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMAttributeIndex, LLVMAttributeReturnIndex};

use crate::ffi::raw_text;
use crate::ffi::*;
use crate::{Function, Inst, Type, Value};

/// The attributes at one position of a function or call. A name that LLVM knows, such as
/// `noinline`, means that attribute; any other means a string attribute.
#[derive(Clone, Copy)]
pub struct Attributes<'m> {
    owner: Value<'m>,
    position: LLVMAttributeIndex,
}

macro_rules! attribute_positions {
    ($owner:ident) => {
        impl<'m> $owner<'m> {
            /// The attributes of the function, or of the call as a whole.
            pub fn attributes(self) -> Attributes<'m> {
                Attributes::at(self.value(), LLVMAttributeFunctionIndex)
            }

            /// The attributes of the result.
            pub fn result_attributes(self) -> Attributes<'m> {
                Attributes::at(self.value(), LLVMAttributeReturnIndex)
            }

            /// The attributes of a parameter or argument, counted from 0.
            pub fn param_attributes(self, index: usize) -> Attributes<'m> {
                Attributes::at(self.value(), index as u32 + 1)
            }
        }
    };
}

attribute_positions!(Function);
attribute_positions!(Inst);

/// Calls the variant of an LLVM function that suits the owner.
macro_rules! on_owner {
    ($self:ident, $function:ident | $call:ident $(, $argument:expr)*) => {{
        let variant = if $self.owner.as_function().is_some() { $function } else { $call };
        ffi!(variant($self.owner.raw, $self.position $(, $argument)*))
    }};
}

impl<'m> Attributes<'m> {
    fn at(owner: Value<'m>, position: LLVMAttributeIndex) -> Self {
        assert!(owner.as_inst().is_none_or(Inst::is_call), "{owner} has no attributes");
        Attributes { owner, position }
    }

    fn find(self, name: &str) -> Option<LLVMAttributeRef> {
        let (text, size) = (name.as_ptr().cast(), name.len() as u32);
        let found = match known_kind(name) {
            Some(kind) => {
                on_owner!(self, LLVMGetEnumAttributeAtIndex | LLVMGetCallSiteEnumAttribute, kind)
            }
            None => on_owner!(
                self,
                LLVMGetStringAttributeAtIndex | LLVMGetCallSiteStringAttribute,
                text,
                size
            ),
        };
        (!found.is_null()).then_some(found)
    }

    fn insert(self, attribute: LLVMAttributeRef) {
        on_owner!(self, LLVMAddAttributeAtIndex | LLVMAddCallSiteAttribute, attribute);
    }

    /// Whether the attribute is present.
    pub fn has(self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// The value of a string attribute.
    pub fn text(self, name: &str) -> Option<String> {
        let found = self.find(name).filter(|&found| ffi!(LLVMIsStringAttribute(found)) != 0)?;
        Some(lent_string(|size| ffi!(LLVMGetStringAttributeValue(found, size))))
    }

    /// The value of an attribute such as `align`.
    pub fn number(self, name: &str) -> Option<u64> {
        let found = self.find(name).filter(|&found| ffi!(LLVMIsEnumAttribute(found)) != 0)?;
        Some(ffi!(LLVMGetEnumAttributeValue(found)))
    }

    /// The type of an attribute such as `byval`.
    pub fn ty(self, name: &str) -> Option<Type<'m>> {
        let found = self.find(name).filter(|&found| ffi!(LLVMIsTypeAttribute(found)) != 0)?;
        Some(Type::new(self.owner.module, ffi!(LLVMGetTypeAttributeValue(found))))
    }

    /// Adds an attribute that has no value.
    pub fn add(self, name: &str) {
        if known_kind(name).is_some() { self.set_number(name, 0) } else { self.set_text(name, "") }
    }

    /// Sets a string attribute.
    pub fn set_text(self, name: &str, value: &str) {
        let ((name, length), (value, size)) = (raw_text(name), raw_text(value));
        let (context, length, size) = (self.owner.module.context, length as u32, size as u32);
        self.insert(ffi!(LLVMCreateStringAttribute(context, name, length, value, size)));
    }

    /// Sets an attribute such as `align`.
    pub fn set_number(self, name: &str, value: u64) {
        let kind = known_kind(name).expect("LLVM knows the attribute");
        self.insert(ffi!(LLVMCreateEnumAttribute(self.owner.module.context, kind, value)));
    }

    /// Promises that an integer of up to 64 bits lies in `range`.
    pub fn set_range(self, bits: u32, range: std::ops::Range<u64>) {
        assert!(bits <= 64 && !range.is_empty());
        let (context, kind) = (self.owner.module.context, known_kind("range").unwrap_or_default());
        let (low, high) = (&range.start, &range.end);
        self.insert(ffi!(LLVMCreateConstantRangeAttribute(context, kind, bits, low, high)));
    }

    /// Removes the attribute, if it is present.
    pub fn remove(self, name: &str) {
        let (text, size) = (name.as_ptr().cast(), name.len() as u32);
        match known_kind(name) {
            Some(kind) => self.remove_known(kind),
            None => on_owner!(
                self,
                LLVMRemoveStringAttributeAtIndex | LLVMRemoveCallSiteStringAttribute,
                text,
                size
            ),
        }
    }

    /// Removes every attribute that LLVM knows.
    pub fn clear(self) {
        let known = self.all().into_iter().filter(|&one| ffi!(LLVMIsStringAttribute(one)) == 0);
        known.for_each(|attribute| self.remove_known(ffi!(LLVMGetEnumAttributeKind(attribute))));
    }

    fn remove_known(self, kind: u32) {
        on_owner!(self, LLVMRemoveEnumAttributeAtIndex | LLVMRemoveCallSiteEnumAttribute, kind);
    }

    /// Adds all the attributes of another position.
    pub fn extend(self, other: Attributes<'m>) {
        other.all().into_iter().for_each(|attribute| self.insert(attribute));
    }

    fn all(self) -> Vec<LLVMAttributeRef> {
        let count = on_owner!(self, LLVMGetAttributeCountAtIndex | LLVMGetCallSiteAttributeCount);
        let mut all = vec![ptr::null_mut(); count as usize];
        on_owner!(self, LLVMGetAttributesAtIndex | LLVMGetCallSiteAttributes, all.as_mut_ptr());
        all
    }
}

fn known_kind(name: &str) -> Option<u32> {
    let kind = ffi!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
    (kind != 0).then_some(kind)
}
