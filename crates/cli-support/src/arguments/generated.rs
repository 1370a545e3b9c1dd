//! The buffers of `zeros:N`, `iota:N` and `random:N`.

use lanefold_abi::Param;

use super::{Buffer, numbers};

pub fn generate(param: &Param, word: &str, seed: u64) -> Result<Buffer, String> {
    let (pattern, count) = word.split_once(':').unwrap_or_default();
    let ("zeros" | "iota" | "random", Ok(count)) = (pattern, count.parse::<usize>()) else {
        return Err(format!("give a .npy or .bin file, zeros:N, iota:N or random:N, not '{word}'"));
    };
    let size = param.pointee_size.filter(|_| pattern == "zeros" || param.element.is_some());
    let size = size.ok_or_else(|| {
        format!("its elements are not known to be numbers, so give a file, not '{word}'")
    })?;
    let mut buffer = Buffer::zeroed(param, count.saturating_mul(size))?;
    let (number, mut random) = (buffer.number, fastrand::Rng::with_seed(seed));
    for (index, slot) in buffer.bytes.chunks_exact_mut(number.size()).enumerate() {
        match pattern {
            "zeros" => break,
            "iota" => numbers::store_index(number, index, slot),
            _ => numbers::store_random(number, &mut random, slot),
        }
    }
    Ok(buffer)
}
