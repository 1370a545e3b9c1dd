//! The three functions of SPIR 2.0 blocks, and the origins that a block may have.

use lanefold_llvm::{Function, Inst, Opcode, Value};

use crate::analysis::phi_web::{PhiWeb, base_and_offset, original, pointer_copy_of};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    /// Makes a block of a function, and a context's size, alignment and address.
    Bind,
    GetInvoke,
    GetContext,
}

impl Operation {
    pub fn of_function(function: Function) -> Option<Operation> {
        match function.name().as_str() {
            "spir_block_bind" => Some(Operation::Bind),
            "spir_get_block_invoke" => Some(Operation::GetInvoke),
            "spir_get_block_context" => Some(Operation::GetContext),
            _ => None,
        }
    }

    /// The operation that a value is a well-formed call of.
    pub fn of(value: Value) -> Option<Operation> {
        let call = value.as_inst()?;
        let operation = Operation::of_function(call.callee()?)?;
        let is_integer = |value: Value| value.ty().int_bits().is_some();
        let arguments_fit = match (operation, &call.args()[..]) {
            (Operation::Bind, &[function, size, alignment, context]) => {
                [function, context].into_iter().all(is_pointer)
                    && [size, alignment].into_iter().all(is_integer)
            }
            (Operation::GetInvoke | Operation::GetContext, &[block]) => is_pointer(block),
            _ => false,
        };
        (arguments_fit && is_pointer(value)).then_some(operation)
    }
}

pub fn is_pointer(value: Value) -> bool {
    value.ty().address_space().is_some()
}

/// The block of which a value is a copy.
pub fn block_copy_of(value: Value<'_>) -> Option<Value<'_>> {
    let is_frozen = value.operation() == Some(Opcode::Freeze);
    is_frozen.then(|| value.operand(0)).or_else(|| pointer_copy_of(value))
}

/// The same, where a block's function counts as the block: both have the same origins.
pub fn source_of(value: Value<'_>) -> Option<Value<'_>> {
    let is_query = Operation::of(value) == Some(Operation::GetInvoke);
    is_query.then(|| value.operand(0)).or_else(|| block_copy_of(value))
}

/// What is known of a block at compile time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum BlockShape<'m> {
    /// Null or undefined: not to be called.
    Empty,
    /// A function with no context.
    Bare(Function<'m>),
    /// A function with a context, whose size and alignment are given if both are constant.
    Bound(Function<'m>, Option<[u64; 2]>),
}

impl<'m> BlockShape<'m> {
    pub fn function(self) -> Option<Function<'m>> {
        match self {
            BlockShape::Empty => None,
            BlockShape::Bare(function) | BlockShape::Bound(function, _) => Some(function),
        }
    }
}

/// A place where a block comes into being.
#[derive(Clone, Copy)]
pub struct BlockOrigin<'m> {
    pub shape: BlockShape<'m>,
    pub bind: Option<Inst<'m>>,
}

impl<'m> BlockOrigin<'m> {
    /// The origin that a leaf of a web is, or why it is none.
    pub fn of(leaf: Value<'m>) -> Result<Self, String> {
        if Operation::of(leaf) == Some(Operation::Bind) {
            let Some(BlockShape::Bare(function)) =
                constant_shape(original(leaf.operand(0), source_of))
            else {
                return Err("it binds a function that is not known at compile time".into());
            };
            let extent = leaf.operand(1).as_uint().zip(leaf.operand(2).as_uint());
            let shape = BlockShape::Bound(function, extent.map(Into::into));
            return Ok(BlockOrigin { shape, bind: leaf.as_inst() });
        }
        let shape = constant_shape(leaf).ok_or_else(|| why_unknown(leaf))?;
        Ok(BlockOrigin { shape, bind: None })
    }

    /// Every origin of a web's blocks.
    pub fn all_in(web: &PhiWeb<'m>) -> Result<Vec<Self>, String> {
        web.leaves.iter().map(|&leaf| BlockOrigin::of(leaf)).collect()
    }
}

/// The shape of a constant, or of what a load reads from constant data.
fn constant_shape(value: Value<'_>) -> Option<BlockShape<'_>> {
    let value = match value.operation() {
        Some(Opcode::Load) => loaded_constant(value)?.strip_casts(),
        _ => value,
    };
    let is_empty = value.is_undefined() || value.is_zero();
    value.as_function().map(BlockShape::Bare).or(is_empty.then_some(BlockShape::Empty))
}

fn loaded_constant(load: Value<'_>) -> Option<Value<'_>> {
    let (base, offset) = base_and_offset(load.operand(0));
    base.as_variable()?.const_offset(offset.try_into().ok()?).const_load(load.ty())
}

fn why_unknown(leaf: Value) -> String {
    match leaf.as_inst() {
        Some(call) if call.is_call() => match call.callee() {
            Some(callee) if Operation::of_function(callee).is_some() => {
                format!("it comes from an unresolved call of '{}'", callee.name())
            }
            Some(callee) => format!("it is returned by the external function '{}'", callee.name()),
            None => "it is returned by an unknown callee".into(),
        },
        Some(load) if load.opcode() == Opcode::Load => "it is read from unknown memory".into(),
        None if leaf.param_of().is_some() => "it is a parameter that unknown callers supply".into(),
        _ => format!("it comes from `{leaf}`"),
    }
}
