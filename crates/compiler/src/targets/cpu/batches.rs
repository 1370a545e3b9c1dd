//! Reads one kernel of a program that has very many.
//!
//! Even a reader that skips bodies takes time for every function of a module. So the first kernel that is wanted
//! of a batch of neighbours leaves that batch's bitcode behind, and the others are read from there.

use std::sync::OnceLock;

use lanefold_abi::Signature;
use lanefold_llvm::Module;

use crate::Error;

/// Fewer kernels than this take no time to skip.
const LEAST_BATCH: usize = 64;

/// The bitcode of each batch, once it has been needed.
#[derive(Default)]
pub(super) struct Batches(OnceLock<Vec<OnceLock<Vec<u8>>>>);

impl Batches {
    /// The kernel `name` and what it reaches, from a program's bitcode.
    pub(super) fn read(
        &self,
        program: &[u8],
        kernels: &[Signature],
        name: &str,
    ) -> Result<Module, Error> {
        let size = kernels.len().isqrt().max(LEAST_BATCH);
        let position = kernels.iter().position(|kernel| kernel.name == name);
        let Some(index) = position.filter(|_| kernels.len() > size).map(|it| it / size) else {
            return Ok(Module::parse_reachable(program, name, &[name])?);
        };
        let batches = self.0.get_or_init(|| vec![OnceLock::new(); kernels.len().div_ceil(size)]);
        let batch = if let Some(batch) = batches[index].get() {
            batch
        } else {
            // Made outside the cell, since reading can fail.
            let members = kernels.iter().skip(index * size).take(size);
            let roots: Vec<_> = members.map(|kernel| kernel.name.as_str()).collect();
            let bitcode = Module::parse_reachable(program, name, &roots)?.to_bitcode();
            batches[index].get_or_init(|| bitcode)
        };
        Ok(Module::parse_reachable(batch, name, &[name])?)
    }
}
