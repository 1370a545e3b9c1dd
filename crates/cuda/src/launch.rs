//! Runs one kernel as a command line asks.

use std::path::Path;
use std::time::Duration;

use lanefold_abi::{ALIGNMENT, Error, Grid, ptx};
use lanefold_cli_support::arguments::Given;
use lanefold_cli_support::{LaunchRequest, Measurement, Trial};

use crate::driver::{CuFunction, CuMemory};
use crate::{Gpu, entry, geometry, printed};

/// The shared memory that a block can have without asking.
const USUAL_SHARED_BYTES: u64 = 48 << 10;

/// Launches a kernel of the PTX, then saves and shows its results. `file` is what messages call the
/// program, and `signature` is JSON that replaces the PTX's own.
pub fn run(
    gpu: &Gpu,
    file: &Path,
    text: &str,
    signature: Option<&str>,
    request: &LaunchRequest,
) -> Result<(), Error> {
    let json = signature.or(text.lines().find_map(|line| line.strip_prefix(ptx::PREFIX)));
    let json = json.ok_or_else(|| {
        Error::Input(format!("{} has no signature: give one with --signature", file.display()))
    })?;
    let invalid = |cause| Error::Input(format!("the signature is not valid: {cause}"));
    let kernels = ptx::Program::from_json(json).map_err(invalid)?.kernels;
    let name = request.choose_kernel(file, kernels.iter().map(|kernel| kernel.name.as_str()))?;
    let described = kernels.iter().find(|kernel| kernel.name == name).expect("it was chosen");
    let symbol = described.entry.as_deref().unwrap_or(name);
    let mut signature = described.signature(0).map_err(invalid)?;
    entry::check(text, symbol, &signature, described.takes_dimensions)?;

    let module = gpu.load(text)?;
    let kernel = module.kernel(symbol)?;
    let fixed_bytes = kernel.static_shared_bytes()?;
    let room = gpu.shared_bytes()?.saturating_sub(fixed_bytes);
    signature.dynamic_local_bytes = signature.dynamic_local_bytes.and(Some(room));
    signature.max_group_items = signature.max_group_items.min(kernel.max_threads()?);
    let grid = geometry::divide(&request.range(), &signature)?;
    let mut trial = request.prepare(&signature)?;

    let usual_room = USUAL_SHARED_BYTES.saturating_sub(fixed_bytes);
    let mut arguments = GpuArguments::upload(gpu, &trial, usual_room)?;
    if described.takes_dimensions {
        arguments.bytes.push(grid.dimensions.to_le_bytes().into());
    }
    if arguments.shared_bytes > room {
        return Err(Error::Input(format!(
            "kernel '{name}' can have {room} bytes of dynamic shared memory, not {}",
            arguments.shared_bytes
        )));
    }
    if arguments.shared_bytes > usual_room {
        kernel.allow_dynamic_shared(arguments.shared_bytes as u32)?;
    }
    let outcome = repeat(&kernel, &grid, &trial, &arguments)?;
    arguments.download(&mut trial)?;
    trial.finish(&outcome)
}

fn repeat(
    kernel: &CuFunction,
    grid: &Grid,
    trial: &Trial,
    arguments: &GpuArguments,
) -> Result<Measurement, Error> {
    let launch = || match grid.group_count() {
        // The driver would refuse.
        0 => Ok(Duration::ZERO),
        #[allow(unsafe_code, reason = "the driver reads the arguments")]
        // SAFETY: their sizes follow the signature, which has been checked against the PTX.
        _ => unsafe { kernel.launch(grid, arguments.shared_bytes as u32, &arguments.bytes) },
    };
    let threads = grid.global.iter().product::<u64>() as usize;
    let mut outcome = Measurement {
        times: Vec::new(),
        width: ptx::WARP_SIZE as u32,
        threads,
        printed: Vec::new(),
    };
    for run in 0..trial.request.repeat {
        if run > 0 {
            arguments.restore(trial)?;
        }
        let (time, printed) = printed::capture(launch)
            .map_err(|cause| Error::Input(format!("cannot write a temporary file: {cause}")))?;
        // A failed `assert` has printed its place.
        outcome.times.push(time.map_err(|cause| {
            let printed = String::from_utf8_lossy(&printed);
            let message = format!("kernel '{}' failed: {cause}\n{printed}", trial.kernel.name);
            Error::Input(message.trim_end().into())
        })?);
        outcome.printed = printed;
    }
    Ok(outcome)
}

/// What the kernel is given.
struct GpuArguments<'g> {
    /// Those of each parameter.
    bytes: Vec<Vec<u8>>,
    /// The buffers, with their parameters' indices.
    memory: Vec<(usize, CuMemory<'g>)>,
    shared_bytes: u64,
}

impl<'g> GpuArguments<'g> {
    /// An `extern __shared__` array whose size was not given gets `usual_room`.
    fn upload(gpu: &'g Gpu, trial: &Trial, usual_room: u64) -> Result<Self, Error> {
        let unstated = trial.kernel.dynamic_local_bytes.map_or(0, |_| usual_room);
        let shared_bytes = trial.dynamic_local_bytes.unwrap_or(unstated);
        let mut all = GpuArguments { bytes: Vec::new(), memory: Vec::new(), shared_bytes };
        for (index, (given, param)) in trial.given.iter().zip(&trial.kernel.params).enumerate() {
            all.bytes.push(match given {
                Given::Value(bytes) if bytes.len() == param.size() => bytes.clone(),
                Given::Value(bytes) => {
                    let cause =
                        format!("the value has {} bytes, not {}", bytes.len(), param.size());
                    return Err(trial.kernel.complain(index, &cause));
                }
                Given::Buffer(buffer) => {
                    let memory = gpu.upload(&buffer.bytes)?;
                    let address = memory.address();
                    all.memory.push((index, memory));
                    address.to_le_bytes().into()
                }
                Given::Local(bytes) => {
                    let start = all.shared_bytes.checked_next_multiple_of(ALIGNMENT);
                    let start = start.unwrap_or(u64::MAX);
                    all.shared_bytes = start.saturating_add(*bytes as u64);
                    (start as u32).to_le_bytes().into()
                }
                Given::Queue(_) => unreachable!("no signature of PTX has a queue"),
            });
        }
        Ok(all)
    }

    /// Until [`GpuArguments::download`], the trial has the buffers as they were given.
    fn restore(&self, trial: &Trial) -> Result<(), Error> {
        let mut written = self.memory.iter().filter(|(index, _)| trial.may_write(*index));
        written.try_for_each(|(index, memory)| {
            memory.write(&trial.given[*index].buffer().expect("it was uploaded").bytes)
        })
    }

    fn download(&self, trial: &mut Trial) -> Result<(), Error> {
        for (index, memory) in &self.memory {
            if let Given::Buffer(buffer) = &mut trial.given[*index] {
                memory.read(&mut buffer.bytes)?;
            }
        }
        Ok(())
    }
}
