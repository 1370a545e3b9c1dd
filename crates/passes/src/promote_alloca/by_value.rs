//! Passes fields in registers to a function that takes a pointer to its callers' private memory.
//!
//! ```text
//! define void @step(ptr %p)            define float @step(float %p.0, float %p.4)
//!   store (%p[0] + %p[1]), %p     =>     ret (%p.0 + %p.4)
//!
//! call @step(%a)                       store (call @step(%a[0], %a[1])), %a
//! ```
//!
//! The array's address then no longer leaves the caller, so the other steps can move it. Copying
//! in and out is right because nothing else can reach those bytes during the call: the address goes
//! only to parameters that are just loaded and stored through, and to one of them in each call.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use lanefold_llvm::{Builder, Function, Inst, Module, Opcode, Type, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::{CALLEE_REGISTERS, registers_of};
use crate::Diagnostic;
use crate::analysis::private::{self, Leaf, PrivateArray, is_null};
use crate::rewrite::prototype::successor;

/// The most registers that the fields of one parameter may take.
const MAX_FIELD_REGISTERS: u64 = 16;

/// Attributes that give a pointer parameter a meaning of its own.
const SPECIAL_POINTERS: [&str; 4] = ["byval", "inalloca", "preallocated", "swifterror"];

/// A parameter that is only loaded and stored through, at constant offsets.
#[derive(Default)]
struct Parameter<'m> {
    fields: BTreeMap<u64, PassedField<'m>>,
    geps: Vec<Inst<'m>>,
}

struct PassedField<'m> {
    ty: Type<'m>,
    accesses: Vec<Inst<'m>>,
}

/// Some parameters of one function, by index.
type Parameters<'m> = BTreeMap<usize, Parameter<'m>>;

/// Rewrites every such function. Returns a remark for each, so none if nothing changed.
pub(super) fn pass_by_value(module: &Module) -> Vec<Diagnostic> {
    let functions = module.functions().into_iter();
    let mut candidates: IndexMap<_, _> =
        functions.filter_map(|it| Some((it, parameters(it)?))).collect();
    let safe = safe_arguments(&candidates);
    candidates.retain(|function, parameters| {
        let calls = function.users();
        parameters.retain(|&index, _| {
            calls.iter().all(|it| safe.contains(&Use { user: it.value(), index }))
        });
        !parameters.is_empty() && fits_in_registers(*function, parameters)
    });
    candidates.into_iter().map(|(function, parameters)| rewrite(function, &parameters)).collect()
}

/// The suitable parameters of a function whose type can be changed, if it has any.
fn parameters(function: Function<'_>) -> Option<Parameters<'_>> {
    let private = function.module().pointer_type(function.module().alloca_address_space());
    let params = function.params();
    if !function.is_local() || !params.iter().any(|param| param.ty() == private) {
        return None;
    }
    let is_ordinary =
        |index| !SPECIAL_POINTERS.iter().any(|it| function.param_attributes(index).has(it));
    let pointers = params.into_iter().enumerate();
    let pointers = pointers.filter(|&(index, param)| param.ty() == private && is_ordinary(index));
    let found: Parameters =
        pointers.filter_map(|(index, it)| Some((index, Parameter::of(it)?))).collect();
    (!found.is_empty() && can_change_type(function)).then_some(found)
}

fn can_change_type(function: Function) -> bool {
    let is_plain_call = |Use { user, index }| {
        user.as_inst().is_some_and(|call| {
            call.opcode() == Opcode::Call
                && index == call.args().len()
                && call.operand_count() == index + 1
                && call.called_type() == function.value_type()
                && !call.is_must_tail()
        })
    };
    function.is_used()
        && function.uses().into_iter().all(is_plain_call)
        && !function.value_type().is_variadic()
        && function.operand_count() == 0
        && !["allocsize", "naked"].iter().any(|it| function.attributes().has(it))
        && !function.insts().iter().any(|inst| inst.is_must_tail())
}

impl<'m> Parameter<'m> {
    fn of(param: Value<'m>) -> Option<Self> {
        let (mut parameter, mut pointers) = (Parameter::default(), vec![(param, 0i64)]);
        while let Some((pointer, offset)) = pointers.pop() {
            for used in pointer.uses() {
                let inst = used.user.as_inst()?;
                if let Some(steps) = inst.gep_offsets().filter(|steps| steps.scaled.is_empty()) {
                    pointers.push((inst.value(), offset.checked_add(steps.constant)?));
                    parameter.geps.push(inst);
                } else if inst.is_plain_access() && inst.address_index() == Some(used.index) {
                    parameter.add_access(u64::try_from(offset).ok()?, inst)?;
                } else {
                    return None;
                }
            }
        }
        let mut end = 0;
        let are_apart = parameter.fields.iter().all(|(&offset, field)| {
            std::mem::replace(&mut end, offset + field.ty.store_size()) <= offset
        });
        (are_apart && parameter.registers() <= MAX_FIELD_REGISTERS).then_some(parameter)
    }

    fn add_access(&mut self, offset: u64, access: Inst<'m>) -> Option<()> {
        let ty = access.accessed_type();
        let field = self.fields.entry(offset).or_insert(PassedField { ty, accesses: Vec::new() });
        field.accesses.push(access);
        (field.ty == ty && Leaf { ty, offset }.is_plain_bits()).then_some(())
    }

    fn registers(&self) -> u64 {
        self.fields.values().map(|field| registers_of(field.ty)).sum()
    }

    fn end(&self) -> u64 {
        self.fields.last_key_value().map_or(0, |(offset, field)| offset + field.ty.store_size())
    }
}

impl PassedField<'_> {
    fn is_written(&self) -> bool {
        self.accesses.iter().any(|access| access.opcode() == Opcode::Store)
    }
}

/// The arguments whose fields can be copied in and out.
fn safe_arguments<'m>(candidates: &IndexMap<Function<'m>, Parameters<'m>>) -> FxHashSet<Use<'m>> {
    let parameter_for = |Use { user, index }: Use<'m>| {
        candidates.get(&user.as_inst()?.called_operand().as_function()?)?.get(&index)
    };
    let calls = candidates.keys().flat_map(|function| function.users());
    let callers: FxHashSet<_> = calls.map(|call| call.function()).collect();
    let is_uncaptured = |used| parameter_for(used).is_some();
    let arrays =
        callers.into_iter().flat_map(|caller| private::arrays_with_calls(caller, &is_uncaptured));

    let mut safe = FxHashSet::default();
    for array in arrays.flatten().filter(is_one_object) {
        let mut arguments_by_call = FxHashMap::<Value, usize>::default();
        for argument in &array.call_arguments {
            *arguments_by_call.entry(argument.user).or_default() += 1;
        }
        safe.extend(array.call_arguments.iter().copied().filter(|&argument| {
            let start = array.offset_of(argument.user.operand(argument.index)).constant();
            let room = start.and_then(|start| array.size.checked_sub(u64::try_from(start).ok()?));
            arguments_by_call[&argument.user] == 1
                && room >= parameter_for(argument).map(Parameter::end)
        }));
    }
    safe
}

/// Whether a pointer with an offset inside the array is sure to point there.
fn is_one_object(array: &PrivateArray) -> bool {
    let is_unbased = |operand: Value| is_null(operand) || operand.is_undefined();
    let pointers = array.derived.iter().flat_map(|pointer| pointer.operands());
    array.slots.len() == 1
        && !pointers.filter(|it| it.ty().address_space().is_some()).any(is_unbased)
}

/// Arguments or results beyond the callee's registers would go through scratch.
fn fits_in_registers(function: Function, parameters: &Parameters) -> bool {
    let ty = function.value_type();
    let fields: u64 = parameters.values().map(Parameter::registers).sum();
    let arguments: u64 = ty.params().into_iter().map(registers_of).sum();
    arguments.max(registers_of(ty.return_type())) + fields < CALLEE_REGISTERS
}

/// Each field in the order of the new parameters, with its parameter's index and its offset.
fn fields<'a, 'm>(
    parameters: &'a Parameters<'m>,
) -> impl Iterator<Item = (usize, u64, &'a PassedField<'m>)> {
    parameters.iter().flat_map(|(&index, parameter)| {
        parameter.fields.iter().map(move |(&offset, field)| (index, offset, field))
    })
}

/// The new function takes the other parameters and then the fields. If it writes any, it returns
/// a struct of those and then its old result.
fn rewrite<'m>(old: Function<'m>, parameters: &Parameters<'m>) -> Diagnostic {
    let (module, old_params) = (old.module(), old.params());
    let kept: Vec<_> = (0..old_params.len()).filter(|it| !parameters.contains_key(it)).collect();
    let field_types = fields(parameters).map(|(_, _, field)| field.ty);
    let params: Vec<_> =
        kept.iter().map(|&index| old_params[index].ty()).chain(field_types).collect();
    let old_result = old.value_type().return_type();
    let written = fields(parameters).filter(|(_, _, field)| field.is_written());
    let mut results: Vec<_> = written.map(|(_, _, field)| field.ty).collect();
    let result = match results.is_empty() {
        true => old_result,
        false => {
            results.extend(Some(old_result).filter(|ty| !ty.is_void()));
            module.struct_type(&results, false)
        }
    };

    let new = successor(old, result.function(&params), kept.iter().copied().map(Some));
    if result == old_result {
        new.result_attributes().extend(old.result_attributes());
    }
    (0..kept.len()).for_each(|position| new.param_attributes(position).remove("returned"));
    old.users().into_iter().for_each(|call| rewrite_call(call, new, &kept, parameters));
    rewrite_body(new, &new.params()[kept.len()..], parameters);
    // Debug records may still name the pointers.
    old_params.iter().for_each(|param| param.replace_uses_with(param.ty().poison()));
    old.erase();

    let registers: u64 = parameters.values().map(Parameter::registers).sum();
    let message = format!("what its callers pass by pointer is passed in {registers} registers");
    Diagnostic::remark(message).within(new)
}

fn rewrite_body<'m>(function: Function<'m>, arguments: &[Value<'m>], parameters: &Parameters<'m>) {
    let builder = Builder::at_start(function);
    let (mut copies, mut written) = (Vec::new(), Vec::new());
    for ((_, _, field), &argument) in fields(parameters).zip(arguments) {
        let copy = builder.alloca(field.ty);
        builder.store(argument, copy.value());
        for access in &field.accesses {
            access.set_operand(usize::from(access.opcode() == Opcode::Store), copy.value());
        }
        copies.push(copy);
        written.extend(field.is_written().then_some(copy));
    }
    parameters.values().flat_map(|parameter| &parameter.geps).for_each(|gep| gep.erase());

    let ends = function.blocks().into_iter().map(|block| block.terminator());
    for ret in ends.filter(|end| end.opcode() == Opcode::Ret && !written.is_empty()) {
        let builder = Builder::before(ret);
        let values =
            written.iter().map(|copy| builder.load(copy.allocated_type(), copy.value()).value());
        let mut result = function.value_type().return_type().poison();
        for (value, index) in values.chain(ret.operands()).zip(0..) {
            result = builder.insert_value(result, value, index);
        }
        builder.ret(Some(result));
        ret.erase();
    }
    function.promote_to_registers(copies);
}

fn rewrite_call<'m>(
    old: Inst<'m>,
    callee: Function<'m>,
    kept: &[usize],
    parameters: &Parameters<'m>,
) {
    let (builder, module) = (Builder::before(old), old.module());
    let mut arguments: Vec<_> = kept.iter().map(|&index| old.operand(index)).collect();
    let mut written = Vec::new();
    for (index, offset, field) in fields(parameters) {
        let offset = module.const_i32(offset as i64);
        let address = builder.element_within(module.int_type(8), old.operand(index), offset);
        let load = builder.load(field.ty, address);
        load.set_alignment(1);
        arguments.push(load.value());
        written.extend(field.is_written().then_some(address));
    }
    let call = builder.call(callee, &arguments);
    call.attributes().extend(old.attributes());
    for (position, &index) in kept.iter().enumerate() {
        call.param_attributes(position).extend(old.param_attributes(index));
        call.param_attributes(position).remove("returned");
    }
    for (&address, index) in written.iter().zip(0..) {
        builder.store(builder.extract_value(call.value(), index), address).set_alignment(1);
    }
    match written.len() as u32 {
        0 => old.replace_with(call.value()),
        _ if old.ty().is_void() => old.erase(),
        last => old.replace_with(builder.extract_value(call.value(), last)),
    }
}
