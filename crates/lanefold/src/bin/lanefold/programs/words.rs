//! The ways in which one word of a command line may stand for several.

use lanefold_cli_support::files;

use crate::failure::Failure;

/// The most files of options that one command may read, which stops those that name themselves.
const MAX_OPTION_FILES: usize = 1000;

/// The words that are still to be read.
pub struct Words {
    /// The next is last.
    pending: Vec<String>,
    files_read: usize,
}

impl Words {
    pub fn new(mut words: Vec<String>) -> Words {
        words.reverse();
        Words { pending: words, files_read: 0 }
    }

    /// Puts the words of a file ahead of the rest.
    pub fn include(&mut self, path: &str) -> Result<(), Failure> {
        self.files_read += 1;
        if self.files_read > MAX_OPTION_FILES {
            return Err(Failure::command_line(format!(
                "{path} includes itself as a file of options"
            )));
        }
        let words = split(&String::from_utf8_lossy(&files::read(path.as_ref())?))?;
        self.pending.extend(words.into_iter().rev());
        Ok(())
    }

    pub fn put_back(&mut self, word: String) {
        self.pending.push(word);
    }

    pub fn value_of(&mut self, option: &str) -> Result<String, Failure> {
        self.next().ok_or_else(|| Failure::command_line(format!("'{option}' needs a value")))
    }
}

impl Iterator for Words {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        self.pending.pop()
    }
}

/// Splits at blanks and removes quotes, as a shell would, and expands nothing.
pub fn split(text: &str) -> Result<Vec<String>, Failure> {
    shlex::split(text).ok_or_else(|| Failure::command_line(format!("a quote is open in: {text}")))
}

pub fn of_variable(name: &str) -> Result<Vec<String>, Failure> {
    split(&std::env::var(name).unwrap_or_default())
}

/// Splits one of nvcc's lists at the commas that are neither escaped nor within quotes or brackets.
pub fn list_items(list: &str) -> Vec<String> {
    let (mut items, mut item) = (Vec::new(), String::new());
    let (mut is_quoted, mut depth) = (false, 0usize);
    let mut characters = list.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' if characters.peek() == Some(&',') => item.extend(characters.next()),
            ',' if !is_quoted && depth == 0 => items.push(std::mem::take(&mut item)),
            _ => item.push(character),
        }
        match character {
            '"' => is_quoted = !is_quoted,
            '(' | '[' | '{' if !is_quoted => depth += 1,
            ')' | ']' | '}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    items.push(item);
    items.retain(|item| !item.is_empty());
    items
}

/// The arguments for another program in the value of an option such as `-Xcompiler`.
pub fn passed_on(list: &str) -> Result<Vec<String>, Failure> {
    // nvcc would tear this apart, but what is meant is plain.
    let items = if list.starts_with("-Wl,") { vec![list.into()] } else { list_items(list) };
    let words: Result<Vec<_>, _> = items.iter().map(|item| split(item)).collect();
    Ok(words?.concat())
}

#[test]
fn lists_part_at_bare_commas_only() {
    assert_eq!(
        list_items(r#"A,B=1\,2,F(x,y)=x,S="a,(b",,"#),
        ["A", "B=1,2", "F(x,y)=x", r#"S="a,(b""#]
    );
    assert_eq!(passed_on("-Wall,-O2 -g").unwrap(), ["-Wall", "-O2", "-g"]);
    assert_eq!(passed_on(r#""-Wl,-rpath,/a b""#).unwrap(), ["-Wl,-rpath,/a b"]);
    assert_eq!(passed_on(r"-Wl\,-z\,now,-Wall").unwrap(), ["-Wl,-z,now", "-Wall"]);
}
