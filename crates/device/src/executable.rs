//! A loaded program, whose kernels are compiled when they are first launched in some way.

#![allow(unsafe_code, reason = "this is the border to generated code")]

use std::ffi::CString;
use std::time::{Duration, Instant};

use lanefold_abi::{Grid, Lds, MAX_LANES, Signature, Variant, find_kernel, show_sizes};
use lanefold_compiler::cpu::{Generator, Program};
use lanefold_compiler::{Cache, Error, Job, Log};
use lanefold_cpu::RegionSummary;
use lanefold_llvm::with_deep_stack;
use lanefold_passes::Diagnostic;
use lanefold_threads::MAX_THREADS;
use lanefold_threads::sync::{Mutex, MutexGuard};

use crate::arguments::{self, Packed};
use crate::enqueue::{self, Heritage, Member};
use crate::history::History;
use crate::loaded::{Code, Loaded};
use crate::workers::{self, Work};
use crate::{Argument, Queue, Range, sanitize};

/// A program for the CPU.
pub struct Executable {
    generator: Generator,
    loaded: Loaded,
    /// One for each kernel.
    histories: Vec<Mutex<History>>,
    /// If the kernels check themselves, what messages call the arguments of each.
    argument_names: Vec<Vec<CString>>,
    /// If there is a kernel that constructs the program-scope variables, its position until it has run.
    constructors: Option<Mutex<Option<usize>>>,
}

/// A launch that has been checked and compiled, with a copy of its arguments.
pub struct Ready {
    pub(crate) kernel: usize,
    code: Code,
    arguments: Packed,
    objects: sanitize::Arguments,
    grid: Grid,
    frame_bytes: u64,
    lds_bytes: u32,
    fill: Option<u8>,
    threads: usize,
    pub(crate) heritage: Heritage,
}

/// How to run a kernel.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The work-items.
    pub range: Range,
    /// The work-items to run at the same time on each thread, where that is legal.
    pub width: Option<u32>,
    /// The threads to use. By default there is one for each core that the process may use.
    pub threads: Option<usize>,
    /// The byte that local memory starts out as, and in code for an AMD GPU private memory too.
    pub fill: Option<u8>,
    /// What `get_default_queue` gives.
    pub queue: Option<Queue>,
}

/// Why a launch did not finish.
#[derive(Debug)]
pub struct Failure {
    /// The fault.
    pub error: Error,
    /// The output of `printf` until then.
    pub printed: Vec<u8>,
}

/// What was printed becomes a note.
impl From<Failure> for Error {
    fn from(Failure { error, printed }: Failure) -> Error {
        match String::from_utf8_lossy(&printed).trim_end() {
            "" => error,
            text => error.note(format!("{}\n{text}", Failure::PRINTED)),
        }
    }
}

impl Failure {
    /// The words that introduce what was printed.
    pub const PRINTED: &str = "the kernel printed:";
}

/// How a launch went.
#[derive(Clone, Debug)]
pub struct Report {
    /// The most work-items that ran at the same time on a thread.
    pub width: u32,
    /// The threads that took part.
    pub threads: usize,
    /// The time that running took, without compiling.
    pub elapsed: Duration,
    /// The output of `printf`, group by group.
    pub printed: Vec<u8>,
}

impl Executable {
    /// Runs the front end.
    pub fn new(job: &Job, log: &mut Log) -> Result<Executable, Error> {
        Ok(Executable::of(Program::new(job, log)?, None))
    }

    /// For a program that has been through the front end.
    pub fn of(program: Program, cache: Option<Cache>) -> Executable {
        let histories = program.kernels.iter().map(|_| Mutex::default()).collect();
        let checked = program.kernels.iter().filter(|_| program.is_sanitized);
        Executable {
            argument_names: checked.map(sanitize::names).collect(),
            constructors: program.constructors().map(|kernel| Some(kernel).into()),
            generator: Generator::new(program, cache),
            loaded: Loaded::default(),
            histories,
        }
    }

    /// The kernels that the host can launch.
    pub fn kernels(&self) -> &[Signature] {
        let all = &self.generator.program.kernels;
        &all[..all.partition_point(|kernel| !kernel.is_block)]
    }

    /// Whether constructors of program-scope variables run before the first launch.
    pub fn has_constructors(&self) -> bool {
        self.constructors.is_some()
    }

    /// The position of their kernel, unless it has run. Other launches wait until the result is dropped.
    pub(crate) fn pending_constructors(&self) -> Option<MutexGuard<'_, Option<usize>>> {
        Some(self.constructors.as_ref()?.lock()).filter(|kernel| kernel.is_some())
    }

    /// The kernel at a position. Those that run blocks follow the host's.
    pub(crate) fn signature(&self, kernel: usize) -> &Signature {
        &self.generator.program.kernels[kernel]
    }

    /// The position of the kernel of this name.
    pub fn find(&self, name: &str) -> Result<usize, Error> {
        Ok(find_kernel(name, self.kernels().iter().map(|kernel| kernel.name.as_str()))?)
    }

    /// Runs the kernel at a position to its end.
    ///
    /// # Safety
    /// The kernel must stay within its buffers, which nothing else may use meanwhile.
    pub unsafe fn launch(
        &self,
        kernel: usize,
        launch: &Launch,
        arguments: &[Argument],
    ) -> Result<Report, Error> {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.run(&self.ready(kernel, launch, arguments)?) }?)
    }

    /// Does all for a launch that can be done before its buffers hold their data.
    pub fn ready(
        &self,
        kernel: usize,
        launch: &Launch,
        arguments: &[Argument],
    ) -> Result<Ready, Error> {
        let signature = self.signature(kernel);
        check_width(launch.width)?;
        if let Some(threads) = launch.threads.filter(|threads| !(1..=MAX_THREADS).contains(threads))
        {
            return Err(Error::Request(format!(
                "the number of threads is {threads}, and must be 1 to {MAX_THREADS}"
            )));
        }
        arguments::check(signature, arguments)?;
        let (launch, objects) = match self.argument_names.get(kernel) {
            Some(names) => {
                (&launch.in_order(), sanitize::Arguments::of(signature, names, arguments))
            }
            None => (launch, sanitize::Arguments::default()),
        };
        let (grid, mut variant) = launch.divide(signature, arguments)?;
        self.histories[kernel].lock().adapt(&mut variant, signature, arguments);
        let heritage = Heritage::of(launch, arguments);
        let code = self.loaded.code(&self.generator, kernel, variant)?;
        // The LDS of code for an AMD GPU is the start of its frame, and holds its local arguments.
        let mut local_end = code.lds.map_or(code.frame_bytes, |lds| lds.static_bytes);
        let arguments = arguments::pack(signature, arguments, &mut local_end);
        let lds_bytes =
            code.lds.map_or(Ok(0), |lds| lds_of_group(lds, local_end, &signature.name))?;
        let (frame_bytes, fill) = (code.frame_bytes.max(local_end), launch.fill);
        let most = launch.threads.unwrap_or_else(lanefold_threads::cores);
        let threads = grid.group_count().clamp(1, most as u64) as usize;
        Ok(Ready {
            kernel,
            code,
            arguments,
            objects,
            grid,
            frame_bytes,
            lds_bytes,
            fill,
            threads,
            heritage,
        })
    }

    /// Tells a kernel that checks itself the bytes of each buffer, by the position of its parameter,
    /// and then those of its dynamic local memory.
    pub fn state_sizes(&self, ready: &mut Ready, sizes: impl Iterator<Item = Option<u64>>) {
        let Some(names) = self.argument_names.get(ready.kernel) else { return };
        for (index, size) in sizes.enumerate().filter_map(|(index, size)| Some((index, size?))) {
            ready.objects.set_size(index, names, size);
        }
    }

    /// Runs a launch, and all that it enqueues, to the end.
    ///
    /// # Safety
    /// As for [`Executable::launch`], and the launch must be one of this executable.
    pub unsafe fn run(&self, ready: &Ready) -> Result<Report, Failure> {
        // SAFETY: the caller's promise.
        unsafe { enqueue::run(self, ready) }
    }

    /// Runs one kernel, and leaves what it enqueues and prints with its family.
    ///
    /// # Safety
    /// As for [`Executable::run`].
    pub(crate) unsafe fn run_alone(&self, ready: &Ready, member: &Member) -> Result<Report, Error> {
        let &Ready { kernel, code, grid, frame_bytes, lds_bytes, fill, threads, .. } = ready;
        let (Code { function, width, .. }, arguments) = (code, ready.arguments.bytes());
        let objects = &ready.objects;
        let work =
            Work { function, arguments, objects, grid, frame_bytes, lds_bytes, fill, member };
        let (name, dimensions) = (&self.signature(kernel).name, grid.dimensions as usize);
        tracing::info!(
            "launch of {name}: global {}, local {}, width {width}, {threads} threads",
            show_sizes(&grid.global[..dimensions]),
            show_sizes(&grid.local[..dimensions])
        );

        let start = Instant::now();
        // SAFETY: the function was compiled for this signature and group size, and the caller
        // answers for the buffers.
        let fault = unsafe { workers::run(&work, threads) }?;
        let elapsed = start.elapsed();
        if let Some(fault) = fault {
            let message = format!("in kernel '{name}', {}", fault.message);
            return Err(Diagnostic { message, ..fault }.into());
        }
        Ok(Report { width, threads, elapsed, printed: Vec::new() })
    }

    /// Compiles the calls and built-ins of a kernel and of all blocks, which reports what cannot run
    /// however it is launched.
    pub fn prepare(&self, kernel: usize) -> Result<(), Error> {
        let blocks = self.kernels().len()..self.generator.program.kernels.len();
        blocks.chain([kernel]).try_for_each(|kernel| self.generator.kernel(kernel).map(drop))
    }

    /// How the regions of the kernel at a position would run in a launch, with its group size.
    pub fn summarise(
        &self,
        kernel: usize,
        launch: &Launch,
    ) -> Result<([u32; 3], Vec<RegionSummary>), Error> {
        check_width(launch.width)?;
        let (_, variant) = launch.divide(&self.kernels()[kernel], &[])?;
        let (_, facts) =
            with_deep_stack(|| self.generator.kernel(kernel)?.compile(&variant, "lanefold.group"))?;
        Ok((variant.local_size, facts.regions))
    }
}

impl Launch {
    /// One work-item after another, so that the first fault is always the same.
    fn in_order(&self) -> Launch {
        Launch { width: Some(1), threads: self.threads.or(Some(1)), ..self.clone() }
    }
    /// The groups, and the variant of the kernel that runs them.
    fn divide(&self, kernel: &Signature, arguments: &[Argument]) -> Result<(Grid, Variant), Error> {
        let grid = self.range.divide(kernel)?;
        let grid = if self.width.is_none() {
            grid.with_longer_rows(kernel, lanefold_threads::cores())
        } else {
            grid
        };
        let (ragged, wide_ids) = (grid.is_ragged(), grid.has_wide_ids());
        let (width, images) = (self.width, arguments::bindings(arguments));
        Ok((grid, Variant { ragged, wide_ids, width, images, ..Variant::of_size(grid.local) }))
    }
}

fn check_width(width: Option<u32>) -> Result<(), Error> {
    match width.filter(|&width| !width.is_power_of_two() || width > MAX_LANES) {
        Some(width) => Err(Error::Request(format!(
            "the width {width} is not a power of two up to {MAX_LANES}"
        ))),
        None => Ok(()),
    }
}

/// Variables with no size get all that is left, since a launch does not say how much they need.
fn lds_of_group(lds: Lds, needed: u64, kernel: &str) -> Result<u32, Error> {
    if needed > lds.limit {
        return Err(Error::input(format!(
            "with its arguments, kernel '{kernel}' needs {needed} bytes of LDS, and its processor has {}",
            lds.limit
        )));
    }
    Ok(if lds.has_dynamic { lds.limit } else { needed } as u32)
}
