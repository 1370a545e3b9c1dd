//! Making constants and reading them.

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::value::raw_values;
use crate::ffi::*;
use crate::{Module, Type, TypeKind, Value};

impl Module {
    /// An `i1` constant.
    pub fn const_bool(&self, value: bool) -> Value<'_> {
        self.int_type(1).const_int(value.into())
    }

    /// An `i32` constant.
    pub fn const_i32(&self, value: i64) -> Value<'_> {
        self.int_type(32).const_int(value)
    }

    /// An `i64` constant.
    pub fn const_i64(&self, value: i64) -> Value<'_> {
        self.int_type(64).const_int(value)
    }

    /// An `i8` array of exactly these bytes.
    pub fn const_bytes(&self, bytes: &[u8]) -> Value<'_> {
        let start = bytes.as_ptr().cast();
        Value::new(self, ffi!(LLVMConstStringInContext2(self.context, start, bytes.len(), 1)))
    }
}

impl<'m> Type<'m> {
    /// The all-zero value: 0, null or `zeroinitializer`.
    pub fn zero(self) -> Value<'m> {
        Value::new(self.module, ffi!(LLVMConstNull(self.raw)))
    }

    /// `undef`, which is what memory holds before it is written.
    pub fn undef(self) -> Value<'m> {
        Value::new(self.module, ffi!(LLVMGetUndef(self.raw)))
    }

    /// `poison`.
    pub fn poison(self) -> Value<'m> {
        Value::new(self.module, ffi!(LLVMGetPoison(self.raw)))
    }

    /// An integer, wrapped to this type's width; for a vector type, that integer in every lane.
    pub fn const_int(self, value: i64) -> Value<'m> {
        match self.kind() {
            TypeKind::Vector(element, count) => {
                self.const_aggregate(&vec![element.const_int(value); count as usize])
            }
            TypeKind::Int(bits) => {
                let unused = 64u32.saturating_sub(bits);
                let wrapped = value << unused >> unused;
                Value::new(self.module, ffi!(LLVMConstInt(self.raw, wrapped as u64, 1)))
            }
            _ => panic!("{self} is not an integer type"),
        }
    }

    /// A floating-point number, rounded to this type; for a vector type, that number in every lane.
    pub fn const_float(self, value: f64) -> Value<'m> {
        assert_eq!(self.lanes().0.kind(), TypeKind::Float);
        Value::new(self.module, ffi!(LLVMConstReal(self.raw, value)))
    }

    /// The array, vector or struct of this type with the given constant elements.
    pub fn const_aggregate(self, elements: &[Value<'m>]) -> Value<'m> {
        let mut raw = raw_constants(elements);
        let (start, count) = (raw.as_mut_ptr(), raw.len());
        let constant = match self.kind() {
            TypeKind::Array(element, _) => ffi!(LLVMConstArray2(element.raw, start, count as u64)),
            TypeKind::Vector(..) => ffi!(LLVMConstVector(start, count as u32)),
            _ => {
                assert_eq!(self.fields().len(), count);
                ffi!(LLVMConstNamedStruct(self.raw, start, count as u32))
            }
        };
        let constant = Value::new(self.module, constant);
        assert_eq!(constant.ty(), self);
        constant
    }
}

impl<'m> Value<'m> {
    /// Whether this is a constant of any sort, a global's address included.
    pub fn is_constant(self) -> bool {
        self.is(LLVMIsAConstant)
    }

    /// Whether this is a constant expression.
    pub fn is_expression(self) -> bool {
        self.is(LLVMIsAConstantExpr)
    }

    /// Whether this is `undef` or `poison`.
    pub fn is_undefined(self) -> bool {
        self.is(LLVMIsAUndefValue)
    }

    /// Whether this is the all-zero constant of its type.
    pub fn is_zero(self) -> bool {
        ffi!(LLVMIsNull(self.raw)) != 0
    }

    /// A constant integer of at most 64 bits, sign-extended.
    pub fn as_int(self) -> Option<i64> {
        self.is_small_int().then(|| ffi!(LLVMConstIntGetSExtValue(self.raw)))
    }

    /// A constant integer of at most 64 bits, zero-extended.
    pub fn as_uint(self) -> Option<u64> {
        self.is_small_int().then(|| ffi!(LLVMConstIntGetZExtValue(self.raw)))
    }

    fn is_small_int(self) -> bool {
        self.is(LLVMIsAConstantInt) && self.ty().int_bits().is_some_and(|bits| bits <= 64)
    }

    /// An element of a constant array, vector or struct.
    pub fn element(self, index: u32) -> Option<Value<'m>> {
        let element =
            || Value::nullable(self.module, ffi!(LLVMGetAggregateElement(self.raw, index)));
        (self.is_constant() && !self.ty().is_scalar()).then(element)?
    }

    /// The text of a constant `i8` array, up to its first NUL.
    pub fn as_text(self) -> Option<String> {
        let TypeKind::Array(element, _) = self.ty().kind() else { return None };
        if element.int_bits() != Some(8) || !self.is_constant() {
            return None;
        }
        let bytes = (0..).map_while(|index| Some(self.element(index)?.as_uint()? as u8));
        let bytes: Vec<_> = bytes.take_while(|&byte| byte != 0).collect();
        Some(String::from_utf8_lossy(&bytes).into())
    }

    /// Whether this is a constant expression, array, struct or vector with constants as operands.
    pub fn is_compound_constant(self) -> bool {
        [LLVMIsAConstantExpr, LLVMIsAConstantArray, LLVMIsAConstantStruct, LLVMIsAConstantVector]
            .into_iter()
            .any(|test| self.is(test))
    }

    /// A compound constant like this one, with other operands of the same types.
    pub fn with_operands(self, operands: &[Value<'m>]) -> Value<'m> {
        assert!(self.is_compound_constant());
        assert!(self.operands().map(Value::ty).eq(operands.iter().map(|operand| operand.ty())));
        let raw = raw_constants(operands);
        self.sibling(ffi!(lf_constant_with_operands(self.raw, raw.as_ptr(), raw.len())))
    }

    /// This constant pointer, moved by a number of bytes within its object.
    pub fn const_offset(self, bytes: u64) -> Value<'m> {
        assert!(self.is_constant() && self.ty().address_space().is_some());
        let index_type = self.module.int_type(self.ty().bits().min(64) as u32);
        let mut index = index_type.const_int(bytes as i64).raw;
        let byte = self.module.int_type(8).raw;
        self.sibling(ffi!(LLVMConstInBoundsGEP2(byte, self.raw, &mut index, 1)))
    }

    /// This constant integer as a pointer.
    pub fn const_to_pointer(self, ty: Type<'m>) -> Value<'m> {
        assert!(self.is_small_int() && ty.address_space().is_some());
        self.sibling(ffi!(LLVMConstIntToPtr(self.raw, ty.raw)))
    }

    /// What a load from this address yields, if that is a constant address in constant data.
    pub fn const_load(self, ty: Type<'m>) -> Option<Value<'m>> {
        let fold = || ffi!(lf_fold_load(self.module.raw, self.raw, ty.raw));
        Value::nullable(self.module, self.is_constant().then(fold)?)
    }

    /// This constant pointer as a pointer of another type, or as an integer.
    pub fn const_cast(self, ty: Type<'m>) -> Value<'m> {
        assert!(self.is_constant() && self.ty().address_space().is_some());
        self.sibling(ffi!(LLVMConstPointerCast(self.raw, ty.raw)))
    }
}

fn raw_constants(values: &[Value]) -> Vec<LLVMValueRef> {
    assert!(values.iter().all(|value| value.is_constant()));
    raw_values(values)
}
