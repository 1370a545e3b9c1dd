//! Every overload that clang's header declares for an AMD GPU is defined, with each library.

use std::path::PathBuf;

use super::{Amd, builtins};
use crate::frontends::amd_arguments;
use crate::targets::gpu::Vendor;
use crate::targets::tests::{declarations, link_and_inspect};
use crate::toolchain::installation;
use crate::toolchain::rocm::{Rocm, code_object_version};
use crate::{Log, Options, TargetId};

/// OpenCL C 3.0 has all the overloads of 2.0.
const STANDARDS: [&str; 2] = ["-cl-std=CL1.2", "-cl-std=CL3.0"];

#[test]
fn every_overload_is_defined_with_each_library() {
    // These are refused at their line, as any undefined function is.
    check(None, |symbol| symbol.contains("ocl_image") || symbol.contains("ocl_reserveid"));
    let installed = std::env::var_os("DEVICE_LIBS").map(PathBuf::from).or_else(installation::rocm);
    if let Some(folder) = installed {
        // OpenCL has no samplers for images that are written too, although the header declares some.
        // ROCm 6.4 also mistypes a call within its own functions of images.
        let excused = ["_rw11ocl_sampler", "a call of __llvm_amdgcn_image"];
        check(Some(folder), |fault| excused.iter().any(|part| fault.contains(part)));
    }
}

fn check(device_libs: Option<PathBuf>, is_excused: impl Fn(&str) -> bool) {
    let id: TargetId = "gfx90a".parse().expect("it is known");
    let options = Options { device_libs, ..Options::default() };
    let find = |_| Rocm::find(&options, id.processor, &mut Log::default()).expect("they are there");
    let rocm = options.device_libs.as_ref().and_then(find);
    let version = code_object_version(&options, rocm.as_ref());
    let machine = Amd.machine(id, 0).expect("LLVM knows it");
    for standard in STANDARDS {
        let mut module = declarations(&amd_arguments::for_opencl(id, &options), standard);
        machine.adopt(&module);
        let mut faults = link_and_inspect(&mut module, |module| {
            builtins::define(module, id.processor, &options, rocm.as_ref(), version).map(drop)
        });
        faults.retain(|symbol| !is_excused(symbol));
        assert!(faults.is_empty(), "missing or wrong with {:?}: {faults:#?}", options.device_libs);
    }
}
