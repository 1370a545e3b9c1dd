//! CUDA's error codes, which are HIP's too, with their names and meanings.

use std::ffi::CStr;

/// How an error is put into words.
pub struct Wording {
    pub cuda_name: &'static CStr,
    pub hip_name: &'static CStr,
    pub meaning: &'static CStr,
}

/// The first of the texts, as a C string.
macro_rules! first {
    ($text:expr $(, $_other:expr)*) => {
        match CStr::from_bytes_with_nul(concat!($text, "\0").as_bytes()) {
            Ok(text) => text,
            Err(_) => panic!("a text holds a NUL"),
        }
    };
}

/// Each is a name, HIP's if that differs, a number, and a meaning if the library ever gives the code.
macro_rules! errors {
    ($($name:ident $(or $hip:ident)? = $code:literal $(: $meaning:literal)?,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        #[allow(clippy::enum_variant_names, reason = "the names are CUDA's")]
        pub enum Error {
            $($name = $code,)*
        }

        impl Error {
            pub fn of_code(code: i32) -> Option<Error> {
                match code {
                    $($code => Some(Error::$name),)*
                    _ => None,
                }
            }

            pub fn wording(self) -> Wording {
                match self {
                    $(Error::$name => const {
                        Wording {
                            cuda_name: first!(concat!("cudaError", stringify!($name))),
                            hip_name: first!(
                                $(concat!("hipError", stringify!($hip)),)?
                                concat!("hipError", stringify!($name))
                            ),
                            meaning: first!($($meaning,)? stringify!($name)),
                        }
                    },)*
                }
            }
        }
    };
}

errors! {
    InvalidValue = 1: "invalid argument",
    MemoryAllocation or OutOfMemory = 2: "out of memory",
    InitializationError or NotInitialized = 3,
    CudartUnloading or Deinitialized = 4,
    ProfilerDisabled = 5,
    ProfilerNotInitialized = 6,
    ProfilerAlreadyStarted = 7,
    ProfilerAlreadyStopped = 8,
    InvalidConfiguration = 9: "invalid configuration argument",
    InvalidPitchValue = 12: "invalid pitch argument",
    InvalidSymbol = 13: "invalid device symbol",
    InvalidHostPointer = 16,
    InvalidDevicePointer = 17: "invalid device pointer",
    InvalidTexture = 18,
    InvalidTextureBinding = 19,
    InvalidChannelDescriptor = 20: "invalid channel descriptor",
    InvalidMemcpyDirection = 21: "invalid direction for a copy",
    AddressOfConstant = 22,
    TextureFetchFailed = 23,
    TextureNotBound = 24,
    SynchronizationError = 25,
    InvalidFilterSetting = 26: "linear filtering needs a texture that is read as floats",
    InvalidNormSetting = 27: "the format cannot be read as normalised floats",
    MixedDeviceExecution = 28,
    NotYetImplemented = 31,
    MemoryValueTooLarge = 32,
    StubLibrary = 34,
    InsufficientDriver = 35,
    CallRequiresNewerDriver = 36,
    InvalidSurface = 37,
    DuplicateVariableName = 43,
    DuplicateTextureName = 44,
    DuplicateSurfaceName = 45,
    DevicesUnavailable = 46,
    IncompatibleDriverContext = 49,
    MissingConfiguration = 52: "the kernel was called without a launch configuration",
    PriorLaunchFailure = 53,
    LaunchMaxDepthExceeded = 65,
    LaunchFileScopedTex = 66,
    LaunchFileScopedSurf = 67,
    SyncDepthExceeded = 68,
    LaunchPendingCountExceeded = 69,
    InvalidDeviceFunction = 98: "invalid device function",
    NoDevice = 100: "no device was found",
    InvalidDevice = 101: "invalid device ordinal",
    DeviceNotLicensed = 102,
    StartupFailure = 127,
    InvalidKernelImage or InvalidImage = 200: "the device code cannot be loaded",
    DeviceUninitialized or InvalidContext = 201,
    MapBufferObjectFailed or MapFailed = 205,
    UnmapBufferObjectFailed or UnmapFailed = 206,
    ArrayIsMapped = 207,
    AlreadyMapped = 208,
    NoKernelImageForDevice or NoBinaryForGpu = 209,
    AlreadyAcquired = 210,
    NotMapped = 211,
    NotMappedAsArray = 212,
    NotMappedAsPointer = 213,
    ECCUncorrectable or ECCNotCorrectable = 214,
    UnsupportedLimit = 215: "unsupported limit",
    DeviceAlreadyInUse or ContextAlreadyInUse = 216,
    PeerAccessUnsupported = 217,
    InvalidPtx or InvalidKernelFile = 218,
    InvalidGraphicsContext = 219,
    NvlinkUncorrectable = 220,
    JitCompilerNotFound = 221,
    UnsupportedPtxVersion = 222,
    JitCompilationDisabled = 223,
    UnsupportedExecAffinity = 224,
    UnsupportedDevSideSync = 225,
    InvalidSource = 300,
    FileNotFound = 301,
    SharedObjectSymbolNotFound = 302,
    SharedObjectInitFailed = 303,
    OperatingSystem = 304: "a call of the operating system has failed",
    InvalidResourceHandle or InvalidHandle = 400: "invalid resource handle",
    IllegalState = 401: "the object is in the wrong state for this call",
    LossyQuery = 402,
    SymbolNotFound or NotFound = 500,
    NotReady = 600: "device not ready",
    IllegalAddress = 700: "an illegal memory access was encountered",
    LaunchOutOfResources = 701,
    LaunchTimeout or LaunchTimeOut = 702,
    LaunchIncompatibleTexturing = 703,
    PeerAccessAlreadyEnabled = 704,
    PeerAccessNotEnabled = 705: "peer access is not enabled",
    SetOnActiveProcess = 708,
    ContextIsDestroyed = 709,
    Assert = 710: "device-side assert triggered",
    TooManyPeers = 711,
    HostMemoryAlreadyRegistered = 712: "some of the memory is registered already",
    HostMemoryNotRegistered = 713: "the memory is not registered",
    HardwareStackError = 714,
    IllegalInstruction = 715,
    MisalignedAddress = 716,
    InvalidAddressSpace = 717,
    InvalidPc = 718,
    LaunchFailure = 719: "unspecified launch failure",
    CooperativeLaunchTooLarge = 720: "too many blocks in cooperative launch",
    NotPermitted = 800: "operation not permitted",
    NotSupported = 801: "operation not supported",
    SystemNotReady = 802,
    SystemDriverMismatch = 803,
    CompatNotSupportedOnDevice = 804,
    CdpNotSupported = 811,
    CdpVersionMismatch = 812,
    StreamCaptureUnsupported = 900: "the call is not permitted during a capture",
    StreamCaptureInvalidated = 901: "an earlier error has spoiled the capture",
    StreamCaptureMerge = 902: "the call would merge two captures",
    StreamCaptureUnmatched = 903: "the capture began in another stream",
    StreamCaptureUnjoined = 904: "a stream of the capture has not been joined",
    StreamCaptureIsolation = 905: "captured work cannot depend on work outside the capture",
    StreamCaptureImplicit = 906: "the legacy stream would depend on a capturing stream",
    CapturedEvent = 907: "the event was last recorded in a capture",
    StreamCaptureWrongThread = 908: "the capture began on another thread",
    Timeout = 909,
    GraphExecUpdateFailure = 910: "the graph differs too much for an update",
    ExternalDevice = 911,
    InvalidClusterSize = 912,
    FunctionNotLoaded = 913,
    InvalidResourceType = 914,
    InvalidResourceConfiguration = 915,
    Unknown = 999: "unknown error",
    ApiFailureBase = 10000,
}
