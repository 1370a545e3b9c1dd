//! Makes modules from a short notation, with `spirv-as`.
//!
//! `int:-7` stands for a constant, `int4:1,2,3,4` for a vector of them, and a type's bare name for the type.

use std::collections::BTreeSet;
use std::process::Command;

use super::{Spirv, succeed};

const HEADER: &str = "OpCapability Addresses
    OpCapability Kernel
    %std = OpExtInstImport \"OpenCL.std\"
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k \"k\"
    OpDecorate %in FuncParamAttr NoWrite";

const TYPES: &str = "%void = OpTypeVoid
    %bool = OpTypeBool
    %char = OpTypeInt 8 0
    %short = OpTypeInt 16 0
    %int = OpTypeInt 32 0
    %long = OpTypeInt 64 0
    %half = OpTypeFloat 16
    %float = OpTypeFloat 32
    %double = OpTypeFloat 64
    %char4 = OpTypeVector %char 4
    %short2 = OpTypeVector %short 2
    %short4 = OpTypeVector %short 4
    %int2 = OpTypeVector %int 2
    %int4 = OpTypeVector %int 4
    %long3 = OpTypeVector %long 3
    %float2 = OpTypeVector %float 2
    %pair = OpTypeStruct %int %int
    %to_long = OpTypePointer CrossWorkgroup %long
    %signature = OpTypeFunction %void %to_long %to_long";

/// A module with a kernel `k(const long *in, long *out)`.
#[derive(Default)]
pub struct Assembly {
    pub annotations: String,
    pub declarations: String,
    pub body: String,
}

impl Assembly {
    pub fn assemble(&self) -> Spirv {
        let Assembly { annotations, declarations, body } = self;
        let rest = format!(
            "{declarations}
            %k = OpFunction %void None %signature
            %in = OpFunctionParameter %to_long
            %out = OpFunctionParameter %to_long
            %entry = OpLabel
            {body}
            OpReturn
            OpFunctionEnd"
        );
        let mut constants = Constants::default();
        let words: Vec<_> = rest.split_whitespace().map(|word| constants.expand(word)).collect();
        let text = [HEADER, annotations, TYPES, &constants.text, &words.join(" ")].join("\n");
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        let [source, module] = ["k.spvasm", "k.spv"].map(|name| folder.path().join(name));
        std::fs::write(&source, text).expect("the folder is writable");
        succeed(
            Command::new("spirv-as")
                .args(["--target-env", "spv1.4", "-o"])
                .arg(&module)
                .arg(source),
        );
        Spirv(std::fs::read(module).expect("it was written"))
    }
}

#[derive(Default)]
struct Constants {
    text: String,
    known: BTreeSet<String>,
}

impl Constants {
    fn expand(&mut self, word: &str) -> String {
        let Some((ty, value)) = word.split_once(':') else {
            let is_type = TYPES.contains(&format!("%{word} ="));
            return if is_type { format!("%{word}") } else { word.into() };
        };
        let id = format!("%{ty}_{}", value.replace('-', "m").replace('.', "p").replace(',', "_"));
        let scalar = ty.trim_end_matches(|it: char| it.is_ascii_digit());
        let bits =
            ["char", "short", "int", "long"].iter().position(|&it| it == ty).map(|at| 8 << at);
        let definition = match (bits, value) {
            (_, "true") => "OpConstantTrue %bool".into(),
            (_, "false") => "OpConstantFalse %bool".into(),
            (Some(bits), _) => {
                let number = value.parse::<i64>().expect("it is a number") as u64;
                format!("OpConstant %{ty} {}", number & u64::MAX >> (64 - bits))
            }
            _ if scalar == ty => format!("OpConstant %{ty} {value}"),
            _ => {
                let lanes: Vec<_> =
                    value.split(',').map(|it| self.expand(&format!("{scalar}:{it}"))).collect();
                format!("OpConstantComposite %{ty} {}", lanes.join(" "))
            }
        };
        if self.known.insert(id.clone()) {
            self.text += &format!("{id} = {definition}\n");
        }
        id
    }
}
