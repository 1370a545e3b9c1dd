//! The OpenCL C that the CPU accepts. The front end and the driver's device both read these lists,
//! so what is advertised is what compiles.

/// Source and library are compiled for this triple, so that no processor's calling convention mangles
/// vector arguments.
pub(super) const NEUTRAL_TRIPLE: &str = "nvptx64--";

/// The extensions of the language.
pub const EXTENSIONS: &[&str] = &[
    "cl_ext_float_atomics",
    "cl_intel_required_subgroup_size",
    "cl_intel_subgroup_local_block_io",
    "cl_intel_subgroups",
    "cl_intel_subgroups_char",
    "cl_intel_subgroups_long",
    "cl_intel_subgroups_short",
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
    "__opencl_c_ext_fp16_global_atomic_add",
    "__opencl_c_ext_fp16_global_atomic_load_store",
    "__opencl_c_ext_fp16_global_atomic_min_max",
    "__opencl_c_ext_fp16_local_atomic_add",
    "__opencl_c_ext_fp16_local_atomic_load_store",
    "__opencl_c_ext_fp16_local_atomic_min_max",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_min_max",
    "__opencl_c_fp64",
    "__opencl_c_generic_address_space",
    "__opencl_c_images",
    "__opencl_c_int64",
    "__opencl_c_pipes",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
];

/// How the names start of those extensions that need nothing of OpenCL C 2, although clang offers them
/// only from that version on. Their macros are enough to have their functions declared.
const IN_EVERY_VERSION: [&str; 3] = ["cl_intel_", "cl_khr_srgb_image_writes", "cl_khr_subgroup"];

/// What every target's front end needs to accept the programs that other drivers do.
pub(crate) const LENIENT: [&str; 4] = [
    // Nothing is optimised at this stage, but at level 0 clang drops functions that are `inline`.
    "-O2",
    // Other drivers only warn of these, as clang used to, and programs depend on that.
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
    // Clang ignores the pragmas of some extensions that the device has.
    "-Wno-error=ignored-pragmas",
];

/// Describes the device to clang.
pub(crate) fn front_end_arguments() -> Vec<String> {
    let own = ["-U__NVPTX__", "-U__PTX__", "-D__IMAGE_SUPPORT__=1"];
    arguments_with(|_| true).into_iter().chain(own.map(String::from)).collect()
}

/// Describes a device that has some of the extensions and features.
pub(crate) fn arguments_with(has: impl Fn(&str) -> bool) -> Vec<String> {
    let names = EXTENSIONS.iter().chain(FEATURES).filter(|name| has(name));
    let enabled: String = names.clone().map(|name| format!(",+{name}")).collect();
    let macros = names.filter(|name| IN_EVERY_VERSION.iter().any(|it| name.starts_with(it)));
    let arguments = [
        &format!("--target={NEUTRAL_TRIPLE}"),
        "-nogpulib",
        "-D__OPENCL_VERSION__=300",
        "-Xclang",
        &format!("-cl-ext=-all{enabled}"),
    ];
    let arguments = arguments.into_iter().chain(LENIENT).map(String::from);
    arguments.chain(macros.map(|name| format!("-D{name}"))).collect()
}
