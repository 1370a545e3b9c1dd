//! Reads a user's LLVM IR, and tells when another version of LLVM is why it cannot be read.

mod nesting;

use std::borrow::Cow;

use lanefold_abi::limits::TYPE_DEPTH;
use lanefold_llvm::{Location, Module};
use lanefold_passes::Diagnostic;

use crate::checks::size_limits;
use crate::{Error, Source};

/// What LLVM says of syntax that it once read.
const OF_OLD_SYNTAX: [&str; 5] = [
    "no longer supported",
    "expected comma after load's type",
    "expected comma after getelementptr's type",
    "unexpected type in metadata definition",
    "invalid metadata-value-metadata roundtrip",
];
/// What it says of a word that it does not know.
const OF_UNKNOWN_WORDS: [&str; 3] =
    ["expected instruction opcode", "unterminated attribute group", "invalid field '"];

pub(crate) fn read(source: &Source) -> Result<Module, Error> {
    let mut bytes = Cow::from(&source.bytes);
    // LLVM counts only line feeds.
    if !source.is_bitcode() && !bytes.contains(&b'\n') {
        bytes.to_mut().iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    if !source.is_bitcode()
        && let Some(line) = nesting::find_excess(&bytes)
    {
        let location = Some(Location { file: source.name.clone(), line, column: 1 });
        let message = format!("a type nests too deeply: the limit is {TYPE_DEPTH} levels");
        return Err(Diagnostic { location, ..Diagnostic::error(message) }.into());
    }
    let module = parse(&bytes, &source.name).map_err(|mut error| {
        if let Error::Input(findings) = &mut error {
            for finding in findings {
                finding.notes.extend(blame_version(&finding.message, source));
                let has_crashed = finding.message.contains("crashed") && !source.is_bitcode();
                finding.notes.extend(has_crashed.then(|| "perhaps the IR nests too deeply".into()));
            }
        }
        error
    })?;
    size_limits::check_values(&module)?;
    Ok(module)
}

/// Parses and verifies.
pub(super) fn parse(bytes: &[u8], name: &str) -> Result<Module, Error> {
    let invalid = |cause: &str| Error::input(format!("{name} is not valid LLVM IR: {cause}"));
    let module = Module::parse(bytes, name).map_err(|error| match error {
        lanefold_llvm::Error::Syntax { line, column, message } => {
            let location = Some(Location { file: name.into(), line, column });
            Diagnostic { location, ..Diagnostic::error(message) }.into()
        }
        other => invalid(&other.to_string()),
    })?;
    module.verify().map_err(|cause| invalid(&cause))?;
    Ok(module)
}

fn blame_version(complaint: &str, source: &Source) -> Option<String> {
    let ours = number_after("", &lanefold_llvm::version())?;
    let theirs = match source.is_bitcode() {
        true => number_after("Producer: 'LLVM", complaint),
        false => number_after("clang version ", &String::from_utf8_lossy(&source.bytes)),
    };
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| complaint.contains(phrase));
    let upgrade =
        "is too old to read. Bitcode stays readable: convert it with the llvm-as of its time";
    Some(match theirs {
        Some(theirs) if theirs > ours => {
            format!("this is from LLVM {theirs}, which is newer than lanefold's LLVM {ours}")
        }
        _ if says(&OF_OLD_SYNTAX) => format!("this syntax is of an earlier LLVM, and {upgrade}"),
        Some(theirs) if theirs < ours && !source.is_bitcode() => {
            format!("this is from LLVM {theirs}, and its syntax may be one that {upgrade}")
        }
        None if says(&OF_UNKNOWN_WORDS) => {
            format!("unless it is misspelled, this is from an LLVM newer than lanefold's {ours}")
        }
        _ => return None,
    })
}

fn number_after(prefix: &str, text: &str) -> Option<u32> {
    text.split_once(prefix)?.1.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}
