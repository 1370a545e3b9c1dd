//! How a pixel lies in memory.

use strum::{EnumIter, IntoEnumIterator};

/// The channels of a pixel. The numbers are OpenCL's, which its API and its language share.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug, EnumIter)]
#[allow(missing_docs)]
pub enum ChannelOrder {
    R = 0x10b0,
    A = 0x10b1,
    Rg = 0x10b2,
    Ra = 0x10b3,
    #[default]
    Rgba = 0x10b5,
    Bgra = 0x10b6,
    Argb = 0x10b7,
    Intensity = 0x10b8,
    Luminance = 0x10b9,
    Depth = 0x10bd,
    Srgba = 0x10c1,
    Sbgra = 0x10c2,
    Abgr = 0x10c3,
}

/// How each channel is stored. The numbers are OpenCL's.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug, EnumIter)]
#[allow(missing_docs)]
pub enum ChannelType {
    Snorm8 = 0x10d0,
    Snorm16 = 0x10d1,
    Unorm8 = 0x10d2,
    Unorm16 = 0x10d3,
    Signed8 = 0x10d7,
    Signed16 = 0x10d8,
    Signed32 = 0x10d9,
    Unsigned8 = 0x10da,
    Unsigned16 = 0x10db,
    Unsigned32 = 0x10dc,
    Half = 0x10dd,
    #[default]
    Float = 0x10de,
}

/// Where the red, green, blue or alpha of a colour comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum Component {
    /// The channel at this position in the pixel.
    Channel(usize),
    Zero,
    One,
}

/// The format of an image.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub struct Format {
    pub order: ChannelOrder,
    pub channel: ChannelType,
}

impl ChannelOrder {
    /// For each channel in memory, the component of a colour that is written to it.
    pub fn stored(self) -> &'static [usize] {
        use ChannelOrder::*;
        match self {
            R | Intensity | Luminance | Depth => &[0],
            A => &[3],
            Rg => &[0, 1],
            Ra => &[0, 3],
            Rgba | Srgba => &[0, 1, 2, 3],
            Bgra | Sbgra => &[2, 1, 0, 3],
            Argb => &[3, 0, 1, 2],
            Abgr => &[3, 2, 1, 0],
        }
    }

    /// The colour that reading a pixel gives.
    pub fn components(self) -> [Component; 4] {
        use Component::*;
        match self {
            ChannelOrder::Intensity => [Channel(0); 4],
            ChannelOrder::Luminance => [Channel(0), Channel(0), Channel(0), One],
            _ => [0, 1, 2, 3].map(|component| {
                let channel = self.stored().iter().position(|&each| each == component);
                channel.map_or(if component == 3 { One } else { Zero }, Channel)
            }),
        }
    }

    /// Whether a component is stored on the sRGB curve, which alpha never is.
    pub fn is_srgb(self, component: usize) -> bool {
        matches!(self, ChannelOrder::Srgba | ChannelOrder::Sbgra) && component < 3
    }
}

impl ChannelType {
    /// Its size in bytes.
    pub fn size(self) -> usize {
        use ChannelType::*;
        match self {
            Snorm8 | Unorm8 | Signed8 | Unsigned8 => 1,
            Snorm16 | Unorm16 | Signed16 | Unsigned16 | Half => 2,
            Signed32 | Unsigned32 | Float => 4,
        }
    }

    /// Whether kernels see integers in it, rather than floats.
    pub fn is_integer(self) -> bool {
        use ChannelType::*;
        matches!(self, Signed8 | Signed16 | Signed32 | Unsigned8 | Unsigned16 | Unsigned32)
    }

    /// Whether it is stored in two's complement.
    pub fn is_signed(self) -> bool {
        use ChannelType::*;
        matches!(self, Snorm8 | Snorm16 | Signed8 | Signed16 | Signed32)
    }

    /// The least and the greatest integer that it stores. In a normalised type the greatest means 1.
    pub fn limits(self) -> [i64; 2] {
        let count = 1 << (8 * self.size());
        if self.is_signed() { [-count / 2, count / 2 - 1] } else { [0, count - 1] }
    }
}

impl Format {
    /// Every format whose order and type OpenCL allows together.
    pub fn all() -> impl Iterator<Item = Format> {
        let of_order = |order| ChannelType::iter().map(move |channel| Format { order, channel });
        ChannelOrder::iter().flat_map(of_order).filter(|format| format.is_valid())
    }

    fn is_valid(self) -> bool {
        use ChannelOrder::*;
        match self.order {
            R | A | Rg | Ra | Rgba => true,
            Bgra | Argb | Abgr => self.channel.size() == 1,
            Intensity | Luminance => !self.channel.is_integer(),
            Depth => matches!(self.channel, ChannelType::Unorm16 | ChannelType::Float),
            Srgba | Sbgra => self.channel == ChannelType::Unorm8,
        }
    }

    /// The bytes of a pixel.
    pub fn size(self) -> usize {
        self.order.stored().len() * self.channel.size()
    }
}
