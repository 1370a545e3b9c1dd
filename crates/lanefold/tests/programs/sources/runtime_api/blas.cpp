// cuBLAS against the definitions of its routines. The numbers are small integers, so most results are exact.

#include <cublas_v2.h>
#include <nvtx3/nvToolsExt.h>

#include <complex>

#include "check.h"

using Number = std::complex<double>;

static cublasHandle_t handle;

static Number widen(float x) { return x; }
static Number widen(double2 x) { return {x.x, x.y}; }
static void assign(float &to, Number x) { to = x.real(); }
static void assign(double2 &to, Number x) { to = {x.real(), x.imag()}; }

// Its columns are 3 elements further apart than they need be.
template <class T> struct Matrix {
    int rows, columns, pitch = rows + 3;
    T *data;

    Matrix(int rows, int columns) : rows(rows), columns(columns) {
        OK(cudaMallocManaged(&data, sizeof(T) * pitch * columns));
        for (int i = 0; i < pitch * columns; i++) assign(data[i], Number(rand() % 7 - 3, rand() % 7 - 3));
    }

    Matrix copy() const {
        Matrix other(rows, columns);
        OK(cublasSetMatrix(rows, columns, sizeof(T), data, pitch, other.data, pitch));
        return other;
    }

    Number at(int i, int j, cublasOperation_t op = CUBLAS_OP_N) const {
        if (op == CUBLAS_OP_N) return widen(data[i + j * pitch]);
        return op == CUBLAS_OP_T ? at(j, i) : conj(at(j, i));
    }

    Number symmetric(int i, int j) const { return i >= j ? at(i, j) : at(j, i); }

    template <class Definition> void expect(int line, Definition definition, double slack = 0) const {
        OK(cudaDeviceSynchronize());
        for (int j = 0; j < columns; j++)
            for (int i = 0; i < rows; i++) SAME(0, abs(at(i, j) - Number(definition(i, j))) <= slack ? 0 : line);
    }
};

#define EXPECT(matrix, slack, ...) matrix.expect(__LINE__, [&](int i, int j) { return __VA_ARGS__; }, slack)
#define SUM(count, ...) [&] { Number sum; for (int l = 0; l < count; l++) sum += __VA_ARGS__; return sum; }()

static const cublasOperation_t OPS[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};
static const cublasOperation_t N = CUBLAS_OP_N;

template <class T> static Matrix<T> shaped(int rows, int columns, cublasOperation_t op) {
    return op == N ? Matrix<T>(rows, columns) : Matrix<T>(columns, rows);
}

template <class T, class Gemm> static void products(Gemm gemm, int m, int n, int k, cublasOperation_t p, cublasOperation_t q) {
    Matrix<T> a = shaped<T>(m, k, p), b = shaped<T>(k, n, q), c(m, n), old = c.copy(), f(2, 1);
    OK(gemm(handle, p, q, m, n, k, f.data, a.data, a.pitch, b.data, b.pitch, f.data + 1, c.data, c.pitch));
    EXPECT(c, 0, f.at(0, 0) * SUM(k, a.at(i, l, p) * b.at(l, j, q)) + f.at(1, 0) * old.at(i, j));
}

static void vectors() {
    constexpr int COUNT = 70001;
    Matrix<float> x(COUNT, 1), y(COUNT, 1), old = y.copy();
    float two = 2, three = 3, result;
    int index;
    OK(cublasSdot(handle, COUNT, x.data, 1, y.data, -1, &result));
    SAME(SUM(COUNT, x.at(l, 0) * y.at(COUNT - 1 - l, 0)).real(), result);
    OK(cublasSasum(handle, COUNT / 2, x.data, 2, &result));
    SAME(SUM(COUNT / 2, abs(x.at(2 * l, 0))).real(), result);
    OK(cublasSaxpy(handle, COUNT, &two, x.data, 1, y.data, 1));
    OK(cublasSscal(handle, COUNT, &three, y.data, 1));
    EXPECT(y, 0, 6. * x.at(i, j) + 3. * old.at(i, j));
    OK(cublasScopy(handle, COUNT, x.data, -1, y.data, -1));
    OK(cublasSswap(handle, COUNT, y.data, 1, old.data, 1));
    Matrix<float> first = y.copy();
    OK(cublasSrot(handle, COUNT, y.data, 1, old.data, 1, &two, &three));
    EXPECT(old, 0, 2. * x.at(i, j) - 3. * first.at(i, j));
    x.data[40000] = -9, x.data[69000] = 9;
    OK(cublasIsamax(handle, COUNT, x.data, 1, &index));
    SAME(40001, index);
    OK(cublasIsamin(handle, 2, x.data + 40000, 1, &index));
    SAME(2, index);

    Matrix<double2> z(2, 1);
    double length;
    double2 product;
    z.data[0] = {3e200, 0}, z.data[1] = {0, 4e200};
    OK(cublasDznrm2(handle, 2, z.data, 1, &length));
    CHECK(fabs(length / 5e200 - 1) < 1e-15);
    z.data[0] = {1, 2};
    OK(cublasZdotc(handle, 1, z.data, 1, z.data, 1, &product));
    CHECK(widen(product) == 5.);
    SAME(CUBLAS_STATUS_INVALID_VALUE, cublasSdot(handle, COUNT, x.data, 2, y.data, 1, &result));
    SAME(CUBLAS_STATUS_NOT_INITIALIZED, cublasSdot(nullptr, 1, x.data, 1, y.data, 1, &result));
}

static void matrices() {
    Matrix<float> a(5, 5), b(4, 5), c(4, 5), x(10, 1), y(5, 1);
    float two = 2, zero = 0;
    c.data[0] = y.data[0] = NAN;
    OK(cublasSsymm(handle, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, 4, 5, &two, a.data, 8, b.data, 7, &zero, c.data, 7));
    EXPECT(c, 0, 2. * SUM(5, b.at(i, l) * a.symmetric(l, j)));
    OK(cublasSsymv(handle, CUBLAS_FILL_MODE_LOWER, 5, &two, a.data, 8, x.data, 2, &zero, y.data, 1));
    EXPECT(y, 0, 2. * SUM(5, a.symmetric(i, l) * x.at(2 * l, 0)));
    OK(cublasSgemv(handle, CUBLAS_OP_T, 4, 5, &two, b.data, 7, x.data, -1, &zero, y.data, 1));
    EXPECT(y, 0, 2. * SUM(4, b.at(l, i) * x.at(3 - l, 0)));
    OK(cublasSdgmm(handle, CUBLAS_SIDE_LEFT, 4, 5, b.data, 7, x.data, 1, c.data, 7));
    OK(cublasSger(handle, 4, 5, &two, x.data, 2, y.data, 1, c.data, 7));
    EXPECT(c, 0, x.at(i, 0) * b.at(i, j) + 2. * x.at(2 * i, 0) * y.at(j, 0));
    Matrix<float> old = a.copy(), tall(300, 70), wide(70, 300);
    OK(cublasSsyrk(handle, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_T, 5, 4, &two, b.data, 7, &two, a.data, 8));
    EXPECT(a, 0, i <= j ? 2. * (SUM(4, b.at(l, i) * b.at(l, j)) + old.at(i, j)) : old.at(i, j));
    OK(cublasSgeam(handle, CUBLAS_OP_T, N, 70, 300, &two, tall.data, 303, &zero, nullptr, 70, wide.data, 73));
    EXPECT(wide, 0, 2. * tall.at(j, i));
    SAME(CUBLAS_STATUS_INVALID_VALUE, cublasSgemm(handle, N, N, 5, 5, 5, &two, a.data, 4, a.data, 8, &two, old.data, 8));
}

template <class T> static T **listed(T *first, T *second) {
    T **list;
    OK(cudaMallocManaged(&list, 2 * sizeof *list));
    list[0] = first, list[1] = second;
    return list;
}

static void systems() {
    constexpr int ORDER = 37;
    Matrix<double2> a(ORDER, ORDER), b(ORDER, ORDER), singular(ORDER, ORDER);
    Matrix<double2> factors = a.copy(), inverse = b.copy();
    int *numbers, info, pitch = a.pitch;
    OK(cudaMallocManaged(&numbers, (2 * ORDER + 2) * sizeof(int)));
    OK(cudaMemset(singular.data + 2 * pitch, 0, ORDER * sizeof(double2)));
    double2 **list = listed(factors.data, singular.data), two = {2, 0};
    OK(cublasZgetrfBatched(handle, ORDER, list, pitch, numbers + 2, numbers, 2));
    OK(cublasZgetriBatched(handle, ORDER, list, pitch, numbers + 2, listed(inverse.data, b.data), pitch, numbers, 1));
    EXPECT(b, 1e-9, b.at(i, j) + SUM(ORDER, a.at(i, l) * inverse.at(l, j)) - double(i == j));
    CHECK(numbers[0] == 0 && numbers[1] == 3);
    for (auto op : OPS) {
        Matrix<double2> x = b.copy();
        OK(cublasZgetrsBatched(handle, op, ORDER, ORDER, list, pitch, numbers + 2, listed(x.data, b.data), pitch, &info, 1));
        EXPECT(b, 1e-9, SUM(ORDER, a.at(i, l, op) * x.at(l, j)));

        auto upper = [&](int i, int j) { return (op == N ? i <= j : i >= j) ? factors.at(i, j, op) : 0; };
        x = b.copy();
        OK(cublasZtrsm(handle, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_UPPER, op, CUBLAS_DIAG_NON_UNIT, ORDER, ORDER, &two,
            factors.data, pitch, x.data, pitch));
        EXPECT(b, 1e-9, SUM(ORDER, x.at(i, l) * upper(l, j)) / 2.);
    }
    Matrix<double2> x(ORDER, 1), y = x.copy();
    OK(cublasZtrsv(handle, CUBLAS_FILL_MODE_LOWER, N, CUBLAS_DIAG_UNIT, ORDER, factors.data, pitch, x.data, 1));
    EXPECT(y, 1e-9, x.at(i, 0) + SUM(i, factors.at(i, l) * x.at(l, 0)));
}

// Two products of 1 by 2 and 2 by 1, whose scalars are read when a graph runs.
static void mixed_precision_in_a_graph() {
    struct Operands { signed char bytes[4]; unsigned short halves[4]; int one, zero, sums[2]; float factor, floats[2]; } *at;
    OK(cudaMallocManaged(&at, sizeof *at));
    *at = {{-128, 127, 3, 4}, {0x3c00, 0x4000, 0x4200, 0xbc00}, 1, 0, {}, 0, {10, 20}};
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamCreate(&stream));
    OK(cublasSetStream(handle, stream));
    OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cublasGemmStridedBatchedEx(handle, N, N, 1, 1, 2, &at->one, at->bytes, CUDA_R_8I, 1, 2, at->bytes, CUDA_R_8I, 2, 0,
        &at->zero, at->sums, CUDA_R_32I, 1, 1, 2, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
    OK(cublasGemmEx(handle, N, N, 2, 1, 2, &at->factor, at->halves, CUDA_R_16F, 2, at->halves, CUDA_R_16F, 2, &at->factor,
        at->floats, CUDA_R_32F, 2, CUDA_R_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
    OK(cublasDotEx(handle, 2, at->halves, CUDA_R_16F, 1, at->halves, CUDA_R_16F, 1, at->halves + 3, CUDA_R_16F, CUDA_R_32F));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&executable, graph));
    at->factor = 2;
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaStreamSynchronize(stream));
    CHECK(at->sums[0] == 32513 && at->sums[1] == 124 && at->floats[0] == 34 && at->floats[1] == 40);
    SAME(0x4500, at->halves[3]);
}

int main() {
    nvtxRangePush("all");
    OK(cublasCreate(&handle));
    for (auto p : OPS)
        for (auto q : OPS)
            for (int n : {1, 4, 9}) products<double2>(cublasZgemm, 7, n, 5, p, q);
    // These are large enough to be shared among threads.
    products<float>(cublasSgemm, 600, 70, 60, N, CUBLAS_OP_T);
    products<float>(cublasSgemm, 2100, 1, 40, N, N);
    vectors();
    matrices();
    systems();
    mixed_precision_in_a_graph();
    OK(cublasDestroy(handle));
    nvtxRangePop();
}
