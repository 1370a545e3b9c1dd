//! How much memory the process may use.

use std::fs;
use std::path::{Path, PathBuf};

use procfs_core::process::MountInfo;
use procfs_core::{FromRead, ProcessCGroup, ProcessCGroups};

use crate::memory::physical_bytes;

/// The machine's memory, or less where a control group or `ulimit` says so.
pub fn memory_bytes() -> u64 {
    let groups = ProcessCGroups::from_file("/proc/self/cgroup").map(|all| all.0);
    let mounts = fs::read("/proc/self/mountinfo").unwrap_or_default();
    let of_groups = group_limit(&groups.unwrap_or_default(), &String::from_utf8_lossy(&mounts));
    let of_process = lanefold_threads::memory::address_space_limit() as u64;
    physical_bytes().min(of_process).min(of_groups.unwrap_or(u64::MAX))
}

/// The least limit of the process's groups and of their ancestors.
fn group_limit(groups: &[ProcessCGroup], mounts: &str) -> Option<u64> {
    let mounts = mounts.lines().filter_map(|line| MountInfo::from_line(line).ok());
    let files = mounts.filter_map(|mount| limit_files(&mount, groups)).flatten();
    // A group with no limit has the word `max` there.
    files.filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok()).min()
}

fn limit_files(mount: &MountInfo, groups: &[ProcessCGroup]) -> Option<Vec<PathBuf>> {
    let (group, file) = match mount.fs_type.as_str() {
        "cgroup2" => (groups.iter().find(|group| group.hierarchy == 0)?, "memory.max"),
        "cgroup" if mount.super_options.contains_key("memory") => {
            let has_memory = |it: &&ProcessCGroup| it.controllers.contains(&"memory".into());
            (groups.iter().find(has_memory)?, "memory.limit_in_bytes")
        }
        _ => return None,
    };
    // A container's mount shows only its own part of the hierarchy. That file escapes backslashes.
    let within = Path::new(&group.pathname).strip_prefix(mount.root.replace(r"\134", r"\")).ok()?;
    Some(within.ancestors().map(|folder| mount.mount_point.join(folder).join(file)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_limit_on_the_way_to_the_root_counts() {
        let tree = tempfile::tempdir().expect("there is room");
        for (file, limit) in [
            ("v2/batch/memory.max", "2000"),
            ("v2/batch/job/memory.max", "max"),
            ("v2/batch/job/step/memory.max", "3000"),
            ("v2/other/memory.max", "1"),
            ("v1/memory.limit_in_bytes", "9223372036854771712"),
            ("v1/job/memory.limit_in_bytes", "500"),
            ("v1/job/step/memory.limit_in_bytes", "600"),
        ] {
            let file = tree.path().join(file);
            fs::create_dir_all(file.parent().expect("it has one")).expect("there is room");
            fs::write(file, format!("{limit}\n")).expect("there is room");
        }
        let top = tree.path().display();
        let mounts = format!(
            "30 20 0:25 / {top}/v2 rw shared:4 - cgroup2 cgroup2 rw\n\
             31 20 0:26 /docker/a {top}/v1 rw - cgroup cgroup rw,cpu,memory\n"
        );
        for (groups, limit) in [
            ("0::/batch/job/step", Some(2000)),
            ("0::/", None),
            ("3:pids:/\n4:cpu,memory:/docker/a/job/step\n0::/", Some(500)),
            ("4:memory:/docker/b/job", None),
        ] {
            let groups = ProcessCGroups::from_read(groups.as_bytes()).expect("they are valid");
            assert_eq!(group_limit(&groups.0, &mounts), limit);
        }
    }
}
