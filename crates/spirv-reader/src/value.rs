//! Operands, and the other small pieces of IR's syntax.

use std::fmt::{self, Display, Write};

use crate::types::{Kind, Type};

/// An operand. It prints with its type.
#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub text: String,
}

impl Value {
    pub fn new(ty: &Type, text: impl Into<String>) -> Value {
        Value { ty: ty.clone(), text: text.into() }
    }

    /// What an instruction without a result yields.
    pub fn none() -> Value {
        Value::new(&Type::void(), "")
    }

    pub fn zero(ty: &Type) -> Value {
        Value::new(ty, "zeroinitializer")
    }

    pub fn undefined(ty: &Type) -> Value {
        Value::new(ty, "undef")
    }

    /// A number with these bits, or a vector that has it in every lane.
    pub fn from_bits(ty: &Type, bits: u64) -> Value {
        let (scalar, bits) = (ty.scalar(), truncate(bits, ty.bits()));
        let text = match scalar.kind {
            // This form keeps every NaN as it is.
            Kind::Float(width) => format!("bitcast (i{width} {bits} to {scalar})"),
            _ => bits.to_string(),
        };
        Value::new(ty, if ty.lanes() > 1 { format!("splat ({scalar} {text})") } else { text })
    }

    pub fn int(number: u32) -> Value {
        Value::from_bits(&Type::int(32), number.into())
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

pub fn truncate(bits: u64, width: u32) -> u64 {
    bits & (u64::MAX >> (64 - width))
}

pub fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// Any text, as a string or a name of IR.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for byte in text.bytes() {
        match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => quoted.push(byte.into()),
            _ => _ = write!(quoted, "\\{byte:02X}"),
        }
    }
    quoted + "\""
}

/// The items, with commas between them.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The cast of IR that takes a pointer or an integer to another, if the types differ.
pub fn reinterpretation(from: &Type, to: &Type) -> Option<&'static str> {
    match (from.space(), to.space()) {
        _ if from == to => None,
        (Some(_), Some(_)) => Some("addrspacecast"),
        (Some(_), None) => Some("ptrtoint"),
        (None, Some(_)) => Some("inttoptr"),
        (None, None) => Some("bitcast"),
    }
}
