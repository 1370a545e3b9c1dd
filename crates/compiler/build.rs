//! Compiles each file of the OpenCL C library to a piece of bitcode, and lists which piece defines which symbol.

#[path = "src/frontends/extensions.rs"]
mod extensions;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io, thread};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A file or folder of the library, the indexes that list it, and the macros that it is compiled with.
/// What serves `AMD` is compiled for that triple, and so cannot serve another.
const PARTS: [(&str, &[&str], &[&str]); 11] = [
    ("library", &["CPU", "NVIDIA"], &[]),
    ("library/cpu", &["CPU"], &[]),
    ("library/nvidia", &["NVIDIA"], &[]),
    ("library/gpu", &["NVIDIA"], &[]),
    ("library/real", &["CPU", "NVIDIA"], &["-DIS_FLOAT=1"]),
    ("library/real", &["CPU", "NVIDIA"], &["-DIS_FLOAT=0"]),
    ("library/amd", &["AMD"], &[]),
    ("library/gpu", &["AMD"], &[]),
    ("library/copies.cl", &["AMD"], &[]),
    ("library/directed.cl", &["AMD"], &[]),
    ("library/amd/c", &["AMD_C"], &[]),
];

const INDEXES: [&str; 4] = ["CPU", "NVIDIA", "AMD", "AMD_C"];

/// These commit the code to no processor and to no version of code objects.
const FOR_ANY_AMD_GPU: [&str; 5] = [
    "--target=amdgcn-amd-amdhsa",
    "-nogpulib",
    "-D__opencl_subgroup_builtins",
    "-Xclang",
    "-mcode-object-version=none",
];

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=library");
    let tools = PathBuf::from(env::var("DEP_LANEFOLD_SHIM_BINDIR")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut units = Vec::new();
    for (path, indexes, macros) in PARTS {
        units.extend(sources(path)?.into_iter().map(|source| Unit { source, indexes, macros }));
    }

    let pieces: Vec<_> = thread::scope(|scope| {
        let start = |(number, unit)| {
            let (tools, bitcode) = (&tools, out.join(format!("{number}.bc")));
            scope.spawn(move || compile(tools, unit, bitcode))
        };
        let jobs: Vec<_> = units.into_iter().enumerate().map(start).collect();
        jobs.into_iter().map(|job| job.join().expect("it does not panic")).collect::<Result<_>>()
    })?;
    Ok(fs::write(out.join("library.rs"), index(&pieces)?)?)
}

fn sources(path: &str) -> io::Result<Vec<PathBuf>> {
    if Path::new(path).is_file() {
        return Ok(vec![path.into()]);
    }
    let mut paths: Vec<_> =
        fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "cl"));
    paths.sort();
    Ok(paths)
}

struct Unit {
    source: PathBuf,
    indexes: &'static [&'static str],
    macros: &'static [&'static str],
}

struct Piece {
    indexes: &'static [&'static str],
    bitcode: PathBuf,
    /// The symbols that it defines, one on each line.
    symbols: String,
}

fn compile(tools: &Path, unit: Unit, bitcode: PathBuf) -> Result<Piece> {
    let Unit { source, indexes, macros } = unit;
    let device = match indexes[0].starts_with("AMD") {
        true => FOR_ANY_AMD_GPU.map(String::from).into(),
        false => extensions::front_end_arguments(),
    };
    run(Command::new(tools.join("clang"))
        .args(device)
        .args(["-cl-std=CL3.0", "-Werror", "-O2", "-fno-vectorize", "-fno-slp-vectorize"])
        .args(macros)
        .args(["-fno-strict-aliasing", "-c", "-emit-llvm", "-o"])
        .args([&bitcode, &source]))?;
    let symbols = run(Command::new(tools.join("llvm-nm"))
        .args(["--defined-only", "--extern-only", "--just-symbol-name"])
        .arg(&bitcode))?;
    Ok(Piece { indexes, bitcode, symbols })
}

fn run(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output().map_err(|cause| {
        let program = command.get_program().display();
        format!("cannot run {program} ({cause}): install clang-22 and llvm-22")
    })?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?),
        false => Err(format!("{command:?} failed").into()),
    }
}

/// The Rust source of `PIECES`, and of a `Library` for each index.
fn index(pieces: &[Piece]) -> Result<String> {
    let bitcode: String =
        pieces.iter().map(|piece| format!("include_bytes!({:?}),", piece.bitcode)).collect();
    let mut text = format!("static PIECES: &[&[u8]] = &[{bitcode}];\n");
    for target in INDEXES {
        let mut owners = BTreeMap::new();
        let listed = pieces.iter().enumerate().filter(|(_, it)| it.indexes.contains(&target));
        for (number, piece) in listed {
            for symbol in piece.symbols.lines() {
                if owners.insert(symbol, number).is_some() {
                    return Err(format!("two files of the library define {symbol}").into());
                }
            }
        }
        let symbols: Vec<_> = owners.into_iter().collect();
        text += &format!("pub(crate) static {target}: Library = Library(&{symbols:?});\n");
    }
    Ok(text)
}
