//! The extended instructions of `OpenCL.std`. Most are a built-in of OpenCL C under its own name.

use lanefold_ir::space::CONSTANT;
use spirv::{CLOp, Op};

use super::conversions::rounding_suffix;
use crate::binary::Instruction;
use crate::body::Body;
use crate::error::{Result, ensure, unsupported};
use crate::mangling::Arg;
use crate::types::{Kind, Type};
use crate::value::{Value, list};

/// The word at which the operands start, after the set and the number of the instruction.
const OPERANDS: usize = 4;

pub fn emit(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    use CLOp::*;
    if inst.op != Op::ExtInst {
        return Ok(None);
    }
    b.globals.instruction_set(inst.word(2)?)?;
    let (number, ty) = (inst.word(3)?, b.result_type(inst)?);
    let unknown = || unsupported(format!("instruction {number} of OpenCL.std"));
    Ok(Some(match CLOp::from_u32(number).ok_or_else(unknown)? {
        printf => print(b, inst)?,
        prefetch => Value::none(),
        vloadn => load(b, inst, "vload", ty.scalar())?,
        vload_half | vload_halfn => load(b, inst, "vload_half", &half())?,
        vloada_halfn => load(b, inst, "vloada_half", &half())?,
        vstoren => store(b, inst, "vstore", None)?,
        vstore_half | vstore_halfn => store(b, inst, "vstore_half", Some(""))?,
        vstorea_halfn => store(b, inst, "vstorea_half", Some(""))?,
        op @ (vstore_half_r | vstore_halfn_r | vstorea_halfn_r) => {
            let name = if op == vstorea_halfn_r { "vstorea_half" } else { "vstore_half" };
            store(b, inst, name, Some(rounding_suffix(inst.word(OPERANDS + 3)?)?))?
        }
        op => compute(b, op, &ty, b.all_values(inst.rest(OPERANDS))?)?,
    }))
}

fn half() -> Type {
    Type::leaf(Kind::Float(16))
}

fn compute(b: &Body, op: CLOp, ty: &Type, values: Vec<Value>) -> Result<Value> {
    use CLOp::*;
    let spelled = format!("{op:?}");
    let (name, is_signed) = match op {
        fclamp => ("clamp", true),
        fmax_common => ("max", true),
        fmin_common => ("min", true),
        _ => match spelled.strip_prefix("u_") {
            Some(name) => (name, false),
            None => (spelled.strip_prefix("s_").unwrap_or(&spelled), true),
        },
    };
    let count = values.len();
    ensure((1..=3).contains(&count), "it needs one to three operands")?;
    let argument = |(value, position): (Value, usize)| -> Arg {
        match op {
            _ if position < count => value.with_sign(is_signed),
            fract | modf | sincos => value.pointing_to(ty),
            frexp | lgamma_r | remquo => value.pointing_to(&ty.with_scalar(&Type::int(32))),
            nan | shuffle | shuffle2 | s_upsample => value.unsigned(),
            _ => value.with_sign(is_signed),
        }
    };
    b.call(name, ty, &values.into_iter().zip(1..).map(argument).collect::<Vec<_>>())
}

fn load(b: &Body, inst: Instruction, name: &str, element: &Type) -> Result<Value> {
    let ([offset, pointer], ty) = (b.values(inst, OPERANDS)?, b.result_type(inst)?);
    // A single half is always aligned.
    let name = if name == "vloada_half" && ty.lanes() == 1 { "vload_half" } else { name };
    let args = [b.unsigned(&offset, 64).unsigned(), pointer.pointing_to_const(element)];
    b.call(&format!("{name}{}", ty.width_suffix()), &ty, &args)
}

/// With a suffix for the rounding, which may be empty, it stores halves.
fn store(b: &Body, inst: Instruction, name: &str, rounding: Option<&str>) -> Result<Value> {
    let [data, offset, pointer] = b.values(inst, OPERANDS)?;
    let element = if rounding.is_some() { half() } else { data.ty.scalar().clone() };
    let name = format!("{name}{}{}", data.ty.width_suffix(), rounding.unwrap_or_default());
    let args = [data.signed(), b.unsigned(&offset, 64).unsigned(), pointer.pointing_to(&element)];
    b.call(&name, &Type::void(), &args)
}

fn print(b: &Body, inst: Instruction) -> Result<Value> {
    let ([format], pointer) = (b.values(inst, OPERANDS)?, Type::pointer(CONSTANT));
    format.ty.class()?;
    let args = [vec![b.reinterpret(&format, &pointer)], b.all_values(inst.rest(OPERANDS + 1))?];
    b.globals
        .output
        .declare("printf", || format!("declare i32 @printf({pointer}, ...) convergent nounwind"));
    let args = list(args.concat());
    Ok(b.emit(&Type::int(32), format_args!("call i32 ({pointer}, ...) @printf({args})")))
}
