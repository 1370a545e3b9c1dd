//! Decides how much of a launch is compiled in, by what the kernel's earlier launches were like.
//!
//! Most kernels are always launched in the same way, so the first launch takes all that it sees for
//! constant. What turns out to change is then left to run time, which bounds the compiling.

use lanefold_abi::{Signature, Variant};

use crate::arguments::Argument;

/// Longer loops are not unrolled, so their bounds gain nothing.
const MAX_COMPILED_BOUND: u8 = 16;
/// Further sizes share code with others that round up to the same powers of two.
const MAX_EXACT_SIZES: usize = 8;

/// After this many ways for its buffers to overlap, a kernel assumes nothing of further ones.
const MAX_OVERLAPS: usize = 3;

/// That of one kernel.
#[derive(Default)]
pub(crate) struct LaunchHistory {
    /// The loop bounds that have been small and the same in all launches, once there has been one.
    steady_bounds: Option<Vec<(usize, u8)>>,
    exact_sizes: Vec<[u32; 3]>,
    overlaps: Vec<Vec<Option<u8>>>,
}

impl LaunchHistory {
    pub fn adapt(&mut self, variant: &mut Variant, kernel: &Signature, arguments: &[Argument]) {
        let bounds = (0..arguments.len()).filter(|&index| kernel.params[index].bounds_loop);
        let small: Vec<_> =
            bounds.filter_map(|index| Some((index, small_value(&arguments[index])?))).collect();
        let steady = self.steady_bounds.get_or_insert_with(|| small.clone());
        steady.retain(|bound| small.contains(bound));
        variant.constants.clone_from(steady);

        if !admits(&mut self.overlaps, &variant.alias_classes, MAX_OVERLAPS) {
            variant.alias_classes.clear();
        }
        if !admits(&mut self.exact_sizes, &variant.local_size, MAX_EXACT_SIZES) {
            variant.local_size = variant.local_size.map(u32::next_power_of_two);
            (variant.is_rounded_up, variant.ragged) = (true, true);
        }
    }
}

/// Whether a value is among the first `most` that have been seen.
fn admits<T: Clone + PartialEq>(seen: &mut Vec<T>, value: &T, most: usize) -> bool {
    if !seen.contains(value) && seen.len() < most {
        seen.push(value.clone());
    }
    seen.contains(value)
}

fn small_value(argument: &Argument) -> Option<u8> {
    let Argument::Value(bytes) = argument else { return None };
    let (&low, high) = bytes.split_first()?;
    (low <= MAX_COMPILED_BOUND && high.iter().all(|&byte| byte == 0)).then_some(low)
}
