//! The modes of a program's code, which the built-ins must follow.

use lanefold_llvm::{Function, Module};
use lanefold_passes::rewrite::features::add_feature;
use lanefold_passes::{Processor, WAVES_OF_64};

/// How a function treats floating-point numbers. A library leaves that to its callers.
const MATHS_ATTRIBUTES: [&str; 6] = [
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "less-precise-fpmad",
    "no-infs-fp-math",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
];

/// What the program's own functions agree on, and the library's must share.
pub(super) struct Modes {
    /// Each of [`MATHS_ATTRIBUTES`] that is the same everywhere, with its value unless it is absent.
    maths: Vec<(&'static str, Option<String>)>,
    has_wide_waves: bool,
}

impl Modes {
    pub fn of(module: &Module, processor: &Processor) -> Modes {
        let agreed = |name| {
            let mut values = module.definitions().map(|function| function.attributes().text(name));
            let first = values.next()?;
            values.all(|value| value == first).then_some((name, first))
        };
        Modes {
            maths: MATHS_ATTRIBUTES.into_iter().filter_map(agreed).collect(),
            has_wide_waves: module.definitions().any(|it| processor.running(it).wave_size == 64),
        }
    }

    pub fn rocm_controls(&self) -> [(&str, bool); 2] {
        [("daz_opt", self.flushes_denormals()), ("wavefrontsize64", self.has_wide_waves)]
    }

    fn flushes_denormals(&self) -> bool {
        let denormal = self.maths.iter().filter(|(name, _)| name.starts_with("denormal"));
        let mut modes = denormal.flat_map(|(_, mode)| mode).flat_map(|mode| mode.split(','));
        modes.any(|mode| mode == "preserve-sign")
    }

    pub fn impose_on(&self, function: Function) {
        for (name, value) in &self.maths {
            match value {
                Some(value) => function.attributes().set_text(name, value),
                None => function.attributes().remove(name),
            }
        }
        if self.has_wide_waves {
            add_feature(function, WAVES_OF_64);
        }
    }
}
