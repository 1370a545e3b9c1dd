//! Carries a plan out: creates the parts and tables, and points every use at them.

use std::cell::LazyCell;

use lanefold_ir::space;
use lanefold_llvm::{Builder, Linkage, Module, Opcode, Type, Value, Variable};
use rustc_hash::FxHashMap;

use super::alias_scopes;
use super::plan::{Fixed, FramePart, LdsPlan};
use super::tables::{DYNAMIC_TABLE, KERNEL_ID, STATIC_TABLE};
use super::uses::{LdsUses, Role, User};
use crate::analysis::local::Storage;
use crate::analysis::references::Users;
use crate::rewrite::{substitute, symbols};

const NO_KERNEL_ID: &str = "amdgpu-no-lds-kernel-id";

pub fn apply<'m>(module: &'m Module, uses: &LdsUses<'m>, plan: &LdsPlan) {
    let mut rewriter = LdsRewriter {
        module,
        uses,
        plan,
        module_part: add_part(module, uses, "llvm.amdgcn.module.lds", &plan.module_part),
        addresses: FxHashMap::default(),
        static_table: add_static_table(module, plan),
        dynamic_table: add_dynamic_table(module, plan),
    };
    (0..uses.kernels.len()).for_each(|kernel| rewriter.add_frame(kernel));
    for user in &uses.users {
        match user.role {
            Role::Graphics | Role::Library => {}
            Role::Stranded => symbols::make_trap(user.function),
            Role::Kernel(_) | Role::Callee | Role::Unreached => {
                alias_scopes::annotate(uses, user);
                rewriter.rewrite(user);
            }
        }
    }
    symbols::hide(uses.hidden.iter().map(|function| function.global()));
    substitute::in_initializers(uses.holders.iter().copied(), |global| {
        Some(rewriter.address_for_all(uses.index_of(global)?))
    });
    allow_kernel_id(uses, plan);

    let originals = uses.variables.iter().map(|usage| usage.local.variable.global());
    let is_replaced = |&original: &_| {
        let users = Users::of([original]);
        uses.index_of(original).is_some() && users.insts.is_empty() && users.holders.is_empty()
    };
    symbols::delete(module, originals.filter(is_replaced));
}

struct LdsRewriter<'a, 'm> {
    module: &'m Module,
    uses: &'a LdsUses<'m>,
    plan: &'a LdsPlan,
    module_part: Option<Variable<'m>>,
    /// By kernel and variable, the part that holds the variable and its offset there. The module
    /// part is left out.
    addresses: FxHashMap<(usize, usize), (Variable<'m>, u64)>,
    static_table: Option<Variable<'m>>,
    dynamic_table: Option<Variable<'m>>,
}

impl<'m> LdsRewriter<'_, 'm> {
    fn add_frame(&mut self, index: usize) {
        let (module, uses) = (self.module, self.uses);
        let (kernel, frame) = (&uses.kernels[index], &self.plan.frames[index]);
        let (function, name) = (kernel.function, kernel.function.name());
        let mut implicit = Vec::from_iter(self.module_part.filter(|_| frame.has_module_part));

        let own_name = format!("llvm.amdgcn.kernel.{name}.lds");
        if let Some(own) = add_part(module, uses, &own_name, &frame.own) {
            let start = frame.own.range().start;
            for field in &frame.own.fields {
                self.addresses.insert((index, field.variable), (own, field.address - start));
            }
            let mut usages = frame.own.fields.iter().map(|it| &uses.variables[it.variable]);
            implicit.extend(usages.any(|it| it.in_callee || it.is_pinned).then_some(own));
        }
        if let Some(dynamic) = frame.dynamic {
            let (name, ty) = (format!("llvm.amdgcn.{name}.dynlds"), module.int_type(8).array(0));
            let part = module.add_variable(&name, ty, space::LOCAL);
            place(part, dynamic.address, dynamic.alignment);
            self.addresses.extend(kernel.dynamics.iter().map(|&it| ((index, it), (part, 0))));
            implicit.push(part);
        }

        let entry = Builder::at_start(function);
        for part in implicit {
            entry.explicit_use("ExplicitUse", part.value());
        }
        match (frame.size, frame.dynamic) {
            (0, _) => function.attributes().remove("amdgpu-lds-size"),
            (size, None) => function.attributes().set_text("amdgpu-lds-size", &size.to_string()),
            (end, _) => function.attributes().set_text("amdgpu-lds-size", &format!("{end},{end}")),
        }
        if let Some(row) = self.plan.tables.rows[index] {
            let row = module.const_i32(row as i64).to_metadata();
            function.set_metadata(KERNEL_ID, Some(module.metadata_node(&[row])));
        }
    }

    fn rewrite(&self, user: &User<'m>) {
        // Addresses are looked up at the start of the function.
        let start = LazyCell::new(|| {
            let builder = Builder::at_start(user.function);
            let row = builder.intrinsic("llvm.amdgcn.lds.kernel.id", self.module.int_type(32), &[]);
            (builder, row.value())
        });
        substitute::in_insts(user.insts.iter().copied(), |global| {
            let variable = self.uses.index_of(global)?;
            match (user.role, self.table_entry(variable)) {
                (Role::Kernel(kernel), _) => self.address_in(kernel, variable),
                (Role::Callee, Some((table, column))) => {
                    Some(look_up(&start.0, table, start.1, column))
                }
                _ => Some(self.address_for_all(variable)),
            }
        });
    }

    /// The table in which functions find a variable, with its column if the table has columns.
    fn table_entry(&self, variable: usize) -> Option<(Variable<'m>, Option<usize>)> {
        match self.uses.variables[variable].local.storage {
            Storage::Dynamic => Some((self.dynamic_table?, None)),
            _ => Some((self.static_table?, Some(self.plan.tables.columns[variable]?))),
        }
    }

    /// A variable's address in one kernel, unless that is left to the back end.
    fn address_in(&self, kernel: usize, variable: usize) -> Option<Value<'m>> {
        let (part, offset) = match self.plan.fixed[variable] {
            Some(Fixed::InModulePart(address)) => (self.module_part?, address),
            _ => *self.addresses.get(&(kernel, variable))?,
        };
        Some(part.const_offset(offset))
    }

    /// The address that a variable has in all kernels that need it. Only code and data that
    /// nothing can reach ask about a variable with no such address, and they get poison.
    fn address_for_all(&self, variable: usize) -> Value<'m> {
        let pointer = self.module.pointer_type(space::LOCAL);
        let address = match (self.plan.fixed[variable], &self.uses.variables[variable].kernels[..])
        {
            (Some(Fixed::InEachFrame(address)), _) => {
                Some(self.module.const_i32(address as i64).const_to_pointer(pointer))
            }
            (Some(_), &[kernel, ..]) | (None, &[kernel]) => self.address_in(kernel, variable),
            _ => None,
        };
        address.unwrap_or(pointer.poison())
    }
}

/// Loads an address from a table.
fn look_up<'m>(
    builder: &Builder<'m>,
    table: Variable<'m>,
    row: Value<'m>,
    column: Option<usize>,
) -> Value<'m> {
    let module = table.module();
    let mut indices = vec![module.const_i32(0), row];
    indices.extend(column.map(|column| module.const_i32(column as i64)));
    let entry = builder.gep(table.value_type(), table.value(), &indices);
    let address = builder.load(module.int_type(32), entry).value();
    builder.cast(Opcode::IntToPtr, address, module.pointer_type(space::LOCAL))
}

/// Adds a packed struct of a part's variables and the gaps between them, unless it is empty.
fn add_part<'m>(
    module: &'m Module,
    uses: &LdsUses<'m>,
    name: &str,
    part: &FramePart,
) -> Option<Variable<'m>> {
    let alignment = part.fields.iter().map(|field| field.item.alignment).max()?;
    let start = part.range().start;
    let (mut types, mut end) = (Vec::new(), start);
    for field in &part.fields {
        if field.address > end {
            types.push(module.int_type(8).array(field.address - end));
        }
        types.push(uses.variables[field.variable].local.variable.value_type());
        end = field.range().end;
    }
    let contents = module.struct_type(&types, true).poison();
    let global = symbols::define(name, Linkage::Internal, contents, space::LOCAL);
    // A small variable may start the part, in the gap before a more aligned one.
    place(global, start, 1 << (start | alignment).trailing_zeros());
    Some(global)
}

fn place(part: Variable, address: u64, alignment: u64) {
    let module = part.module();
    let integer = module.int_type(part.ty().bits() as u32);
    let range = [address, address + 1].map(|bound| integer.const_int(bound as i64).to_metadata());
    part.set_metadata("absolute_symbol", Some(module.metadata_node(&range)));
    part.set_alignment(alignment);
}

fn add_static_table<'m>(module: &'m Module, plan: &LdsPlan) -> Option<Variable<'m>> {
    let (word, tables) = (module.int_type(32), &plan.tables);
    let row_type = word.array(tables.width as u64);
    let row = |kernel: usize| {
        let mut entries = vec![word.poison(); tables.width];
        for field in &plan.frames[kernel].own.fields {
            if let Some(column) = tables.columns[field.variable] {
                entries[column] = word.const_int(field.address as i64);
            }
        }
        Some(row_type.const_aggregate(&entries))
    };
    (tables.width > 0).then(|| add_table(STATIC_TABLE, row_type, plan, row))
}

fn add_dynamic_table<'m>(module: &'m Module, plan: &LdsPlan) -> Option<Variable<'m>> {
    let is_used = plan.tables.looks_up_dynamic.contains(&true);
    let word = module.int_type(32);
    let row = |kernel: usize| Some(word.const_int(plan.frames[kernel].dynamic?.address as i64));
    is_used.then(|| add_table(DYNAMIC_TABLE, word, plan, row))
}

fn add_table<'m>(
    name: &str,
    row_type: Type<'m>,
    plan: &LdsPlan,
    row_of_kernel: impl Fn(usize) -> Option<Value<'m>>,
) -> Variable<'m> {
    let mut rows = vec![row_type.poison(); plan.tables.height];
    for (kernel, row) in plan.tables.rows.iter().enumerate() {
        if let Some(row) = *row {
            rows[row] = row_of_kernel(kernel).unwrap_or(row_type.poison());
        }
    }
    let contents = row_type.array(rows.len() as u64).const_aggregate(&rows);
    let table = symbols::define(name, Linkage::Internal, contents, space::CONSTANT);
    table.set_read_only();
    table
}

/// Withdraws the promise not to read the kernel id, wherever the id must now be passed along.
fn allow_kernel_id(uses: &LdsUses, plan: &LdsPlan) {
    let with_rows = uses.kernels.iter().zip(&plan.tables.rows).filter(|(_, row)| row.is_some());
    let kernels: Vec<_> = with_rows.map(|(kernel, _)| kernel.function).collect();
    let callees = uses.reach.beyond(kernels.iter().copied());
    for function in callees.iter().filter_map(|callee| callee.as_function()).chain(kernels) {
        function.attributes().remove(NO_KERNEL_ID);
        for call in function.insts().into_iter().filter(|inst| inst.is_call()) {
            call.attributes().remove(NO_KERNEL_ID);
        }
    }
}
