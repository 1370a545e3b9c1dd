//! A kernel that has been enqueued by another.

use lanefold_abi::images::{Format, Shape};
use lanefold_abi::{Param, ParamKind, Range, Signature};

use crate::arguments::{AlignedBytes, Argument, ImageArgument};

/// A kernel is small if it has fewer groups than this for each thread.
const GROUPS_PER_THREAD: u64 = 4;

pub(super) struct ChildLaunch {
    /// Its position in the program.
    pub kernel: usize,
    pub range: Range,
    pub groups: u64,
    /// A copy of what a block has captured, or of another kernel's arguments.
    pub context: AlignedBytes,
    pub local_bytes: Vec<u64>,
    pub dynamic_local_bytes: Option<u64>,
}

impl ChildLaunch {
    /// How many of the threads it must have to itself.
    pub fn threads_needed(&self, threads: usize) -> usize {
        match self.groups {
            groups if groups <= threads as u64 => (groups as usize).max(1),
            groups if groups < GROUPS_PER_THREAD * threads as u64 => 1,
            _ => threads,
        }
    }

    /// `inherited` are the arguments of the host's launch, whose images the block may have captured.
    pub fn arguments(&self, block: &Signature, inherited: &[Argument]) -> Vec<Argument> {
        if !block.is_block {
            let bytes = |param: &Param| &self.context.as_slice()[param.offset..][..param.size()];
            let argument = |param| Argument::from_bytes(param, bytes(param), |_| None);
            return block.params.iter().map(argument).collect();
        }
        let address = self.context.as_ptr().cast_mut();
        let mut arguments = vec![Argument::Buffer { address, bytes: None, writable: false }];
        arguments.extend(self.local_bytes.iter().copied().map(Argument::Local));
        for param in &block.params[arguments.len()..] {
            if let ParamKind::Image { shape, .. } = param.kind {
                let taken = images(&arguments, shape).count();
                let image = images(inherited, shape).nth(taken);
                arguments.push(Argument::Image(image.unwrap_or_else(|| unreachable_image(shape))));
            }
        }
        arguments
    }
}

fn images(arguments: &[Argument], shape: Shape) -> impl Iterator<Item = ImageArgument> {
    arguments.iter().filter_map(move |argument| match argument {
        Argument::Image(image) if image.shape == shape => Some(*image),
        _ => None,
    })
}

/// Fills a parameter that no handle of this launch names.
fn unreachable_image(shape: Shape) -> ImageArgument {
    let (address, format) = (std::ptr::null_mut(), Format::default());
    let pitch = format.size();
    ImageArgument {
        address,
        shape,
        format,
        size: [1; 3],
        row_pitch: pitch,
        slice_pitch: pitch,
        writable: false,
    }
}
