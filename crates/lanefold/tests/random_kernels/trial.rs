//! Compiles some kernels as one source, runs them by some routes, and compares with the reference. This
//! happens in a child process, which may crash or hang.

#![allow(unsafe_code, reason = "launching a kernel and setting a timer are unsafe")]

use std::fmt;
use std::ops::Range as Span;
use std::process::{Command, ExitCode, ExitStatus};

use lanefold_abi::{GuardedBytes, Preference};
use lanefold_compiler::{Emit, Error, Job, Log, Source};
use lanefold_device::{Argument, ErrorKind, LaunchConfig, LoadedModule};
use lanefold_jit::Jit;
use serde::{Deserialize, Serialize};

use crate::syntax::{Kernel, Range, Space, Table};
use crate::{generate, interpret, reduce, spell};

/// The argument that makes this program run a trial.
pub const COMMAND: &str = "trial";

const THREADS: [usize; 4] = [1, 2, 3, 8];
/// No step of a trial comes near these, however busy the machine is.
const MAX_CPU_SECONDS: i64 = 30;
const MAX_SECONDS: i64 = 1200;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Route {
    /// At a width, or at the one that the compiler chooses.
    Cpu(Option<u32>),
    /// With one of the plans that tuning may choose instead.
    Alternative,
    /// The IR that these pipelines end with is run on the CPU.
    Amd,
    Nvidia,
    /// The kernels are written as SPIR-V, and read back.
    Spirv,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Trial {
    pub seeds: Span<u64>,
    /// For [`reduce::edit`], if there is just one seed.
    pub edits: Vec<usize>,
    pub routes: Vec<Route>,
}

pub struct Failure {
    /// It tells the kinds of failure apart.
    pub status: ExitStatus,
    pub message: String,
}

/// How a trial can fail without crashing. Each has an exit status of its own.
enum Fault {
    Mismatch(String),
    Compiler(Error),
    Launch(lanefold_device::Error),
}

impl Route {
    pub const ALL: [Route; 11] = [
        Route::Cpu(None),
        Route::Cpu(Some(1)),
        Route::Cpu(Some(2)),
        Route::Cpu(Some(4)),
        Route::Cpu(Some(8)),
        Route::Cpu(Some(16)),
        Route::Cpu(Some(32)),
        Route::Cpu(Some(64)),
        Route::Alternative,
        Route::Amd,
        Route::Nvidia,
    ];

    /// What the source is built for first.
    pub fn target(self) -> Option<&'static str> {
        if self == Route::Spirv { Some("spirv") } else { self.gpu() }
    }

    pub fn gpu(self) -> Option<&'static str> {
        match self {
            Route::Cpu(_) | Route::Alternative | Route::Spirv => None,
            Route::Amd => Some("gfx90a"),
            Route::Nvidia => Some("sm_90"),
        }
    }

    /// IR for a GPU runs only in whole groups, and NVIDIA's has no offsets.
    pub fn range(self, kernel: &Kernel) -> Range {
        let (own, plain) = (kernel.range, kernel.range.plain());
        match self {
            Route::Cpu(_) | Route::Alternative | Route::Spirv => own,
            Route::Amd if own.global == plain.global => own,
            _ => plain,
        }
    }

    fn preference(self, kernel: &Kernel) -> Preference {
        let others = [Preference::Wider, Preference::Narrower, Preference::Reshaped];
        if self == Route::Alternative {
            others[kernel.seed as usize % 3]
        } else {
            Preference::Estimated
        }
    }

    /// A GPU's IR mostly runs as scalar code, which compiles fastest.
    pub fn width(self, kernel: &Kernel) -> Option<u32> {
        match self {
            Route::Cpu(width) => width,
            Route::Alternative => None,
            _ => (!kernel.seed.is_multiple_of(8)).then_some(1),
        }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self, self.target()) {
            (_, Some(target)) => write!(f, "through {target}"),
            (Route::Cpu(Some(width)), _) => write!(f, "at width {width}"),
            (Route::Alternative, _) => write!(f, "with another plan"),
            _ => write!(f, "at the default width"),
        }
    }
}

impl Trial {
    pub fn in_child(&self) -> Result<(), Failure> {
        let program = std::env::current_exe().expect("this program has a path");
        let trial = serde_json::to_string(self).expect("a trial is plain data");
        let ended = Command::new(program).args([COMMAND, &trial]).output().expect("it starts");
        let message = format!("{}({})", String::from_utf8_lossy(&ended.stderr), ended.status);
        if ended.status.success() { Ok(()) } else { Err(Failure { status: ended.status, message }) }
    }

    pub fn kernel(&self, seed: u64) -> Kernel {
        let edit = |kernel, &number: &usize| reduce::edit(&kernel, number).expect("it exists");
        self.edits.iter().fold(generate::kernel(seed), edit)
    }

    /// What the child does.
    pub fn run(&self) -> ExitCode {
        let (status, message) = match self.check() {
            Ok(()) => return ExitCode::SUCCESS,
            Err(Fault::Mismatch(message)) => (1, message),
            Err(Fault::Compiler(error @ Error::FrontEnd(_))) => (2, error.to_string()),
            Err(Fault::Compiler(error @ Error::Bug(_))) => (3, error.to_string()),
            Err(Fault::Compiler(error)) => (4, error.to_string()),
            Err(Fault::Launch(error)) if error.kind == ErrorKind::Bug => (3, error.to_string()),
            Err(Fault::Launch(error)) => (4, error.to_string()),
        };
        eprintln!("{message}");
        ExitCode::from(status)
    }

    fn check(&self) -> Result<(), Fault> {
        restart_timers();
        let mut cases: Vec<_> =
            self.seeds.clone().map(|seed| Case::new(self.kernel(seed))).collect();
        let source: String = cases.iter().map(|case| spell::source(&case.kernel)).collect();
        for routes in self.routes.chunk_by(|one, other| one.target() == other.target()) {
            restart_timers();
            let executable = load(&source, routes[0].target()).map_err(Fault::Compiler)?;
            for case in &mut cases {
                routes.iter().try_for_each(|&route| case.check(&executable, route))?;
            }
        }
        Ok(())
    }
}

fn load(source: &str, target: Option<&str>) -> Result<LoadedModule, Error> {
    let mut job = Job { sources: vec![Source::new("random.cl", source)], ..Job::default() };
    job.options.apply(spell::OPTIONS.map(String::from))?;
    if let Some(target) = target {
        job.options.promotes_on_nvidia = true;
        let (emit, name) = if target == "spirv" {
            (Emit::Object, "random.spv")
        } else {
            (Emit::Bitcode, "random.bc")
        };
        let lowered = job.build(target.parse()?, emit, &mut Log::default())?;
        job = Job { sources: vec![Source::new(name, lowered)], ..Job::default() };
    }
    Jit::new(&job, &mut Log::default()).map(Jit::load)
}

struct Case {
    kernel: Kernel,
    /// The range that was last interpreted, and what it gave.
    reference: Option<(Range, Option<Vec<Vec<u8>>>)>,
}

impl Case {
    fn new(kernel: Kernel) -> Case {
        Case { kernel, reference: None }
    }

    fn check(&mut self, executable: &LoadedModule, route: Route) -> Result<(), Fault> {
        restart_timers();
        let (kernel, range) = (&self.kernel, route.range(&self.kernel));
        self.reference.take_if(|(known, _)| *known != range);
        let reference =
            self.reference.get_or_insert_with(|| (range, interpret::run(kernel, &range)));
        // An edit may have made the kernel undefined.
        let Some(expected) = &reference.1 else { return Ok(()) };
        let tables = kernel.tables.iter().enumerate().filter(|(_, it)| it.space == Space::Global);
        for threads in THREADS {
            let results = launch(executable, kernel, route, threads).map_err(Fault::Launch)?;
            for (((number, table), got), wanted) in tables.clone().zip(&results).zip(expected) {
                if let Some(difference) = difference(table, got, wanted) {
                    let seed = kernel.seed;
                    let place = format!("seed {seed} {route} on {threads} threads: t{number}");
                    return Err(Fault::Mismatch(format!("{place} {difference}")));
                }
            }
        }
        Ok(())
    }
}

/// Returns the tables in global memory.
fn launch(
    executable: &LoadedModule,
    kernel: &Kernel,
    route: Route,
    threads: usize,
) -> Result<Vec<GuardedBytes>, lanefold_device::Error> {
    let (range, mut buffers) = (route.range(kernel), Vec::new());
    let mut buffer = |contents: &[u8]| {
        let mut bytes = GuardedBytes::zeroed(contents.len()).expect("there is memory");
        bytes.copy_from_slice(contents);
        let address = bytes.as_mut_ptr();
        buffers.push(bytes);
        Argument::Buffer { address, bytes: Some(contents.len() as u64), writable: true }
    };
    let mut arguments =
        vec![buffer(&kernel.input), Argument::Value(kernel.parameter.to_le_bytes().into())];
    arguments.extend(kernel.tables.iter().filter_map(|table| match table.space {
        Space::Global => Some(buffer(&table.initial_bytes(&range))),
        Space::LocalArgument => Some(Argument::Local(table.size(&range) as u64)),
        Space::Local => None,
    }));
    let [global, local, offset] = [range.global, range.local, range.offset]
        .map(|sizes| sizes[..range.dimensions].iter().map(|&size| size as u64).collect());
    let launch = LaunchConfig {
        range: lanefold_abi::Range { global, local, offset },
        width: route.width(kernel),
        preference: route.preference(kernel),
        threads: Some(threads),
        fill: Some(0xa5),
        ..LaunchConfig::default()
    };
    // SAFETY: every generated index is brought into range, and a fault ends only this process.
    unsafe { executable.launch(executable.find(&spell::name(kernel))?, &launch, &arguments) }?;
    Ok(buffers.split_off(1))
}

fn difference(table: &Table, got: &[u8], wanted: &[u8]) -> Option<String> {
    let ty = table.ty.scalar();
    let [got, wanted] = [got, wanted].map(|all| all.chunks(ty.size()).map(|one| ty.decode(one)));
    let (at, (got, wanted)) = got.zip(wanted).enumerate().find(|(_, pair)| pair.0 != pair.1)?;
    Some(format!("has {} for number {at}, not {}", ty.spell(got), ty.spell(wanted)))
}

/// Their signals end the process, unless this is called again in time.
fn restart_timers() {
    let time = |tv_sec| libc::timeval { tv_sec, tv_usec: 0 };
    for (timer, seconds) in [(libc::ITIMER_PROF, MAX_CPU_SECONDS), (libc::ITIMER_REAL, MAX_SECONDS)]
    {
        let once = libc::itimerval { it_interval: time(0), it_value: time(seconds) };
        // SAFETY: the setting is only read, and the old one is not asked for.
        unsafe { libc::setitimer(timer, &once, std::ptr::null_mut()) };
    }
}
