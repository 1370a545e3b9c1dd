//! What a sanitized kernel and the run time agree on.

use std::ffi::c_char;

use super::Group;

/// Takes note of a [`SanitizerEvent`]. One that is a fault sets [`Group::fault`], and work-items return when
/// they see that. `item` is the local id, with [`ID_BITS`] for each dimension.
///
/// The last three describe a pointer, where the event has one: its offset in an object, and the size
/// and name of that.
pub type SanitizerCallback = unsafe extern "C" fn(
    group: *mut Group,
    event: SanitizerEvent,
    item: u64,
    site: *const Site,
    number: u64,
    offset: i64,
    size: u64,
    name: *const c_char,
) -> *const Object;

/// The room of one dimension in a work-item's local id.
pub const ID_BITS: u32 = 16;

/// What a work-item reports.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u32)]
pub enum SanitizerEvent {
    /// It was about to read `number` bytes that do not lie within the pointer's object.
    OutOfBoundsRead,
    /// It was about to write such bytes.
    OutOfBoundsWrite,
    /// It was about to read and write them atomically.
    OutOfBoundsUpdate,
    /// It was about to access an address that is no multiple of `number`, as the type requires.
    Misaligned,
    /// It has executed a trap.
    Trap,
    /// It has reached what the source calls unreachable.
    Unreachable,
    /// It is about to wait at a barrier. `number` tells which, and in which iteration of its loops.
    Arrive,
    /// It has passed a barrier.
    Depart,
    /// It calls a warp function as lane `offset`, with the mask `number`. `size` has the active lanes.
    WarpSync,
    /// The pointer, whose address is `number`, goes where the compiler cannot follow it.
    Escape,
    /// The address `number` has come from such a place. The result is its object.
    Recover,
}

/// A buffer, variable or array.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(C)]
pub struct Object {
    /// Its address.
    pub start: u64,
    /// Its size in bytes.
    pub size: u64,
    /// What a message calls it, such as `the buffer 'x'`. It is null for the two constants.
    pub name: *const c_char,
}

impl Object {
    /// That of a pointer whose origin is not known. Every address lies far from its ends.
    pub const UNKNOWN: Object = Object { start: 1 << 63, size: u64::MAX, name: std::ptr::null() };
    /// That of a pointer which is null, or was never set.
    pub const NOTHING: Object = Object { start: 0, size: 0, name: std::ptr::null() };
}

/// A place in the source.
#[repr(C)]
pub struct Site {
    /// The file's name.
    pub file: *const c_char,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, or 0 if unknown.
    pub column: u32,
    /// The call that led here, or null.
    pub caller: *const Site,
}
