//! Whole functions: their headers, their blocks and the flow of control between those.

use std::collections::BTreeSet;

use lanefold_llvm::clang::DECLARED_IN_SOURCE;
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{FunctionParameterAttribute as Attribute, LoopControl, Op};

use crate::binary::{Id, Instruction, number};
use crate::body::{Body, Local};
use crate::error::{Result, ensure, invalid};
use crate::instructions;
use crate::module::{Globals, Prototype};
use crate::types::Type;
use crate::value::{Value, list};

pub fn translate_all(globals: &Globals, instructions: &[Instruction]) -> Result {
    for part in instructions.split_inclusive(|inst| inst.op == Op::FunctionEnd) {
        if let Some(start) = part.iter().position(|inst| inst.op == Op::Function) {
            let function = &part[start..part.len() - 1];
            translate(globals, function[0].word(1)?, &function[1..])?;
        }
    }
    Ok(())
}

/// The attribute that tells how a narrow integer is passed.
pub fn extension(globals: &Globals, id: Id) -> &'static str {
    let has = |attribute| globals.annotations.has_attribute(id, attribute);
    match (has(Attribute::Sext), has(Attribute::Zext)) {
        (true, _) => "signext",
        (_, true) => "zeroext",
        _ => "",
    }
}

/// The type and the alignment of what a parameter passes by value.
pub fn passed_by_value(globals: &Globals, id: Id, ty: &Type) -> Result<Option<(Type, u64)>> {
    if !globals.annotations.has_attribute(id, Attribute::ByVal) {
        return Ok(None);
    }
    let pointee = globals.pointee(ty)?;
    let alignment = globals.alignment(id, &pointee);
    pointee.ensure_storable().map(|()| Some((pointee, alignment)))
}

fn translate(globals: &Globals, id: Id, instructions: &[Instruction]) -> Result {
    let prototype = globals.function(id)?;
    let blocks = instructions.chunk_by(|_, next| next.op != Op::Label);
    let blocks: Vec<_> = blocks.filter(|block| block[0].op == Op::Label).collect();
    let Some(first) = blocks.first() else { return declare(globals, id, prototype) };
    let b = Body::new(globals);
    let mut params = Vec::new();
    for (id, ty) in &prototype.params {
        let mut param = Value::new(ty, b.fresh_name(globals.annotations.name(*id)));
        params.push(format!("{ty} {} {}", extension(globals, *id), param.text));
        // `byval` would need a private pointer on AMD's GPUs, so the callee makes the copy.
        if let Some((pointee, alignment)) = passed_by_value(globals, *id, ty)? {
            let copy = b.variable(None, &pointee, alignment);
            b.effect(format_args!(
                "call void @llvm.memcpy(ptr align {alignment} {}, {ty} align {alignment} {}, i64 {}, i1 false)",
                copy.text, param.text, pointee.size
            ));
            param = b.reinterpret(&copy, ty);
        }
        b.define(*id, Local::Value(param))?;
    }
    b.effect(format_args!("br label {}", label(first[0].word(0)?)));
    let mut flow = Flow::default();
    flow.translate_blocks(&b, &blocks)?;
    flow.complete_phis(&b)?;
    let Prototype { symbol, linkage, result, .. } = prototype;
    let (extension, params) = (extension(globals, id), list(params));
    b.finish(&format!(
        "define {linkage} {extension} {result} {symbol}({params}) convergent nounwind"
    ))
}

fn declare(globals: &Globals, id: Id, prototype: &Prototype) -> Result {
    let param = |(id, ty): &(Id, Type)| {
        Ok(match passed_by_value(globals, *id, ty)? {
            Some((pointee, alignment)) => format!("{ty} byval({pointee}) align {alignment}"),
            None => format!("{ty} {}", extension(globals, *id)),
        })
    };
    let params = list(prototype.params.iter().map(param).collect::<Result<Vec<_>>>()?);
    let (Prototype { symbol, result, .. }, extension) = (prototype, extension(globals, id));
    globals.output.write(&format!(
        "declare {extension} {result} {symbol}({params}) convergent nounwind \"{DECLARED_IN_SOURCE}\""
    ))
}

fn label(id: Id) -> String {
    format!("%block.{id}")
}

#[derive(Default)]
struct Flow<'m> {
    /// The block that has begun and not ended.
    block: Option<Id>,
    /// Where the last block may branch to.
    successors: Vec<Id>,
    /// How many edges lead from one block to another. A phi of IR lists each.
    edges: FxHashMap<(Id, Id), usize>,
    /// Each with its line, which is completed once all values are known.
    phis: Vec<(Instruction<'m>, Id, usize)>,
    /// The metadata of loops, by their headers. Any later branch to a header is its back edge.
    loops: FxHashMap<Id, String>,
    /// The metadata for the branch that comes next.
    next_loop: Option<String>,
}

impl<'m> Flow<'m> {
    /// Takes each block after one of its predecessors, and so after its dominators. SPIR-V demands that order,
    /// but Khronos's translator has long kept LLVM's. Blocks that nothing reaches are left out.
    fn translate_blocks(&mut self, b: &Body, blocks: &[&[Instruction<'m>]]) -> Result {
        let numbered = blocks.iter().zip(0..).map(|(block, at)| Ok((block[0].word(0)?, at)));
        let mut unreached = numbered.collect::<Result<FxHashMap<_, usize>>>()?;
        ensure(unreached.len() == blocks.len(), "two blocks have one label")?;
        unreached.retain(|_, at| *at > 0);
        let mut pending = BTreeSet::from([0]);
        while let Some(at) = pending.pop_first() {
            for &inst in blocks[at] {
                self.translate(b, inst).and_then(|()| b.charge()).map_err(|it| inst.locate(it))?;
            }
            ensure(self.block.is_none(), "a block has no end")?;
            pending.extend(self.successors.iter().filter_map(|it| unreached.remove(it)));
        }
        Ok(())
    }

    fn translate(&mut self, b: &Body, inst: Instruction<'m>) -> Result {
        if instructions::is_ignored(b, inst) {
            return Ok(());
        }
        if inst.op == Op::Label {
            self.block = Some(inst.word(0)?);
            b.line(format!("block.{}:", inst.word(0)?));
            return Ok(());
        }
        let block = self.block.ok_or_else(|| invalid("it stands outside a block"))?;
        match inst.op {
            Op::Phi => {
                let (ty, name) = (b.result_type(inst)?, b.fresh_name(None));
                self.phis.push((inst, block, b.line(format!("{name} = phi {ty} "))));
                b.define(inst.word(1)?, Local::Value(Value::new(&ty, name)))
            }
            Op::LoopMerge => {
                self.loops.extend(unrolling(b, inst.rest(2))?.map(|node| (block, node)));
                Ok(())
            }
            Op::LoopControlINTEL => unrolling(b, inst.words).map(|node| self.next_loop = node),
            Op::Branch => {
                let target = inst.word(0)?;
                self.end(b, block, format!("br label {}", label(target)), &[target])
            }
            Op::BranchConditional => {
                let ([condition], targets) = (b.values(inst, 0)?, [inst.word(1)?, inst.word(2)?]);
                let [yes, no] = targets.map(label);
                self.end(b, block, format!("br {condition}, label {yes}, label {no}"), &targets)
            }
            Op::Switch => {
                let ([selector], mut targets) = (b.values(inst, 0)?, vec![inst.word(1)?]);
                let mut text = format!("switch {selector}, label {} [", label(targets[0]));
                for case in inst.rest(2).chunks(1 + selector.ty.bits().div_ceil(32) as usize) {
                    let (literal, target) = (&case[..case.len() - 1], case[case.len() - 1]);
                    let literal = Value::from_bits(&selector.ty, number(literal)?);
                    text += &format!(" {literal}, label {}", label(target));
                    targets.push(target);
                }
                self.end(b, block, text + " ]", &targets)
            }
            Op::Return => self.end(b, block, "ret void".into(), &[]),
            Op::ReturnValue => self.end(b, block, format!("ret {}", b.value(inst.word(0)?)?), &[]),
            Op::Unreachable => self.end(b, block, "unreachable".into(), &[]),
            _ => instructions::translate(b, inst),
        }
    }

    fn end(&mut self, b: &Body, block: Id, terminator: String, targets: &[Id]) -> Result {
        targets.iter().for_each(|&target| *self.edges.entry((block, target)).or_default() += 1);
        let of_header = || targets.iter().find_map(|target| self.loops.get(target)).cloned();
        match self.next_loop.take().or_else(of_header) {
            Some(node) => b.line(format!("{terminator}, !llvm.loop {node}")),
            None => b.line(terminator),
        };
        (self.block, self.successors) = (None, targets.into());
        Ok(())
    }

    fn complete_phis(&self, b: &Body) -> Result {
        for &(phi, block, line) in &self.phis {
            let (mut parents, mut entries) = (FxHashSet::default(), Vec::new());
            for &[id, parent] in phi.rest(2).as_chunks().0.iter().filter(|it| parents.insert(it[1]))
            {
                for _ in 0..self.edges.get(&(parent, block)).copied().unwrap_or(0) {
                    let value = b.value(id).map_err(|error| phi.locate(error))?;
                    entries.push(format!("[ {}, {} ]", value.text, label(parent)));
                }
            }
            b.append(line, &list(entries));
        }
        Ok(())
    }
}

/// The metadata for a loop control and its parameters, if that asks for unrolling or forbids it.
fn unrolling(b: &Body, words: &[u32]) -> Result<Option<String>> {
    let Some((&mask, parameters)) = words.split_first() else { return Ok(None) };
    let has = |control: LoopControl| mask & control.bits() != 0;
    // Each of the bits from `DependencyLength` on has a parameter.
    let earlier =
        mask & (LoopControl::PARTIAL_COUNT.bits() - LoopControl::DEPENDENCY_LENGTH.bits());
    let property = match parameters.get(earlier.count_ones() as usize) {
        _ if has(LoopControl::DONT_UNROLL) => "!\"llvm.loop.unroll.disable\"".into(),
        Some(&count) if has(LoopControl::PARTIAL_COUNT) && count > 0 => {
            format!("!\"llvm.loop.unroll.count\", i32 {count}")
        }
        _ if has(LoopControl::UNROLL) => "!\"llvm.loop.unroll.enable\"".into(),
        _ => return Ok(None),
    };
    b.globals.output.loop_node(&property).map(Some)
}
