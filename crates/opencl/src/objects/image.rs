//! How the bytes of a memory object form an image.

use half::f16;
use lanefold_abi::images::{self, ChannelOrder, ChannelType, Format};
use lanefold_device::ImageArgument;
use opencl_sys::*;

use super::{Memory, Rect, blocks};
use crate::boundary::{Address, Result, ensure};

/// The width and height of anything but a 3D image or a 1D image buffer.
pub const MAX_SIDE: usize = 1 << 15;
/// Each side of a 3D image, and the layers of an array.
pub const MAX_SLICES: usize = 1 << 13;
pub const MAX_BUFFER_PIXELS: usize = 1 << 30;

const KINDS: [(cl_mem_object_type, images::Shape); 6] = [
    (CL_MEM_OBJECT_IMAGE1D, images::Shape::Image1d),
    (CL_MEM_OBJECT_IMAGE1D_BUFFER, images::Shape::Buffer),
    (CL_MEM_OBJECT_IMAGE1D_ARRAY, images::Shape::Image1dArray),
    (CL_MEM_OBJECT_IMAGE2D, images::Shape::Image2d),
    (CL_MEM_OBJECT_IMAGE2D_ARRAY, images::Shape::Image2dArray),
    (CL_MEM_OBJECT_IMAGE3D, images::Shape::Image3d),
];

/// Pixels lie in rows and slices, as they do for the host. The layers of an array are slices.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ImageLayout {
    pub shape: images::Shape,
    pub format: Format,
    /// Columns, rows and slices. An axis that the image lacks is 1.
    pub size: [usize; 3],
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

pub fn shape_of(kind: cl_mem_object_type) -> Option<images::Shape> {
    KINDS.into_iter().find(|pair| pair.0 == kind).map(|pair| pair.1)
}

/// The formats that an image of this shape can have, whatever kernels do with it.
pub fn formats(shape: images::Shape) -> impl Iterator<Item = Format> {
    let may_be_depth = shape.dimensions() == 2;
    Format::all().filter(move |format| may_be_depth || format.order != ChannelOrder::Depth)
}

/// A format as a `cl_image_format`.
pub fn numbers(format: Format) -> [cl_uint; 2] {
    [format.order as cl_uint, format.channel as cl_uint]
}

impl ImageLayout {
    /// With no gaps.
    pub fn tight(shape: images::Shape, format: Format, size: [usize; 3]) -> ImageLayout {
        let row_pitch = size[0] * format.size();
        ImageLayout { shape, format, size, row_pitch, slice_pitch: row_pitch * size[1] }
    }

    /// With the host's pitches, of which 0 stands for the least. Fails if they do not fit.
    pub fn with_pitches(self, [row, slice]: [usize; 2]) -> Option<ImageLayout> {
        let chosen = |pitch: usize, least: usize, unit: usize| match pitch {
            0 => Some(least),
            _ => (pitch >= least && pitch.is_multiple_of(unit)).then_some(pitch),
        };
        let row_pitch = chosen(row, self.row_pitch, self.format.size())?;
        let slice = if self.has_slices() { slice } else { 0 };
        let least = row_pitch.checked_mul(self.size[1])?;
        let slice_pitch = chosen(slice, least, row_pitch)?;
        let is_addressable = least / self.format.size() <= ImageArgument::MAX_PIXELS
            && slice_pitch.checked_mul(self.size[2]).is_some();
        is_addressable.then_some(ImageLayout { row_pitch, slice_pitch, ..self })
    }

    pub fn kind(&self) -> cl_mem_object_type {
        KINDS.into_iter().find(|pair| pair.1 == self.shape).expect("all are listed").0
    }

    pub fn has_slices(&self) -> bool {
        self.shape.axes().contains(&2)
    }

    pub fn bytes(&self) -> usize {
        self.slice_pitch * self.size[2]
    }

    /// The bytes of a region that is given in the image's own coordinates, and its extent with the
    /// columns counted in bytes.
    pub fn region(
        &self,
        mut origin: [usize; 3],
        mut extent: [usize; 3],
    ) -> Result<(Rect, [usize; 3])> {
        let size = |at: usize| self.shape.axes().get(at).map_or(1, |&axis| self.size[axis]);
        ensure(
            (0..3).all(|at| origin[at].saturating_add(extent[at]) <= size(at)),
            CL_INVALID_VALUE,
        )?;
        origin[0] *= self.format.size();
        extent[0] *= self.format.size();
        let pitches = self.arrange([self.row_pitch, self.slice_pitch]);
        Ok((blocks::pitched(origin, extent, pitches)?, extent))
    }

    /// The pitches of the second and third coordinates. The second of a 1D array counts slices.
    pub fn arrange(&self, [row, slice]: [usize; 2]) -> [usize; 2] {
        if self.shape == images::Shape::Image1dArray { [row.max(slice), 0] } else { [row, slice] }
    }

    /// For a kernel. Whether that may write there has been checked when the argument was set.
    pub fn argument(self, memory: &Memory) -> ImageArgument {
        let ImageLayout { shape, format, size, row_pitch, slice_pitch } = self;
        let address = memory.start.pointer().cast();
        ImageArgument { address, shape, format, size, row_pitch, slice_pitch, writable: true }
    }

    /// The pixel for the host's colour: one float for a depth, and otherwise four floats or integers.
    pub fn pixel(&self, colour: Address) -> Option<Vec<u8>> {
        let Format { order, channel } = self.format;
        let colour = colour.to::<u32>().list(if order == ChannelOrder::Depth { 1 } else { 4 })?;
        let bytes = |&component: &usize| {
            let stored = encode(channel, colour[component], order.is_srgb(component));
            stored.to_le_bytes().into_iter().take(channel.size())
        };
        Some(order.stored().iter().flat_map(bytes).collect())
    }
}

/// Converts as a kernel's write does. `bits` are those of a float or an integer, as fits the type.
fn encode(ty: ChannelType, bits: u32, is_srgb: bool) -> i64 {
    let ([least, greatest], value) = (ty.limits(), f32::from_bits(bits));
    let whole = match ty {
        ChannelType::Float => return bits.into(),
        ChannelType::Half => return f16::from_f32(value).to_bits().into(),
        _ if ty.is_integer() && ty.is_signed() => bits.cast_signed().into(),
        _ if ty.is_integer() => bits.into(),
        _ => {
            let value = match value {
                _ if !is_srgb => value,
                ..0.003_130_8 => 12.92 * value,
                _ => 1.055 * value.powf(1.0 / 2.4) - 0.055,
            };
            (value * greatest as f32).round_ties_even() as i64
        }
    };
    whole.clamp(least, greatest)
}
