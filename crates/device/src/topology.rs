//! Which of the process's cores share memory or a cache.

use std::fs::{read_dir, read_to_string};
use std::path::Path;

use lanefold_threads::Confinement;

/// What processors can share, from the outermost to the innermost.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum Domain {
    NumaNode,
    L4Cache,
    L3Cache,
    L2Cache,
    L1Cache,
}

/// One of the [cores](lanefold_threads::cores) that the process may use. Under a CPU quota there are fewer of those
/// than processors, and each may run on several.
#[derive(Clone, Debug)]
pub struct ComputeUnit {
    processors: Vec<usize>,
    place: Place,
}

/// For each [`Domain`], a number that is the same for the processors that share it.
type Place = [Option<usize>; 5];

/// All of them, with those that share most side by side.
pub fn compute_units() -> Vec<ComputeUnit> {
    let (processors, count) = (lanefold_threads::processors(), lanefold_threads::cores());
    units_in(Path::new("/sys/devices/system/cpu"), &processors, count)
}

/// The groups of units that share a domain, unless the machine has none such.
pub fn split(units: &[ComputeUnit], domain: Domain) -> Option<Vec<&[ComputeUnit]>> {
    let number = |unit: &ComputeUnit| unit.place[domain as usize];
    let groups = || units.chunk_by(|one, next| number(one) == number(next)).collect();
    units.iter().all(|unit| number(unit).is_some()).then(groups)
}

/// What keeps work to these units.
pub fn confinement_to(units: &[ComputeUnit]) -> Confinement {
    Confinement::new(units.len(), units.iter().flat_map(|unit| unit.processors.iter().copied()))
}

fn units_in(folder: &Path, processors: &[usize], count: usize) -> Vec<ComputeUnit> {
    let place = |&number: &usize| (place_of(&folder.join(format!("cpu{number}"))), number);
    let mut placed: Vec<_> = processors.iter().map(place).collect();
    placed.sort_unstable();
    let unit = |index: usize| {
        let [start, end] = [index, index + 1].map(|at| at * placed.len() / count);
        let place = placed.get(start).map_or([None; 5], |first| first.0);
        // A unit never straddles two nodes, and has a processor even if the affinity has shrunk.
        let own = placed.iter().take(end.max(start + 1)).skip(start);
        let processors = own.filter(|it| it.0[0] == place[0]).map(|it| it.1).collect();
        ComputeUnit { processors, place }
    };
    (0..count).map(unit).collect()
}

fn place_of(processor: &Path) -> Place {
    let mut names = read_dir(processor).into_iter().flatten().flatten().map(|it| it.file_name());
    let node = names.find_map(|name| name.to_str()?.strip_prefix("node")?.parse().ok());
    // A kernel without NUMA names no node.
    let mut place = [node.or(Some(0)), None, None, None, None];
    for index in 0.. {
        let read = |name| read_to_string(processor.join(format!("cache/index{index}/{name}"))).ok();
        let first_number = |name| read(name)?.trim().split([',', '-']).next()?.parse().ok();
        let Some(level): Option<usize> = first_number("level") else { break };
        if (1..=4).contains(&level) && read("type").is_some_and(|it| it.trim() != "Instruction") {
            place[Domain::L1Cache as usize + 1 - level] = first_number("shared_cpu_list");
        }
    }
    place
}

#[cfg(test)]
mod tests {
    use std::fs::{create_dir_all, write};

    use super::*;

    /// Two nodes whose processors alternate, each with one L3 cache and two cores of two threads.
    fn two_sockets() -> tempfile::TempDir {
        let folder = tempfile::tempdir().expect("there is room");
        for number in 0..8 {
            let processor = folder.path().join(format!("cpu{number}"));
            create_dir_all(processor.join(format!("node{}", number % 2))).expect("there is room");
            let core = format!("{},{}", number % 4, number % 4 + 4);
            let caches = [("1", "Data", core), ("3", "Unified", format!("{}-7", number % 2))];
            for (index, (level, kind, sharers)) in caches.into_iter().enumerate() {
                let cache = processor.join(format!("cache/index{index}"));
                create_dir_all(&cache).expect("there is room");
                for (name, text) in
                    [("level", level), ("type", kind), ("shared_cpu_list", &sharers)]
                {
                    write(cache.join(name), format!("{text}\n")).expect("there is room");
                }
            }
        }
        folder
    }

    #[test]
    fn units_are_split_by_what_they_share() {
        let (machine, all) = (two_sockets(), Vec::from_iter(0..8));
        let parts = |count, domain| {
            let units = units_in(machine.path(), &all, count);
            split(&units, domain).map(|parts| Vec::from_iter(parts.into_iter().map(confinement_to)))
        };
        let nodes = [[0, 2, 4, 6], [1, 3, 5, 7]].map(|it| Confinement::new(4, it)).to_vec();
        assert_eq!(parts(8, Domain::NumaNode), Some(nodes.clone()));
        assert_eq!(parts(8, Domain::L3Cache), Some(nodes));
        assert_eq!(parts(8, Domain::L2Cache), None);
        let cores = [[0, 4], [2, 6], [1, 5], [3, 7]].map(|it| Confinement::new(2, it)).to_vec();
        assert_eq!(parts(8, Domain::L1Cache), Some(cores));

        let under_quota = vec![Confinement::new(2, [0, 2, 4, 6]), Confinement::new(1, [3, 5, 7])];
        assert_eq!(parts(3, Domain::NumaNode), Some(under_quota));
    }
}
