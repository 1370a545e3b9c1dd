//! Calls that stand for the checks to come. LLVM knows nothing of their targets, so it keeps them in
//! their places, and leaves alone the variables that they point to.

use lanefold_abi::group::SanitizerEvent;
use lanefold_llvm::{Builder, Inst, Module, Opcode, Type, Value};

const PREFIX: &str = "lanefold.mark.";
/// How many values are looked at for the places that a pointer may be at.
const MAX_ORIGINS: usize = 32;
const ACCESSES: [(SanitizerEvent, &str); 3] = [
    (SanitizerEvent::OutOfBoundsRead, "read"),
    (SanitizerEvent::OutOfBoundsWrite, "write"),
    (SanitizerEvent::OutOfBoundsUpdate, "update"),
];
const UNREACHABLE: &str = "unreachable";

/// Bytes that an instruction touches.
#[derive(Clone, Copy)]
pub(crate) struct Footprint<'m> {
    /// What it is if they lie outside the pointer's object.
    pub fault: SanitizerEvent,
    pub pointer: Value<'m>,
    pub length: Value<'m>,
    /// What the instruction takes the address to be a multiple of.
    pub alignment: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Mark<'m> {
    Access(Footprint<'m>),
    Unreachable,
}

impl<'m> Mark<'m> {
    pub fn of(inst: Inst<'m>) -> Option<Mark<'m>> {
        let name = inst.callee()?.name();
        let event = name.strip_prefix(PREFIX)?.split('.').next()?;
        Some(match ACCESSES.into_iter().find(|&(_, name)| name == event) {
            Some((fault, _)) => {
                let [pointer, length, alignment] = [0, 1, 2].map(|at| inst.operand(at));
                Mark::Access(Footprint { fault, pointer, length, alignment: alignment.as_uint()? })
            }
            None => Mark::Unreachable,
        })
    }

    fn put_before(self, inst: Inst<'m>) {
        let (module, b) = (inst.module(), Builder::before(inst));
        let (name, args) = match self {
            Mark::Access(Footprint { fault, pointer, length, alignment }) => {
                let (_, event) =
                    ACCESSES.into_iter().find(|it| it.0 == fault).expect("it is an access");
                let length = b.resize(length, module.int_type(64), false);
                let args = vec![pointer, length, module.const_i64(alignment as i64)];
                (format!("{PREFIX}{event}.{}", pointer.ty()), args)
            }
            Mark::Unreachable => (format!("{PREFIX}{UNREACHABLE}"), Vec::new()),
        };
        let function = module.function(&name).unwrap_or_else(|| {
            let types: Vec<_> = args.iter().map(|arg| arg.ty()).collect();
            let function = module.add_function(&name, module.void_type().function(&types));
            function.attributes().add("nounwind");
            function
        });
        b.call(function, &args);
    }
}

/// Marks every access that is not plainly right, and every `unreachable`.
pub(crate) fn mark(module: &Module) {
    for function in module.functions() {
        let mut previous = None;
        for inst in function.insts() {
            let doubtful = accesses(inst).into_iter().filter(|access| !access.is_plainly_right());
            doubtful.for_each(|access| Mark::Access(access).put_before(inst));
            match inst.opcode() {
                // A pointer outside its object must still have an address.
                Opcode::GetElementPtr => inst.drop_assumptions(),
                Opcode::Unreachable if !previous.is_some_and(never_returns) => {
                    Mark::Unreachable.put_before(inst)
                }
                _ => {}
            }
            previous = Some(inst);
        }
    }
}

/// Removes the marks of accesses that have turned out to be plainly right.
pub(crate) fn drop_needless(module: &Module) {
    let is_needless =
        |&inst: &Inst| matches!(Mark::of(inst), Some(Mark::Access(it)) if it.is_plainly_right());
    module.insts().filter(is_needless).for_each(Inst::erase);
}

fn accesses(inst: Inst<'_>) -> Vec<Footprint<'_>> {
    let bytes = |count: u64| inst.module().const_i64(count as i64);
    if let Some(pointer) = inst.address() {
        let fault = match inst.opcode() {
            Opcode::Load => SanitizerEvent::OutOfBoundsRead,
            Opcode::Store => SanitizerEvent::OutOfBoundsWrite,
            _ => SanitizerEvent::OutOfBoundsUpdate,
        };
        let length = bytes(inst.accessed_type().store_size());
        return vec![Footprint { fault, pointer, length, alignment: inst.alignment() }];
    }
    let args = if inst.is_call() { inst.args() } else { Vec::new() };
    let access = |fault, index: usize, length| {
        let alignment = inst.param_attributes(index).number("align").unwrap_or(1);
        Footprint { fault, pointer: args[index], length, alignment }
    };
    match (inst.intrinsic_name().as_deref(), &args[..]) {
        (Some("llvm.memcpy" | "llvm.memcpy.inline" | "llvm.memmove"), &[_, _, length, _]) => {
            let read = access(SanitizerEvent::OutOfBoundsRead, 1, length);
            vec![read, access(SanitizerEvent::OutOfBoundsWrite, 0, length)]
        }
        (Some("llvm.memset" | "llvm.memset.inline"), &[_, _, length, _]) => {
            vec![access(SanitizerEvent::OutOfBoundsWrite, 0, length)]
        }
        _ => {
            let copied = |index| {
                let ty = inst.param_attributes(index).ty("byval")?;
                Some(access(SanitizerEvent::OutOfBoundsRead, index, bytes(ty.store_size())))
            };
            (0..args.len()).filter_map(copied).collect()
        }
    }
}

fn never_returns(inst: Inst) -> bool {
    inst.is_call()
        && (inst.attributes().has("noreturn")
            || inst.callee().is_some_and(|callee| callee.attributes().has("noreturn")))
}

impl Footprint<'_> {
    fn is_plainly_right(self) -> bool {
        let Some(length) = self.length.as_uint() else { return false };
        // Each is a value that the pointer may be, with a constant offset.
        let mut origins = vec![(self.pointer, 0i64)];
        for _ in 0..MAX_ORIGINS {
            let Some((origin, offset)) = origins.pop() else { return true };
            let origin = origin.strip_casts();
            match origin.operation() {
                Some(Opcode::Select | Opcode::Phi) => {
                    let choices = origin.operands().filter(|it| it.ty() == origin.ty());
                    origins.extend(choices.map(|choice| (choice, offset)));
                }
                Some(Opcode::GetElementPtr) => {
                    let step = origin.gep_offsets().filter(|step| step.scaled.is_empty());
                    let Some(step) = step else { return false };
                    origins.push((origin.operand(0), offset.wrapping_add(step.constant)));
                }
                _ => {
                    let room =
                        size_of_variable(origin).and_then(|it| it.checked_sub(offset as u64));
                    if room < Some(length) || !(offset as u64).is_multiple_of(self.alignment) {
                        return false;
                    }
                }
            }
        }
        false
    }
}

fn size_of_variable(start: Value) -> Option<u64> {
    match start.as_variable() {
        Some(variable) => Some(variable.value_type()).filter(|ty| ty.is_sized()).map(Type::size),
        None => start.as_inst().filter(|it| it.opcode() == Opcode::Alloca)?.allocated_size(),
    }
}
