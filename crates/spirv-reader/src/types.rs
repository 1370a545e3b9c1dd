//! Types, with their spelling in IR and the layout that OpenCL gives them.

use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use spirv::{AccessQualifier, StorageClass};

use crate::binary::Id;
use crate::error::{Error, Result, ensure, invalid};

/// The structs and arrays within one another.
const MOST_DEPTH: u32 = 256;
/// The types that a walk through one meets. Each level of structs can double them.
const MOST_NODES: u64 = 1 << 20;
const MOST_BYTES: u64 = 1 << 40;
/// The parts of a type that take no room, which its size therefore does not bound.
const MOST_EMPTY_PARTS: u64 = 4096;

#[derive(Clone)]
pub struct Type(Rc<Definition>);

pub struct Definition {
    pub kind: Kind,
    pub size: u64,
    pub alignment: u64,
    /// The numbers, pointers and empty structs that it consists of.
    pub leaves: u64,
    pub is_packed: bool,
    text: String,
    depth: u32,
    nodes: u64,
}

pub enum Kind {
    Void,
    Bool,
    Int(u32),
    Float(u32),
    Vector(Type, u32),
    Array(Type, u64),
    Struct(Vec<Type>),
    /// The pointee is an id, since it may be defined later. A pointer that the module has not declared has none.
    Pointer {
        class: StorageClass,
        space: u32,
        pointee: Option<Id>,
    },
    Function(Type, Vec<Type>),
    /// Something that is passed as a pointer into an address space.
    Handle(Handle, u32),
    SampledImage,
}

#[derive(Clone, Copy)]
pub enum Handle {
    /// The shape is OpenCL C's name without `_t`, such as `image2d_array`.
    Image {
        shape: &'static str,
        access: AccessQualifier,
    },
    Sampler,
    Event,
    DeviceEvent,
    Queue,
    ReserveId,
    Pipe(AccessQualifier),
}

impl Type {
    /// A type without parts.
    pub fn leaf(kind: Kind) -> Type {
        let (text, size) = match kind {
            Kind::Bool => ("i1".into(), 1),
            Kind::Int(bits) => (format!("i{bits}"), bits / 8),
            Kind::Float(16) => ("half".into(), 2),
            Kind::Float(32) => ("float".into(), 4),
            Kind::Float(_) => ("double".into(), 8),
            Kind::Pointer { space: 0, .. } | Kind::Handle(_, 0) => ("ptr".into(), 8),
            Kind::Pointer { space, .. } | Kind::Handle(_, space) => {
                (format!("ptr addrspace({space})"), 8)
            }
            Kind::SampledImage => ("token".into(), 0),
            _ => ("void".into(), 0),
        };
        let (size, alignment) = (size.into(), size.max(1).into());
        Type(Rc::new(Definition {
            kind,
            size,
            alignment,
            leaves: 1,
            is_packed: false,
            text,
            depth: 0,
            nodes: 1,
        }))
    }

    pub fn void() -> Type {
        Type::leaf(Kind::Void)
    }

    pub fn bool() -> Type {
        Type::leaf(Kind::Bool)
    }

    pub fn int(bits: u32) -> Type {
        Type::leaf(Kind::Int(bits))
    }

    pub fn pointer(space: u32) -> Type {
        Type::leaf(Kind::Pointer { class: StorageClass::Generic, space, pointee: None })
    }

    /// A vector of this scalar, or the scalar itself for one lane.
    pub fn vector(&self, lanes: u32) -> Type {
        if lanes == 1 {
            return self.clone();
        }
        let size = self.size * u64::from(lanes.next_power_of_two());
        Type(Rc::new(Definition {
            kind: Kind::Vector(self.clone(), lanes),
            size,
            alignment: size.max(1),
            leaves: lanes.into(),
            is_packed: false,
            text: format!("<{lanes} x {self}>"),
            depth: 1,
            nodes: 2,
        }))
    }

    pub fn array(&self, length: u64) -> Result<Type> {
        self.ensure_storable()?;
        Type::limited(Definition {
            kind: Kind::Array(self.clone(), length),
            size: self.size.saturating_mul(length),
            alignment: self.alignment,
            leaves: self.leaves.saturating_mul(length),
            is_packed: false,
            text: format!("[{length} x {self}]"),
            depth: self.depth + 1,
            nodes: self.nodes + 1,
        })
    }

    /// A struct that the IR defines under the name `text`.
    pub fn record(text: String, fields: Vec<Type>, is_packed: bool) -> Result<Type> {
        fields.iter().try_for_each(Type::ensure_storable)?;
        let aligned = |field: &Type| if is_packed { 1 } else { field.alignment };
        let alignment = fields.iter().map(aligned).max().unwrap_or(1);
        let end = fields.iter().fold(0u64, |end, it| end.next_multiple_of(aligned(it)) + it.size);
        Type::limited(Definition {
            size: end.next_multiple_of(alignment),
            alignment,
            leaves: fields.iter().map(|it| it.leaves).sum::<u64>().max(1),
            is_packed,
            text,
            depth: 1 + fields.iter().map(|it| it.depth).max().unwrap_or(0),
            nodes: 1 + fields.iter().map(|it| it.nodes).sum::<u64>(),
            kind: Kind::Struct(fields),
        })
    }

    fn limited(it: Definition) -> Result<Type> {
        if it.depth > MOST_DEPTH {
            return Err(Error::Limit("a type that nests too deeply"));
        }
        if it.size > MOST_BYTES || it.nodes > MOST_NODES || it.leaves > it.size + MOST_EMPTY_PARTS {
            return Err(Error::Limit("a type with too many parts"));
        }
        Ok(Type(Rc::new(it)))
    }

    /// Fails unless memory can hold a value of it.
    pub fn ensure_storable(&self) -> Result {
        let has_no_values =
            matches!(self.kind, Kind::Void | Kind::Function(..) | Kind::SampledImage);
        ensure(!has_no_values, "a type has no values")
    }

    pub fn is_void(&self) -> bool {
        matches!(self.kind, Kind::Void)
    }

    pub fn is_float(&self) -> bool {
        matches!(self.scalar().kind, Kind::Float(_))
    }

    pub fn is_int(&self) -> bool {
        matches!(self.scalar().kind, Kind::Int(_))
    }

    pub fn is_bool(&self) -> bool {
        matches!(self.scalar().kind, Kind::Bool)
    }

    /// A vector's element, or else the type itself.
    pub fn scalar(&self) -> &Type {
        if let Kind::Vector(element, _) = &self.kind { element } else { self }
    }

    pub fn lanes(&self) -> u32 {
        if let Kind::Vector(_, lanes) = self.kind { lanes } else { 1 }
    }

    /// As many of another scalar.
    pub fn with_scalar(&self, scalar: &Type) -> Type {
        scalar.vector(self.lanes())
    }

    /// The width of its scalar, or 64 for anything but a number or a truth value.
    pub fn bits(&self) -> u32 {
        match self.scalar().kind {
            Kind::Bool => 1,
            Kind::Int(bits) | Kind::Float(bits) => bits,
            _ => 64,
        }
    }

    /// The address space of a pointer or a handle.
    pub fn space(&self) -> Option<u32> {
        match self.kind {
            Kind::Pointer { space, .. } | Kind::Handle(_, space) => Some(space),
            _ => None,
        }
    }

    pub fn class(&self) -> Result<StorageClass> {
        match self.kind {
            Kind::Pointer { class, .. } => Ok(class),
            _ => Err(invalid("a pointer is needed")),
        }
    }

    /// The number of members of a composite.
    pub fn member_count(&self) -> Option<u64> {
        match &self.kind {
            Kind::Vector(_, lanes) => Some((*lanes).into()),
            Kind::Array(_, length) => Some(*length),
            Kind::Struct(fields) => Some(fields.len() as u64),
            _ => None,
        }
    }

    pub fn member(&self, index: u64) -> Result<&Type> {
        match &self.kind {
            _ if self.member_count() <= Some(index) => Err(invalid("a member does not exist")),
            Kind::Struct(fields) => Ok(&fields[index as usize]),
            Kind::Array(element, _) => Ok(element),
            _ => Ok(self.scalar()),
        }
    }

    /// OpenCL C's name of a number or of a vector of numbers.
    pub fn c_name(&self, is_signed: bool) -> Option<String> {
        let sign = if is_signed || self.is_float() { "" } else { "u" };
        let scalar = match self.scalar().kind {
            Kind::Int(8) => "char",
            Kind::Int(16) => "short",
            Kind::Int(32) => "int",
            Kind::Int(_) => "long",
            Kind::Float(_) => &self.scalar().text,
            _ => return None,
        };
        Some(format!("{sign}{scalar}{}", self.width_suffix()))
    }

    /// What the names of OpenCL C end in for this many lanes.
    pub fn width_suffix(&self) -> String {
        if self.lanes() > 1 { self.lanes().to_string() } else { String::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

impl Deref for Type {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        &self.0
    }
}

/// Whether they are one type in IR.
impl PartialEq for Type {
    fn eq(&self, other: &Type) -> bool {
        self.text == other.text
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
