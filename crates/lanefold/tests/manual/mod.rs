//! Runs each `console` block of the manual, and compares what it prints.
//!
//! A page's blocks run in turn, in one folder that looks like the checkout after `make build`. In their
//! output, `...` stands for any text, and on a line of its own for any lines. A comment on the line
//! before a block changes its treatment:
//!
//! | Comment | Meaning |
//! |---|---|
//! | `<!-- not run: WHY -->` | It needs a GPU, root or much time |
//! | `<!-- numbers vary -->` | Any number matches any other |
//! | `<!-- uses: PATH -->` | That file of the repository is copied to the folder first |
//! | `<!-- file: NAME -->` | The block, of whatever language, is saved for later ones |
//! | `<!-- excerpt of: COMMAND -->` | The block's lines, of whatever language, are among those printed, in order |

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const ANYTHING: &str = "...";

#[test]
fn its_examples_print_what_it_shows() {
    let mut pages = vec![Path::new(CHECKOUT).join("README.md")];
    add_pages(&Path::new(CHECKOUT).join("docs"), &mut pages);
    let (mut commands, mut faults) = (0, Vec::new());
    for page in pages {
        let (name, text) =
            (page.strip_prefix(CHECKOUT).unwrap(), fs::read_to_string(&page).unwrap());
        let outcomes = run_page(&text);
        commands += outcomes.len();
        let wrong = outcomes.into_iter().filter_map(Result::err);
        faults.extend(wrong.map(|fault| format!("{}:{fault}", name.display())));
    }
    assert!(commands > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_wrong_example_is_noticed() {
    let passes = |comment: &str, block: &str| {
        run_page(&format!("{comment}\n```console\n{block}\n```")).iter().all(Result::is_ok)
    };
    assert!(passes("", "$ seq 4\n1\n...\n4\n$ echo one \\\n two three\none ... three"));
    assert!(passes("<!-- numbers vary -->", "$ echo 1.25 ms\n30 ms"));
    assert!(passes("<!-- not run: it fails -->", "$ false"));
    assert!(passes("<!-- excerpt of: seq 5 -->\n<!-- not run: as such -->", "2\n4"));
    assert!(!passes("<!-- excerpt of: seq 5 -->\n<!-- not run: as such -->", "4\n2"));
    for block in ["$ seq 2\n1", "$ seq 2\n1\n3", "$ echo a b\na ... c", "$ false", "$ echo a"] {
        assert!(!passes("", block), "{block}");
    }
}

fn add_pages(folder: &Path, pages: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            add_pages(&path, pages);
        } else if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
}

/// The outcome of each command.
fn run_page(text: &str) -> Vec<Result<(), String>> {
    let (folder, mut outcomes) = (like_checkout(), Vec::new());
    let (mut lines, mut comments) = ((1..).zip(text.lines()), Vec::new());
    while let Some((_, line)) = lines.next() {
        if let Some(comment) = line.strip_prefix("<!-- ").and_then(|it| it.strip_suffix(" -->")) {
            comments.push(comment);
            continue;
        }
        let comments = std::mem::take(&mut comments);
        let Some(language) = line.strip_prefix("```") else { continue };
        let block: Vec<_> = lines.by_ref().take_while(|&(_, line)| line != "```").collect();
        let values = |key| comments.iter().filter_map(move |comment| comment.strip_prefix(key));
        let numbers_vary = comments.contains(&"numbers vary");
        for path in values("uses: ").map(|path| Path::new(CHECKOUT).join(path)) {
            fs::copy(&path, folder.path().join(path.file_name().unwrap())).unwrap();
        }
        for name in values("file: ") {
            let text: String = block.iter().flat_map(|&(_, line)| [line, "\n"]).collect();
            fs::write(folder.path().join(name), text).unwrap();
        }
        for command in values("excerpt of: ") {
            let lines = block.iter().map(|&(_, line)| line).filter(|line| !line.is_empty());
            let shown: Vec<_> = lines.flat_map(|line| [ANYTHING, line]).chain([ANYTHING]).collect();
            outcomes.push(run(block[0].0, command, &shown, folder.path(), numbers_vary));
        }
        if language == "console" && values("not run: ").next().is_none() {
            for example in block.chunk_by(|_, (_, next)| !next.starts_with("$ ")) {
                let lines: Vec<_> = example.iter().map(|&(_, line)| line).collect();
                let continued = lines.iter().take_while(|line| line.ends_with('\\')).count();
                let (command, shown) = (lines[..=continued].join("\n"), &lines[continued + 1..]);
                let command = command.strip_prefix("$ ").expect("a block starts with a command");
                outcomes.push(run(example[0].0, command, shown, folder.path(), numbers_vary));
            }
        }
    }
    outcomes
}

fn like_checkout() -> TempDir {
    let folder = TempDir::new().unwrap();
    let (built, tests) = (folder.path().join("target/release"), env::current_exe().unwrap());
    fs::create_dir_all(&built).unwrap();
    symlink(env!("CARGO_BIN_EXE_lanefold"), built.join("lanefold")).unwrap();
    for library in ["liblanefold_opencl.so", "liblanefold_plugin.so"] {
        symlink(tests.with_file_name(library), built.join(library)).unwrap();
    }
    for name in ["benchmarks", "examples"] {
        symlink(Path::new(CHECKOUT).join(name), folder.path().join(name)).unwrap();
    }
    folder
}

/// Runs one command, which may fail only if an error is shown. It is text for a shell, so one reads it.
fn run(
    line: usize,
    command: &str,
    shown: &[&str],
    folder: &Path,
    numbers_vary: bool,
) -> Result<(), String> {
    let shown = shown.join("\n");
    let output = Command::new("bash")
        .args([
            "-o",
            "pipefail",
            "-c",
            &format!("exec 2>&1; PATH=$PWD/target/release:$PATH\n{command}"),
        ])
        .current_dir(folder)
        .env("XDG_CACHE_HOME", folder.join("cache"))
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    let [expected, actual] = [&shown[..], &printed].map(|text| comparable(text, numbers_vary));
    if (output.status.success() || shown.contains("error")) && lines_match(&expected, &actual) {
        return Ok(());
    }
    Err(format!("{line}: $ {command}\n{printed}({}), but the page has:\n{shown}\n", output.status))
}

/// Where numbers vary, so do the spaces that align them.
fn comparable(text: &str, numbers_vary: bool) -> Vec<String> {
    let without_numbers = |word: &str| word.replace(|it: char| it.is_ascii_digit(), "");
    let blur = |word| match without_numbers(word) {
        rest if rest == word => rest,
        rest => rest.replace('.', "") + "#",
    };
    let adapt = |line| match numbers_vary {
        true => str::split_whitespace(line).map(blur).collect::<Vec<_>>().join(" "),
        false => line.trim_end().into(),
    };
    text.trim_end().lines().map(adapt).collect()
}

fn lines_match(shown: &[String], printed: &[String]) -> bool {
    match (shown.split_first(), printed.split_first()) {
        (None, _) => printed.is_empty(),
        (Some((line, rest)), _) if line.trim() == ANYTHING => {
            (0..=printed.len()).any(|skipped| lines_match(rest, &printed[skipped..]))
        }
        (Some((line, rest)), Some((actual, others))) => {
            text_matches(line, actual) && lines_match(rest, others)
        }
        (Some(_), None) => false,
    }
}

fn text_matches(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once(ANYTHING) else { return shown == printed };
    printed.strip_prefix(start).is_some_and(|after| {
        (0..=after.len())
            .filter_map(|skipped| after.get(skipped..))
            .any(|end| text_matches(rest, end))
    })
}
