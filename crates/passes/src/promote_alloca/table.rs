//! Turns an array that only ever holds constants into one table in constant memory.
//!
//! No byte is written by two stores, so it holds either its constant or nothing defined. A read may
//! see the constant in both cases, and the order of reads and writes does not matter.

use lanefold_llvm::{Builder, Value};

use super::limits::Limits;
use crate::analysis::private::{Access, AccessKind, PrivateArray, source_name};
use crate::analysis::references::may_name_symbol;
use crate::decision::Home;
use crate::rewrite::{private, symbols};

/// The stores must fill at least one in this many bytes, or the table would be mostly gaps.
const MIN_FILL: u64 = 2;

pub(super) struct ConstantTable<'m> {
    /// The stored constants with their offsets, ascending.
    entries: Vec<(u64, Value<'m>)>,
    space: u32,
}

impl<'m> ConstantTable<'m> {
    pub fn plan(array: &PrivateArray<'m>, limits: &Limits) -> Option<Self> {
        let space = limits.table_space()?;
        if array.accesses.iter().any(|it| it.kind == AccessKind::Atomic) {
            return None;
        }
        let writes = array.accesses.iter().filter(|access| access.writes());
        let mut entries = writes.map(entry).collect::<Option<Vec<_>>>()?;
        entries.sort_by_key(|&(offset, _)| offset);
        let (mut end, mut filled) = (0, 0);
        for &(offset, value) in &entries {
            if offset < end {
                return None;
            }
            end = offset.checked_add(value.ty().size())?;
            filled += value.ty().size();
        }
        (end <= array.size && filled * MIN_FILL >= array.size)
            .then_some(ConstantTable { entries, space })
    }

    pub fn apply(self, mut array: PrivateArray<'m>) -> Home {
        let slot = array.slots[0].0;
        let (module, function) = (slot.module(), slot.function());
        let gap = |bytes| (bytes > 0).then(|| module.int_type(8).array(bytes).zero());
        let (mut fields, mut end) = (Vec::new(), 0);
        for (offset, value) in self.entries {
            fields.extend(gap(offset - end).into_iter().chain([value]));
            end = offset + value.ty().size();
        }
        fields.extend(gap(array.size - end));
        let types: Vec<_> = fields.iter().map(|field| field.ty()).collect();
        let contents = module.struct_type(&types, true).const_aggregate(&fields);

        let name = format!("{}.{}", function.name(), source_name(slot));
        let table = symbols::define_constant(&name, contents, self.space);
        table.set_alignment(array.alignment);

        let stores = array.accesses.extract_if(.., |access| access.writes());
        stores.for_each(|store| store.inst.erase());
        private::relocate(&array, &Builder::before(slot), table.value());
        Home::ConstantMemory
    }
}

/// The offset and value of a store, if both are plain numbers.
fn entry<'m>(access: &Access<'m>) -> Option<(u64, Value<'m>)> {
    let value = (access.kind == AccessKind::Store).then(|| access.inst.operand(0))?;
    let is_number =
        value.is_constant() && !may_name_symbol(value) && value.ty().scalar().is_scalar();
    Some((u64::try_from(access.offset.constant()?).ok()?, value)).filter(|_| is_number)
}
