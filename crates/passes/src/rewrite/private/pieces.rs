//! Cuts a load or store into one for each word.

use lanefold_llvm::{Builder, Opcode, Type, Value};

use crate::analysis::private::{Access, Leaf, Offset, leaves};

/// Replaces an access with several of type `word` or smaller. Returns whether there was need.
pub(super) fn cut<'m>(access: &Access<'m>, word: Type<'m>) -> bool {
    let (inst, ty) = (access.inst, access.inst.accessed_type());
    if !ty.is_aggregate() && piece_type(ty, access.offset.alignment(), word) == ty {
        return false;
    }
    let builder = Builder::before(inst);
    let place = AlignedPointer { pointer: access.pointer(), alignment: inst.alignment() };
    let pieces_of = |leaf: &Leaf<'m>| {
        let alignment = Offset::exactly(leaf.offset as i64).alignment();
        let piece = piece_type(leaf.ty, alignment.min(access.offset.alignment()), word);
        let offsets = leaf.offset..leaf.offset + leaf.ty.store_size();
        (piece, offsets.step_by(piece.store_size() as usize))
    };
    if inst.opcode() == Opcode::Load {
        let mut values = leaves(ty).map(|leaf| {
            let (piece, offsets) = pieces_of(&leaf);
            let pieces: Vec<_> =
                offsets.map(|at| place.at(&builder, at).load(&builder, piece)).collect();
            join(&builder, &pieces, leaf.ty)
        });
        inst.replace_with(assemble(&builder, ty, &mut values));
    } else {
        let mut values = Vec::new();
        disassemble(&builder, inst.operand(0), &mut values);
        for (leaf, value) in leaves(ty).zip(values) {
            let (piece, offsets) = pieces_of(&leaf);
            for (at, value) in offsets.zip(split(&builder, value, piece)) {
                place.at(&builder, at).store(&builder, value);
            }
        }
        inst.erase();
    }
    true
}

/// The type in which a scalar or vector at an offset of this alignment is moved.
fn piece_type<'m>(ty: Type<'m>, alignment: u64, word: Type<'m>) -> Type<'m> {
    let bytes = alignment.min(1 << ty.store_size().trailing_zeros());
    if (ty == word && alignment >= word.size()) || ty.store_size() == bytes.min(word.size()) {
        ty
    } else {
        word_of_at_most(bytes, word)
    }
}

/// `word`, or a smaller integer if that has more than `bytes`.
pub(super) fn word_of_at_most(bytes: u64, word: Type<'_>) -> Type<'_> {
    if bytes >= word.size() { word } else { word.module().int_type(8 * bytes as u32) }
}

/// A pointer with its promised alignment.
#[derive(Clone, Copy)]
pub(super) struct AlignedPointer<'m> {
    pub pointer: Value<'m>,
    pub alignment: u64,
}

impl<'m> AlignedPointer<'m> {
    /// The place some bytes on, within the same object.
    pub fn at(self, builder: &Builder<'m>, bytes: u64) -> Self {
        let module = builder.module();
        match bytes {
            0 => self,
            _ => AlignedPointer {
                pointer: builder.element_within(
                    module.int_type(8),
                    self.pointer,
                    module.const_i32(bytes as i64),
                ),
                alignment: self.alignment.min(1 << bytes.trailing_zeros()),
            },
        }
    }

    /// The element of an array of `ty` that starts here.
    pub fn element(self, builder: &Builder<'m>, ty: Type<'m>, index: Value<'m>) -> Self {
        let pointer = builder.element_within(ty, self.pointer, index);
        AlignedPointer { pointer, alignment: self.alignment.min(ty.size()) }
    }

    pub fn load(self, builder: &Builder<'m>, ty: Type<'m>) -> Value<'m> {
        let load = builder.load(ty, self.pointer);
        load.set_alignment(self.alignment);
        load.value()
    }

    pub fn store(self, builder: &Builder<'m>, value: Value<'m>) {
        builder.store(value, self.pointer).set_alignment(self.alignment);
    }
}

/// The same bits as a scalar or vector of another type. Either may hold pointers.
pub(crate) fn reinterpret<'m>(builder: &Builder<'m>, value: Value<'m>, ty: Type<'m>) -> Value<'m> {
    if value.ty() == ty {
        return value;
    }
    // Poison in one lane would spread to the lanes that share a wider element with it.
    let merges_lanes = value.ty().lanes().1 > ty.lanes().1;
    let value = if merges_lanes { builder.freeze(value) } else { value };
    let bits = builder.cast(Opcode::PtrToInt, value, without_pointers(value.ty()));
    builder.cast(Opcode::IntToPtr, builder.bitcast(bits, without_pointers(ty)), ty)
}

fn without_pointers(ty: Type<'_>) -> Type<'_> {
    match ty.scalar().address_space() {
        Some(_) => ty.with_scalar(ty.module().int_type(ty.scalar().bits() as u32)),
        None => ty,
    }
}

fn split<'m>(builder: &Builder<'m>, value: Value<'m>, piece: Type<'m>) -> Vec<Value<'m>> {
    if value.ty() == piece {
        return vec![value];
    }
    let count = value.ty().store_size() / piece.store_size();
    let vector = reinterpret(builder, value, piece.vector(count as u32));
    let lane = |index| builder.extract_element(vector, builder.module().const_i32(index as i64));
    (0..count).map(lane).collect()
}

fn join<'m>(builder: &Builder<'m>, pieces: &[Value<'m>], ty: Type<'m>) -> Value<'m> {
    if pieces[0].ty() == ty {
        return pieces[0];
    }
    let mut vector = pieces[0].ty().vector(pieces.len() as u32).poison();
    for (&piece, index) in pieces.iter().zip(0..) {
        vector = builder.insert_element(vector, piece, builder.module().const_i32(index));
    }
    reinterpret(builder, vector, ty)
}

/// The members of an array or struct that take any room, with their indices.
fn members(ty: Type<'_>) -> Vec<(u32, Type<'_>)> {
    let all = if ty.size() == 0 { Vec::new() } else { ty.members() };
    (0..).zip(all).filter(|(_, member)| member.size() > 0).collect()
}

/// Builds a value from those of its leaves.
fn assemble<'m>(
    builder: &Builder<'m>,
    ty: Type<'m>,
    leaves: &mut impl Iterator<Item = Value<'m>>,
) -> Value<'m> {
    if !ty.is_aggregate() {
        return leaves.next().unwrap_or(ty.undef());
    }
    members(ty).into_iter().fold(ty.undef(), |whole, (index, member)| {
        builder.insert_value(whole, assemble(builder, member, leaves), index)
    })
}

/// Takes a value apart into those of its leaves.
fn disassemble<'m>(builder: &Builder<'m>, value: Value<'m>, leaves: &mut Vec<Value<'m>>) {
    if !value.ty().is_aggregate() {
        return leaves.push(value);
    }
    for (index, _) in members(value.ty()) {
        disassemble(builder, builder.extract_value(value, index), leaves);
    }
}
