//! Texture and surface references. On the device each is a word with the address of a descriptor. On the host it is a
//! struct of settings, which the program may change at any time and which count as they are at a launch.

use lanefold_threads::fork::Lazy;
use lanefold_threads::sync::Mutex;
use rustc_hash::FxHashMap;

use super::array::ChannelFormat;
use super::texture::{Descriptor, Resource, Sampling};
use super::{programs, timeline};
use crate::boundary::{Address, RequiredInput};
use crate::error::{Error, Result};

/// By the addresses of their structs.
static REFERENCES: Lazy<Mutex<FxHashMap<Address, Reference>>> = Lazy::new(Mutex::default);

#[derive(Clone, Copy)]
pub enum ReferenceKind {
    Texture { read_mode: u32 },
    Surface,
}

struct Reference {
    kind: ReferenceKind,
    resource: Option<Resource>,
    /// What its word points to. That outlasts the binding, for the launches that have yet to run.
    descriptor: Option<Descriptor>,
}

/// `textureReference`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Settings {
    is_normalised: i32,
    filter: u32,
    address_modes: [u32; 3],
    format: ChannelFormat,
    is_srgb: i32,
    anisotropy: u32,
    level_filter: u32,
    level_bias: f32,
    level_range: [f32; 2],
}

pub fn register(shadow: Address, kind: ReferenceKind) {
    REFERENCES.lock().insert(shadow, Reference { kind, resource: None, descriptor: None });
}

/// With no resource, it unbinds. Gives `unknown` if the address is not that of a reference.
pub fn bind(shadow: Address, resource: Option<Resource>, unknown: Error) -> Result {
    let mut references = REFERENCES.lock();
    let reference = references.get_mut(&shadow).ok_or(unknown)?;
    reference.resource = resource;
    reference.refresh(shadow)
}

/// Brings the device up to date, before a launch.
pub(super) fn refresh_all() -> Result {
    REFERENCES.lock().iter_mut().try_for_each(|(&shadow, reference)| reference.refresh(shadow))
}

pub(super) fn unbind_all() {
    for reference in REFERENCES.lock().values_mut() {
        (reference.resource, reference.descriptor) = (None, None);
    }
}

impl Reference {
    fn refresh(&mut self, shadow: Address) -> Result {
        let Some(resource) = &self.resource else { return Ok(()) };
        let word = match programs::find_variable(shadow) {
            // No kernel uses it, or its library has been closed.
            Err(Error::InvalidSymbol) => return Ok(()),
            found => found?.0,
        };
        let described = self.sampling(shadow).and_then(|sampling| resource.describe(&sampling));
        let descriptor = described.inspect_err(|_| self.resource = None)?;
        if self.descriptor.as_ref() != Some(&descriptor) {
            // Earlier launches must still see the old one.
            if self.descriptor.is_some() {
                timeline::wait_for(timeline::all_unfinished())?;
            }
            word.write(&self.descriptor.insert(descriptor).address().number().to_ne_bytes());
        }
        Ok(())
    }

    fn sampling(&self, shadow: Address) -> Result<Sampling> {
        let ReferenceKind::Texture { read_mode } = self.kind else {
            return Ok(Sampling::default());
        };
        let Settings {
            is_normalised,
            filter,
            address_modes,
            is_srgb,
            level_filter,
            level_bias,
            level_range,
            ..
        } = shadow.to().get()?;
        let rest = Sampling { read_mode, ..Sampling::default() };
        Ok(Sampling {
            is_normalised,
            filter,
            address_modes,
            is_srgb,
            level_filter,
            level_bias,
            level_range,
            ..rest
        })
    }
}
