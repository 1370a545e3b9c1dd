//! Kernels that fill private arrays of many shapes, and then read, write, copy and swap them.

use std::fmt::Write;

use fastrand::Rng;

/// A type, with the ways to name a number within a value of it.
const ELEMENTS: [(&str, &[&str]); 9] = [
    ("uint", &[""]),
    ("uchar", &[""]),
    ("ushort", &[""]),
    ("ulong", &[""]),
    ("float", &[""]),
    ("uint2", &[".x", ".y"]),
    ("uint3", &[".x", ".y", ".z"]),
    ("Record", &[".tag", ".weight", ".pair[0]", ".pair[state & 1]"]),
    ("Overlay", &[".word", ".bytes[1]", ".bytes[state & 3]"]),
];

const PRELUDE: &str = "
typedef struct { ushort tag; float weight; uchar pair[2]; } Record;
typedef union { uint word; uchar bytes[4]; } Overlay;
";

pub fn kernel(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let (ty, fields) = ELEMENTS[random.usize(..ELEMENTS.len())];
    let length = [2, 3, 4, 5, 8, 12, 16, 25, 40, 70][random.usize(..10)];
    let mut generator = Generator { random, fields, length };
    let field = generator.field();
    let mut text = format!(
        "{PRELUDE}__attribute__((noinline)) uint visit({ty} *p, uint state) {{ return p[state % {length}]{field} = state >> 25; }}
        __attribute__((reqd_work_group_size(8, 4, 1))) {}
        kernel void k(global const uint *in, global uint *out, uint n) {{
        uint id = get_global_id(1) * 16 + get_global_id(0), state = in[id] + id;
        {ty} a[{length}], b[{length}], *p = a, *q = b;
        __builtin_memset(a, 0, sizeof a); __builtin_memset(b, 1, sizeof b);\n",
        // This lets arrays take all of LDS.
        if generator.random.bool() { "__attribute__((amdgpu_waves_per_eu(1, 1)))" } else { "" },
    );
    text += "for (uint i = 0; i < n; i++) {\nstate = state * 1664525 + in[id + i];\n";
    for _ in 0..generator.random.usize(2..7) {
        text += &generator.statement();
    }
    text += "}\n";
    for field in fields {
        let _ = writeln!(
            text,
            "for (uint i = 0; i < {length}; i++) state = state * 31 + (uint)a[i]{field} + 3 * (uint)b[i]{field};"
        );
    }
    text + "out[id] = state;\n}\n"
}

struct Generator {
    random: Rng,
    fields: &'static [&'static str],
    length: u32,
}

impl Generator {
    fn field(&mut self) -> &'static str {
        self.fields[self.random.usize(..self.fields.len())]
    }

    fn element(&mut self) -> String {
        let (array, length) = (["p", "q", "a"][self.random.usize(..3)], self.length);
        match self.random.u32(..5) {
            0 => format!("{array}[{}]", self.random.u32(..length)),
            1 => format!("{array}[i % {length}]"),
            2 => format!("({array} + (state >> 9 & 1))[(state >> 12) % {}]", length - 1),
            _ => format!("{array}[(state >> {}) % {length}]", self.random.u32(..20)),
        }
    }

    fn statement(&mut self) -> String {
        let (target, source, length) = (self.element(), self.element(), self.length);
        let statement = match self.random.u32(..16) {
            0 => "__typeof__(p) old = p; p = q; q = old;".into(),
            1 => format!("__builtin_memmove(a + 1, a, {} * sizeof *a);", self.random.u32(..length)),
            2 => format!("__builtin_memcpy(b, a, (state >> 7) % {length} * sizeof *a);"),
            3 if self.random.bool() => "state += visit(b, state);".into(),
            4 | 5 => format!("{target} = {source};"),
            6..=9 => format!("state += (uint){source}{};", self.field()),
            _ => format!("{target}{} = state >> 24;", self.field()),
        };
        match self.random.u32(..3) {
            0 => format!("if (state >> {} & 1) {{ {statement} }}\n", self.random.u32(8..24)),
            _ => format!("{{ {statement} }}\n"),
        }
    }
}
