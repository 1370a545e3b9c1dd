//! The disk cache, as separate processes see it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::host::*;
use crate::programs::WRITES_VALUE;

/// In a process of its own, builds with each line of the step as options and prints the result.
#[allow(clippy::print_stdout, reason = "the test reads it")]
fn is_builder() -> bool {
    let Some(step) = step() else { return false };
    let (host, text) =
        (Host::new(), format!("#ifndef VALUE\n#include <value.h>\n#endif\n{WRITES_VALUE}"));
    for options in step.lines() {
        println!("\nresult {}", host.result_of(host.build(&text, options)));
    }
    true
}

fn results(output: &str) -> Vec<i32> {
    output.lines().filter_map(|line| line.strip_prefix("result ")?.parse().ok()).collect()
}

/// The result, and how many of the program and its code came from the cache.
fn build(folder: &Path, options: &str) -> (i32, usize) {
    let output = output_of(in_own_process(options, folder).env("LANEFOLD_LOG", "debug"));
    (results(&output)[0], output.matches("in the cache").count())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let within = |folder: PathBuf| {
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path())
    };
    within(folder.join("lanefold/programs")).flat_map(within).collect()
}

fn many_options(count: i32) -> String {
    (0..count).map(|value| format!("-DVALUE={value}\n")).collect()
}

#[test]
fn options_and_headers_are_part_of_the_key() {
    if is_builder() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (folder, options) = (folder.path(), "-Ifirst -Isecond");
    let write = |name: &str, value: i32| {
        fs::create_dir_all(folder.join(name)).unwrap();
        fs::write(folder.join(name).join("value.h"), format!("#define VALUE {value}")).unwrap();
    };
    write("second", 1);
    assert_eq!([build(folder, options), build(folder, options)], [(1, 0), (1, 2)]);
    write("second", 2);
    assert_eq!(build(folder, options), (2, 0));
    write("first", 3);
    assert_eq!(build(folder, options), (3, 0));
    assert_eq!(build(folder, "-DVALUE=4"), (4, 0));
    // Only the code can be shared, since the front end must see the clock.
    let dated = "-DVALUE=sizeof(__TIME__)";
    assert_eq!([build(folder, dated), build(folder, dated)], [(9, 0), (9, 1)]);
}

#[test]
fn a_damaged_entry_is_rebuilt() {
    if is_builder() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    build(folder.path(), "-DVALUE=1");
    let paths = entries(folder.path());
    let contents: Vec<_> = paths.iter().map(|path| fs::read(path).unwrap()).collect();
    let damages: [&dyn Fn(usize) -> Vec<u8>; 4] = [
        &|_| Vec::new(),
        &|at| contents[at][..contents[at].len() / 2].to_vec(),
        &|at| {
            contents[at]
                .iter()
                .zip(0..)
                .map(|(byte, place)| byte ^ u8::from(place == 300))
                .collect()
        },
        &|at| contents[1 - at].clone(),
    ];
    for damage in damages {
        paths.iter().zip(0..).for_each(|(path, at)| fs::write(path, damage(at)).unwrap());
        assert_eq!([(); 2].map(|()| build(folder.path(), "-DVALUE=1")), [(1, 0), (1, 2)]);
    }
}

#[test]
fn processes_share_a_cache_that_stays_within_its_limit_though_some_are_killed() {
    if is_builder() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let start = |count| {
        let mut command = in_own_process(&many_options(count), folder.path());
        command.env("LANEFOLD_CACHE_MB", "1").stdout(Stdio::piped()).spawn().unwrap()
    };
    let survivors = [start(130), start(130)];
    for delay in [90, 150, 210] {
        let mut victim = start(1000);
        std::thread::sleep(std::time::Duration::from_millis(delay));
        victim.kill().and_then(|()| victim.wait()).unwrap();
    }
    for survivor in survivors {
        let output = survivor.wait_with_output().unwrap().stdout;
        assert_eq!(results(str::from_utf8(&output).unwrap()), Vec::from_iter(0..130));
    }
    let sizes: Vec<_> = entries(folder.path())
        .iter()
        .map(|path| path.metadata().unwrap().len().next_multiple_of(4096))
        .collect();
    // Writers that trim one folder at the same moment may each add an entry to it.
    let (total, largest) = (sizes.iter().sum::<u64>(), sizes.iter().max().unwrap());
    assert!((20..260).contains(&sizes.len()) && total <= (1 << 20) + 2 * largest, "{sizes:?}");
}

#[test]
fn a_cache_that_is_off_or_cannot_be_written_does_no_harm() {
    if is_builder() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let output =
        output_of(in_own_process("-DVALUE=1", folder.path()).env("LANEFOLD_CACHE_MB", "0"));
    assert_eq!((results(&output), entries(folder.path())), (vec![1], vec![]));
    fs::write(folder.path().join("lanefold"), "in the way").unwrap();
    assert_eq!(build(folder.path(), "-DVALUE=2"), (2, 0));
}
