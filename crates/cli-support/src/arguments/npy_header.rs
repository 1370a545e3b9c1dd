//! The header of a `.npy` file, which is a Python literal. It is respelled and read as JSON, since
//! `npyz` trusts its lengths, and takes time that is exponential in its nesting.

use npyz::{DType, Field};
use serde_json::Value;

pub struct Header {
    pub dtype: DType,
    pub shape: Vec<u64>,
    /// Whether the first index changes fastest.
    pub is_in_fortran_order: bool,
}

/// Splits a file into its header and its data.
pub fn split(file: &[u8]) -> Result<(Header, &[u8]), String> {
    let (length, rest) = match file.strip_prefix(b"\x93NUMPY").ok_or("it does not start as one")? {
        [1, 0, a, b, rest @ ..] => ([*a, *b, 0, 0], rest),
        [2 | 3, 0, a, b, c, d, rest @ ..] => ([*a, *b, *c, *d], rest),
        _ => return Err("its version is not 1.0, 2.0 or 3.0".into()),
    };
    let length = u32::from_le_bytes(length) as usize;
    let (text, data) = rest.split_at_checked(length).ok_or("its header is cut off")?;
    let entries: Value =
        serde_json::from_str(&as_json(text)).map_err(|_| "its header is malformed")?;
    let lacks = |key| format!("its header has no valid '{key}'");
    let dtype = dtype(&entries["descr"]).ok_or_else(|| lacks("descr"))?;
    let shape = shape(&entries["shape"]).ok_or_else(|| lacks("shape"))?;
    let order = entries["fortran_order"].as_bool().ok_or_else(|| lacks("fortran_order"))?;
    Ok((Header { dtype, shape, is_in_fortran_order: order }, data))
}

/// Strings lose what JSON would have to escape, which only the names of fields have.
fn as_json(literal: &[u8]) -> String {
    let (mut json, mut letters) = (String::new(), literal.iter().copied().map(char::from));
    while let Some(letter) = letters.next() {
        match letter {
            '\'' | '"' => {
                json.push('"');
                while let Some(inner) = letters.next().filter(|&inner| inner != letter) {
                    match inner {
                        '\\' => _ = letters.next(),
                        '"' | ..' ' => {}
                        _ => json.push(inner),
                    }
                }
                json.push('"');
            }
            '(' => json.push('['),
            ')' | ']' | '}' => {
                json.truncate(json.trim_end_matches([',', ' ']).len());
                json.push(if letter == ')' { ']' } else { letter });
            }
            // Python 2 ended a long integer with this.
            'L' => {}
            _ => json.push(letter.to_ascii_lowercase()),
        }
    }
    json
}

fn dtype(description: &Value) -> Option<DType> {
    if let Some(plain) = description.as_str() {
        return plain.parse().ok().map(DType::Plain);
    }
    let field = |field: &Value| {
        let extents = field.get(2).map_or(Some(Vec::new()), shape)?;
        let count = extents.into_iter().try_fold(1, u64::checked_mul)?;
        Some(Field { name: String::new(), dtype: DType::Array(count, dtype(&field[1])?.into()) })
    };
    description.as_array()?.iter().map(field).collect::<Option<_>>().map(DType::Record)
}

fn shape(extents: &Value) -> Option<Vec<u64>> {
    extents.as_array()?.iter().map(Value::as_u64).collect()
}
