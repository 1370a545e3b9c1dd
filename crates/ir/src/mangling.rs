//! Itanium name mangling, as far as OpenCL's built-ins need it.

use lanefold_llvm::{Type, TypeKind};

/// How clang spells address spaces: by number, or for a CPU's triple by name.
const LOCAL_SPACES: [&str; 2] = ["U3AS3", "U7CLlocal"];
const OTHER_SPACES: [&str; 9] = [
    "U3AS0",
    "U3AS1",
    "U3AS2",
    "U3AS4",
    "U3AS5",
    "U8CLglobal",
    "U10CLconstant",
    "U9CLprivate",
    "U9CLgeneric",
];

/// The name of a mangled function that is in no namespace, and the encoding of its parameters.
pub fn split(symbol: &str) -> Option<(&str, &str)> {
    let rest = symbol.strip_prefix("_Z")?;
    let (length, rest) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit())?);
    rest.split_at_checked(length.parse().ok()?)
}

/// The symbol of a function, from its name and the encoding of its parameters.
pub fn join(name: &str, params: &str) -> String {
    format!("_Z{}{name}{params}", name.len())
}

/// The encoding of `float`, `double` or `int`.
pub fn encode_number(ty: Type) -> Option<char> {
    match ty.kind() {
        TypeKind::Float if ty.bits() == 32 => Some('f'),
        TypeKind::Float if ty.bits() == 64 => Some('d'),
        TypeKind::Int(32) => Some('i'),
        _ => None,
    }
}

/// A symbol, split into the name in the source and the encoding of the parameters.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Name<'a> {
    pub base: &'a str,
    pub params: &'a str,
}

/// A parameter that is a number or a vector, or points to one.
#[derive(Clone, Copy)]
pub struct MangledParam<'a> {
    /// The encoding of the element's type.
    pub scalar: &'a str,
    /// The elements of a vector, or 1.
    pub lanes: u32,
    /// Whether it points to the number or vector.
    pub is_pointer: bool,
}

impl<'a> Name<'a> {
    /// A symbol that is not mangled has no parameters.
    pub fn of(symbol: &'a str) -> Self {
        let (base, params) = split(symbol).unwrap_or((symbol, ""));
        Name { base, params }
    }

    /// Whether a parameter is or points to a named type, such as `ocl_clkevent`.
    pub fn has_param_of(self, ty: &str) -> bool {
        self.params.contains(&format!("{}{ty}", ty.len()))
    }

    /// The mangled symbol.
    pub fn symbol(self) -> String {
        join(self.base, self.params)
    }
}

/// Whether the first parameter points to local memory.
pub fn starts_local(params: &str) -> bool {
    params.strip_prefix('P').is_some_and(|rest| LOCAL_SPACES.iter().any(|it| rest.starts_with(it)))
}

/// The encoding with generic pointers alone. Clang counts a qualified type among the substitutions
/// even where it spells no qualifier, so their numbers hold.
pub fn without_spaces(params: &str) -> String {
    let spaces = LOCAL_SPACES.iter().chain(&OTHER_SPACES);
    spaces.fold(params.into(), |params, space| params.replace(space, ""))
}

/// Reads an encoding [without address spaces](without_spaces), if all its parameters are of this kind.
pub fn decode(mut rest: &str) -> Option<Vec<MangledParam<'_>>> {
    let mut params: Vec<MangledParam> = Vec::new();
    while !rest.is_empty() {
        let is_pointer = skip(&mut rest, "P");
        if skip(&mut rest, "S_") {
            let first = params.iter().find(|param| param.lanes > 1 || param.is_pointer)?;
            params.push(MangledParam { is_pointer, ..*first });
            continue;
        }
        if skip(&mut rest, "S0_") {
            // A pointer would add substitutions of its own.
            let mut vectors = params.iter().filter(|param| param.lanes > 1);
            let first = vectors.next().filter(|_| !params.iter().any(|param| param.is_pointer))?;
            let second = vectors.find(|it| (it.scalar, it.lanes) != (first.scalar, first.lanes))?;
            params.push(MangledParam { is_pointer, ..*second });
            continue;
        }
        let mut lanes = "1";
        if skip(&mut rest, "Dv") {
            (lanes, rest) = rest.split_once('_')?;
        }
        let is_number = rest.starts_with(|code| "chstijlmfd".contains(code));
        let length = if rest.starts_with("Dh") { 2 } else { is_number.then_some(1)? };
        let scalar;
        (scalar, rest) = rest.split_at(length);
        params.push(MangledParam { scalar, lanes: lanes.parse().ok()?, is_pointer });
    }
    Some(params)
}

/// The encoding of the parameters, with an element in place of each vector.
pub fn encode_scalars(params: &[MangledParam]) -> String {
    let pointer = |param: &MangledParam| if param.is_pointer { "P" } else { "" };
    params.iter().flat_map(|param| [pointer(param), param.scalar]).collect()
}

fn skip(text: &mut &str, prefix: &str) -> bool {
    text.strip_prefix(prefix).map(|rest| *text = rest).is_some()
}
