//! Reads each word after `--` as its parameter's type.

pub mod npy;
pub mod numbers;
pub mod seeded;

use std::path::Path;

use lanefold::Arg;
use lanefold_compiler::InitialValue;
use lanefold_runtime::{
    Argument, Element, GuardedBytes, Number, Param, ParamKind, Queue, Signature,
};

use crate::failure::Failure;

const NO_IMAGES: &str = "images and samplers can be passed only through the OpenCL driver";

pub enum Given {
    Value(Vec<u8>),
    Buffer(Buffer),
    Local(usize),
    Queue(usize),
}

pub struct Buffer {
    pub bytes: GuardedBytes,
    /// What it is shown and saved as: bytes, where it holds structs.
    pub number: Number,
    /// Its dimensions in a `.npy` file, counted in numbers.
    pub shape: Vec<u64>,
}

#[derive(Clone, Copy)]
pub enum Format {
    Npy,
    Raw,
}

impl Format {
    pub fn of(path: &Path) -> Option<Format> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "npy" => Some(Format::Npy),
            "bin" => Some(Format::Raw),
            _ => None,
        }
    }
}

impl Given {
    pub fn buffer(&self) -> Option<&Buffer> {
        if let Given::Buffer(buffer) = self { Some(buffer) } else { None }
    }

    pub fn as_argument(&mut self) -> Argument {
        match self {
            Given::Value(bytes) => Argument::Value(bytes.clone(), None),
            Given::Buffer(buffer) => Argument::Buffer {
                address: buffer.bytes.as_mut_ptr(),
                writable: true,
                number: None,
            },
            Given::Local(bytes) => Argument::Local(*bytes as u64),
            Given::Queue(bytes) => Argument::Queue(Queue::new(*bytes)),
        }
    }

    pub fn as_arg(&mut self) -> Arg<'_> {
        match self {
            Given::Value(bytes) => Arg::bytes(bytes),
            Given::Buffer(buffer) => Arg::buffer_mut(&mut buffer.bytes),
            Given::Local(bytes) => Arg::local(*bytes),
            Given::Queue(bytes) => Arg::queue(*bytes),
        }
    }
}

pub fn read_all(kernel: &Signature, words: &[String]) -> Result<Vec<Given>, Failure> {
    let words = without_dynamic_size(kernel, words)?;
    lanefold_runtime::check_count(kernel, words.len())?;
    let read = |(index, (param, word)): (usize, (&Param, &String))| {
        read(param, word, index as u64)
            .map_err(|cause| lanefold_runtime::complain(kernel, index, &cause).into())
    };
    kernel.params.iter().zip(words).enumerate().map(read).collect()
}

/// A last `local:BYTES` may state how much `extern __shared__` memory the launch needs.
fn without_dynamic_size<'a>(
    kernel: &Signature,
    words: &'a [String],
) -> Result<&'a [String], Failure> {
    let Some((last, own)) = words.split_last().filter(|(_, own)| own.len() == kernel.params.len())
    else {
        return Ok(words);
    };
    match kernel
        .dynamic_local_bytes
        .zip(last.strip_prefix("local:").and_then(|bytes| bytes.parse::<u64>().ok()))
    {
        Some((room, bytes)) if bytes > room => Err(Failure::input(format!(
            "kernel '{}' can have {room} bytes of dynamic shared memory, not {bytes}",
            kernel.name
        ))),
        Some(_) => Ok(own),
        None => Ok(words),
    }
}

/// Reads the `NAME=FILE` of `--set`.
pub fn read_setting(setting: &str) -> Result<InitialValue, Failure> {
    let complaint = |cause: &str| format!("--set {setting}: {cause}");
    let parts = setting
        .split_once('=')
        .and_then(|(name, path)| Some((name, path, Format::of(Path::new(path))?)));
    let (name, path, format) = parts.ok_or_else(|| {
        Failure::command_line(complaint("give NAME=FILE, with a .npy or .bin file"))
    })?;
    let untyped = Param {
        name: name.into(),
        type_name: String::new(),
        has_source_type: false,
        kind: ParamKind::Buffer { writable: false },
        element: None,
        pointee_size: None,
        offset: 0,
        bounds_loop: false,
    };
    let buffer =
        read_file(&untyped, path, format).map_err(|cause| Failure::input(complaint(&cause)))?;
    // Raw files and records count as bytes, which fit any type.
    let number = Some(buffer.number).filter(|&number| number != Number::Uchar);
    Ok(InitialValue { name: name.into(), bytes: buffer.bytes.to_vec(), number })
}

fn read(param: &Param, word: &str, seed: u64) -> Result<Given, String> {
    let file = Format::of(Path::new(word)).map(|format| read_file(param, word, format));
    match (param.kind, file) {
        (ParamKind::Buffer { .. }, Some(file)) => file.map(Given::Buffer),
        (ParamKind::Buffer { .. }, None) => generate(param, word, seed).map(Given::Buffer),
        (ParamKind::Value(_), Some(file)) => Ok(Given::Value(file?.bytes.to_vec())),
        (ParamKind::Value(size), None) => match param.element {
            Some(element) => {
                read_value(element, size, word, !param.has_source_type).map(Given::Value)
            }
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
        (ParamKind::Opaque, _) => Err(lanefold_runtime::NO_OPAQUE_ARGUMENTS.into()),
    }
}

fn read_value(
    element: Element,
    size: usize,
    word: &str,
    any_sign: bool,
) -> Result<Vec<u8>, String> {
    let components: Vec<_> = word.split(',').collect();
    if components.len() != element.count {
        return Err(match element.count {
            1 => format!("give one number, not '{word}'"),
            count => format!("give {count} numbers with commas between them, not '{word}'"),
        });
    }
    let parse = |text: &str| numbers::parse(element.number, text.trim(), any_sign);
    let mut bytes = components.into_iter().map(parse).collect::<Result<Vec<_>, _>>()?.concat();
    bytes.resize(size, 0);
    Ok(bytes)
}

fn read_file(param: &Param, path: &str, format: Format) -> Result<Buffer, String> {
    let contents = std::fs::read(path).map_err(|cause| format!("cannot read {path}: {cause}"))?;
    let buffer = match format {
        Format::Npy => npy::decode(&contents, param).map_err(|cause| format!("{path} {cause}"))?,
        Format::Raw => {
            let mut buffer = Buffer::zeroed(param, contents.len())?;
            buffer.bytes.copy_from_slice(&contents);
            buffer
        }
    };
    match param.pointee_size {
        Some(size)
            if matches!(param.kind, ParamKind::Buffer { .. })
                && buffer.bytes.len() % size.max(1) != 0 =>
        {
            Err(format!(
                "{path} holds {} bytes, which is not a whole number of elements of {size}",
                buffer.bytes.len()
            ))
        }
        _ => Ok(buffer),
    }
}

fn generate(param: &Param, word: &str, seed: u64) -> Result<Buffer, String> {
    let parsed = word
        .split_once(':')
        .and_then(|(pattern, count)| Some((pattern, count.parse::<usize>().ok()?)));
    let Some((pattern @ ("zeros" | "iota" | "random"), count)) = parsed else {
        return Err(format!("give a .npy or .bin file, zeros:N, iota:N or random:N, not '{word}'"));
    };
    let size = param.pointee_size.filter(|_| pattern == "zeros" || param.element.is_some());
    let size = size.ok_or_else(|| {
        format!("its elements are not known to be numbers, so give a file, not '{word}'")
    })?;
    let mut buffer = Buffer::zeroed(param, count.saturating_mul(size))?;
    let (number, mut random) = (buffer.number, fastrand::Rng::with_seed(seed));
    for (index, slot) in buffer.bytes.chunks_exact_mut(number.size()).enumerate() {
        match pattern {
            "zeros" => break,
            "iota" => numbers::store_index(number, index, slot),
            _ => numbers::store_random(number, &mut random, slot),
        }
    }
    Ok(buffer)
}

impl Buffer {
    /// A row for each of the parameter's elements.
    pub fn zeroed(param: &Param, length: usize) -> Result<Buffer, String> {
        let bytes = GuardedBytes::zeroed(length)
            .ok_or_else(|| format!("cannot allocate {length} bytes"))?;
        let (number, row) = param
            .element
            .map_or((Number::Uchar, 1), |element| (element.number, element.stored_count()));
        let rows = (length / number.size() / row) as u64;
        Ok(Buffer {
            bytes,
            number,
            shape: if row == 1 { vec![rows] } else { vec![rows, row as u64] },
        })
    }
}
