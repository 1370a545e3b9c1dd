//! Types, and their sizes under the module's data layout.

use std::{fmt, ptr};

use llvm_sys::LLVMTypeKind::*;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::*;

use crate::Module;
use crate::ffi::{lent_c_string, *};

handle! {
    /// An IR type.
    Type(LLVMTypeRef)
}

/// A type, taken apart one level.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TypeKind<'m> {
    /// `void`.
    Void,
    /// An integer of this many bits.
    Int(u32),
    /// Any floating-point type.
    Float,
    /// A pointer into this address space.
    Pointer(u32),
    /// A vector's element type and fixed length.
    Vector(Type<'m>, u32),
    /// An array's element type and length.
    Array(Type<'m>, u64),
    /// A struct; see [`Type::fields`].
    Struct,
    /// A function type; see [`Type::params`].
    Function,
    /// A type that only one target knows, such as `target("spirv.Event")`.
    Target,
    /// A label, token, metadata or scalable vector.
    Other,
}

impl Module {
    /// `void`.
    pub fn void_type(&self) -> Type<'_> {
        Type::new(self, ffi!(LLVMVoidTypeInContext(self.context)))
    }

    /// The integer type of this width.
    pub fn int_type(&self, bits: u32) -> Type<'_> {
        Type::new(self, ffi!(LLVMIntTypeInContext(self.context, bits)))
    }

    /// `half`.
    pub fn f16_type(&self) -> Type<'_> {
        Type::new(self, ffi!(LLVMHalfTypeInContext(self.context)))
    }

    /// `float`.
    pub fn f32_type(&self) -> Type<'_> {
        Type::new(self, ffi!(LLVMFloatTypeInContext(self.context)))
    }

    /// `double`.
    pub fn f64_type(&self) -> Type<'_> {
        Type::new(self, ffi!(LLVMDoubleTypeInContext(self.context)))
    }

    /// The pointer type of an address space.
    pub fn pointer_type(&self, space: u32) -> Type<'_> {
        Type::new(self, ffi!(LLVMPointerTypeInContext(self.context, space)))
    }

    /// The struct type of this name.
    pub fn named_type(&self, name: &str) -> Option<Type<'_>> {
        Type::nullable(self, ffi!(LLVMGetTypeByName2(self.context, c_string(name).as_ptr())))
    }

    /// An unnamed struct. A packed one has no padding.
    pub fn struct_type<'m>(&'m self, fields: &[Type<'m>], packed: bool) -> Type<'m> {
        let mut fields = raw_types(fields);
        let (start, count) = (fields.as_mut_ptr(), fields.len() as u32);
        Type::new(self, ffi!(LLVMStructTypeInContext(self.context, start, count, packed.into())))
    }
}

impl<'m> Type<'m> {
    /// What sort of type this is.
    pub fn kind(self) -> TypeKind<'m> {
        let element = || Type::new(self.module, ffi!(LLVMGetElementType(self.raw)));
        match ffi!(LLVMGetTypeKind(self.raw)) {
            LLVMVoidTypeKind => TypeKind::Void,
            LLVMIntegerTypeKind => TypeKind::Int(ffi!(LLVMGetIntTypeWidth(self.raw))),
            LLVMHalfTypeKind
            | LLVMBFloatTypeKind
            | LLVMFloatTypeKind
            | LLVMDoubleTypeKind
            | LLVMX86_FP80TypeKind
            | LLVMFP128TypeKind
            | LLVMPPC_FP128TypeKind => TypeKind::Float,
            LLVMPointerTypeKind => TypeKind::Pointer(ffi!(LLVMGetPointerAddressSpace(self.raw))),
            LLVMVectorTypeKind => TypeKind::Vector(element(), ffi!(LLVMGetVectorSize(self.raw))),
            LLVMArrayTypeKind => TypeKind::Array(element(), ffi!(LLVMGetArrayLength2(self.raw))),
            LLVMStructTypeKind => TypeKind::Struct,
            LLVMFunctionTypeKind => TypeKind::Function,
            LLVMTargetExtTypeKind => TypeKind::Target,
            _ => TypeKind::Other,
        }
    }

    /// The name of a [target's type](TypeKind::Target), such as `spirv.Event`.
    pub fn target_name(self) -> Option<String> {
        (self.kind() == TypeKind::Target)
            .then(|| lent_c_string(ffi!(LLVMGetTargetExtTypeName(self.raw))))
    }

    /// Whether this is `void`.
    pub fn is_void(self) -> bool {
        self.kind() == TypeKind::Void
    }

    /// Whether this is one integer, floating-point number or pointer.
    pub fn is_scalar(self) -> bool {
        matches!(self.kind(), TypeKind::Int(_) | TypeKind::Float | TypeKind::Pointer(_))
    }

    /// The width of an integer type.
    pub fn int_bits(self) -> Option<u32> {
        if let TypeKind::Int(bits) = self.kind() { Some(bits) } else { None }
    }

    /// The address space of a pointer type.
    pub fn address_space(self) -> Option<u32> {
        if let TypeKind::Pointer(space) = self.kind() { Some(space) } else { None }
    }

    /// The element type and length of a vector. Any other type counts as one element.
    pub fn lanes(self) -> (Type<'m>, u32) {
        match self.kind() {
            TypeKind::Vector(element, count) => (element, count),
            _ => (self, 1),
        }
    }

    /// The element type of a vector, or else the type itself.
    pub fn scalar(self) -> Type<'m> {
        self.lanes().0
    }

    /// `element`, or a vector of as many as this has.
    pub fn with_scalar(self, element: Type<'m>) -> Type<'m> {
        if let TypeKind::Vector(_, count) = self.kind() { element.vector(count) } else { element }
    }

    /// Whether it passes a test, or a type at any depth within it does.
    pub fn has_part(self, test: &impl Fn(Type<'m>) -> bool) -> bool {
        match self.kind() {
            _ if test(self) => true,
            TypeKind::Vector(element, _) | TypeKind::Array(element, _) => element.has_part(test),
            TypeKind::Struct => self.fields().into_iter().any(|field| field.has_part(test)),
            _ => false,
        }
    }

    /// Whether this is an array or a struct.
    pub fn is_aggregate(self) -> bool {
        matches!(self.kind(), TypeKind::Array(..) | TypeKind::Struct)
    }

    /// A vector of this scalar type.
    pub fn vector(self, count: u32) -> Type<'m> {
        assert!(self.is_scalar() && count > 0, "there is no vector of {count} x {self}");
        Type::new(self.module, ffi!(LLVMVectorType(self.raw, count)))
    }

    /// An array of this type.
    pub fn array(self, count: u64) -> Type<'m> {
        Type::new(self.module, ffi!(LLVMArrayType2(self.raw, count)))
    }

    /// The type of a function that returns this type.
    pub fn function(self, params: &[Type<'m>]) -> Type<'m> {
        let mut params = raw_types(params);
        let raw = ffi!(LLVMFunctionType(self.raw, params.as_mut_ptr(), params.len() as u32, 0));
        Type::new(self.module, raw)
    }

    /// The name of a struct, which may be empty.
    pub fn name(self) -> String {
        assert_eq!(self.kind(), TypeKind::Struct);
        lent_c_string(ffi!(LLVMGetStructName(self.raw)))
    }

    /// The fields of a struct.
    pub fn fields(self) -> Vec<Type<'m>> {
        assert_eq!(self.kind(), TypeKind::Struct);
        self.contained()
    }

    /// The types one level down in a vector, array or struct.
    pub fn members(self) -> Vec<Type<'m>> {
        match self.kind() {
            TypeKind::Vector(element, length) => vec![element; length as usize],
            TypeKind::Array(element, length) => vec![element; length as usize],
            TypeKind::Struct => self.fields(),
            _ => Vec::new(),
        }
    }

    /// The parameters of a function type.
    pub fn params(self) -> Vec<Type<'m>> {
        assert_eq!(self.kind(), TypeKind::Function);
        self.contained().split_off(1)
    }

    /// What a function type returns.
    pub fn return_type(self) -> Type<'m> {
        assert_eq!(self.kind(), TypeKind::Function);
        Type::new(self.module, ffi!(LLVMGetReturnType(self.raw)))
    }

    /// Whether a function type ends in `...`.
    pub fn is_variadic(self) -> bool {
        self.kind() == TypeKind::Function && ffi!(LLVMIsFunctionVarArg(self.raw)) != 0
    }

    fn contained(self) -> Vec<Type<'m>> {
        let mut types = vec![ptr::null_mut(); ffi!(LLVMGetNumContainedTypes(self.raw)) as usize];
        ffi!(LLVMGetSubtypes(self.raw, types.as_mut_ptr()));
        types.into_iter().map(|raw| Type::new(self.module, raw)).collect()
    }

    /// Whether values of this type have a size that is known at compile time.
    pub fn is_sized(self) -> bool {
        ffi!(LLVMTypeIsSized(self.raw) != 0 && !lf_type_is_scalable(self.raw))
    }

    fn sized_layout(self) -> LLVMTargetDataRef {
        assert!(self.is_sized(), "{self} has no size");
        self.module.layout()
    }

    /// The bytes from one element of an array of this type to the next.
    pub fn size(self) -> u64 {
        ffi!(LLVMABISizeOfType(self.sized_layout(), self.raw))
    }

    /// The bytes that a store of this type writes.
    pub fn store_size(self) -> u64 {
        ffi!(LLVMStoreSizeOfType(self.sized_layout(), self.raw))
    }

    /// The bits that carry the value.
    pub fn bits(self) -> u64 {
        ffi!(LLVMSizeOfTypeInBits(self.sized_layout(), self.raw))
    }

    /// The ABI alignment in bytes.
    pub fn alignment(self) -> u64 {
        ffi!(LLVMABIAlignmentOfType(self.sized_layout(), self.raw)).into()
    }

    /// The byte offset of a struct's field.
    pub fn field_offset(self, field: usize) -> u64 {
        assert!(field < self.fields().len());
        ffi!(LLVMOffsetOfElement(self.sized_layout(), self.raw, field as u32))
    }
}

fn raw_types(types: &[Type]) -> Vec<LLVMTypeRef> {
    types.iter().map(|ty| ty.raw).collect()
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&take_message(ffi!(LLVMPrintTypeToString(self.raw))))
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
