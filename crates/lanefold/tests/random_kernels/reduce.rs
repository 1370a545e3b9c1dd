//! The edits that make a kernel smaller. They are numbered, so a seed and a list of numbers tell
//! another process which kernel is meant.

use std::mem;

use crate::syntax::{Block, Expr, Form, Kernel, Statement};

/// The kernel after one edit, unless there are not so many. It may be undefined, or not compile.
pub fn edit(kernel: &Kernel, number: usize) -> Option<Kernel> {
    let (mut edited, mut editor) = (kernel.clone(), Editor { to_skip: number });
    let Kernel { body, helpers, .. } = &mut edited;
    let mut bodies: Vec<_> = helpers.iter_mut().map(|it| &mut it.body).chain([body]).collect();
    // Statements come first, since each takes many expressions with it.
    let is_edited = bodies.iter_mut().rev().any(|body| editor.statements(body))
        || bodies.iter_mut().rev().any(|body| editor.expressions(body))
        || editor.launch(&mut edited);
    is_edited.then_some(edited)
}

/// Each method offers its edits in turn, and returns whether one was made.
struct Editor {
    to_skip: usize,
}

impl Editor {
    fn takes_next(&mut self) -> bool {
        let is_taken = self.to_skip == 0;
        self.to_skip = self.to_skip.saturating_sub(1);
        is_taken
    }

    /// Removes a statement, or puts one of its blocks in its place.
    fn statements(&mut self, block: &mut Block) -> bool {
        (0..block.len()).rev().any(|at| {
            let mut nothing = Block::new();
            let stand_ins = [&mut nothing].into_iter().chain(parts(&mut block[at]).1);
            let taken = stand_ins.into_iter().find(|_| self.takes_next()).map(mem::take);
            if let Some(stand_in) = taken {
                block.splice(at..=at, stand_in);
                return true;
            }
            parts(&mut block[at]).1.into_iter().any(|inner| self.statements(inner))
        })
    }

    fn expressions(&mut self, block: &mut Block) -> bool {
        block.iter_mut().any(|statement| {
            let (values, blocks) = parts(statement);
            values.into_iter().any(|value| self.expr(value))
                || blocks.into_iter().any(|inner| self.expressions(inner))
        })
    }

    /// Puts a constant or an operand in the place of an expression.
    fn expr(&mut self, expr: &mut Expr) -> bool {
        let constants = [0, 1].map(|number| Expr::constant(expr.ty, number));
        let operands = expr.operands.iter().map(|operand| operand.clone().to(expr.ty));
        let mut smaller = constants.into_iter().chain(operands).filter(|it| size(it) < size(expr));
        if let Some(stand_in) = smaller.find(|_| self.takes_next()) {
            *expr = stand_in;
            return true;
        }
        expr.operands.iter_mut().any(|operand| self.expr(operand))
    }

    fn launch(&mut self, kernel: &mut Kernel) -> bool {
        let Kernel { range, requires_size, wants_few_waves, has_generic_pointers, .. } = kernel;
        let is_one_group = (0..3).all(|at| range.global[at] <= range.local[at]);
        if !is_one_group && self.takes_next() {
            range.global = range.local;
        } else if *range != range.plain() && self.takes_next() {
            *range = range.plain();
        } else {
            let flags = [requires_size, wants_few_waves, has_generic_pointers];
            return flags.into_iter().any(|flag| *flag && self.takes_next() && mem::take(flag));
        }
        true
    }
}

fn size(expr: &Expr) -> usize {
    let own = if matches!(expr.form, Form::Constant(_)) { 1 } else { 2 };
    own + expr.operands.iter().map(size).sum::<usize>()
}

/// The values and the blocks that a statement holds.
fn parts(statement: &mut Statement) -> (Vec<&mut Expr>, Vec<&mut Block>) {
    match statement {
        Statement::Assign(place, value) => {
            let mut values = indices(place);
            values.extend(if value.is_row() { indices(value) } else { vec![value] });
            (values, vec![])
        }
        Statement::Update { index, value, .. } => (vec![index, value], vec![]),
        Statement::If(test, yes, no) => (vec![test], vec![yes, no]),
        Statement::Switch(value, cases) => (vec![value], cases.iter_mut().collect()),
        Statement::Loop(it) => {
            let (test, skipped) =
                it.side_entry.as_mut().map(|it| (&mut it.test, &mut it.skipped)).unzip();
            let values = [&mut it.first, &mut it.test, &mut it.next].into_iter().chain(test);
            (values.collect(), [&mut it.body].into_iter().chain(skipped).collect())
        }
        Statement::Labelled(_, body) | Statement::Share(body) => (vec![], vec![body]),
        _ => (vec![], vec![]),
    }
}

fn indices(place: &mut Expr) -> Vec<&mut Expr> {
    let vectors = usize::from(matches!(place.form, Form::Component));
    place.operands.iter_mut().skip(vectors).collect()
}
