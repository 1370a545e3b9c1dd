//! The allocations of a context that the host program knows by their addresses: shared virtual memory, and Intel's
//! unified shared memory.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use lanefold_device::Allocation;
use lanefold_device::stream::{EventOwner, Refusal, Status};
use lanefold_threads::sync::Mutex;
use opencl_sys::*;

use super::Device;
use crate::boundary::Address;

#[derive(Default)]
pub struct SharedMemory(Mutex<State>);

#[derive(Default)]
struct State {
    allocations: BTreeMap<Address, Entry>,
    /// For each [`UsmKind`], the kernels that may use all allocations of it.
    indirect_users: [Users; 3],
}

struct Entry {
    allocation: Allocation,
    usm: Option<Usm>,
    users: Users,
}

/// What an allocation of unified shared memory was made as. All kinds are the same memory.
#[derive(Clone)]
pub struct Usm {
    pub kind: UsmKind,
    pub device: Option<Arc<Device>>,
    pub flags: cl_mem_alloc_flags_intel,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UsmKind {
    Host,
    Device,
    Shared,
}

/// The allocations that a command may use.
#[derive(Clone, Default)]
pub struct Footprint {
    /// Those that these point into.
    pub pointers: Vec<Address>,
    /// For each [`UsmKind`], whether it may use all of it.
    pub is_indirect: [bool; 3],
}

/// The events of commands, among which are all that have not ended.
#[derive(Default)]
struct Users(Vec<Weak<dyn EventOwner>>);

impl SharedMemory {
    pub fn add(&self, allocation: Allocation, usm: Option<Usm>) -> Address {
        let start = Address::of(allocation.start());
        self.0.lock().allocations.insert(start, Entry { allocation, usm, users: Users::default() });
        start
    }

    pub fn free(&self, start: Address) {
        let entry = self.0.lock().allocations.remove(&start);
        drop(entry);
    }

    /// The bytes from an address to the end of the allocation that it lies in.
    pub fn bytes_from(&self, address: Address) -> Option<usize> {
        let mut state = self.0.lock();
        let (start, entry) = state.around(address)?;
        Some(start.number() + entry.allocation.size() - address.number())
    }

    /// The start and the size of the unified shared memory that an address lies in.
    pub fn usm_around(&self, address: Address) -> Option<(Address, usize, Usm)> {
        let mut state = self.0.lock();
        let (start, entry) = state.around(address)?;
        Some((start, entry.allocation.size(), entry.usm.clone()?))
    }

    /// For a command that has been submitted.
    pub fn note_use(&self, footprint: &Footprint, event: &Weak<dyn EventOwner>) {
        if footprint.pointers.is_empty() && !footprint.is_indirect.contains(&true) {
            return;
        }
        let mut state = self.0.lock();
        for &pointer in &footprint.pointers {
            if let Some((_, Entry { usm: Some(_), users, .. })) = state.around(pointer) {
                users.add(event);
            }
        }
        let of_kinds = state.indirect_users.iter_mut().zip(footprint.is_indirect);
        of_kinds.filter(|(_, is_used)| *is_used).for_each(|(users, _)| users.add(event));
    }

    /// Returns when the commands that may use an allocation have ended, however they do.
    pub fn wait_for_users(&self, start: Address) -> Result<(), Refusal> {
        let state = self.0.lock();
        let Some(Entry { usm: Some(usm), users, .. }) = state.allocations.get(&start) else {
            return Ok(());
        };
        let users = [&users.0[..], &state.indirect_users[usm.kind as usize].0].concat();
        drop(state);
        let owners = users.iter().filter_map(Weak::upgrade);
        let mut pending = owners.filter(|owner| owner.event().status() < Status::Complete);
        pending.try_for_each(|owner| owner.event().wait_unseen())
    }
}

impl State {
    fn around(&mut self, address: Address) -> Option<(Address, &mut Entry)> {
        let (&start, entry) = self.allocations.range_mut(..=address).next_back()?;
        (address < start.plus(entry.allocation.size())).then_some((start, entry))
    }
}

impl Users {
    /// Events that are gone make room, at a cost that is constant for each on average.
    fn add(&mut self, event: &Weak<dyn EventOwner>) {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|user| user.strong_count() > 0);
            self.0.reserve(self.0.len());
        }
        self.0.push(event.clone());
    }
}

impl Footprint {
    pub fn of(pointers: &[Address]) -> Footprint {
        Footprint { pointers: pointers.to_vec(), ..Footprint::default() }
    }

    pub fn add(&mut self, other: &Footprint) {
        self.pointers.extend(&other.pointers);
        self.is_indirect = std::array::from_fn(|at| self.is_indirect[at] || other.is_indirect[at]);
    }
}
