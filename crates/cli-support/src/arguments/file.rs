//! Buffers that are read from files.

use std::path::Path;

use lanefold_abi::{Items, Param, limits};

use super::{Buffer, npy};

#[derive(Clone, Copy)]
pub(crate) enum FileFormat {
    Npy,
    Raw,
}

impl FileFormat {
    pub fn of(path: &Path) -> Option<FileFormat> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "npy" => Some(FileFormat::Npy),
            "bin" => Some(FileFormat::Raw),
            _ => None,
        }
    }
}

/// Also tells what the file holds, unless that is raw bytes.
pub fn read_file(
    param: &Param,
    path: &str,
    format: FileFormat,
) -> Result<(Buffer, Option<Items>), String> {
    let contents = limits::read_file(path.as_ref(), limits::buffer_bytes())
        .map_err(|cause| format!("cannot read {path}: {cause}"))?;
    let (buffer, items) = match format {
        FileFormat::Npy => {
            let decoded = npy::decode(&contents, param).map_err(|cause| format!("{path} {cause}"));
            decoded.map(|(buffer, items)| (buffer, Some(items)))?
        }
        FileFormat::Raw => {
            let mut buffer = Buffer::zeroed(param, contents.len())?;
            buffer.bytes.copy_from_slice(&contents);
            (buffer, None)
        }
    };
    match param.pointee_size {
        Some(size) if param.is_buffer() && buffer.bytes.len() % size.max(1) != 0 => Err(format!(
            "{path} holds {} bytes, which is not a whole number of elements of {size}",
            buffer.bytes.len()
        )),
        _ => Ok((buffer, items)),
    }
}
