//! The contents of an explanation. Its JSON form is a public interface, which `docs/explain.md`
//! describes field by field: names may be added here, and never changed or removed.

#![allow(missing_docs, reason = "the manual is the one description of these fields")]

use serde::Serialize;

#[derive(Serialize)]
pub struct Report<Kernel> {
    pub target: String,
    pub kernels: Vec<Kernel>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
}

impl From<lanefold_llvm::Location> for Location {
    fn from(location: lanefold_llvm::Location) -> Location {
        Location { file: location.file, line: location.line }
    }
}

/// What is said of a kernel on any GPU, before its resources.
#[derive(Serialize)]
pub struct KernelSource {
    pub name: String,
    pub location: Option<Location>,
    pub functions: Vec<Callee>,
    pub builtins: Vec<String>,
}

#[derive(Serialize)]
pub struct AmdKernel {
    #[serde(flatten)]
    pub source: KernelSource,
    pub resources: Resources,
    pub occupancy: Occupancy,
    pub lds: Vec<LdsVariable>,
    pub arrays: Vec<Array>,
}

#[derive(Serialize)]
pub struct Callee {
    pub name: String,
    pub location: Option<Location>,
    pub inlined: bool,
}

#[derive(Serialize)]
pub struct Resources {
    pub vector_registers: u64,
    pub scalar_registers: u64,
    pub spilled_vector_registers: u64,
    pub spilled_scalar_registers: u64,
    pub scratch_bytes: u64,
    pub dynamic_stack: bool,
    pub lds_bytes: u64,
}

#[derive(Serialize)]
pub struct Occupancy {
    pub waves: u64,
    pub max_waves: u64,
    pub group_size: u64,
    pub limited_by: Vec<Limit>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    VectorRegisters,
    ScalarRegisters,
    Lds,
    GroupSize,
    Attribute,
}

#[derive(Serialize)]
pub struct NvidiaKernel {
    #[serde(flatten)]
    pub source: KernelSource,
    pub resources: NvidiaResources,
    pub occupancy: NvidiaOccupancy,
    pub shared: Vec<LdsVariable>,
    pub arrays: Vec<Array>,
}

#[derive(Serialize)]
pub struct NvidiaResources {
    pub registers: Option<u64>,
    pub spilled_bytes: Option<u64>,
    pub local_bytes: u64,
    pub dynamic_stack: bool,
    pub shared_bytes: u64,
}

#[derive(Serialize)]
pub struct NvidiaOccupancy {
    pub warps: u64,
    pub max_warps: u64,
    pub blocks: u64,
    pub block_size: u64,
    pub block_size_is_stated: bool,
    pub limited_by: Vec<NvidiaLimit>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NvidiaLimit {
    Registers,
    Shared,
    BlockSize,
}

#[derive(Serialize)]
pub struct LdsVariable {
    pub name: String,
    pub kind: LdsKind,
    pub offset: Option<u64>,
    pub bytes: Option<u64>,
    pub used_by: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LdsKind {
    Static,
    Promoted,
    Dynamic,
    Argument,
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Array {
    pub location: Option<Location>,
    pub name: String,
    pub bytes: Option<u64>,
    pub count: usize,
    pub place: Place,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place_if_promoted: Option<Place>,
    pub price: Option<u64>,
    pub next_best: Option<Alternative>,
    pub reasons: Vec<String>,
    pub advice: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Alternative {
    pub place: Place,
    pub price: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Registers,
    Lds,
    Constant,
    Scratch,
    Shared,
    Global,
    Local,
    Original,
    #[default]
    OptimisedAway,
}

#[derive(Serialize)]
pub struct CpuKernel {
    pub name: String,
    pub error: Option<String>,
    pub local_size: Option<[u32; 3]>,
    pub regions: Vec<Region>,
}

#[derive(Serialize)]
pub struct Region {
    pub lines: Vec<Lines>,
    pub mode: Mode,
    pub width: u32,
    pub tile: [u32; 3],
    pub reason: Option<String>,
    pub fallbacks: Vec<Fallback>,
}

#[derive(Serialize)]
pub struct Lines {
    pub file: String,
    pub first: u32,
    pub last: u32,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Vector,
    Scalar,
    Once,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Fallback {
    pub location: Option<Location>,
    pub kind: FallbackKind,
    pub what: Option<String>,
    pub count: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FallbackKind {
    Gather,
    Scatter,
    LaneByLane,
    Call,
}
