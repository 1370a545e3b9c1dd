//! What a launcher must know of the kernels in a PTX file, as the JSON in the file's first line.
//!
//! Users store this, so a later release must read it unchanged: add only fields that have a default.

use serde::{Deserialize, Serialize};

use crate::{Element, Member, Number, ParamKind, Signature};

/// What stands before the JSON.
pub const PREFIX: &str = "// lanefold-signature: ";
/// The most threads in a block, on every GPU.
pub const MAX_BLOCK_THREADS: u64 = 1024;
/// The threads in a warp.
pub const WARP_SIZE: u64 = 32;
const VERSION: u32 = 1;
/// What all parameters of a kernel may take, on the GPUs that allow most.
pub const MAX_PARAM_BYTES: usize = 32_764;

/// All kernels of a file.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Program {
    version: u32,
    /// The kernels.
    pub kernels: Vec<Kernel>,
}

/// One kernel.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Kernel {
    /// Its name in the source.
    pub name: String,
    /// Its name in the PTX, where that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    /// Its parameters in the source.
    pub params: Vec<Param>,
    /// The block size that it insists on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub required_size: Option<[u32; 3]>,
    /// The most threads that it allows in a block.
    #[serde(default = "max_block_threads")]
    pub max_group_items: u64,
    /// Whether one more parameter follows, of 32 bits: the number of the launch's dimensions.
    #[serde(default)]
    pub takes_dimensions: bool,
    /// Whether it has `extern __shared__` arrays, whose size the launch gives.
    #[serde(default)]
    pub has_dynamic_shared: bool,
}

/// One parameter.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Param {
    /// Its name, which may be empty.
    #[serde(default)]
    pub name: String,
    /// Its type as the source spells it, if that is known.
    #[serde(default, rename = "type", skip_serializing_if = "Option::is_none")]
    pub type_name: Option<String>,
    /// What must be passed.
    pub kind: Kind,
    /// The size of the value, or of one of the things that it points to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<usize>,
    /// OpenCL's name for the numbers that it consists of, where they are of one type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<String>,
    /// How many of those the source sees.
    #[serde(default = "one")]
    pub count: usize,
    /// The numbers of its struct, as [`Member::write_all`] lists them.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub members: String,
}

/// What must be passed for a parameter.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Its bytes.
    Value,
    /// The address of global memory.
    Buffer,
    /// The same, where the kernel only reads.
    ConstBuffer,
    /// An offset of 32 bits into dynamic shared memory: a multiple of [`ALIGNMENT`](crate::ALIGNMENT).
    Local,
}

fn max_block_threads() -> u64 {
    MAX_BLOCK_THREADS
}

fn one() -> usize {
    1
}

impl Program {
    /// In the present version.
    pub fn new(kernels: Vec<Kernel>) -> Program {
        Program { version: VERSION, kernels }
    }

    /// The comment that starts the PTX. It is ASCII, as all PTX must be.
    pub fn to_line(&self) -> String {
        let json = serde_json::to_string(self).expect("it has only text keys");
        let escape = |unit: u16| match u8::try_from(unit).ok().filter(u8::is_ascii) {
            Some(plain) => char::from(plain).to_string(),
            None => format!("\\u{unit:04x}"),
        };
        format!("{PREFIX}{}\n", json.encode_utf16().map(escape).collect::<String>())
    }

    /// Reads the JSON, or says what is wrong with it.
    pub fn from_json(json: &str) -> Result<Program, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let Header { version } = serde_json::from_str(json).map_err(|cause| cause.to_string())?;
        if version != VERSION {
            return Err(format!("it has version {version}, and this lanefold reads {VERSION}"));
        }
        serde_json::from_str(json).map_err(|cause| cause.to_string())
    }
}

impl Param {
    /// `None` for what cannot be passed to PTX, such as an image.
    pub fn of(param: &crate::Param) -> Option<Param> {
        let (kind, bytes) = match param.kind {
            ParamKind::Value(bytes) => (Kind::Value, Some(bytes)),
            ParamKind::Buffer { writable: true } => (Kind::Buffer, param.pointee_size),
            ParamKind::Buffer { writable: false } => (Kind::ConstBuffer, param.pointee_size),
            ParamKind::Local => (Kind::Local, param.pointee_size),
            _ => return None,
        };
        Some(Param {
            name: param.name.clone(),
            type_name: param.has_source_type.then(|| param.type_name.clone()),
            kind,
            bytes,
            number: param.element.map(|element| element.number.to_string()),
            count: param.element.map_or(1, |element| element.count),
            members: Member::write_all(&param.members),
        })
    }

    fn for_arguments(&self) -> Result<crate::Param, String> {
        let complain = |fault: &str| format!("the parameter '{}' {fault}", self.name);
        let number = self.number.as_ref().map(|name| Number::named(name).ok_or(name)).transpose();
        let number = number.map_err(|name| complain(&format!("has an unknown number '{name}'")))?;
        let count = Some(self.count).filter(|count| (1..=1 << 16).contains(count));
        let count = count.ok_or_else(|| complain("has a count that is out of range"))?;
        let element = number.map(|number| Element { number, count });
        let bytes = self.bytes.or(element.map(|it| it.number.size() * it.stored_count()));
        if bytes.is_some_and(|bytes| bytes < number.map_or(0, Number::size) * count) {
            return Err(complain("has fewer bytes than its numbers take"));
        }
        let kind = match self.kind {
            Kind::Value if bytes > Some(MAX_PARAM_BYTES) => {
                return Err(complain(&format!("has more than {MAX_PARAM_BYTES} bytes")));
            }
            Kind::Value => ParamKind::Value(bytes.ok_or_else(|| complain("has no size"))?),
            Kind::Buffer => ParamKind::Buffer { writable: true },
            Kind::ConstBuffer => ParamKind::Buffer { writable: false },
            Kind::Local => ParamKind::Local,
        };
        Ok(crate::Param {
            name: self.name.clone(),
            type_name: self.type_name.clone().or(self.number.clone()).unwrap_or_default(),
            has_source_type: self.type_name.is_some(),
            kind,
            element,
            pointee_size: bytes.filter(|&bytes| bytes > 0),
            offset: 0,
            bounds_loop: false,
            members: Member::read_all(&self.members)
                .ok_or_else(|| complain("has malformed members"))?,
        })
    }
}

impl Kernel {
    /// The kernel as arguments are read for it, on a GPU that allows a block `shared_bytes`.
    pub fn signature(&self, shared_bytes: u64) -> Result<Signature, String> {
        Ok(Signature {
            name: self.name.clone(),
            params: self.params.iter().map(Param::for_arguments).collect::<Result<_, _>>()?,
            required_size: self.required_size,
            required_sub_group_size: None,
            max_group_items: self.max_group_items,
            uniform_groups: true,
            observes_groups: true,
            may_wait: true,
            contiguous_dimension: 0,
            waits_for_grid: false,
            static_local_bytes: 0,
            is_large: false,
            dynamic_local_bytes: self.has_dynamic_shared.then_some(shared_bytes),
            is_block: false,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Program;

    #[test]
    fn a_value_that_no_gpu_takes_is_refused_before_it_is_allocated() {
        let param = r#"{"name":"n","kind":"value","number":"int","bytes":9999999999999999}"#;
        let json = format!(r#"{{"version":1,"kernels":[{{"name":"k","params":[{param}]}}]}}"#);
        let refusal = Program::from_json(&json).unwrap().kernels[0].signature(0).unwrap_err();
        assert_eq!(refusal, "the parameter 'n' has more than 32764 bytes");
    }
}
