//! The `OpType` instructions.

use lanefold_ir::space::{CONSTANT, GENERIC, GLOBAL};
use spirv::{AccessQualifier, Decoration, Dim, Op, StorageClass};

use super::globals::{Entity, Globals};
use crate::binary::{Id, Instruction};
use crate::error::{Result, ensure, unsupported};
use crate::types::{Handle, Kind, Type};
use crate::value::{list, quoted};

pub fn declare(globals: &mut Globals, inst: Instruction) -> Result {
    let ty = read(globals, inst)?;
    let id = inst.word(0)?;
    // `OpTypePointer` completes what `OpTypeForwardPointer` began.
    if inst.op == Op::TypePointer
        && let Ok(earlier) = globals.ty(id)
        && matches!(earlier.kind, Kind::Pointer { pointee: None, .. })
        && earlier == ty
    {
        globals.entities.remove(&id);
    }
    globals.define(id, Entity::Type(ty))
}

fn read(globals: &Globals, inst: Instruction) -> Result<Type> {
    let part = |index| globals.ty(inst.word(index)?);
    let parts = |index| inst.rest(index).iter().map(|&id| globals.ty(id)).collect::<Result<_>>();
    let target = globals.settings.target;
    Ok(Type::leaf(match inst.op {
        Op::TypeVoid => Kind::Void,
        Op::TypeBool => Kind::Bool,
        Op::TypeInt => match inst.word(1)? {
            bits @ (8 | 16 | 32 | 64) => Kind::Int(bits),
            bits => return Err(unsupported(format!("OpTypeInt of {bits} bits"))),
        },
        Op::TypeFloat => match *inst.rest(1) {
            [bits @ (16 | 32 | 64)] => Kind::Float(bits),
            _ => return Err(unsupported("OpTypeFloat other than half, float and double")),
        },
        Op::TypeVector => return vector(&part(1)?, inst.word(2)?),
        Op::TypeArray => return part(1)?.array(globals.required_number(inst.word(2)?)?),
        Op::TypeStruct => return record(globals, inst.word(0)?, parts(1)?),
        // Only pointers to it exist.
        Op::TypeOpaque => Kind::Void,
        Op::TypePointer | Op::TypeForwardPointer => {
            let class = inst.enumerant(1, StorageClass::from_u32)?;
            let pointee = (inst.op == Op::TypePointer).then(|| inst.word(2)).transpose()?;
            Kind::Pointer { class, space: target.pointer_space(class)?, pointee }
        }
        Op::TypeFunction => {
            let (result, params): (_, Vec<Type>) = (part(1)?, parts(2)?);
            let returned = Some(&result).filter(|it| !it.is_void());
            params.iter().chain(returned).try_for_each(Type::ensure_storable)?;
            Kind::Function(result, params)
        }
        Op::TypeImage => Kind::Handle(image(inst)?, target.image_space()),
        Op::TypeSampler => Kind::Handle(Handle::Sampler, CONSTANT),
        Op::TypeSampledImage => Kind::SampledImage,
        Op::TypeEvent => Kind::Handle(Handle::Event, GENERIC),
        Op::TypeDeviceEvent => Kind::Handle(Handle::DeviceEvent, GENERIC),
        Op::TypeQueue => Kind::Handle(Handle::Queue, GENERIC),
        Op::TypeReserveId => Kind::Handle(Handle::ReserveId, GENERIC),
        Op::TypePipe => {
            Kind::Handle(Handle::Pipe(inst.enumerant(1, AccessQualifier::from_u32)?), GLOBAL)
        }
        _ => return Err(inst.unsupported()),
    }))
}

fn vector(element: &Type, lanes: u32) -> Result<Type> {
    let is_scalar = matches!(element.kind, Kind::Bool | Kind::Int(_) | Kind::Float(_));
    ensure(is_scalar, "a vector needs scalars")?;
    match lanes {
        2 | 3 | 4 | 8 | 16 => Ok(element.vector(lanes)),
        _ => Err(unsupported(format!("OpTypeVector of {lanes} components"))),
    }
}

fn record(globals: &Globals, id: Id, fields: Vec<Type>) -> Result<Type> {
    let name = globals.annotations.name(id).unwrap_or("struct");
    let name = format!("%{}", quoted(&format!("{name}.{id}")));
    let is_packed = globals.annotations.has(id, Decoration::CPacked);
    globals.output.charge(fields.iter().map(|it| it.text().len()).sum())?;
    let (open, close) = if is_packed { ("<{", "}>") } else { ("{", "}") };
    globals.output.write(&format!("{name} = type {open} {} {close}", list(&fields)))?;
    Type::record(name, fields, is_packed)
}

fn image(inst: Instruction) -> Result<Handle> {
    let dimensions = inst.enumerant(2, Dim::from_u32)?;
    let [is_depth, is_array, is_multisampled] = [3, 4, 5].map(|at| inst.word(at) == Ok(1));
    let shape = match (dimensions, is_array, is_depth) {
        _ if is_multisampled => return Err(unsupported("OpTypeImage with several samples")),
        (Dim::Dim1D, false, false) => "image1d",
        (Dim::Dim1D, true, false) => "image1d_array",
        (Dim::DimBuffer, false, false) => "image1d_buffer",
        (Dim::Dim2D, false, false) => "image2d",
        (Dim::Dim2D, true, false) => "image2d_array",
        (Dim::Dim2D, false, true) => "image2d_depth",
        (Dim::Dim2D, true, true) => "image2d_array_depth",
        (Dim::Dim3D, false, false) => "image3d",
        _ => return Err(unsupported(format!("this OpTypeImage of {dimensions:?}"))),
    };
    let access = match inst.rest(8) {
        [] => AccessQualifier::ReadOnly,
        _ => inst.enumerant(8, AccessQualifier::from_u32)?,
    };
    Ok(Handle::Image { shape, access })
}
