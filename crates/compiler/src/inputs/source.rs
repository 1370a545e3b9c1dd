//! An input file and its language.

use std::path::{Path, PathBuf};

use lanefold_abi::limits::{self, SOURCE_BYTES};

use crate::inputs::encoding;
use crate::{Error, Language};

/// How clang shows a null byte in a line of source.
const NULL_AS_SHOWN: &str = "<U+0000>";

/// How clang's offload bundles start.
pub(crate) const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub(crate) const COMPRESSED_BUNDLE_MAGIC: &[u8] = b"CCOB";

/// The contents of one input.
#[derive(Clone, Debug, Hash)]
pub struct Source {
    /// What diagnostics call it.
    pub name: String,
    /// The language that it has whatever its name.
    pub stated_language: Option<Language>,
    /// The file, if the bytes came from one that can be read again.
    pub(crate) path: Option<PathBuf>,
    /// Bitcode, or text with no byte-order mark that is not UTF-16.
    pub(crate) bytes: Vec<u8>,
    /// Whether the bytes differ from the file's, as they do if that is UTF-16.
    pub(crate) is_recoded: bool,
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
        let (is_recoded, bytes) = (encoding::is_utf16(&bytes), encoding::decode(bytes));
        Source { name: name.into(), stated_language: None, path: None, bytes, is_recoded }
    }

    /// The one that is stated, or else that of the name's extension, or else OpenCL C.
    pub(crate) fn language(&self) -> Result<Language, Error> {
        match self.stated_language {
            Some(stated) => Ok(stated),
            None => Ok(Language::of_file(&self.name)?.unwrap_or(Language::OpenCl)),
        }
    }

    pub(crate) fn is_bitcode(&self) -> bool {
        [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"].iter().any(|magic| self.bytes.starts_with(*magic))
    }

    /// Whether it is machine code, or has the name of a code object and no stated language.
    pub fn is_machine_code(&self) -> bool {
        let extension = Path::new(&self.name).extension();
        let is_named_so = extension.is_some_and(|it| it == "hsaco" || it == "co");
        let magics = [&object::elf::ELFMAG, BUNDLE_MAGIC, COMPRESSED_BUNDLE_MAGIC];
        // The magic of a compressed bundle could also start a line of source, which has no nulls.
        let is_binary =
            magics.iter().any(|it| self.bytes.starts_with(it)) && self.bytes.contains(&0);
        is_binary || (is_named_so && self.stated_language.is_none())
    }

    /// Names the cause where a front end has failed on the source's encoding or its language.
    pub(crate) fn explain(&self, error: Error) -> Error {
        let (Error::FrontEnd(_) | Error::Input(_), Ok(language)) = (&error, self.language()) else {
            return error;
        };
        let (name, title, complaint) = (&self.name, language.title(), error.to_string());
        // A host may count a string's terminator.
        let has_nulls = self.bytes.windows(2).any(|pair| pair[0] == 0 && pair[1] != 0);
        // HIP and CUDA are often kept in `.cpp` files.
        let is_assumed = self.stated_language.is_none()
            && (language != Language::Cxx || matches!(error, Error::FrontEnd(_)))
            && matches!(Language::of_file(name), Ok(None | Some(Language::Cxx)));
        match self.is_bitcode() {
            _ if language == Language::Spirv => error,
            _ if lanefold_spirv_reader::has_magic(&self.bytes) => {
                Error::input(format!("{name} is SPIR-V, not {title}: give -x spirv"))
            }
            true if language == Language::Ir => error,
            true => Error::input(format!("{name} is bitcode, not {title}: give -x ir")),
            false if has_nulls && self.is_machine_code() => {
                Error::input(format!("{name} is a code object or other machine code, not {title}"))
            }
            false if has_nulls => Error::input(format!(
                "{name} has null bytes among its characters: {}",
                encoding::ADVICE
            )),
            false if complaint.contains(NULL_AS_SHOWN) => {
                error.note(format!("a header has null bytes: {}", encoding::ADVICE))
            }
            false if is_assumed || language.is_doubted_by(&complaint) => error.note(format!(
                "{name} was read as {title}: -x cl, -x cuda, -x hip or -x ir names another language"
            )),
            false => error,
        }
    }
}
