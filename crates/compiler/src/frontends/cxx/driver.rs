//! The commands that clang's driver would run. Asking it for them leaves all the reading of arguments
//! to clang.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::Error;
use crate::toolchain::tools;

/// The options of `clang -cc1` that make it generate code.
const ACTIONS: [&str; 4] = ["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"];
const LANGUAGES: [&str; 5] = ["c++", "c++-cpp-output", "pcm", "c", "cpp-output"];

/// A program and its arguments.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Invocation {
    pub words: Vec<OsString>,
}

pub(crate) struct DriverPlan {
    pub jobs: Vec<Invocation>,
    /// Whether the driver has accepted the arguments.
    pub is_valid: bool,
    /// What else the driver has printed.
    lines: Vec<String>,
}

/// The files that pass from one job to the next are placed in `scratch`.
pub(crate) fn plan(arguments: &[OsString], scratch: &Path) -> Result<DriverPlan, Error> {
    let output = tools::CLANG.run(|clang| {
        clang.arg("-###").args(arguments).env("TMPDIR", scratch);
    })?;
    let (jobs, lines) = parse(&output.stderr);
    Ok(DriverPlan { jobs, is_valid: output.status.success(), lines })
}

impl DriverPlan {
    /// The driver's diagnostics, and if `verbose` also its account of itself.
    pub fn messages(&self, verbose: bool) -> impl Iterator<Item = &str> {
        let is_diagnostic =
            |line: &str| ["error: ", "warning: ", "note: "].iter().any(|it| line.contains(it));
        self.lines.iter().map(String::as_str).filter(move |line| verbose || is_diagnostic(line))
    }
}

/// A job is a line of words, each after a space and in double quotes, with backslashes for escapes.
fn parse(mut text: &[u8]) -> (Vec<Invocation>, Vec<String>) {
    let (mut jobs, mut lines) = (Vec::new(), Vec::new());
    while !text.is_empty() {
        let mut words = Vec::new();
        while let Some(rest) = text.strip_prefix(b" \"") {
            let (mut word, mut bytes) = (Vec::new(), rest.iter());
            while let Some(&byte) = bytes.next().filter(|&&byte| byte != b'"') {
                word.extend(if byte == b'\\' { bytes.next() } else { Some(&byte) });
            }
            words.push(OsString::from_vec(word));
            text = bytes.as_slice();
        }
        let end = text.iter().position(|&byte| byte == b'\n').unwrap_or(text.len());
        match words.is_empty() {
            true => lines.push(String::from_utf8_lossy(&text[..end]).into_owned()),
            false => jobs.push(Invocation { words }),
        }
        text = text.get(end + 1..).unwrap_or_default();
    }
    (jobs, lines)
}

impl Invocation {
    /// The driver itself.
    pub fn driver(arguments: Vec<OsString>) -> Invocation {
        Invocation { words: [tools::CLANG.program()].into_iter().chain(arguments).collect() }
    }

    pub fn has(&self, option: &str) -> bool {
        self.position(option).is_some()
    }

    /// Where an option last occurs.
    pub fn position(&self, option: &str) -> Option<usize> {
        self.words.iter().rposition(|word| word == option)
    }

    /// The word after an option.
    pub fn value(&self, option: &str) -> Option<&OsStr> {
        self.words.get(self.position(option)? + 1).map(OsString::as_os_str)
    }

    pub fn is_front_end(&self) -> bool {
        self.words.get(1).is_some_and(|word| word == "-cc1")
    }

    /// Whether it compiles C++ or C as far as IR, or further.
    pub fn generates_code(&self) -> bool {
        self.is_front_end()
            && ACTIONS.iter().any(|action| self.has(action))
            && self.has("-o")
            && self.value("-x").is_some_and(|name| LANGUAGES.iter().any(|known| name == *known))
    }

    /// Whether it links an executable or a shared library.
    pub fn links_program(&self) -> bool {
        self.has("--eh-frame-hdr") && !self.has("-r")
    }

    /// The source of a job that generates code.
    pub fn input(&self) -> Option<&OsStr> {
        self.words.get(self.position("-x")? + 2).map(OsString::as_os_str)
    }

    pub fn with(mut self, options: impl IntoIterator<Item: Into<OsString>>) -> Invocation {
        self.words.extend(options.into_iter().map(Into::into));
        self
    }

    /// This job that generates code, stopping at bitcode.
    pub fn writing_bitcode(mut self, output: &Path) -> Invocation {
        self.words.retain(|word| !ACTIONS.iter().any(|action| word == action));
        self.replace_after("-o", &[output.as_os_str()]).with(["-emit-llvm-bc"])
    }

    /// This job that generates code, starting from bitcode.
    pub fn reading_bitcode(self, input: &Path) -> Invocation {
        self.replace_after("-x", &["ir".as_ref(), input.as_os_str()])
    }

    fn replace_after(mut self, option: &str, values: &[&OsStr]) -> Invocation {
        let start = self.position(option).expect("a job that generates code has it") + 1;
        self.words[start..].iter_mut().zip(values).for_each(|(word, new)| *word = new.into());
        self
    }

    /// Runs it on our standard streams, and says whether it succeeded.
    pub fn run(&self) -> Result<bool, Error> {
        Ok(self.run_on(Stdio::inherit(), Stdio::inherit())?.status.success())
    }

    pub fn run_on(&self, input: Stdio, messages: Stdio) -> Result<Output, Error> {
        tracing::debug!("running{self}");
        let (program, mut command) = (self.words[0].display(), Command::new(&self.words[0]));
        command.args(&self.words[1..]).stdin(input).stdout(Stdio::inherit()).stderr(messages);
        match command.output() {
            Ok(output) if output.status.code().is_some() => Ok(output),
            Ok(Output { status, stderr, .. }) => {
                let last_words = String::from_utf8_lossy(&stderr);
                let message = format!("{program} failed: {status}\n{last_words}");
                Err(Error::Environment(message.trim_end().into()))
            }
            Err(cause) => Err(Error::Environment(format!("cannot run {program}: {cause}"))),
        }
    }
}

/// As `clang -v` shows it.
impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (at, word) in self.words.iter().map(|word| word.to_string_lossy()).enumerate() {
            match at == 0 || word.contains([' ', '"', '\\']) {
                true => write!(f, " {word:?}")?,
                false => write!(f, " {word}")?,
            }
        }
        Ok(())
    }
}

#[test]
fn words_may_hold_quotes_and_line_breaks() {
    let (jobs, lines) = parse(b"Target: x\n \"cc\" \"-DA=\\\"a \\\\\n\\$\\\"\" \"\"\n \"ld\"");
    let job = |words: &[&str]| Invocation { words: words.iter().map(OsString::from).collect() };
    assert_eq!(jobs, [job(&["cc", "-DA=\"a \\\n$\"", ""]), job(&["ld"])]);
    assert_eq!(lines, ["Target: x"]);
}
