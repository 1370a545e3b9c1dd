//! Moves short vectors of bytes or half words as whole words.
//!
//! ```text
//! uchar4 pixel = in[i];    =>    uchar4 pixel = as_uchar4(((uint*)in)[i]);
//! ```
//!
//! Across lanes, the components then come apart by shifts. As bytes they would need shuffles that
//! cross the halves of a register, and a gather would need them for every lane.

use lanefold_llvm::{Builder, Function, Inst, Opcode, Type};

const WORD_BITS: u64 = 32;

pub fn pack_narrow_vectors(region: Function) {
    for access in region.insts().into_iter().filter(|inst| inst.is_plain_access()) {
        let Some(words) = words_for(access.accessed_type()) else { continue };
        let b = Builder::before(access);
        if access.opcode() == Opcode::Load {
            let load = b.load(words, access.operand(0));
            load.set_alignment(access.alignment());
            access.replace_with(b.bitcast(load.value(), access.ty()));
        } else {
            store_as(access, words, &b);
        }
    }
}

/// A component that is poison, such as the padding of a `uchar3`, must not spoil the others.
fn store_as<'m>(store: Inst<'m>, words: Type<'m>, b: &Builder<'m>) {
    store.set_operand(0, b.bitcast(b.freeze(store.operand(0)), words));
}

fn words_for(ty: Type<'_>) -> Option<Type<'_>> {
    let (element, count) = ty.lanes();
    if count < 2 || !matches!(element.bits(), 8 | 16) {
        return None;
    }
    match ty.bits() {
        bits @ (16 | WORD_BITS) => Some(ty.module().int_type(bits as u32)),
        bits if bits.is_multiple_of(WORD_BITS) => {
            Some(ty.module().int_type(WORD_BITS as u32).vector((bits / WORD_BITS) as u32))
        }
        _ => None,
    }
}
