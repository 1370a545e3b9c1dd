//! The physical layout of a module: a header, and then instructions of 32-bit words.

use spirv::{MAGIC_NUMBER, Op};

use crate::error::{Error, Result, ensure, invalid, unsupported};

const HEADER_WORDS: usize = 5;
/// Versions after those that are claimed change nothing for kernels but the set of instructions.
const LAST_MINOR_VERSION: u8 = 6;

pub type Id = u32;

/// Whether the bytes start as SPIR-V does, in either byte order.
pub fn has_magic(bytes: &[u8]) -> bool {
    [MAGIC_NUMBER.to_le_bytes(), MAGIC_NUMBER.to_be_bytes()].iter().any(|it| bytes.starts_with(it))
}

/// The words of a module whose header is sound.
pub struct Binary(Vec<u32>);

#[derive(Clone, Copy)]
pub struct Instruction<'m> {
    pub op: Op,
    /// All but the first, which has the opcode and the length.
    pub words: &'m [u32],
    /// Where it starts in the module, in words.
    position: usize,
}

impl Binary {
    pub fn new(bytes: &[u8]) -> Result<Binary> {
        ensure(has_magic(bytes), "it does not start with the magic number")?;
        let (words, rest) = bytes.as_chunks();
        ensure(rest.is_empty() && words.len() >= HEADER_WORDS, "it is cut short")?;
        let is_little_endian = words[0] == MAGIC_NUMBER.to_le_bytes();
        let decode = if is_little_endian { u32::from_le_bytes } else { u32::from_be_bytes };
        let words: Vec<_> = words.iter().copied().map(decode).collect();
        match words[1].to_be_bytes() {
            [0, 1, 0..=LAST_MINOR_VERSION, 0] => Ok(Binary(words)),
            [_, major, minor, _] => Err(unsupported(format!("version {major}.{minor} of SPIR-V"))),
        }
    }

    pub fn instructions(&self) -> Result<Vec<Instruction<'_>>> {
        self.split(|opcode| Err(unsupported(format!("the instruction with opcode {opcode}"))))
    }

    /// Leaves out those whose opcodes have no name.
    pub fn known_instructions(&self) -> Result<Vec<Instruction<'_>>> {
        self.split(|_| Ok(()))
    }

    fn split(&self, on_unknown: impl Fn(u32) -> Result) -> Result<Vec<Instruction<'_>>> {
        let (mut instructions, mut position) = (Vec::new(), HEADER_WORDS);
        while let Some(&first) = self.0.get(position) {
            let (length, opcode) = ((first >> 16) as usize, first & 0xffff);
            ensure(length > 0, "an instruction has no length")?;
            let words = self.0.get(position + 1..position + length);
            let words = words.ok_or_else(|| invalid("it is cut short"))?;
            match Op::from_u32(opcode) {
                Some(op) => instructions.push(Instruction { op, words, position }),
                None => on_unknown(opcode)?,
            }
            position += length;
        }
        let count = |op| instructions.iter().filter(|it| it.op == op).count();
        ensure(count(Op::MemoryModel) == 1, "it needs one memory model")?;
        ensure(count(Op::Function) == count(Op::FunctionEnd), "a function has no end")?;
        Ok(instructions)
    }
}

impl<'m> Instruction<'m> {
    pub fn word(self, index: usize) -> Result<u32> {
        self.words.get(index).copied().ok_or_else(|| invalid("an operand is missing"))
    }

    /// The words from an index on, of which there may be none.
    pub fn rest(self, index: usize) -> &'m [u32] {
        self.words.get(index..).unwrap_or_default()
    }

    /// A word that is one of the values that `decode` knows.
    pub fn enumerant<T>(self, index: usize, decode: fn(u32) -> Option<T>) -> Result<T> {
        let word = self.word(index)?;
        decode(word).ok_or_else(|| unsupported(format!("Op{:?} with the operand {word}", self.op)))
    }

    pub fn unsupported(self) -> Error {
        unsupported(format!("Op{:?}", self.op))
    }

    /// Tells where a rule was broken.
    pub fn locate(self, error: Error) -> Error {
        let Error::Invalid(cause) = error else { return error };
        invalid(format!("{cause}, in Op{:?} at byte {}", self.op, 4 * self.position))
    }
}

/// A literal string, and the words that follow it.
pub fn string(words: &[u32]) -> Result<(String, &[u32])> {
    let bytes: Vec<_> =
        words.iter().flat_map(|it| it.to_le_bytes()).take_while(|&it| it != 0).collect();
    let rest = words.get(bytes.len() / 4 + 1..).ok_or_else(|| invalid("a string has no end"))?;
    Ok((String::from_utf8_lossy(&bytes).into(), rest))
}

/// A literal number, whose low word comes first.
pub fn number(words: &[u32]) -> Result<u64> {
    match *words {
        [low] => Ok(low.into()),
        [low, high] => Ok(u64::from(high) << 32 | u64::from(low)),
        _ => Err(invalid("a number needs one word or two")),
    }
}
