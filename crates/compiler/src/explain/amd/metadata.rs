//! The metadata of a code object: MessagePack in an ELF note.

use object::LittleEndian;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, SectionHeader};
use serde::Deserialize;

use crate::Error;
use crate::explain::report::Resources;

const NOTE_OWNER: &[u8] = b"AMDGPU";
const NT_AMDGPU_METADATA: u32 = 32;

#[derive(Deserialize)]
struct Document {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<Kernel>,
}

#[derive(Deserialize)]
pub struct Kernel {
    #[serde(rename = ".name")]
    pub name: String,
    #[serde(rename = ".args", default)]
    args: Vec<Argument>,
    /// Accumulation registers are included.
    #[serde(rename = ".vgpr_count")]
    pub vector_registers: u64,
    #[serde(rename = ".sgpr_count")]
    pub scalar_registers: u64,
    #[serde(rename = ".vgpr_spill_count", default)]
    spilled_vector_registers: u64,
    #[serde(rename = ".sgpr_spill_count", default)]
    spilled_scalar_registers: u64,
    #[serde(rename = ".private_segment_fixed_size")]
    scratch_bytes: u64,
    #[serde(rename = ".uses_dynamic_stack", default)]
    dynamic_stack: bool,
    #[serde(rename = ".group_segment_fixed_size")]
    pub lds_bytes: u64,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_group_size: u64,
}

#[derive(Deserialize)]
struct Argument {
    #[serde(rename = ".name", default)]
    name: String,
    #[serde(rename = ".value_kind")]
    kind: String,
}

/// The kernels of a code object that we have just made.
pub fn read(object: &[u8]) -> Result<Vec<Kernel>, Error> {
    let bug = |cause: String| Error::Bug(format!("cannot read the code object: {cause}"));
    let note = find_note(object).map_err(|cause| bug(cause.to_string()))?;
    let note = note.ok_or_else(|| bug("it has no metadata".into()))?;
    let document: Document = rmp_serde::from_slice(note).map_err(|cause| bug(cause.to_string()))?;
    Ok(document.kernels)
}

fn find_note(object: &[u8]) -> object::Result<Option<&[u8]>> {
    let header = FileHeader64::<LittleEndian>::parse(object)?;
    for section in header.section_headers(LittleEndian, object)? {
        for note in section.notes(LittleEndian, object)?.into_iter().flatten() {
            let note = note?;
            if note.name() == NOTE_OWNER && note.n_type(LittleEndian) == NT_AMDGPU_METADATA {
                return Ok(Some(note.desc()));
            }
        }
    }
    Ok(None)
}

impl Kernel {
    pub fn resources(&self) -> Resources {
        Resources {
            vector_registers: self.vector_registers,
            scalar_registers: self.scalar_registers,
            spilled_vector_registers: self.spilled_vector_registers,
            spilled_scalar_registers: self.spilled_scalar_registers,
            scratch_bytes: self.scratch_bytes,
            dynamic_stack: self.dynamic_stack,
            lds_bytes: self.lds_bytes,
        }
    }

    /// The names of the parameters that point to LDS.
    pub fn local_parameters(&self) -> impl Iterator<Item = &str> {
        let local = self.args.iter().filter(|arg| arg.kind == "dynamic_shared_pointer");
        local.map(|arg| arg.name.as_str())
    }
}
