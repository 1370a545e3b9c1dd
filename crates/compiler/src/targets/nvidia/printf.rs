//! `printf`, to and from the driver's `vprintf`, which takes its arguments packed in memory.
//!
//! ```text
//! printf("%v2hhx", v)   =>   vprintf("%x,%x", &(struct { int, int }){v.x, v.y})
//! ```

use lanefold_ir::{Patterns, space};
use lanefold_llvm::{Builder, Inst, Linkage, Module, Opcode, TypeKind, Value};
use lanefold_passes::Diagnostic;
use lanefold_passes::rewrite::symbols::define;

pub(super) const VPRINTF: &str = "vprintf";
const MOST_VALUES: usize = 32;

/// A `%` and what follows it, with the text before.
struct FormatSpecifier<'a> {
    before: &'a str,
    /// Its flags, width and precision.
    style: &'a str,
    is_long: bool,
    /// The width to which `hh` or `h` cuts an integer.
    narrow_bits: Option<u32>,
    letter: char,
}

/// The conversions of a format, and the text after the last. `%%` counts as text.
fn scan(mut rest: &str) -> (Vec<FormatSpecifier<'_>>, &str) {
    let (mut conversions, mut searched) = (Vec::new(), 0);
    while let Some(start) = rest[searched..].find('%').map(|at| searched + at) {
        let specifier = &rest[start + 1..];
        let modifiers = specifier.trim_start_matches(|it| "-+ #.*0123456789".contains(it));
        let end = modifiers.trim_start_matches(|it| "vhlzjt0123456789".contains(it));
        let Some(letter) = end.chars().next() else { break };
        searched = rest.len() - end.len() + letter.len_utf8();
        if letter != '%' {
            let length = &modifiers[..modifiers.len() - end.len()];
            let narrow_bits = if length.ends_with("hh") { 8 } else { 16 };
            conversions.push(FormatSpecifier {
                before: &rest[..start],
                style: &specifier[..specifier.len() - modifiers.len()],
                is_long: length.contains(['l', 'z', 'j', 't']) && !length.ends_with("hl"),
                narrow_bits: length.ends_with('h').then_some(narrow_bits),
                letter,
            });
            (rest, searched) = (&rest[searched..], 0);
        }
    }
    (conversions, rest)
}

fn constant_text(pointer: Value) -> Option<String> {
    pointer.strip_casts().as_variable().filter(|it| it.is_read_only())?.initializer()?.as_text()
}

fn calls<'m>(module: &'m Module, name: &str) -> Vec<Inst<'m>> {
    let mut calls = module.calls_of(name);
    calls.retain(|call| {
        call.opcode() == Opcode::Call
            && call.callee().is_some_and(|callee| callee.is_declaration())
            && call.ty().int_bits() == Some(32)
            && call.args().first().is_some_and(|format| format.ty().address_space().is_some())
    });
    calls
}

/// Returns an error for each call that cannot be lowered.
pub(super) fn lower(module: &Module, is_opencl: bool) -> Vec<Diagnostic> {
    let lower = |call| lower_call(call, is_opencl).err().map(|it| Diagnostic::error(it).at(call));
    calls(module, "printf").into_iter().filter_map(lower).collect()
}

fn lower_call(call: Inst, is_opencl: bool) -> Result<(), &'static str> {
    let (module, b, args) = (call.module(), Builder::before(call), call.args());
    let (pointer, word) = (module.pointer_type(0), module.int_type(32));
    let is_printable =
        |arg: &Value| arg.ty().scalar().is_scalar() && arg.ty().scalar().bits() <= 64;
    let is_by_value = |index| call.param_attributes(index).has("byval");
    if !args.iter().all(is_printable) || (0..args.len()).any(is_by_value) {
        return Err("printf can print only numbers, vectors and pointers");
    }
    let (format, values) = match constant_text(args[0]).filter(|_| is_opencl) {
        Some(text) => {
            let (text, values) = spell_out(&b, &text, &args[1..])?;
            let bytes = module.const_bytes(format!("{text}\0").as_bytes());
            let format = define("format", Linkage::Private, bytes, space::GLOBAL);
            format.set_read_only();
            (format.value(), values)
        }
        None if args.iter().all(|arg| arg.ty().is_scalar()) => {
            (args[0], args[1..].iter().map(|&arg| promote(&b, arg, true)).collect())
        }
        None => return Err("a printf of vectors needs a string literal as its format"),
    };

    if values.len() > MOST_VALUES {
        return Err("on NVIDIA's GPUs, one printf can print at most 32 numbers");
    }

    let packed = module.struct_type(&values.iter().map(|it| it.ty()).collect::<Vec<_>>(), false);
    let buffer = Builder::at_start(call.function()).alloca(packed);
    buffer.set_alignment(8);
    for (field, &value) in values.iter().enumerate() {
        b.store(value, b.advance(buffer.value(), packed.field_offset(field) as i64));
    }
    let ty = word.function(&[pointer; 2]);
    let args = [b.cast(Opcode::AddrSpaceCast, format, pointer), buffer.value()];
    let lowered = b.call_pointer(ty, module.declare(VPRINTF, ty).value(), &args);
    // Merged with another, it would have no constant format by which to raise it.
    lowered.attributes().add("nomerge");
    let count = lowered.value();
    // OpenCL's gives 0 or -1.
    let result = if is_opencl { b.binary(Opcode::AShr, count, word.const_int(31)) } else { count };
    call.replace_with(result);
    Ok(())
}

/// A format and its values without vectors, and with no length but `ll`: the driver lacks some.
fn spell_out<'m>(
    b: &Builder<'m>,
    format: &str,
    args: &[Value<'m>],
) -> Result<(String, Vec<Value<'m>>), &'static str> {
    let (module, (conversions, end)) = (b.module(), scan(format));
    let (mut text, mut values, mut args) = (String::new(), Vec::new(), args.iter().copied());
    let mut next = || args.next().ok_or("printf has fewer arguments than its format asks for");
    for FormatSpecifier { before, style, narrow_bits, letter, .. } in conversions {
        for _ in style.matches('*') {
            values.push(next()?);
        }
        let arg = next()?;
        let (scalar, count) = arg.ty().lanes();
        for mut value in b.scalars(arg) {
            if let Some(bits) = narrow_bits.filter(|_| scalar.int_bits().is_some()) {
                value = b.resize(value, module.int_type(bits), false);
            }
            values.push(promote(b, value, matches!(letter, 'd' | 'i')));
        }
        let length = if scalar.int_bits() == Some(64) { "ll" } else { "" };
        text += before;
        text += &vec![format!("%{style}{length}{letter}"); count as usize].join(",");
    }
    Ok((text + end, values))
}

/// C's promotions of a variadic argument.
fn promote<'m>(b: &Builder<'m>, value: Value<'m>, is_signed: bool) -> Value<'m> {
    let module = b.module();
    match value.ty().kind() {
        TypeKind::Int(..32) => b.resize(value, module.int_type(32), is_signed),
        TypeKind::Float => b.cast(Opcode::FPExt, value, module.f64_type()),
        TypeKind::Pointer(_) => b.cast(Opcode::AddrSpaceCast, value, module.pointer_type(0)),
        _ => value,
    }
}

/// Turns calls of `vprintf` back into `printf`, where the format tells what is packed.
pub(super) fn raise(module: &Module) {
    let (pointer, word) = (module.pointer_type(0), module.int_type(32));
    for call in calls(module, VPRINTF) {
        let [format, buffer] = call.args()[..] else { continue };
        let Some(text) = constant_text(format).filter(|_| buffer.ty() == pointer) else { continue };
        let mut types = Vec::new();
        for FormatSpecifier { style, is_long, letter, .. } in scan(&text).0 {
            types.extend(style.matches('*').map(|_| word));
            types.push(match letter.to_ascii_lowercase() {
                'a' | 'e' | 'f' | 'g' => module.f64_type(),
                's' | 'p' => pointer,
                _ => module.int_type(if is_long { 64 } else { 32 }),
            });
        }
        let (b, packed) = (Builder::before(call), module.struct_type(&types, false));
        let unpack =
            |(field, &ty)| b.read(ty, b.advance(buffer, packed.field_offset(field) as i64));
        let args: Vec<_> =
            [format].into_iter().chain(types.iter().enumerate().map(unpack)).collect();
        let ty = word.function(&args.iter().map(|arg| arg.ty()).collect::<Vec<_>>());
        call.replace_with(b.call_pointer(ty, module.declare("printf", ty).value(), &args).value());
    }
}
