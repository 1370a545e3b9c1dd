//! Describes an NVIDIA GPU to clang.

use lanefold_passes::Processor;

use super::extensions;

/// The extensions and features that only the CPU has, besides Intel's.
const CPU_ONLY: [&str; 10] = [
    "cl_khr_3d_image_writes",
    "cl_khr_depth_images",
    "cl_khr_srgb_image_writes",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "__opencl_c_3d_image_writes",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_images",
    "__opencl_c_pipes",
    "__opencl_c_read_write_images",
];

pub(super) fn for_opencl(processor: &Processor) -> Vec<String> {
    let has = |name: &str| !CPU_ONLY.contains(&name) && !name.starts_with("cl_intel_");
    let mut arguments = extensions::arguments_with(has);
    arguments.extend([
        format!("-march={}", name_for_clang(processor)),
        format!("--cuda-feature={}", ptx_feature(processor)),
        // Source that is shared with CUDA would take this for a sign of that language.
        "-U__CUDA_ARCH__".into(),
    ]);
    arguments
}

/// The number in a processor's name: 90 for `sm_90a`.
pub(crate) fn generation(processor: &Processor) -> u32 {
    let digits = processor.name.trim_matches(|letter: char| !letter.is_ascii_digit());
    digits.parse().expect("the name has a number")
}

/// Clang does not know the names of families, such as `sm_100f`.
pub(crate) fn name_for_clang(processor: &Processor) -> &'static str {
    processor.name.trim_end_matches('f')
}

/// A driver refuses PTX that is newer than itself. So this is the version of CUDA 12.0, or else the
/// first that knows the processor.
pub(crate) fn ptx_feature(processor: &Processor) -> String {
    let version = match generation(processor) {
        88 | 110 => 90,
        103 | 121 => 88,
        _ if processor.name.ends_with('f') => 88,
        120 => 87,
        100 | 101 => 86,
        _ => 80,
    };
    format!("+ptx{version}")
}
