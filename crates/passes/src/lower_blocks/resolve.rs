//! Rewrites the consumers of blocks within one function.
//!
//! Where origins meet in phis and selects, each part of the block that a consumer needs gets phis
//! and selects of its own. One such part is a *tag* that numbers the shapes, and a call branches on
//! it to one copy of itself for each shape.

use indexmap::{IndexMap, IndexSet};
use lanefold_llvm::{Builder, Inst, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use super::built_in::Declarations;
use super::calls::{self, fit};
use super::origin::{BlockOrigin, BlockShape, source_of};
use super::specialize::Specializations;
use super::uses::{Consumer, Purpose};
use crate::analysis::phi_web::PhiWeb;
use crate::rewrite::web_clone::{WebCloner, erase_unused};

pub struct Resolver<'a, 'm> {
    declarations: &'a mut Declarations<'m>,
    specializations: &'a mut Specializations<'m>,
    /// The shapes by tag. The empty one is 0.
    tags: IndexSet<BlockShape<'m>>,
    cloners: FxHashMap<(BlockPart, Type<'m>), WebCloner<'m>>,
    /// What computed the blocks that have been resolved.
    maybe_dead: Vec<Inst<'m>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum BlockPart {
    Tag,
    Function,
    Size,
    Alignment,
    Context,
}

/// A block with all its origins.
struct Traced<'m> {
    block: Value<'m>,
    origins: Vec<BlockOrigin<'m>>,
}

impl<'a, 'm> Resolver<'a, 'm> {
    pub fn new(
        declarations: &'a mut Declarations<'m>,
        specializations: &'a mut Specializations<'m>,
    ) -> Self {
        let (tags, cloners) = (IndexSet::from([BlockShape::Empty]), FxHashMap::default());
        Resolver { declarations, specializations, tags, cloners, maybe_dead: Vec::new() }
    }

    /// Rewrites a consumer, or leaves it and says why. A call of a block that can only be empty
    /// becomes a trap if `may_be_dead` holds for it.
    pub fn resolve(
        &mut self,
        consumer: Consumer<'m>,
        may_be_dead: impl FnOnce(Inst<'m>) -> bool,
    ) -> Result<(), String> {
        let Consumer { inst, operand, purpose } = consumer;
        let web = PhiWeb::behind([consumer.block()], source_of);
        let traced = Traced { block: consumer.block(), origins: BlockOrigin::all_in(&web)? };
        let word = inst.module().int_type(32);
        let is_empty = traced.origins.iter().all(|origin| origin.shape == BlockShape::Empty);
        match purpose {
            Purpose::Call | Purpose::BuiltIn(_) if is_empty => {
                if !may_be_dead(inst) {
                    return Err("it is null or undefined".into());
                }
                calls::trap(inst);
            }
            Purpose::Context => {
                inst.replace_with(self.part(&traced, BlockPart::Context, inst.ty(), inst))
            }
            Purpose::Address => {
                inst.replace_with(self.part(&traced, BlockPart::Function, inst.ty(), inst))
            }
            Purpose::NullTest => {
                let tag = self.part(&traced, BlockPart::Tag, word, inst);
                inst.replace_with(Builder::before(inst).icmp(inst.predicate(), tag, word.zero()));
            }
            Purpose::Call => {
                for (call, origin) in self.dispatch(inst, &traced, false) {
                    let function = origin.shape.function().expect("empty blocks are left out");
                    call.set_called_operand(function.value());
                }
            }
            Purpose::BuiltIn(built_in) => {
                for (call, origin) in self.dispatch(inst, &traced, false) {
                    let function = origin.shape.function().expect("empty blocks are left out");
                    let [context, size, alignment] = self.context(&traced, origin, call);
                    let parts = [function.value(), context, size, alignment];
                    let local_sizes = call.args().split_off(operand + 1);
                    let rest = parts.into_iter().chain(local_sizes);
                    built_in.rewrite(call, operand, rest, self.declarations);
                }
            }
            Purpose::Argument(callee) => {
                for (call, origin) in self.dispatch(inst, &traced, true) {
                    let context = self.context(&traced, origin, call);
                    self.specializations.redirect(call, callee, operand, origin, context);
                }
            }
        }
        let is_constant_load = |leaf: &Inst| leaf.opcode() == Opcode::Load && !leaf.is_volatile();
        self.maybe_dead
            .extend(web.leaves.iter().filter_map(|it| it.as_inst()).filter(is_constant_load));
        self.maybe_dead.extend(web.steps);
        Ok(())
    }

    /// Erases what no longer serves: the resolved blocks, and whichever of `others` are unused.
    pub fn finish(mut self, others: impl IntoIterator<Item = Inst<'m>>) {
        self.maybe_dead.extend(others);
        erase_unused(&self.maybe_dead);
    }

    /// Gives each shape a call of its own.
    fn dispatch(
        &mut self,
        call: Inst<'m>,
        traced: &Traced<'m>,
        with_empty: bool,
    ) -> Vec<(Inst<'m>, BlockOrigin<'m>)> {
        let mut shapes: IndexMap<_, _> = traced.origins.iter().map(|&it| (it.shape, it)).collect();
        if !with_empty {
            shapes.shift_remove(&BlockShape::Empty);
        } else if shapes.is_empty() {
            shapes.insert(BlockShape::Empty, BlockOrigin { shape: BlockShape::Empty, bind: None });
        }
        let calls = if shapes.len() == 1 {
            vec![call]
        } else {
            let cases: Vec<_> =
                shapes.keys().map(|&it| self.tags.insert_full(it).0 as i64).collect();
            let tag = self.part(traced, BlockPart::Tag, call.module().int_type(32), call);
            calls::fan_out(call, tag, &cases)
        };
        calls.into_iter().zip(shapes.into_values()).collect()
    }

    /// The context's address, size and alignment, in a call for blocks shaped like `origin`.
    fn context(
        &mut self,
        traced: &Traced<'m>,
        origin: BlockOrigin<'m>,
        call: Inst<'m>,
    ) -> [Value<'m>; 3] {
        let (module, word) = (call.module(), call.module().int_type(32));
        let Some(bind) = origin.bind else {
            return [module.pointer_type(0).zero(), word.zero(), word.zero()];
        };
        let address = self.part(traced, BlockPart::Context, bind.operand(3).ty(), call);
        let [size, alignment] = match origin.shape {
            BlockShape::Bound(_, Some(extent)) => {
                extent.map(|number| word.const_int(number as i64))
            }
            _ => [BlockPart::Size, BlockPart::Alignment]
                .map(|part| self.part(traced, part, word, call)),
        };
        [address, size, alignment]
    }

    /// One part of a block, as a value that is available at `user`.
    fn part(
        &mut self,
        traced: &Traced<'m>,
        part: BlockPart,
        ty: Type<'m>,
        user: Inst<'m>,
    ) -> Value<'m> {
        let tags = &mut self.tags;
        let mut part_of = |origin: BlockOrigin<'m>| match (part, origin.bind) {
            (BlockPart::Tag, _) => ty.const_int(tags.insert_full(origin.shape).0 as i64),
            (BlockPart::Function, _) => {
                origin.shape.function().map_or(ty.zero(), |it| it.const_cast(ty))
            }
            (BlockPart::Size, Some(bind)) => bind.operand(1),
            (BlockPart::Alignment, Some(bind)) => bind.operand(2),
            (BlockPart::Context, Some(bind)) => bind.operand(3),
            (_, None) => ty.zero(),
        };
        let values: IndexSet<_> = traced.origins.iter().map(|&origin| part_of(origin)).collect();
        if values.len() == 1 {
            // It dominates every origin, and each path to the user passes one of those.
            return fit(&Builder::before(user), values[0], ty);
        }
        let cloner =
            self.cloners.entry((part, ty)).or_insert_with(|| WebCloner::new(ty, source_of));
        cloner.clone_web(traced.block, |leaf| {
            let origin = BlockOrigin::of(leaf).ok()?;
            let value = part_of(origin);
            Some(origin.bind.map_or(value, |bind| fit(&Builder::before(bind), value, ty)))
        })
    }
}
