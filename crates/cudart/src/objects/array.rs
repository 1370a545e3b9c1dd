//! Arrays: the memory of textures and surfaces, whose layout a program cannot see. Here their rows lie end to end.

use std::sync::Arc;

use lanefold_host_api::{Block, Rect};

use super::memory::{self, Kind};
use crate::boundary::{Address, Object};
use crate::error::{Error, Result, ensure};

const LAYERED: u32 = 1;
const CUBEMAP: u32 = 4;
/// These two, and those that allow surfaces and gathers, which any array does here.
const KNOWN_FLAGS: u32 = 0xf;
const CUBE_FACES: usize = 6;

/// `cudaChannelFormatDesc`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct ChannelFormat {
    bits: [i32; 4],
    kind: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChannelKind {
    Signed,
    Unsigned,
    Float,
}

/// A format that textures can have.
#[derive(Clone, Copy)]
pub struct Texel {
    pub kind: ChannelKind,
    pub channels: u32,
    pub channel_bytes: u32,
}

pub struct Array {
    pub start: Address,
    pub format: ChannelFormat,
    pub texel: Texel,
    /// As it was asked for, with 0 for an axis that it lacks. The last may count layers or faces.
    pub extent: [usize; 3],
    pub flags: u32,
    /// Whether it is a level of a mipmap, and goes only with that.
    pub is_level: bool,
}

/// The levels, each with its handle.
pub struct Mipmap(pub Vec<(Address, Arc<Array>)>);

impl Object for Array {}
impl Object for Mipmap {}

impl ChannelFormat {
    /// There must be 1, 2 or 4 channels, all alike.
    pub fn texel(self) -> Result<Texel> {
        let (kind, bits) = match (self.kind, self.bits[0]) {
            (0, bits @ (8 | 16 | 32)) => (ChannelKind::Signed, bits),
            (1, bits @ (8 | 16 | 32)) => (ChannelKind::Unsigned, bits),
            (2, bits @ (16 | 32)) => (ChannelKind::Float, bits),
            _ => return Err(Error::InvalidChannelDescriptor),
        };
        let with = |count| std::array::from_fn(|at| if at < count as usize { bits } else { 0 });
        let channels = [1, 2, 4].into_iter().find(|&count| with(count) == self.bits);
        Ok(Texel {
            kind,
            channels: channels.ok_or(Error::InvalidChannelDescriptor)?,
            channel_bytes: bits as u32 / 8,
        })
    }
}

impl Texel {
    pub fn bytes(self) -> usize {
        (self.channels * self.channel_bytes) as usize
    }
}

impl Array {
    pub fn new(format: ChannelFormat, extent: [usize; 3], flags: u32) -> Result<Array> {
        let (texel, [width, height, depth]) = (format.texel()?, extent);
        let has_shape = match (flags & LAYERED != 0, flags & CUBEMAP != 0) {
            (false, false) => height > 0 || depth == 0,
            (true, false) => depth > 0,
            (false, true) => width == height && depth == CUBE_FACES,
            (true, true) => width == height && depth > 0 && depth % CUBE_FACES == 0,
        };
        // Kernels count rows, slices and the bytes of a row in an `int`.
        let sizes = [width.saturating_mul(texel.bytes()), height.max(1), depth.max(1)];
        let fits = sizes.iter().all(|&size| i32::try_from(size).is_ok());
        ensure(width > 0 && has_shape && fits && flags & !KNOWN_FLAGS == 0, Error::InvalidValue)?;
        let start =
            memory::allocate(sizes.into_iter().fold(1, usize::saturating_mul), Kind::Device)?;
        Ok(Array { start, format, texel, extent, flags, is_level: false })
    }

    /// The next level of a mipmap, unless this is a single texel. Layers and faces keep their number.
    pub fn halved(&self) -> Option<Result<Array>> {
        let axes = if self.flags & (LAYERED | CUBEMAP) == 0 { 3 } else { 2 };
        let mut extent = self.extent;
        extent[..axes].iter_mut().filter(|size| **size > 1).for_each(|size| *size /= 2);
        (extent != self.extent).then(|| Array::new(self.format, extent, self.flags))
    }

    /// Waits for the work that may use it.
    pub fn free(&self) -> Result {
        memory::free(self.start, Kind::is_of_device)
    }

    pub fn is_cubemap(&self) -> bool {
        self.flags & CUBEMAP != 0
    }

    /// The columns, rows and slices, each at least 1.
    pub fn size(&self) -> [usize; 3] {
        self.extent.map(|size| size.max(1))
    }

    pub fn row_bytes(&self) -> usize {
        self.extent[0] * self.texel.bytes()
    }

    /// A box within it, whose rows are counted in bytes.
    pub fn block(&self, origin: [usize; 3], region: [usize; 3]) -> Result<Block> {
        let ([_, rows, slices], row) = (self.size(), self.row_bytes());
        let is_inside =
            (0..3).all(|at| origin[at].saturating_add(region[at]) <= [row, rows, slices][at]);
        let shape = Rect::new(origin, region, [row, row * rows]).filter(|_| is_inside);
        shape.and_then(|shape| Block::new(self.start, shape)).ok_or(Error::InvalidValue)
    }

    /// The start of `size` bytes that go on from one row to the next.
    pub fn run(&self, x: usize, y: usize, size: usize) -> Result<Address> {
        let (row, rows) = (self.row_bytes(), self.size()[1]);
        ensure(x < row && y < rows && size <= row * (rows - y) - x, Error::InvalidValue)?;
        Ok(self.start.plus(y * row + x))
    }
}
