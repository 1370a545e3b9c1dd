//! What a texture or surface object of CUDA and HIP points to. `compiler/library/cpu/textures.cl` has the same layout.
//! Programs only pass the address on, so it may change between releases.

/// One level of a texture. Those of a mipmap follow one another.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Texture {
    /// The address of the first texel.
    pub texels: u64,
    /// The bytes from one row to the next.
    pub row_pitch: u64,
    /// The bytes from one slice, layer or face to the next.
    pub slice_pitch: u64,
    /// Columns, rows, and slices, layers or faces.
    pub axes: [Axis; 3],
    /// 1, 2 or 4.
    pub channels: u32,
    /// 1, 2 or 4.
    pub channel_bytes: u32,
    /// What a channel's bits mean.
    pub encoding: Encoding,
    /// Not 0 if neighbouring texels are blended.
    pub is_linear: u32,
    /// The bits of the result beyond a border.
    pub border: [u32; 4],
    /// What is added to a level of detail.
    pub level_bias: f32,
    /// The least and the greatest level of detail, both of which exist.
    pub level_range: [f32; 2],
    /// Not 0 if neighbouring levels are blended.
    pub blends_levels: u32,
}

/// How a coordinate names a texel.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Axis {
    /// The texels, at least 1.
    pub size: i32,
    /// The texels in one unit of the coordinate.
    pub scale: f32,
    /// What lies beyond the ends.
    pub mode: AddressMode,
}

/// What lies beyond the ends of an axis. The first and the third need normalised coordinates.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum AddressMode {
    Wrap,
    Clamp,
    Mirror,
    Border,
}

/// How a channel of less than 32 bits is widened. Wider ones are read as they are.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Encoding {
    /// With zeros.
    Unsigned,
    /// With its sign.
    Signed,
    /// To a float from 0 to 1.
    UnsignedNormalised,
    /// To a float from -1 to 1.
    SignedNormalised,
    /// From a half to a float.
    Float,
}
