//! The globals that stand for work-item functions in PoCL's dialect.

/// What a placeholder stands for. A number is a dimension, from 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Placeholder {
    /// The work-item's position in its group.
    LocalId(u32),
    /// The size of a group.
    LocalSize(u32),
    /// The number of groups.
    GroupCount(u32),
    /// The group's position in the launch.
    GroupId(u32),
    /// What the launch adds to each global id.
    GlobalOffset(u32),
    /// The work-item's position in the launch.
    GlobalId(u32),
    /// The number of dimensions.
    Dimensions,
    /// The size of a sub-group.
    SubGroupSize,
    /// The address of the program's global variables.
    GlobalsBuffer,
}

impl Placeholder {
    /// Every placeholder, with the name of its global.
    pub const ALL: [(&str, Placeholder); 21] = [
        ("_local_id_x", Self::LocalId(0)),
        ("_local_id_y", Self::LocalId(1)),
        ("_local_id_z", Self::LocalId(2)),
        ("_local_size_x", Self::LocalSize(0)),
        ("_local_size_y", Self::LocalSize(1)),
        ("_local_size_z", Self::LocalSize(2)),
        ("_num_groups_x", Self::GroupCount(0)),
        ("_num_groups_y", Self::GroupCount(1)),
        ("_num_groups_z", Self::GroupCount(2)),
        ("_group_id_x", Self::GroupId(0)),
        ("_group_id_y", Self::GroupId(1)),
        ("_group_id_z", Self::GroupId(2)),
        ("_global_offset_x", Self::GlobalOffset(0)),
        ("_global_offset_y", Self::GlobalOffset(1)),
        ("_global_offset_z", Self::GlobalOffset(2)),
        ("_global_id_x", Self::GlobalId(0)),
        ("_global_id_y", Self::GlobalId(1)),
        ("_global_id_z", Self::GlobalId(2)),
        ("_work_dim", Self::Dimensions),
        ("_pocl_sub_group_size", Self::SubGroupSize),
        ("_pocl_gvar_buffer", Self::GlobalsBuffer),
    ];

    /// Whether its value depends on how the launch is divided into groups.
    pub fn observes_groups(self) -> bool {
        use Placeholder::*;
        !matches!(self, GlobalId(_) | GlobalOffset(_) | Dimensions | GlobalsBuffer)
    }

    /// What the global of this name stands for.
    pub fn named(name: &str) -> Option<Placeholder> {
        Self::ALL.into_iter().find(|each| each.0 == name).map(|(_, placeholder)| placeholder)
    }
}
