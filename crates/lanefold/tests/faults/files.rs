//! Files as people save them.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use super::assert_refused;
use crate::npy;
use crate::support::{Folder, Outcome};

type Save = fn(&str) -> Vec<u8>;

/// Ways of saving text.
const SAVINGS: [(&str, Save); 8] = [
    ("a byte-order mark", |text| format!("\u{feff}{text}").into()),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("no final newline", |text| text.trim_end().into()),
    ("Latin-1", |text| text.chars().map(|letter| letter as u8).collect()),
    ("UTF-16 from Windows", |text| utf16(&format!("\u{feff}{text}").replace('\n', "\r\n"), false)),
    ("UTF-16, big-endian", |text| utf16(&format!("\u{feff}{text}"), true)),
    ("UTF-16 with no mark", |text| utf16(text, false)),
];

const HEADER: &str =
    "// größer\n#define SUM(a, b) \\\n    ((a) + (b))\nenum { LINE = __LINE__ };\n";
const OPENCL: &str = "// café\n#include \"h.h\"\nkernel void k(global int *out) {\n*out = SUM(10 * LINE, __LINE__); }\n";
const CUDA: &str = "// café\n#include \"h.h\"\n__global__ void k(int *out) {\n*out = SUM(10 * LINE, __LINE__); }\n";
const IR: &str = "; café\ndefine spir_kernel void @k(ptr addrspace(1) %out) {\nstore i32 44, ptr addrspace(1) %out\nret void\n}\n";
const RESULT: &str = "out: int[1] = 44\n";

fn utf16(text: &str, is_big_endian: bool) -> Vec<u8> {
    let bytes = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
    text.encode_utf16().flat_map(bytes).collect()
}

/// Runs the kernel of a file, with `input` as standard input.
fn run(folder: &Folder, file: &OsStr, input: &str) -> String {
    let mut command = folder.command("run --global 1");
    command.arg(file).args(["--", "zeros:1"]);
    let outcome =
        Outcome::of(command.stdin(File::open(folder.path().join(input)).expect("it exists")));
    outcome.out + &outcome.err
}

#[test]
fn source_and_headers_in_any_encoding_keep_their_lines() {
    let folder = Folder::new();
    for (how, save) in SAVINGS {
        folder.write("h.h", save(HEADER));
        for (file, text) in [("K.CL", OPENCL), ("K.LL", IR)] {
            folder.write(file, save(text));
            assert_eq!(run(&folder, file.as_ref(), file), RESULT, "{file} with {how}");
            assert_eq!(run(&folder, "-".as_ref(), file), RESULT, "input like {file} with {how}");
        }
        folder.write("bad.ll", save(&IR.replace("i32 44", "i32 four")));
        assert_refused(&folder, "run bad.ll --global 1", "bad.ll:3:11: error");
    }
}

#[test]
fn so_do_those_that_clang_reads_by_itself() {
    let folder = Folder::new();
    for (file, (how, save)) in [("K.CU", SAVINGS[2]), ("k.Hip", SAVINGS[5]), ("-", SAVINGS[6])] {
        folder.write("h.h", save(HEADER));
        folder.write(file, save(CUDA));
        assert_eq!(run(&folder, file.as_ref(), file), RESULT, "{file} with {how}");
    }
}

#[test]
fn so_does_cxx() {
    let folder = Folder::new();
    folder.write("h.h", SAVINGS[6].1(HEADER));
    let main = "// café\n#include \"h.h\"\nint main() {\nreturn SUM(10 * LINE, __LINE__); }\n";
    folder.write("MAIN.CPP", SAVINGS[7].1(main));
    assert_eq!(folder.run("c++ MAIN.CPP -MMD -o main").err, "");
    assert_eq!(Outcome::of(&mut Command::new(folder.path().join("main"))).status, 44);
    assert_eq!(folder.read("main.d").unwrap(), b"main: MAIN.CPP h.h\n");
    assert_refused(&folder, "build MAIN.CPP --target gfx90a", "MAIN.CPP has no kernels");
}

#[test]
fn a_path_may_hold_any_bytes() {
    let folder = Folder::new();
    let inner = OsStr::from_bytes(b"my \xc3\xa9t\xc3\xa9 \xe9t\xe9 \"100%\"");
    let path = folder.path().join(inner);
    fs::create_dir(&path).unwrap();
    fs::write(path.join("h.h"), HEADER).unwrap();
    for (name, text) in [("a b.cl", OPENCL), ("ü.cu", CUDA), ("a.b.ll", IR)] {
        fs::write(path.join(name), text).unwrap();
        assert_eq!(run(&folder, path.join(name).as_os_str(), "saxpy.cl"), RESULT, "{name}");
    }
}

#[test]
fn ir_of_another_llvm_is_named_as_such() {
    let folder = Folder::new();
    let ident = |version| format!("!llvm.ident = !{{!0}}\n!0 = !{{!\"clang version {version}\"}}");
    for (line, ending, wanted) in [
        ("%x = load i32* %out", "".into(), "this syntax is of an earlier LLVM, and is too old"),
        ("store i64 zext (i32 1 to i64), ptr null", "".into(), "is too old to read"),
        ("%x = novel i32 1", ident("99.0.0git"), "from LLVM 99, which is newer than lanefold's"),
        ("%x = novel i32 1", "".into(), "unless it is misspelled, this is from an LLVM newer"),
    ] {
        folder.write("k.ll", IR.replace("ret void", &format!("{line}\nret void")) + &ending);
        assert_refused(&folder, "run k.ll --global 1", wanted);
    }
}

#[test]
fn bitcode_of_a_newer_llvm_is_named_as_such() {
    let mut stream = Bits::default();
    stream.push(u32::from_le_bytes(*b"BC\xc0\xde"), 32);
    let producer: Vec<_> = "LLVM99.1.0".bytes().map(u32::from).collect();
    stream.block(13, &[(1, &producer), (2, &[0])]);
    // A module in a version of the format that does not exist yet.
    stream.block(8, &[(1, &[9])]);
    let folder = Folder::new();
    folder.write("k.bc", stream.bytes());
    assert_refused(&folder, "run k.bc --global 1", "from LLVM 99, which is newer than lanefold's");
}

/// As much of LLVM's bit stream as blocks of plain records need.
#[derive(Default)]
struct Bits(Vec<bool>);

impl Bits {
    fn push(&mut self, value: u32, width: u32) {
        self.0.extend((0..width).map(|bit| value >> bit & 1 == 1));
    }

    /// In chunks of six bits, of which the last says that more follow.
    fn push_number(&mut self, value: u32) {
        self.push(value & 31 | u32::from(value > 31) << 5, 6);
        if value > 31 {
            self.push_number(value >> 5);
        }
    }

    fn align(&mut self) {
        self.0.resize(self.0.len().next_multiple_of(32), false);
    }

    fn block(&mut self, id: u32, records: &[(u32, &[u32])]) {
        let mut body = Bits::default();
        for &(code, operands) in records {
            body.push(3, 2);
            let numbers = [code, operands.len() as u32].into_iter().chain(operands.iter().copied());
            numbers.for_each(|number| body.push_number(number));
        }
        body.push(0, 2);
        body.align();
        [(1, 2), (id, 8), (2, 4)].into_iter().for_each(|(value, width)| self.push(value, width));
        self.align();
        self.push(body.0.len() as u32 / 32, 32);
        self.0.extend(body.0);
    }

    fn bytes(&self) -> Vec<u8> {
        let byte = |bits: &[bool]| bits.iter().rev().fold(0, |all, &bit| all << 1 | u8::from(bit));
        self.0.chunks(8).map(byte).collect()
    }
}

#[test]
fn npy_files_of_every_version_and_of_complex_numbers_and_truth_values() {
    let folder = Folder::new();
    folder.write("k.cl", "kernel void k(global float2 *z, global uchar *b) {}");
    let complex = npy(
        ">c8",
        "True",
        "(2, 2)",
        &[1f32, 2., 5., 6., 3., 4., 7., 8.].map(f32::to_be_bytes).concat(),
    );
    folder.write("z.NPY", complex);
    let first = npy("|b1", "False", "(3,)", &[1, 0, 1]);
    for version in [2, 3] {
        folder.write(
            "b.npy",
            [&first[..6], &[version, 0], &first[8..10], &[0, 0], &first[10..]].concat(),
        );
        assert_eq!(
            folder.succeed("run k.cl --global 1 -- z.NPY b.npy"),
            "z: float[8] = 1.0 2.0 3.0 4.0 5.0 6.0 7.0 8.0\nb: uchar[3] = 1 0 1\n"
        );
    }
    for (contents, wanted) in [
        (npy("<c16", "False", "(1,)", &[0; 16]), "holds complex128, not complex64: convert it"),
        (npy("<i4", "False", "(2,)", &[0; 8]), "holds int32, not float32: convert it"),
        (npy("<U2", "False", "(1,)", &[0; 8]), "has the dtype <U2, which OpenCL C lacks"),
        (b"PK\x03\x04".into(), "is an archive of arrays"),
    ] {
        folder.write("z.npy", contents);
        assert_refused(&folder, "run k.cl --global 1 -- z.npy b.npy", wanted);
    }
}

#[test]
fn npy_headers_with_odd_spellings_are_read_and_damaged_ones_refused() {
    let folder = Folder::new();
    folder.write("k.cl", "struct pair { uchar a, b[2]; }; kernel void k(global struct pair *p) {}");
    let file = |descr: &str, shape: &str| {
        let header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}\n");
        let length = u16::try_from(header.len()).unwrap().to_le_bytes();
        [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), &[1, 2, 3]].concat()
    };
    folder.write("p.npy", file(r#"[("it's)", '|u1'), ('\'"é', '|u1', (2L,))]"#, "(1L,)"));
    assert!(folder.succeed("run k.cl --global 1 -- p.npy").ends_with("= 1 2 3\n"));
    for (contents, wanted) in [
        (file("'<f4'", "(4294967296, 4294967296)"), "does not match its header"),
        (file("'|u1'", "(-3,)"), "its header has no valid 'shape'"),
        (file(&("{".repeat(40) + "1" + &"}".repeat(40)), "(3,)"), "its header is malformed"),
        (file(&"[".repeat(60_000), "(3,)"), "its header is malformed"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".into(), "its header is cut off"),
    ] {
        folder.write("p.npy", contents);
        assert_refused(&folder, "run k.cl --global 1 -- p.npy", wanted);
    }
}

#[test]
fn an_npy_file_for_structs_must_agree_with_their_size() {
    let folder = Folder::new();
    folder.write("k.cl", "typedef struct { T m[N]; } S; kernel void k(global S *s) { s->m[0]++; }");
    let line = |ty: &str, count: u32| format!("run k.cl -DT={ty} -DN={count} --global 1 -- s.npy");
    for (ty, count, dtype, shape, bytes) in [
        ("float", 2, "[('c', '|i1'), ('', '|V3'), ('f', '<f4')]", "(2,)", 16),
        ("float", 2, "|u1", "(4, 4)", 16),
        ("float", 2, "<f4", "(4,)", 16),
        ("float", 2, "<f4", "(4, 1)", 16),
        ("float", 2, "<f4", "(3, 2)", 24),
        ("float", 2, "<f4", "(2, 10)", 80),
        ("float", 2, "<c8", "(2, 2)", 32),
        ("float", 4, "<f4", "(3, 2, 2)", 48),
        ("double", 1, "<f8", "(3,)", 24),
    ] {
        folder.write("s.npy", npy(dtype, "False", shape, &vec![0; bytes]));
        assert_eq!(folder.run(&line(ty, count)).err, "", "{dtype} {shape}");
    }
    for (count, dtype, shape, bytes, wanted) in [
        (2, "[('c', '|i1'), ('f', '<f4')]", "(8,)", 40, "the same members, and align=True"),
        (
            2,
            "[('x', '<f8'), ('y', '<f8')]",
            "(2,)",
            32,
            "records of 16 bytes, but the struct has 8",
        ),
        (2, "<f8", "(4, 2)", 64, "rows of 16 bytes, but the struct has 8"),
        (2, "<c16", "(4,)", 64, "rows of 16 bytes, but the struct has 8"),
        (4, "<f4", "(4, 3)", 48, "rows of 12 bytes, but the struct has 16"),
        (3, "<f8", "(3,)", 24, "numbers of 8 bytes, but the struct has 12"),
    ] {
        folder.write("s.npy", npy(dtype, "False", shape, &vec![0; bytes]));
        let outcome = folder.run(&line("float", count));
        let may_be_right = wanted.contains("of 16 bytes");
        assert_eq!(outcome.status, i32::from(!may_be_right), "{}", outcome.err);
        assert!(outcome.err.contains(wanted), "{}", outcome.err);
    }
}

#[test]
fn an_npy_file_for_structs_must_agree_with_their_members() {
    const OPENCL: &str = "kernel void k(global S *s) { s[0].first += s[1].first; }";
    const CUDA: &str = "__global__ void k(S *s) { s[0].first += s[1].first; }";
    const PAIR: &str = "float first, second;";
    const MIXED: &str = "int first; float second;";
    let folder = Folder::new();
    let run = |file: &str, members: &str, dtype: &str, count: usize| {
        let kernel = if file == "k.cl" { OPENCL } else { CUDA };
        folder.write(file, format!("typedef struct {{ {members} }} S; {kernel}"));
        folder.write("s.npy", npy(dtype, "False", &format!("({count},)"), &[1; 32]));
        folder.run(&format!("run {file} --global 1 -- s.npy"))
    };
    for (members, dtype, count) in [
        (PAIR, "<f4", 8),
        (PAIR, "<c8", 4),
        (PAIR, "|u1", 32),
        (MIXED, "[('a', '<u4'), ('b', [('c', '<f4', (1,))])]", 4),
        ("float3 first;", "[('a', '<f4', (3,)), ('pad', '<i4')]", 2),
        ("int first; union { int i; float f; } u;", "[('a', '<i4'), ('b', '<f4')]", 4),
        ("int first; char pad[4];", "[('a', '<i4'), ('b', '<f4')]", 4),
    ] {
        assert_eq!(run("k.cl", members, dtype, count).err, "", "{members} {dtype}");
    }
    let swapped = "[('a', '<f4'), ('b', '<i4')]";
    for (file, members, dtype, count, status, wanted) in [
        ("k.cl", PAIR, "<f8", 4, 1, "holds float64, but the struct has float32 at byte 0"),
        ("k.cl", PAIR, "<i4", 8, 1, "holds int32, but the struct has float32 at byte 0"),
        (
            "k.cl",
            PAIR,
            "[('a', '<f4'), ('b', '<i2', (2,))]",
            4,
            1,
            "has int16 at byte 4 of a record",
        ),
        ("k.cl", MIXED, swapped, 4, 1, "where the struct has int32 at byte 0"),
        ("k.cu", MIXED, swapped, 4, 1, "where the struct has int32 at byte 0"),
        ("k.cl", MIXED, "<i4", 8, 0, "holds int32, but the struct has float32 at byte 4"),
    ] {
        let outcome = run(file, members, dtype, count);
        assert!(
            outcome.status == status && outcome.err.contains(wanted),
            "{dtype}: {}",
            outcome.err
        );
    }
}

#[test]
fn an_output_goes_through_links_and_keeps_its_mode() {
    let folder = Folder::new();
    let path = |name: &str| folder.path().join(name);
    let save =
        |name: &str| format!("run saxpy.cl --global 1 --save y={name} -- 1 1 zeros:1 zeros:1");
    fs::create_dir(path("inner")).unwrap();
    symlink("inner/link.bin", path("y.bin")).unwrap();
    symlink("real.bin", path("inner/link.bin")).unwrap();
    folder.succeed(&save("y.bin"));
    assert_eq!(folder.read("inner/real.bin"), Some(vec![0; 4]));

    fs::set_permissions(path("y.bin"), fs::Permissions::from_mode(0o777)).unwrap();
    folder.succeed(&save("y.bin"));
    assert_eq!(fs::metadata(path("y.bin")).unwrap().permissions().mode() & 0o777, 0o777);
    assert!(path("y.bin").is_symlink());

    symlink("loop.bin", path("loop.bin")).unwrap();
    assert_refused(&folder, &save("loop.bin"), "cannot write loop.bin");
}
