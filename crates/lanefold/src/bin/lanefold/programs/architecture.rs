//! The GPUs that a command line names. One version of the device code is built, however many they are.

use lanefold_compiler::programs::DEFAULT_GENERATION;

use crate::failure::Failure;

/// The AMD GPU that build systems are told of.
pub const DEFAULT_AMD_GPU: &str = "gfx90a";
/// The generations that are listed on request.
pub const GENERATIONS: [u32; 14] = [50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90];

/// The generation of a name such as `sm_80`, `compute_90a` or `native`.
pub fn generation(name: &str) -> Result<u32, Failure> {
    if ["native", "all", "all-major"].contains(&name) {
        return Ok(DEFAULT_GENERATION);
    }
    let number = ["sm_", "compute_", "lto_"].into_iter().find_map(|it| name.strip_prefix(it));
    let number = number.and_then(|it| it.strip_suffix(['a', 'f']).unwrap_or(it).parse().ok());
    number.filter(|number| (10..1000).contains(number)).ok_or_else(|| {
        Failure::command_line(format!("unknown GPU architecture '{name}': give one such as sm_75"))
    })
}

/// The generation in `arch=compute_80,code=sm_80`, which may have quotes and brackets.
pub fn generation_of_code(specification: &str) -> Result<u32, Failure> {
    let mut parts = specification.split(',').map(|part| part.replace(['"', '\'', '\\', ' '], ""));
    let name = parts.find_map(|part| part.strip_prefix("arch=").map(String::from));
    let malformed = format!("'{specification}' is not of the form arch=compute_75,code=sm_75");
    generation(&name.ok_or_else(|| Failure::command_line(malformed))?)
}

/// A source that is built for several must be right for each. Older ones lack functions, and for newer ones
/// it may turn to instructions that the CPU does not have, so the nearest to the default is taken.
pub fn choose(generations: &[u32]) -> u32 {
    let nearest = generations.iter().min_by_key(|&&it| (it.abs_diff(DEFAULT_GENERATION), it));
    nearest.copied().unwrap_or(DEFAULT_GENERATION)
}

/// Checks a list of AMD's GPUs, which makes no difference on the CPU.
pub fn check_amd(list: &str) -> Result<(), Failure> {
    let is_known =
        |name: &&str| name.starts_with("gfx") || ["native", "all", "amdgcnspirv"].contains(name);
    list.split([',', ';']).find(|name| !is_known(name)).map_or(Ok(()), |name| {
        let cause =
            format!("unknown GPU architecture '{name}': give one such as {DEFAULT_AMD_GPU}");
        Err(Failure::command_line(cause))
    })
}
