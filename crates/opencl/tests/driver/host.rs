//! A host program's side of the API. Nothing here releases its objects.

use std::ffi::{CString, c_char, c_void};
use std::path::{Path, PathBuf};
use std::process::Command;
pub use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use std::{env, mem, thread};

use bytemuck::Pod;
use opencl_sys::cl_icd::cl_icd_dispatch;
pub use opencl_sys::*;

/// Calls an entry point. That of an extension is given by its type, as in `cl!(<clMemFreeINTEL_t>(..))`.
macro_rules! cl {
    (<$type:ident>($($argument:expr),* $(,)?)) => {{
        let address = $crate::host::extension_function(stringify!($type).trim_end_matches("_t"));
        // SAFETY: the type is that of the name, and the rest is as below.
        #[allow(unused_unsafe)]
        unsafe { std::mem::transmute::<*mut std::ffi::c_void, $type>(address).unwrap()($($argument),*) }
    }};
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let function = $crate::host::table().$name.expect("the table is full");
        // SAFETY: tests pass what the specification allows, or what it names an error for.
        #[allow(unused_unsafe)]
        unsafe { function($($argument),*) }
    }};
}

/// Calls an entry point that must succeed.
macro_rules! ok {
    ($($call:tt)*) => { assert_eq!(cl!($($call)*), CL_SUCCESS) };
}

/// Calls an entry point whose last parameter takes the error.
macro_rules! create {
    ($($name:ident)? $(<$type:ident>)? ($($argument:expr),* $(,)?)) => {{
        let mut error = 1;
        let made = cl!($($name)? $(<$type>)? ($($argument,)* &mut error));
        assert_eq!(made.is_null(), error != CL_SUCCESS);
        if error == CL_SUCCESS { Ok(made) } else { Err(error) }
    }};
}

/// Calls an entry point that enqueues a command, with no events.
macro_rules! enqueue {
    ($($name:ident)? $(<$type:ident>)? ($($argument:expr),* $(,)?)) => {
        cl!($($name)? $(<$type>)? ($($argument,)* 0, null(), null_mut()))
    };
}

/// Calls a `clGet...Info` function for the size and then for the bytes.
macro_rules! info {
    ($($name:ident)? $(<$type:ident>)? ($($argument:expr),* $(,)?)) => {{
        let mut size = 0;
        ok!($($name)? $(<$type>)? ($($argument,)* 0, null_mut(), &mut size));
        let mut bytes = vec![0u8; size];
        ok!($($name)? $(<$type>)? ($($argument,)* size, bytes.as_mut_ptr().cast(), null_mut()));
        Answer(bytes)
    }};
}

pub struct Answer(pub Vec<u8>);

impl Answer {
    pub fn get<T: Pod>(&self) -> T {
        bytemuck::pod_read_unaligned(&self.0)
    }

    pub fn handle(&self) -> *mut c_void {
        self.get::<usize>() as *mut c_void
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.0.strip_suffix(b"\0").expect("text ends in a NUL")).into()
    }
}

const IN_OWN_PROCESS: &str = "LANEFOLD_TEST_STEP";

pub fn driver_path() -> PathBuf {
    env::current_exe().expect("there is a program").with_file_name("liblanefold_opencl.so")
}

pub fn c_string(text: impl AsRef<[u8]>) -> CString {
    CString::new(text.as_ref()).expect("the text has no NUL")
}

pub fn platform() -> cl_platform_id {
    static PLATFORM: LazyLock<usize> = LazyLock::new(|| {
        let (path, mut platform) =
            (c_string(driver_path().as_os_str().as_encoded_bytes()), null_mut());
        // SAFETY: the functions have these types. Every test starts here, so no other thread is
        // reading the environment.
        unsafe {
            if step().is_none() {
                env::set_var("LANEFOLD_CACHE_MB", "0");
            }
            let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
            assert!(!library.is_null(), "cannot load {path:?}");
            let lookup: unsafe extern "C" fn(*const c_char) -> *mut c_void =
                mem::transmute(libc::dlsym(library, c"clGetExtensionFunctionAddress".as_ptr()));
            let list: unsafe extern "C" fn(u32, *mut cl_platform_id, *mut u32) -> cl_int =
                mem::transmute(lookup(c"clIcdGetPlatformIDsKHR".as_ptr()));
            assert_eq!(list(1, &mut platform, null_mut()), CL_SUCCESS);
        }
        platform as usize
    });
    *PLATFORM as cl_platform_id
}

pub fn table() -> &'static cl_icd_dispatch {
    // SAFETY: every object of an installable driver starts with this.
    unsafe { *platform().cast() }
}

pub fn extension_function(name: &str) -> *mut c_void {
    cl!(clGetExtensionFunctionAddressForPlatform(platform(), c_string(name).as_ptr()))
}

/// Which step of its test this process was started for, if it was started by [`in_own_process`].
pub fn step() -> Option<String> {
    env::var(IN_OWN_PROCESS).ok()
}

/// A command that runs the current test again, in a folder that also holds its cache.
pub fn in_own_process(step: &str, folder: &Path) -> Command {
    let mut command = Command::new(env::current_exe().expect("there is a program"));
    command.args(["--exact", thread::current().name().expect("tests are named"), "--nocapture"]);
    command.env(IN_OWN_PROCESS, step).env("XDG_CACHE_HOME", folder).env_remove("LANEFOLD_CACHE_MB");
    command.current_dir(folder);
    command
}

/// What a command that must succeed has written to both streams.
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().expect("the program starts");
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{}: {text}", output.status);
    text
}

/// A context with an in-order queue.
#[derive(Clone, Copy)]
pub struct Host {
    pub device: cl_device_id,
    pub context: cl_context,
    pub queue: cl_command_queue,
}

// SAFETY: the API is safe from many threads.
unsafe impl Send for Host {}
// SAFETY: as above.
unsafe impl Sync for Host {}

impl Host {
    pub fn new() -> Host {
        let mut device = null_mut();
        ok!(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 1, &mut device, null_mut()));
        let context =
            create!(clCreateContext(null(), 1, &device, None, null_mut())).expect("a context");
        Host { device, context, queue: null_mut() }.with_queue(0)
    }

    pub fn with_queue(self, properties: cl_command_queue_properties) -> Host {
        let queue = create!(clCreateCommandQueue(self.context, self.device, properties));
        Host { queue: queue.expect("a queue"), ..self }
    }

    pub fn buffer<T: Pod>(&self, data: &[T]) -> cl_mem {
        let (size, start) = (size_of_val(data), data.as_ptr().cast_mut().cast());
        create!(clCreateBuffer(self.context, CL_MEM_COPY_HOST_PTR, size, start)).expect("a buffer")
    }

    pub fn read<T: Pod>(&self, buffer: cl_mem) -> Vec<T> {
        let size: usize = info!(clGetMemObjectInfo(buffer, CL_MEM_SIZE)).get();
        let mut data = vec![T::zeroed(); size / size_of::<T>()];
        let start = data.as_mut_ptr().cast();
        assert_eq!(
            enqueue!(clEnqueueReadBuffer(self.queue, buffer, CL_TRUE, 0, size, start)),
            CL_SUCCESS
        );
        data
    }

    pub fn source(&self, text: &str) -> cl_program {
        let text = c_string(text);
        create!(clCreateProgramWithSource(self.context, 1, &mut text.as_ptr(), null()))
            .expect("a program")
    }

    pub fn try_build(&self, program: cl_program, options: &str) -> cl_int {
        cl!(clBuildProgram(program, 0, null(), c_string(options).as_ptr(), None, null_mut()))
    }

    pub fn build(&self, text: &str, options: &str) -> cl_program {
        let program = self.source(text);
        assert_eq!(self.try_build(program, options), CL_SUCCESS, "{}", self.log(program));
        program
    }

    pub fn log(&self, program: cl_program) -> String {
        info!(clGetProgramBuildInfo(program, self.device, CL_PROGRAM_BUILD_LOG)).text()
    }

    /// The kernel `k`, with buffers for its first arguments.
    pub fn kernel_of(&self, program: cl_program, buffers: &[cl_mem]) -> cl_kernel {
        let kernel = create!(clCreateKernel(program, c"k".as_ptr())).expect("a kernel");
        for (buffer, index) in buffers.iter().zip(0..) {
            assert_eq!(set_arg(kernel, index, *buffer), CL_SUCCESS);
        }
        kernel
    }

    pub fn kernel(&self, text: &str, buffers: &[cl_mem]) -> cl_kernel {
        self.kernel_of(self.build(text, ""), buffers)
    }

    /// An empty `local` leaves the size to the driver.
    pub fn launch(&self, kernel: cl_kernel, global: &[usize], local: &[usize]) -> cl_int {
        let (dimensions, local) =
            (global.len() as u32, if local.is_empty() { null() } else { local.as_ptr() });
        enqueue!(clEnqueueNDRangeKernel(
            self.queue,
            kernel,
            dimensions,
            null(),
            global.as_ptr(),
            local
        ))
    }

    /// What one work-item of the program's kernel `k(global int*)` writes.
    pub fn result_of(&self, program: cl_program) -> i32 {
        let buffer = self.buffer(&[0]);
        let kernel = self.kernel_of(program, &[buffer]);
        assert_eq!(self.launch(kernel, &[1], &[]), CL_SUCCESS);
        let result = self.read(buffer)[0];
        ok!(clReleaseKernel(kernel));
        ok!(clReleaseMemObject(buffer));
        result
    }
}

pub fn set_arg<T>(kernel: cl_kernel, index: u32, value: T) -> cl_int {
    cl!(clSetKernelArg(kernel, index, size_of::<T>(), (&raw const value).cast()))
}

/// For the data of a callback.
pub fn address_of<T>(value: &T) -> *mut c_void {
    std::ptr::from_ref(value).cast_mut().cast()
}

/// Runs the current test's body in a process of its own, with no cache.
pub fn isolated(body: impl FnOnce()) {
    if step().is_some() {
        return body();
    }
    let folder = tempfile::tempdir().expect("there is room");
    output_of(in_own_process("isolated", folder.path()).env("LANEFOLD_CACHE_MB", "0"));
}
