//! The OpenCL C that the CPU accepts. The front end and the driver's device both read these lists,
//! so what is advertised is what compiles.

/// Source and library are compiled for this triple, so that no processor's calling convention mangles
/// vector arguments.
pub(super) const NEUTRAL_TRIPLE: &str = "nvptx64--";

/// The extensions of the language.
pub const EXTENSIONS: &[&str] = &[
    "cl_khr_3d_image_writes",
    "cl_khr_byte_addressable_store",
    "cl_khr_depth_images",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_srgb_image_writes",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_subgroups",
];

/// The optional features of OpenCL C 3.0.
pub const FEATURES: &[&str] = &[
    "__opencl_c_3d_image_writes",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_device_enqueue",
    "__opencl_c_fp64",
    "__opencl_c_generic_address_space",
    "__opencl_c_images",
    "__opencl_c_int64",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
];

/// Describes the device to clang.
pub(crate) fn front_end_arguments() -> Vec<String> {
    let own = ["-U__NVPTX__", "-U__PTX__", "-D__IMAGE_SUPPORT__=1"];
    arguments_with(|_| true).into_iter().chain(own.map(String::from)).collect()
}

/// Describes a device that has some of the extensions and features.
pub(crate) fn arguments_with(has: impl Fn(&str) -> bool) -> Vec<String> {
    let enabled: String = EXTENSIONS
        .iter()
        .chain(FEATURES)
        .filter(|name| has(name))
        .map(|name| format!(",+{name}"))
        .collect();
    let arguments = [
        &format!("--target={NEUTRAL_TRIPLE}"),
        "-nogpulib",
        // Nothing is optimised at this stage, but at level 0 clang drops functions that are `inline`.
        "-O2",
        "-D__OPENCL_VERSION__=300",
        // Other drivers only warn of these, as clang used to, and programs depend on that.
        "-Wno-error=incompatible-pointer-types",
        "-Wno-error=int-conversion",
        "-Xclang",
        &format!("-cl-ext=-all{enabled}"),
    ];
    arguments.map(String::from).into()
}
