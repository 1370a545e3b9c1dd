//! What a whole work-group or sub-group does together: votes, broadcasts, reductions, scans and copies.

use spirv::{GroupOperation, Op, StorageClass};

use crate::binary::Instruction;
use crate::body::Body;
use crate::error::{Result, ensure, unsupported};
use crate::mangling::Arg;
use crate::types::{Handle, Kind, Type};
use crate::value::Value;

pub fn emit(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    if let Some(combination) = Combination::of(inst.op) {
        return combination.emit(b, inst).map(Some);
    }
    Ok(Some(match inst.op {
        Op::GroupAll => vote(b, &format!("{}_all", prefix(b, inst, 2)?), &b.value(inst.word(3)?)?)?,
        Op::GroupAny => vote(b, &format!("{}_any", prefix(b, inst, 2)?), &b.value(inst.word(3)?)?)?,
        Op::GroupBroadcast => {
            let [x, from] = b.values(inst, 3)?;
            ensure(from.ty.lanes() <= 3, "a local id has too many dimensions")?;
            let bits = if b.is_sub_group(inst.op, inst.word(2)?)? { 32 } else { 64 };
            let id = (0..from.ty.lanes()).map(|at| b.unsigned(&b.lane(&from, at), bits).unsigned());
            move_lanes(
                b,
                &format!("{}_broadcast", prefix(b, inst, 2)?),
                &[x],
                &id.collect::<Vec<_>>(),
            )?
        }
        Op::GroupAsyncCopy => copy(b, inst)?,
        Op::GroupWaitEvents => {
            ensure_work_group(b, inst, 0)?;
            let [count, events] = b.values(inst, 1)?;
            let events = b.reinterpret(&events, &Type::pointer(0));
            let event = Type::leaf(Kind::Handle(Handle::Event, 0));
            b.call(
                "wait_group_events",
                &Type::void(),
                &[count.signed(), events.pointing_to(&event)],
            )?
        }
        _ => return Ok(None),
    }))
}

/// How the names of OpenCL C start for the scope at a word.
pub fn prefix(b: &Body, inst: Instruction, index: usize) -> Result<&'static str> {
    Ok(if b.is_sub_group(inst.op, inst.word(index)?)? { "sub_group" } else { "work_group" })
}

/// Calls a built-in that takes and yields a truth value as an `int`.
pub fn vote(b: &Body, name: &str, truth: &Value) -> Result<Value> {
    Ok(b.is_nonzero(&b.call(name, &Type::int(32), &[b.unsigned(truth, 32).signed()])?))
}

/// Calls a built-in that yields another work-item's data, for each lane of vectors.
pub fn move_lanes(b: &Body, name: &str, data: &[Value], others: &[Arg]) -> Result<Value> {
    let ty = &data[0].ty;
    b.assemble(ty, |at| {
        let mut args: Vec<_> =
            data.iter().map(|x| promote(b, &b.lane(x, at), false).unsigned()).collect();
        args.extend_from_slice(others);
        Ok(b.resize(&b.call(name, &args[0].value.ty, &args)?, ty.scalar(), false))
    })
}

/// Not every built-in takes truth values and narrow integers.
pub fn promote(b: &Body, x: &Value, is_signed: bool) -> Value {
    if x.ty.is_float() || x.ty.bits() >= 32 {
        x.clone()
    } else {
        b.resize(x, &Type::int(32), is_signed)
    }
}

fn ensure_work_group(b: &Body, inst: Instruction, index: usize) -> Result {
    match b.is_sub_group(inst.op, inst.word(index)?)? {
        true => Err(unsupported(format!("Op{:?} with the scope Subgroup", inst.op))),
        false => Ok(()),
    }
}

fn copy(b: &Body, inst: Instruction) -> Result<Value> {
    ensure_work_group(b, inst, 2)?;
    let [to, from, count, stride, event] = b.values(inst, 3)?;
    let element = b.globals.pointee(&to.ty)?;
    let classes = [to.ty.class()?, from.ty.class()?];
    ensure(
        classes.iter().filter(|&&it| it == StorageClass::Workgroup).count() == 1,
        "one side must be local",
    )?;
    let args = [
        b.at_home(&to, classes[0])?.pointing_to(&element),
        b.at_home(&from, classes[1])?.pointing_to_const(&element),
        b.unsigned(&count, 64).unsigned(),
        b.unsigned(&stride, 64).unsigned(),
        event.signed(),
    ];
    b.call("async_work_group_strided_copy", &b.result_type(inst)?, &args)
}

/// A reduction or a scan.
struct Combination {
    operator: &'static str,
    is_signed: bool,
    /// Whether every work-item takes part, and OpenCL C 2.0 has the operator.
    is_classic: bool,
}

impl Combination {
    fn of(op: Op) -> Option<Combination> {
        use Op::*;
        let (operator, is_signed) = match op {
            GroupIAdd | GroupFAdd | GroupNonUniformIAdd | GroupNonUniformFAdd => ("add", false),
            GroupIMulKHR | GroupFMulKHR | GroupNonUniformIMul | GroupNonUniformFMul => {
                ("mul", false)
            }
            GroupUMin | GroupFMin | GroupNonUniformUMin | GroupNonUniformFMin => ("min", false),
            GroupUMax | GroupFMax | GroupNonUniformUMax | GroupNonUniformFMax => ("max", false),
            GroupSMin | GroupNonUniformSMin => ("min", true),
            GroupSMax | GroupNonUniformSMax => ("max", true),
            GroupBitwiseAndKHR | GroupNonUniformBitwiseAnd => ("and", false),
            GroupLogicalAndKHR | GroupNonUniformLogicalAnd => ("and", false),
            GroupBitwiseOrKHR | GroupNonUniformBitwiseOr => ("or", false),
            GroupLogicalOrKHR | GroupNonUniformLogicalOr => ("or", false),
            GroupBitwiseXorKHR | GroupNonUniformBitwiseXor => ("xor", false),
            GroupLogicalXorKHR | GroupNonUniformLogicalXor => ("xor", false),
            _ => return None,
        };
        Some(Combination { operator, is_signed, is_classic: (GroupIAdd..=GroupSMax).contains(&op) })
    }

    fn emit(&self, b: &Body, inst: Instruction) -> Result<Value> {
        let family = match b.is_sub_group(inst.op, inst.word(2)?)? {
            true if self.is_classic => "sub_group",
            true => "sub_group_non_uniform",
            false => "work_group",
        };
        let (stem, cluster) = match inst.enumerant(3, GroupOperation::from_u32)? {
            GroupOperation::Reduce => (format!("{family}_reduce"), None),
            GroupOperation::InclusiveScan => (format!("{family}_scan_inclusive"), None),
            GroupOperation::ExclusiveScan => (format!("{family}_scan_exclusive"), None),
            GroupOperation::ClusteredReduce if family != "work_group" => {
                let size = b.unsigned(&b.value(inst.word(5)?)?, 32);
                ("sub_group_clustered_reduce".into(), Some(size.unsigned()))
            }
            other => return Err(unsupported(format!("Op{:?} with {other:?}", inst.op))),
        };
        let (name, x) = (format!("{stem}_{}", self.operator), b.value(inst.word(4)?)?);
        b.assemble(&x.ty, |at| {
            let wide = promote(b, &b.lane(&x, at), self.is_signed);
            let args = Vec::from_iter(
                [wide.clone().with_sign(self.is_signed)].into_iter().chain(cluster.clone()),
            );
            let result = b.call(&name, &wide.ty, &args)?;
            match x.ty.scalar().c_name(true) {
                // The identity of a signed minimum or maximum does not survive truncation.
                Some(narrow) if self.is_signed && wide.ty != *x.ty.scalar() => {
                    b.call(&format!("convert_{narrow}_sat"), x.ty.scalar(), &[result.signed()])
                }
                _ => Ok(b.resize(&result, x.ty.scalar(), false)),
            }
        })
    }
}
