//! What the ids outside functions stand for.

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration};

use super::constant::Constant;
use super::output::Output;
use crate::annotations::Annotations;
use crate::binary::Id;
use crate::error::{Result, ensure, invalid, unsupported};
use crate::target::Settings;
use crate::types::{Kind, Type};
use crate::value::Value;

pub struct Globals<'m> {
    pub settings: &'m Settings<'m>,
    pub annotations: Annotations<'m>,
    pub output: Output,
    pub(super) entities: FxHashMap<Id, Entity>,
}

pub enum Entity {
    Type(Type),
    /// Also a variable, which stands for its address.
    Constant(Constant),
    /// With the `CLK_` flags of OpenCL C.
    Sampler(Type, u32),
    /// A variable of this pointer type that holds an id or a size.
    BuiltIn(Type, BuiltIn),
    Function(Prototype),
    InstructionSet(InstructionSet),
}

#[derive(Clone, Copy, PartialEq)]
pub enum InstructionSet {
    OpenCl,
    /// Debug information, or anything else without an effect.
    NonSemantic,
}

pub struct Prototype {
    /// With its `@`.
    pub symbol: String,
    /// IR's keyword, which is empty for an external symbol.
    pub linkage: &'static str,
    pub result: Type,
    pub params: Vec<(Id, Type)>,
}

impl Globals<'_> {
    pub fn entity(&self, id: Id) -> Option<&Entity> {
        self.entities.get(&id)
    }

    pub(super) fn define(&mut self, id: Id, entity: Entity) -> Result {
        ensure(self.entities.insert(id, entity).is_none(), "an id is defined twice")
    }

    pub fn ty(&self, id: Id) -> Result<Type> {
        match self.entity(id) {
            Some(Entity::Type(ty)) => Ok(ty.clone()),
            _ => Err(invalid(format!("%{id} is not a type"))),
        }
    }

    pub fn pointee(&self, pointer: &Type) -> Result<Type> {
        match pointer.kind {
            Kind::Pointer { pointee: Some(id), .. } => self.ty(id),
            _ => Err(invalid("a pointer is needed")),
        }
    }

    pub fn constant(&self, id: Id) -> Result<&Constant> {
        match self.entity(id) {
            Some(Entity::Constant(constant)) => Ok(constant),
            _ => Err(invalid(format!("%{id} is not a constant"))),
        }
    }

    /// The bits of an id, if it is a scalar constant.
    pub fn number(&self, id: Id) -> Option<u64> {
        self.constant(id).ok()?.bits()
    }

    pub fn required_number(&self, id: Id) -> Result<u64> {
        self.number(id).ok_or_else(|| invalid(format!("%{id} is not a constant number")))
    }

    pub fn function(&self, id: Id) -> Result<&Prototype> {
        match self.entity(id) {
            Some(Entity::Function(prototype)) => Ok(prototype),
            _ => Err(invalid(format!("%{id} is not a function"))),
        }
    }

    pub fn instruction_set(&self, id: Id) -> Result<InstructionSet> {
        match self.entity(id) {
            Some(Entity::InstructionSet(set)) => Ok(*set),
            _ => Err(invalid(format!("%{id} is not a set of instructions"))),
        }
    }

    /// That of the memory that an id points to: what a decoration says, or else that of the type.
    pub fn alignment(&self, id: Id, pointee: &Type) -> u64 {
        let stated = self.annotations.operand(id, Decoration::Alignment).map(u64::from);
        let computed = || self.number(self.annotations.operand(id, Decoration::AlignmentId)?);
        stated.or_else(computed).filter(|&bytes| bytes > 0).unwrap_or(pointee.alignment)
    }

    /// The operands of `getelementptr` for an access chain. With `has_element`, the first index steps over
    /// whole pointees.
    pub fn address_operands(
        &self,
        base: &Value,
        indices: &[Id],
        has_element: bool,
        value: impl Fn(Id) -> Result<Value>,
    ) -> Result<String> {
        let mut ty = self.pointee(&base.ty)?;
        ty.ensure_storable()?;
        let (first, indices) = match indices {
            [first, rest @ ..] if has_element => (value(*first)?, rest),
            _ => (Value::int(0), indices),
        };
        let mut operands = format!("{ty}, {base}, {first}");
        for &index in indices {
            let (operand, member) = match &ty.kind {
                Kind::Struct(_) => {
                    let field = self.required_number(index)?;
                    (Value::int(field as u32), ty.member(field)?)
                }
                Kind::Vector(..) if ty.is_bool() => {
                    return Err(unsupported("a pointer into a vector of truth values"));
                }
                Kind::Array(element, _) | Kind::Vector(element, _) => (value(index)?, element),
                _ => return Err(invalid("there are too many indices")),
            };
            operands += &format!(", {operand}");
            ty = member.clone();
        }
        Ok(operands)
    }
}
