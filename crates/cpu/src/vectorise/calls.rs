//! Calls of vector variants, and the variants themselves.
//!
//! A variant takes a mask and the parts of each argument, and returns the parts of the result. It is made
//! at the first call for its number of lanes, and is called only with some lane active.

use lanefold_ir::patterns::leaves;
use lanefold_llvm::{Function, Inst, Value};

use super::lanes::Lanes;
use super::{Vectoriser, control};
use crate::analysis::Order;
use crate::plan::Version;

impl<'m> Vectoriser<'_, 'm> {
    pub(super) fn call_variant(&self, call: Inst<'m>) -> Vec<Value<'m>> {
        let callee = call.callee().expect("the plan has seen it");
        let name = format!("{}.{}", callee.name(), self.tile.lanes());
        let variant =
            self.module.function(&name).unwrap_or_else(|| self.define_variant(callee, &name));
        let parts = call.args().into_iter().flat_map(|argument| self.parts(argument));
        let args: Vec<_> =
            [self.active()].into_iter().chain(parts).map(|it| self.b.freeze(it)).collect();
        let result = self.b.call(variant, &args).value();
        (0..result.ty().fields().len() as u32).map(|at| self.b.extract_value(result, at)).collect()
    }

    fn define_variant(&self, callee: Function<'m>, name: &str) -> Function<'m> {
        let widen = |ty| leaves(ty).into_iter().map(|scalar| self.wide(scalar));
        let ty = callee.value_type();
        let params = [self.mask_type()].into_iter().chain(ty.params().into_iter().flat_map(widen));
        let result = self.module.struct_type(&Vec::from_iter(widen(ty.return_type())), false);
        let function = self.module.add_function(name, result.function(&Vec::from_iter(params)));
        function.internalize();
        for name in ["nounwind", "willreturn", "noinline"] {
            function.attributes().add(name);
        }

        let (order, row) = (Order::of(callee), self.tile.grid.tile(self.tile.lanes(), 1));
        let version = Version::variant_of_callee(&order, row, self.cpu);
        let mut given = function.params().into_iter();
        let mut vectoriser = Vectoriser::new(&version, function);
        vectoriser.mask = given.next();
        for param in callee.params() {
            let parts = given.by_ref().take(leaves(param.ty()).len()).collect();
            vectoriser.values.insert(param, Lanes::varying(parts));
        }
        control::emit_blocks(&mut vectoriser, None);
        lanefold_ir::edit::promote_variables(function);
        function
    }

    /// What the new function returns in place of `ret`: a variant's parts, or that a region has finished.
    pub(super) fn result(&self, ret: Inst<'m>) -> Value<'m> {
        let Some(value) = ret.operands().next() else { return self.module.const_bool(true) };
        let whole = self.b.block().function().value_type().return_type().poison();
        self.parts(value)
            .into_iter()
            .zip(0..)
            .fold(whole, |all, (part, at)| self.b.insert_value(all, part, at))
    }
}
