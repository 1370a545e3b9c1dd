//! Thrust, CUB and `cuda::std`. They come with NVIDIA's kit, so builds never say where they are.

use std::path::PathBuf;
use std::{env, fs};

use crate::failure::Failure;

/// Where NVIDIA's package for Python has them.
const IN_PACKAGE: &str = "nvidia/cuda_cccl/include";

/// Their folder, if that package is installed for the `python3` on the search path, or for the user.
pub fn find() -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let with_python = env::split_paths(&path).filter(|folder| folder.join("python3").is_file());
    let prefixes = with_python.filter_map(|folder| folder.parent().map(PathBuf::from));
    let prefixes = prefixes.chain(env::home_dir().map(|home| home.join(".local")));
    let versions = prefixes.flat_map(|prefix| fs::read_dir(prefix.join("lib"))).flatten().flatten();
    let versions = versions.filter(|it| it.file_name().as_encoded_bytes().starts_with(b"python3"));
    let mut folders = versions.map(|version| version.path().join("site-packages").join(IN_PACKAGE));
    folders.find(|folder| folder.is_dir())
}

/// Says how to get them, if a compilation has failed for want of one.
pub fn explain(failure: Failure) -> Failure {
    let is_missed = |line: &str| {
        line.ends_with("' file not found")
            && ["'thrust/", "'cub/", "'cuda/"].iter().any(|it| line.contains(it))
    };
    match failure.message.lines().any(is_missed) {
        true => failure.note(&format!(
            "Thrust, CUB and cuda::std are NVIDIA's: 'pip install nvidia-cuda-cccl-cu12', and if they \
             are not found then, add its folder {IN_PACKAGE} to CPLUS_INCLUDE_PATH"
        )),
        false => failure,
    }
}
