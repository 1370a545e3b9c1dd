//! Makes up arguments. Integers are small and buffers large, since any integer may be an index.

use fastrand::Rng;
use lanefold_abi::{NO_OPAQUE_ARGUMENTS, Number, Param, ParamKind, Signature};

use super::{Buffer, Given, numbers};
use crate::failure::Failure;

const MIN_ELEMENTS: usize = 1 << 16;
const ELEMENTS_PER_ITEM: usize = 64;
const LOCAL_BYTES: usize = 4096;

/// Integer parameters are `magnitude`, and the numbers in buffers and structs lie below it.
pub fn make_all(
    kernel: &Signature,
    seed: u64,
    magnitude: u32,
    items: usize,
) -> Result<Vec<Given>, Failure> {
    let (mut random, elements) =
        (Rng::with_seed(seed), items.saturating_mul(ELEMENTS_PER_ITEM).max(MIN_ELEMENTS));
    let make = |param: &Param| match param.kind {
        ParamKind::Value(size) => {
            let mut bytes = vec![0; size];
            match param.element.map(|element| element.number).filter(|number| !number.is_float()) {
                Some(number) => bytes
                    .chunks_exact_mut(number.size())
                    .for_each(|slot| numbers::store_index(number, magnitude as usize, slot)),
                None => fill(param, &mut bytes, &mut random, magnitude),
            }
            Ok(Given::Value(bytes))
        }
        ParamKind::Buffer { .. } => {
            let mut buffer =
                Buffer::zeroed(param, elements.saturating_mul(param.pointee_size.unwrap_or(16)))?;
            fill(param, &mut buffer.bytes, &mut random, magnitude);
            Ok(Given::Buffer(buffer))
        }
        ParamKind::Local => Ok(Given::Local(LOCAL_BYTES)),
        ParamKind::Queue => Ok(Given::Queue(lanefold_device::DeviceQueue::PREFERRED_BYTES)),
        ParamKind::Image { .. } | ParamKind::Sampler => Err(super::NO_IMAGES.to_owned()),
        ParamKind::Pipe | ParamKind::Opaque => Err(NO_OPAQUE_ARGUMENTS.to_owned()),
    };
    let made = kernel.params.iter().map(make).enumerate();
    made.map(|(index, it)| it.map_err(|cause| kernel.complain(index, &cause).into())).collect()
}

/// What has no known type is taken for `int`s.
fn fill(param: &Param, bytes: &mut [u8], random: &mut Rng, magnitude: u32) {
    let number = param.element.map_or(Number::Int, |element| element.number);
    for slot in bytes.chunks_exact_mut(number.size()) {
        match number.is_float() {
            true => numbers::store_float(number, random.f64() * f64::from(magnitude), slot),
            false => numbers::store_index(number, random.u32(..magnitude) as usize, slot),
        }
    }
}
