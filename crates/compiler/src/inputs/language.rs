//! The languages of sources, and the names by which a user chooses one.

use std::path::Path;
use std::str::FromStr;

use crate::Error;

/// What a source is written in.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Language {
    /// OpenCL C.
    OpenCl,
    /// C++ with parallel algorithms.
    Cxx,
    /// HIP or CUDA.
    Hip(Dialect),
    /// LLVM IR, as text or bitcode.
    Ir,
    /// A binary module of SPIR-V, with kernels for OpenCL.
    Spirv,
}

/// The two languages that the HIP front end reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Dialect {
    /// AMD's.
    Hip,
    /// NVIDIA's.
    Cuda,
}

impl Language {
    /// Each, under the name that `-x` takes.
    pub const NAMED: [(&str, Language); 6] = [
        ("cl", Language::OpenCl),
        ("cuda", Language::Hip(Dialect::Cuda)),
        ("hip", Language::Hip(Dialect::Hip)),
        ("c++", Language::Cxx),
        ("ir", Language::Ir),
        ("spirv", Language::Spirv),
    ];

    /// The one that a file's extension states, if any.
    pub fn of_file(name: &str) -> Result<Option<Language>, Error> {
        let extension = Path::new(name).extension().unwrap_or_default();
        Ok(Some(match extension.to_string_lossy().to_lowercase().as_str() {
            "cl" => Language::OpenCl,
            "ll" | "bc" => Language::Ir,
            "spv" => Language::Spirv,
            "hip" => Language::Hip(Dialect::Hip),
            "cu" | "cuh" => Language::Hip(Dialect::Cuda),
            "cpp" | "cc" | "cxx" => Language::Cxx,
            "ptx" => {
                return Err(Error::input(format!("{name} is PTX, which lanefold-ptx launches")));
            }
            "clcpp" => {
                return Err(Error::input(format!(
                    "{name}: only OpenCL C (.cl), HIP (.hip), CUDA (.cu), C++ (.cpp), SPIR-V (.spv) and LLVM IR (.ll, .bc) can be read"
                )));
            }
            _ => return Ok(None),
        }))
    }

    /// Whether a front end's complaint is what it says of a source in another language.
    pub(crate) fn is_doubted_by(self, complaint: &str) -> bool {
        let phrases: &[&str] = match self {
            Language::OpenCl | Language::Cxx => {
                &["name '__global__'", "name '__device__'", "_runtime.h' file not found"]
            }
            Language::Hip(_) => {
                &["name 'kernel'", "name '__kernel'", "identifier 'hip", "identifier 'cuda"]
            }
            Language::Ir => &["expected top-level entity"],
            Language::Spirv => &[],
        };
        phrases.iter().any(|phrase| complaint.contains(phrase))
    }

    /// What messages call it.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Language::OpenCl => "OpenCL C",
            Language::Cxx => "C++",
            Language::Hip(Dialect::Cuda) => "CUDA",
            Language::Hip(Dialect::Hip) => "HIP",
            Language::Ir => "LLVM IR",
            Language::Spirv => "SPIR-V",
        }
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(name: &str) -> Result<Language, Error> {
        let found = Language::NAMED.into_iter().find(|(known, _)| *known == name);
        found.map(|(_, language)| language).ok_or_else(|| {
            let known = Language::NAMED.map(|(name, _)| name).join(", ");
            Error::Request(format!("unknown language '{name}': the languages are {known}"))
        })
    }
}
