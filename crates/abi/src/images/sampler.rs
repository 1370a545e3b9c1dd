//! How coordinates choose pixels.

/// What a coordinate outside the image means. The numbers are those of `CLK_ADDRESS_*`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug, strum::FromRepr)]
pub enum Addressing {
    /// The kernel promises that there is none. One that comes all the same is clamped to the edge.
    #[default]
    None = 0,
    /// The nearest pixel.
    ClampToEdge = 2,
    /// The colour of the border.
    Clamp = 4,
    /// The image is tiled.
    Repeat = 6,
    /// The image is tiled, with every other copy reversed.
    MirroredRepeat = 8,
}

/// A sampler. The default is that of a read without one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub struct Sampler {
    /// Whether coordinates run from 0 to 1, rather than count pixels.
    pub is_normalised: bool,
    /// What lies outside the image.
    pub addressing: Addressing,
    /// Whether neighbouring pixels are blended.
    pub is_linear: bool,
}

const NORMALISED: u64 = 0x01;
const ADDRESSING: u64 = 0x0e;
const LINEAR: u64 = 0x20;
/// The bits of a sampler's number that mean something.
pub const MEANINGFUL_BITS: u64 = NORMALISED | ADDRESSING | LINEAR;

impl Sampler {
    /// Every sampler.
    pub fn all() -> impl Iterator<Item = Sampler> {
        let numbers = 0..=MEANINGFUL_BITS;
        numbers.filter_map(|bits| Some(Sampler::from_bits(bits)).filter(|it| it.bits() == bits))
    }

    /// Reads the `CLK_*` flags of OpenCL C.
    pub fn from_bits(bits: u64) -> Sampler {
        Sampler {
            is_normalised: bits & NORMALISED != 0,
            addressing: Addressing::from_repr((bits & ADDRESSING) as usize).unwrap_or_default(),
            is_linear: bits & LINEAR != 0,
        }
    }

    /// The `CLK_*` flags of OpenCL C.
    pub fn bits(self) -> u64 {
        let flag = |is_set, bit| if is_set { bit } else { 0 };
        flag(self.is_normalised, NORMALISED) | self.addressing as u64 | flag(self.is_linear, LINEAR)
    }
}
