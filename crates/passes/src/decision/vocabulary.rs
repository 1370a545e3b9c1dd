//! Homes and obstacles in words, as each vendor's manuals have them.

use super::{Home, HomeKind, Loss, Obstacle, Reason};
use crate::Architecture;

/// What a vendor calls things.
#[derive(PartialEq, Eq, Debug)]
pub struct Vocabulary {
    /// Where a private array lies unless it is moved.
    pub scratch: &'static str,
    /// The memory of a work-group.
    pub lds: &'static str,
    /// Where a table of constants goes.
    pub constants: &'static str,
    /// A work-group.
    pub group: &'static str,
}

impl Vocabulary {
    /// Those of an architecture's vendor.
    pub fn of(architecture: Architecture) -> &'static Vocabulary {
        match architecture {
            Architecture::R600 | Architecture::Amdgcn => &Vocabulary {
                scratch: "scratch",
                lds: "LDS",
                constants: "constant memory",
                group: "work-group",
            },
            Architecture::Nvptx => &Vocabulary {
                scratch: "local memory",
                lds: "shared memory",
                constants: "read-only global memory",
                group: "block",
            },
        }
    }

    /// Words that can follow "moved to".
    pub fn home(&self, home: Home) -> String {
        match home {
            Home::Registers(1) => "a register".into(),
            Home::Registers(count) => format!("{count} registers"),
            Home::ConstantMemory => self.constants.into(),
            Home::Original => self.kind(HomeKind::Original).into(),
            Home::Lds { item, is_interleaved, .. } => {
                let layout = if is_interleaved { "interleaved" } else { "in whole slices" };
                format!("{} bytes of {}, {layout}", item.size, self.lds)
            }
        }
    }

    /// Words that can follow "in".
    pub fn kind(&self, kind: HomeKind) -> &'static str {
        match kind {
            HomeKind::Scratch => self.scratch,
            HomeKind::Registers => "registers",
            HomeKind::Lds => self.lds,
            HomeKind::ConstantMemory => self.constants,
            HomeKind::Original => "the memory that it copies",
        }
    }

    /// A sentence on what chose a home, unless that was its price.
    pub fn reason(&self, reason: Reason) -> Option<String> {
        Some(match reason {
            Reason::Price => return None,
            Reason::Pin => "it is pinned there".into(),
            Reason::SmallArray => "a small plain array is kept in registers at this price".into(),
            Reason::OneWave => {
                format!("a kernel that asks for one wave has its arrays in {}", self.lds)
            }
        })
    }

    /// A sentence for each of the obstacles to registers and to LDS that there is.
    pub fn obstacles(&self, registers: Option<Obstacle>, lds: Option<Obstacle>) -> Vec<String> {
        let sentence = |(home, obstacle): (_, Option<_>)| {
            Some(format!("not in {home}: {}", self.obstacle(obstacle?)))
        };
        [("registers", registers), (self.lds, lds)].into_iter().filter_map(sentence).collect()
    }

    pub(crate) fn obstacle(&self, obstacle: Obstacle) -> String {
        use Obstacle::*;
        let Vocabulary { scratch, lds, group, .. } = self;
        match obstacle {
            AtomicAccess => "an access is atomic".into(),
            NotWholeBytes => "it is accessed as a type that cannot be cut into bytes".into(),
            OverArrayLimit { needed, limit } => {
                format!("it needs {needed} registers, and one array may have {limit}")
            }
            OverBudget { needed, left } => {
                format!("it needs {needed} registers, and {left} are left for arrays")
            }
            RegistersCostWaves { needed, available } => format!(
                "the function would use about {needed} registers, and loses waves above {available}"
            ),
            OverRegisterLimit { needed, available } => {
                format!("the function would use about {needed} registers, and may have {available}")
            }
            CostsMore { price, chosen } => format!("its price there is {price}, against {chosen}"),
            CostsMoreInShortLoops => {
                format!("it would cost more there than in {scratch} if its loops are short")
            }
            NotAGpu => "the module is not for an AMD or NVIDIA GPU".into(),
            NotAKernel => "the function is not a kernel".into(),
            KernelIsCalled => "the kernel is also called as a function".into(),
            UnknownGroupSize => format!("the kernel does not state its {group} size"),
            LocalParameter => format!("a local pointer parameter may claim all of {lds}"),
            DynamicLds => format!("dynamic {lds} may claim all of {lds}"),
            LdsIsPlaced => format!("the kernel's {lds} has already been laid out"),
            LdsIsFull { needed, left } => {
                format!("a {group} needs {needed} bytes for it, and {left} are left")
            }
            LdsCostsWaves { needed, before, after } => format!(
                "{needed} bytes for a {group} would lower occupancy from {before} to {after}"
            ),
            CannotInterleave => {
                "it cannot be interleaved, so threads would contend for banks".into()
            }
            WarpsAreWorthMore { loss: Loss { before, after }, .. } => format!(
                "occupancy would fall from {before} warps to {after}, which costs more than it gains"
            ),
            TooFewBlocks { blocks, wanted } => format!(
                "the kernel asks for {wanted} blocks on a multiprocessor, which would hold {blocks}"
            ),
        }
    }
}

impl std::fmt::Display for Loss {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "that is worth a fall in occupancy from {} warps to {}", self.before, self.after)
    }
}
