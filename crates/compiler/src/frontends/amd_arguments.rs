//! Describes an AMD GPU and its libraries to clang.

use crate::frontends::extensions::LENIENT;
use crate::toolchain::AMD_TRIPLE;
use crate::toolchain::rocm::{Rocm, code_object_version};
use crate::{Log, Options, TargetId};

/// The macros that clang defines for every AMD GPU, of what only ROCm's libraries implement.
const NOT_IN_LIBCLC: [&str; 8] = [
    "__opencl_c_3d_image_writes",
    "__opencl_c_device_enqueue",
    "__opencl_c_images",
    "__opencl_c_pipes",
    "__opencl_c_read_write_images",
    "cl_khr_3d_image_writes",
    "cl_khr_mipmap_image",
    "cl_khr_mipmap_image_writes",
];

/// What clang needs for every language.
pub(crate) fn common(id: TargetId, options: &Options) -> Vec<String> {
    let version = code_object_version(options, rocm(id, options).as_ref());
    // Clang would assume that no atomic reaches the host's memory, where few instructions are atomic.
    let any_memory = ["-fatomic-fine-grained-memory", "-fatomic-remote-memory"].map(String::from);
    any_memory.into_iter().chain([format!("-mcode-object-version={version}")]).collect()
}

pub(crate) fn for_opencl(id: TargetId, options: &Options) -> Vec<String> {
    // ROCm's run time states 2.0, and a device cannot be older than its language.
    let device_version =
        if options.has_any(&["-cl-std=CL3.0", "-cl-std=cl3.0"]) { 300 } else { 200 };
    let mut arguments = vec![
        format!("--target={AMD_TRIPLE}"),
        format!("-mcpu={id}"),
        "-nogpulib".into(),
        format!("-D__OPENCL_VERSION__={device_version}"),
        // This declares the functions of sub-groups in OpenCL C 1 too.
        "-D__opencl_subgroup_builtins".into(),
    ];
    match rocm(id, options) {
        Some(_) => arguments.push("-D__IMAGE_SUPPORT__=1".into()),
        None => arguments.extend(NOT_IN_LIBCLC.map(|name| format!("-U{name}"))),
    }
    arguments.extend(LENIENT.map(String::from));
    arguments.extend(common(id, options));
    arguments
}

/// Whatever is wrong with the libraries is reported when they are linked.
fn rocm(id: TargetId, options: &Options) -> Option<Rocm> {
    Rocm::find(options, id.processor, &mut Log::default()).ok()?
}
