//! Compares a signature with the parameters that the PTX declares. The driver reads as many bytes for
//! each as it finds declared, so a signature that is wrong must not get that far.

use lanefold_abi::{Error, Param, ParamKind, Signature};

pub(crate) fn check(
    ptx: &str,
    entry: &str,
    kernel: &Signature,
    takes_dimensions: bool,
) -> Result<(), Error> {
    let declared = declared_sizes(ptx, entry)
        .ok_or_else(|| Error::Input(format!("the PTX has no .entry '{entry}' that can be read")))?;
    let own = kernel.params.iter().map(size_of_argument);
    let stated: Vec<_> = own.chain(takes_dimensions.then_some(size_of::<u32>())).collect();
    if declared == stated {
        return Ok(());
    }
    Err(Error::Input(format!(
        "the parameters of '{entry}' have {declared:?} bytes in the PTX, and {stated:?} in the signature"
    )))
}

fn size_of_argument(param: &Param) -> usize {
    match param.kind {
        ParamKind::Value(bytes) => bytes,
        ParamKind::Local => size_of::<u32>(),
        _ => size_of::<u64>(),
    }
}

/// Reads `.entry NAME(.param .u64 .ptr a, .param .align 4 .b8 b[12])`.
fn declared_sizes(ptx: &str, entry: &str) -> Option<Vec<usize>> {
    let lines = ptx.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
    let code = lines.collect::<Vec<_>>().join(" ");
    let mut heads = code.split(".entry").skip(1).filter_map(|rest| {
        let head = &rest[..rest.find('{')?];
        let rest = head.trim_start().strip_prefix(entry)?;
        (rest.is_empty() || rest.starts_with([' ', '\t', '('])).then_some(rest.trim_start())
    });
    let Some(list) = heads.next()?.strip_prefix('(') else { return Some(Vec::new()) };
    let params = list.split_once(')')?.0.split(',').filter(|param| !param.trim().is_empty());
    params.map(declared_size).collect()
}

fn declared_size(param: &str) -> Option<usize> {
    let mut words = param.split(['.', ' ', '\t']);
    let bits =
        words.find_map(|word| word.strip_prefix(['b', 'f', 's', 'u'])?.parse::<usize>().ok())?;
    let count = match param.split_once('[') {
        Some((_, rest)) => rest.split_once(']')?.0.trim().parse().ok()?,
        None => 1,
    };
    (bits / 8).checked_mul(count)
}
