//! NumPy's `.npy` files.

use std::io;

use half::f16;
use lanefold_abi::{Items, Layout, Number, Param};
use npyz::{AutoSerialize, DType, Endianness, WriterBuilder};

use super::dtype::{is_row_of, layout_of, number_of};
use super::npy_header::{self, Header};
use super::numbers::load_bits;
use super::{Buffer, advice};

/// The error completes a sentence that starts with the file's name.
pub fn decode(file: &[u8], param: &Param) -> Result<(Buffer, Items), String> {
    if file.starts_with(b"PK") {
        return Err("is an archive of arrays: save one of them with numpy.save".into());
    }
    let (Header { dtype, shape, is_in_fortran_order }, contents) =
        npy_header::split(file).map_err(|cause| format!("is not a .npy file: {cause}"))?;

    if dtype.uses_pickled_array() {
        return Err("holds Python objects".into());
    }
    let size = dtype.num_bytes().ok_or("has elements that are too large")?;
    let length = shape.iter().try_fold(size as u64, |bytes, &extent| bytes.checked_mul(extent));
    if length != Some(contents.len() as u64) {
        return Err(format!(
            "has {} bytes of data, which does not match its header",
            contents.len()
        ));
    }
    let mut buffer = Buffer::zeroed(param, contents.len())?;
    match is_in_fortran_order {
        true => copy_transposed(contents, &mut buffer.bytes, &shape, size),
        false => buffer.bytes.copy_from_slice(contents),
    }
    let admit = |buffer: Buffer, items: Items| {
        let is_all_zeros = buffer.bytes.iter().all(|&byte| byte == 0);
        match items.mismatch_for_struct(param, is_all_zeros) {
            Some(complaint) => Err(format!("{complaint}: {}", Items::NUMPY_ADVICE)),
            None => Ok((buffer, items)),
        }
    };
    let mut items = Items { layout: layout_of(&dtype), shape };
    let DType::Plain(ty) = &dtype else {
        let is_one_element = !param.is_buffer() || param.pointee_size == Some(size);
        return match param.element {
            Some(element) if !is_one_element || !is_row_of(&dtype, element.number) => {
                Err(format!("holds records, not {}", element.number.sized_name()))
            }
            _ if dtype.descr().contains("'>") => Err("holds big-endian records".into()),
            _ => admit(buffer, items),
        };
    };
    let (stored, count) = number_of(ty).ok_or_else(|| advice::on_unknown_dtype(ty))?;
    let size = stored.size();
    if ty.endianness() == Endianness::Big {
        buffer.bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
    }
    let wanted = param.element.map_or(stored, |element| element.number);
    // Integers that differ only in their sign mean the same while their top bit is clear.
    let means_the_same = || {
        !param.has_source_type
            || buffer.bytes.chunks_exact(size).all(|bytes| bytes[size - 1] < 0x80)
    };
    if stored != wanted && !(stored.is_like(wanted) && means_the_same()) {
        return Err(advice::on_other_dtype(stored, count == 2, wanted, &param.type_name));
    }
    let vector = param.element.filter(|_| param.is_buffer());
    if let Some(complaint) = vector.and_then(|it| items.mismatch_for_vector(it)) {
        return Err(format!(
            "{complaint}: pad the rows, or give .ravel() if its numbers are right"
        ));
    }
    items.shape.extend((count > 1).then_some(count as u64));
    items.layout = if size == 1 { Layout::Bytes(1) } else { Layout::Number(stored) };
    let number = if param.has_source_type { wanted } else { stored };
    admit(Buffer { number, shape: items.shape.clone(), ..buffer }, items)
}

/// Brings elements whose first index changes fastest into the order in which the last does.
fn copy_transposed(from: &[u8], to: &mut [u8], shape: &[u64], size: usize) {
    for (position, element) in from.chunks_exact(size.max(1)).enumerate() {
        let move_index = |(rest, target): (u64, u64), &extent: &u64| {
            (rest / extent, target * extent + rest % extent)
        };
        let (_, target) = shape.iter().fold((position as u64, 0), move_index);
        to[target as usize * size..][..size].copy_from_slice(element);
    }
}

pub fn encode(buffer: &Buffer) -> io::Result<Vec<u8>> {
    match buffer.number {
        Number::Char => encode_as(buffer, |bits| bits as i8),
        Number::Uchar => encode_as(buffer, |bits| bits as u8),
        Number::Short => encode_as(buffer, |bits| bits as i16),
        Number::Ushort => encode_as(buffer, |bits| bits as u16),
        Number::Int => encode_as(buffer, |bits| bits as i32),
        Number::Uint => encode_as(buffer, |bits| bits as u32),
        Number::Long => encode_as(buffer, |bits| bits as i64),
        Number::Ulong => encode_as(buffer, |bits| bits),
        Number::Half => encode_as(buffer, |bits| f16::from_bits(bits as u16)),
        Number::Float => encode_as(buffer, |bits| f32::from_bits(bits as u32)),
        Number::Double => encode_as(buffer, f64::from_bits),
    }
}

fn encode_as<T: AutoSerialize>(
    buffer: &Buffer,
    from_bits: impl Fn(u64) -> T,
) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    let options = npyz::WriteOptions::new().default_dtype().shape(&buffer.shape);
    let mut writer = options.writer(&mut file).begin_nd()?;
    writer.extend(buffer.bytes.chunks_exact(size_of::<T>()).map(load_bits).map(from_bits))?;
    writer.finish()?;
    Ok(file)
}
