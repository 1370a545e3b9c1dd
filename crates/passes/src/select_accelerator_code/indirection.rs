//! Reaches the host's variables through slots that the run time fills by name.
//!
//! ```text
//! @count = global i32 7             @name.count = private constant c"count\00"
//!                                   @slot.count = private externally_initialized global ptr null
//!                              =>   @entries = private constant [{ @name.count, @slot.count }]
//!                                   @table = global { i64 1, ptr @entries, ... }
//!
//! store i32 1, ptr @count           %count = load ptr, ptr @slot.count
//!                                   store i32 1, ptr %count
//! ```

use indexmap::IndexMap;
use lanefold_llvm::{Builder, Global, Linkage, Module, Type, TypeKind, Value, Variable};
use rustc_hash::FxHashSet;

use super::{delete_with_holders, host_variables, kernels, live};
use crate::Diagnostic;
use crate::analysis::graph::reachable;
use crate::analysis::references::{Users, closure, symbols_in};
use crate::rewrite::{substitute, symbols};

const TABLE: &str = "__hipstdpar_symbol_indirection_table";

/// A well-formed table: a count, the address of the entries, and a struct that describes one.
#[derive(Clone, Copy)]
pub struct IndirectionTable<'m>(Variable<'m>);

impl<'m> IndirectionTable<'m> {
    /// The module's table if it has one, or all that is wrong with it.
    pub fn find(module: &'m Module) -> Result<Option<Self>, Vec<Diagnostic>> {
        let Some(variable) = module.variable(TABLE) else { return Ok(None) };
        let error =
            |fault| Diagnostic { location: variable.location(), ..Diagnostic::error(fault) };
        let errors: Vec<_> = faults(variable.value_type()).into_iter().map(error).collect();
        if errors.is_empty() { Ok(Some(IndirectionTable(variable))) } else { Err(errors) }
    }

    pub fn symbol(self) -> Global<'m> {
        self.0.global()
    }

    pub fn clear(self) {
        self.initialize(self.0.value_type().zero());
    }

    /// Gives a slot to each variable that code uses.
    pub fn take_variables(self) -> Vec<Diagnostic> {
        let module = self.0.module();
        let earlier = self.entry_array();
        let mut entries =
            Vec::from_iter(earlier.iter().flat_map(|array| array.operand(0).operands()));
        let variables = self.variables_to_take(&entries);
        if variables.is_empty() {
            if earlier.is_none() {
                self.clear();
            }
            return self.bind_data_references(&[]);
        }

        symbols::resolve_aliases(module, variables.iter().map(|variable| variable.global()));
        let slots: IndexMap<_, _> =
            variables.iter().map(|&it| (it.global(), add_slot(it))).collect();
        for (&variable, &slot) in &slots {
            entries.push(self.entry(variable, slot));
            let mut referenced = symbols_in(variable.value());
            referenced.retain(|symbol| !slots.contains_key(symbol));
            host_variables::remember_references(slot, referenced);
        }
        self.fill(&entries);
        load_from_slots(module, &slots);

        let live = live(module, Some(self));
        let (kept, unused): (Vec<_>, Vec<_>) =
            variables.into_iter().partition(|variable| live.contains(&variable.global()));
        let replaced = earlier.map(|array| array.global()).filter(|array| !live.contains(array));
        delete_with_holders(module, unused.iter().map(|it| it.global()).chain(replaced).collect());
        self.bind_data_references(&kept)
    }

    /// Deals with the host's variables that kernels reach through data, which cannot load an address
    /// from a slot. Those in `taken` have a slot as well.
    fn bind_data_references(self, taken: &[Variable<'m>]) -> Vec<Diagnostic> {
        let module = self.0.module();
        let taken: FxHashSet<_> = taken.iter().collect();
        let own = closure([self.symbol()], |_| Vec::new());
        let is_the_hosts = |it: Variable<'m>| {
            let is_second_copy = !it.is_read_only() && !it.is_declaration();
            (is_second_copy || taken.contains(&it))
                && it.address_space() == module.globals_address_space()
                && !own.contains(&it.global())
        };
        // What one of the host's variables refers to, it refers to on the host.
        let reached = reachable(kernels(module), |symbol| {
            let insts = symbol.as_function().map(|it| it.insts()).unwrap_or_default();
            let own =
                Some(symbol.value()).filter(|_| !symbol.as_variable().is_some_and(is_the_hosts));
            insts.into_iter().map(|inst| inst.value()).chain(own).flat_map(symbols_in)
        });
        let mut variables = module.variables();
        variables.retain(|&it| reached.contains(&it.global()) && is_the_hosts(it));
        let bind = |variable: Variable<'m>| {
            let name = variable.name();
            let text =
                format!("a constant refers to '{name}', and cannot use the indirection table");
            let finding = if !variable.is_local() {
                symbols::resolve_aliases(module, [variable.global()]);
                host_variables::remember_references(variable, symbols_in(variable.value()));
                host_variables::declare(variable);
                Diagnostic::warning(text)
                    .note("the loader must bind that reference to the host's variable")
            } else {
                Diagnostic::error(text).note(
                    "it would refer to a second copy on the accelerator: give the variable external linkage",
                )
            };
            Diagnostic { location: variable.location(), ..finding }
        };
        variables.into_iter().map(bind).collect()
    }

    /// The entries of an earlier run.
    fn entry_array(self) -> Option<Variable<'m>> {
        let array = self.0.initializer()?.element(1)?.strip_casts().as_variable()?;
        let holds_entries =
            matches!(array.value_type().kind(), TypeKind::Array(ty, _) if ty == self.entry_type());
        (holds_entries && !array.is_declaration()).then_some(array)
    }

    fn variables_to_take(self, entries: &[Value<'m>]) -> Vec<Variable<'m>> {
        let module = self.0.module();
        let mut own: FxHashSet<_> = entries.iter().flat_map(|&entry| symbols_in(entry)).collect();
        own.insert(self.symbol());
        let space = module.globals_address_space();
        let mut variables = module.variables();
        variables.retain(|variable| {
            let may_be_copied = variable.is_read_only()
                && !variable.is_declaration()
                && variable.has_unnamed_address();
            let is_used_by_code = || {
                let users = Users::of([variable.global()]).insts;
                users.into_iter().any(|user| !substitute::needs_constants(user))
            };
            variable.address_space() == space
                && !may_be_copied
                && !own.contains(&variable.global())
                && is_used_by_code()
        });
        variables
    }

    fn entry_type(self) -> Type<'m> {
        let (module, described) = (self.0.module(), self.0.value_type().fields()[2]);
        match described.fields()[..] {
            [name, slot] if name.address_space().and(slot.address_space()).is_some() => described,
            _ => module.struct_type(&[module.pointer_type(0); 2], false),
        }
    }

    fn entry(self, variable: Global<'m>, slot: Variable<'m>) -> Value<'m> {
        let (name, ty) = (variable.name(), self.entry_type());
        let bytes = variable.module().const_bytes(format!("{name}\0").as_bytes());
        let text = add_constant(&format!("name.{name}"), bytes);
        let fields = ty.fields();
        ty.const_aggregate(&[text.const_cast(fields[0]), slot.const_cast(fields[1])])
    }

    fn fill(self, entries: &[Value<'m>]) {
        let array = self.entry_type().array(entries.len() as u64).const_aggregate(entries);
        let array = add_constant("indirection.entries", array);
        let (ty, fields) = (self.0.value_type(), self.0.value_type().fields());
        let count = fields[0].const_int(entries.len() as i64);
        self.initialize(ty.const_aggregate(&[
            count,
            array.const_cast(fields[1]),
            fields[2].zero(),
        ]));
    }

    fn initialize(self, value: Value<'m>) {
        if self.0.is_declaration() {
            self.0.set_linkage(Linkage::External);
        }
        if self.0.linkage() == Linkage::Common {
            self.0.set_linkage(Linkage::WeakAny);
        }
        self.0.set_initializer(Some(value));
    }
}

fn faults(ty: Type) -> Vec<String> {
    if ty.kind() != TypeKind::Struct {
        return vec![format!("The Indirection Table must be a struct type; {ty} is incorrect.")];
    }
    let fields = ty.fields();
    let [count, entries, entry] = fields[..] else {
        let count = fields.len();
        return vec![format!("The Indirection Table must have 3 elements; {count} is incorrect.")];
    };
    let demands = [
        ("first", "an integer", count, count.int_bits().is_some()),
        ("second", "a pointer", entries, entries.address_space().is_some()),
        ("third", "a struct type", entry, entry.kind() == TypeKind::Struct && entry.is_sized()),
    ];
    let fault = |(place, kind, ty, _)| {
        format!("The {place} element in the Indirection Table must be {kind}; {ty} is incorrect.")
    };
    demands.into_iter().filter(|&(.., is_met)| !is_met).map(fault).collect()
}

fn add_constant<'m>(name: &str, value: Value<'m>) -> Variable<'m> {
    symbols::define_constant(name, value, value.module().globals_address_space())
}

fn add_slot(variable: Variable<'_>) -> Variable<'_> {
    let (name, null) = (format!("slot.{}", variable.name()), variable.ty().zero());
    let slot = symbols::define(&name, Linkage::Private, null, variable.address_space());
    slot.set_externally_initialized();
    slot
}

fn load_from_slots<'m>(module: &'m Module, slots: &IndexMap<Global<'m>, Variable<'m>>) {
    for function in module.definitions() {
        let entry = Builder::at_start(function);
        let users = function.insts().into_iter().filter(|&it| !substitute::needs_constants(it));
        substitute::in_insts(users, |variable| {
            Some(entry.load(variable.ty(), slots.get(&variable)?.value()).value())
        });
    }
}
