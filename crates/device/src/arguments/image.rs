//! Images as arguments.

use std::mem::offset_of;

use lanefold_abi::group;
use lanefold_abi::images::{Access, Format, Shape};

/// Pixels in memory of the caller's.
#[derive(Clone, Copy, Debug)]
pub struct ImageArgument {
    /// The first pixel.
    pub address: *mut u8,
    /// Its type.
    pub shape: Shape,
    /// The format of its pixels.
    pub format: Format,
    /// Its columns, rows and slices. The layers of an array are slices, and an axis that it lacks is 1.
    pub size: [usize; 3],
    /// The bytes from one row to the next, a whole number of pixels.
    pub row_pitch: usize,
    /// The bytes from one slice to the next.
    pub slice_pitch: usize,
    /// Whether the caller lets the kernel write there.
    pub writable: bool,
}

impl ImageArgument {
    /// The most slices, and the most pixels in one, counting those between its rows.
    pub const MAX_PIXELS: usize = i32::MAX as usize;

    /// Why it cannot be passed for a parameter.
    pub(crate) fn mismatch(&self, shape: Shape, access: Access) -> Option<String> {
        let (row, [columns, rows, slices]) = (self.row_pitch / self.format.size(), self.size);
        Some(if self.shape != shape {
            format!("it takes a {shape}, not a {}", self.shape)
        } else if access != Access::Read && !self.writable {
            "the kernel may write to the image, which is read-only".into()
        } else if self.size.contains(&0) {
            "the image is empty".into()
        } else if !self.row_pitch.is_multiple_of(self.format.size()) || row < columns {
            format!("a pitch of {} bytes does not fit the image's rows", self.row_pitch)
        } else if row.saturating_mul(rows).max(slices) > ImageArgument::MAX_PIXELS {
            format!(
                "the image has more than {} pixels in a slice, or slices",
                ImageArgument::MAX_PIXELS
            )
        } else {
            return None;
        })
    }

    /// Writes it as an [`group::Image`].
    pub(crate) fn pack(&self, field: &mut [u8]) {
        let mut put = |at: usize, bytes: &[u8]| field[at..][..bytes.len()].copy_from_slice(bytes);
        let row_pixels = (self.row_pitch / self.format.size()) as u32;
        put(offset_of!(group::Image, pixels), &self.address.expose_provenance().to_ne_bytes());
        put(offset_of!(group::Image, slice_pitch), &self.slice_pitch.to_ne_bytes());
        put(offset_of!(group::Image, row_pixels), &row_pixels.to_ne_bytes());
        let size = self.size.map(|size| (size as u32).to_ne_bytes());
        put(offset_of!(group::Image, size), size.as_flattened());
    }
}
