//! What a module says about its ids before it defines them: names, decorations and entry points.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, ExecutionModel, FunctionParameterAttribute, LinkageType, Op};

use crate::binary::{Id, Instruction, string};
use crate::error::{Result, invalid, unsupported};

/// Names only serve messages, so longer ones are cut.
const NAME_LETTERS: usize = 200;

/// A target, a decoration, and the attribute if that is `FuncParamAttr`, of which a target may have several.
type Key = (Id, Decoration, Option<u32>);

#[derive(Default)]
pub struct Annotations<'m> {
    pub entry_points: Vec<EntryPoint>,
    /// The first entry point of each function.
    kernels: FxHashMap<Id, usize>,
    kernel_names: FxHashSet<String>,
    names: FxHashMap<Id, String>,
    decorations: FxHashMap<Key, &'m [u32]>,
    /// The decoration groups that apply to each id.
    groups: FxHashMap<Id, Vec<Id>>,
    /// The execution modes of each function.
    modes: FxHashMap<Id, Vec<Instruction<'m>>>,
}

pub struct EntryPoint {
    pub function: Id,
    pub name: String,
}

impl<'m> Annotations<'m> {
    pub fn read(instructions: &[Instruction<'m>]) -> Result<Self> {
        let mut annotations = Annotations::default();
        for &inst in instructions {
            annotations.note(inst).map_err(|error| inst.locate(error))?;
        }
        Ok(annotations)
    }

    fn note(&mut self, inst: Instruction<'m>) -> Result {
        match inst.op {
            Op::Name => {
                let name = string(inst.rest(1))?.0.chars().take(NAME_LETTERS).collect();
                self.names.insert(inst.word(0)?, name);
            }
            Op::EntryPoint => {
                let model = inst.enumerant(0, ExecutionModel::from_u32)?;
                if model != ExecutionModel::Kernel {
                    return Err(unsupported(format!("the execution model {model:?}")));
                }
                let (function, name) = (inst.word(1)?, string(inst.rest(2))?.0);
                self.kernels.entry(function).or_insert(self.entry_points.len());
                self.kernel_names.insert(name.clone());
                self.entry_points.push(EntryPoint { function, name });
            }
            Op::ExecutionMode | Op::ExecutionModeId => {
                self.modes.entry(inst.word(0)?).or_default().push(inst)
            }
            // Decorations that have no name are hints of vendors.
            Op::Decorate | Op::DecorateId => {
                if let Some(decoration) = Decoration::from_u32(inst.word(1)?) {
                    let is_repeated = decoration == Decoration::FuncParamAttr;
                    let attribute = is_repeated.then(|| inst.word(2)).transpose()?;
                    self.decorations.insert((inst.word(0)?, decoration, attribute), inst.rest(2));
                }
            }
            Op::GroupDecorate => {
                for &target in inst.rest(1) {
                    self.groups.entry(target).or_default().push(inst.word(0)?);
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub fn name(&self, id: Id) -> Option<&str> {
        self.names.get(&id).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// That of the first entry point that runs a function.
    pub fn kernel_name(&self, function: Id) -> Option<&str> {
        self.kernels.get(&function).map(|&at| self.entry_points[at].name.as_str())
    }

    pub fn is_kernel_name(&self, name: &str) -> bool {
        self.kernel_names.contains(name)
    }

    pub fn modes(&self, function: Id) -> &[Instruction<'m>] {
        self.modes.get(&function).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, id: Id, decoration: Decoration) -> bool {
        self.find(id, decoration, None).is_some()
    }

    pub fn has_attribute(&self, id: Id, attribute: FunctionParameterAttribute) -> bool {
        self.find(id, Decoration::FuncParamAttr, Some(attribute as u32)).is_some()
    }

    /// The first operand of a decoration.
    pub fn operand(&self, id: Id, decoration: Decoration) -> Option<u32> {
        self.find(id, decoration, None)?.first().copied()
    }

    /// The name under which an id is imported or exported.
    pub fn linkage(&self, id: Id) -> Result<Option<(String, LinkageType)>> {
        let Some(words) = self.find(id, Decoration::LinkageAttributes, None) else {
            return Ok(None);
        };
        let (name, rest) = string(words)?;
        let kind = rest.first().copied().and_then(LinkageType::from_u32);
        Ok(Some((name, kind.ok_or_else(|| invalid("a linkage has no known type"))?)))
    }

    /// The ids that are imported or exported.
    pub fn linked_ids(&self) -> impl Iterator<Item = Id> {
        self.decorations
            .keys()
            .filter(|key| key.1 == Decoration::LinkageAttributes)
            .map(|key| key.0)
    }

    pub fn spec_constant_sizes(
        &self,
        instructions: &[Instruction],
    ) -> Result<BTreeMap<u32, usize>> {
        let (mut type_sizes, mut sizes) = (FxHashMap::default(), BTreeMap::new());
        for inst in instructions {
            match inst.op {
                Op::TypeBool => _ = type_sizes.insert(inst.word(0)?, 1),
                Op::TypeInt | Op::TypeFloat => {
                    type_sizes.insert(inst.word(0)?, inst.word(1)? as usize / 8);
                }
                Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                    let size = type_sizes.get(&inst.word(0)?).copied();
                    sizes.extend(self.operand(inst.word(1)?, Decoration::SpecId).zip(size));
                }
                _ => {}
            }
        }
        Ok(sizes)
    }

    fn find(&self, id: Id, decoration: Decoration, attribute: Option<u32>) -> Option<&'m [u32]> {
        let mut owners = [&id].into_iter().chain(self.groups.get(&id).into_iter().flatten());
        owners.find_map(|&owner| self.decorations.get(&(owner, decoration, attribute)).copied())
    }
}
