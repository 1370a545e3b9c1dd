//! What is compiled into a work-group function, and what its caller must know of it.

use serde::{Deserialize, Serialize};

use crate::images;

/// The most lanes that can be asked for, and that a kernel with private arrays gets.
pub const MAX_LANES: u32 = 64;

/// The work-items of an OpenCL sub-group, on every machine. Only the last of a group may have fewer.
pub const SUB_GROUP_SIZE: u32 = 32;

/// The sizes that a kernel may require in place of that one, smallest first.
pub const SUB_GROUP_SIZES: [u32; 5] = [4, 8, 16, 32, 64];

/// What a group's size should be a multiple of: two vectors of floats on AVX2, and one on AVX-512.
pub const PREFERRED_GROUP_MULTIPLE: u32 = 16;

/// The facts about a launch that are compiled in.
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct Variant {
    /// The size of a group.
    pub local_size: [u32; 3],
    /// Whether the last group of a dimension may be smaller.
    pub ragged: bool,
    /// Whether groups may be of any size up to `local_size`. It implies `ragged`.
    pub is_rounded_up: bool,
    /// The indices of integer arguments whose values are known, with those values.
    pub constants: Vec<(usize, u8)>,
    /// A number for each buffer whose extent is known, by the position of its parameter. Buffers with
    /// different numbers do not overlap.
    pub alias_classes: Vec<Option<u8>>,
    /// Whether a global id may reach 2^31. If not, index arithmetic is known not to wrap there.
    pub wide_ids: bool,
    /// The lanes to use wherever that is legal, a power of two up to [`MAX_LANES`]. By default each
    /// region gets the number that is estimated to be fastest.
    pub width: Option<u32>,
    /// Which of the plans that are left open by `width` to take.
    pub preference: Preference,
    /// Whether the work-items promise never to wait for one another, as those of parallel C++ do.
    pub is_unsequenced: bool,
    /// The formats of its images, and its samplers.
    pub images: images::Bindings,
}

/// A plan for each region, by how it differs from the one that is estimated to be fastest. A region that has
/// no such plan keeps that one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Preference {
    /// That one itself.
    #[default]
    Estimated,
    /// The best with more lanes.
    Wider,
    /// The best with fewer, which may be scalar code.
    Narrower,
    /// The best with as many, in another shape.
    Reshaped,
}

impl Variant {
    /// For whole groups of this size, with narrow ids and no images, at the fastest width.
    pub fn of_size(local_size: [u32; 3]) -> Variant {
        Variant { local_size, ..Variant::default() }
    }

    /// The work-items of a group.
    pub fn items(&self) -> u64 {
        self.local_size.iter().map(|&size| u64::from(size)).product()
    }
}

/// What a launch must know of a kernel's LDS, which is the start of its frame.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Lds {
    /// The bytes that its variables take. Local arguments follow.
    pub static_bytes: u64,
    /// Whether it has variables with no size, which start there too.
    pub has_dynamic: bool,
    /// The most that a group can have on the kernel's processor.
    pub limit: u64,
}
