//! The Itanium names of OpenCL's built-ins. SPIR-V's integers have no sign, so each call states them.

use lanefold_ir::mangling::join;
use spirv::AccessQualifier;

use crate::error::{Result, invalid};
use crate::types::{Handle, Kind, Type};
use crate::value::Value;

/// An argument, with what its parameter's type has beyond IR's.
#[derive(Clone)]
pub struct Arg {
    pub value: Value,
    form: Form,
}

#[derive(Clone)]
enum Form {
    Plain { is_signed: bool },
    Pointer { pointee: Type, is_const: bool, is_signed: bool },
    Enum(&'static str),
}

impl Value {
    /// As an argument whose integers, if it has any, are signed or not.
    pub fn with_sign(self, is_signed: bool) -> Arg {
        Arg { value: self, form: Form::Plain { is_signed } }
    }

    pub fn signed(self) -> Arg {
        self.with_sign(true)
    }

    pub fn unsigned(self) -> Arg {
        self.with_sign(false)
    }

    /// As a pointer to signed integers, or to anything else.
    pub fn pointing_to(self, pointee: &Type) -> Arg {
        Arg {
            value: self,
            form: Form::Pointer { pointee: pointee.clone(), is_const: false, is_signed: true },
        }
    }

    pub fn pointing_to_const(self, pointee: &Type) -> Arg {
        Arg {
            value: self,
            form: Form::Pointer { pointee: pointee.clone(), is_const: true, is_signed: true },
        }
    }

    pub fn pointing_to_unsigned(self, pointee: &Type, is_const: bool) -> Arg {
        Arg {
            value: self,
            form: Form::Pointer { pointee: pointee.clone(), is_const, is_signed: false },
        }
    }

    pub fn of_enum(self, name: &'static str) -> Arg {
        Arg { value: self, form: Form::Enum(name) }
    }
}

pub fn mangle(name: &str, args: &[Arg]) -> Result<String> {
    let mut seen = Substitutions::default();
    let params: String = args.iter().map(|arg| seen.param(arg)).collect::<Result<_>>()?;
    Ok(join(name, if args.is_empty() { "v" } else { &params }))
}

/// The types so far that a later parameter would refer to by number.
#[derive(Default)]
struct Substitutions(Vec<String>);

impl Substitutions {
    fn param(&mut self, arg: &Arg) -> Result<String> {
        match &arg.form {
            Form::Plain { is_signed } => self.plain(&arg.value.ty, *is_signed),
            Form::Enum(name) => Ok(self.substitute(format!("{}{name}", name.len()))),
            Form::Pointer { pointee, is_const, is_signed } => {
                let space = match arg.value.ty.space() {
                    Some(0) => String::new(),
                    Some(space) => format!("U3AS{space}"),
                    None => return Err(invalid("a pointer is needed")),
                };
                let qualifier = if *is_const { "K" } else { "" };
                let qualified = format!("{space}{qualifier}{}", self.plain(pointee, *is_signed)?);
                // Clang counts the qualified type even where it spells no qualifier.
                self.0.extend([qualified.clone(), format!("P{qualified}")]);
                Ok(format!("P{qualified}"))
            }
        }
    }

    fn plain(&mut self, ty: &Type, is_signed: bool) -> Result<String> {
        let either =
            |signed: &str, unsigned: &str| String::from(if is_signed { signed } else { unsigned });
        Ok(match &ty.kind {
            Kind::Void => "v".into(),
            Kind::Int(8) => either("c", "h"),
            Kind::Int(16) => either("s", "t"),
            Kind::Int(32) => either("i", "j"),
            Kind::Int(_) => either("l", "m"),
            Kind::Float(16) => "Dh".into(),
            Kind::Float(32) => "f".into(),
            Kind::Float(_) => "d".into(),
            Kind::Vector(element, lanes) => {
                let element = self.plain(element, is_signed)?;
                self.substitute(format!("Dv{lanes}_{element}"))
            }
            Kind::Handle(handle, _) => {
                let name = handle_name(*handle);
                self.substitute(format!("{}{name}", name.len()))
            }
            _ => return Err(invalid(format!("a built-in cannot take {ty}"))),
        })
    }

    fn substitute(&mut self, encoding: String) -> String {
        match self.0.iter().position(|earlier| *earlier == encoding) {
            Some(0) => "S_".into(),
            Some(index) => format!("S{}_", index - 1),
            None => {
                self.0.push(encoding.clone());
                encoding
            }
        }
    }
}

fn handle_name(handle: Handle) -> String {
    let name = match handle {
        Handle::Image { shape, access: AccessQualifier::ReadOnly } => &format!("{shape}_ro"),
        Handle::Image { shape, access: AccessQualifier::WriteOnly } => &format!("{shape}_wo"),
        Handle::Image { shape, access: AccessQualifier::ReadWrite } => &format!("{shape}_rw"),
        Handle::Sampler => "sampler",
        Handle::Event => "event",
        Handle::DeviceEvent => "clkevent",
        Handle::Queue => "queue",
        Handle::ReserveId => "reserveid",
        Handle::Pipe(_) => "pipe",
    };
    format!("ocl_{name}")
}
