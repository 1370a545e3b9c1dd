//! Reading, writing and asking about images.

use spirv::{ImageOperands, Op};

use crate::binary::Instruction;
use crate::body::{Body, Local};
use crate::error::{Result, invalid, unsupported};
use crate::types::{Handle, Kind, Type};
use crate::value::Value;

/// OpenCL C numbers the same lists from `CLK_SNORM_INT8` and `CLK_R`.
const FIRST_CHANNEL_TYPE: u32 = 0x10d0;
const FIRST_CHANNEL_ORDER: u32 = 0x10b0;

pub fn emit(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    let sampled = || match b.local(inst.word(2)?) {
        Some(Local::SampledImage { image, sampler }) => Ok((image, sampler)),
        _ => Err(invalid("a sampled image is needed")),
    };
    Ok(Some(match inst.op {
        Op::SampledImage => {
            let [image, sampler] = b.operands(inst)?;
            b.define(inst.word(1)?, Local::SampledImage { image, sampler })?;
            Value::none()
        }
        Op::Image => sampled()?.0,
        Op::ImageSampleExplicitLod => {
            let (image, sampler) = sampled()?;
            read(b, inst, image, Some(sampler))?
        }
        Op::ImageRead | Op::ImageFetch => read(b, inst, b.value(inst.word(2)?)?, None)?,
        Op::ImageWrite => {
            let [image, at, colour] = b.values(inst, 0)?;
            let colour = if is_depth(&image)? { b.lane(&colour, 0) } else { colour };
            let (suffix, is_signed) = channel_kind(b, inst, &colour.ty, 3)?;
            let args = [image.signed(), at.signed(), colour.with_sign(is_signed)];
            b.call(&format!("write_image{suffix}"), &Type::void(), &args)?
        }
        Op::ImageQuerySize | Op::ImageQuerySizeLod => sizes(b, inst)?,
        Op::ImageQueryFormat => format(b, inst, "get_image_channel_data_type", FIRST_CHANNEL_TYPE)?,
        Op::ImageQueryOrder => format(b, inst, "get_image_channel_order", FIRST_CHANNEL_ORDER)?,
        _ => return Ok(None),
    }))
}

fn shape(image: &Value) -> Result<&'static str> {
    match image.ty.kind {
        Kind::Handle(Handle::Image { shape, .. }, _) => Ok(shape),
        _ => Err(invalid("an image is needed")),
    }
}

fn is_depth(image: &Value) -> Result<bool> {
    Ok(shape(image)?.ends_with("_depth"))
}

/// The end of the built-in's name, and whether its integers are signed. `index` is that of the image operands.
/// Before version 1.4 nothing tells the sign, but the image's format decides it in any case.
fn channel_kind(
    b: &Body,
    inst: Instruction,
    ty: &Type,
    index: usize,
) -> Result<(&'static str, bool)> {
    let mut operands = ImageOperands::from_bits_retain(inst.word(index).unwrap_or(0));
    if operands.contains(ImageOperands::LOD) && b.globals.number(inst.word(index + 1)?) == Some(0) {
        operands.remove(ImageOperands::LOD);
    }
    let harmless =
        ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND | ImageOperands::NONTEMPORAL;
    if !harmless.contains(operands) {
        return Err(unsupported(format!(
            "Op{:?} with levels of detail, offsets or samples",
            inst.op
        )));
    }
    Ok(match ty.bits() {
        16 if ty.is_float() => ("h", true),
        _ if ty.is_float() => ("f", true),
        _ if operands.contains(ImageOperands::ZERO_EXTEND) => ("ui", false),
        _ => ("i", true),
    })
}

fn read(b: &Body, inst: Instruction, image: Value, sampler: Option<Value>) -> Result<Value> {
    let (ty, at) = (b.result_type(inst)?, b.value(inst.word(3)?)?);
    let name = format!("read_image{}", channel_kind(b, inst, &ty, 4)?.0);
    let pixel = ty.scalar().vector(if is_depth(&image)? { 1 } else { 4 });
    let args: Vec<_> = [image].into_iter().chain(sampler).chain([at]).map(Value::signed).collect();
    let colour = b.call(&name, &pixel, &args)?;
    // Producers differ on whether a depth is a scalar or the first of four.
    if pixel == ty { Ok(colour) } else { b.assemble(&ty, |at| Ok(b.lane(&colour, at))) }
}

fn sizes(b: &Body, inst: Instruction) -> Result<Value> {
    let ([image], ty) = (b.operands(inst)?, b.result_type(inst)?);
    let axes: &[_] = match shape(&image)? {
        "image1d" | "image1d_buffer" => &["width"],
        "image1d_array" => &["width", "array_size"],
        "image2d" | "image2d_depth" => &["width", "height"],
        "image3d" => &["width", "height", "depth"],
        _ => &["width", "height", "array_size"],
    };
    b.assemble(&ty, |at| {
        let axis =
            *axes.get(at as usize).ok_or_else(|| invalid("the result has too many components"))?;
        let result = Type::int(if axis == "array_size" { 64 } else { 32 });
        let size = b.call(&format!("get_image_{axis}"), &result, &[image.clone().signed()])?;
        Ok(b.resize(&size, ty.scalar(), false))
    })
}

fn format(b: &Body, inst: Instruction, name: &str, first: u32) -> Result<Value> {
    let code = b.call(name, &Type::int(32), &b.operands::<1>(inst)?.map(Value::signed))?;
    Ok(b.resize(&b.binary("sub", &code, &Value::int(first)), &b.result_type(inst)?, false))
}
