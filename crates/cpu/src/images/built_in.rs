//! Recognises the image built-ins.

use lanefold_abi::images::Shape;
use lanefold_llvm::{Function, Type, TypeKind};
use lanefold_passes::analysis::mangling;

/// Starts the name of a built-in that waits to be bound, which no library may define meanwhile.
pub const PREFIX: &str = "lanefold.image.";

#[derive(Clone, Copy)]
pub(super) enum BuiltIn {
    /// What clang calls to make a sampler of a number.
    MakeSampler,
    /// The first argument is an image of this shape.
    On(Shape, Operation),
}

#[derive(Clone, Copy)]
pub(super) enum Operation {
    Read {
        has_sampler: bool,
    },
    Write,
    /// The size along one axis of memory.
    Size(usize),
    Sizes,
    ChannelType,
    ChannelOrder,
}

pub fn is_built_in(function: Function) -> bool {
    function.is_declaration() && BuiltIn::parse(&function.name(), function.value_type()).is_some()
}

/// Renames a declaration if it is that of an image built-in.
pub fn reserve(function: Function) {
    if is_built_in(function) {
        function.set_name(&format!("{PREFIX}{}", function.name()));
    }
}

impl BuiltIn {
    /// The meaning of a function that has been [reserved](reserve).
    pub fn of(function: Function) -> Option<BuiltIn> {
        BuiltIn::parse(function.name().strip_prefix(PREFIX)?, function.value_type())
    }

    /// Overloads of extensions, and IR whose types belie a name, have no meaning and are reported as
    /// undefined.
    fn parse(symbol: &str, ty: Type) -> Option<BuiltIn> {
        let (params, result) = (ty.params(), ty.return_type());
        if symbol == "__translate_sampler_initializer" {
            let fits = matches!(params[..], [bits] if bits.int_bits().is_some());
            return (fits && is_handle(result)).then_some(BuiltIn::MakeSampler);
        }
        let (name, mangled) = mangling::split(symbol)?;
        let shape = shape_of_first(mangled)?;
        let operation = match name {
            "read_imagef" | "read_imagei" | "read_imageui" | "read_imageh" => {
                Operation::Read { has_sampler: mangled.contains("ocl_sampler") }
            }
            "write_imagef" | "write_imagei" | "write_imageui" | "write_imageh" => Operation::Write,
            "get_image_width" => Operation::Size(0),
            "get_image_height" => Operation::Size(1),
            "get_image_depth" | "get_image_array_size" => Operation::Size(2),
            "get_image_dim" => Operation::Sizes,
            "get_image_channel_data_type" => Operation::ChannelType,
            "get_image_channel_order" => Operation::ChannelOrder,
            _ => return None,
        };
        let is_position = |ty: Type, may_be_float: bool| {
            let (element, count) = ty.lanes();
            (is_int(element) || (may_be_float && is_float(element, 32)))
                && count as usize >= shape.axes().len()
        };
        let (&image, others) = params.split_first()?;
        let fits = match (operation, others) {
            (Operation::Read { has_sampler: true }, &[sampler, at]) => {
                is_handle(sampler) && is_position(at, true) && is_colour(result)
            }
            (Operation::Read { has_sampler: false }, &[at]) => {
                is_position(at, false) && is_colour(result)
            }
            (Operation::Write, &[at, colour]) => {
                is_position(at, false) && is_colour(colour) && result.is_void()
            }
            (Operation::Read { .. } | Operation::Write, _) | (_, [_, ..]) => false,
            (Operation::Sizes, []) => !result.is_scalar() && is_int(result.lanes().0),
            (_, []) => result.int_bits().is_some(),
        };
        (fits && is_handle(image)).then_some(BuiltIn::On(shape, operation))
    }
}

/// Reads a mangled type such as `14ocl_image2d_ro`.
fn shape_of_first(params: &str) -> Option<Shape> {
    let (length, rest) = params.split_once("ocl_")?;
    let name = rest.get(..length.parse::<usize>().ok()?.checked_sub("ocl_".len())?)?;
    let bare = ["_ro", "_wo", "_rw"].iter().find_map(|access| name.strip_suffix(access));
    Shape::named(bare.unwrap_or(name))
}

/// SPIR 1.2 has integers for samplers.
pub(super) fn is_handle(ty: Type) -> bool {
    ty.address_space().is_some() || is_int(ty)
}

fn is_colour(ty: Type) -> bool {
    let (element, count) = ty.lanes();
    (ty.is_scalar() || count == 4)
        && (is_int(element) || is_float(element, 32) || is_float(element, 16))
}

fn is_int(ty: Type) -> bool {
    ty.int_bits() == Some(32)
}

fn is_float(ty: Type, bits: u64) -> bool {
    ty.kind() == TypeKind::Float && ty.bits() == bits
}
