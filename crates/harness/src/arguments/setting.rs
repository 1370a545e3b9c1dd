//! The values that `--set` gives to a program's variables.

use std::path::Path;

use lanefold_launch::{Error, Number, Param, ParamKind};

use super::file::{Format, read_file};

/// What `--set` gives a variable.
pub struct Setting {
    /// The variable's name.
    pub name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
    /// Their type, unless they are bytes or records, which fit any.
    pub number: Option<Number>,
}

/// Reads the `NAME=FILE` of `--set`.
pub fn read_setting(setting: &str) -> Result<Setting, Error> {
    let complaint = |cause: &str| format!("--set {setting}: {cause}");
    let parts = setting
        .split_once('=')
        .and_then(|(name, path)| Some((name, path, Format::of(Path::new(path))?)));
    let (name, path, format) = parts
        .ok_or_else(|| Error::Request(complaint("give NAME=FILE, with a .npy or .bin file")))?;
    let untyped = Param {
        name: name.into(),
        type_name: String::new(),
        has_source_type: false,
        kind: ParamKind::Buffer { writable: false },
        element: None,
        pointee_size: None,
        offset: 0,
        bounds_loop: false,
    };
    let buffer =
        read_file(&untyped, path, format).map_err(|cause| Error::Input(complaint(&cause)))?;
    let number = Some(buffer.number).filter(|&number| number != Number::Uchar);
    Ok(Setting { name: name.into(), bytes: buffer.bytes.to_vec(), number })
}
