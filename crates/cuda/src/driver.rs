//! A safe layer over the few calls of the CUDA driver that a launch needs.

#![allow(unsafe_code, reason = "this is the border to the CUDA driver")]

use std::ffi::{CStr, CString, c_void};
use std::marker::PhantomData;
use std::ptr;
use std::time::Duration;

use cudarc::driver::sys::{
    self, CUdevice, CUdevice_attribute, CUdeviceptr, CUevent, CUfunction, CUfunction_attribute,
    CUmodule, CUresult,
};
use cudarc::driver::sys::{CUdevice_attribute::*, CUjit_option::*};
use lanefold_abi::{Error, Grid};

const LOG_BYTES: usize = 16 << 10;

/// Calls the driver. Cudarc would panic if an old one lacked the function.
macro_rules! cuda {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        // SAFETY: the library is known to load. Each caller passes live handles, and pointers to
        // memory of the size that it states.
        let call = || unsafe {
            sys::culib().get::<*const c_void>(stringify!($function)).ok()?;
            Some(sys::$function($($argument),*))
        };
        check(stringify!($function), call)
    }};
}

/// The first GPU that the driver shows, with its context current on this thread.
pub struct Gpu {
    device: CUdevice,
    /// A context is current on one thread only.
    thread: PhantomData<*const ()>,
}

/// PTX that the driver has compiled.
pub(crate) struct CuModule<'g>(CUmodule, PhantomData<&'g Gpu>);

pub(crate) struct CuFunction<'m>(CUfunction, PhantomData<&'m CuModule<'m>>);

/// Memory on the GPU.
pub(crate) struct CuMemory<'g> {
    address: CUdeviceptr,
    length: usize,
    gpu: PhantomData<&'g Gpu>,
}

struct CuEvent(CUevent);

impl Gpu {
    /// Loads the driver, and fails if there is none, or no GPU.
    pub fn open() -> Result<Gpu, Error> {
        // SAFETY: loading the system's driver runs nothing but its own initialisers.
        if !unsafe { sys::is_culib_present() } {
            let cause = "libcuda.so.1, from NVIDIA's driver, cannot be loaded";
            return Err(Error::Input(format!("there is no CUDA driver: {cause}")));
        }
        let (mut device, mut context) = (0, ptr::null_mut());
        cuda!(cuInit(0))
            .and_then(|()| cuda!(cuDeviceGet(&mut device, 0)))
            .map_err(|cause| Error::Input(format!("the CUDA driver finds no GPU: {cause}")))?;
        cuda!(cuDevicePrimaryCtxRetain(&mut context, device))?;
        let gpu = Gpu { device, thread: PhantomData };
        cuda!(cuCtxSetCurrent(context))?;
        Ok(gpu)
    }

    /// Its compute capability as in the name of a target: 90 for `sm_90`.
    pub fn generation(&self) -> Result<u64, Error> {
        let major = self.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let minor = self.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        Ok(10 * major + minor)
    }

    /// The most shared memory that a block can have, if its kernel asks.
    pub(crate) fn shared_bytes(&self) -> Result<u64, Error> {
        self.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
    }

    fn attribute(&self, which: CUdevice_attribute) -> Result<u64, Error> {
        let mut value = 0;
        cuda!(cuDeviceGetAttribute(&mut value, which, self.device))?;
        Ok(value as u64)
    }

    pub(crate) fn load(&self, ptx: &str) -> Result<CuModule<'_>, Error> {
        let (text, mut log, mut module) = (c_string(ptx)?, vec![0; LOG_BYTES], ptr::null_mut());
        let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(LOG_BYTES - 1)];
        let (text, options, values) = (text.as_ptr(), options.as_mut_ptr(), values.as_mut_ptr());
        if let Err(cause) = cuda!(cuModuleLoadDataEx(&mut module, text.cast(), 2, options, values))
        {
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            let message = format!("the driver rejects the PTX: {cause}\n{log}");
            return Err(Error::Input(message.trim_end().into()));
        }
        Ok(CuModule(module, PhantomData))
    }

    /// A copy of the bytes on the GPU.
    pub(crate) fn upload(&self, bytes: &[u8]) -> Result<CuMemory<'_>, Error> {
        let (mut address, length) = (0, bytes.len());
        cuda!(cuMemAlloc_v2(&mut address, length.max(1))).map_err(|cause| {
            Error::Input(format!("cannot allocate {length} bytes on the GPU: {cause}"))
        })?;
        let memory = CuMemory { address, length, gpu: PhantomData };
        memory.write(bytes)?;
        Ok(memory)
    }
}

impl CuModule<'_> {
    pub fn kernel(&self, entry: &str) -> Result<CuFunction<'_>, Error> {
        let (name, mut function) = (c_string(entry)?, ptr::null_mut());
        cuda!(cuModuleGetFunction(&mut function, self.0, name.as_ptr()))?;
        Ok(CuFunction(function, PhantomData))
    }
}

impl CuFunction<'_> {
    /// The most threads in a block, which its registers and launch bounds decide.
    pub fn max_threads(&self) -> Result<u64, Error> {
        self.attribute(CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
    }

    pub fn static_shared_bytes(&self) -> Result<u64, Error> {
        self.attribute(CUfunction_attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
    }

    fn attribute(&self, which: CUfunction_attribute) -> Result<u64, Error> {
        let mut value = 0;
        cuda!(cuFuncGetAttribute(&mut value, which, self.0))?;
        Ok(value as u64)
    }

    pub fn allow_dynamic_shared(&self, bytes: u32) -> Result<(), Error> {
        let which = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        cuda!(cuFuncSetAttribute(self.0, which, bytes as i32))
    }

    /// Runs the kernel to its end, and returns the time that the GPU took.
    ///
    /// # Safety
    /// There must be an argument for each parameter, and of its size.
    pub unsafe fn launch(
        &self,
        grid: &Grid,
        shared_bytes: u32,
        arguments: &[Vec<u8>],
    ) -> Result<Duration, Error> {
        let mut pointers: Vec<_> =
            arguments.iter().map(|bytes| bytes.as_ptr().cast_mut()).collect();
        let (args, none) = (pointers.as_mut_ptr().cast(), ptr::null_mut());
        let ([gx, gy, gz], [x, y, z]) = (grid.groups.map(|it| it as u32), grid.local);
        let (start, end, stream) = (CuEvent::new()?, CuEvent::new()?, ptr::null_mut());
        cuda!(cuLaunchHostFunc(stream, Some(hold_stream), ptr::null_mut()))?;
        cuda!(cuEventRecord(start.0, stream))?;
        cuda!(cuLaunchKernel(self.0, gx, gy, gz, x, y, z, shared_bytes, stream, args, none))?;
        cuda!(cuEventRecord(end.0, stream))?;
        // This also flushes what the kernel has printed.
        cuda!(cuCtxSynchronize())?;
        let mut milliseconds = 0.0;
        cuda!(cuEventElapsedTime(&mut milliseconds, start.0, end.0))?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }
}

impl CuMemory<'_> {
    pub fn address(&self) -> u64 {
        self.address
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        assert_eq!(bytes.len(), self.length);
        cuda!(cuMemcpyHtoD_v2(self.address, bytes.as_ptr().cast(), self.length))
    }

    pub fn read(&self, bytes: &mut [u8]) -> Result<(), Error> {
        assert_eq!(bytes.len(), self.length);
        cuda!(cuMemcpyDtoH_v2(bytes.as_mut_ptr().cast(), self.address, self.length))
    }
}

impl CuEvent {
    fn new() -> Result<CuEvent, Error> {
        let mut event = ptr::null_mut();
        cuda!(cuEventCreate(&mut event, 0))?;
        Ok(CuEvent(event))
    }
}

// After a kernel's fault every call fails, and that fault has been reported.
impl Drop for Gpu {
    fn drop(&mut self) {
        let _ = cuda!(cuDevicePrimaryCtxRelease_v2(self.device));
    }
}

impl Drop for CuModule<'_> {
    fn drop(&mut self) {
        let _ = cuda!(cuModuleUnload(self.0));
    }
}

impl Drop for CuMemory<'_> {
    fn drop(&mut self) {
        let _ = cuda!(cuMemFree_v2(self.address));
    }
}

impl Drop for CuEvent {
    fn drop(&mut self) {
        let _ = cuda!(cuEventDestroy_v2(self.0));
    }
}

/// Lets the events and the launch queue up, so that the host's part of launching is not timed.
extern "C" fn hold_stream(_: *mut c_void) {
    std::thread::sleep(Duration::from_micros(200));
}

fn check(function: &str, call: impl FnOnce() -> Option<CUresult>) -> Result<(), Error> {
    match call() {
        Some(CUresult::CUDA_SUCCESS) => Ok(()),
        Some(status) => {
            Err(Error::Input(format!("{} ({status:?} in {function})", meaning(status))))
        }
        None => Err(Error::Input(format!("the CUDA driver is too old: it lacks {function}"))),
    }
}

fn meaning(status: CUresult) -> String {
    type Describe = unsafe extern "C" fn(CUresult, *mut *const std::ffi::c_char) -> CUresult;
    let mut text = ptr::null();
    // SAFETY: that is the function's type, and it gives null or a string that is never freed.
    let text = unsafe {
        if let Ok(describe) = sys::culib().get::<Describe>("cuGetErrorString") {
            describe(status, &mut text);
        }
        (!text.is_null()).then(|| CStr::from_ptr(text))
    };
    text.map_or("an unknown error".into(), |text| text.to_string_lossy().into_owned())
}

fn c_string(text: &str) -> Result<CString, Error> {
    CString::new(text).map_err(|_| Error::Input("this is not PTX: it has a NUL byte".into()))
}
