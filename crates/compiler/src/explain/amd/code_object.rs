//! The kernels of a code object that was built elsewhere, of which only the resources are known.

use lanefold_passes::{Architecture, Processor};
use object::elf::{ELFMAG, EM_AMDGPU};
use object::read::elf::{ElfFile64, FileHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};

use super::metadata::KernelMetadata;
use super::{bundle, lds, metadata, occupancy};
use crate::explain::report::{AmdKernel, KernelSource};
use crate::inputs::source::{BUNDLE_MAGIC, COMPRESSED_BUNDLE_MAGIC};
use crate::{Error, Source};

/// What precedes the target id, in the metadata and in a bundle's index.
const TRIPLE: &str = "amdgcn-amd-amdhsa-";
const ELFOSABI_AMDGPU_HSA: u8 = 64;
/// Where an ELF header of either class has `e_machine`.
const MACHINE_OFFSET: usize = 18;
/// Where a kernel descriptor has `COMPUTE_PGM_RSRC1`, which starts with the count of vector registers.
const RESOURCE_WORD_OFFSET: u64 = 48;
const REGISTER_COUNT_BITS: u32 = 6;

type Elf<'a> = ElfFile64<'a, LittleEndian>;

/// The processor and the kernels of a code object. `wanted` chooses among those of a bundle.
pub fn code_object_kernels(
    source: &Source,
    wanted: Option<&'static Processor>,
) -> Result<(&'static Processor, Vec<AmdKernel>), Error> {
    let kernels = unbundle(&source.bytes, wanted).and_then(|object| read(object, wanted));
    kernels.map_err(|cause| {
        Error::input(format!("cannot read {} as a code object: {cause}", source.name))
    })
}

fn unbundle<'a>(file: &'a [u8], wanted: Option<&Processor>) -> Result<&'a [u8], String> {
    if file.starts_with(COMPRESSED_BUNDLE_MAGIC) {
        return Err("it is a compressed bundle; build it with --no-offload-compress".into());
    }
    if !file.starts_with(BUNDLE_MAGIC) {
        return Ok(file);
    }
    let entries = bundle::entries(file).ok_or("it is a bundle whose index is damaged")?;
    let objects: Vec<_> =
        entries.iter().filter_map(|it| Some((processor_name(&it.id)?, it.contents))).collect();
    let is_wanted = |name| wanted.is_none_or(|wanted| wanted.name == name);
    let names: Vec<_> = objects.iter().map(|(name, _)| name.escape_debug().to_string()).collect();
    match objects.iter().find(|(name, _)| is_wanted(*name)) {
        _ if objects.is_empty() => Err("it is a bundle with nothing for an AMD GPU".into()),
        Some(&(_, object)) if wanted.is_some() || objects.len() == 1 => Ok(object),
        _ => Err(format!("it is a bundle for {}; choose one with --target", names.join(", "))),
    }
}

/// The processor in a text that ends in a triple and a target id, such as `gfx90a:xnack-`.
fn processor_name(target: &str) -> Option<&str> {
    let (_environment, id) = target.split_once(TRIPLE)?.1.split_once('-')?;
    id.split(':').next()
}

fn read(
    object: &[u8],
    wanted: Option<&'static Processor>,
) -> Result<(&'static Processor, Vec<AmdKernel>), String> {
    let elf = open(object)?;
    let metadata = metadata::read(object)?;
    let processor = match (metadata.target.as_deref(), wanted) {
        (Some(target), _) => processor_name(target)
            .and_then(Processor::named)
            .filter(|processor| processor.architecture == Architecture::Amdgcn)
            .ok_or_else(|| format!("its target, {target:?}, is not known"))?,
        (None, Some(wanted)) => wanted,
        (None, None) => return Err("its metadata names no processor; give --target".into()),
    };
    if let Some(wanted) = wanted.filter(|wanted| wanted.name != processor.name) {
        return Err(format!("it is for {}, not for {}", processor.name, wanted.name));
    }
    let describe = |kernel: &KernelMetadata| {
        let processor =
            if kernel.wave_size == 64 { processor.in_waves_of_64() } else { *processor };
        let reserved = reserved_registers(&elf, kernel, &processor)
            .ok_or_else(|| format!("kernel {:?} has no descriptor", kernel.name))?;
        let name = kernel.name.clone();
        Ok(AmdKernel {
            source: KernelSource { name, location: None, functions: vec![], builtins: vec![] },
            resources: kernel.resources(),
            occupancy: occupancy::of_loaded(kernel, &processor, reserved),
            lds: lds::outline(kernel),
            arrays: Vec::new(),
        })
    };
    Ok((processor, metadata.kernels.iter().map(describe).collect::<Result<_, String>>()?))
}

fn open(object: &[u8]) -> Result<Elf<'_>, String> {
    if !object.starts_with(&ELFMAG) {
        return Err("it is not an ELF file".into());
    }
    let machine = object.get(MACHINE_OFFSET..).and_then(|rest| rest.first_chunk());
    if machine.is_some_and(|&machine| u16::from_le_bytes(machine) != EM_AMDGPU) {
        return Err("it is not for an AMD GPU; for other machines, explain needs the source".into());
    }
    let elf =
        Elf::parse(object).map_err(|cause| format!("it is damaged or cut short ({cause})"))?;
    if elf.elf_header().e_ident().os_abi != ELFOSABI_AMDGPU_HSA {
        return Err("it is not for the HSA run time".into());
    }
    Ok(elf)
}

/// The vector registers that the hardware gives each work-item. They exceed those in the metadata
/// where the back end has limited the waves.
fn reserved_registers(elf: &Elf, kernel: &KernelMetadata, processor: &Processor) -> Option<u64> {
    let mut symbols = elf.dynamic_symbols().chain(elf.symbols());
    let descriptor = symbols.find(|symbol| symbol.name() == Ok(&kernel.descriptor))?;
    let section = elf.section_by_index(descriptor.section_index()?).ok()?;
    let word =
        section.data_range(descriptor.address().checked_add(RESOURCE_WORD_OFFSET)?, 4).ok()??;
    let blocks = u64::from(*word.first()?) % (1 << REGISTER_COUNT_BITS) + 1;
    // A block is the least that lets the field count all registers, and at least 256 words of a wave.
    let block = processor.addressable_registers >> REGISTER_COUNT_BITS;
    Some(blocks * block.max(256 / processor.wave_size))
}
