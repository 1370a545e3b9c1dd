//! The one platform, its device and the parts of that, with the limits that the driver enforces.

use std::io::stderr;
use std::sync::Arc;

use lanefold_compiler::extensions;
use lanefold_device::topology::{self, ComputeUnit};
use lanefold_host_api::machine;
use lanefold_threads::Confinement;
use lanefold_threads::fork::{self, Lazy};
use opencl_sys::*;

use crate::boundary::{Handle, Object, Result, ensure, heap, object};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Of buffers, sub-buffers and shared virtual memory: that of the widest type.
pub const ALIGNMENT: usize = lanefold_abi::ALIGNMENT as usize;
pub const LOCAL_MEMORY_BYTES: u64 = 512 << 10;
pub const MAX_GROUP_ITEMS: usize = lanefold_abi::limits::GROUP_ITEMS as usize;
/// Of a program-scope variable or a constant buffer. Larger ones work too.
pub const MAX_VARIABLE_BYTES: u64 = 256 << 20;
/// The least that a device of the full profile may offer in one piece.
const MIN_ALLOCATION_BYTES: u64 = 32 << 20;
pub const PREFERRED_GROUP_MULTIPLE: usize = lanefold_abi::PREFERRED_GROUP_MULTIPLE as usize;
pub const QUEUE_PROPERTIES: cl_command_queue_properties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

/// Extensions of the API. Those of the language are the compiler's to list.
const API_EXTENSIONS: &[(&str, cl_version)] = &[
    ("cl_ext_cxx_for_opencl", FIRST_VERSION),
    ("cl_intel_unified_shared_memory", make_version(1, 2, 0)),
    ("cl_khr_command_buffer", make_version(0, 9, 8)),
    ("cl_khr_create_command_queue", FIRST_VERSION),
    ("cl_khr_extended_versioning", FIRST_VERSION),
    ("cl_khr_icd", FIRST_VERSION),
    ("cl_khr_il_program", FIRST_VERSION),
    ("cl_khr_image2d_from_buffer", FIRST_VERSION),
];
const FIRST_VERSION: cl_version = make_version(1, 0, 0);

#[derive(Default)]
pub struct Platform {
    handle: Handle,
}

#[derive(Default)]
pub struct Device {
    /// The root device has none.
    pub partition: Option<Partition>,
    handle: Handle,
}

/// What makes a device a sub-device.
pub struct Partition {
    pub parent: Arc<Device>,
    /// How the parent was divided, as `CL_DEVICE_PARTITION_TYPE` has it.
    pub properties: Vec<cl_device_partition_property>,
    units: Vec<ComputeUnit>,
    confinement: Confinement,
}

object!(Platform, CL_INVALID_PLATFORM);
object!(Device, CL_INVALID_DEVICE);

pub static PLATFORM: Lazy<Arc<Platform>> = Lazy::new(|| {
    lanefold_device::start_logging();
    let platform = everlasting();
    // Later, memory may be short.
    let _: &Device = &DEVICE;
    heap::fill_reserve();
    fork::hold_across(|| Box::new(stderr().lock()));
    platform
});
pub static DEVICE: Lazy<Arc<Device>> = Lazy::new(everlasting);

static ALL_UNITS: Lazy<Vec<ComputeUnit>> = Lazy::new(topology::compute_units);

impl Device {
    pub fn part_of(
        parent: Arc<Device>,
        properties: Vec<cl_device_partition_property>,
        units: Vec<ComputeUnit>,
    ) -> Device {
        let confinement = topology::confinement_to(&units);
        let partition = Some(Partition { parent, properties, units, confinement });
        Device { partition, handle: Handle::default() }
    }

    pub fn units(&self) -> &[ComputeUnit] {
        self.partition.as_ref().map_or_else(|| &*ALL_UNITS, |partition| &partition.units)
    }

    /// How many those are, which takes no look at the machine's topology.
    pub fn unit_count(&self) -> usize {
        self.confinement().map_or_else(lanefold_threads::cores, Confinement::threads)
    }

    /// What keeps the commands of a sub-device to its units.
    pub fn confinement(&self) -> Option<Confinement> {
        self.partition.as_ref().map(|partition| partition.confinement)
    }
}

/// A list of devices, in which none comes twice.
#[derive(Clone, Default)]
pub struct Devices(Vec<Arc<Device>>);

impl Devices {
    pub fn as_slice(&self) -> &[Arc<Device>] {
        &self.0
    }

    pub fn contains(&self, device: &Arc<Device>) -> bool {
        self.0.iter().any(|each| Arc::ptr_eq(each, device))
    }

    #[track_caller]
    pub fn ensure_has(&self, device: &Arc<Device>) -> Result {
        ensure(self.contains(device), CL_INVALID_DEVICE)
    }
}

impl FromIterator<Arc<Device>> for Devices {
    fn from_iter<I: IntoIterator<Item = Arc<Device>>>(all: I) -> Devices {
        let mut devices = Devices::default();
        for device in all {
            if !devices.contains(&device) {
                devices.0.push(device);
            }
        }
        devices
    }
}

pub fn max_allocation() -> u64 {
    (*machine::MEMORY_BYTES / 2).max(MIN_ALLOCATION_BYTES)
}

pub fn extensions() -> impl Iterator<Item = (&'static str, cl_version)> {
    let of_language = extensions::EXTENSIONS.iter().map(|&name| (name, FIRST_VERSION));
    of_language.chain(API_EXTENSIONS.iter().copied())
}

pub fn has_feature(name: &str) -> bool {
    extensions::FEATURES.contains(&name)
}

fn everlasting<T: Object + Default>() -> Arc<T> {
    let object = Arc::<T>::default();
    object.clone().publish().expect("the first handles need little memory");
    object
}
