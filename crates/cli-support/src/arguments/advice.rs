//! How to give an array the dtype that a parameter wants. Each text continues a sentence that starts
//! with the file's name.

use lanefold_abi::Number;
use npyz::{TypeChar, TypeStr};

/// For a dtype that is no number of ours.
pub fn on_unknown_dtype(ty: &TypeStr) -> String {
    let complaint = format!("has the dtype {ty}, which OpenCL C lacks");
    // NumPy saves the types of other packages, such as bfloat16 and the 8-bit floats, as raw data.
    match (ty.type_char(), ty.num_bytes()) {
        (TypeChar::RawData, Some(size @ (1 | 2 | 4 | 8))) => {
            format!("{complaint}: if its bits are right, give .view(\"uint{}\")", 8 * size)
        }
        _ => complaint,
    }
}

/// For an array of `stored`, or of complex pairs of it, where the type of this name consists of `wanted`.
pub fn on_other_dtype(stored: Number, is_complex: bool, wanted: Number, type_name: &str) -> String {
    let complex = |part: Number| format!("complex{}", 16 * part.size());
    let (part, dtype) = (stored.sized_name(), wanted.sized_name());
    let held = if is_complex { complex(stored) } else { part.clone() };
    if is_complex && matches!(wanted, Number::Float | Number::Double) {
        let dtype = complex(wanted);
        return format!("holds {held}, not {dtype}: convert it with .astype(\"{dtype}\")");
    }
    // A cast of complex numbers to reals would drop their imaginary parts.
    let split = if is_complex { format!(".view(\"{part}\")") } else { String::new() };
    let cast = |dtype: &str| format!("{split}.astype(\"{dtype}\")");
    let (name, view) = (type_name.trim_end_matches(['*', '[', ']']), format!(".view(\"{dtype}\")"));
    let advice = match name {
        _ if wanted.is_float() || is_integer(name) => format!("convert it with {}", cast(&dtype)),
        "bool" => format!("convert it with {}", cast("bool")),
        _ if stored.is_like(wanted) => format!("if its bits are right, give {view}"),
        _ if is_bfloat16(name) => format!(
            "NumPy has no bfloat16, so give its bits, with {split}.astype(ml_dtypes.bfloat16){view}"
        ),
        _ => format!(
            "give the bits of each {name} with {view}, or, only if those are plain integers, convert it with {}",
            cast(&dtype)
        ),
    };
    format!("holds {held}, not {dtype}: {advice}")
}

/// Whether this is the language's own name of an integer or of a vector of them. Any other type may
/// keep something else in an integer's bits.
fn is_integer(type_name: &str) -> bool {
    const STEMS: [&str; 9] =
        ["char", "short", "int", "long", "longlong", "signed", "unsigned", "size", "ptrdiff"];
    type_name.split(' ').all(|word| {
        let stem = word.trim_end_matches("_t").trim_end_matches(|it: char| it.is_ascii_digit());
        STEMS.iter().any(|&known| stem == known || stem.strip_prefix('u') == Some(known))
    })
}

/// Whether a type is, or points to, numbers that are stored as integers but are none.
pub(super) fn is_bfloat16(type_name: &str) -> bool {
    type_name.contains("bfloat16") || type_name.trim_end_matches('*') == "__bf16"
}
