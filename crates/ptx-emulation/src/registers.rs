//! The registers that a function's PTX can name. Those that it declares, and the carry flag, last from one `asm`
//! statement to the next.

use lanefold_llvm::{Block, Builder, Function, Opcode, Type, Value};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub enum Register<'m> {
    /// An input that nothing writes. It keeps what is known of a constant or a pointer.
    Fixed(Value<'m>),
    Slot {
        address: Value<'m>,
        ty: Type<'m>,
    },
}

impl<'m> Register<'m> {
    /// A new slot that holds `first`.
    pub fn holding(b: &Builder<'m>, first: Value<'m>) -> Self {
        let address = Builder::at_start(b.block().function()).alloca(first.ty()).value();
        b.store(first, address);
        Register::Slot { address, ty: first.ty() }
    }

    pub fn read(self, b: &Builder<'m>) -> Value<'m> {
        match self {
            Register::Fixed(value) => value,
            Register::Slot { address, ty } => b.load(ty, address).value(),
        }
    }

    /// Returns `None` if it cannot be written.
    pub fn write(self, b: &Builder<'m>, value: Value<'m>, is_signed: bool) -> Option<()> {
        let Register::Slot { address, ty } = self else { return None };
        b.store(reinterpret(b, value, ty, is_signed), address);
        Some(())
    }
}

pub struct Registers<'m> {
    /// The operands of the current statement.
    pub arguments: Vec<Register<'m>>,
    /// Its labels.
    pub labels: FxHashMap<String, Block<'m>>,
    pub carry: Register<'m>,
    /// What has been declared, from the outermost braces in.
    scopes: Vec<FxHashMap<String, Register<'m>>>,
}

impl<'m> Registers<'m> {
    pub fn new(function: Function<'m>) -> Self {
        Registers {
            arguments: Vec::new(),
            labels: FxHashMap::default(),
            carry: Register::holding(
                &Builder::at_start(function),
                function.module().const_bool(false),
            ),
            scopes: vec![FxHashMap::default()],
        }
    }

    pub fn open_scope(&mut self) {
        self.scopes.push(FxHashMap::default());
    }

    pub fn close_scope(&mut self) {
        self.scopes.truncate((self.scopes.len() - 1).max(1));
    }

    pub fn declare(&mut self, name: &str, register: Register<'m>) {
        self.scopes.last_mut().expect("the outermost stays").insert(name.into(), register);
    }

    pub fn named(&self, name: &str) -> Option<Register<'m>> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name).copied())
    }
}

/// The bits of a value as another type. A register may be wider than the type that an instruction gives it.
pub fn reinterpret<'m>(
    b: &Builder<'m>,
    value: Value<'m>,
    to: Type<'m>,
    is_signed: bool,
) -> Value<'m> {
    if value.ty() == to {
        return value;
    }
    let integer = |ty: Type| b.module().int_type(ty.bits() as u32);
    let cast = |ty: Type, of_pointer| ty.address_space().map_or(Opcode::BitCast, |_| of_pointer);
    let bits = b.cast(cast(value.ty(), Opcode::PtrToInt), value, integer(value.ty()));
    let is_signed = is_signed && value.ty().bits() > 1;
    b.cast(cast(to, Opcode::IntToPtr), b.resize(bits, integer(to), is_signed), to)
}
