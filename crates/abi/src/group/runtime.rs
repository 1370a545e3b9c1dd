//! The symbols of the run time that any function of a kernel may call.
//!
//! The headers of CUDA and HIP call those for grids by these names, so built programs hold their spelling and
//! their types.

/// `void *(size_t)`.
pub const MALLOC: &str = "lanefold.malloc";
/// `void (void *)`.
pub const FREE: &str = "lanefold.free";
/// `void (char *condition, char *file, uint line, char *function, uint x, uint y, uint z)`, with the caller's local id.
pub const FAIL_ASSERTION: &str = "lanefold.fail_assertion";
/// `int ()`: whether all groups of the launch are resident.
pub const IS_COOPERATIVE: &str = "lanefold.is_cooperative";
/// `void ()`: returns when each other group has called it as often, or has ended. One work-item calls it for all.
pub const WAIT_FOR_GRID: &str = "lanefold.wait_for_grid";
/// `int ()`: the group keeps polling between barriers, perhaps for a group that has not started. It must end unless this gives 0.
pub const KEEP_POLLING: &str = "lanefold.keep_polling";

/// `void *(size_t)`: room for the arguments of a launch, which lasts as long as the caller's group.
pub const ARGUMENT_BUFFER: &str = "lanefold.argument_buffer";
/// `int (const LaunchRequest *)`: launches a kernel. It gives 0 or a [`LaunchError`].
pub const LAUNCH: &str = "lanefold.launch";
/// `size_t ()`: a new stream. An event is a stream that gets no launches.
pub const CREATE_STREAM: &str = "lanefold.create_stream";
/// `void (size_t later, size_t earlier)`: what one stream gets from now on follows what another has got.
pub const ORDER_STREAMS: &str = "lanefold.order_streams";
/// `int ()`: returns when all that the caller's group has launched has ended. It gives 0 or a [`LaunchError`].
pub const WAIT_FOR_CHILDREN: &str = "lanefold.wait_for_children";
/// `int *(uint)`: where the work-item of this linear id keeps its last error, which starts as 0.
pub const LAST_ERROR: &str = "lanefold.last_error";

/// What a kernel gives for the address of the program's first kernel. The others follow it byte by byte.
pub const FIRST_KERNEL_ADDRESS: u64 = 0x4c4b << 48;

/// The stream whose launches follow the whole grid and all its other children. Lower numbers are the group's own stream.
pub const TAIL_STREAM: u64 = 3;
/// The stream whose launches follow nothing. Higher numbers are of streams that were created.
pub const UNORDERED_STREAM: u64 = 4;

/// A launch by a kernel of CUDA.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LaunchRequest {
    /// The [address](FIRST_KERNEL_ADDRESS) of the kernel.
    pub kernel: u64,
    /// Its arguments, laid out as a struct.
    pub arguments: *const u8,
    /// The number of groups.
    pub grid: [u32; 3],
    /// The size of one.
    pub block: [u32; 3],
    /// The bytes of its local variables that have no size.
    pub dynamic_local_bytes: u64,
    /// The stream.
    pub stream: u64,
}

/// By CUDA's numbers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum LaunchError {
    InvalidValue = 1,
    InvalidConfiguration = 9,
    TooManyPending = 69,
    InvalidKernel = 98,
    /// A child has failed, and so will the host's launch.
    Failure = 719,
}
