//! Reads each word after `--` as its parameter's type.

pub(crate) mod npy;
mod npy_header;
pub mod numbers;

use std::path::Path;

use lanefold_launch::{
    Element, Error, GuardedBytes, NO_OPAQUE_ARGUMENTS, Number, Param, ParamKind, Signature, limits,
};

/// What `--help` says of the words.
pub const HELP: &str = "Each ARG is read as its parameter's type:\n  \
    42  0.5  1,2,3,4            a number or a vector\n  \
    FILE.npy  FILE.bin          a NumPy array, or raw bytes\n  \
    zeros:N  iota:N  random:N   a buffer of N elements\n  \
    local:BYTES                 work-group memory
    queue:BYTES                 a queue on the device";

/// Why nothing can be given for an image or a sampler.
pub const NO_IMAGES: &str = "images and samplers can be passed only through the OpenCL driver";

/// What was given for one parameter.
pub enum Given {
    /// The bytes of a value.
    Value(Vec<u8>),
    /// Global or constant memory.
    Buffer(Buffer),
    /// This many bytes of work-group memory.
    Local(usize),
    /// A queue on the device, of this many bytes.
    Queue(usize),
}

/// What `--set` gives a variable.
pub struct Setting {
    /// The variable's name.
    pub name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
    /// Their type, unless they are bytes or records, which fit any.
    pub number: Option<Number>,
}

/// Memory for a pointer.
pub struct Buffer {
    /// The contents.
    pub bytes: GuardedBytes,
    /// What it is shown and saved as: bytes, where it holds structs.
    pub number: Number,
    /// Its dimensions in a `.npy` file, counted in numbers.
    pub shape: Vec<u64>,
}

#[derive(Clone, Copy)]
pub(crate) enum Format {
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
    /// The buffer, if it is one.
    pub fn buffer(&self) -> Option<&Buffer> {
        if let Given::Buffer(buffer) = self { Some(buffer) } else { None }
    }
}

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
    match kernel
        .dynamic_local_bytes
        .zip(last.strip_prefix("local:").and_then(|bytes| bytes.parse::<u64>().ok()))
    {
        Some((room, bytes)) if bytes > room => Err(Error::Input(format!(
            "kernel '{}' can have {room} bytes of dynamic shared memory, not {bytes}",
            kernel.name
        ))),
        Some((_, bytes)) => Ok((own, Some(bytes))),
        None => Ok((words, None)),
    }
}

/// Reads the `NAME=FILE` of `--set`.
pub fn read_setting(setting: &str) -> Result<Setting, Error> {
    let complaint = |cause: &str| format!("--set {setting}: {cause}");
    let parts = setting
        .split_once('=')
        .and_then(|(name, path)| Some((name, path, Format::of(Path::new(path))?)));
    let (name, path, format) = parts
        .ok_or_else(|| Error::Request(complaint("give NAME=FILE, with a .npy or .bin file")))?;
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
        read_file(&untyped, path, format).map_err(|cause| Error::Input(complaint(&cause)))?;
    let number = Some(buffer.number).filter(|&number| number != Number::Uchar);
    Ok(Setting { name: name.into(), bytes: buffer.bytes.to_vec(), number })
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
        (ParamKind::Opaque, _) => Err(NO_OPAQUE_ARGUMENTS.into()),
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
    let contents = limits::read_file(path.as_ref(), limits::buffer_bytes())
        .map_err(|cause| format!("cannot read {path}: {cause}"))?;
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
        let most = limits::buffer_bytes();
        if length as u64 > most {
            return Err(format!("cannot allocate {length} bytes: this machine has {most}"));
        }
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
