//! A kernel's arguments, as a command line gives them.

mod advice;
mod dtype;
mod file;
mod generated;
pub(crate) mod npy;
mod npy_header;
pub mod numbers;
mod setting;
mod words;

use lanefold_abi::{Element, GuardedBytes, Number, Param, limits};

pub(crate) use file::FileFormat;
pub use setting::read_setting;
pub(crate) use words::split_dynamic_size;
pub use words::{HELP, NO_IMAGES, read_all};

/// What was given for one parameter.
pub enum Given {
    /// The bytes of a value.
    Value(Vec<u8>),
    /// Global or constant memory.
    Buffer(Buffer),
    /// This many bytes of work-group memory.
    Local(usize),
    /// A queue on the device, of this many bytes.
    Queue(usize),
}

/// Memory for a pointer.
pub struct Buffer {
    /// The contents.
    pub bytes: GuardedBytes,
    /// What it is shown and saved as: bytes, where it holds structs.
    pub number: Number,
    /// Its dimensions in a `.npy` file, counted in numbers.
    pub shape: Vec<u64>,
}

impl Given {
    /// The buffer, if it is one.
    pub fn buffer(&self) -> Option<&Buffer> {
        if let Given::Buffer(buffer) = self { Some(buffer) } else { None }
    }
}

impl Buffer {
    /// A row for each of the parameter's elements.
    pub fn zeroed(param: &Param, length: usize) -> Result<Buffer, String> {
        let most = limits::buffer_bytes();
        if length as u64 > most {
            return Err(format!("cannot allocate {length} bytes: this machine has {most}"));
        }
        let bytes = GuardedBytes::zeroed(length)
            .ok_or_else(|| format!("cannot allocate {length} bytes"))?;
        let element = param.element.unwrap_or(Element { number: Number::Uchar, count: 1 });
        let (number, row) = (element.number, element.stored_count());
        let rows = (length / number.size() / row) as u64;
        let shape = if row == 1 { vec![rows] } else { vec![rows, row as u64] };
        Ok(Buffer { bytes, number, shape })
    }
}
