//! The metadata of a code object: MessagePack in an ELF note.

use object::LittleEndian;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, SectionHeader};
use serde::Deserialize;

use crate::explain::report::Resources;

const NOTE_OWNER: &[u8] = b"AMDGPU";
const NT_AMDGPU_METADATA: u32 = 32;

#[derive(Deserialize)]
pub struct Metadata {
    /// The triple and the target id. Code objects before version 4 do not have it.
    #[serde(rename = "amdhsa.target")]
    pub target: Option<String>,
    #[serde(rename = "amdhsa.kernels")]
    pub kernels: Vec<KernelMetadata>,
}

#[derive(Deserialize)]
pub struct KernelMetadata {
    #[serde(rename = ".name")]
    pub name: String,
    /// The symbol of its descriptor.
    #[serde(rename = ".symbol")]
    pub descriptor: String,
    #[serde(rename = ".wavefront_size")]
    pub wave_size: u64,
    #[serde(rename = ".args", default)]
    args: Vec<ArgumentMetadata>,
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
struct ArgumentMetadata {
    #[serde(rename = ".name", default)]
    name: String,
    #[serde(rename = ".value_kind")]
    kind: String,
}

/// The metadata of a code object, or what is wrong with it.
pub fn read(object: &[u8]) -> Result<Metadata, String> {
    let notes = find_notes(object).map_err(|cause| cause.to_string())?;
    let mut parts = notes.into_iter().map(|note| {
        rmp_serde::from_slice::<Metadata>(note)
            .map_err(|cause| format!("its metadata is wrong: {cause}"))
    });
    // A linker keeps the note of each object file or partition.
    let mut whole = parts.next().ok_or("it has no metadata of version 3 or later")??;
    for part in parts {
        whole.kernels.extend(part?.kernels);
    }
    match whole.kernels.iter().find(|kernel| !kernel.is_plausible()) {
        Some(kernel) => Err(format!("the figures of kernel {:?} are out of range", kernel.name)),
        None => Ok(whole),
    }
}

fn find_notes(object: &[u8]) -> object::Result<Vec<&[u8]>> {
    let header = FileHeader64::<LittleEndian>::parse(object)?;
    let mut found = Vec::new();
    for section in header.section_headers(LittleEndian, object)? {
        let Some(mut notes) = section.notes(LittleEndian, object)? else { continue };
        while let Some(note) = notes.next()? {
            if note.name() == NOTE_OWNER && note.n_type(LittleEndian) == NT_AMDGPU_METADATA {
                found.push(note.desc());
            }
        }
    }
    Ok(found)
}

impl KernelMetadata {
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

    /// Whether it has dynamic LDS. Code objects before version 5 do not say.
    pub fn has_dynamic_lds(&self) -> bool {
        self.args.iter().any(|arg| arg.kind == "hidden_dynamic_lds_size")
    }

    /// Whether its figures are small enough to compute with. Any GPU's limits are far lower.
    fn is_plausible(&self) -> bool {
        let figures =
            [self.vector_registers, self.scalar_registers, self.lds_bytes, self.max_group_size];
        figures.iter().all(|&figure| u32::try_from(figure).is_ok())
    }
}
