//! Links generated code into a code object.

use crate::Error;
use crate::toolchain::tools;

pub(super) fn link(object: &[u8]) -> Result<Vec<u8>, Error> {
    let file = tempfile::NamedTempFile::new().map_err(Error::no_temporary_file)?;
    std::fs::write(&file, object).map_err(Error::no_temporary_file)?;
    let ended = tools::LLD.run(|lld| {
        lld.args(["--no-undefined", "-shared", "--threads=1", "-o", "-"]).arg(file.path());
    })?;
    if ended.status.success() {
        return Ok(ended.stdout);
    }
    let words = String::from_utf8_lossy(&ended.stderr);
    Err(Error::input(format!("cannot link the code object ({}): {}", ended.status, words.trim())))
}
