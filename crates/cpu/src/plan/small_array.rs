//! Tells the planner which interleaved private array an access is to, after the array has lost its identity in the frame.

use std::num::NonZeroU32;

use lanefold_llvm::Inst;

const METADATA: &str = "lanefold.small_array";

/// Where one lies.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct SmallArray {
    pub offset: u32,
    pub elements: u32,
    /// If each work-item of the group has a copy, in the frame: how many of those lie side by side. Otherwise each lane
    /// has one, in transient memory.
    pub copies: Option<NonZeroU32>,
}

impl SmallArray {
    /// No processor has more lanes in a register, and an array with more elements than lanes is cheaper to gather from.
    pub const MAX_ELEMENTS: u64 = 16;

    /// Marks a load or store of one whole element. LLVM drops the mark from what it merges.
    pub fn mark(self, access: Inst) {
        let module = access.module();
        let fields = [self.offset, self.elements, self.copies.map_or(0, NonZeroU32::get)]
            .map(|it| module.const_i64(it.into()).to_metadata());
        access.set_metadata(METADATA, Some(module.metadata_node(&fields)));
    }

    pub(super) fn accessed_by(access: Inst) -> Option<SmallArray> {
        let fields = access.metadata(METADATA)?;
        let field = |index| Some(fields.operand(index)?.as_constant()?.as_uint()? as u32);
        Some(SmallArray {
            offset: field(0)?,
            elements: field(1)?,
            copies: NonZeroU32::new(field(2)?),
        })
    }
}
