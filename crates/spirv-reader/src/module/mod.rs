//! Reads all that stands outside functions, and the prototypes of those.

mod constant;
mod folding;
mod globals;
mod output;
mod symbols;
mod type_declarations;

use spirv::{AddressingModel, Decoration, MemoryModel, Op};

use self::constant::Constant;
use self::output::Output;
use crate::annotations::Annotations;
use crate::binary::{Instruction, number, string};
use crate::error::{Result, ensure, invalid, unsupported};
use crate::target::Settings;

pub use self::globals::{Entity, Globals, InstructionSet, Prototype};
pub use self::output::global;

impl<'m> Globals<'m> {
    pub fn read(
        instructions: &[Instruction<'m>],
        settings: &'m Settings,
        module_bytes: usize,
    ) -> Result<Self> {
        let mut globals = Globals {
            settings,
            annotations: Annotations::read(instructions)?,
            output: Output::new(settings.target.preamble(), module_bytes),
            entities: Default::default(),
        };
        symbols::claim_external_names(&globals)?;
        let mut rest = instructions;
        while let Some(&inst) = rest.first() {
            let end = || rest.iter().position(|it| it.op == Op::FunctionEnd);
            let (length, outcome) = match inst.op {
                Op::Function => {
                    let end = end().ok_or_else(|| invalid("a function has no end"))?;
                    (end + 1, symbols::declare_function(&mut globals, &rest[..end]))
                }
                _ => (1, declare(&mut globals, inst)),
            };
            outcome.map_err(|error| inst.locate(error))?;
            rest = &rest[length..];
        }
        let is_whole = globals.annotations.linked_ids().all(|id| globals.entity(id).is_some());
        ensure(is_whole, "something that it imports or exports is missing")?;
        Ok(globals)
    }
}

/// Whether an instruction does nothing, or nothing but what [`Annotations`] has noted.
pub fn has_no_effect(op: Op) -> bool {
    use Op::*;
    matches!(op, Nop | Line | NoLine | String | Name | MemberName | ModuleProcessed)
        || matches!(op, Source | SourceContinued | SourceExtension)
        || matches!(op, Capability | Extension | EntryPoint | ExecutionMode | ExecutionModeId)
        || matches!(op, Decorate | DecorateId | DecorateString | DecorationGroup | GroupDecorate)
        || matches!(op, MemberDecorate | MemberDecorateString | GroupMemberDecorate)
        || matches!(op, AliasDomainDeclINTEL | AliasScopeDeclINTEL | AliasScopeListDeclINTEL)
}

fn declare(globals: &mut Globals, inst: Instruction) -> Result {
    match inst.op {
        op if has_no_effect(op) => Ok(()),
        Op::MemoryModel => check_memory_model(inst),
        Op::ExtInstImport => {
            let set = instruction_set(&string(inst.rest(1))?.0)?;
            globals.define(inst.word(0)?, Entity::InstructionSet(set))
        }
        Op::ExtInst => {
            let set = globals.instruction_set(inst.word(2)?)?;
            ensure(set == InstructionSet::NonSemantic, "it stands outside a function")
        }
        Op::Variable => symbols::declare_variable(globals, inst),
        Op::ConstantSampler => {
            let sampler = Entity::Sampler(globals.ty(inst.word(0)?)?, sampler_flags(inst)?);
            globals.define(inst.word(1)?, sampler)
        }
        _ => match constant(globals, inst)? {
            Some(constant) => globals.define(inst.word(1)?, Entity::Constant(constant)),
            None => type_declarations::declare(globals, inst),
        },
    }
}

fn check_memory_model(inst: Instruction) -> Result {
    let addressing = inst.enumerant(0, AddressingModel::from_u32)?;
    match (addressing, inst.enumerant(1, MemoryModel::from_u32)?) {
        (AddressingModel::Physical64, MemoryModel::OpenCL) => Ok(()),
        (AddressingModel::Physical64, model) => {
            Err(unsupported(format!("the memory model {model:?}")))
        }
        _ => Err(unsupported(format!("the addressing model {addressing:?}"))),
    }
}

fn instruction_set(name: &str) -> Result<InstructionSet> {
    match name {
        "OpenCL.std" => Ok(InstructionSet::OpenCl),
        "DebugInfo" | "OpenCL.DebugInfo.100" | "SPIRV.debug" => Ok(InstructionSet::NonSemantic),
        _ if name.starts_with("NonSemantic.") => Ok(InstructionSet::NonSemantic),
        _ => Err(unsupported(format!("the instruction set '{name}'"))),
    }
}

/// OpenCL C has the same modes in the same order, in other bits.
fn sampler_flags(inst: Instruction) -> Result<u32> {
    let (addressing, is_normalised, filter) = (inst.word(2)?, inst.word(3)?, inst.word(4)?);
    ensure(addressing <= 4 && is_normalised <= 1 && filter <= 1, "a sampler has an unknown mode")?;
    Ok(addressing << 1 | is_normalised | 0x10 << filter)
}

fn constant(globals: &Globals, inst: Instruction) -> Result<Option<Constant>> {
    let ty = || {
        let ty = globals.ty(inst.word(0)?)?;
        ty.ensure_storable().map(|()| ty)
    };
    let specialised = || {
        let number = globals.annotations.operand(inst.word(1).ok()?, Decoration::SpecId)?;
        globals.settings.spec_constants.get(&number).copied()
    };
    Ok(Some(match inst.op {
        Op::Undef => Constant::undefined(&globals.ty(inst.word(0)?)?),
        Op::ConstantNull => Constant::null(&ty()?),
        Op::ConstantTrue | Op::ConstantFalse => {
            Constant::number(&ty()?, (inst.op == Op::ConstantTrue).into())?
        }
        Op::SpecConstantTrue | Op::SpecConstantFalse => {
            let truth = specialised().map_or(inst.op == Op::SpecConstantTrue, |bits| bits != 0);
            Constant::number(&ty()?, truth.into())?
        }
        Op::Constant => Constant::number(&ty()?, number(inst.rest(2))?)?,
        Op::SpecConstant => {
            Constant::number(&ty()?, specialised().unwrap_or(number(inst.rest(2))?))?
        }
        Op::ConstantComposite | Op::SpecConstantComposite => {
            let members = inst.rest(2).iter().map(|&id| globals.constant(id).cloned());
            Constant::composite(&ty()?, members.collect::<Result<_>>()?)?
        }
        Op::SpecConstantOp => {
            folding::fold(globals, &ty()?, inst.enumerant(2, Op::from_u32)?, inst.rest(3))?
        }
        _ => return Ok(None),
    }))
}
