//! Finds libclc, LLVM's library of OpenCL built-ins.

use std::path::{Path, PathBuf};

use crate::Error;
use crate::error::cannot;

const VARIABLE: &str = "LANEFOLD_LIBCLC";
const SYSTEM_FOLDERS: [&str; 4] =
    ["/usr/lib/clc", "/usr/lib64/clc", "/usr/share/clc", "/usr/local/share/clc"];

/// The bitcode of one of libclc's builds, such as `nvptx64--`.
pub(crate) fn read(build: &str) -> Result<Vec<u8>, Error> {
    let path = find(build)?;
    std::fs::read(&path).map_err(|cause| cannot("read", &path, cause))
}

pub(crate) fn find(build: &str) -> Result<PathBuf, Error> {
    let file = format!("{build}.bc");
    let beside_llvm = Path::new(lanefold_llvm::BINARY_DIR).join("../share/clc");
    let folders = match std::env::var_os(VARIABLE) {
        Some(folder) => vec![PathBuf::from(folder)],
        None => [beside_llvm].into_iter().chain(SYSTEM_FOLDERS.map(PathBuf::from)).collect(),
    };
    let found = folders.iter().map(|folder| folder.join(&file)).find(|path| path.is_file());
    found.ok_or_else(|| {
        Error::Environment(format!(
            "cannot find libclc's {file}: install libclc-22, or set {VARIABLE} to its folder"
        ))
    })
}
