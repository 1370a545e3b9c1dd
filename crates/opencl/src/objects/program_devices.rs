//! The devices of a program.
//!
//! All devices run the same code, so a program has one build. That serves the devices which the last build named,
//! and those of the builds before it for as long as the options have been the same.

use std::iter::successors;
use std::sync::Arc;

use lanefold_threads::sync::Mutex;

use super::{Device, Devices};

pub struct ProgramDevices {
    pub all: Devices,
    /// There are none before the first build.
    targets: Mutex<Option<Targets>>,
}

struct Targets {
    devices: Devices,
    options: String,
}

impl ProgramDevices {
    pub fn new(all: Devices) -> ProgramDevices {
        ProgramDevices { all, targets: Mutex::default() }
    }

    pub fn note_build(&self, devices: &Devices, options: &str) {
        let mut targets = self.targets.lock();
        let kept = targets.iter().filter(|it| it.options == options);
        let all = kept.flat_map(|it| it.devices.as_slice()).chain(devices.as_slice());
        *targets = Some(Targets { devices: all.cloned().collect(), options: options.into() });
    }

    /// Whether the state of the program is that of this device. What serves a device serves its parts.
    pub fn is_target(&self, device: &Arc<Device>) -> bool {
        let targets = self.targets.lock();
        let devices = targets.as_ref().map_or(&self.all, |it| &it.devices);
        let mut lineage = successors(Some(device), |it| Some(&it.partition.as_ref()?.parent));
        lineage.any(|device| devices.contains(device))
    }
}
