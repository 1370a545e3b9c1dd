//! Entry points. As in clang's IR, each is a kernel with the metadata of its parameters, which calls its body.

use lanefold_ir::names::{attribute, metadata};
use lanefold_ir::space::CONSTANT;
use spirv::{
    AccessQualifier, Decoration, ExecutionMode, FunctionParameterAttribute as Attribute, Op,
    StorageClass,
};

use crate::annotations::EntryPoint;
use crate::binary::{Id, Instruction};
use crate::body::Body;
use crate::error::{Result, ensure, invalid, unsupported};
use crate::functions::{extension, passed_by_value};
use crate::module::{Globals, global};
use crate::target::Target;
use crate::types::{Handle, Kind, Type};
use crate::value::{Value, list, quoted};

pub fn define_all(globals: &Globals) -> Result {
    let mut constructors = Vec::new();
    for entry in &globals.annotations.entry_points {
        let initialises =
            |mode: &Instruction| mode.word(1) == Ok(ExecutionMode::Initializer as u32);
        match globals.annotations.modes(entry.function).iter().any(initialises) {
            true => constructors.push(&globals.function(entry.function)?.symbol),
            false => define(globals, entry)?,
        }
    }
    if constructors.is_empty() {
        return Ok(());
    }
    let (count, ty) = (constructors.len(), "{ i32, ptr, ptr }");
    let entries =
        list(constructors.iter().map(|it| format!("{ty} {{ i32 65535, ptr {it}, ptr null }}")));
    globals
        .output
        .write(&format!("@llvm.global_ctors = appending global [{count} x {ty}] [{entries}]"))
}

fn define(globals: &Globals, entry: &EntryPoint) -> Result {
    let (function, b) = (globals.function(entry.function)?, Body::new(globals));
    ensure(function.result.is_void(), "an entry point has a result")?;
    let (mut params, mut args, mut descriptions) = (Vec::new(), Vec::new(), Vec::new());
    for (id, ty) in &function.params {
        let (passed, attributes) = parameter(globals, *id, ty)?;
        let param = Value::new(&passed, b.fresh_name(globals.annotations.name(*id)));
        params.push(format!("{passed} {attributes} {}", param.text));
        args.push(b.reinterpret(&param, ty));
        descriptions.push(describe(globals, *id, ty)?);
    }
    b.effect(format_args!("call void {}({})", function.symbol, list(args)));
    b.effect("ret void");

    let column = |name: &str, cell: fn(&Description) -> String| {
        format!("!{name} !{{{}}}", list(descriptions.iter().map(cell)))
    };
    let mut attached = vec![
        column(metadata::ARG_SPACE, |it| format!("i32 {}", it.space)),
        column(metadata::ARG_ACCESS, |it| text(it.access)),
        column(metadata::ARG_TYPE, |it| text(&it.type_name)),
        // SPIR-V does not tell an integer's sign, or for certain what a pointer leads to.
        column(metadata::ARG_BASE_TYPE, |it| {
            if it.is_handle { text(&it.type_name) } else { "!{}".into() }
        }),
        column(metadata::ARG_QUALIFIERS, |it| text(&it.qualifiers)),
        column(metadata::ARG_NAME, |it| text(&it.name)),
    ];
    for &mode in globals.annotations.modes(entry.function) {
        attached.extend(execution_mode(globals, mode).map_err(|error| mode.locate(error))?);
    }
    b.finish(&format!(
        "define {} void {}({}) convergent nounwind \"{}\"=\"{}\" {}",
        globals.settings.target.kernel_convention(),
        global(&entry.name),
        list(params),
        attribute::UNIFORM_GROUPS,
        globals.settings.has_uniform_groups,
        attached.join(" ")
    ))
}

fn text(text: &str) -> String {
    format!("!{}", quoted(text))
}

fn is_restricted(globals: &Globals, id: Id) -> bool {
    globals.annotations.has_attribute(id, Attribute::NoAlias)
        || globals.annotations.has(id, Decoration::Restrict)
}

/// The type and the attributes of a kernel's parameter.
fn parameter(globals: &Globals, id: Id, ty: &Type) -> Result<(Type, String)> {
    let target = globals.settings.target;
    Ok(match (passed_by_value(globals, id, ty)?, &ty.kind) {
        (Some((pointee, alignment)), _) if target == Target::Amdgcn => {
            (Type::pointer(CONSTANT), format!("byref({pointee}) align {alignment}"))
        }
        (Some((pointee, alignment)), _) => {
            (ty.clone(), format!("byval({pointee}) align {alignment}"))
        }
        (None, Kind::Pointer { class: StorageClass::Function | StorageClass::Input, .. }) => {
            return Err(invalid("an entry point takes a pointer to private memory"));
        }
        (None, Kind::Pointer { class, .. }) => {
            let promise = if is_restricted(globals, id) { "noalias" } else { "" };
            (Type::pointer(target.home(*class)?), promise.into())
        }
        (None, _) => (ty.clone(), extension(globals, id).into()),
    })
}

/// What clang records of a parameter.
struct Description {
    name: String,
    type_name: String,
    is_handle: bool,
    /// As SPIR numbers them.
    space: u32,
    access: &'static str,
    qualifiers: String,
}

fn describe(globals: &Globals, id: Id, ty: &Type) -> Result<Description> {
    let notes = &globals.annotations;
    let mut it = Description {
        name: notes.name(id).unwrap_or_default().into(),
        type_name: ty.c_name(!notes.has_attribute(id, Attribute::Zext)).unwrap_or("struct".into()),
        is_handle: matches!(ty.kind, Kind::Handle(..)),
        space: 0,
        access: "none",
        qualifiers: String::new(),
    };
    match ty.kind {
        Kind::Pointer { class, .. } if !notes.has_attribute(id, Attribute::ByVal) => {
            // A translator that has lost a pointer's type gives it that of bytes.
            let pointee = Some(globals.pointee(ty)?).filter(|it| *it != Type::int(8));
            it.type_name = pointee.and_then(|it| it.c_name(true)).unwrap_or("void".into()) + "*";
            it.space = match class {
                StorageClass::UniformConstant => 2,
                StorageClass::Workgroup => 3,
                _ => 1,
            };
            let promises = [Attribute::NoWrite, Attribute::NoReadWrite];
            let is_const = it.space == 2 || promises.iter().any(|&it| notes.has_attribute(id, it));
            let words = [
                is_restricted(globals, id).then_some("restrict"),
                is_const.then_some("const"),
                notes.has(id, Decoration::Volatile).then_some("volatile"),
            ];
            it.qualifiers = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
        }
        Kind::Handle(Handle::Image { shape, access }, _) => {
            (it.type_name, it.space, it.access) = (format!("{shape}_t"), 1, access_name(access));
        }
        Kind::Handle(Handle::Pipe(access), _) => {
            (it.type_name, it.space, it.access) = ("void".into(), 1, access_name(access));
            it.qualifiers = "pipe".into();
        }
        Kind::Handle(Handle::Sampler, _) => it.type_name = "sampler_t".into(),
        Kind::Handle(Handle::Queue, _) => it.type_name = "queue_t".into(),
        Kind::Handle(..) => return Err(invalid("an entry point takes an event or a reservation")),
        _ if ty.is_bool() => return Err(invalid("an entry point takes a truth value")),
        _ => {}
    }
    Ok(it)
}

fn access_name(access: AccessQualifier) -> &'static str {
    match access {
        AccessQualifier::ReadOnly => "read_only",
        AccessQualifier::WriteOnly => "write_only",
        AccessQualifier::ReadWrite => "read_write",
    }
}

/// The metadata that says the same, if any is needed.
fn execution_mode(globals: &Globals, inst: Instruction) -> Result<Option<String>> {
    use ExecutionMode::*;
    let numbers = |name: &str, count: usize| {
        let number = |at| match inst.op {
            Op::ExecutionModeId => globals.required_number(inst.word(at)?),
            _ => inst.word(at).map(u64::from),
        };
        let numbers = (2..2 + count).map(|at| Ok(Value::from_bits(&Type::int(32), number(at)?)));
        Ok(Some(format!("!{name} !{{{}}}", list(numbers.collect::<Result<Vec<_>>>()?))))
    };
    match inst.enumerant(1, ExecutionMode::from_u32)? {
        LocalSize | LocalSizeId => numbers(metadata::REQUIRED_SIZE, 3),
        LocalSizeHint | LocalSizeHintId => numbers("work_group_size_hint", 3),
        SubgroupSize => numbers(metadata::REQUIRED_SUB_GROUP_SIZE, 1),
        VecTypeHint => {
            let hinted = hinted_type(inst.word(2)?);
            Ok(hinted.map(|ty| {
                format!("!vec_type_hint !{{{ty} poison, i32 {}}}", u8::from(ty.is_int()))
            }))
        }
        // These hold anyway: nothing is contracted but `mad`.
        ContractionOff | DenormPreserve | SignedZeroInfNanPreserve | RoundingModeRTE => Ok(None),
        // These only promise something of the launches.
        SubgroupsPerWorkgroup | SubgroupsPerWorkgroupId | MaxWorkgroupSizeINTEL => Ok(None),
        MaxWorkDimINTEL | NoGlobalOffsetINTEL => Ok(None),
        mode => Err(unsupported(format!("the execution mode {mode:?}"))),
    }
}

/// The low half of the word names the scalar, and the high half counts the lanes.
fn hinted_type(word: u32) -> Option<Type> {
    let scalar = match word & 0xffff {
        code @ 0..=3 => Type::int(8 << code),
        code @ 4..=6 => Type::leaf(Kind::Float(16 << (code - 4))),
        _ => return None,
    };
    Some(scalar.vector((word >> 16).clamp(1, 16)))
}
