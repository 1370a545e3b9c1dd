//! Calls of the run time's [`SanitizerCallback`](lanefold_abi::group::SanitizerCallback).

use std::cell::RefCell;
use std::mem::offset_of;

use lanefold_abi::group::{Group, ID_BITS, SanitizerEvent};
use lanefold_ir::names::attribute::CALLS_HOST;
use lanefold_ir::{Patterns, Query};
use lanefold_llvm::{Builder, Function, Inst, Location, Module, Value};
use rustc_hash::FxHashMap;

/// The constants that messages are made of. Each exists once.
pub(crate) struct Literals<'m> {
    module: &'m Module,
    /// The call that is left out of every site.
    wrapper: Option<Location>,
    constants: RefCell<FxHashMap<Value<'m>, Value<'m>>>,
}

impl<'m> Literals<'m> {
    pub fn new(module: &'m Module, wrapper: Option<Location>) -> Self {
        Literals { module, wrapper, constants: RefCell::default() }
    }

    /// The address of a C string.
    pub fn string(&self, text: &str) -> Value<'m> {
        self.address_of(self.module.const_bytes(&[text.as_bytes(), &[0]].concat()))
    }

    /// The address of an instruction's [`Site`](lanefold_abi::group::Site), or null if it has no line.
    fn site(&self, inst: Inst<'m>) -> Value<'m> {
        let module = self.module;
        let link = |caller: Value<'m>, Location { file, line, column }| {
            let [line, column] = [line, column].map(|number| module.const_i32(number.into()));
            let fields = [self.string(&file), line, column, caller];
            let ty = module.struct_type(&fields.map(Value::ty), false);
            self.address_of(ty.const_aggregate(&fields))
        };
        let calls =
            inst.inlined_at().into_iter().filter(|call| Some(call) != self.wrapper.as_ref());
        inst.location().into_iter().chain(calls).rev().fold(module.pointer_type(0).zero(), link)
    }

    fn address_of(&self, contents: Value<'m>) -> Value<'m> {
        *self.constants.borrow_mut().entry(contents).or_insert_with(|| {
            let variable = self.module.add_variable("lanefold.text", contents.ty(), 0);
            variable.set_initializer(Some(contents));
            variable.set_read_only();
            variable.internalize();
            variable.value()
        })
    }
}

/// The run time, as one function reaches it.
pub(crate) struct Reporter<'a, 'm> {
    pub texts: &'a Literals<'m>,
    /// A helper's last two parameters. The kernel has queries for them.
    passed: Option<[Value<'m>; 2]>,
}

impl<'a, 'm> Reporter<'a, 'm> {
    pub fn new(function: Function<'m>, is_kernel: bool, texts: &'a Literals<'m>) -> Self {
        Reporter { texts, passed: function.params().last_chunk().copied().filter(|_| !is_kernel) }
    }

    pub fn is_in_kernel(&self) -> bool {
        self.passed.is_none()
    }

    /// The address of the group, and the work-item's local id.
    pub fn context(&self, b: &Builder<'m>) -> [Value<'m>; 2] {
        let module = b.module();
        let part = |dimension: u32| {
            let id = Query::LocalId.ask(b, module.const_i32(dimension.into()));
            b.shl(id, module.const_i64((dimension * ID_BITS).into()))
        };
        self.passed
            .unwrap_or_else(|| [Query::group_address(b), b.or(b.or(part(0), part(1)), part(2))])
    }

    /// The address of a field of the group.
    pub fn field(&self, b: &Builder<'m>, offset: usize) -> Value<'m> {
        let group = self.passed.map_or_else(|| Query::group_address(b), |[group, _]| group);
        b.advance(group, offset as i64)
    }

    /// Whether no work-item of the group has met a fault.
    pub fn has_no_fault(&self, b: &Builder<'m>) -> Value<'m> {
        b.is_zero(b.read(b.module().int_type(32), self.field(b, offset_of!(Group, fault))))
    }

    /// Reports an event, which `place` has caused, with the provenance of its pointer.
    pub fn report(
        &self,
        b: &Builder<'m>,
        event: SanitizerEvent,
        place: Option<Inst<'m>>,
        number: Value<'m>,
        [offset, size, name]: [Value<'m>; 3],
    ) -> Value<'m> {
        let (module, pointer) = (b.module(), b.module().pointer_type(0));
        let ([group, item], event) = (self.context(b), module.const_i32(event as i64));
        let site = place.map_or(pointer.zero(), |inst| self.texts.site(inst));
        let args = [group, event, item, site, number, offset, size, name];
        let function = b.read(pointer, b.advance(group, offset_of!(Group, report) as i64));
        let call = b.call_pointer(pointer.function(&args.map(Value::ty)), function, &args);
        call.attributes().add(CALLS_HOST);
        call.value()
    }
}
