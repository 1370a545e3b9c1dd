//! Clang's offload bundle, in which HIP keeps a code object for each processor.

use object::{Bytes, LittleEndian, U64};

use crate::inputs::source::BUNDLE_MAGIC;

/// One file of a bundle.
pub struct BundleEntry<'a> {
    /// The kind of offloading, the triple and the target id, joined by dashes.
    pub id: String,
    pub contents: &'a [u8],
}

/// The entries, unless the bundle is damaged.
pub fn entries(bundle: &[u8]) -> Option<Vec<BundleEntry<'_>>> {
    let mut index = Bytes(bundle.strip_prefix(BUNDLE_MAGIC)?);
    let count = number(&mut index)?;
    let entry = |_| {
        let [offset, size, id_size] =
            [number(&mut index)?, number(&mut index)?, number(&mut index)?];
        let id = String::from_utf8_lossy(index.read_bytes(id_size).ok()?.0).into_owned();
        Some(BundleEntry { id, contents: bundle.get(offset..)?.get(..size)? })
    };
    (0..count).map(entry).collect()
}

fn number(bytes: &mut Bytes) -> Option<usize> {
    bytes.read::<U64<LittleEndian>>().ok()?.get(LittleEndian).try_into().ok()
}
