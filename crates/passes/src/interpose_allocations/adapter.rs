//! Serves a function with a replacement that takes other arguments.
//!
//! ```text
//! %p = call ptr @valloc(i64 %n)    =>   %page = call i32 @getpagesize()
//!                                       %p = call ptr @__hipstdpar_aligned_alloc(%page, i64 %n)
//! ```
//!
//! An adapter has the function's own type, so it can stand in any use. Direct calls then inline it.

use lanefold_llvm::{Builder, Function, Global, Opcode, Type, Value};

/// How the arguments of a replacement follow from those of the function that it serves.
#[derive(Clone, Copy)]
pub enum Adaptation {
    /// They are the first few.
    First(usize),
    /// They are the size of a page, and the one argument.
    PageAligned,
    /// The same, with that argument rounded up to whole pages.
    WholePages,
}

impl Adaptation {
    /// Whether a function of this type can be the library's, and not just have its name.
    pub fn suit(self, ty: Type) -> bool {
        match (self, &ty.params()[..]) {
            (Adaptation::First(count), params) => params.len() > count,
            (_, [size]) => size.int_bits().is_some(),
            _ => false,
        }
    }

    /// The type of the replacement for a function of this one.
    pub fn replacement_type(self, ty: Type<'_>) -> Type<'_> {
        let params = ty.params();
        match self {
            Adaptation::First(count) => ty.return_type().function(&params[..count]),
            _ => ty.return_type().function(&[params[0]; 2]),
        }
    }

    fn compute<'m>(self, builder: &Builder<'m>, given: &[Value<'m>]) -> Vec<Value<'m>> {
        if let Adaptation::First(count) = self {
            return given[..count].to_vec();
        }
        let (mut size, ty) = (given[0], given[0].ty());
        let page = builder.resize(page_size(builder), ty, false);
        if let Adaptation::WholePages = self {
            let mask = builder.binary(Opcode::Sub, page, ty.const_int(1));
            // A size that wrapped round would be granted.
            let padded = builder.intrinsic("llvm.uadd.sat", ty, &[size, mask]).value();
            size = builder.binary(Opcode::And, padded, builder.not(mask));
        }
        vec![page, size]
    }
}

/// Defines a function like `original` that calls `replacement`.
pub fn define<'m>(
    original: Global<'m>,
    replacement: Global<'m>,
    arguments: Adaptation,
) -> Function<'m> {
    let ty = original.value_type();
    let adapter = original.module().add_function(&format!("{}.interposed", original.name()), ty);
    adapter.internalize();
    let builder = Builder::at_end(adapter.append_block(""));
    let args = arguments.compute(&builder, &adapter.params());
    let call = builder.call_pointer(arguments.replacement_type(ty), replacement.value(), &args);
    builder.ret((!call.ty().is_void()).then(|| call.value()));
    adapter
}

/// Inlines an adapter into its direct callers, and deletes it unless its address is taken.
pub fn dissolve(adapter: Function) {
    for call in adapter.calls().into_iter().filter(|it| it.called_type() == adapter.value_type()) {
        // A call that cannot be inlined is right as it is.
        call.inline().ok();
    }
    adapter.drop_dead_constant_users();
    if !adapter.is_used() {
        adapter.erase();
    }
}

/// One binary runs with pages of several sizes on some processors, so the C library is asked.
fn page_size<'m>(builder: &Builder<'m>) -> Value<'m> {
    let module = builder.module();
    let (name, ty) = ("getpagesize", module.int_type(32).function(&[]));
    let query = module.global(name).unwrap_or_else(|| module.add_function(name, ty).global());
    builder.call_pointer(ty, query.value(), &[]).value()
}
