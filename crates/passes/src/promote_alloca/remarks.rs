//! The remarks that say where an array went, or why it stayed.

use lanefold_llvm::Inst;

use crate::analysis::private::{self, Escape, PrivateArray, source_name};
use crate::decision::{
    Choice, Decision, Home, Obstacle, Outcome, PrivateVariable, Reason, Vocabulary,
};
use crate::{Diagnostic, Severity};

/// What a remark says of an array, noted while the array is still there.
pub(super) struct Subject {
    /// A remark that has the array's place, and its description as the start of the message.
    opening: Diagnostic,
    variables: Vec<PrivateVariable>,
    words: &'static Vocabulary,
}

impl Subject {
    pub fn of(array: &PrivateArray, words: &'static Vocabulary) -> Subject {
        let slots: Vec<_> = array.slots.iter().map(|&(slot, _)| slot).collect();
        // An alloca has no source line, but its lifetime starts at its declaration.
        let starts = array.markers.iter().copied().filter(|&marker| private::starts_life(marker));
        let mut uses = starts.chain(array.accesses.iter().rev().map(|access| access.inst));
        let first = uses.find(|inst| inst.location().is_some());
        let description = format!("{} ({} bytes)", names(&slots), array.size);
        let opening = Diagnostic::remark(description).at(first.unwrap_or(slots[0]));
        Subject { opening, variables: slots.into_iter().map(PrivateVariable::of).collect(), words }
    }

    pub fn moved(self, home: Home, registers: Option<Obstacle>, choice: Choice) -> Diagnostic {
        let conclusion = format!("moved to {}", self.words.home(home));
        let remark = self.concluded(&conclusion, Outcome::Moved { home, registers, choice });
        match home {
            Home::Lds { loss: Some(loss), .. } => remark.note(loss.to_string()),
            _ => remark,
        }
    }

    pub fn stayed(
        self,
        registers: Option<Obstacle>,
        lds: Option<Obstacle>,
        choice: Choice,
    ) -> Diagnostic {
        let (words, outcome) = (self.words, Outcome::Stayed { registers, lds, choice });
        let remark = self.concluded(&format!("stays in {}", words.scratch), outcome).missed();
        let notes = match choice.reason {
            Reason::Pin => words.reason(choice.reason).into_iter().collect(),
            _ => words.obstacles(registers, lds),
        };
        Diagnostic { notes, ..remark }
    }

    /// A warning about the array, whose message goes on from its description.
    pub fn warning(&self, rest: &str) -> Diagnostic {
        let message = format!("{} {rest}", self.opening.message);
        Diagnostic { message, severity: Severity::Warning, ..self.opening.clone() }
    }

    pub fn unrolled(self) -> Diagnostic {
        let message =
            format!("{} has its loops unrolled, to make indices constant", self.opening.message);
        Diagnostic { message, ..self.opening }
    }

    fn concluded(self, conclusion: &str, outcome: Outcome) -> Diagnostic {
        Diagnostic { message: format!("{} {conclusion}", self.opening.message), ..self.opening }
            .reporting(Decision::Array { variables: self.variables, outcome })
    }
}

/// The remark for an array whose address escapes, at the place where it does.
pub(super) fn escaped(escape: &Escape, words: &Vocabulary) -> Diagnostic {
    let variables = escape.slots.iter().copied().map(PrivateVariable::of).collect();
    let outcome = Outcome::Escaped { cause: escape.to_string(), reason: escape.reason };
    Diagnostic::remark(format!("{} stays in {}: {escape}", names(&escape.slots), words.scratch))
        .reporting(Decision::Array { variables, outcome })
        .at(escape.at)
        .missed()
}

/// The warning for a pinned array whose address escapes.
pub(super) fn pin_escaped(escape: &Escape, words: &Vocabulary) -> Diagnostic {
    let (names, scratch) = (names(&escape.slots), words.scratch);
    Diagnostic::warning(format!("{names} is pinned, but must stay in {scratch}: {escape}"))
        .at(escape.at)
}

fn names(slots: &[Inst]) -> String {
    let name = |slot: &Inst| match source_name(*slot).as_str() {
        "" => "an unnamed array".into(),
        name => format!("'{name}'"),
    };
    let mut names: Vec<_> = slots.iter().map(name).collect();
    // The optimiser may have split one variable into several.
    names.dedup();
    names.join(" with ")
}
