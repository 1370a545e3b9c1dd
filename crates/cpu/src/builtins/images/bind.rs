//! Replaces the calls of image built-ins with the code for one launch's formats and samplers.
//!
//! An image becomes its number among those of its shape, and a sampler its flags, so nearly every call has
//! constants for both. One that has not, since the optimiser has merged two calls or a block has
//! captured its image, gets a switch.

use lanefold_abi::images::{Addressing, Bindings, Format, MEANINGFUL_BITS, Sampler, Shape};
use lanefold_abi::{ParamKind, Signature};
use lanefold_ir::{ImageFunction, ImageOperation, Patterns};
use lanefold_llvm::{Builder, Function, Inst, Module, Opcode, Type, Value};
use lanefold_passes::rewrite::prototype::successor;

use super::addressing::Memory;
use super::{coordinates, pixel};

/// An image parameter.
#[derive(Clone, Copy)]
struct Image<'m> {
    number: i64,
    shape: Shape,
    format: Format,
    memory: Memory<'m>,
}

/// Afterwards each image parameter is an [`Image`](lanefold_abi::group::Image), passed by value.
pub fn bind(kernel: Function, signature: &Signature, bindings: &Bindings) {
    let module = kernel.module();
    let images = bind_parameters(kernel, signature, bindings);
    let mut accesses = Vec::new();
    for function in module.functions() {
        let Some(built_in) = ImageFunction::reserved(function) else { continue };
        for call in function.users().into_iter().filter(|call| call.callee() == Some(function)) {
            match built_in {
                ImageFunction::MakeSampler => {
                    call.replace_with(handle(&Builder::before(call), call.operand(0), call.ty()))
                }
                ImageFunction::On(shape, operation) => accesses.push((call, shape, operation)),
            }
        }
    }
    for (call, shape, operation) in accesses {
        let alike = images.iter().filter(|image| image.shape == shape);
        lower(call, operation, &alike.map(|&image| (image.number, image)).collect::<Vec<_>>());
    }
}

fn bind_parameters<'m>(
    old: Function<'m>,
    signature: &Signature,
    bindings: &Bindings,
) -> Vec<Image<'m>> {
    let (module, params) = (old.module(), old.params());
    let kinds: Vec<_> = signature.params.iter().map(|param| param.kind).collect();
    let is_image = |kind: &ParamKind| matches!(kind, ParamKind::Image { .. });
    let is_bound = |kind: &ParamKind| is_image(kind) || *kind == ParamKind::Sampler;
    if !kinds.iter().any(is_bound) {
        return Vec::new();
    }
    let retype = |(kind, param): (_, &Value<'m>)| match is_image(kind) {
        true => Memory::ty(module),
        false => param.ty(),
    };
    let types: Vec<_> = kinds.iter().zip(&params).map(retype).collect();
    let origins = kinds.iter().enumerate().map(|(index, kind)| (!is_bound(kind)).then_some(index));
    let new = successor(old, module.void_type().function(&types), origins);

    let b = Builder::before(new.entry().first_insertion_point());
    let (mut formats, mut samplers) = (bindings.formats.iter(), bindings.samplers.iter());
    let mut images: Vec<Image> = Vec::new();
    for (kind, (before, after)) in kinds.into_iter().zip(params.into_iter().zip(new.params())) {
        let number = match kind {
            ParamKind::Image { shape, .. } => {
                let number = images.iter().filter(|image| image.shape == shape).count() as i64;
                let format = formats.next().copied().unwrap_or_default();
                images.push(Image { number, shape, format, memory: Memory::of(&b, after) });
                number
            }
            ParamKind::Sampler => samplers.next().copied().unwrap_or_default().bits() as i64,
            _ => continue,
        };
        before.replace_uses_with(match ImageFunction::is_handle(before.ty()) {
            true => handle(&b, module.const_i32(number), before.ty()),
            false => before.ty().poison(),
        });
    }
    old.erase();
    images
}

fn handle<'m>(b: &Builder<'m>, number: Value<'m>, ty: Type<'m>) -> Value<'m> {
    match ty.address_space() {
        Some(_) => b.cast(Opcode::IntToPtr, number, ty),
        None => b.resize(number, ty, false),
    }
}

fn number_of<'m>(b: &Builder<'m>, handle: Value<'m>) -> Value<'m> {
    let int = b.module().int_type(32);
    match handle.operation() {
        Some(Opcode::IntToPtr) => b.resize(handle.operand(0), int, false),
        _ if handle.ty() == int => handle,
        _ => b.cast(Opcode::PtrToInt, handle, int),
    }
}

fn lower<'m>(call: Inst<'m>, operation: ImageOperation, images: &[(i64, Image<'m>)]) {
    let (b, head, args, ty) = (Builder::before(call), call.block(), call.args(), call.ty());
    let rest = call.split_block_before();
    head.terminator().erase();
    b.move_to_end(head);
    let module = call.module();
    let code = |number: i64| ty.const_int(number);
    let result = choose(&b, number_of(&b, args[0]), images, ty, |image| match operation {
        ImageOperation::Read { has_sampler: false } => {
            read(&b, image, Sampler::default(), args[1], ty)
        }
        ImageOperation::Read { has_sampler: true } => {
            let bits = b.and(number_of(&b, args[1]), module.const_i32(MEANINGFUL_BITS as i64));
            let samplers: Vec<_> = Sampler::all().map(|it| (it.bits() as i64, it)).collect();
            choose(&b, bits, &samplers, ty, |sampler| read(&b, image, sampler, args[2], ty))
        }
        ImageOperation::Write => {
            write(&b, image, args[1], args[2]);
            nothing(module, ty)
        }
        ImageOperation::ReadByte => read_byte(&b, image, args[1]),
        ImageOperation::WriteByte => {
            write_byte(&b, image, args[1], args[2]);
            nothing(module, ty)
        }
        ImageOperation::Size(axis) => b.resize(image.memory.size[axis], ty, false),
        ImageOperation::Sizes => assemble(&b, ty, &image.memory.size[..image.shape.dimensions()]),
        ImageOperation::ChannelType => code(image.format.channel as i64),
        ImageOperation::ChannelOrder => code(image.format.order as i64),
    });
    b.jump(rest);
    if ty.is_void() { call.erase() } else { call.replace_with(result) }
}

/// Emits the case that has this key. If none has, the result is zero.
fn choose<'m, T: Copy>(
    b: &Builder<'m>,
    key: Value<'m>,
    cases: &[(i64, T)],
    ty: Type<'m>,
    emit: impl Fn(T) -> Value<'m>,
) -> Value<'m> {
    let otherwise = nothing(b.module(), ty);
    if let Some(key) = key.as_int() {
        return cases.iter().find(|case| case.0 == key).map_or(otherwise, |case| emit(case.1));
    }
    let join = b.new_block();
    let starts: Vec<_> = cases.iter().map(|case| (case.0, b.new_block())).collect();
    let unmatched = b.switch(key, join, &starts).block();
    let result = Builder::at_end(join).phi(otherwise.ty());
    result.add_incoming(otherwise, unmatched);
    for (&(_, case), (_, start)) in cases.iter().zip(starts) {
        b.move_to_end(start);
        result.add_incoming(emit(case), b.jump(join).block());
    }
    b.move_to_end(join);
    result.value()
}

/// Zero, or a stand-in for the result of a call that has none.
fn nothing<'m>(module: &'m Module, ty: Type<'m>) -> Value<'m> {
    if ty.is_void() { module.const_bool(false) } else { ty.zero() }
}

fn read<'m>(
    b: &Builder<'m>,
    Image { shape, format, memory, .. }: Image<'m>,
    sampler: Sampler,
    position: Value<'m>,
    ty: Type<'m>,
) -> Value<'m> {
    let is_linear = sampler.is_linear && !format.channel.is_integer();
    let mut at = components(b, position);
    if !is_linear && !sampler.is_normalised {
        for (coordinate, index) in at.iter_mut().zip(0..shape.dimensions() as u32) {
            *coordinate = coordinates::floor(b, position, index).unwrap_or(*coordinate);
        }
    }
    let taps = memory.taps(b, shape, Sampler { is_linear, ..sampler }, &at);
    let mut sums: Vec<Value> = Vec::new();
    for tap in taps {
        let channels = pixel::load(b, format, memory.address(b, tap.position, format.size()));
        let accumulate = |(index, value): (usize, Value<'m>)| {
            // The border is a pixel whose channels are all zero.
            let zero = value.ty().zero();
            let value = tap.is_inside.map_or(value, |is_inside| b.select(is_inside, value, zero));
            match (tap.weight, sums.get(index)) {
                (None, _) => value,
                (Some(weight), None) => b.binary(Opcode::FMul, weight, value),
                (Some(weight), Some(&sum)) => {
                    b.intrinsic("llvm.fmuladd", sum.ty(), &[weight, value, sum]).value()
                }
            }
        };
        sums = channels.into_iter().enumerate().map(accumulate).collect();
    }
    assemble(b, ty, &pixel::colour(b, format, &sums, ty.scalar()))
}

/// A write outside the image does nothing, as on a GPU.
fn write<'m>(b: &Builder<'m>, image: Image<'m>, position: Value<'m>, colour: Value<'m>) {
    let Image { shape, format, memory, .. } = image;
    let (position, is_inside) = memory.locate(b, shape, &components(b, position));
    let store = || {
        let address = memory.address(b, position, format.size());
        pixel::store(b, format, address, &components(b, colour));
        Vec::new()
    };
    b.either(is_inside, store, Vec::new);
}

/// Outside the image, the pixels of its edges repeat.
fn read_byte<'m>(b: &Builder<'m>, image: Image<'m>, position: Value<'m>) -> Value<'m> {
    let (at, byte) = split_byte_position(b, image.format, position);
    let edge = Sampler { addressing: Addressing::ClampToEdge, ..Sampler::default() };
    let nearest = image.memory.taps(b, image.shape, edge, &at)[0].position;
    let pixel = image.memory.address(b, nearest, image.format.size());
    b.read(b.module().int_type(8), b.element(pixel, byte, 1))
}

fn write_byte<'m>(b: &Builder<'m>, image: Image<'m>, position: Value<'m>, value: Value<'m>) {
    let (at, byte) = split_byte_position(b, image.format, position);
    let (position, is_inside) = image.memory.locate(b, image.shape, &at);
    let store = || {
        let pixel = image.memory.address(b, position, image.format.size());
        b.store(value, b.element(pixel, byte, 1));
        Vec::new()
    };
    b.either(is_inside, store, Vec::new);
}

/// The coordinates of the pixel that holds a byte, and the byte's offset in it. Pixels' sizes are powers of two.
fn split_byte_position<'m>(
    b: &Builder<'m>,
    format: Format,
    position: Value<'m>,
) -> (Vec<Value<'m>>, Value<'m>) {
    let (mut at, size) = (components(b, position), format.size() as i64);
    let byte = b.and(at[0], b.module().const_i32(size - 1));
    at[0] = b.binary(Opcode::AShr, at[0], b.module().const_i32(size.ilog2().into()));
    (at, byte)
}

fn components<'m>(b: &Builder<'m>, value: Value<'m>) -> Vec<Value<'m>> {
    if value.ty().is_scalar() {
        return vec![value];
    }
    let component = |index: u32| b.extract_element(value, b.module().const_i32(index.into()));
    (0..value.ty().lanes().1).map(component).collect()
}

/// A scalar or vector of the first components, with zeros where they run out.
pub(super) fn assemble<'m>(b: &Builder<'m>, ty: Type<'m>, components: &[Value<'m>]) -> Value<'m> {
    if ty.is_scalar() {
        return components[0];
    }
    (0..ty.lanes().1).zip(components).fold(ty.zero(), |vector, (index, &component)| {
        b.insert_element(vector, component, b.module().const_i32(index.into()))
    })
}
