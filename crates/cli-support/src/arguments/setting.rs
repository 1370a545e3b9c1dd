//! The values that `--set` gives to a program's variables.

use std::path::Path;

use lanefold_abi::{Error, InitialValue, Param, ParamKind};

use super::file::{FileFormat, read_file};

/// Reads the `NAME=FILE` of `--set`.
pub fn read_setting(setting: &str) -> Result<InitialValue, Error> {
    let complaint = |cause: &str| format!("--set {setting}: {cause}");
    let (name, path) = setting.split_once('=').unwrap_or_default();
    let malformed = || Error::Request(complaint("give NAME=FILE, with a .npy or .bin file"));
    let format = FileFormat::of(Path::new(path)).ok_or_else(malformed)?;
    let untyped = Param {
        name: name.into(),
        type_name: String::new(),
        has_source_type: false,
        kind: ParamKind::Buffer { writable: false },
        element: None,
        pointee_size: None,
        members: Vec::new(),
        offset: 0,
        bounds_loop: false,
    };
    let (buffer, items) =
        read_file(&untyped, path, format).map_err(|cause| Error::Input(complaint(&cause)))?;
    Ok(InitialValue { name: name.into(), bytes: buffer.bytes.to_vec(), items })
}
