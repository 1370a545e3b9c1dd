//! OpenCL's explicit conversions.

/// What a name such as `convert_uchar4_sat_rte` says.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Convert<'a> {
    /// The name without `convert_`.
    pub suffix: &'a str,
    pub is_to_unsigned: bool,
    pub saturates: bool,
    /// Whether it rounds toward zero or an infinity.
    pub is_directed: bool,
}

impl Convert<'_> {
    /// The conversion of this name in the source.
    pub fn named(name: &str) -> Option<Convert<'_>> {
        let suffix = name.strip_prefix("convert_")?;
        let has = |modifier| suffix.split('_').any(|word| word == modifier);
        let is_directed = ["rtz", "rtp", "rtn"].into_iter().any(has);
        let is_to_unsigned = suffix.starts_with('u');
        Some(Convert { suffix, is_to_unsigned, saturates: has("sat"), is_directed })
    }
}
