//! Symbols of a module: what functions, variables, aliases and ifuncs share, and variables.

use std::ptr;

use llvm_sys::comdat::LLVMSetComdat;
use llvm_sys::core::*;
use llvm_sys::{LLVMLinkage, LLVMUnnamedAddr, LLVMVisibility};

use crate::ffi::raw_text;
use crate::ffi::*;
use crate::{Block, Module, Type, Value};

subtype! {
    /// A function, variable, alias or ifunc.
    Global: Value
}

subtype! {
    /// A global variable.
    Variable: Global
}

mirror! {
    /// How a symbol links.
    Linkage: LLVMLinkage {
        External = LLVMExternalLinkage,
        AvailableExternally = LLVMAvailableExternallyLinkage,
        LinkOnceAny = LLVMLinkOnceAnyLinkage,
        LinkOnceOdr = LLVMLinkOnceODRLinkage,
        WeakAny = LLVMWeakAnyLinkage,
        WeakOdr = LLVMWeakODRLinkage,
        Appending = LLVMAppendingLinkage,
        Internal = LLVMInternalLinkage,
        Private = LLVMPrivateLinkage,
        ExternalWeak = LLVMExternalWeakLinkage,
        Common = LLVMCommonLinkage,
    }
}

impl Module {
    /// The global variables, in order.
    pub fn variables(&self) -> Vec<Variable<'_>> {
        let all = list(ffi!(LLVMGetFirstGlobal(self.raw)), LLVMGetNextGlobal);
        all.map(|raw| Variable(Global(Value::new(self, raw)))).collect()
    }

    /// Every symbol: variables, then aliases, ifuncs and functions, as the module prints them.
    pub fn globals(&self) -> Vec<Global<'_>> {
        list(ffi!(LLVMGetFirstGlobal(self.raw)), LLVMGetNextGlobal)
            .chain(list(ffi!(LLVMGetFirstGlobalAlias(self.raw)), LLVMGetNextGlobalAlias))
            .chain(list(ffi!(LLVMGetFirstGlobalIFunc(self.raw)), LLVMGetNextGlobalIFunc))
            .chain(list(ffi!(LLVMGetFirstFunction(self.raw)), LLVMGetNextFunction))
            .map(|raw| Global(Value::new(self, raw)))
            .collect()
    }

    /// The symbol of this name, of whatever kind.
    pub fn global(&self, name: &str) -> Option<Global<'_>> {
        let (name, length) = raw_text(name);
        let objects = [LLVMGetNamedFunctionWithLength, LLVMGetNamedGlobalWithLength];
        let mut lookups =
            objects.into_iter().chain([LLVMGetNamedGlobalAlias, LLVMGetNamedGlobalIFunc]);
        lookups
            .find_map(|find| Value::nullable(self, ffi!(find(self.raw, name, length))))
            .map(Global)
    }

    /// The variable of this name.
    pub fn variable(&self, name: &str) -> Option<Variable<'_>> {
        self.global(name)?.as_variable()
    }

    /// Declares an external variable. LLVM adds a suffix if the name is taken.
    pub fn add_variable<'m>(&'m self, name: &str, ty: Type<'m>, space: u32) -> Variable<'m> {
        let raw =
            ffi!(LLVMAddGlobalInAddressSpace(self.raw, ty.raw, c_string(name).as_ptr(), space));
        Variable(Global(Value::new(self, raw)))
    }

    /// Gives a definition another name.
    pub fn add_alias<'m>(&'m self, name: &str, target: Global<'m>) -> Global<'m> {
        let (ty, space, name) = (target.value_type().raw, target.address_space(), c_string(name));
        Global(Value::new(
            self,
            ffi!(LLVMAddAlias2(self.raw, ty, space, target.raw, name.as_ptr())),
        ))
    }

    /// Erases symbols, which may refer to one another. Any other use of them becomes `poison`, and
    /// the constants that refer to them are freed.
    pub fn erase_globals(&self, globals: &[Global]) {
        for global in globals.iter().filter(|global| !global.is_erased()) {
            if let Some(function) = global.as_function() {
                Block::erase_all(&function.blocks());
            }
            self.detach(global.raw);
        }
        for global in globals {
            global.drop_dead_constant_users();
            if global.is_used() {
                global.replace_uses_with(global.ty().poison());
            }
        }
    }
}

impl<'m> Global<'m> {
    /// This handle as a plain symbol: the way up from a function or variable.
    pub fn global(self) -> Global<'m> {
        self
    }

    /// The type of what the symbol names: for a function, its signature.
    pub fn value_type(self) -> Type<'m> {
        Type::new(self.module, ffi!(LLVMGlobalGetValueType(self.raw)))
    }

    /// The address space that it lies in.
    pub fn address_space(self) -> u32 {
        ffi!(LLVMGetPointerAddressSpace(self.ty().raw))
    }

    /// Whether it is defined elsewhere.
    pub fn is_declaration(self) -> bool {
        ffi!(LLVMIsDeclaration(self.raw)) != 0
    }

    /// Whether this is an alias. Its operand is the aliasee.
    pub fn is_alias(self) -> bool {
        self.is(LLVMIsAGlobalAlias)
    }

    /// The linkage.
    pub fn linkage(self) -> Linkage {
        Linkage::from_raw(ffi!(LLVMGetLinkage(self.raw)))
    }

    /// Whether other modules cannot name it.
    pub fn is_local(self) -> bool {
        matches!(self.linkage(), Linkage::Internal | Linkage::Private)
    }

    /// Whether the linker may put a different definition in its place.
    pub fn is_interposable(self) -> bool {
        matches!(self.linkage(), Linkage::WeakAny | Linkage::LinkOnceAny)
    }

    /// Changes the linkage. Local linkage also resets the visibility.
    pub fn set_linkage(self, linkage: Linkage) {
        ffi!(LLVMSetLinkage(self.raw, linkage.to_raw()));
    }

    /// Hides the symbol from other modules.
    pub fn internalize(self) {
        ffi!(LLVMSetVisibility(self.raw, LLVMVisibility::LLVMDefaultVisibility));
        self.set_linkage(Linkage::Internal);
        self.leave_comdat();
    }

    /// Takes a function or variable out of its comdat.
    pub fn leave_comdat(self) {
        if self.is(LLVMIsAGlobalObject) {
            ffi!(LLVMSetComdat(self.raw, ptr::null_mut()));
        }
    }

    /// Whether it is `unnamed_addr` or `local_unnamed_addr`.
    pub fn has_unnamed_address(self) -> bool {
        ffi!(LLVMGetUnnamedAddress(self.raw)) != LLVMUnnamedAddr::LLVMNoUnnamedAddr
    }

    /// Marks it `unnamed_addr`.
    pub fn set_unnamed_address(self) {
        ffi!(LLVMSetUnnamedAddress(self.raw, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr));
    }

    /// Frees the constants that refer to this symbol and that nothing uses.
    pub fn drop_dead_constant_users(self) {
        ffi!(lf_drop_dead_constant_users(self.raw));
    }

    /// Erases one symbol, as [`Module::erase_globals`] does.
    pub fn erase(self) {
        self.module.erase_globals(&[self]);
    }

    /// Gives its uses to another symbol, and erases it.
    pub fn merge_into(self, other: Global<'m>) {
        self.replace_uses_with(other.const_cast(self.ty()));
        self.erase();
    }

    /// The same, where the other symbol also gets its name.
    pub fn replace_with(self, successor: Global<'m>) {
        let name = self.name();
        self.merge_into(successor);
        successor.set_name(&name);
    }

    /// Whether it has been erased.
    pub fn is_erased(self) -> bool {
        ffi!(LLVMGetGlobalParent(self.raw)).is_null()
    }
}

impl<'m> Variable<'m> {
    /// The initial value of a definition.
    pub fn initializer(self) -> Option<Value<'m>> {
        Value::nullable(self.module, ffi!(LLVMGetInitializer(self.raw)))
    }

    /// Sets the initial value, or makes this a declaration.
    pub fn set_initializer(self, value: Option<Value<'m>>) {
        assert!(value.is_none_or(|value| value.is_constant() && value.ty() == self.value_type()));
        ffi!(LLVMSetInitializer(self.raw, value.map_or(ptr::null_mut(), |value| value.raw)));
    }

    /// Whether it is marked `constant`.
    pub fn is_read_only(self) -> bool {
        ffi!(LLVMIsGlobalConstant(self.raw)) != 0
    }

    /// Marks it `constant`.
    pub fn set_read_only(self) {
        ffi!(LLVMSetGlobalConstant(self.raw, 1));
    }

    /// Undoes [`Variable::set_read_only`].
    pub fn set_writable(self) {
        ffi!(LLVMSetGlobalConstant(self.raw, 0));
    }

    /// Whether it is `thread_local`.
    pub fn is_thread_local(self) -> bool {
        ffi!(LLVMIsThreadLocal(self.raw)) != 0
    }

    /// Whether something outside the module may change it before the code starts.
    pub fn is_externally_initialized(self) -> bool {
        ffi!(LLVMIsExternallyInitialized(self.raw)) != 0
    }

    /// Marks it `externally_initialized`.
    pub fn set_externally_initialized(self) {
        ffi!(LLVMSetExternallyInitialized(self.raw, 1));
    }

    /// Its stated alignment, or else its type's.
    pub fn alignment(self) -> u64 {
        match ffi!(LLVMGetAlignment(self.raw)) {
            0 if self.value_type().is_sized() => self.value_type().alignment(),
            stated => stated.max(1).into(),
        }
    }

    /// States its alignment.
    pub fn set_alignment(self, bytes: u64) {
        assert!(bytes.is_power_of_two());
        ffi!(LLVMSetAlignment(self.raw, bytes as u32));
    }

    /// Replaces it with a like variable that starts as a value of any type, in any address space.
    pub fn redefine(self, value: Value<'m>, space: u32) {
        let new = self.module.add_variable("", value.ty(), space);
        new.set_initializer(Some(value));
        new.set_linkage(self.linkage());
        new.set_alignment(self.alignment());
        new.move_before(self);
        ffi!(LLVMSetGlobalConstant(new.raw, self.is_read_only().into()));
        self.replace_with(new.global());
    }

    /// Moves it in front of another variable in the module's order.
    pub fn move_before(self, next: Variable<'m>) {
        assert!(!self.is_erased() && !next.is_erased() && self != next);
        ffi!(lf_move_variable_before(self.raw, next.raw));
    }

    /// Its section, which may be empty.
    pub fn section(self) -> String {
        lent_c_string(ffi!(LLVMGetSection(self.raw)))
    }

    /// Puts it in a section.
    pub fn set_section(self, section: &str) {
        ffi!(LLVMSetSection(self.raw, c_string(section).as_ptr()));
    }
}
