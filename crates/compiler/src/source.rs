//! An input file and its language.

use std::path::{Path, PathBuf};

use lanefold_launch::limits::{self, SOURCE_BYTES};

use crate::hip::Dialect;
use crate::{Error, encoding};

/// The contents of one input.
#[derive(Clone, Debug, Hash)]
pub struct Source {
    /// What diagnostics call it.
    pub name: String,
    /// The file, if the bytes came from one that can be read again.
    pub(crate) path: Option<PathBuf>,
    /// Bitcode, or text with no byte-order mark that is not UTF-16.
    pub(crate) bytes: Vec<u8>,
    /// Whether it was UTF-16.
    pub(crate) is_recoded: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Language {
    OpenCl,
    /// C++ with parallel algorithms.
    Cxx,
    /// HIP or CUDA.
    Hip(Dialect),
    /// LLVM IR, as text or bitcode.
    Ir,
}

impl Source {
    /// Reads a file.
    pub fn read(path: &Path) -> Result<Source, Error> {
        let name = path.display().to_string();
        let bytes = limits::read_file(path, SOURCE_BYTES)
            .map_err(|cause| Error::input(format!("cannot read {name}: {cause}")))?;
        Ok(Source { path: path.is_file().then(|| path.to_owned()), ..Source::new(name, bytes) })
    }

    /// Text or bitcode held in memory.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Source {
        let bytes = bytes.into();
        let is_recoded = encoding::is_utf16(&bytes);
        Source { name: name.into(), path: None, bytes: encoding::decode(bytes), is_recoded }
    }

    /// The language that the name's extension states, or else the one that the contents show.
    pub(crate) fn language(&self) -> Result<Language, Error> {
        let extension = Path::new(&self.name).extension().unwrap_or_default();
        match extension.to_string_lossy().to_lowercase().as_str() {
            "cl" => Ok(Language::OpenCl),
            "ll" | "bc" => Ok(Language::Ir),
            "hip" => Ok(Language::Hip(Dialect::Hip)),
            "cu" | "cuh" => Ok(Language::Hip(Dialect::Cuda)),
            "cpp" | "cc" | "cxx" => Ok(self.dialect().map_or(Language::Cxx, Language::Hip)),
            "ptx" => {
                Err(Error::input(format!("{} is PTX, which lanefold-ptx launches", self.name)))
            }
            "clcpp" | "spv" => Err(Error::input(format!(
                "{}: only OpenCL C (.cl), HIP (.hip), CUDA (.cu), C++ (.cpp) and LLVM IR (.ll, .bc) can be read",
                self.name
            ))),
            _ if self.looks_like_ir() => Ok(Language::Ir),
            _ => Ok(self.dialect().map_or(Language::OpenCl, Language::Hip)),
        }
    }

    /// OpenCL C that is shared with CUDA may have its keywords too, but then also its own.
    fn dialect(&self) -> Option<Dialect> {
        let text = String::from_utf8_lossy(&self.bytes);
        let is_ours = text.contains("__global__ ")
            && !text.contains("__kernel")
            && !text.contains("kernel void");
        is_ours
            .then(|| if text.contains("hip/hip_runtime.h") { Dialect::Hip } else { Dialect::Cuda })
    }

    pub(crate) fn is_bitcode(&self) -> bool {
        [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"].iter().any(|magic| self.bytes.starts_with(*magic))
    }

    fn looks_like_ir(&self) -> bool {
        const OPENINGS: [&str; 9] =
            [";", "@", "%", "!", "$", "define ", "declare ", "target ", "source_filename"];
        let text = self.bytes.trim_ascii_start();
        text.is_empty()
            || self.is_bitcode()
            || OPENINGS.iter().any(|opening| text.starts_with(opening.as_bytes()))
    }
}
