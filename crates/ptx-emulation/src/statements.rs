//! Replaces a call of inline assembly with its instructions.

use lanefold_ir::Patterns;
use lanefold_ir::names::attribute;
use lanefold_llvm::{Builder, Function, Inst, Value};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::cfg::Cfg;

use crate::instructions;
use crate::operation::Operation;
use crate::refusal::Refusal;
use crate::registers::{Register, Registers, reinterpret};
use crate::syntax::{self, Instruction, Operand, Statement};
use crate::types::PtxType;

/// A statement without text, which only hides a value from the optimiser, is PTX as much as anything else.
pub fn is_ptx(inst: Inst) -> bool {
    inst.calls_assembly()
        && (inst.attributes().has(attribute::INLINE_PTX) || text_of(inst).trim().is_empty())
}

pub fn text_of(call: Inst) -> String {
    call.called_operand().as_inline_asm().unwrap_or_default().0
}

/// The PTX of a function, with each statement after those that dominate it.
pub fn in_order(function: Function<'_>) -> Vec<Inst<'_>> {
    let mut calls = function.insts();
    calls.retain(|&inst| is_ptx(inst));
    if !calls.is_empty() {
        let cfg = Cfg::of(function);
        calls.sort_by_key(|call| cfg.number(call.block()).unwrap_or(usize::MAX));
    }
    calls
}

pub fn lower_all(function: Function) -> Result<(), Diagnostic> {
    let calls = in_order(function);
    if calls.is_empty() {
        return Ok(());
    }
    let mut registers = Registers::new(function);
    let fail = |call, message| Diagnostic::error(message).at(call);
    calls.into_iter().try_for_each(|call| lower(call, &mut registers).map_err(|it| fail(call, it)))
}

fn lower<'m>(call: Inst<'m>, registers: &mut Registers<'m>) -> Result<(), String> {
    let statements = syntax::parse(&text_of(call))
        .map_err(|faulty| format!("the PTX statement '{faulty}' cannot run on the CPU"))?;
    let b = Builder::before(call);
    let (start, end) = (call.block(), call.split_block_before());
    registers.arguments = bind_arguments(&Builder::before(start.terminator()), call, &statements)
        .ok_or("an operand of this PTX is neither a number nor a pointer")?;
    registers.labels.clear();
    let body = start.function().append_block("");
    start.terminator().set_successor(0, body);
    b.move_to_end(body);

    for statement in &statements {
        if let Statement::Label(name) = statement
            && registers.labels.insert(name.clone(), b.new_block()).is_some()
        {
            return Err(format!("the PTX label '{name}' is defined twice in one statement"));
        }
    }
    for statement in &statements {
        emit(&b, statement, registers)?;
    }
    if !call.ty().is_void() {
        let mut outputs = registers.arguments.iter().map(|output| output.read(&b));
        call.replace_uses_with(match call.ty().is_aggregate() {
            true => b.assemble(call.ty(), &mut outputs),
            false => outputs.next().expect("there is an output"),
        });
    }
    b.jump(end);
    call.erase();
    Ok(())
}

/// The outputs and then the inputs. An input that is tied to an output gives that its first value.
fn bind_arguments<'m>(
    b: &Builder<'m>,
    call: Inst<'m>,
    statements: &[Statement],
) -> Option<Vec<Register<'m>>> {
    let (_, constraints) = call.called_operand().as_inline_asm()?;
    let mut outputs: Vec<Value> = match call.ty() {
        ty if ty.is_void() => Vec::new(),
        ty if ty.is_aggregate() => ty.fields().into_iter().map(|field| field.zero()).collect(),
        ty => vec![ty.zero()],
    };
    let args = call.args();
    let is_in_memory = constraints.contains('*') && !statements.is_empty();
    if is_in_memory || outputs.iter().chain(&args).any(|it| !it.ty().is_scalar()) {
        return None;
    }
    let of_args = constraints.split(',').filter(|it| !it.starts_with('=') || it.contains('*'));
    let ties: Vec<Option<usize>> = of_args.map(|constraint| constraint.parse().ok()).collect();
    for (&arg, tie) in args.iter().zip(&ties) {
        if let Some(output) = tie.and_then(|at| outputs.get_mut(at)) {
            *output = reinterpret(b, arg, output.ty(), false);
        }
    }
    let mut registers: Vec<_> = outputs.into_iter().map(|it| Register::holding(b, it)).collect();
    for (arg, tie) in args.into_iter().zip(ties) {
        let number = registers.len();
        registers.push(match tie.and_then(|at| registers.get(at)) {
            Some(&output) => output,
            None if statements.iter().any(|it| may_write(it, number)) => Register::holding(b, arg),
            None => Register::Fixed(arg),
        });
    }
    Some(registers)
}

fn may_write(statement: &Statement, argument: usize) -> bool {
    fn names(operand: &Operand, argument: usize) -> bool {
        match operand {
            Operand::Argument(number) => *number == argument,
            Operand::Part(whole, _) => names(whole, argument),
            Operand::Binary(_, left, right) => names(left, argument) || names(right, argument),
            Operand::Vector(parts) => parts.iter().any(|part| names(part, argument)),
            _ => false,
        }
    }
    matches!(statement, Statement::Instruction(it) if it.operands.first().is_some_and(|it| names(it, argument)))
}

fn emit<'m>(
    b: &Builder<'m>,
    statement: &Statement,
    registers: &mut Registers<'m>,
) -> Result<(), String> {
    match statement {
        Statement::OpenScope => registers.open_scope(),
        Statement::CloseScope => registers.close_scope(),
        Statement::Registers(ty, names) => {
            for name in names {
                registers.declare(name, Register::holding(b, ty.in_ir(b.module()).zero()));
            }
        }
        Statement::Label(name) => {
            b.jump(registers.labels[name]);
            b.move_to_end(registers.labels[name]);
        }
        Statement::Instruction(instruction) => emit_guarded(b, instruction, registers)
            .map_err(|refusal| format!("the PTX instruction '{}' {refusal}", instruction.opcode))?,
    }
    Ok(())
}

/// A guard is a branch, which the optimiser turns into a selection where it can.
fn emit_guarded<'m>(
    b: &Builder<'m>,
    instruction: &Instruction,
    registers: &Registers<'m>,
) -> Result<(), Refusal> {
    let operation = Operation::new(b, registers, instruction);
    let Some(guard) = &instruction.guard else { return instructions::emit(operation) };
    let (guarded, next) = (b.new_block(), b.new_block());
    b.branch(operation.read(guard, PtxType::PREDICATE)?, guarded, next);
    b.move_to_end(guarded);
    instructions::emit(operation)?;
    b.jump(next);
    b.move_to_end(next);
    Ok(())
}
