//! The GPU that the CPU passes for. Each core is a multiprocessor, and the limits are those that programs are used to.

use lanefold_host_api::machine;

use super::{memory, programs};
use crate::boundary::Dialect;

pub const BLOCK_THREADS: u32 = 1024;
pub const BLOCK_SIZE: [u32; 3] = [1024, 1024, 64];
/// These two are for one multiprocessor.
pub const RESIDENT_THREADS: u32 = 2048;
pub const RESIDENT_BLOCKS: u32 = 32;
/// Of a multiprocessor, and of a block whose kernel has opted in.
pub const SHARED_BYTES: usize = 227 << 10;

/// For a program that has no device code.
const DEFAULT_GENERATION: u32 = 75;
/// That of the AMD GPUs whose warps have 64 threads.
const HIP_GENERATION: u32 = 90;
/// The clock of a processor that does not tell its own, and of all memory.
const NOMINAL_KILOHERTZ: u32 = 2_000_000;
const LARGEST: u32 = i32::MAX as u32;

pub fn warp_size(dialect: Dialect) -> u32 {
    if dialect == Dialect::Hip { 64 } else { 32 }
}

pub fn grid_size(dialect: Dialect) -> [u32; 3] {
    if dialect == Dialect::Hip { [LARGEST; 3] } else { [LARGEST, 65535, 65535] }
}

/// Of a block whose kernel has not opted in to more.
pub fn default_shared_bytes(dialect: Dialect) -> usize {
    if dialect == Dialect::Hip { 64 << 10 } else { 48 << 10 }
}

pub fn multiprocessors() -> u32 {
    lanefold_threads::cores() as u32
}

/// Ten times the compute capability.
pub fn generation(dialect: Dialect) -> u32 {
    match dialect {
        Dialect::Cuda => programs::generation().unwrap_or(DEFAULT_GENERATION),
        Dialect::Hip => HIP_GENERATION,
    }
}

pub fn name() -> String {
    format!("lanefold {}", *machine::NAME)
}

/// Each attribute is its name in `cudaDeviceAttr`, which is there for the reader, its number and its value.
macro_rules! attributes {
    ($wanted:expr; $($($_name:ident = $number:literal),+ => $value:expr;)*) => {
        match $wanted {
            $($($number)|+ => Some($value),)*
            _ => None,
        }
    };
}

pub fn value_of(attribute: u32, dialect: Dialect) -> Option<u32> {
    attributes! { attribute;
        ComputeCapabilityMajor = 75 => generation(dialect) / 10;
        ComputeCapabilityMinor = 76 => generation(dialect) % 10;
        MultiProcessorCount = 16 => multiprocessors();
        WarpSize = 10 => warp_size(dialect);
        MaxThreadsPerBlock = 1 => BLOCK_THREADS;
        MaxBlockDimX = 2 => BLOCK_SIZE[0];
        MaxBlockDimY = 3 => BLOCK_SIZE[1];
        MaxBlockDimZ = 4 => BLOCK_SIZE[2];
        MaxGridDimX = 5 => grid_size(dialect)[0];
        MaxGridDimY = 6 => grid_size(dialect)[1];
        MaxGridDimZ = 7 => grid_size(dialect)[2];
        MaxThreadsPerMultiProcessor = 39 => RESIDENT_THREADS;
        MaxBlocksPerMultiprocessor = 106 => RESIDENT_BLOCKS;
        MaxRegistersPerBlock = 12, MaxRegistersPerMultiprocessor = 82 => 64 << 10;
        MaxSharedMemoryPerBlock = 8 => default_shared_bytes(dialect) as u32;
        MaxSharedMemoryPerMultiprocessor = 81, MaxSharedMemoryPerBlockOptin = 97 => SHARED_BYTES as u32;
        TotalConstantMemory = 9 => 64 << 10;

        ClockRate = 13 => Some(*machine::MEGAHERTZ * 1000).filter(|&it| it > 0).unwrap_or(NOMINAL_KILOHERTZ);
        MemoryClockRate = 36 => NOMINAL_KILOHERTZ;
        GlobalMemoryBusWidth = 37 => 128;
        L2CacheSize = 38, MaxAccessPolicyWindowSize = 109 => (*machine::CACHE_BYTES).min(LARGEST.into()) as u32;
        SingleToDoublePrecisionPerfRatio = 87, AsyncEngineCount = 40 => 2;

        MaxPitch = 11 => LARGEST;
        TextureAlignment = 14, SurfaceAlignment = 30 => memory::ALIGNMENT as u32;
        TexturePitchAlignment = 51 => 32;
        MaxTexture1DLinearWidth = 69 => 1 << 28;
        MaxTexture2DLinearPitch = 72 => 1 << 21;
        MaxTexture1DWidth = 21, MaxTexture2DWidth = 22, MaxTexture2DLinearWidth = 70, MaxSurface2DWidth = 56
            => 128 << 10;
        MaxTexture2DHeight = 23, MaxTexture2DLinearHeight = 71, MaxSurface2DHeight = 57 => 64 << 10;
        MaxTexture1DMipmappedWidth = 77, MaxTexture1DLayeredWidth = 42, MaxTexture2DMipmappedWidth = 73,
        MaxTexture2DMipmappedHeight = 74, MaxTexture2DGatherWidth = 45, MaxTexture2DGatherHeight = 46,
        MaxTexture2DLayeredWidth = 27, MaxTexture2DLayeredHeight = 28, MaxTextureCubemapWidth = 52,
        MaxTextureCubemapLayeredWidth = 53, MaxSurface1DWidth = 55, MaxSurface1DLayeredWidth = 61,
        MaxSurface2DLayeredWidth = 63, MaxSurface2DLayeredHeight = 64, MaxSurfaceCubemapWidth = 66,
        MaxSurfaceCubemapLayeredWidth = 67 => 32 << 10;
        MaxTexture3DWidth = 24, MaxTexture3DHeight = 25, MaxTexture3DDepth = 26, MaxTexture3DWidthAlt = 47,
        MaxTexture3DHeightAlt = 48, MaxTexture3DDepthAlt = 49, MaxSurface3DWidth = 58, MaxSurface3DHeight = 59,
        MaxSurface3DDepth = 60 => 16 << 10;
        MaxTexture1DLayeredLayers = 43, MaxTexture2DLayeredLayers = 29, MaxSurface1DLayeredLayers = 62,
        MaxSurface2DLayeredLayers = 65 => 2048;
        MaxTextureCubemapLayeredLayers = 54, MaxSurfaceCubemapLayeredLayers = 68 => 2046;

        GpuOverlap = 15, CanMapHostMemory = 19, ConcurrentKernels = 31, UnifiedAddressing = 41,
        StreamPrioritiesSupported = 78, GlobalL1CacheSupported = 79, LocalL1CacheSupported = 80, ManagedMemory = 83,
        HostNativeAtomicSupported = 86, ConcurrentManagedAccess = 89, ComputePreemptionSupported = 90,
        CanUseHostPointerForRegisteredMem = 91, CooperativeLaunch = 95, HostRegisterSupported = 99,
        DirectManagedMemAccessFromHost = 101, HostRegisterReadOnlySupported = 113, MemoryPoolsSupported = 115,
        ImageSupport = 10000, IsLargeBar = 10001, FineGrainSupport = 10002 => 1;

        KernelExecTimeout = 17, Integrated = 18, ComputeMode = 20, EccEnabled = 32, PciBusId = 33, PciDeviceId = 34,
        TccDriver = 35, PciDomainId = 50, IsMultiGpuBoard = 84, MultiGpuBoardGroupID = 85, PageableMemoryAccess = 88,
        CooperativeMultiDeviceLaunch = 96, CanFlushRemoteWrites = 98, PageableMemoryAccessUsesHostPageTables = 100,
        ReservedSharedMemoryPerBlock = 111, SparseCudaArraySupported = 112, TimelineSemaphoreInteropSupported = 114,
        GPUDirectRDMASupported = 116, GPUDirectRDMAFlushWritesOptions = 117, GPUDirectRDMAWritesOrdering = 118,
        MemoryPoolSupportedHandleTypes = 119, ClusterLaunch = 120, DeferredMappingCudaArraySupported = 121,
        MaxPersistingL2CacheSize = 108, IpcEventSupport = 125, CanUseStreamWaitValue = 10003 => 0;
    }
}
