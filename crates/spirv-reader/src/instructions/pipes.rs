//! Pipes. Clang's functions for them take the same operands as the instructions, in the same order.

use spirv::{AccessQualifier, Op};

use super::groups::prefix;
use crate::binary::Instruction;
use crate::body::Body;
use crate::error::{Result, invalid};
use crate::types::{Handle, Kind, Type};
use crate::value::Value;

pub fn emit(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    let call = |name: &str, result: &Type, from: usize| -> Result<Value> {
        Ok(b.call_symbol(&format!("__{name}"), result, &b.all_values(inst.rest(from))?))
    };
    let ask = |name: &str| call(name, &b.result_type(inst)?, 2);
    let count = |name: &str| match b.value(inst.word(2)?)?.ty.kind {
        Kind::Handle(Handle::Pipe(AccessQualifier::WriteOnly), _) => ask(&format!("{name}_wo")),
        Kind::Handle(Handle::Pipe(_), _) => ask(&format!("{name}_ro")),
        _ => Err(invalid("a pipe is needed")),
    };
    let reserve =
        |name: &str| call(&format!("{}_{name}", prefix(b, inst, 2)?), &b.result_type(inst)?, 3);
    let commit = |name: &str| call(&format!("{}_{name}", prefix(b, inst, 0)?), &Type::void(), 1);
    Ok(Some(match inst.op {
        Op::ReadPipe => ask("read_pipe_2")?,
        Op::WritePipe => ask("write_pipe_2")?,
        Op::ReservedReadPipe => ask("read_pipe_4")?,
        Op::ReservedWritePipe => ask("write_pipe_4")?,
        Op::ReserveReadPipePackets => ask("reserve_read_pipe")?,
        Op::ReserveWritePipePackets => ask("reserve_write_pipe")?,
        Op::CommitReadPipe => call("commit_read_pipe", &Type::void(), 0)?,
        Op::CommitWritePipe => call("commit_write_pipe", &Type::void(), 0)?,
        Op::GroupReserveReadPipePackets => reserve("reserve_read_pipe")?,
        Op::GroupReserveWritePipePackets => reserve("reserve_write_pipe")?,
        Op::GroupCommitReadPipe => commit("commit_read_pipe")?,
        Op::GroupCommitWritePipe => commit("commit_write_pipe")?,
        Op::GetNumPipePackets => count("get_pipe_num_packets")?,
        Op::GetMaxPipePackets => count("get_pipe_max_packets")?,
        Op::IsValidReserveId => b.call(
            "is_valid_reserve_id",
            &Type::bool(),
            &b.operands::<1>(inst)?.map(Value::signed),
        )?,
        _ => return Ok(None),
    }))
}
