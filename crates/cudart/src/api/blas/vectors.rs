//! Level 1: routines on vectors. As in the reference BLAS, a length below 1 is no error.

use lanefold_blas::{Matrix, reductions};

use super::operands::format_of;
use super::prelude::*;
use crate::error::Result;

#[entry(cublasSaxpy_v2 = f32, cublasDaxpy_v2 = f64, cublasCaxpy_v2 = C32, cublasZaxpy_v2 = C64)]
fn axpy<T: Scalar>(
    context: Arc<Context>,
    n: i32,
    alpha: Address,
    x: Address,
    x_step: i32,
    y: Address,
    y_step: i32,
) -> Outcome {
    let alpha = context.factor(alpha, T::FORMAT)?;
    update_pairs::<T, _>(&context, n, (x, x_step), (y, y_step), move |x, y| {
        let alpha = alpha.get::<T>();
        if !alpha.is_zero() {
            y.update(x, move |y, x| alpha * x + y);
        }
    })
}

#[entry(cublasScopy_v2 = f32, cublasDcopy_v2 = f64, cublasCcopy_v2 = C32, cublasZcopy_v2 = C64)]
fn copy<T: Scalar>(
    context: Arc<Context>,
    n: i32,
    x: Address,
    x_step: i32,
    y: Address,
    y_step: i32,
) -> Outcome {
    update_pairs::<T, _>(&context, n, (x, x_step), (y, y_step), |x, y| y.update(x, |_, x| x))
}

#[entry(cublasSswap_v2 = f32, cublasDswap_v2 = f64, cublasCswap_v2 = C32, cublasZswap_v2 = C64)]
fn swap<T: Scalar>(
    context: Arc<Context>,
    n: i32,
    x: Address,
    x_step: i32,
    y: Address,
    y_step: i32,
) -> Outcome {
    update_pairs::<T, _>(&context, n, (x, x_step), (y, y_step), |x, y| {
        map_pairs(x, y, |a, b| (b, a))
    })
}

#[entry(cublasSrot_v2 = f32, cublasDrot_v2 = f64)]
fn rot<T: Scalar>(
    context: Arc<Context>,
    n: i32,
    x: Address,
    x_step: i32,
    y: Address,
    y_step: i32,
    cosine: Address,
    sine: Address,
) -> Outcome {
    let (cosine, sine) = (context.factor(cosine, T::FORMAT)?, context.factor(sine, T::FORMAT)?);
    update_pairs::<T, _>(&context, n, (x, x_step), (y, y_step), move |x, y| {
        let (cosine, sine) = (cosine.get::<T>(), sine.get::<T>());
        map_pairs(x, y, |a, b| (cosine * a + sine * b, cosine * b - sine * a));
    })
}

#[entry(cublasSscal_v2 = f32, cublasDscal_v2 = f64, cublasCscal_v2 = C32, cublasZscal_v2 = C64)]
fn scal<T: Scalar>(
    context: Arc<Context>,
    n: i32,
    alpha: Address,
    x: Address,
    step: i32,
) -> Outcome {
    let (alpha, (x, length)) = (context.factor(alpha, T::FORMAT)?, forwards::<T>(n, x, step)?);
    context.enqueue(length, move || {
        let (alpha, x) = (alpha.get::<T>(), x.get::<T>(0));
        x.update(x, move |x, _| alpha * x);
        Ok(())
    })
}

#[entry(cublasSdot_v2 = f32, cublasDdot_v2 = f64, cublasCdotu_v2 = C32, cublasZdotu_v2 = C64)]
fn dot<T: Scalar>(
    context: Arc<Context>,
    n: i32,
    x: Address,
    x_step: i32,
    y: Address,
    y_step: i32,
    result: Address,
) -> Outcome {
    let (x, y) = (vector(T::FORMAT, n, x, x_step)?, vector(T::FORMAT, n, y, y_step)?);
    dot_in::<T>(&context, n, [x, y], false, (result, T::FORMAT))
}

#[entry(cublasCdotc_v2 = C32, cublasZdotc_v2 = C64)]
fn dotc<T: Scalar>(
    context: Arc<Context>,
    n: i32,
    x: Address,
    x_step: i32,
    y: Address,
    y_step: i32,
    result: Address,
) -> Outcome {
    let (x, y) = (vector(T::FORMAT, n, x, x_step)?, vector(T::FORMAT, n, y, y_step)?);
    dot_in::<T>(&context, n, [x, y], true, (result, T::FORMAT))
}

#[entry(cublasDotEx)]
fn dot_ex(
    context: Arc<Context>,
    n: i32,
    x: Address,
    x_type: u32,
    x_step: i32,
    y: Address,
    y_type: u32,
    y_step: i32,
    result: Address,
    result_type: u32,
    execution_type: u32,
) -> Outcome {
    let format = format_of(x_type)?;
    ensure(y_type == x_type && result_type == x_type, Error::NotSupported)?;
    let dot = match (format, format_of(execution_type)?) {
        (Format::F16 | Format::Bf16 | Format::F32, Format::F32) => dot_in::<f32>,
        (Format::F64, Format::F64) => dot_in::<f64>,
        (Format::C32, Format::C32) => dot_in::<C32>,
        (Format::C64, Format::C64) => dot_in::<C64>,
        _ => return Err(Error::NotSupported.into()),
    };
    dot(
        &context,
        n,
        [vector(format, n, x, x_step)?, vector(format, n, y, y_step)?],
        false,
        (result, format),
    )
}

#[entry(cublasSnrm2_v2 = f32, cublasDnrm2_v2 = f64, cublasScnrm2_v2 = C32, cublasDznrm2_v2 = C64)]
fn nrm2<T: Scalar<Real: Element>>(
    context: Arc<Context>,
    n: i32,
    x: Address,
    step: i32,
    result: Address,
) -> Outcome {
    reduce(&context, forwards::<T>(n, x, step)?, (result, T::Real::FORMAT), reductions::length::<T>)
}

#[entry(cublasSasum_v2 = f32, cublasDasum_v2 = f64, cublasScasum_v2 = C32, cublasDzasum_v2 = C64)]
fn asum<T: Scalar<Real: Element>>(
    context: Arc<Context>,
    n: i32,
    x: Address,
    step: i32,
    result: Address,
) -> Outcome {
    reduce(
        &context,
        forwards::<T>(n, x, step)?,
        (result, T::Real::FORMAT),
        reductions::total_weight::<T>,
    )
}

#[entry(cublasIsamax_v2 = f32, cublasIdamax_v2 = f64, cublasIcamax_v2 = C32, cublasIzamax_v2 = C64)]
fn amax<T: Scalar>(
    context: Arc<Context>,
    n: i32,
    x: Address,
    step: i32,
    result: Address,
) -> Outcome {
    reduce::<T>(&context, forwards::<T>(n, x, step)?, (result, Format::I32), |x| {
        from_one(reductions::heaviest(x))
    })
}

#[entry(cublasIsamin_v2 = f32, cublasIdamin_v2 = f64, cublasIcamin_v2 = C32, cublasIzamin_v2 = C64)]
fn amin<T: Scalar>(
    context: Arc<Context>,
    n: i32,
    x: Address,
    step: i32,
    result: Address,
) -> Outcome {
    reduce::<T>(&context, forwards::<T>(n, x, step)?, (result, Format::I32), |x| {
        from_one(reductions::lightest(x))
    })
}

fn vector(format: Format, n: i32, start: Address, step: i32) -> Result<Operand> {
    Operand::vector(format, start, step, length_of(n))
}

/// A routine on one vector takes it for empty unless its step is positive. Also gives its length.
fn forwards<T: Scalar>(n: i32, start: Address, step: i32) -> Result<(Operand, usize)> {
    let n = if step > 0 { n } else { 0 };
    Ok((vector(T::FORMAT, n, start, step)?, length_of(n)))
}

fn length_of(n: i32) -> usize {
    count(n).unwrap_or(0)
}

/// Each vector is a start and a step.
fn update_pairs<T: Scalar, F>(
    context: &Context,
    n: i32,
    x: (Address, i32),
    y: (Address, i32),
    update: F,
) -> Outcome
where
    F: Fn(Matrix<T>, Matrix<T>) + Send + Sync + 'static,
{
    let (x, y) = (vector(T::FORMAT, n, x.0, x.1)?, vector(T::FORMAT, n, y.0, y.1)?);
    context.enqueue(length_of(n), move || {
        update(x.get(0), y.get(0));
        Ok(())
    })
}

fn map_pairs<T: Scalar>(x: Matrix<T>, y: Matrix<T>, map: impl Fn(T, T) -> (T, T) + Sync) {
    x.for_each(|row, _| {
        let (a, b) = map(x.get(row, 0), y.get(row, 0));
        x.set(row, 0, a);
        y.set(row, 0, b);
    });
}

fn dot_in<T: Scalar>(
    context: &Context,
    n: i32,
    [x, y]: [Operand; 2],
    conjugates: bool,
    result: (Address, Format),
) -> Outcome {
    let dot = move |x: Matrix<T>, y| {
        reductions::dot(if conjugates { x.conjugated() } else { x }, y).widen()
    };
    context.deliver(result, length_of(n), move || {
        x.lend(0, false, |x| y.lend(0, false, |y| dot(x, y)))?
    })
}

fn reduce<T: Scalar>(
    context: &Context,
    (x, length): (Operand, usize),
    result: (Address, Format),
    reduction: fn(Matrix<T>) -> f64,
) -> Outcome {
    context.deliver(result, length, move || Ok(reduction(x.get(0)).into()))
}

/// As Fortran counts.
fn from_one(index: Option<usize>) -> f64 {
    index.map_or(0.0, |index| index as f64 + 1.0)
}
