//! What is known of each AMD processor.

/// An AMD processor.
#[derive(PartialEq, Eq, Debug)]
pub struct Processor {
    /// LLVM's name for it.
    pub name: &'static str,
    /// The most LDS that one work-group can have.
    pub lds_bytes: u64,
}

impl Processor {
    /// Every processor.
    pub const ALL: &[Processor] = &[Processor { name: "gfx90a", lds_bytes: 65536 }];

    /// The processor of this name.
    pub fn named(name: &str) -> Option<&'static Processor> {
        Self::ALL.iter().find(|processor| processor.name == name)
    }
}
