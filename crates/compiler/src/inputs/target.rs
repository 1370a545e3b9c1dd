//! What can be compiled for.

use std::fmt;
use std::str::FromStr;

use lanefold_passes::{Architecture, Processor};

use crate::Error;

/// A device to compile for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Target {
    /// The processor that this program runs on.
    Cpu,
    /// An AMD GPU.
    Amd(TargetId),
    /// An NVIDIA GPU.
    Nvidia(TargetId),
    /// Any OpenCL driver that loads SPIR-V.
    Spirv,
}

impl Target {
    fn of(id: TargetId) -> Target {
        match id.processor.architecture {
            Architecture::Amdgcn | Architecture::R600 => Target::Amd(id),
            Architecture::Nvptx => Target::Nvidia(id),
        }
    }

    /// The name of every target that code is generated for.
    pub fn names() -> impl Iterator<Item = &'static str> {
        let names = Processor::ALL.iter().map(|processor| processor.name);
        let gpus = names.filter(|name| name.starts_with("gfx") || name.starts_with("sm_"));
        ["cpu", "spirv"].into_iter().chain(gpus)
    }

    /// The GPU, if it is one.
    pub fn gpu(self) -> Option<TargetId> {
        match self {
            Target::Amd(id) | Target::Nvidia(id) => Some(id),
            _ => None,
        }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Target, Error> {
        match name {
            "cpu" => Ok(Target::Cpu),
            "spirv" => Ok(Target::Spirv),
            _ => name.parse().map(Target::of),
        }
    }
}

/// A GPU as ROCm names it: a processor, and the modes that its code requires, as in `gfx90a:xnack-`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct TargetId {
    /// The processor.
    pub processor: &'static Processor,
    /// Whether each of [`FEATURES`] must be on or off. Code for neither runs with both.
    settings: [Option<bool>; FEATURES.len()],
}

/// The features that an id may set, in the order of its canonical form, with the processors that have them.
#[rustfmt::skip]
const FEATURES: [(&str, &[&str]); 2] = [
    ("sramecc", &["gfx906", "gfx908", "gfx90a", "gfx9-4-generic", "gfx942", "gfx950"]),
    ("xnack", &[
        "gfx801", "gfx810", "gfx9-generic", "gfx900", "gfx902", "gfx904", "gfx906", "gfx908", "gfx909",
        "gfx90a", "gfx90c", "gfx9-4-generic", "gfx942", "gfx950", "gfx10-1-generic", "gfx1010", "gfx1011",
        "gfx1012", "gfx1013",
    ]),
];

impl TargetId {
    /// Each feature that is set, with its `+` or `-`.
    pub(crate) fn features(self) -> impl Iterator<Item = (&'static str, char)> {
        let sign = |is_on| if is_on { '+' } else { '-' };
        let features = FEATURES.into_iter().zip(self.settings);
        features.filter_map(move |((name, _), setting)| Some((name, sign(setting?))))
    }

    /// Takes a word such as `xnack-`, or says what is wrong with it.
    fn set(&mut self, word: &str) -> Result<(), String> {
        let (name, processor) = (word.strip_suffix(['+', '-']), self.processor.name);
        let at = FEATURES.iter().position(|&(known, _)| name == Some(known));
        let at =
            at.ok_or_else(|| format!("'{word}' is none of sramecc+, sramecc-, xnack+ and xnack-"))?;
        let (name, processors) = FEATURES[at];
        if !processors.contains(&processor) {
            return Err(format!("{processor} has no setting for {name}"));
        }
        match self.settings[at].replace(word.ends_with('+')) {
            Some(_) => Err(format!("it sets {name} twice")),
            None => Ok(()),
        }
    }
}

impl FromStr for TargetId {
    type Err = Error;

    fn from_str(text: &str) -> Result<TargetId, Error> {
        let mut words = text.split(':');
        let processor = words.next().and_then(Processor::named).ok_or_else(|| {
            Error::Request(format!(
                "unknown target '{text}': give 'cpu', 'spirv', an AMD processor such as 'gfx90a', or an NVIDIA one such as 'sm_90'"
            ))
        })?;
        let mut id = TargetId { processor, settings: Default::default() };
        let invalid = |cause| Error::Request(format!("invalid target id '{text}': {cause}"));
        words.try_for_each(|word| id.set(word)).map_err(invalid)?;
        Ok(id)
    }
}

impl fmt::Display for TargetId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.processor.name)?;
        self.features().try_for_each(|(name, sign)| write!(formatter, ":{name}{sign}"))
    }
}
