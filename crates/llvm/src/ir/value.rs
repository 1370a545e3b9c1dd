//! What all values have: a type, a name, operands and uses.

use std::{fmt, ptr};

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::ffi::*;
use crate::{Block, Builder, Function, Global, Inst, Opcode, Type, Variable};

handle! {
    /// An instruction, parameter, constant or global.
    Value(LLVMValueRef)
}

/// One operand slot of an instruction, constant or global.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Use<'m> {
    /// What holds the operand.
    pub user: Value<'m>,
    /// Which of its operands it is.
    pub index: usize,
}

impl Use<'_> {
    /// Whether this is the operand that a call calls.
    pub fn is_callee(&self) -> bool {
        self.user.as_inst().is_some_and(Inst::is_call)
            && self.index + 1 == self.user.operand_count()
    }
}

/// What a `getelementptr` adds to its base, in bytes.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct GepOffsets<'m> {
    /// The part known at compile time.
    pub constant: i64,
    /// Each index, to be sign-extended or truncated to the pointer's index width, with its scale.
    pub scaled: Vec<(Value<'m>, i64)>,
}

impl<'m> GepOffsets<'m> {
    /// Computes the sum as an integer of type `ty`.
    pub fn total(&self, builder: &Builder<'m>, ty: Type<'m>) -> Value<'m> {
        self.scaled.iter().fold(ty.const_int(self.constant), |sum, &(index, scale)| {
            builder.add(sum, builder.mul(builder.resize(index, ty, true), ty.const_int(scale)))
        })
    }
}

impl<'m> Value<'m> {
    /// This handle as a plain value: the way up from an instruction, function or global.
    pub fn value(self) -> Value<'m> {
        self
    }

    pub(crate) fn sibling(self, raw: LLVMValueRef) -> Value<'m> {
        Value::new(self.module, raw)
    }

    pub(crate) fn is(self, test: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        !ffi!(test(self.raw)).is_null()
    }

    /// The type.
    pub fn ty(self) -> Type<'m> {
        Type::new(self.module, ffi!(LLVMTypeOf(self.raw)))
    }

    /// The name, which may be empty.
    pub fn name(self) -> String {
        lent_string(|size| ffi!(LLVMGetValueName2(self.raw, size)))
    }

    /// Renames the value. LLVM adds a suffix if the name is taken.
    pub fn set_name(self, name: &str) {
        if !self.ty().is_void() {
            ffi!(LLVMSetValueName2(self.raw, name.as_ptr().cast(), name.len()));
        }
    }

    /// This value as an instruction.
    pub fn as_inst(self) -> Option<Inst<'m>> {
        self.is(LLVMIsAInstruction).then_some(Inst(self))
    }

    /// This value as a function, variable, alias or ifunc.
    pub fn as_global(self) -> Option<Global<'m>> {
        self.is(LLVMIsAGlobalValue).then_some(Global(self))
    }

    /// This value as a function.
    pub fn as_function(self) -> Option<Function<'m>> {
        self.is(LLVMIsAFunction).then_some(Function(Global(self)))
    }

    /// This value as a global variable.
    pub fn as_variable(self) -> Option<Variable<'m>> {
        self.is(LLVMIsAGlobalVariable).then_some(Variable(Global(self)))
    }

    /// This value as a basic block.
    pub fn as_block(self) -> Option<Block<'m>> {
        let block = || Block::new(self.module, ffi!(LLVMValueAsBasicBlock(self.raw)));
        self.is(LLVMIsABasicBlock).then(block)
    }

    /// The function that this is a parameter of.
    pub fn param_of(self) -> Option<Function<'m>> {
        let parent = || self.sibling(ffi!(LLVMGetParamParent(self.raw))).as_function();
        self.is(LLVMIsAArgument).then(parent)?
    }

    /// Whether this is inline assembly.
    pub fn is_inline_asm(self) -> bool {
        self.is(LLVMIsAInlineAsm)
    }

    /// The text and the constraints, if this is inline assembly.
    pub fn as_inline_asm(self) -> Option<(String, String)> {
        self.is_inline_asm().then(|| {
            let text = lent_string(|size| ffi!(LLVMGetInlineAsmAsmString(self.raw, size)));
            (text, lent_string(|size| ffi!(LLVMGetInlineAsmConstraintString(self.raw, size))))
        })
    }

    /// The operation of an instruction or of a constant expression.
    pub fn operation(self) -> Option<Opcode> {
        let of_expression = || Opcode::from_raw(ffi!(LLVMGetConstOpcode(self.raw)));
        self.as_inst().map(Inst::opcode).or_else(|| self.is_expression().then(of_expression))
    }

    /// The number of operands.
    pub fn operand_count(self) -> usize {
        if self.is(LLVMIsAUser) { ffi!(LLVMGetNumOperands(self.raw)) as usize } else { 0 }
    }

    /// One operand. Those of a global are its initialiser, aliasee, resolver or personality.
    pub fn operand(self, index: usize) -> Value<'m> {
        assert!(index < self.operand_count(), "{self} has no operand {index}");
        self.sibling(ffi!(LLVMGetOperand(self.raw, index as u32)))
    }

    /// All operands, in order.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Value<'m>> + ExactSizeIterator {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    /// The uses, as they are now. Constant data, such as a number, keeps no list of them.
    pub fn uses(self) -> Vec<Use<'m>> {
        let describe = |raw| Use {
            user: self.sibling(ffi!(LLVMGetUser(raw))),
            index: ffi!(lf_operand_number(raw)) as usize,
        };
        list(ffi!(LLVMGetFirstUse(self.raw)), LLVMGetNextUse).map(describe).collect()
    }

    /// The instructions that use this directly, once for each use.
    pub fn users(self) -> Vec<Inst<'m>> {
        self.uses().into_iter().filter_map(|used| used.user.as_inst()).collect()
    }

    /// Whether anything uses this.
    pub fn is_used(self) -> bool {
        !ffi!(LLVMGetFirstUse(self.raw)).is_null()
    }

    /// Redirects every use. For a global, this frees the constants that refer to it.
    pub fn replace_uses_with(self, replacement: Value<'m>) {
        assert_eq!(self.ty(), replacement.ty(), "replacing {self}");
        assert!(self != replacement, "replacing {self} with itself");
        assert!(!self.is_constant() || (self.as_global().is_some() && replacement.is_constant()));
        ffi!(LLVMReplaceAllUsesWith(self.raw, replacement.raw));
    }

    /// The value beneath any bit casts, address space casts and aliases.
    pub fn strip_casts(self) -> Value<'m> {
        let mut value = self;
        // Verified IR has no cycle of aliases, but unreachable code may cast a value to itself.
        let mut seen = Vec::new();
        while !seen.contains(&value)
            && (matches!(value.operation(), Some(Opcode::BitCast | Opcode::AddrSpaceCast))
                || value.is(LLVMIsAGlobalAlias))
        {
            seen.push(value);
            value = value.operand(0);
        }
        value
    }

    /// The offsets of a scalar `getelementptr` instruction or expression.
    pub fn gep_offsets(self) -> Option<GepOffsets<'m>> {
        if self.operation() != Some(Opcode::GetElementPtr) {
            return None;
        }
        let room = self.operand_count();
        let (mut constant, mut indices, mut scales) =
            (0, vec![ptr::null_mut(); room], vec![0; room]);
        let (index_room, scale_room) = (indices.as_mut_ptr(), scales.as_mut_ptr());
        let (module, gep) = (self.module.raw, self.raw);
        let count = ffi!(lf_gep_offsets(module, gep, &mut constant, index_room, scale_room, room));
        indices.truncate(usize::try_from(count).ok()?);
        let scaled = indices.into_iter().map(|raw| self.sibling(raw)).zip(scales).collect();
        Some(GepOffsets { constant, scaled })
    }

    /// How many of an integer's lowest bits are provably zero.
    pub fn known_trailing_zeros(self) -> u32 {
        assert!(self.ty().int_bits().is_some());
        ffi!(lf_known_trailing_zeros(self.module.raw, self.raw))
    }
}

pub(crate) fn raw_values(values: &[Value]) -> Vec<LLVMValueRef> {
    values.iter().map(|value| value.raw).collect()
}

/// The value as IR text; a global is only named.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.as_global() {
            Some(_) => write!(f, "@{}", self.name()),
            None => f.write_str(take_message(ffi!(LLVMPrintValueToString(self.raw))).trim()),
        }
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
