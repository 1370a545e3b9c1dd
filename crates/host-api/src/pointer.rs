//! The host program's pointers.
//!
//! Only an entry point's shim may make one from a C pointer, so each is null or is what the API's
//! specification demands of that parameter. A count passed to a method must be the one that the
//! specification ties to the pointer.

#![allow(unsafe_code, reason = "this is the border to the host program's memory")]

use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

/// Values to be read during the call.
#[repr(transparent)]
pub struct In<T>(*const T);

/// Room for results, which the caller may decline by passing null.
#[repr(transparent)]
pub struct Out<T>(*mut T);

/// Memory of no particular type, which a command may use after the call.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Debug)]
#[repr(transparent)]
pub struct Address(usize);

// Derived ones would ask the same of `T`.
impl<T> Copy for In<T> {}
impl<T> Copy for Out<T> {}

impl<T> Clone for In<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Clone for Out<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> In<T> {
    /// # Safety
    /// It must be an argument of the entry point that is running.
    pub unsafe fn new(pointer: *const T) -> Self {
        In(pointer)
    }

    /// Whether the caller has given nothing.
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Where the values lie.
    pub fn address(self) -> Address {
        Address::of(self.0)
    }

    /// The values from this one on.
    pub fn at(self, index: usize) -> Self {
        In(self.0.wrapping_add(index))
    }
}

impl<T: Copy> In<T> {
    /// The first value.
    pub fn read(self) -> Option<T> {
        // SAFETY: see the module's comment.
        (!self.is_null()).then(|| unsafe { self.0.read_unaligned() })
    }

    /// A copy of the first `count` values.
    pub fn list(self, count: usize) -> Option<Vec<T>> {
        (!self.is_null()).then(|| (0..count).filter_map(|index| self.at(index).read()).collect())
    }
}

impl In<c_char> {
    /// The bytes before the NUL.
    pub fn length(self) -> Option<usize> {
        // SAFETY: see the module's comment.
        (!self.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.count_bytes())
    }

    /// A copy of those bytes, with any that are not UTF-8 replaced.
    pub fn text(self) -> Option<String> {
        self.address()
            .bytes(self.length()?)
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl<T> Out<T> {
    /// # Safety
    /// As for [`In::new`].
    pub unsafe fn new(pointer: *mut T) -> Self {
        Out(pointer)
    }

    /// Whether the caller has declined.
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// For a parameter that holds a value on entry too.
    pub fn input(self) -> In<T> {
        In(self.0)
    }

    /// For a parameter whose type depends on another.
    pub fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }

    /// Gives the result, unless the caller has declined.
    pub fn set(&self, value: T) {
        self.set_all([value]);
    }

    /// The same for several.
    pub fn set_all(&self, values: impl IntoIterator<Item = T>) {
        if !self.is_null() {
            // SAFETY: see the module's comment.
            let write = |(at, value)| unsafe { self.0.add(at).write_unaligned(value) };
            values.into_iter().enumerate().for_each(write);
        }
    }
}

impl Address {
    /// Where a pointer points.
    pub fn of<T>(pointer: *const T) -> Address {
        Address(pointer.expose_provenance())
    }

    /// Whether it is 0.
    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    /// As an integer.
    pub fn number(self) -> usize {
        self.0
    }

    /// As a pointer.
    pub fn pointer(self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.0)
    }

    /// A later one.
    pub fn plus(self, bytes: usize) -> Address {
        Address(self.0.wrapping_add(bytes))
    }

    /// For a parameter whose type depends on another.
    pub fn to<T>(self) -> In<T> {
        In(self.pointer().cast())
    }

    /// A copy of the first bytes.
    pub fn bytes(self, count: usize) -> Option<Vec<u8>> {
        // SAFETY: see the module's comment.
        let copy = || unsafe { slice::from_raw_parts(self.pointer().cast(), count) }.to_vec();
        (!self.is_null() && isize::try_from(count).is_ok()).then(copy)
    }

    /// Fills a slice from the first bytes, and says whether the address was not null.
    pub fn read_into(self, bytes: &mut [u8]) -> bool {
        if !self.is_null() {
            // SAFETY: see the module's comment.
            bytes.copy_from_slice(unsafe {
                slice::from_raw_parts(self.pointer().cast(), bytes.len())
            });
        }
        !self.is_null()
    }

    /// Overwrites the first bytes, unless the address is null.
    pub fn write(self, bytes: &[u8]) {
        if !self.is_null() {
            // SAFETY: see the module's comment.
            unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), self.pointer().cast(), bytes.len()) };
        }
    }
}
