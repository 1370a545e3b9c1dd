//! The descriptors through which kernels read textures and surfaces.

use std::sync::Arc;

use lanefold_abi::texture::{AddressMode, Axis, Encoding, Texture};
use lanefold_threads::fork::Lazy;
use lanefold_threads::sync::Mutex;

use super::array::{Array, ChannelFormat, ChannelKind, Mipmap, Texel};
use super::programs;
use super::timeline::{self, Completion};
use crate::boundary::Address;
use crate::error::{Error, Result, ensure};

const ADDRESS_MODES: [AddressMode; 4] =
    [AddressMode::Wrap, AddressMode::Clamp, AddressMode::Mirror, AddressMode::Border];

static RETIRED: Lazy<Mutex<Vec<Retired>>> = Lazy::new(Mutex::default);

/// The work that may still read a descriptor which the program has given up, and its levels.
type Retired = (Vec<Arc<Completion>>, Box<[Texture]>);

/// `cudaTextureDesc`. In a filter or a read mode, 1 asks for blending or for floats.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Sampling {
    pub address_modes: [u32; 3],
    pub filter: u32,
    pub read_mode: u32,
    pub is_srgb: i32,
    pub border: [f32; 4],
    pub is_normalised: i32,
    pub anisotropy: u32,
    pub level_filter: u32,
    pub level_bias: f32,
    pub level_range: [f32; 2],
    pub is_trilinear_exact: i32,
    pub is_seamless: i32,
}

/// The memory of a texture.
#[derive(Clone)]
pub struct Resource {
    texel: Texel,
    levels: Vec<Level>,
    is_cubemap: bool,
    /// Linear memory is only fetched from.
    can_blend: bool,
}

#[derive(Clone, Copy)]
struct Level {
    start: Address,
    size: [usize; 3],
    row_pitch: usize,
}

/// Its address is what kernels get.
#[derive(PartialEq)]
pub struct Descriptor(Box<[Texture]>);

impl Resource {
    pub fn of_array(array: &Array) -> Resource {
        Resource {
            texel: array.texel,
            levels: vec![Level::of(array)],
            is_cubemap: array.is_cubemap(),
            can_blend: true,
        }
    }

    pub fn of_mipmap(Mipmap(levels): &Mipmap) -> Resource {
        Resource {
            levels: levels.iter().map(|(_, array)| Level::of(array)).collect(),
            ..Resource::of_array(&levels[0].1)
        }
    }

    /// Programs give the greatest size to mean all that has been allocated.
    pub fn linear(start: Address, format: ChannelFormat, size: usize) -> Result<Resource> {
        let size = size.min(bytes_from(start)?);
        let width = (size / format.texel()?.bytes()).min(i32::MAX as usize);
        Ok(Resource { can_blend: false, ..Resource::pitched(start, format, [width, 1], size)? })
    }

    pub fn pitched(
        start: Address,
        format: ChannelFormat,
        [width, height]: [usize; 2],
        row_pitch: usize,
    ) -> Result<Resource> {
        let texel = format.texel()?;
        let has_size = [width, height].iter().all(|size| (1..=i32::MAX as usize).contains(size));
        let is_aligned = (start.number() | row_pitch).is_multiple_of(texel.channel_bytes as usize);
        ensure(has_size && is_aligned && width * texel.bytes() <= row_pitch, Error::InvalidValue)?;
        let end = row_pitch.saturating_mul(height - 1).saturating_add(width * texel.bytes());
        ensure(end <= bytes_from(start)?, Error::InvalidValue)?;
        let levels = vec![Level { start, size: [width, height, 1], row_pitch }];
        Ok(Resource { texel, levels, is_cubemap: false, can_blend: true })
    }

    pub fn describe(&self, sampling: &Sampling) -> Result<Descriptor> {
        ensure(sampling.filter <= 1 && sampling.read_mode <= 1, Error::InvalidValue)?;
        let normalises = sampling.read_mode == 1 && self.texel.channel_bytes < 4;
        let encoding = match self.texel.kind {
            ChannelKind::Float => Encoding::Float,
            ChannelKind::Signed if normalises => Encoding::SignedNormalised,
            ChannelKind::Unsigned if normalises => Encoding::UnsignedNormalised,
            ChannelKind::Signed => Encoding::Signed,
            ChannelKind::Unsigned => Encoding::Unsigned,
        };
        let (is_linear, gives_floats) =
            (sampling.filter == 1 && self.can_blend, normalises || encoding == Encoding::Float);
        ensure(gives_floats || !is_linear, Error::InvalidFilterSetting)?;
        let has_gamma = sampling.is_srgb != 0 && encoding == Encoding::UnsignedNormalised;
        let blends_faces = sampling.is_seamless != 0 && self.is_cubemap && is_linear;
        ensure(!has_gamma && !blends_faces, Error::NotSupported)?;

        let last_level = (self.levels.len() - 1) as f32;
        let describe_level = |level: &Level| Texture {
            texels: level.start.number() as u64,
            row_pitch: level.row_pitch as u64,
            slice_pitch: level.row_pitch.wrapping_mul(level.size[1]) as u64,
            axes: std::array::from_fn(|at| {
                self.axis(level.size[at], sampling.address_modes[at], sampling)
            }),
            channels: self.texel.channels,
            channel_bytes: self.texel.channel_bytes,
            encoding,
            is_linear: is_linear.into(),
            border: sampling
                .border
                .map(|it| if gives_floats { it.to_bits() } else { it as i64 as u32 }),
            level_bias: sampling.level_bias,
            level_range: sampling
                .level_range
                .map(|it| if it > 0.0 { it.min(last_level) } else { 0.0 }),
            blends_levels: (sampling.level_filter == 1 && gives_floats).into(),
        };
        Ok(Descriptor(self.levels.iter().map(describe_level).collect()))
    }

    /// Programs leave the modes of axes that they do not use unset.
    fn axis(&self, size: usize, mode: u32, sampling: &Sampling) -> Axis {
        let is_normalised = sampling.is_normalised != 0 || self.is_cubemap;
        let applies = |mode: &AddressMode| {
            !self.is_cubemap && (is_normalised || *mode == AddressMode::Border)
        };
        let mode =
            ADDRESS_MODES.get(mode as usize).copied().filter(applies).unwrap_or(AddressMode::Clamp);
        Axis { size: size as i32, scale: if is_normalised { size as f32 } else { 1.0 }, mode }
    }
}

impl Level {
    fn of(array: &Array) -> Level {
        Level { start: array.start, size: array.size(), row_pitch: array.row_bytes() }
    }
}

impl Descriptor {
    pub fn address(&self) -> Address {
        Address::of(self.0.as_ptr())
    }
}

/// A program may destroy a texture right after the launch that uses it.
impl Drop for Descriptor {
    fn drop(&mut self) {
        let (readers, mut retired) = (timeline::all_unfinished(), RETIRED.lock());
        retired.push((readers, std::mem::take(&mut self.0)));
        retired.retain(|(readers, _)| !readers.iter().all(|reader| reader.is_done()));
    }
}

/// The bytes from an address to the end of its allocation.
fn bytes_from(start: Address) -> Result<usize> {
    let region = programs::find_memory(start)?.ok_or(Error::InvalidValue)?;
    Ok(region.end().number() - start.number())
}
