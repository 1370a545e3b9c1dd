//! Loads and stores of whole rows.
//!
//! A block that touches memory runs only when some lane is active, so an access to a uniform address
//! needs no mask. Neither does the frame: no other thread uses it and it has margins, so inactive
//! lanes may read what is there and write it back.

use lanefold_abi::group::FRAME_MARGIN;
use lanefold_ir::Patterns;
use lanefold_ir::edit::copy_with;
use lanefold_ir::space::LOCAL;
use lanefold_llvm::{Inst, IntPredicate, Opcode, Type, Value};

use super::{Vectoriser, quads};
use crate::analysis::Shape;

/// A row is loaded whole if at least one in this many of its elements is wanted.
const MAX_SPARSENESS: u64 = 4;

/// No processor has smaller pages.
const PAGE_BYTES: u64 = 4096;

/// How a load or store reaches memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Access {
    /// All lanes use one address.
    Single,
    /// A row's lanes lie this many elements apart, near enough for vector accesses and a shuffle.
    Row(i64),
    /// Each lane is on its own.
    Scattered,
}

impl Access {
    /// The way that a plain access takes, provided that the guard of its address holds.
    pub fn of(inst: Inst, address: Shape) -> Access {
        let Some(linear) = address.linear() else { return Access::Scattered };
        if linear.stride == 0 && !linear.per_row {
            return Access::Single;
        }
        let (element, count) = inst.accessed_type().lanes();
        let size = element.size() as i64;
        let (step, count) = (linear.stride / size, u64::from(count));
        let fits = match inst.opcode() {
            Opcode::Store => step.unsigned_abs() == count,
            _ => (count..=count * MAX_SPARSENESS).contains(&step.unsigned_abs()),
        };
        if fits && linear.stride % size == 0 { Access::Row(step) } else { Access::Scattered }
    }
}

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

    /// Whether the row is an array of vectors that [`quads`] can move.
    fn holds_quads(&self, element: Type) -> bool {
        self.step == i64::from(self.count) && quads::suit(element, self.count, self.columns)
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

impl<'m> Vectoriser<'_, 'm> {
    /// The parts of a load that varies.
    pub(super) fn load(&self, load: Inst<'m>) -> Vec<Value<'m>> {
        let address = load.operand(0);
        let direct = || match Access::of(load, self.shape(address)) {
            Access::Row(step) if self.cannot_mask(load, step) => {
                let plainly = || self.load_rows(load, step, None);
                self.b.either(self.rows_stay_in_their_pages(load, step), plainly, || {
                    self.gather(load)
                })
            }
            Access::Row(step) => self.load_rows(load, step, self.mask),
            Access::Single => {
                let value = copy_with(&self.b, load, |address| self.base(address, 0)).value();
                self.b
                    .scalars(value)
                    .into_iter()
                    .map(|scalar| self.b.splat(scalar, self.tile.lanes()))
                    .collect()
            }
            Access::Scattered => self.gather(load),
        };
        self.guarded(load, direct)
    }

    pub(super) fn store(&self, store: Inst<'m>) {
        let (value, address) = (store.operand(0), store.operand(1));
        let direct = || {
            match Access::of(store, self.shape(address)) {
                Access::Row(step) if self.cannot_mask(store, step) => {
                    let plainly = || self.store_rows(store, step, None);
                    self.b.when(self.all(self.active()), plainly, || self.scatter(store));
                }
                Access::Row(step) => self.store_rows(store, step, self.mask),
                Access::Single => {
                    let value = match self.shape(value).is_uniform() {
                        true => self.base(value, 0),
                        false => {
                            self.extract(&self.parts(value), value.ty(), self.some_active_lane())
                        }
                    };
                    self.b.store(value, self.base(address, 0)).set_alignment(store.alignment());
                }
                Access::Scattered => self.scatter(store),
            }
            Vec::new()
        };
        self.guarded(store, direct);
    }

    /// Emits `direct`, behind the guard of the address if it relies on that.
    fn guarded(&self, access: Inst<'m>, direct: impl FnOnce() -> Vec<Value<'m>>) -> Vec<Value<'m>> {
        let address = access.address().expect("this is a load or store");
        match self.validity(address) {
            Some(valid) if Access::of(access, self.shape(address)) != Access::Scattered => {
                self.b.either(valid, direct, || match access.opcode() {
                    Opcode::Load => self.gather(access),
                    _ => {
                        self.scatter(access);
                        Vec::new()
                    }
                })
            }
            _ => direct(),
        }
    }

    /// The base of a row's address, or a harmless one if none of its lanes is active.
    pub(super) fn safe_base(&self, address: Value<'m>, row: u32) -> Value<'m> {
        self.unless_idle(self.base(address, row), address, row)
    }

    fn unless_idle(&self, pointer: Value<'m>, address: Value<'m>, row: u32) -> Value<'m> {
        match self.mask {
            Some(mask) if self.rows_of(self.shape(address)).len() > 1 => {
                let harmless = self.b.cast(Opcode::AddrSpaceCast, self.frame, pointer.ty());
                self.b.select(self.any(self.row(mask, row)), pointer, harmless)
            }
            _ => pointer,
        }
    }

    fn layout(&self, access: Inst<'m>, step: i64) -> RowLayout {
        RowLayout { step, count: access.accessed_type().lanes().1, columns: self.tile.columns }
    }

    /// Whether inactive lanes may touch the memory of a row that has an active one.
    fn is_forgiving(&self, access: Inst<'m>, layout: &RowLayout) -> bool {
        let bytes = u64::from(layout.length()) * access.accessed_type().lanes().0.size();
        access.address().is_some_and(|address| address.ty().address_space() == Some(LOCAL))
            && bytes <= FRAME_MARGIN
    }

    /// Whether the access needs a mask that the processor would apply by a branch for each element.
    fn cannot_mask(&self, access: Inst<'m>, step: i64) -> bool {
        self.mask.is_some()
            && access.accessed_type().lanes().0.size() < self.simd.least_masked_bytes()
            && !self.is_forgiving(access, &self.layout(access, step))
    }

    /// A row that shares its one page with an active lane cannot fault, so it may be read whole.
    fn rows_stay_in_their_pages(&self, load: Inst<'m>, step: i64) -> Value<'m> {
        let (address, layout, word) =
            (load.operand(0), self.layout(load, step), self.module.int_type(64));
        let room =
            PAGE_BYTES as i64 - i64::from(layout.length()) * load.ty().lanes().0.size() as i64;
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

    fn load_rows(&self, load: Inst<'m>, step: i64, mask: Option<Value<'m>>) -> Vec<Value<'m>> {
        let (address, element) = (load.operand(0), load.ty().lanes().0);
        let layout = self.layout(load, step);
        let (length, columns) = (layout.length(), layout.columns);
        let alignment = load.alignment().min(element.size());
        let mask = mask.filter(|_| !self.is_forgiving(load, &layout));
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
                    piece.set_alignment(alignment);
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

    fn store_rows(&self, store: Inst<'m>, step: i64, mask: Option<Value<'m>>) {
        let (parts, address) = (self.parts(store.operand(0)), store.operand(1));
        let layout = self.layout(store, step);
        let alignment = store.alignment().min(store.accessed_type().lanes().0.size());
        for row in 0..self.tile.rows {
            let pieces: Vec<_> = parts.iter().map(|&part| self.row(part, row)).collect();
            let source = |position| {
                layout.owner(position).map_or(0, |(column, part)| part * layout.columns + column)
            };
            let data = match layout.holds_quads(store.accessed_type().lanes().0) {
                true => self.interleave(&pieces),
                false => self.b.permute(self.concatenate(pieces), (0..layout.length()).map(source)),
            };
            let lowest = self.in_lane(address, row, layout.lowest_column());
            let store_all = |data, at| self.b.store(data, at).set_alignment(alignment);
            let Some(mask) = mask else {
                store_all(data, lowest);
                continue;
            };
            let wanted = self.memory_mask(mask, row, &layout);
            if self.is_forgiving(store, &layout) {
                let at = self.unless_idle(lowest, address, row);
                let old = self.b.load(data.ty(), at);
                old.set_alignment(alignment);
                store_all(self.b.select(wanted, data, old.value()), at);
                continue;
            }
            let store_some = || self.store_under_mask(data, lowest, wanted, alignment);
            if self.simd.has_masks {
                store_some();
            } else {
                // Masked stores are microcoded on many of these processors, and most rows are full.
                self.b.when(self.all(self.row(mask, row)), || store_all(data, lowest), store_some);
            }
        }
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
        let skips = !self.simd.has_masks && self.tile.lanes() > self.simd.lanes();
        let step = if skips { length / self.tile.columns * self.simd.lanes() } else { length };
        for first in (0..length).step_by(step as usize) {
            let [data, wanted] =
                [data, wanted].map(|all| self.b.permute(all, first..length.min(first + step)));
            let at = self.b.advance(start, i64::from(first) * element.size() as i64);
            let store = || {
                let call = self.b.intrinsic(
                    "llvm.masked.store",
                    self.module.void_type(),
                    &[data, at, wanted],
                );
                call.param_attributes(1).set_number("align", alignment);
            };
            if skips { self.b.when(self.any(wanted), store, || {}) } else { store() }
        }
    }
}
