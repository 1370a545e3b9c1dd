//! Recognises the image built-ins.

use lanefold_abi::images::Shape;
use lanefold_llvm::{Function, Type, TypeKind};

use crate::mangling;

const RESERVED: &str = "lanefold.image.";

/// A built-in for images or samplers.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum ImageFunction {
    /// What clang calls to make a sampler of a number.
    MakeSampler,
    /// The first argument is an image of this shape.
    On(Shape, ImageOperation),
}

/// What is done with an image.
#[derive(Clone, Copy, PartialEq, Debug)]
#[allow(missing_docs)]
pub enum ImageOperation {
    Read {
        has_sampler: bool,
    },
    Write,
    /// One byte as it is stored. The first coordinate counts bytes.
    ReadByte,
    WriteByte,
    /// The size along one axis of memory.
    Size(usize),
    Sizes,
    ChannelType,
    ChannelOrder,
}

impl ImageFunction {
    /// Renames its declaration, so that no library defines it before a launch has named the formats.
    pub fn reserve(function: Function) {
        function.set_name(&format!("{RESERVED}{}", function.name()));
    }

    /// The meaning of a function that has been [reserved](Self::reserve).
    pub fn reserved(function: Function) -> Option<ImageFunction> {
        ImageFunction::named(function.name().strip_prefix(RESERVED)?, function.value_type())
    }

    /// Whether an image or sampler can have this type. SPIR 1.2 has integers for samplers.
    pub fn is_handle(ty: Type) -> bool {
        ty.address_space().is_some() || is_int(ty)
    }

    /// Overloads of extensions, and IR whose types belie a name, have no meaning and are reported as
    /// undefined.
    pub(super) fn named(symbol: &str, ty: Type) -> Option<ImageFunction> {
        let (params, result) = (ty.params(), ty.return_type());
        if symbol == "__translate_sampler_initializer" {
            let fits = matches!(params[..], [bits] if bits.int_bits().is_some());
            return (fits && Self::is_handle(result)).then_some(ImageFunction::MakeSampler);
        }
        let (name, mangled) = mangling::split(symbol)?;
        let shape = shape_of_first(mangled)?;
        let operation = match name {
            "read_imagef" | "read_imagei" | "read_imageui" | "read_imageh" => {
                ImageOperation::Read { has_sampler: params.len() == 3 }
            }
            "write_imagef" | "write_imagei" | "write_imageui" | "write_imageh" => {
                ImageOperation::Write
            }
            "__lanefold_read_image_byte" => ImageOperation::ReadByte,
            "__lanefold_write_image_byte" => ImageOperation::WriteByte,
            "get_image_width" => ImageOperation::Size(0),
            "get_image_height" => ImageOperation::Size(1),
            "get_image_depth" | "get_image_array_size" => ImageOperation::Size(2),
            "get_image_dim" => ImageOperation::Sizes,
            "get_image_channel_data_type" => ImageOperation::ChannelType,
            "get_image_channel_order" => ImageOperation::ChannelOrder,
            _ => return None,
        };
        let is_position = |ty: Type, may_be_float: bool| {
            let (element, count) = ty.lanes();
            (is_int(element) || (may_be_float && is_float(element, 32)))
                && count as usize >= shape.axes().len()
        };
        let (&image, others) = params.split_first()?;
        let fits = match (operation, others) {
            (ImageOperation::Read { has_sampler: true }, &[sampler, at]) => {
                Self::is_handle(sampler) && is_position(at, true) && is_colour(result)
            }
            (ImageOperation::Read { has_sampler: false }, &[at]) => {
                is_position(at, false) && is_colour(result)
            }
            (ImageOperation::Write, &[at, colour]) => {
                is_position(at, false) && is_colour(colour) && result.is_void()
            }
            (ImageOperation::ReadByte, &[at]) => is_position(at, false) && is_byte(result),
            (ImageOperation::WriteByte, &[at, byte]) => {
                is_position(at, false) && is_byte(byte) && result.is_void()
            }
            (ImageOperation::Read { .. } | ImageOperation::Write, _) | (_, [_, ..]) => false,
            (ImageOperation::ReadByte | ImageOperation::WriteByte, _) => false,
            (ImageOperation::Sizes, []) => !result.is_scalar() && is_int(result.lanes().0),
            (_, []) => result.int_bits().is_some(),
        };
        (fits && Self::is_handle(image)).then_some(ImageFunction::On(shape, operation))
    }
}

/// Reads a mangled type such as `14ocl_image2d_ro`.
fn shape_of_first(params: &str) -> Option<Shape> {
    let (length, rest) = params.split_once("ocl_")?;
    let name = rest.get(..length.parse::<usize>().ok()?.checked_sub("ocl_".len())?)?;
    let bare = ["_ro", "_wo", "_rw"].iter().find_map(|access| name.strip_suffix(access));
    Shape::named(bare.unwrap_or(name))
}

fn is_colour(ty: Type) -> bool {
    let (element, count) = ty.lanes();
    (ty.is_scalar() || count == 4)
        && (is_int(element) || is_float(element, 32) || is_float(element, 16))
}

fn is_byte(ty: Type) -> bool {
    ty.int_bits() == Some(8)
}

fn is_int(ty: Type) -> bool {
    ty.int_bits() == Some(32)
}

fn is_float(ty: Type, bits: u64) -> bool {
    ty.kind() == TypeKind::Float && ty.bits() == bits
}
