//! From coordinates to the pixels that they name, by OpenCL's rules for addressing and filtering.
//!
//! Whatever the coordinates, every address lies in the image. That costs little: the fast version of
//! a region tests a clamp once for a whole tile.

use lanefold_abi::images::{Addressing, Sampler, Shape};
use lanefold_llvm::Opcode::{FAdd, FMul, FPToSI, FSub, SIToFP};
use lanefold_llvm::{Builder, IntPredicate, Module, Type, TypeKind, Value};

use super::pixel::clamp_float;

/// Further from an image than this, one coordinate is as good as another.
const FAR: f64 = (1 << 30) as f64;

/// The fields of an [`Image`](lanefold_abi::group::Image).
#[derive(Clone, Copy)]
pub(super) struct Memory<'m> {
    pixels: Value<'m>,
    slice_pitch: Value<'m>,
    row_pixels: Value<'m>,
    pub size: [Value<'m>; 3],
}

/// One pixel that a read blends. While it is being put together, some axes are still at 0.
#[derive(Clone, Copy)]
pub(super) struct Tap<'m> {
    /// Its column, row and slice, all within the image.
    pub position: [Value<'m>; 3],
    /// False if the border stands in for it. `None` is true.
    pub is_inside: Option<Value<'m>>,
    /// Its share. `None` is all.
    pub weight: Option<Value<'m>>,
}

/// An index along one axis, which may lie outside, and its weight.
type Step<'m> = (Value<'m>, Option<Value<'m>>);

impl<'m> Memory<'m> {
    pub fn ty(module: &'m Module) -> Type<'m> {
        let (long, int) = (module.int_type(64), module.int_type(32));
        module.struct_type(&[module.pointer_type(0), long, int, int, int, int], false)
    }

    pub fn of(b: &Builder<'m>, image: Value<'m>) -> Self {
        let [pixels, slice_pitch, row_pixels, size @ ..] =
            [0, 1, 2, 3, 4, 5].map(|field| b.extract_value(image, field));
        Memory { pixels, slice_pitch, row_pixels, size }
    }

    /// The address of a pixel of `bytes` that lies in the image. Within a slice the arithmetic has 32
    /// bits, which is twice as fast for lanes that each have a row of their own.
    pub fn address(&self, b: &Builder<'m>, [x, y, z]: [Value<'m>; 3], bytes: usize) -> Value<'m> {
        let long = |value| b.resize(value, self.slice_pitch.ty(), true);
        let slice = b.offset(self.pixels, b.mul(long(z), self.slice_pitch));
        let index = b.add_without_signed_wrap(b.mul(y, self.row_pixels), x);
        b.gep(b.module().int_type(8).array(bytes as u64), slice, &[long(index)])
    }

    /// The pixel at whole coordinates, and whether the image has it.
    pub fn locate(
        &self,
        b: &Builder<'m>,
        shape: Shape,
        coordinates: &[Value<'m>],
    ) -> ([Value<'m>; 3], Value<'m>) {
        let mut position = [b.module().const_i32(0); 3];
        let mut is_inside = b.module().const_bool(true);
        for (&axis, &coordinate) in shape.axes().iter().zip(coordinates) {
            position[axis] = coordinate;
            is_inside = b.and(b.icmp(IntPredicate::Ult, coordinate, self.size[axis]), is_inside);
        }
        (position, is_inside)
    }

    /// The one, two, four or eight pixels that a read at these coordinates blends.
    pub fn taps(
        &self,
        b: &Builder<'m>,
        shape: Shape,
        sampler: Sampler,
        coordinates: &[Value<'m>],
    ) -> Vec<Tap<'m>> {
        let origin = [b.module().const_i32(0); 3];
        let mut taps = vec![Tap { position: origin, is_inside: None, weight: None }];
        for (dimension, (&axis, &coordinate)) in shape.axes().iter().zip(coordinates).enumerate() {
            let (size, is_layer) = (self.size[axis], dimension == shape.dimensions());
            let steps = match coordinate.ty().kind() {
                TypeKind::Float if is_layer => {
                    vec![(to_int(b, unary(b, "rint", coordinate)), None)]
                }
                TypeKind::Float => filter(b, sampler, coordinate, size),
                _ => vec![(coordinate, None)],
            };
            let has_border = sampler.addressing == Addressing::Clamp && !is_layer;
            let extend = |(index, weight): Step<'m>| {
                let is_inside = has_border.then(|| b.icmp(IntPredicate::Ult, index, size));
                let index = clamp_to_edge(b, index, size);
                taps.iter().map(move |tap| {
                    let mut position = tap.position;
                    position[axis] = index;
                    Tap {
                        position,
                        is_inside: merge(tap.is_inside, is_inside, |x, y| b.and(x, y)),
                        weight: merge(tap.weight, weight, |x, y| b.binary(FMul, x, y)),
                    }
                })
            };
            taps = steps.into_iter().flat_map(extend).collect();
        }
        taps
    }
}

/// The nearest index, or the two between which a coordinate lies.
fn filter<'m>(b: &Builder<'m>, sampler: Sampler, s: Value<'m>, size: Value<'m>) -> Vec<Step<'m>> {
    let number = |value| s.ty().const_float(value);
    let scale = |fraction| b.binary(FMul, fraction, b.cast(SIToFP, size, s.ty()));
    let repeats = sampler.is_normalised && sampler.addressing == Addressing::Repeat;
    let u = match sampler.addressing {
        _ if !sampler.is_normalised => s,
        Addressing::Repeat => scale(b.binary(FSub, s, unary(b, "floor", s))),
        Addressing::MirroredRepeat => {
            let pairs = unary(b, "rint", b.binary(FMul, s, number(0.5)));
            scale(unary(b, "fabs", b.binary(FSub, s, b.binary(FAdd, pairs, pairs))))
        }
        _ => scale(s),
    };
    let wrap = |index| if repeats { wrap_once(b, index, size) } else { index };
    if !sampler.is_linear {
        return vec![(wrap(to_int(b, unary(b, "floor", u))), None)];
    }
    let from_centre = b.binary(FSub, u, number(0.5));
    let whole = unary(b, "floor", from_centre);
    let (first, share) = (to_int(b, whole), b.binary(FSub, from_centre, whole));
    let second = b.add(first, first.ty().const_int(1));
    vec![(wrap(first), Some(b.binary(FSub, number(1.0), share))), (wrap(second), Some(share))]
}

fn wrap_once<'m>(b: &Builder<'m>, index: Value<'m>, size: Value<'m>) -> Value<'m> {
    let is_before = b.icmp(IntPredicate::Slt, index, size.ty().zero());
    let is_after = b.icmp(IntPredicate::Sge, index, size);
    b.select(is_before, b.add(index, size), b.select(is_after, b.sub(index, size), index))
}

fn clamp_to_edge<'m>(b: &Builder<'m>, index: Value<'m>, size: Value<'m>) -> Value<'m> {
    let ty = size.ty();
    let positive = b.intrinsic("llvm.smax", ty, &[index, ty.zero()]).value();
    b.intrinsic("llvm.smin", ty, &[positive, b.sub(size, ty.const_int(1))]).value()
}

fn to_int<'m>(b: &Builder<'m>, whole: Value<'m>) -> Value<'m> {
    b.cast(FPToSI, clamp_float(b, whole, [-FAR, FAR]), b.module().int_type(32))
}

fn unary<'m>(b: &Builder<'m>, name: &str, x: Value<'m>) -> Value<'m> {
    b.intrinsic(&format!("llvm.{name}"), x.ty(), &[x]).value()
}

fn merge<T>(left: Option<T>, right: Option<T>, both: impl FnMut(T, T) -> T) -> Option<T> {
    left.into_iter().chain(right).reduce(both)
}
