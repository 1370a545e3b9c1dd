//! The text of the IR as it grows, and the names that it has given out.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::binary::Id;
use crate::error::{Error, Result};
use crate::value::quoted;

/// A constant is written out at each use, so a few words can stand for much text. The text may have this many
/// bytes, and some more for each byte of the module.
const FREE_BYTES: usize = 16 << 20;
const GROWTH: usize = 256;

pub struct Output {
    text: RefCell<String>,
    /// The symbols that the module defines or imports.
    symbols: RefCell<FxHashSet<String>>,
    /// The declaration of each built-in that is called, by its symbol.
    built_ins: RefCell<BTreeMap<String, String>>,
    metadata_count: Cell<u32>,
    bytes_left: Cell<usize>,
}

impl Output {
    pub fn new(preamble: &str, module_bytes: usize) -> Output {
        Output {
            text: RefCell::new(preamble.into()),
            symbols: RefCell::default(),
            built_ins: RefCell::default(),
            metadata_count: Cell::new(0),
            bytes_left: Cell::new(FREE_BYTES + GROWTH * module_bytes),
        }
    }

    /// Accounts for text that has been made, whether it is written or not.
    pub fn charge(&self, bytes: usize) -> Result {
        let left = self.bytes_left.get().checked_sub(bytes);
        self.bytes_left.set(left.ok_or(Error::Limit("constants or names that expand too far"))?);
        Ok(())
    }

    pub fn write(&self, line: &str) -> Result {
        self.text.borrow_mut().extend([line, "\n"]);
        self.charge(line.len())
    }

    /// Takes a name for a symbol, unless it is taken.
    pub fn claim(&self, name: &str) -> bool {
        self.symbols.borrow_mut().insert(name.into())
    }

    /// A symbol that no other module sees. It has the name if that is free and `may_be_bare`.
    pub fn internal_symbol(&self, name: &str, id: Id, may_be_bare: bool) -> String {
        let name = if is_reserved(name) { "unnamed" } else { name };
        let mut symbol = if may_be_bare { name.into() } else { format!("{name}.{id}") };
        while !self.claim(&symbol) {
            symbol += &format!(".{id}");
        }
        global(&symbol)
    }

    /// Declares a built-in, unless the module has a symbol of its name.
    pub fn declare(&self, name: &str, declaration: impl FnOnce() -> String) {
        if !self.symbols.borrow().contains(name) {
            self.built_ins.borrow_mut().entry(name.into()).or_insert_with(declaration);
        }
    }

    /// The node that gives a loop one property.
    pub fn loop_node(&self, property: &str) -> Result<String> {
        let node = format!("!{}", self.metadata_count.replace(self.metadata_count.get() + 1));
        self.write(&format!("{node} = distinct !{{{node}, !{{{property}}}}}")).map(|()| node)
    }

    pub fn finish(self) -> String {
        let declarations = self.built_ins.into_inner().into_values();
        declarations.fold(self.text.into_inner(), |text, line| text + &line + "\n")
    }
}

/// Whether LLVM or a pipeline would give a symbol of this name a meaning.
pub fn is_reserved(name: &str) -> bool {
    name.is_empty() || ["llvm", "lanefold"].contains(&name.split('.').next().unwrap_or_default())
}

pub fn global(name: &str) -> String {
    format!("@{}", quoted(name))
}
