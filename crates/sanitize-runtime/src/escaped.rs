//! The objects of pointers that the compiler has lost sight of, by their addresses.
//!
//! Only the address comes back from memory. It names the object that it lies in, unless a pointer has
//! escaped with it from outside its own. Where it could be of two objects, it is taken to be of neither.

use std::collections::BTreeMap;
use std::ptr;

use lanefold_abi::NULL_PAGE_BYTES;
use lanefold_abi::group::Object;
use lanefold_threads::sync::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

/// Those of one launch and its descendants.
#[derive(Default)]
pub struct EscapedPointers(Mutex<ObjectTable>);

#[derive(Default)]
struct ObjectTable {
    /// Generated code reads these after the lock is released, so none moves or goes.
    objects: FxHashSet<Box<Object>>,
    /// Objects that do not overlap, by their starts.
    live: BTreeMap<u64, Object>,
    /// The objects of pointers that lay outside them. An address that several have had has none.
    outside: FxHashMap<u64, Option<Object>>,
}

// SAFETY: the names of objects are constants.
unsafe impl Send for ObjectTable {}

impl EscapedPointers {
    pub(crate) fn note(&self, address: u64, object: Object) {
        if object.name.is_null() {
            return;
        }
        let table = &mut *self.0.lock();
        if !holds(&object, address) {
            let owner = table.outside.entry(address).or_insert(Some(object));
            *owner = owner.filter(|&owner| owner == object);
        }
        if object.size > 0 && table.live.get(&object.start) != Some(&object) {
            // What had these addresses was in a call that has returned.
            let end = object.start.saturating_add(object.size);
            while let Some((&start, old)) = table.live.range(..end).next_back()
                && (start >= object.start || holds(old, object.start))
            {
                table.live.remove(&start);
            }
            table.live.insert(object.start, object);
        }
    }

    /// The result lasts as long as the table.
    pub(crate) fn object_of(&self, address: u64) -> *const Object {
        let table = &mut *self.0.lock();
        let before = table.live.range(..=address).next_back().map(|(_, object)| *object);
        let object = match (before.filter(|it| holds(it, address)), table.outside.get(&address)) {
            (Some(object), None) | (None, Some(&Some(object))) => object,
            (None, None) if address < NULL_PAGE_BYTES => Object::NOTHING,
            _ => Object::UNKNOWN,
        };
        if !table.objects.contains(&object) {
            table.objects.insert(Box::new(object));
        }
        ptr::from_ref::<Object>(table.objects.get(&object).expect("it has been inserted"))
    }
}

fn holds(object: &Object, address: u64) -> bool {
    address.wrapping_sub(object.start) < object.size
}
