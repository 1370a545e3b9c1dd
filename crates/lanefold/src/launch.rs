//! Running kernels on the CPU.

use std::marker::PhantomData;
use std::time::Duration;

use bytemuck::{NoUninit, Pod};
use lanefold_abi::{Range, Signature};
use lanefold_device::{Argument, DeviceQueue, LaunchConfig, LaunchReport, LoadedModule};

use crate::element_type::ElementType;
use crate::{Diagnostic, Error};

/// A [`Program`](crate::Program) that is ready to run on the CPU.
///
/// A kernel is compiled at its first launch, and again for a few other sizes and widths. Threads
/// may share an executable. Its program-scope variables keep their values from launch to launch.
pub struct Executable {
    pub(crate) inner: LoadedModule,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

/// The work-items to run, and how.
#[derive(Clone, Debug)]
pub struct Launch {
    inner: LaunchConfig,
}

/// What is passed for one parameter of a kernel.
///
/// Its type must be the parameter's, or the launch is an error. Numbers, and arrays of them, are compared
/// with the parameter's numbers or the members of its struct. Integers may differ in their sign, `u16`
/// also serves for `half`, and bytes for any struct. Of a type of the caller's, only the size is compared.
#[derive(Debug)]
pub struct Arg<'a> {
    inner: Argument,
    /// That of a value or a buffer, unless it is raw.
    element_type: Option<ElementType>,
    borrowed: PhantomData<&'a mut [u8]>,
}

/// How a launch went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The most work-items that ran at the same time on one thread.
    pub width: usize,
    /// The threads that took part.
    pub threads: usize,
    /// The time that running took, without compiling.
    pub elapsed: Duration,
    /// What the kernel wrote with `printf`, in the order of the groups, as text.
    pub printed: String,
    /// The same as it was written, which need not be UTF-8.
    pub printed_bytes: Vec<u8>,
}

impl Executable {
    /// The names of the kernels.
    pub fn kernels(&self) -> impl Iterator<Item = &str> {
        self.inner.kernels().iter().map(|kernel| kernel.name.as_str())
    }

    /// The compiler's warnings.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Runs a kernel, and all that it enqueues, to the end.
    ///
    /// # Safety
    /// The kernel is native code in this process. It must stay within its buffers and arrays, and
    /// must not write through a pointer to `const`.
    #[allow(unsafe_code, reason = "this is the border to generated code")]
    pub unsafe fn launch(
        &self,
        kernel: &str,
        launch: &Launch,
        args: &mut [Arg],
    ) -> Result<Report, Error> {
        let arguments: Vec<_> = args.iter().map(|arg| arg.inner.clone()).collect();
        let run = |kernel: usize| {
            let signature = &self.inner.kernels()[kernel];
            check_types(signature, args)?;
            let cooperative = || LaunchConfig { is_cooperative: true, ..launch.inner.clone() };
            let cooperative = signature.waits_for_grid.then(cooperative);
            // SAFETY: the arguments borrow their buffers, and the rest is the caller's promise.
            unsafe {
                self.inner.launch(kernel, cooperative.as_ref().unwrap_or(&launch.inner), &arguments)
            }
        };
        let report = self.inner.find(kernel).and_then(run).map_err(Error::from_device)?;
        let LaunchReport { width, threads, elapsed, printed: printed_bytes, .. } = report;
        let printed = String::from_utf8_lossy(&printed_bytes).into_owned();
        Ok(Report { width: width as usize, threads, elapsed, printed, printed_bytes })
    }
}

impl std::fmt::Debug for Executable {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_list().entries(self.kernels()).finish()
    }
}

impl Launch {
    /// This many work-items in each of one to three dimensions.
    pub fn new(global: &[usize]) -> Launch {
        let range = Range { global: sizes(global), ..Default::default() };
        let inner =
            LaunchConfig { range, queue: Some(DeviceQueue::default()), ..Default::default() };
        Launch { inner }
    }

    /// The size of a group. It must divide the global size, unless the kernel is in OpenCL C 2.0 or
    /// later. By default it is the one that the kernel requires, or else a good one.
    pub fn local(mut self, local: &[usize]) -> Launch {
        self.inner.range.local = sizes(local);
        self
    }

    /// The first global id in each dimension. By default it is 0.
    pub fn offset(mut self, offset: &[usize]) -> Launch {
        self.inner.range.offset = sizes(offset);
        self
    }

    /// The work-items to run at the same time on each thread, where that is legal: a power of two up
    /// to 64, of which 1 gives plain scalar code. By default the compiler chooses.
    pub fn width(mut self, lanes: usize) -> Launch {
        self.inner.width = Some(lanes.try_into().unwrap_or(u32::MAX));
        self
    }

    /// The threads to use. By default there is one for each core that the process may use.
    pub fn threads(mut self, threads: usize) -> Launch {
        self.inner.threads = Some(threads);
        self
    }
}

fn sizes(list: &[usize]) -> Vec<u64> {
    list.iter().map(|&size| size as u64).collect()
}

fn check_types(kernel: &Signature, args: &[Arg]) -> Result<(), lanefold_abi::Error> {
    // The run time reports a wrong count, which is the likelier cause.
    if args.len() != kernel.params.len() {
        return Ok(());
    }
    kernel.params.iter().zip(args).enumerate().try_for_each(|(index, (param, arg))| {
        let is_value = matches!(arg.inner, Argument::Value(_));
        let complaint = arg.element_type.and_then(|it| it.mismatch(param, is_value));
        complaint.map_or(Ok(()), |complaint| Err(kernel.complain(index, &complaint)))
    })
}

impl<'a> Arg<'a> {
    /// A number, a vector such as `[f32; 4]`, or a struct. A vector of three takes four elements.
    pub fn value<T: NoUninit>(value: T) -> Self {
        Arg { element_type: Some(ElementType::of::<T>()), ..Arg::bytes(bytemuck::bytes_of(&value)) }
    }

    /// A value of any type, given as its bytes.
    pub fn bytes(bytes: &[u8]) -> Self {
        Arg::of(Argument::Value(bytes.to_vec()))
    }

    /// Memory for a `constant` pointer, or a `global` pointer to `const`.
    pub fn buffer<T: NoUninit>(data: &'a [T]) -> Self {
        Arg::memory(std::ptr::from_ref(data).cast_mut(), false)
    }

    /// Memory that the kernel may write.
    pub fn buffer_mut<T: Pod>(data: &'a mut [T]) -> Self {
        Arg::memory(data, true)
    }

    /// As [`Arg::buffer`], for elements of any type, given as their bytes.
    pub fn raw_buffer(bytes: &'a [u8]) -> Self {
        Arg { element_type: None, ..Arg::buffer(bytes) }
    }

    /// As [`Arg::buffer_mut`], for elements of any type, given as their bytes.
    pub fn raw_buffer_mut(bytes: &'a mut [u8]) -> Self {
        Arg { element_type: None, ..Arg::buffer_mut(bytes) }
    }

    /// This many bytes for a `local` pointer.
    pub fn local(bytes: usize) -> Self {
        Arg::of(Argument::Local(bytes as u64))
    }

    /// A queue for a `queue_t`, in which waiting commands may take this many bytes.
    pub fn queue(bytes: usize) -> Self {
        Arg::of(Argument::Queue(DeviceQueue::new(bytes)))
    }

    fn memory<T: 'static>(data: *mut [T], writable: bool) -> Self {
        let bytes = Some((data.len() * size_of::<T>()) as u64);
        let inner = Argument::Buffer { address: data.cast(), bytes, writable };
        Arg { element_type: Some(ElementType::of::<T>()), ..Arg::of(inner) }
    }

    fn of(inner: Argument) -> Self {
        Arg { inner, element_type: None, borrowed: PhantomData }
    }
}
