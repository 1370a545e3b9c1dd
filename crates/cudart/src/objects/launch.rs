//! A launch of a kernel, from the checks of its shape to the error that its fault becomes.

#![allow(unsafe_code, reason = "this is the border to generated code")]

use lanefold_abi::Range;
use lanefold_abi::group::Fault;
use lanefold_device::stream::Demand;
use lanefold_device::{self as device, Argument, ErrorKind, LaunchConfig};

use super::attributes::{self, BLOCK_SIZE, BLOCK_THREADS};
use super::{Kernel, memory, output, programs, references};
use crate::boundary::{Address, In, RequiredInput, by_value};
use crate::error::{self, Error, Result, ensure};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dim3(pub [u32; 3]);

by_value!(Dim3);

/// What stands between `<<<` and `>>>`, less the stream.
#[derive(Clone, Copy)]
pub struct LaunchShape {
    pub grid: Dim3,
    pub block: Dim3,
    pub shared_bytes: usize,
    pub is_cooperative: bool,
}

#[derive(Clone)]
pub struct Launch {
    pub stub: Address,
    pub shape: LaunchShape,
    kernel: Kernel,
    /// A copy of each, at its parameter's offset.
    arguments: Vec<u8>,
    /// Where those lie, once the host program has asked.
    argument_addresses: Vec<Address>,
}

impl Dim3 {
    fn count(self) -> u64 {
        self.0.into_iter().fold(1, |count, size| count.saturating_mul(size.into()))
    }

    fn is_within(self, most: [u32; 3]) -> bool {
        self.0.into_iter().zip(most).all(|(size, most)| (1..=most).contains(&size))
    }
}

impl LaunchShape {
    fn check(self, kernel: &Kernel) -> Result {
        let LaunchShape { grid, block, shared_bytes, is_cooperative } = self;
        let is_valid = grid.is_within(attributes::grid_size(kernel.dialect))
            && block.is_within(BLOCK_SIZE)
            && block.count() <= BLOCK_THREADS.into();
        ensure(is_valid, Error::InvalidConfiguration)?;
        let threads = block.count() as u32;
        ensure(threads <= kernel.threads(), Error::InvalidValue)?;
        ensure(shared_bytes <= kernel.dynamic_shared_bytes(), Error::InvalidValue)?;
        if is_cooperative {
            let resident = kernel.occupancy(threads, shared_bytes)? * attributes::multiprocessors();
            ensure(grid.count() <= resident.into(), Error::CooperativeLaunchTooLarge)?;
        }
        Ok(())
    }
}

impl Launch {
    /// `given` has the address of each argument.
    pub fn new(stub: Address, shape: LaunchShape, given: In<Address>) -> Result<Launch> {
        let kernel = programs::find_function(stub)?.kernel()?;
        shape.check(&kernel)?;
        references::refresh_all()?;
        let mut arguments = vec![0; kernel.signature().arguments_size()];
        for (index, param) in kernel.signature().params.iter().enumerate() {
            let field = &mut arguments[param.offset..][..param.size()];
            ensure(given.at(index).get()?.read_into(field), Error::InvalidValue)?;
        }
        Ok(Launch { stub, shape, kernel, arguments, argument_addresses: Vec::new() })
    }

    pub fn kernel_name(&self) -> &str {
        &self.kernel.signature().name
    }

    /// The address of a list of the arguments' addresses. Both last until the launch is dropped.
    pub fn lend_arguments(&mut self) -> Address {
        let start = Address::of(self.arguments.as_mut_ptr());
        let params = &self.kernel.signature().params;
        self.argument_addresses.clear();
        self.argument_addresses.extend(params.iter().map(|param| start.plus(param.offset)));
        Address::of(self.argument_addresses.as_mut_ptr())
    }

    /// Compiles the kernel for this launch, if need be. The closure runs it.
    pub(super) fn prepare(self) -> Result<(Demand, impl FnOnce() + Send + use<>)> {
        let LaunchShape { grid, block, shared_bytes, is_cooperative } = self.shape;
        let config = LaunchConfig {
            range: Range::of_blocks(grid.0, block.0),
            dynamic_local_bytes: Some(shared_bytes as u64),
            is_cooperative,
            ..LaunchConfig::default()
        };
        let arguments: Vec<_> = memory::with_bounds(|end_of| {
            let params = self.kernel.signature().params.iter();
            let bytes = |offset, size| &self.arguments[offset..][..size];
            params.map(|it| Argument::from_bytes(it, bytes(it.offset, it.size()), end_of)).collect()
        });
        let Kernel { program, position, .. } = self.kernel;
        let launch = program.module.prepare(position, &config, &arguments).map_err(|error| {
            if error.kind == ErrorKind::Request {
                Error::InvalidConfiguration
            } else {
                raise(&error)
            }
        })?;
        let demand = launch.demand();
        // SAFETY: CUDA makes the host program answer for what its kernels do.
        let work = move || match unsafe { program.module.run(&launch) } {
            Ok(report) if report.printed.is_empty() => {}
            Ok(report) => output::hold(&report.printed),
            Err(error) => {
                output::hold(&error.printed);
                raise(&error);
            }
        };
        Ok((demand, work))
    }
}

/// A kernel that cannot be compiled counts as one that has failed, or else a program could go on without its results.
fn raise(error: &device::Error) -> Error {
    let code = match error.fault {
        Some(Fault::Assertion) => Error::Assert,
        Some(Fault::IllegalAddress) => Error::IllegalAddress,
        _ => Error::LaunchFailure,
    };
    error::raise_fault(code, error)
}
