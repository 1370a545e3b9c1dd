//! The types of PTX.

use lanefold_llvm::{Module, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Bits,
    Unsigned,
    Signed,
    Float,
    BrainFloat,
    Predicate,
}

/// A type such as `.u32` or `.f16x2`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PtxType {
    pub kind: Kind,
    /// The size of one number.
    pub bits: u32,
    /// Whether two numbers are packed in a register.
    pub is_pair: bool,
}

impl PtxType {
    pub const PREDICATE: PtxType = PtxType::new(Kind::Predicate, 1);
    pub const U32: PtxType = PtxType::new(Kind::Unsigned, 32);
    pub const U64: PtxType = PtxType::new(Kind::Unsigned, 64);
    pub const F32: PtxType = PtxType::new(Kind::Float, 32);

    pub const fn new(kind: Kind, bits: u32) -> PtxType {
        PtxType { kind, bits, is_pair: false }
    }

    pub fn named(name: &str) -> Option<PtxType> {
        let single = name.strip_suffix("x2");
        let (kind, bits) = match single.unwrap_or(name) {
            "f16" => (Kind::Float, 16),
            "bf16" => (Kind::BrainFloat, 16),
            _ if single.is_some() => return None,
            "f32" => (Kind::Float, 32),
            "f64" => (Kind::Float, 64),
            "b128" => (Kind::Bits, 128),
            "pred" => (Kind::Predicate, 1),
            integer => {
                let (letter, bits) = integer.split_at_checked(1)?;
                let kind = match letter {
                    "b" => Kind::Bits,
                    "u" => Kind::Unsigned,
                    "s" => Kind::Signed,
                    _ => return None,
                };
                (kind, bits.parse().ok().filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?)
            }
        };
        Some(PtxType { kind, bits, is_pair: single.is_some() })
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float | Kind::BrainFloat)
    }

    pub fn with_bits(self, bits: u32) -> PtxType {
        PtxType::new(self.kind, bits)
    }

    /// A `bf16` is held as its bits, since the CPU's pipeline has no arithmetic on them.
    pub fn in_ir(self, module: &Module) -> Type<'_> {
        let number = match (self.kind, self.bits) {
            (Kind::Float, 16) => module.f16_type(),
            (Kind::Float, 32) => module.f32_type(),
            (Kind::Float, _) => module.f64_type(),
            (_, bits) => module.int_type(bits),
        };
        if self.is_pair { number.vector(2) } else { number }
    }
}
