//! The specification's rules for images, written out a second time.

use half::f16;
use lanefold_abi::GuardedBytes;
use lanefold_abi::images::{Addressing, ChannelOrder, ChannelType, Format, Sampler, Shape};
use lanefold_device::{Argument, ImageArgument};

/// An image with gaps after its rows and slices.
pub struct Picture {
    pub bytes: GuardedBytes,
    pub image: ImageArgument,
}

impl Picture {
    /// Its bytes are random, and finite as floats.
    pub fn new(shape: Shape, format: Format, size: [usize; 3]) -> Picture {
        let row_pitch = (size[0] + 3) * format.size();
        let slice_pitch = (size[1] + 1) * row_pitch;
        let mut bytes = GuardedBytes::zeroed(slice_pitch * size[2]).expect("it is small");
        let mut random = fastrand::Rng::with_seed(7);
        for channel in bytes.chunks_mut(format.channel.size()) {
            let value = random.f32() * 4.0 - 2.0;
            match format.channel {
                ChannelType::Float => channel.copy_from_slice(&value.to_le_bytes()),
                ChannelType::Half => channel.copy_from_slice(&f16::from_f32(value).to_le_bytes()),
                _ => random.fill(channel),
            }
        }
        let address = bytes.as_mut_ptr();
        let image =
            ImageArgument { address, shape, format, size, row_pitch, slice_pitch, writable: true };
        Picture { bytes, image }
    }

    pub fn argument(&self) -> Argument {
        Argument::Image(self.image)
    }

    pub fn offset(&self, [x, y, z]: [usize; 3]) -> usize {
        x * self.image.format.size() + y * self.image.row_pitch + z * self.image.slice_pitch
    }

    /// The colour of a pixel, or of the border.
    pub fn texel(&self, at: [i64; 3]) -> [f64; 4] {
        let format = self.image.format;
        if (0..3).any(|axis| !(0..self.image.size[axis] as i64).contains(&at[axis])) {
            use ChannelOrder::*;
            return [0.0, 0.0, 0.0, f64::from(matches!(format.order, R | Rg | Luminance | Depth))];
        }
        decode(format, &self.bytes[self.offset(at.map(|it| it as usize))..][..format.size()])
    }

    pub fn sample(&self, sampler: Sampler, coordinates: [f32; 4]) -> [f64; 4] {
        let size = self.image.size;
        let filtered = |axis: usize| indices(sampler, coordinates[axis], size[axis] as i64);
        let layer = |index: usize| {
            vec![((coordinates[index].round_ties_even() as i64).clamp(0, size[2] as i64 - 1), 1.0)]
        };
        let none = || vec![(0, 1.0)];
        let [xs, ys, zs] = match self.image.shape {
            Shape::Image1d | Shape::Buffer => [filtered(0), none(), none()],
            Shape::Image1dArray => [filtered(0), none(), layer(1)],
            Shape::Image2d => [filtered(0), filtered(1), none()],
            Shape::Image2dArray => [filtered(0), filtered(1), layer(2)],
            Shape::Image3d => [filtered(0), filtered(1), filtered(2)],
        };
        let mut sum = [0.0; 4];
        for &(x, a) in &xs {
            for &(y, b) in &ys {
                for &(z, c) in &zs {
                    let texel = self.texel([x, y, z]);
                    (0..4).for_each(|at| sum[at] += a * b * c * texel[at]);
                }
            }
        }
        sum
    }
}

fn indices(sampler: Sampler, s: f32, size: i64) -> Vec<(i64, f64)> {
    let u = match sampler.addressing {
        Addressing::Repeat => (s - s.floor()) * size as f32,
        Addressing::MirroredRepeat => (s - 2.0 * (0.5 * s).round_ties_even()).abs() * size as f32,
        _ if sampler.is_normalised => s * size as f32,
        _ => s,
    };
    let address = |index: i64| match sampler.addressing {
        Addressing::Clamp => index.clamp(-1, size),
        Addressing::Repeat => index.rem_euclid(size),
        _ => index.clamp(0, size - 1),
    };
    if !sampler.is_linear {
        return vec![(address(u.floor() as i64), 1.0)];
    }
    let (first, share) = ((u - 0.5).floor() as i64, f64::from((u - 0.5) - (u - 0.5).floor()));
    vec![(address(first), 1.0 - share), (address(first + 1), share)]
}

/// The components that the channels hold, and those that they give.
fn letters(order: ChannelOrder) -> (&'static str, &'static str) {
    match order {
        ChannelOrder::R | ChannelOrder::Depth => ("r", "r001"),
        ChannelOrder::A => ("a", "000a"),
        ChannelOrder::Rg => ("rg", "rg01"),
        ChannelOrder::Ra => ("ra", "r00a"),
        ChannelOrder::Rgba | ChannelOrder::Srgba => ("rgba", "rgba"),
        ChannelOrder::Bgra | ChannelOrder::Sbgra => ("bgra", "rgba"),
        ChannelOrder::Argb => ("argb", "rgba"),
        ChannelOrder::Abgr => ("abgr", "rgba"),
        ChannelOrder::Intensity => ("r", "rrrr"),
        ChannelOrder::Luminance => ("r", "rrr1"),
    }
}

fn is_srgb(format: Format, letter: char) -> bool {
    matches!(format.order, ChannelOrder::Srgba | ChannelOrder::Sbgra) && letter != 'a'
}

fn decode(format: Format, pixel: &[u8]) -> [f64; 4] {
    use bytemuck::pod_read_unaligned as read;
    let (stored, given) = letters(format.order);
    let component = |letter: char| {
        let Some(at) = stored.find(letter) else { return f64::from(letter == '1') };
        let bytes = &pixel[at * format.channel.size()..][..format.channel.size()];
        let value = match format.channel {
            ChannelType::Snorm8 => (f64::from(read::<i8>(bytes)) / 127.0).max(-1.0),
            ChannelType::Snorm16 => (f64::from(read::<i16>(bytes)) / 32767.0).max(-1.0),
            ChannelType::Unorm8 => f64::from(read::<u8>(bytes)) / 255.0,
            ChannelType::Unorm16 => f64::from(read::<u16>(bytes)) / 65535.0,
            ChannelType::Signed8 => read::<i8>(bytes).into(),
            ChannelType::Signed16 => read::<i16>(bytes).into(),
            ChannelType::Signed32 => read::<i32>(bytes).into(),
            ChannelType::Unsigned8 => read::<u8>(bytes).into(),
            ChannelType::Unsigned16 => read::<u16>(bytes).into(),
            ChannelType::Unsigned32 => read::<u32>(bytes).into(),
            ChannelType::Half => f16::from_bits(read(bytes)).into(),
            ChannelType::Float => read::<f32>(bytes).into(),
        };
        match is_srgb(format, letter) {
            true if value <= 0.04045 => value / 12.92,
            true => ((value + 0.055) / 1.055).powf(2.4),
            false => value,
        }
    };
    let components: Vec<_> = given.chars().map(component).collect();
    components.try_into().expect("there are four")
}

/// The pixel for a colour, which is given as bits.
pub fn encode(format: Format, colour: [u32; 4]) -> Vec<u8> {
    let channel = |letter: char| {
        let bits = colour["rgba".find(letter).expect("it is a component")];
        let mut value = f32::from_bits(bits);
        if is_srgb(format, letter) {
            value = match f64::from(value) {
                dark @ ..0.0031308 => dark * 12.92,
                light => 1.055 * light.powf(1.0 / 2.4) - 0.055,
            } as f32;
        }
        let scaled = |by: f32| (value * by).round_ties_even();
        let whole = match format.channel {
            ChannelType::Snorm8 => scaled(127.0) as i8 as u32,
            ChannelType::Snorm16 => scaled(32767.0) as i16 as u32,
            ChannelType::Unorm8 => (scaled(255.0) as u8).into(),
            ChannelType::Unorm16 => (scaled(65535.0) as u16).into(),
            ChannelType::Signed8 => (bits as i32).clamp(-128, 127) as u32,
            ChannelType::Signed16 => (bits as i32).clamp(-32768, 32767) as u32,
            ChannelType::Unsigned8 => bits.min(255),
            ChannelType::Unsigned16 => bits.min(65535),
            ChannelType::Half => f16::from_f32(value).to_bits().into(),
            ChannelType::Signed32 | ChannelType::Unsigned32 | ChannelType::Float => bits,
        };
        whole.to_le_bytes().into_iter().take(format.channel.size())
    };
    letters(format.order).0.chars().flat_map(channel).collect()
}
