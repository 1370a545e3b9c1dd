//! A loaded program, whose kernels are compiled when they are first launched in some way.

#![allow(unsafe_code, reason = "this is the border to generated code")]

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use lanefold_compiler::{Error, Job, Log, cpu};
use lanefold_cpu::abi::{Fault, GroupFunction};
use lanefold_cpu::{Lds, MAX_LANES, RegionSummary, Signature, Variant};
use lanefold_llvm::Loader;
use lanefold_passes::Diagnostic;

use crate::range::{Grid, show};
use crate::workers::{self, Work};
use crate::{Argument, Range, arguments};

/// The most threads that a launch may ask for.
const MAX_THREADS: usize = 1024;

/// A program for the CPU.
pub struct Executable {
    program: cpu::Program,
    loader: Loader,
    compiled: Mutex<Compiled>,
}

/// Both are keyed by a kernel's position in the program.
#[derive(Default)]
struct Compiled {
    kernels: HashMap<usize, cpu::Kernel>,
    variants: HashMap<(usize, Variant), Code>,
}

#[derive(Clone, Copy)]
struct Code {
    function: GroupFunction,
    frame_bytes: u64,
    width: u32,
    lds: Option<Lds>,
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
    /// For code that was made for an AMD GPU: the byte that LDS and private memory start out as.
    pub fill: u8,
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
        let program = cpu::Program::new(job, log)?;
        let loader = Loader::new()?;
        program.variables.iter().try_for_each(|object| loader.add(object))?;
        Ok(Executable { program, loader, compiled: Mutex::default() })
    }

    /// The kernels.
    pub fn kernels(&self) -> &[Signature] {
        &self.program.kernels
    }

    /// The position of the kernel of this name.
    pub fn find(&self, name: &str) -> Result<usize, Error> {
        self.kernels().iter().position(|kernel| kernel.name == name).ok_or_else(|| {
            Error::no_such_kernel(name, self.kernels().iter().map(|kernel| kernel.name.as_str()))
        })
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
        let signature = &self.kernels()[kernel];
        check_width(launch.width)?;
        if let Some(threads) = launch.threads.filter(|threads| !(1..=MAX_THREADS).contains(threads))
        {
            return Err(Error::Request(format!(
                "the number of threads is {threads}, and must be 1 to {MAX_THREADS}"
            )));
        }
        arguments::check(signature, arguments)?;
        let (grid, variant) = launch.divide(signature, arguments)?;
        let Code { function, frame_bytes, width, lds } = self.code(kernel, variant)?;
        // The LDS of code for an AMD GPU is the start of its frame, and holds its local arguments.
        let mut local_end = lds.map_or(frame_bytes, |lds| lds.static_bytes);
        let arguments = arguments::pack(signature, arguments, &mut local_end);
        let lds_bytes = lds.map_or(Ok(0), |lds| lds_of_group(lds, local_end, &signature.name))?;
        let (frame_bytes, fill) = (frame_bytes.max(local_end), launch.fill);
        let work =
            Work { function, arguments: arguments.bytes(), grid, frame_bytes, lds_bytes, fill };
        let threads =
            grid.group_count().clamp(1, launch.threads.unwrap_or_else(workers::cores) as u64)
                as usize;
        let (name, global, local) =
            (&signature.name, &launch.range.global, &grid.local[..grid.dimensions as usize]);
        tracing::info!(
            "launch of {name}: global {}, local {}, width {width}, {threads} threads",
            show(global),
            show(local)
        );

        let start = Instant::now();
        // SAFETY: the function was compiled for this signature and group size, and the caller
        // answers for the buffers.
        let outcome = unsafe { workers::run(&work, threads) }?;
        let elapsed = start.elapsed();
        if let Some((group, fault)) = outcome.fault {
            let what = match fault {
                Fault::Trap => "executed a trap".into(),
                Fault::DivergentBarriers => "waited at a different barrier than others".into(),
                Fault::OutsideLds => {
                    format!("accessed LDS beyond the {lds_bytes} bytes that its group has")
                }
                Fault::OutsideScratch => "accessed memory outside its scratch".into(),
            };
            let group = show(&group[..grid.dimensions as usize]);
            let mut error = Diagnostic::error(format!(
                "in kernel '{name}', a work-item of group {group} {what}"
            ));
            if !outcome.printed.is_empty() {
                error = error.note(format!(
                    "the kernel printed:\n{}",
                    String::from_utf8_lossy(&outcome.printed).trim_end()
                ));
            }
            return Err(error.into());
        }
        Ok(Report { width, threads, elapsed, printed: outcome.printed })
    }

    /// Compiles a kernel's calls and built-ins, which reports what cannot run however it is launched.
    pub fn prepare(&self, kernel: usize) -> Result<(), Error> {
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        self.flattened(&mut compiled.kernels, kernel).map(drop)
    }

    /// How the regions of the kernel at a position would run in a launch, with its group size.
    pub fn summarise(
        &self,
        kernel: usize,
        launch: &Launch,
    ) -> Result<([u32; 3], Vec<RegionSummary>), Error> {
        check_width(launch.width)?;
        let (_, variant) = launch.divide(&self.kernels()[kernel], &[])?;
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        let flat = self.flattened(&mut compiled.kernels, kernel)?;
        Ok((variant.local_size, flat.compile(&variant, "lanefold.group")?.1.regions))
    }

    fn flattened<'a>(
        &self,
        kernels: &'a mut HashMap<usize, cpu::Kernel>,
        kernel: usize,
    ) -> Result<&'a cpu::Kernel, Error> {
        Ok(match kernels.entry(kernel) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(self.program.kernel(&self.kernels()[kernel])?),
        })
    }

    fn code(&self, kernel: usize, variant: Variant) -> Result<Code, Error> {
        // A panic while compiling leaves both maps as they were.
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (kernel, variant);
        if let Some(&code) = compiled.variants.get(&key) {
            return Ok(code);
        }
        let symbol = format!("lanefold.group.{}", compiled.variants.len());
        let flat = self.flattened(&mut compiled.kernels, kernel)?;
        let (object, facts) = flat.compile(&key.1, &symbol)?;
        self.loader.add(&object)?;
        let address = std::ptr::with_exposed_provenance::<()>(self.loader.address(&symbol)?);
        let widths: Vec<_> = facts.regions.iter().map(RegionSummary::width).collect();
        tracing::debug!("loaded, with regions of widths {}", show(&widths));
        let code = Code {
            // SAFETY: the symbol is a work-group function, and lives as long as the loader.
            function: unsafe { std::mem::transmute::<*const (), GroupFunction>(address) },
            frame_bytes: facts.frame_bytes,
            lds: flat.lds,
            width: widths.into_iter().max().unwrap_or(1),
        };
        compiled.variants.insert(key, code);
        Ok(code)
    }
}

impl Launch {
    /// The groups, and the variant of the kernel that runs them.
    fn divide(&self, kernel: &Signature, arguments: &[Argument]) -> Result<(Grid, Variant), Error> {
        let grid = self.range.divide(kernel)?;
        let (ragged, wide_ids) = (grid.is_ragged(), grid.has_wide_ids());
        let (width, images) = (self.width, arguments::bindings(arguments));
        Ok((grid, Variant { local_size: grid.local, ragged, wide_ids, width, images }))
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
