//! What a kernel takes. The cache stores these types.

use serde::{Deserialize, Serialize};

use crate::{Access, Element, Error, Member, Shape};

/// Why the command cannot pass anything for a [`ParamKind::Pipe`] or a [`ParamKind::Opaque`].
pub const NO_OPAQUE_ARGUMENTS: &str =
    "pipes need the OpenCL driver, and other opaque types cannot be passed on the CPU";

/// A kernel as its caller sees it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Signature {
    /// The kernel's name.
    pub name: String,
    /// Its parameters.
    pub params: Vec<Param>,
    /// The group size that it insists on.
    pub required_size: Option<[u32; 3]>,
    /// The size of sub-groups that it insists on, if that is one of [`SUB_GROUP_SIZES`](crate::SUB_GROUP_SIZES).
    pub required_sub_group_size: Option<u32>,
    /// The most work-items that it allows in a group.
    pub max_group_items: u64,
    /// Whether the group size must divide the global size.
    pub uniform_groups: bool,
    /// Whether it can tell how its work-items are grouped.
    pub observes_groups: bool,
    /// Whether its work-items may wait for others of their group, which must then stay together.
    pub may_wait: bool,
    /// The dimension in which neighbouring work-items seem to access neighbouring addresses.
    pub contiguous_dimension: usize,
    /// Whether its groups may wait for one another, which needs a cooperative launch.
    pub waits_for_grid: bool,
    /// The bytes of its local variables that have a size.
    pub static_local_bytes: u64,
    /// Whether it has so much code that compiling it for a further group size costs more than that can gain.
    pub is_large: bool,
    /// The room that its local variables with no size get, if it has any.
    pub dynamic_local_bytes: Option<u64>,
    /// Whether it runs a block, which only kernels can enqueue.
    pub is_block: bool,
}

/// One parameter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Param {
    /// Its name, which may be empty.
    pub name: String,
    /// Its type as the source spells it, or else as the IR does.
    pub type_name: String,
    /// Whether its type is known from the source. The IR does not tell signed from unsigned.
    pub has_source_type: bool,
    /// What must be passed.
    pub kind: ParamKind,
    /// The numbers that the value, or what it points to, consists of, where they are of one type.
    pub element: Option<Element>,
    /// The size of one of the things that it points to, if that is known.
    pub pointee_size: Option<usize>,
    /// The numbers in the struct that it is or points to, as far as they are known.
    pub members: Vec<Member>,
    /// Where its argument lies among the others.
    pub offset: usize,
    /// Whether it is an integer that may decide how often a loop runs.
    pub bounds_loop: bool,
}

/// What must be passed for a parameter.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum ParamKind {
    /// This many bytes.
    Value(usize),
    /// The address of global or constant memory.
    Buffer {
        /// Whether the kernel's type allows it to write there.
        writable: bool,
    },
    /// The address of work-group memory.
    Local,
    /// An image.
    Image {
        /// Its type.
        shape: Shape,
        /// Its qualifier.
        access: Access,
    },
    /// A sampler.
    Sampler,
    /// A queue on the device.
    Queue,
    /// The address of a [pipe](crate::PipeLayout).
    Pipe,
    /// Another handle, which cannot be passed.
    Opaque,
}

impl Signature {
    /// What messages call a parameter: its name, or else its index.
    pub fn label(&self, index: usize) -> String {
        let name = &self.params[index].name;
        if name.is_empty() { index.to_string() } else { name.clone() }
    }

    /// Says whether the number of arguments is right.
    pub fn check_count(&self, given: usize) -> Result<(), Error> {
        if given == self.params.len() {
            return Ok(());
        }
        let params: Vec<_> = self.params.iter().map(Param::declaration).collect();
        let (name, count, list) = (&self.name, params.len(), params.join(", "));
        let plural = if count == 1 { "" } else { "s" };
        let message =
            format!("kernel '{name}' takes {count} argument{plural} ({list}), not {given}");
        Err(Error::Input(message))
    }

    /// An error in the argument for a parameter.
    pub fn complain(&self, index: usize, complaint: &str) -> Error {
        let (name, param) = (&self.name, self.params[index].declaration());
        Error::Input(format!("argument {index} of kernel '{name}' ({param}): {complaint}"))
    }

    /// The work-items in each of its sub-groups but the last of a group.
    pub fn sub_group_size(&self) -> u32 {
        self.required_sub_group_size.unwrap_or(crate::SUB_GROUP_SIZE)
    }

    /// The bytes that all arguments take.
    pub fn arguments_size(&self) -> usize {
        self.params.last().map_or(0, |last| last.offset + last.size())
    }
}

impl Param {
    /// The bytes of the argument for an image.
    pub const IMAGE_BYTES: usize = 32;

    fn declaration(&self) -> String {
        format!("{} {}", self.type_name, self.name).trim().to_owned()
    }

    /// Whether it points to global or constant memory.
    pub fn is_buffer(&self) -> bool {
        matches!(self.kind, ParamKind::Buffer { .. })
    }

    /// The bytes of its argument. That of a local pointer is an offset from the frame.
    pub fn size(&self) -> usize {
        match self.kind {
            ParamKind::Value(size) => size,
            ParamKind::Image { .. } => Param::IMAGE_BYTES,
            _ => 8,
        }
    }
}
