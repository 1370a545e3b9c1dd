//! Small patterns of IR that several stages build.

use lanefold_llvm::{Block, Builder, IntPredicate, Type, Value};

/// How much likelier the expected side of a branch is taken to be.
const EXPECTED_ODDS: i64 = 32;

/// What a [`Builder`] can do beyond single instructions.
pub trait Patterns<'m> {
    /// A new block of the function being built.
    fn new_block(&self) -> Block<'m>;

    /// A stack slot in the entry block, from which it can be promoted to a register.
    fn variable(&self, ty: Type<'m>) -> Value<'m>;

    /// Loads a value.
    fn read(&self, ty: Type<'m>, address: Value<'m>) -> Value<'m>;

    /// Adds a constant number of bytes to a pointer.
    fn advance(&self, base: Value<'m>, bytes: i64) -> Value<'m>;

    /// The address of element `index`, an `i32` that is not negative, of an array at `base`.
    fn element(&self, base: Value<'m>, index: Value<'m>, size: u64) -> Value<'m>;

    /// A branch whose first target is the usual one.
    fn expect(&self, condition: Value<'m>, usual: Block<'m>, rare: Block<'m>);

    /// Runs `usual` if the condition holds and `rare` if not, and merges the values that they yield.
    fn either(
        &self,
        condition: Value<'m>,
        usual: impl FnOnce() -> Vec<Value<'m>>,
        rare: impl FnOnce() -> Vec<Value<'m>>,
    ) -> Vec<Value<'m>>;

    /// Runs `body` for `start`, `start + step` and so on, at least once and while below `end`.
    fn count(&self, start: Value<'m>, end: Value<'m>, step: u32, body: impl FnOnce(Value<'m>));

    /// Takes a value apart into its [leaves].
    fn scalars(&self, value: Value<'m>) -> Vec<Value<'m>>;

    /// Puts a value together from its [leaves].
    fn assemble(&self, ty: Type<'m>, scalars: &mut dyn Iterator<Item = Value<'m>>) -> Value<'m>;

    /// [`Patterns::either`] for sides that yield nothing.
    fn when(&self, condition: Value<'m>, usual: impl FnOnce(), rare: impl FnOnce()) {
        fn yielding_nothing<T>(side: impl FnOnce()) -> Vec<T> {
            side();
            Vec::new()
        }
        self.either(condition, || yielding_nothing(usual), || yielding_nothing(rare));
    }
}

impl<'m> Patterns<'m> for Builder<'m> {
    fn new_block(&self) -> Block<'m> {
        self.block().function().append_block("")
    }

    fn variable(&self, ty: Type<'m>) -> Value<'m> {
        // Entry blocks are made by `start_function`, so this one is finished.
        Builder::before(self.block().function().entry().terminator()).alloca(ty).value()
    }

    fn read(&self, ty: Type<'m>, address: Value<'m>) -> Value<'m> {
        self.load(ty, address).value()
    }

    fn advance(&self, base: Value<'m>, bytes: i64) -> Value<'m> {
        if bytes == 0 { base } else { self.offset(base, self.module().const_i64(bytes)) }
    }

    fn element(&self, base: Value<'m>, index: Value<'m>, size: u64) -> Value<'m> {
        let [byte, wide] = [8, 64].map(|bits| self.module().int_type(bits));
        self.gep(byte.array(size), base, &[self.resize(index, wide, false)])
    }

    fn expect(&self, condition: Value<'m>, usual: Block<'m>, rare: Block<'m>) {
        self.branch(condition, usual, rare).set_odds(EXPECTED_ODDS);
    }

    fn either(
        &self,
        condition: Value<'m>,
        usual: impl FnOnce() -> Vec<Value<'m>>,
        rare: impl FnOnce() -> Vec<Value<'m>>,
    ) -> Vec<Value<'m>> {
        let [usual_start, rare_start, join] = [(); 3].map(|()| self.new_block());
        self.expect(condition, usual_start, rare_start);
        self.move_to_end(usual_start);
        let (usual_values, usual_end) = (usual(), self.jump(join).block());
        self.move_to_end(rare_start);
        let (rare_values, rare_end) = (rare(), self.jump(join).block());
        self.move_to_end(join);
        let merge = |(usual, rare): (Value<'m>, Value<'m>)| {
            let phi = self.phi(usual.ty());
            phi.add_incoming(usual, usual_end);
            phi.add_incoming(rare, rare_end);
            phi.value()
        };
        usual_values.into_iter().zip(rare_values).map(merge).collect()
    }

    fn count(&self, start: Value<'m>, end: Value<'m>, step: u32, body: impl FnOnce(Value<'m>)) {
        let bounds = start.as_int().zip(end.as_int());
        if bounds.is_some_and(|(start, end)| start + i64::from(step) >= end) {
            return body(start);
        }
        let (header, exit) = (self.new_block(), self.new_block());
        let before = self.jump(header).block();
        self.move_to_end(header);
        let counter = self.phi(start.ty());
        body(counter.value());
        let next = self.add(counter.value(), start.ty().const_int(step.into()));
        let latch = self.branch(self.icmp(IntPredicate::Ult, next, end), header, exit).block();
        counter.add_incoming(start, before);
        counter.add_incoming(next, latch);
        self.move_to_end(exit);
    }

    fn scalars(&self, value: Value<'m>) -> Vec<Value<'m>> {
        if value.ty().is_scalar() {
            return vec![value];
        }
        let indices = 0..value.ty().members().len() as u32;
        indices.flat_map(|at| self.scalars(self.extract_member(value, at))).collect()
    }

    fn assemble(&self, ty: Type<'m>, scalars: &mut dyn Iterator<Item = Value<'m>>) -> Value<'m> {
        if ty.is_scalar() {
            return scalars.next().expect("there is a scalar for each leaf");
        }
        ty.members().into_iter().zip(0u32..).fold(ty.poison(), |whole, (member, at)| {
            self.insert_member(whole, self.assemble(member, scalars), at)
        })
    }
}

/// The scalars that a type consists of.
pub fn leaves(ty: Type<'_>) -> Vec<Type<'_>> {
    if ty.is_scalar() { vec![ty] } else { ty.members().into_iter().flat_map(leaves).collect() }
}

/// The type in which to store a scalar or a vector. Integers such as `i1` get whole bytes, since vectors of
/// them are packed bit by bit, and would not lie as arrays do.
pub fn padded(ty: Type<'_>) -> Type<'_> {
    let (scalar, lanes) = ty.lanes();
    if scalar.int_bits().is_none() {
        return ty;
    }
    let bytes = ty.module().int_type(8 * scalar.size() as u32);
    if ty.is_scalar() { bytes } else { bytes.vector(lanes) }
}
