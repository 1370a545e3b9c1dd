//! Reads each word after `--` as its parameter's type.

use std::path::Path;

use lanefold_abi::{Element, Error, NO_OPAQUE_ARGUMENTS, Param, ParamKind, Signature};

use super::advice::is_bfloat16;
use super::file::{FileFormat, read_file};
use super::generated::generate;
use super::{Given, numbers};

/// What `--help` says of the words.
pub const HELP: &str = "Each ARG is read as its parameter's type:\n  \
    42  0.5  1,2,3,4            a number or a vector\n  \
    FILE.npy  FILE.bin          a NumPy array, or raw bytes\n  \
    zeros:N  iota:N  random:N   a buffer of N elements\n  \
    local:BYTES                 work-group memory\n  \
    queue:BYTES                 a queue on the device";

/// Why nothing can be given for an image or a sampler.
pub const NO_IMAGES: &str = "images and samplers can be passed only through the OpenCL driver";

/// Reads one word for each parameter.
pub fn read_all(kernel: &Signature, words: &[String]) -> Result<Vec<Given>, Error> {
    let (words, _) = split_dynamic_size(kernel, words)?;
    kernel.check_count(words.len())?;
    let read = |(index, (param, word)): (usize, (&Param, &String))| {
        read(param, word, index as u64).map_err(|cause| kernel.complain(index, &cause))
    };
    kernel.params.iter().zip(words).enumerate().map(read).collect()
}

/// A last `local:BYTES` may state how much `extern __shared__` memory the launch needs.
pub(crate) fn split_dynamic_size<'a>(
    kernel: &Signature,
    words: &'a [String],
) -> Result<(&'a [String], Option<u64>), Error> {
    let Some((last, own)) = words.split_last().filter(|(_, own)| own.len() == kernel.params.len())
    else {
        return Ok((words, None));
    };
    let stated = last.strip_prefix("local:").and_then(|bytes| bytes.parse::<u64>().ok());
    match kernel.dynamic_local_bytes.zip(stated) {
        Some((room, bytes)) if bytes > room => Err(Error::Input(format!(
            "kernel '{}' can have {room} bytes of dynamic shared memory, not {bytes}",
            kernel.name
        ))),
        Some((_, bytes)) => Ok((own, Some(bytes))),
        None => Ok((words, None)),
    }
}

fn read(param: &Param, word: &str, seed: u64) -> Result<Given, String> {
    let file = FileFormat::of(Path::new(word))
        .map(|format| Ok::<_, String>(read_file(param, word, format)?.0));
    let is_bits =
        || word.starts_with("zeros:") || word.split(',').all(|it| it.trim().starts_with("0x"));
    match (param.kind, file) {
        (ParamKind::Buffer { .. } | ParamKind::Value(_), None)
            if is_bfloat16(&param.type_name) && !is_bits() =>
        {
            Err(format!(
                "a bfloat16 is given as its bits, such as 0x3f80 for 1, in a file or as zeros:N, not as '{word}'"
            ))
        }
        (ParamKind::Buffer { .. }, Some(file)) => file.map(Given::Buffer),
        (ParamKind::Buffer { .. }, None) => generate(param, word, seed).map(Given::Buffer),
        (ParamKind::Value(_), Some(file)) => Ok(Given::Value(file?.bytes.to_vec())),
        (ParamKind::Value(size), None) => match param.element {
            Some(element) => read_value(param, element, word).map(Given::Value),
            None => Err(format!("give a .bin file of its {size} bytes, not '{word}'")),
        },
        (ParamKind::Local, _) => match word.strip_prefix("local:").map(str::parse) {
            Some(Ok(bytes)) => Ok(Given::Local(bytes)),
            _ => Err(format!("give local:BYTES, not '{word}'")),
        },
        (ParamKind::Queue, _) => match word.strip_prefix("queue:").map(str::parse) {
            Some(Ok(bytes)) => Ok(Given::Queue(bytes)),
            _ => Err(format!("give queue:BYTES, not '{word}'")),
        },
        (ParamKind::Image { .. } | ParamKind::Sampler, _) => Err(NO_IMAGES.into()),
        (ParamKind::Pipe | ParamKind::Opaque, _) => Err(NO_OPAQUE_ARGUMENTS.into()),
    }
}

fn read_value(param: &Param, element: Element, word: &str) -> Result<Vec<u8>, String> {
    let components: Vec<_> = word.split(',').collect();
    if components.len() != element.count {
        return Err(match element.count {
            1 => format!("give one number, not '{word}'"),
            count => format!("give {count} numbers with commas between them, not '{word}'"),
        });
    }
    let parse = |text: &str| numbers::parse(element.number, text.trim(), !param.has_source_type);
    let mut bytes = components.into_iter().map(parse).collect::<Result<Vec<_>, _>>()?.concat();
    bytes.resize(param.size(), 0);
    Ok(bytes)
}
