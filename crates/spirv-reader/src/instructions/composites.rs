//! Making vectors, arrays and structs, and taking them apart.

use spirv::Op;

use crate::binary::Instruction;
use crate::body::{Body, Local};
use crate::error::{Result, ensure, invalid};
use crate::types::Type;
use crate::value::{Value, list};

const UNDEFINED_LANE: u32 = u32::MAX;

pub fn emit(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    Ok(Some(match inst.op {
        Op::Undef => Value::undefined(&b.result_type(inst)?),
        Op::CopyObject | Op::ExpectKHR => b.value(inst.word(2)?)?,
        Op::CopyLogical => copy_members(b, &b.value(inst.word(2)?)?, &b.result_type(inst)?)?,
        Op::CompositeExtract => match (b.local(inst.word(2)?), inst.rest(3)) {
            (Some(Local::Dimensions(ty, which)), &[index]) => {
                b.dimension(ty.member(index.into())?, which, index)?
            }
            (_, path) => path
                .iter()
                .try_fold(b.value(inst.word(2)?)?, |it, &at| extract(b, &it, at.into()))?,
        },
        Op::CompositeInsert => {
            let [part, whole] = b.operands(inst)?;
            insert_at(b, &whole, inst.rest(4), part)?
        }
        Op::CompositeConstruct => construct(b, &b.result_type(inst)?, b.all_values(inst.rest(2))?)?,
        Op::VectorExtractDynamic => {
            let [vector, index] = b.operands(inst)?;
            b.emit(vector.ty.scalar(), format_args!("extractelement {vector}, {index}"))
        }
        Op::VectorInsertDynamic => {
            let [vector, element, index] = b.operands(inst)?;
            b.emit(&vector.ty, format_args!("insertelement {vector}, {element}, {index}"))
        }
        Op::VectorShuffle => shuffle(b, &b.result_type(inst)?, b.operands(inst)?, inst.rest(4))?,
        _ => return Ok(None),
    }))
}

fn extract(b: &Body, whole: &Value, index: u64) -> Result<Value> {
    let ty = whole.ty.member(index)?;
    Ok(match whole.ty.lanes() {
        1 => b.emit(ty, format_args!("extractvalue {whole}, {index}")),
        _ => b.lane(whole, index as u32),
    })
}

fn insert(b: &Body, whole: &Value, index: u64, part: &Value) -> Result<Value> {
    ensure(*whole.ty.member(index)? == part.ty, "a member has another type")?;
    let changed = match whole.ty.lanes() {
        1 => b.emit(&whole.ty, format_args!("insertvalue {whole}, {part}, {index}")),
        _ => b.emit(&whole.ty, format_args!("insertelement {whole}, {part}, i32 {index}")),
    };
    b.charge().map(|()| changed)
}

fn insert_at(b: &Body, whole: &Value, path: &[u32], part: Value) -> Result<Value> {
    match *path {
        [] => Ok(part),
        [index] => insert(b, whole, index.into(), &part),
        [index, ref rest @ ..] => {
            let changed = insert_at(b, &extract(b, whole, index.into())?, rest, part)?;
            insert(b, whole, index.into(), &changed)
        }
    }
}

fn construct(b: &Body, ty: &Type, mut parts: Vec<Value>) -> Result<Value> {
    // A vector may be made of shorter ones.
    if ty.lanes() > 1 {
        parts = parts.iter().flat_map(|it| (0..it.ty.lanes()).map(|at| b.lane(it, at))).collect();
    }
    ensure(ty.member_count() == Some(parts.len() as u64), "the members do not fit the type")?;
    parts
        .iter()
        .zip(0..)
        .try_fold(Value::undefined(ty), |whole, (part, at)| insert(b, &whole, at, part))
}

/// To a type of the same shape and another name.
fn copy_members(b: &Body, x: &Value, ty: &Type) -> Result<Value> {
    if x.ty == *ty {
        return Ok(x.clone());
    }
    let count = ty.member_count().ok_or_else(|| invalid("the types do not match"))?;
    (0..count).try_fold(Value::undefined(ty), |whole, at| {
        insert(b, &whole, at, &copy_members(b, &extract(b, x, at)?, ty.member(at)?)?)
    })
}

fn shuffle(b: &Body, ty: &Type, [first, second]: [Value; 2], lanes: &[u32]) -> Result<Value> {
    ensure(lanes.len() == ty.lanes() as usize, "the components do not fit the type")?;
    if first.ty == second.ty {
        let index = |&lane: &u32| {
            if lane == UNDEFINED_LANE { "i32 poison".into() } else { format!("i32 {lane}") }
        };
        let mask = format!("<{} x i32> <{}>", lanes.len(), list(lanes.iter().map(index)));
        return Ok(b.emit(ty, format_args!("shufflevector {first}, {second}, {mask}")));
    }
    b.assemble(ty, |at| match lanes[at as usize] {
        UNDEFINED_LANE => Ok(Value::undefined(ty.scalar())),
        lane if lane < first.ty.lanes() => extract(b, &first, lane.into()),
        lane => extract(b, &second, (lane - first.ty.lanes()).into()),
    })
}
