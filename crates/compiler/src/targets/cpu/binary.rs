//! Program binaries, which users store and which every later release must open.
//!
//! | Bytes | Version 1 |
//! |---|---|
//! | 8 | `lanefold` |
//! | 4 | The format's version, little-endian |
//! | 32 | The BLAKE3 hash of all that follows |
//! | 1 | The [`Stage`] |
//! | the rest | LLVM bitcode |
//!
//! The bitcode is as the front end left it: not optimised, made for no real processor, and with
//! built-ins only declared, under their Itanium names. Nothing of lanefold's own lowering is in it.

use serde::{Deserialize, Serialize};

use crate::{Error, Source};

const MAGIC: &[u8] = b"lanefold";
const VERSION: u32 = 1;

/// How far a program has come.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Stage {
    /// One source, compiled.
    Object = 1,
    /// Several objects, which may still lack definitions.
    Library = 2,
    /// Ready to run.
    Executable = 3,
}

/// A program in a form that does not depend on the processor.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Binary {
    /// How far it has come.
    pub stage: Stage,
    #[serde(with = "serde_bytes")]
    pub(super) bitcode: Vec<u8>,
}

impl Binary {
    /// The bytes to store.
    pub fn encode(&self) -> Vec<u8> {
        let body = [&[self.stage as u8], self.bitcode.as_slice()].concat();
        [MAGIC, &VERSION.to_le_bytes(), blake3::hash(&body).as_bytes(), &body].concat()
    }

    /// Reads what [`Binary::encode`] wrote, in this release or an earlier one.
    pub fn decode(bytes: &[u8]) -> Result<Binary, Error> {
        let damaged = || Error::input("the program binary is damaged");
        let foreign = || Error::input("this is not a program binary of lanefold's");
        let rest = bytes.strip_prefix(MAGIC).ok_or_else(foreign)?;
        let (&version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let version = u32::from_le_bytes(version);
        if version != VERSION {
            return Err(Error::input(format!(
                "the program binary has format {version}, and this release reads only {VERSION}"
            )));
        }
        let (check, body) = rest.split_first_chunk().ok_or_else(damaged)?;
        let (&stage, bitcode) =
            body.split_first().filter(|_| blake3::hash(body) == *check).ok_or_else(damaged)?;
        let stages = [Stage::Object, Stage::Library, Stage::Executable];
        let stage = stages.into_iter().find(|&each| each as u8 == stage).ok_or_else(damaged)?;
        Ok(Binary { stage, bitcode: bitcode.to_vec() })
    }

    /// The bytes of its bitcode.
    pub fn size(&self) -> usize {
        self.bitcode.len()
    }

    /// As an input of a job.
    pub fn source(&self) -> Source {
        Source::new("program.bc", self.bitcode.clone())
    }
}
