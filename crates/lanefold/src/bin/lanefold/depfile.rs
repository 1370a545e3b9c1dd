//! The rule that tells `make` or Ninja which files a build has read.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use lanefold_cli_support::files;
use lanefold_compiler::Includes;

use crate::failure::Failure;

/// Clang's `-M` options.
#[derive(Default)]
pub struct Depfile {
    /// The words as they were given, each with its value if it takes one.
    options: Vec<(&'static str, Option<OsString>)>,
}

const SWITCHES: [&str; 3] = ["-MD", "-MMD", "-MP"];
const WITH_VALUE: [&str; 3] = ["-MF", "-MT", "-MQ"];

impl Depfile {
    /// Takes the option that starts with `word`, if it is one of these.
    pub fn take(&mut self, word: &OsStr, rest: &mut impl Iterator<Item = OsString>) -> bool {
        let switch = SWITCHES.into_iter().find(|name| word == *name).map(|name| (name, None));
        let with_value = |name: &'static str| match word.as_bytes().strip_prefix(name.as_bytes())? {
            [] => Some((name, rest.next())),
            joined => Some((name, Some(OsStr::from_bytes(joined).into()))),
        };
        let option = switch.or_else(|| WITH_VALUE.into_iter().find_map(with_value));
        option.map(|option| self.options.push(option)).is_some()
    }

    /// Adds an option that was spelled in another way.
    pub fn add(&mut self, name: &'static str, value: Option<OsString>) {
        self.options.push((name, value));
    }

    /// The file that is named for the rule.
    pub fn file(&self) -> Option<&Path> {
        self.given(&["-MF"]).last()?.1.as_deref().map(Path::new)
    }

    /// The first option, if any was given.
    pub fn first_option(&self) -> Option<&str> {
        self.options.first().map(|&(name, _)| name)
    }

    /// Where the rule goes, and the list for the compiler to fill, if a rule is wanted.
    pub fn plan(&self, output: &Path) -> Result<Option<(PathBuf, Includes)>, Failure> {
        let refuse = |cause: String| Err(Failure::command_line(cause));
        let Some(first) = self.first_option() else { return Ok(None) };
        let lacks_value = |it: &&(_, Option<_>)| WITH_VALUE.contains(&it.0) && it.1.is_none();
        if let Some((name, _)) = self.options.iter().find(lacks_value) {
            return refuse(format!("'{name}' needs a value"));
        }
        let Some(&(kind, _)) = self.given(&["-MD", "-MMD"]).last() else {
            return refuse(format!("'{first}' needs -MD or -MMD"));
        };
        let path = match self.file() {
            Some(path) => path.into(),
            _ if !files::is_replaceable(output) => {
                return refuse(format!(
                    "'{kind}' needs -MF where the output is not a regular file"
                ));
            }
            _ => output.with_extension("d"),
        };
        if path == output || files::is_same_file(&path, output) {
            return refuse(format!("the output and the rule would both go to {}", path.display()));
        }
        Ok(Some((path, Includes { with_system_headers: kind == "-MD", ..Includes::default() })))
    }

    /// The text of the rule.
    pub fn rule(&self, output: &Path, sources: &[PathBuf], includes: &Includes) -> Vec<u8> {
        let spell = |(name, value): &(&str, Option<OsString>)| {
            let value = value.as_deref().unwrap_or_default();
            if *name == "-MQ" { as_target(value.as_ref()) } else { value.as_bytes().to_vec() }
        };
        let mut targets: Vec<_> = self.given(&["-MT", "-MQ"]).map(spell).collect();
        if targets.is_empty() {
            targets.push(as_target(output));
        }
        let sources: Vec<_> = sources.iter().filter(|source| !files::is_stream(source)).collect();
        let is_header =
            |file: &&PathBuf| !sources.iter().any(|source| plain(source) == plain(file));
        let headers: Vec<_> = includes.files.iter().filter(is_header).collect();

        let mut text = [targets.join(&b' '), b":".into()].concat();
        for file in sources.iter().chain(&headers) {
            text.extend([b" \\\n  ", &escaped(plain(file), b"")[..]].concat());
        }
        text.push(b'\n');
        if self.given(&["-MP"]).next().is_some() {
            for header in headers {
                text.extend([b"\n", &as_target(plain(header))[..], b":\n"].concat());
            }
        }
        text
    }

    fn given(&self, names: &[&str]) -> impl Iterator<Item = &(&'static str, Option<OsString>)> {
        self.options.iter().filter(|(name, _)| names.contains(name))
    }
}

fn plain(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}

/// Only in a target would `%` make a pattern.
fn as_target(path: &Path) -> Vec<u8> {
    escaped(path, b"%")
}

/// Backslashes are doubled only where they stand before an escape.
fn escaped(path: &Path, also: &[u8]) -> Vec<u8> {
    let (mut text, mut backslashes) = (Vec::new(), 0);
    for &byte in path.as_os_str().as_bytes() {
        if b" \t#:".contains(&byte) || also.contains(&byte) {
            text.extend(b"\\".repeat(backslashes + 1));
        }
        text.extend(if byte == b'$' { b"$$" } else { std::slice::from_ref(&byte) });
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
    }
    text
}
