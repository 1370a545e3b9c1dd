//! The general product of matrices, in all its forms.

use half::f16;
use lanefold_blas::multiply;
use lanefold_threads::Partition;
use lanefold_threads::sync::Mutex;

use super::context::Factor;
use super::operands::format_of;
use super::prelude::*;
use crate::error::Result;

/// A thread takes about this many multiplications of a batch at a time.
const CHUNK_PRODUCTS: usize = 1 << 18;

/// What all forms begin with: the transposes of A and B, and m, n and k.
type Shape = ([Transpose; 2], [i32; 3]);
/// A matrix or a batch, with its leading dimension.
type Given = (Format, Batch, i32);

#[entry(cublasHgemm = f16, cublasSgemm_v2 = f32, cublasDgemm_v2 = f64, cublasCgemm_v2 = C32, cublasZgemm_v2 = C64)]
fn gemm<T: Element>(
    context: Arc<Context>,
    a_op: Transpose,
    b_op: Transpose,
    m: i32,
    n: i32,
    k: i32,
    alpha: Address,
    a: Address,
    lda: i32,
    b: Address,
    ldb: i32,
    beta: Address,
    c: Address,
    ldc: i32,
) -> Outcome {
    gemm_strided::<T>(context, a_op, b_op, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1)
}

#[entry(cublasHgemmStridedBatched = f16, cublasSgemmStridedBatched = f32, cublasDgemmStridedBatched = f64)]
#[entry(cublasCgemmStridedBatched = C32, cublasZgemmStridedBatched = C64)]
fn gemm_strided<T: Element>(
    context: Arc<Context>,
    a_op: Transpose,
    b_op: Transpose,
    m: i32,
    n: i32,
    k: i32,
    alpha: Address,
    a: Address,
    lda: i32,
    a_stride: i64,
    b: Address,
    ldb: i32,
    b_stride: i64,
    beta: Address,
    c: Address,
    ldc: i32,
    c_stride: i64,
    batch: i32,
) -> Outcome {
    let given = [(a, a_stride, lda), (b, b_stride, ldb), (c, c_stride, ldc)];
    let given =
        given.map(|(start, stride, pitch)| (T::FORMAT, Batch::Strided(start, stride), pitch));
    enqueue(&context, ([a_op, b_op], [m, n, k]), T::FORMAT, [alpha, beta], given, batch)
}

#[entry(cublasHgemmBatched = f16, cublasSgemmBatched = f32, cublasDgemmBatched = f64)]
#[entry(cublasCgemmBatched = C32, cublasZgemmBatched = C64)]
fn gemm_listed<T: Element>(
    context: Arc<Context>,
    a_op: Transpose,
    b_op: Transpose,
    m: i32,
    n: i32,
    k: i32,
    alpha: Address,
    a: Address,
    lda: i32,
    b: Address,
    ldb: i32,
    beta: Address,
    c: Address,
    ldc: i32,
    batch: i32,
) -> Outcome {
    let given =
        [(a, lda), (b, ldb), (c, ldc)].map(|(list, pitch)| (T::FORMAT, Batch::Listed(list), pitch));
    enqueue(&context, ([a_op, b_op], [m, n, k]), T::FORMAT, [alpha, beta], given, batch)
}

#[entry(cublasSgemmEx)]
fn sgemm_ex(
    context: Arc<Context>,
    a_op: Transpose,
    b_op: Transpose,
    m: i32,
    n: i32,
    k: i32,
    alpha: Address,
    a: Address,
    a_type: u32,
    lda: i32,
    b: Address,
    b_type: u32,
    ldb: i32,
    beta: Address,
    c: Address,
    c_type: u32,
    ldc: i32,
) -> Outcome {
    let given = typed([(a_type, a.into(), lda), (b_type, b.into(), ldb), (c_type, c.into(), ldc)])?;
    enqueue(&context, ([a_op, b_op], [m, n, k]), Format::F32, [alpha, beta], given, 1)
}

/// Here and below, the choice of an algorithm is a hint.
#[entry(cublasGemmEx)]
fn gemm_ex(
    context: Arc<Context>,
    a_op: Transpose,
    b_op: Transpose,
    m: i32,
    n: i32,
    k: i32,
    alpha: Address,
    a: Address,
    a_type: u32,
    lda: i32,
    b: Address,
    b_type: u32,
    ldb: i32,
    beta: Address,
    c: Address,
    c_type: u32,
    ldc: i32,
    compute_type: u32,
    _algorithm: i32,
) -> Outcome {
    let given = typed([(a_type, a.into(), lda), (b_type, b.into(), ldb), (c_type, c.into(), ldc)])?;
    enqueue(
        &context,
        ([a_op, b_op], [m, n, k]),
        factor_format(compute_type, given)?,
        [alpha, beta],
        given,
        1,
    )
}

#[entry(cublasGemmStridedBatchedEx)]
fn gemm_strided_ex(
    context: Arc<Context>,
    a_op: Transpose,
    b_op: Transpose,
    m: i32,
    n: i32,
    k: i32,
    alpha: Address,
    a: Address,
    a_type: u32,
    lda: i32,
    a_stride: i64,
    b: Address,
    b_type: u32,
    ldb: i32,
    b_stride: i64,
    beta: Address,
    c: Address,
    c_type: u32,
    ldc: i32,
    c_stride: i64,
    batch: i32,
    compute_type: u32,
    _algorithm: i32,
) -> Outcome {
    let (a, b, c) =
        (Batch::Strided(a, a_stride), Batch::Strided(b, b_stride), Batch::Strided(c, c_stride));
    let given = typed([(a_type, a, lda), (b_type, b, ldb), (c_type, c, ldc)])?;
    enqueue(
        &context,
        ([a_op, b_op], [m, n, k]),
        factor_format(compute_type, given)?,
        [alpha, beta],
        given,
        batch,
    )
}

#[entry(cublasGemmBatchedEx)]
fn gemm_listed_ex(
    context: Arc<Context>,
    a_op: Transpose,
    b_op: Transpose,
    m: i32,
    n: i32,
    k: i32,
    alpha: Address,
    a: Address,
    a_type: u32,
    lda: i32,
    b: Address,
    b_type: u32,
    ldb: i32,
    beta: Address,
    c: Address,
    c_type: u32,
    ldc: i32,
    batch: i32,
    compute_type: u32,
    _algorithm: i32,
) -> Outcome {
    let [a, b, c] = [a, b, c].map(Batch::Listed);
    let given = typed([(a_type, a, lda), (b_type, b, ldb), (c_type, c, ldc)])?;
    enqueue(
        &context,
        ([a_op, b_op], [m, n, k]),
        factor_format(compute_type, given)?,
        [alpha, beta],
        given,
        batch,
    )
}

/// Does some work for each member of a batch, on several threads. Each takes about this many multiplications.
pub(super) fn for_each_member(
    members: usize,
    products: usize,
    work: impl Fn(usize) -> Computed + Sync,
) -> Computed {
    let outcome = Mutex::new(Ok(()));
    // A few members share the threads better one at a time.
    let chunk = if members < lanefold_threads::cores() {
        members
    } else {
        CHUNK_PRODUCTS / products.max(1)
    };
    Partition::share(members, chunk, |mut indices| {
        if let Err(failure) = indices.try_for_each(&work) {
            *outcome.lock() = Err(failure);
        }
    });
    outcome.into_inner()
}

fn typed([a, b, c]: [(u32, Batch, i32); 3]) -> Result<[Given; 3]> {
    let convert =
        |(data_type, batch, pitch)| format_of(data_type).map(|format| (format, batch, pitch));
    Ok([convert(a)?, convert(b)?, convert(c)?])
}

/// That of alpha and beta, for a `cublasComputeType_t` or, as before CUDA 11, a `cudaDataType`.
fn factor_format(compute_type: u32, [.., (result, ..)]: [Given; 3]) -> Result<Format> {
    match (compute_type, result) {
        (64 | 65, _) => Ok(Format::F16),
        (68 | 69 | 74 | 75 | 77, Format::C32) => Ok(Format::C32),
        (68 | 69 | 74 | 75 | 77, _) => Ok(Format::F32),
        (70 | 71, Format::C64) => Ok(Format::C64),
        (70 | 71, _) => Ok(Format::F64),
        (72 | 73, _) => Ok(Format::I32),
        _ => format_of(compute_type),
    }
}

fn enqueue(
    context: &Context,
    shape: Shape,
    factor_format: Format,
    [alpha, beta]: [Address; 2],
    [a, b, c]: [Given; 3],
    batch: i32,
) -> Outcome {
    use Format::{Bf16, F16, F32, F64, I8, I32};
    ensure(a.0 == b.0, Error::NotSupported)?;
    let run = match (factor_format, a.0, c.0) {
        (F16, F16, F16)
        | (F32, F16, F16)
        | (F32, Bf16, Bf16)
        | (F32, I8 | F16 | Bf16 | F32, F32) => run::<f32>,
        // A double holds each sum of bytes' products exactly.
        (F64, F64, F64) | (I32, I8, I32) => run::<f64>,
        (Format::C32, Format::C32, Format::C32) => run::<C32>,
        (Format::C64, Format::C64, Format::C64) => run::<C64>,
        _ => return Err(Error::NotSupported.into()),
    };
    let ([a_op, b_op], [m, n, k]) = shape;
    let (m, n, k, batch) = (count(m)?, count(n)?, count(k)?, count(batch)?);
    let factors = [context.factor(alpha, factor_format)?, context.factor(beta, factor_format)?];
    let k = if factors[0].is_zero() { 0 } else { k };
    let batch = if m == 0 || n == 0 { 0 } else { batch };
    let operand = |(format, at, pitch): Given, size, op| {
        Operand::matrix(format, at, pitch, size, op)?.checked(batch)
    };
    let operands = [
        operand(a, [m, k], a_op)?,
        operand(b, [k, n], b_op)?,
        operand(c, [m, n], Transpose::NONE)?,
    ];
    let products = (m * n).saturating_mul(k.max(1));
    context.enqueue(products.saturating_mul(batch), move || {
        for_each_member(batch, products, |index| run(factors, operands, index))
    })
}

fn run<T: Scalar>([alpha, beta]: [Factor; 2], [a, b, c]: [Operand; 3], index: usize) -> Computed {
    let (alpha, beta) = (alpha.get::<T>(), beta.get());
    a.lend(index, false, |a| {
        b.lend(index, false, |b| c.lend(index, true, |c| multiply(alpha, a, b, beta, c))?)?
    })?
}
