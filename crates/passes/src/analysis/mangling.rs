//! Reading Itanium symbols, as far as OpenCL's built-ins need.

/// The name of a mangled function that is in no namespace, and the encoding of its parameters.
pub fn split(symbol: &str) -> Option<(&str, &str)> {
    let rest = symbol.strip_prefix("_Z")?;
    let (length, rest) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit())?);
    rest.split_at_checked(length.parse().ok()?)
}
