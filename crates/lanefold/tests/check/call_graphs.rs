//! Modules whose kernels share functions, which use LDS variables by name or through a table, and call
//! one another directly or through pointers. Two variables that overlap change the result.

use std::fmt::Write;

use fastrand::Rng;

const VARIABLES: usize = 6;
const FUNCTIONS: usize = 7;
const KERNELS: usize = 3;
/// Only the last functions, which call no others, are called through pointers.
const LEAVES: usize = 2;

pub fn module(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut text = String::from(
        "target triple = \"amdgcn-amd-amdhsa\"\n@dynamic = external addrspace(3) global [0 x i32], align 16\n",
    );
    let lengths: Vec<_> = (0..VARIABLES).map(|_| random.u32(1..30)).collect();
    for (number, length) in lengths.iter().enumerate() {
        let alignment = 4 << random.u32(..4);
        let _ = writeln!(
            text,
            "@v{number} = internal addrspace(3) global [{length} x i32] poison, align {alignment}"
        );
    }
    text += "@holder = internal addrspace(4) constant [2 x ptr addrspace(3)] [ptr addrspace(3) @v0, ptr addrspace(3) @v1]\n";
    let mut body = Body { random, lengths, text, next: 0 };
    for number in 0..FUNCTIONS {
        let _ = writeln!(body.text, "define internal i32 @f{number}(i32 %x) noinline {{");
        let result = body.steps(if number < FUNCTIONS - LEAVES { number + 1 } else { FUNCTIONS });
        let _ = writeln!(body.text, "ret i32 {result}\n}}");
    }
    for number in 0..KERNELS {
        let _ =
            writeln!(body.text, "define amdgpu_kernel void @k{number}(ptr addrspace(1) %out) {{");
        body.text += "%own = call i32 @llvm.amdgcn.workitem.id.x()\n%group = call i32 @llvm.amdgcn.workgroup.id.x()\n\
            %first = shl i32 %group, 2\n%x = add i32 %first, %own\n";
        let result = body.steps(0);
        let _ = writeln!(
            body.text,
            "%at = getelementptr i32, ptr addrspace(1) %out, i32 %x\nstore i32 {result}, ptr addrspace(1) %at\nret void\n}}"
        );
    }
    body.text
}

struct Body {
    random: Rng,
    lengths: Vec<u32>,
    text: String,
    next: usize,
}

impl Body {
    fn emit(&mut self, operation: String) -> String {
        self.next += 1;
        let _ = writeln!(self.text, "%t{} = {operation}", self.next);
        format!("%t{}", self.next)
    }

    /// Writes some words, calls functions from `first_callee` on, and then reads the words back.
    fn steps(&mut self, first_callee: usize) -> String {
        let mut value = self.emit("add i32 %x, 1001".into());
        let addresses: Vec<_> = (0..self.random.usize(..3)).map(|_| self.address()).collect();
        for address in &addresses {
            value = self.emit(format!("mul i32 {value}, 31"));
            let _ = writeln!(self.text, "store volatile i32 {value}, ptr addrspace(3) {address}");
        }
        for _ in 0..if first_callee < FUNCTIONS { self.random.usize(1..3) } else { 0 } {
            let callee = match self.random.u32(..5) {
                0 => {
                    let odd = self.emit("trunc i32 %x to i1".into());
                    self.emit(format!(
                        "select i1 {odd}, ptr @f{}, ptr @f{}",
                        FUNCTIONS - 1,
                        FUNCTIONS - LEAVES
                    ))
                }
                _ => format!("@f{}", self.random.usize(first_callee..FUNCTIONS)),
            };
            value = self.emit(format!("call i32 {callee}(i32 {value})"));
        }
        for address in addresses {
            let word = self.emit(format!("load volatile i32, ptr addrspace(3) {address}"));
            let scaled = self.emit(format!("mul i32 {value}, 7"));
            value = self.emit(format!("add i32 {scaled}, {word}"));
        }
        value
    }

    fn address(&mut self) -> String {
        let number = self.random.usize(..VARIABLES);
        let (base, length) = match self.random.u32(..8) {
            0 => ("@dynamic".into(), 5),
            1 => {
                let which = self.emit("and i32 %x, 1".into());
                let entry = self.emit(format!(
                    "getelementptr ptr addrspace(3), ptr addrspace(4) @holder, i32 {which}"
                ));
                (
                    self.emit(format!("load ptr addrspace(3), ptr addrspace(4) {entry}")),
                    self.lengths[0].min(self.lengths[1]),
                )
            }
            _ => (format!("@v{number}"), self.lengths[number]),
        };
        // The ends of a variable are where it would overlap another.
        let index = if self.random.bool() { length - 1 } else { 0 };
        self.emit(format!("getelementptr i32, ptr addrspace(3) {base}, i32 {index}"))
    }
}
