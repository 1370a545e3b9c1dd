//! Runs each file under `tests/passes/` through `lanefold opt`.
//!
//! A case is LLVM IR (`.ll`) or OpenCL C (`.cl`) with FileCheck directives for the output, and with
//! these headers in comments:
//!
//! | Header | Meaning |
//! |---|---|
//! | `PASS: a,b` | The passes to run |
//! | `TARGET: gfx90a` | The processor |
//! | `REMARKS` | Asks for remarks |
//! | `EXIT: 1` | The exit status, if it is not 0 |
//! | `STDERR: text` | Text that the diagnostics contain |
//! | `UNCHANGED` | The output is the input |
//! | `LLC` or `LLC: options` | The back end compiles the output without a word |
//! | `RETURNS: 42` | The output's `main` returns this under `lli` |
//! | `CLANG: options` | Makes the input from OpenCL C; the case runs once for each such line |
//!
//! The FileCheck prefix `DIAG` matches the diagnostics, and `ASM` the back end's assembly. A case
//! that expects no diagnostic must get none. Every output must verify, and a second run must not
//! change it.

use std::error::Error;
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use lanefold_llvm::{BINARY_DIR, Module};
use libtest_mimic::{Arguments, Failed, Trial};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes");
    let mut trials = Vec::new();
    for folder in fs::read_dir(&root)? {
        for file in fs::read_dir(folder?.path())? {
            let path = file?.path();
            let name = path.strip_prefix(&root)?.display().to_string();
            let case = Case { text: fs::read_to_string(&path)?, path };
            trials.push(Trial::test(name, move || case.check()));
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

struct Case {
    path: PathBuf,
    text: String,
}

impl Case {
    fn check(&self) -> Result<(), Failed> {
        if self.header("CLANG").is_none() {
            return self.check_input(&self.text);
        }
        self.headers("CLANG").try_for_each(|options| {
            let mut clang = llvm_program("clang");
            clang.args(["-x", "cl", "-S", "-emit-llvm", "-o", "-", "-"]);
            let input = run(clang.args(options.split_whitespace()), &self.text)?.quiet_output()?;
            self.check_input(&input).map_err(|failure| {
                format!("with {options}: {}", failure.message().unwrap_or_default()).into()
            })
        })
    }

    fn check_input(&self, input: &str) -> Result<(), Failed> {
        let first = self.opt(input)?;
        first.expect_status(self.header("EXIT").unwrap_or("0").parse()?)?;
        self.check_diagnostics(&first.errors)?;
        if first.status != Some(0) {
            return ensure(first.output.is_empty(), "a failed run wrote output");
        }
        let output = normal_form(&first.output)?;
        let judges = ["CHECK", "UNCHANGED", "RETURNS"];
        ensure(judges.iter().any(|word| self.text.contains(word)), "the case asserts nothing")?;
        self.file_check("CHECK", &first.output)?;
        if self.header("UNCHANGED").is_some() {
            expect_same(&normal_form(input)?, &output, "the pass")?;
        }
        let second = self.opt(&first.output)?;
        second.expect_status(0)?;
        expect_same(&output, &normal_form(&second.output)?, "a second run")?;

        for options in self.headers("LLC") {
            let mut llc = llvm_program("llc");
            llc.args(self.header("TARGET").map(|target| format!("-mcpu={target}")));
            let assembly = run(llc.args(options.split_whitespace()), &first.output)?;
            self.file_check("ASM", &assembly.quiet_output()?)?;
        }
        match self.header("RETURNS") {
            Some(status) => {
                run(&mut llvm_program("lli"), &first.output)?.expect_status(status.parse()?)
            }
            None => Ok(()),
        }
    }

    fn check_diagnostics(&self, errors: &str) -> Result<(), Failed> {
        for text in self.headers("STDERR") {
            ensure(errors.contains(text), &format!("the diagnostics lack '{text}':\n{errors}"))?;
        }
        let expected = self.header("STDERR").is_some() || self.has_directives("DIAG");
        ensure(expected || errors.is_empty(), &format!("unexpected diagnostics:\n{errors}"))?;
        self.file_check("DIAG", errors)
    }

    fn opt(&self, input: &str) -> Result<Outcome, Failed> {
        let mut lanefold = Command::new(env!("CARGO_BIN_EXE_lanefold"));
        lanefold.args(["opt", "-", "-S", "--passes", self.header("PASS").ok_or("no PASS header")?]);
        lanefold.args(self.header("TARGET").map(|target| format!("--target={target}")));
        run(lanefold.args(self.header("REMARKS").map(|_| "--remarks")), input)
    }

    fn file_check(&self, prefix: &str, text: &str) -> Result<(), Failed> {
        if !self.has_directives(prefix) {
            return Ok(());
        }
        let mut judge = llvm_program("FileCheck");
        judge.args(["--allow-empty", "--check-prefix", prefix]).arg(&self.path);
        run(&mut judge, text)?.expect_status(0)
    }

    fn comments(&self) -> impl Iterator<Item = &str> {
        self.text.lines().filter_map(|line| line.strip_prefix("; ").or(line.strip_prefix("// ")))
    }

    fn has_directives(&self, prefix: &str) -> bool {
        self.text.contains(&format!(" {prefix}:")) || self.text.contains(&format!(" {prefix}-"))
    }

    fn headers(&self, key: &str) -> impl Iterator<Item = &str> {
        self.comments().filter_map(move |comment| match comment.strip_prefix(key)? {
            "" => Some(""),
            rest => rest.strip_prefix(": "),
        })
    }

    fn header(&self, key: &str) -> Option<&str> {
        self.headers(key).next()
    }
}

struct Outcome {
    program: String,
    status: Option<i32>,
    output: String,
    errors: String,
}

impl Outcome {
    fn expect_status(&self, expected: i32) -> Result<(), Failed> {
        let Outcome { program, status, errors, .. } = self;
        let complaint = format!("{program} ended with {status:?}, not {expected}:\n{errors}");
        ensure(*status == Some(expected), &complaint)
    }

    fn quiet_output(self) -> Result<String, Failed> {
        self.expect_status(0)?;
        ensure(self.errors.is_empty(), &format!("{} says:\n{}", self.program, self.errors))?;
        Ok(self.output)
    }
}

fn llvm_program(name: &str) -> Command {
    Command::new(Path::new(BINARY_DIR).join(name))
}

fn run(command: &mut Command, input: &str) -> Result<Outcome, Failed> {
    let mut stdin: File = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let program = command.get_program().display().to_string();
    let ended = command.stdin(stdin).output().map_err(|cause| format!("{program}: {cause}"))?;
    Ok(Outcome {
        program,
        status: ended.status.code(),
        output: String::from_utf8(ended.stdout)?,
        errors: String::from_utf8(ended.stderr)?,
    })
}

/// The lines of a valid module as LLVM prints them, less the lists of predecessors, whose order is
/// arbitrary.
fn normal_form(text: &str) -> Result<Vec<String>, Failed> {
    let module = Module::parse(text.as_bytes(), "<stdin>")?;
    module.verify()?;
    let code = |line: &str| line.split("; preds").next().unwrap_or_default().trim_end().to_owned();
    Ok(module.to_string().lines().map(code).collect())
}

fn expect_same(before: &[String], after: &[String], culprit: &str) -> Result<(), Failed> {
    let line = before.iter().zip(after).take_while(|(old, new)| old == new).count();
    let (old, new) = (before.get(line), after.get(line));
    ensure(old == new, &format!("{culprit} changed {old:?} to {new:?}"))
}

fn ensure(holds: bool, complaint: &str) -> Result<(), Failed> {
    if holds { Ok(()) } else { Err(complaint.into()) }
}
