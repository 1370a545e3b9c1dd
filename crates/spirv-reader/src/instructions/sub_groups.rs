//! The votes, ballots and shuffles of `GroupNonUniform`, and Intel's shuffles and block accesses.

use spirv::{GroupOperation, Op};

use super::groups::{move_lanes, promote, vote};
use crate::binary::Instruction;
use crate::body::Body;
use crate::error::{Result, unsupported};
use crate::types::Type;
use crate::value::Value;

pub fn emit(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    match intel(b, inst)? {
        Some(result) => Ok(Some(result)),
        None => non_uniform(b, inst),
    }
}

fn non_uniform(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    use Op::*;
    let word = Type::int(32);
    let operand = |index: usize| b.value(inst.word(3 + index)?);
    let lane = |index| operand(index).map(|it| b.unsigned(&it, 32));
    let read = |name, from: Value| move_lanes(b, name, &[operand(0)?], &[from.unsigned()]);
    let count = |name, mask: Value| -> Result<Value> {
        Ok(b.resize(&b.call(name, &word, &[mask.unsigned()])?, &b.result_type(inst)?, false))
    };
    let result = match inst.op {
        GroupNonUniformElect => b.is_nonzero(&b.call("sub_group_elect", &word, &[])?),
        GroupNonUniformAll => vote(b, "sub_group_non_uniform_all", &operand(0)?)?,
        GroupNonUniformAny => vote(b, "sub_group_non_uniform_any", &operand(0)?)?,
        GroupNonUniformAllEqual => {
            let x = operand(0)?;
            (0..x.ty.lanes()).try_fold(Value::from_bits(&Type::bool(), 1), |all, at| {
                let args = [promote(b, &b.lane(&x, at), false).unsigned()];
                let equal = b.call("sub_group_non_uniform_all_equal", &word, &args)?;
                Result::Ok(b.binary("and", &all, &b.is_nonzero(&equal)))
            })?
        }
        GroupNonUniformBroadcast => read("sub_group_non_uniform_broadcast", lane(1)?)?,
        GroupNonUniformBroadcastFirst => {
            move_lanes(b, "sub_group_broadcast_first", &[operand(0)?], &[])?
        }
        GroupNonUniformShuffle => read("sub_group_shuffle", lane(1)?)?,
        GroupNonUniformShuffleXor => read("sub_group_shuffle_xor", lane(1)?)?,
        GroupNonUniformShuffleUp => read("sub_group_shuffle_up", lane(1)?)?,
        GroupNonUniformShuffleDown => read("sub_group_shuffle_down", lane(1)?)?,
        GroupNonUniformRotateKHR => {
            let size = match inst.rest(5) {
                [] => b.call("get_max_sub_group_size", &word, &[])?,
                _ => lane(2)?,
            };
            let own = b.call("get_sub_group_local_id", &word, &[])?;
            let first = b.binary("sub", &own, &b.binary("urem", &own, &size));
            let within = b.binary("urem", &b.binary("add", &own, &lane(1)?), &size);
            read("sub_group_shuffle", b.binary("add", &first, &within))?
        }
        GroupNonUniformBallot => {
            b.call("sub_group_ballot", &word.vector(4), &[lane(0)?.signed()])?
        }
        GroupNonUniformInverseBallot => {
            b.is_nonzero(&b.call("sub_group_inverse_ballot", &word, &[operand(0)?.unsigned()])?)
        }
        GroupNonUniformBallotBitExtract => {
            let args = [operand(0)?.unsigned(), lane(1)?.unsigned()];
            b.is_nonzero(&b.call("sub_group_ballot_bit_extract", &word, &args)?)
        }
        GroupNonUniformBallotBitCount => {
            let name = match inst.enumerant(3, GroupOperation::from_u32)? {
                GroupOperation::InclusiveScan => "sub_group_ballot_inclusive_scan",
                GroupOperation::ExclusiveScan => "sub_group_ballot_exclusive_scan",
                _ => "sub_group_ballot_bit_count",
            };
            count(name, operand(1)?)?
        }
        GroupNonUniformBallotFindLSB => count("sub_group_ballot_find_lsb", operand(0)?)?,
        GroupNonUniformBallotFindMSB => count("sub_group_ballot_find_msb", operand(0)?)?,
        _ => return Ok(None),
    };
    match b.is_sub_group(inst.op, inst.word(2)?)? {
        true => Ok(Some(result)),
        false => Err(unsupported(format!("Op{:?} with the scope Workgroup", inst.op))),
    }
}

fn intel(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    Ok(Some(match inst.op {
        Op::SubgroupShuffleINTEL | Op::SubgroupShuffleXorINTEL => {
            let [x, lane] = b.operands(inst)?;
            let suffix = if inst.op == Op::SubgroupShuffleINTEL { "" } else { "_xor" };
            move_lanes(b, &format!("intel_sub_group_shuffle{suffix}"), &[x], &[lane.unsigned()])?
        }
        Op::SubgroupShuffleDownINTEL | Op::SubgroupShuffleUpINTEL => {
            let [first, second, delta] = b.operands(inst)?;
            let way = if inst.op == Op::SubgroupShuffleUpINTEL { "up" } else { "down" };
            move_lanes(
                b,
                &format!("intel_sub_group_shuffle_{way}"),
                &[first, second],
                &[delta.unsigned()],
            )?
        }
        Op::SubgroupBlockReadINTEL => {
            let ([pointer], ty) = (b.operands(inst)?, b.result_type(inst)?);
            b.call(
                &block_name("read", &ty),
                &ty,
                &[pointer.pointing_to_unsigned(ty.scalar(), true)],
            )?
        }
        Op::SubgroupBlockWriteINTEL => {
            let [pointer, x] = b.values(inst, 0)?;
            let pointer = pointer.pointing_to_unsigned(x.ty.scalar(), false);
            b.call(&block_name("write", &x.ty), &Type::void(), &[pointer, x.unsigned()])?
        }
        Op::SubgroupImageBlockReadINTEL => {
            let ([image, at], ty) = (b.operands(inst)?, b.result_type(inst)?);
            b.call(&block_name("read", &ty), &ty, &[image.signed(), at.signed()])?
        }
        Op::SubgroupImageBlockWriteINTEL => {
            let [image, at, x] = b.values(inst, 0)?;
            b.call(
                &block_name("write", &x.ty),
                &Type::void(),
                &[image.signed(), at.signed(), x.unsigned()],
            )?
        }
        _ => return Ok(None),
    }))
}

fn block_name(access: &str, ty: &Type) -> String {
    let element = match ty.bits() {
        8 => "_uc",
        16 => "_us",
        32 => "",
        _ => "_ul",
    };
    format!("intel_sub_group_block_{access}{element}{}", ty.width_suffix())
}
