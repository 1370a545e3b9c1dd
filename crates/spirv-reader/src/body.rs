//! The function that is being written: its values by their ids, and the means to add instructions of IR.
//!
//! No instruction becomes more than one block, so SPIR-V's labels and phis carry over as they are.

use std::cell::{Cell, RefCell};
use std::fmt::Display;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{BuiltIn, Op, StorageClass};

use crate::binary::{Id, Instruction};
use crate::error::{Result, ensure, invalid, unsupported};
use crate::mangling::{Arg, mangle};
use crate::module::{Entity, Globals, global};
use crate::types::Type;
use crate::value::{Value, list, reinterpretation};

pub struct Body<'m> {
    pub globals: &'m Globals<'m>,
    locals: RefCell<FxHashMap<Id, Local>>,
    /// A first block of our own, for variables and for what stands for global ids.
    prologue: RefCell<Vec<String>>,
    lines: RefCell<Vec<String>>,
    /// The bytes of text since they were last charged.
    written: Cell<usize>,
    names: RefCell<FxHashSet<String>>,
    temporaries: Cell<u32>,
}

#[derive(Clone)]
pub enum Local {
    Value(Value),
    /// A loaded vector of ids or sizes. It is made only if needed whole, since the questions that a kernel asks
    /// decide how it is launched.
    Dimensions(Type, BuiltIn),
    SampledImage {
        image: Value,
        sampler: Value,
    },
}

impl<'m> Body<'m> {
    pub fn new(globals: &'m Globals<'m>) -> Self {
        let (locals, prologue, lines, written, names, temporaries) = Default::default();
        Body { globals, locals, prologue, lines, written, names, temporaries }
    }

    pub fn define(&self, id: Id, local: Local) -> Result {
        let is_new = self.locals.borrow_mut().insert(id, local).is_none();
        ensure(is_new && self.globals.entity(id).is_none(), "an id is defined twice")
    }

    pub fn local(&self, id: Id) -> Option<Local> {
        self.locals.borrow().get(&id).cloned()
    }

    pub fn value(&self, id: Id) -> Result<Value> {
        let made = match (self.local(id), self.globals.entity(id)) {
            (Some(Local::Value(value)), _) => {
                return self
                    .globals
                    .output
                    .charge(value.text.len() + value.ty.text().len())
                    .map(|()| value);
            }
            (_, Some(Entity::Constant(constant))) => {
                return constant.to_value(&self.globals.output);
            }
            (Some(Local::Dimensions(ty, which)), _) => {
                self.in_prologue(|| self.built_in(&ty, which))
            }
            (_, Some(Entity::Sampler(ty, flags))) => self.in_prologue(|| {
                Ok(self.call_symbol("__translate_sampler_initializer", ty, &[Value::int(*flags)]))
            }),
            (_, Some(Entity::BuiltIn(pointer, which))) => self.in_prologue(|| {
                let value = self.built_in(&self.globals.pointee(pointer)?, *which)?;
                Ok(self.reinterpret(&self.spill(&value), pointer))
            }),
            (_, Some(Entity::Function(_))) => Err(unsupported("the address of a function")),
            _ => Err(invalid(format!("%{id} is not a value"))),
        }?;
        self.locals.borrow_mut().insert(id, Local::Value(made.clone()));
        Ok(made)
    }

    /// The type of an instruction's result.
    pub fn result_type(&self, inst: Instruction) -> Result<Type> {
        self.globals.ty(inst.word(0)?)
    }

    /// The values that the words name from an index on. Those of an instruction with a result start at 2.
    pub fn values<const N: usize>(&self, inst: Instruction, from: usize) -> Result<[Value; N]> {
        let mut values = std::array::from_fn(|_| Value::none());
        for (value, index) in values.iter_mut().zip(from..) {
            *value = self.value(inst.word(index)?)?;
        }
        Ok(values)
    }

    /// The first operands of an instruction with a result.
    pub fn operands<const N: usize>(&self, inst: Instruction) -> Result<[Value; N]> {
        self.values(inst, 2)
    }

    pub fn all_values(&self, ids: &[Id]) -> Result<Vec<Value>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    /// A name that no value has yet. Only those that it makes up have a dot.
    pub fn fresh_name(&self, wanted: Option<&str>) -> String {
        let is_plain = |name: &&str| {
            name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
                && !name.starts_with(|it: char| it.is_ascii_digit())
        };
        match wanted.filter(is_plain) {
            Some(name) if self.names.borrow_mut().insert(name.into()) => format!("%{name}"),
            _ => format!("%v.{}", self.temporaries.replace(self.temporaries.get() + 1)),
        }
    }

    /// Adds a line, and returns its number.
    pub fn line(&self, text: String) -> usize {
        self.written.set(self.written.get() + text.len());
        let mut lines = self.lines.borrow_mut();
        lines.push(text);
        lines.len() - 1
    }

    /// Ends a line that has been added.
    pub fn append(&self, line: usize, text: &str) {
        self.lines.borrow_mut()[line] += text;
    }

    /// Adds an instruction, whose result has this type.
    pub fn emit(&self, ty: &Type, text: impl Display) -> Value {
        if ty.is_void() {
            self.line(text.to_string());
            return Value::none();
        }
        let name = self.fresh_name(None);
        self.line(format!("{name} = {text}"));
        Value::new(ty, name)
    }

    /// Adds an instruction without a result.
    pub fn effect(&self, text: impl Display) -> Value {
        self.emit(&Type::void(), text)
    }

    /// Fails once the module's text has grown too long.
    pub fn charge(&self) -> Result {
        self.globals.output.charge(self.written.take())
    }

    /// Writes the function under its header.
    pub fn finish(self, header: &str) -> Result {
        let lines = [self.prologue.into_inner(), self.lines.into_inner()].concat();
        self.globals.output.write(&format!("{header} {{\n{}\n}}", lines.join("\n")))
    }

    fn in_prologue<T>(&self, emit: impl FnOnce() -> T) -> T {
        let lines = self.lines.take();
        let result = emit();
        self.prologue.borrow_mut().extend(self.lines.replace(lines));
        result
    }

    /// The generic address of a new private variable.
    pub fn variable(&self, name: Option<&str>, ty: &Type, alignment: u64) -> Value {
        let space = self.globals.settings.target.private_space();
        let slot = Value::new(&Type::pointer(space), self.fresh_name(name));
        self.in_prologue(|| {
            self.line(format!(
                "{} = alloca {ty}, align {alignment}, addrspace({space})",
                slot.text
            ));
            self.reinterpret(&slot, &Type::pointer(0))
        })
    }

    /// The address of a private copy of a value.
    pub fn spill(&self, value: &Value) -> Value {
        let slot = self.variable(None, &value.ty, value.ty.alignment);
        self.effect(format_args!("store {value}, {slot}, align {}", value.ty.alignment));
        slot
    }

    /// A pointer in the address space of its memory, for a built-in that tells those apart.
    pub fn at_home(&self, pointer: &Value, class: StorageClass) -> Result<Value> {
        Ok(self.reinterpret(pointer, &Type::pointer(self.globals.settings.target.home(class)?)))
    }

    /// `opcode` may have flags.
    pub fn binary(&self, opcode: &str, a: &Value, b: &Value) -> Value {
        self.emit(&a.ty, format_args!("{opcode} {a}, {}", b.text))
    }

    /// `test` is such as `icmp eq`.
    pub fn compare(&self, test: &str, a: &Value, b: &Value) -> Value {
        self.emit(&a.ty.with_scalar(&Type::bool()), format_args!("{test} {a}, {}", b.text))
    }

    pub fn is_nonzero(&self, x: &Value) -> Value {
        self.compare("icmp ne", x, &Value::zero(&x.ty))
    }

    pub fn select(&self, condition: &Value, yes: &Value, no: &Value) -> Value {
        self.emit(&yes.ty, format_args!("select {condition}, {yes}, {no}"))
    }

    pub fn cast(&self, opcode: &str, x: &Value, to: &Type) -> Value {
        self.emit(to, format_args!("{opcode} {x} to {to}"))
    }

    /// The same bits or the same address as another type.
    pub fn reinterpret(&self, x: &Value, to: &Type) -> Value {
        match reinterpretation(&x.ty, to) {
            Some(opcode) => self.cast(opcode, x, to),
            None => Value::new(to, &x.text),
        }
    }

    /// Extends or truncates integers.
    pub fn resize(&self, x: &Value, to: &Type, is_signed: bool) -> Value {
        match x.ty.bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => x.clone(),
            std::cmp::Ordering::Greater => self.cast("trunc", x, to),
            std::cmp::Ordering::Less => self.cast(if is_signed { "sext" } else { "zext" }, x, to),
        }
    }

    /// An integer or a truth value, as an unsigned integer of some width.
    pub fn unsigned(&self, x: &Value, bits: u32) -> Value {
        self.resize(x, &Type::int(bits), false)
    }

    /// One lane of a vector. A scalar is the same in all.
    pub fn lane(&self, x: &Value, index: u32) -> Value {
        match x.ty.lanes() {
            1 => x.clone(),
            _ => self.emit(x.ty.scalar(), format_args!("extractelement {x}, i32 {index}")),
        }
    }

    /// A vector or a scalar, from its lanes.
    pub fn assemble(&self, ty: &Type, lane: impl Fn(u32) -> Result<Value>) -> Result<Value> {
        if ty.lanes() == 1 {
            return lane(0);
        }
        (0..ty.lanes()).try_fold(Value::undefined(ty), |vector, index| {
            Ok(self.emit(ty, format_args!("insertelement {vector}, {}, i32 {index}", lane(index)?)))
        })
    }

    pub fn splat(&self, x: &Value, lanes: u32) -> Result<Value> {
        self.assemble(&x.ty.vector(lanes), |_| Ok(x.clone()))
    }

    /// LLVM's parser declares it, and completes its name.
    pub fn intrinsic(&self, name: &str, result: &Type, args: &[&Value]) -> Value {
        self.emit(result, format_args!("call {result} @llvm.{name}({})", list(args)))
    }

    /// Calls a built-in of OpenCL C.
    pub fn call(&self, name: &str, result: &Type, args: &[Arg]) -> Result<Value> {
        let values: Vec<_> = args.iter().map(|arg| arg.value.clone()).collect();
        Ok(self.call_symbol(&mangle(name, args)?, result, &values))
    }

    /// Calls a built-in whose name is not mangled.
    pub fn call_symbol(&self, name: &str, result: &Type, args: &[Value]) -> Value {
        let symbol = global(name);
        self.globals.output.declare(name, || {
            let params = list(args.iter().map(|arg| &arg.ty));
            format!("declare {result} {symbol}({params}) convergent nounwind")
        });
        self.emit(result, format_args!("call {result} {symbol}({})", list(args)))
    }

    /// The value of a built-in variable.
    pub fn built_in(&self, ty: &Type, which: BuiltIn) -> Result<Value> {
        let (name, answer) = query(which)?;
        let ask = |result: Type| Ok(self.resize(&self.call(name, &result, &[])?, ty, false));
        match answer {
            Answer::ForEachDimension => {
                self.assemble(ty, |at| self.dimension(ty.scalar(), which, at))
            }
            Answer::Size => ask(Type::int(64)),
            Answer::Word => ask(Type::int(32)),
            Answer::Mask => ask(Type::int(32).vector(4)),
        }
    }

    /// One dimension of a built-in variable that has three.
    pub fn dimension(&self, ty: &Type, which: BuiltIn, index: u32) -> Result<Value> {
        let size = self.call(query(which)?.0, &Type::int(64), &[Value::int(index).unsigned()])?;
        Ok(self.resize(&size, ty, false))
    }

    /// Whether a scope of execution is the sub-group. It can otherwise only be the work-group.
    pub fn is_sub_group(&self, op: Op, scope: Id) -> Result<bool> {
        let number = self.globals.number(scope).and_then(|it| it.try_into().ok());
        match number.and_then(spirv::Scope::from_u32) {
            Some(spirv::Scope::Subgroup) => Ok(true),
            Some(spirv::Scope::Workgroup) => Ok(false),
            Some(scope) => Err(unsupported(format!("Op{op:?} with the scope {scope:?}"))),
            None => Err(unsupported(format!("Op{op:?} with a scope that is not constant"))),
        }
    }
}

pub fn has_dimensions(which: BuiltIn) -> bool {
    matches!(query(which), Ok((_, Answer::ForEachDimension)))
}

/// What a work-item function yields.
enum Answer {
    ForEachDimension,
    Size,
    Word,
    Mask,
}

fn query(which: BuiltIn) -> Result<(&'static str, Answer)> {
    use {Answer::*, BuiltIn::*};
    Ok(match which {
        GlobalInvocationId => ("get_global_id", ForEachDimension),
        GlobalSize => ("get_global_size", ForEachDimension),
        GlobalOffset => ("get_global_offset", ForEachDimension),
        LocalInvocationId => ("get_local_id", ForEachDimension),
        WorkgroupSize => ("get_local_size", ForEachDimension),
        EnqueuedWorkgroupSize => ("get_enqueued_local_size", ForEachDimension),
        WorkgroupId => ("get_group_id", ForEachDimension),
        NumWorkgroups => ("get_num_groups", ForEachDimension),
        GlobalLinearId => ("get_global_linear_id", Size),
        LocalInvocationIndex => ("get_local_linear_id", Size),
        WorkDim => ("get_work_dim", Word),
        SubgroupSize => ("get_sub_group_size", Word),
        SubgroupMaxSize => ("get_max_sub_group_size", Word),
        NumSubgroups => ("get_num_sub_groups", Word),
        NumEnqueuedSubgroups => ("get_enqueued_num_sub_groups", Word),
        SubgroupId => ("get_sub_group_id", Word),
        SubgroupLocalInvocationId => ("get_sub_group_local_id", Word),
        SubgroupEqMask => ("get_sub_group_eq_mask", Mask),
        SubgroupGeMask => ("get_sub_group_ge_mask", Mask),
        SubgroupGtMask => ("get_sub_group_gt_mask", Mask),
        SubgroupLeMask => ("get_sub_group_le_mask", Mask),
        SubgroupLtMask => ("get_sub_group_lt_mask", Mask),
        _ => return Err(unsupported(format!("the built-in variable {which:?}"))),
    })
}
