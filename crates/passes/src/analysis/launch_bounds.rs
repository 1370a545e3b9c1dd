//! What a kernel says about the groups in which it is launched.

use lanefold_ir::names::metadata::REQUIRED_SIZE;
use lanefold_llvm::Function;

/// The attributes that become PTX's `.reqntid` and `.maxntid`.
const REQUIRED_THREADS: &str = "nvvm.reqntid";
const MAX_THREADS: &str = "nvvm.maxntid";

/// The bounds of a kernel for NVIDIA's GPUs.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct LaunchBounds {
    /// The size of a block in each dimension, if only one is allowed.
    pub required_size: Option<[u64; 3]>,
    /// The most threads in a block. Unless a size is required, they may have any shape.
    pub max_threads: Option<u64>,
    /// The blocks that it wants on a multiprocessor at once.
    pub min_blocks: Option<u64>,
    /// The most registers that it wants for a thread.
    pub max_registers: Option<u64>,
}

impl LaunchBounds {
    /// Reads them. PTX takes only one bound on the size, so `.maxntid` hides OpenCL's.
    pub fn of(kernel: Function) -> LaunchBounds {
        let opencl = required_size(kernel).filter(|_| !kernel.attributes().has(MAX_THREADS));
        let required_size = dimensions(kernel, REQUIRED_THREADS).or(opencl);
        let stated = |attribute| number(kernel, attribute, 0).filter(|&it| it > 0);
        LaunchBounds {
            required_size,
            max_threads: required_size.or(dimensions(kernel, MAX_THREADS)).map(volume),
            min_blocks: stated("nvvm.minctasm"),
            max_registers: stated("nvvm.maxnreg"),
        }
    }

    /// Makes the driver refuse other sizes than the required one. The back end ignores OpenCL's.
    pub fn enforce(&self, kernel: Function) {
        if let (Some([x, y, z]), None) = (self.required_size, dimensions(kernel, REQUIRED_THREADS))
        {
            kernel.attributes().set_text(REQUIRED_THREADS, &format!("{x},{y},{z}"));
        }
    }
}

/// OpenCL's `reqd_work_group_size`.
pub(crate) fn required_size(kernel: Function) -> Option<[u64; 3]> {
    let size: [u64; 3] = kernel.metadata_integers(REQUIRED_SIZE)?.try_into().ok()?;
    (!size.contains(&0)).then_some(size)
}

/// The work-items in a group of this size.
pub(crate) fn volume(size: [u64; 3]) -> u64 {
    size.into_iter().fold(1, u64::saturating_mul)
}

/// One of the numbers in an attribute such as `"1,256"`.
pub(crate) fn number(function: Function, attribute: &str, index: usize) -> Option<u64> {
    function.attributes().text(attribute)?.split(',').nth(index)?.trim().parse().ok()
}

fn dimensions(kernel: Function, attribute: &str) -> Option<[u64; 3]> {
    let size = |axis| number(kernel, attribute, axis);
    Some([size(0)?, size(1).unwrap_or(1), size(2).unwrap_or(1)]).filter(|size| !size.contains(&0))
}
