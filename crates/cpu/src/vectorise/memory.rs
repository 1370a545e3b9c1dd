//! Loads and stores of whole rows.
//!
//! A block that touches memory runs only when some lane is active, so an access to a uniform address
//! needs no mask.

use lanefold_ir::Patterns;
use lanefold_ir::edit::copy_with;
use lanefold_llvm::{Inst, IntPredicate, Opcode, Type, Value};

use super::{Vectoriser, transpose};
use crate::plan::{Access, Masking};

/// No processor has smaller pages.
const PAGE_BYTES: u64 = 4096;

/// Where the elements of a row lie, counted from its lowest address.
struct RowLayout {
    step: i64,
    count: u32,
    columns: u32,
}

impl RowLayout {
    fn length(&self) -> u32 {
        self.step.unsigned_abs() as u32 * (self.columns - 1) + self.count
    }

    /// Whether the row is an array of vectors that [`transpose`] can move.
    fn holds_quads(&self, element: Type) -> bool {
        self.step == i64::from(self.count) && transpose::suits(element, self.count, self.columns)
    }

    fn lowest_column(&self) -> u32 {
        if self.step < 0 { self.columns - 1 } else { 0 }
    }

    fn position(&self, column: u32, part: u32) -> u32 {
        column.abs_diff(self.lowest_column()) * self.step.unsigned_abs() as u32 + part
    }

    /// The column and part that a position belongs to, unless it lies in a gap.
    fn owner(&self, position: u32) -> Option<(u32, u32)> {
        let step = self.step.unsigned_abs() as u32;
        let part = position % step;
        (part < self.count).then(|| ((position / step).abs_diff(self.lowest_column()), part))
    }
}

/// Makes a new access as volatile as the one that it stands for.
pub(super) fn imitate(new: Inst, original: Inst, alignment: u64) {
    new.set_alignment(alignment);
    new.set_volatile(original.is_volatile());
}

impl<'m> Vectoriser<'_, 'm> {
    /// Returns the parts of a load, or none for a store.
    pub(super) fn access(
        &self,
        inst: Inst<'m>,
        access: Access,
        masking: Masking,
    ) -> Vec<Value<'m>> {
        let is_load = inst.opcode() == Opcode::Load;
        let scattered = || if is_load { self.gather(inst) } else { self.scatter(inst) };
        let rows = |step, masking| match is_load {
            true => self.load_rows(inst, step, masking),
            false => self.store_rows(inst, step, masking),
        };
        let planned = || match (access, masking) {
            (Access::Uniform, _) => self.access_one_address(inst),
            (Access::Strided(step), Masking::Test) => {
                let is_safe = match is_load {
                    true => self.rows_stay_in_their_pages(inst, step),
                    false => self.all(self.active()),
                };
                self.b.either(is_safe, || rows(step, Masking::Unmasked), scattered)
            }
            (Access::Strided(step), _) => rows(step, masking),
            (Access::Clustered, _) => self.load_clustered(inst),
            (Access::Selected(array), _) => self.access_by_selects(inst, array),
            (Access::Scattered, _) => scattered(),
        };
        let address = inst.address().expect("this is a load or store");
        match (self.validity(address), access) {
            (None, _) | (_, Access::Scattered | Access::Selected(_)) => planned(),
            (Some(holds), Access::Clustered) => match Access::of(inst, self.shape(address)) {
                Access::Strided(step) => {
                    self.b.either(holds, || rows(step, Masking::Blend), planned)
                }
                _ => planned(),
            },
            (Some(holds), _) => self.b.either(holds, planned, scattered),
        }
    }

    fn access_one_address(&self, inst: Inst<'m>) -> Vec<Value<'m>> {
        if inst.opcode() == Opcode::Load {
            let value = copy_with(&self.b, inst, |address| self.base(address, 0)).value();
            let scalars = self.b.scalars(value).into_iter();
            return scalars.map(|scalar| self.b.splat(scalar, self.tile.lanes())).collect();
        }
        let (value, address) = (inst.operand(0), inst.operand(1));
        let value = match self.shape(value).is_uniform() {
            true => self.base(value, 0),
            false => self.extract(&self.parts(value), value.ty(), self.some_active_lane()),
        };
        imitate(self.b.store(value, self.base(address, 0)), inst, inst.alignment());
        Vec::new()
    }

    /// The base of a row's address, or a harmless one if none of its lanes is active.
    pub(super) fn safe_base(&self, address: Value<'m>, row: u32) -> Value<'m> {
        self.unless_idle(self.base(address, row), address, row)
    }

    fn unless_idle(&self, pointer: Value<'m>, address: Value<'m>, row: u32) -> Value<'m> {
        match self.mask {
            Some(mask) if self.rows_of(self.shape(address)).len() > 1 => {
                let harmless = self.b.cast(Opcode::AddrSpaceCast, self.frame(), pointer.ty());
                self.b.select(self.any(self.row(mask, row)), pointer, harmless)
            }
            _ => pointer,
        }
    }

    fn layout(&self, access: Inst<'m>, step: i64) -> RowLayout {
        RowLayout { step, count: access.accessed_type().lanes().1, columns: self.tile.columns }
    }

    /// A row that shares its one page with an active lane cannot fault, so it may be read whole.
    fn rows_stay_in_their_pages(&self, load: Inst<'m>, step: i64) -> Value<'m> {
        let (address, layout, word) =
            (load.operand(0), self.layout(load, step), self.module.int_type(64));
        let room =
            PAGE_BYTES as i64 - i64::from(layout.length()) * load.ty().scalar().size() as i64;
        self.all_of(self.rows_of(self.shape(address)).map(|row| {
            let lowest = self.in_lane(address, row, layout.lowest_column());
            let start = self.b.freeze(self.b.cast(Opcode::PtrToInt, lowest, word));
            let offset = self.b.and(start, word.const_int(PAGE_BYTES as i64 - 1));
            self.b.icmp(IntPredicate::Sle, offset, word.const_int(room))
        }))
    }

    /// The mask of a row, spread over its memory.
    fn memory_mask(&self, mask: Value<'m>, row: u32, layout: &RowLayout) -> Value<'m> {
        let source = |position| {
            layout
                .owner(position)
                .map_or(self.tile.lanes(), |(column, _)| row * layout.columns + column)
        };
        self.b.shuffle(mask, mask.ty().zero(), (0..layout.length()).map(source))
    }

    fn load_rows(&self, load: Inst<'m>, step: i64, masking: Masking) -> Vec<Value<'m>> {
        let (address, element) = (load.operand(0), load.ty().scalar());
        let layout = self.layout(load, step);
        let (length, columns) = (layout.length(), layout.columns);
        let alignment = load.alignment().min(element.size());
        let mask = self.mask.filter(|_| masking == Masking::Native);
        // Pieces of equal length, of which the last overlaps rather than read past the last lane.
        let starts: Vec<_> = (0..length.div_ceil(columns))
            .map(|piece| (piece * columns).min(length - columns))
            .collect();
        let load_row = |row| {
            let lowest = self.in_lane(address, row, layout.lowest_column());
            let lowest =
                if mask.is_some() { lowest } else { self.unless_idle(lowest, address, row) };
            let wanted = mask.map(|mask| self.memory_mask(mask, row, &layout));
            let load_piece = |&start: &u32| {
                let (ty, at) = (
                    element.vector(columns),
                    self.b.advance(lowest, i64::from(start) * element.size() as i64),
                );
                let Some(wanted) = wanted else {
                    let piece = self.b.load(ty, at);
                    imitate(piece, load, alignment);
                    return piece.value();
                };
                let wanted = self.b.permute(wanted, start..start + columns);
                let piece = self.b.intrinsic("llvm.masked.load", ty, &[at, wanted, ty.zero()]);
                piece.param_attributes(0).set_number("align", alignment);
                piece.value()
            };
            self.concatenate(starts.iter().map(load_piece).collect())
        };
        let rows: Vec<_> = (0..self.tile.rows).map(load_row).collect();
        if layout.holds_quads(element) {
            return self.deinterleave(self.concatenate(rows));
        }
        let last = starts.len() as u32 - 1;
        let source = |position: u32| {
            if position < last * columns {
                position
            } else {
                position + (last + 1) * columns - length
            }
        };
        let part = |part| {
            let pick = |&row: &Value<'m>| {
                self.b
                    .permute(row, (0..columns).map(|column| source(layout.position(column, part))))
            };
            self.concatenate(rows.iter().map(pick).collect())
        };
        (0..layout.count).map(part).collect()
    }

    fn store_rows(&self, store: Inst<'m>, step: i64, masking: Masking) -> Vec<Value<'m>> {
        let (parts, address) = (self.parts(store.operand(0)), store.operand(1));
        let layout = self.layout(store, step);
        let alignment = store.alignment().min(store.accessed_type().scalar().size());
        for row in 0..self.tile.rows {
            let pieces: Vec<_> = parts.iter().map(|&part| self.row(part, row)).collect();
            let source = |position| {
                layout.owner(position).map_or(0, |(column, part)| part * layout.columns + column)
            };
            let data = match layout.holds_quads(store.accessed_type().scalar()) {
                true => self.interleave(&pieces),
                false => self.b.permute(self.concatenate(pieces), (0..layout.length()).map(source)),
            };
            let lowest = self.in_lane(address, row, layout.lowest_column());
            let store_all = |data, at| imitate(self.b.store(data, at), store, alignment);
            if masking == Masking::Unmasked {
                store_all(data, lowest);
                continue;
            }
            let mask = self.active();
            let wanted = self.memory_mask(mask, row, &layout);
            if masking == Masking::Blend {
                let at = self.unless_idle(lowest, address, row);
                let old = self.b.load(data.ty(), at);
                old.set_alignment(alignment);
                store_all(self.b.select(wanted, data, old.value()), at);
                continue;
            }
            let store_some = || self.store_under_mask(data, lowest, wanted, alignment);
            if self.cpu.has_masks {
                store_some();
            } else {
                // Masked stores are microcoded on many of these processors, and most rows are full.
                self.b.when(self.all(self.row(mask, row)), || store_all(data, lowest), store_some);
            }
        }
        Vec::new()
    }

    pub(super) fn store_masked(
        &self,
        data: Value<'m>,
        at: Value<'m>,
        mask: Value<'m>,
        alignment: u64,
    ) {
        let call =
            self.b.intrinsic("llvm.masked.store", self.module.void_type(), &[data, at, mask]);
        call.param_attributes(1).set_number("align", alignment);
    }

    /// Where masked stores are slow, a tile of several registers skips those with nothing to store.
    fn store_under_mask(
        &self,
        data: Value<'m>,
        start: Value<'m>,
        wanted: Value<'m>,
        alignment: u64,
    ) {
        let (element, length) = data.ty().lanes();
        let skips = !self.cpu.has_masks && self.tile.lanes() > self.cpu.lanes();
        let step = if skips { length / self.tile.columns * self.cpu.lanes() } else { length };
        for first in (0..length).step_by(step as usize) {
            let [data, wanted] =
                [data, wanted].map(|all| self.b.permute(all, first..length.min(first + step)));
            let at = self.b.advance(start, i64::from(first) * element.size() as i64);
            let store = || self.store_masked(data, at, wanted, alignment);
            if skips { self.b.when(self.any(wanted), store, || {}) } else { store() }
        }
    }
}
