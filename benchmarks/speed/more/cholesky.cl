#define N 8

__kernel void solve(int count, __global const float *matrices, __global const float *sides,
                    __global float *solutions)
{
    int id = get_global_id(0);
    if (id >= count)
        return;
    float a[N][N], x[N];
    for (int i = 0; i < N; i++) {
        for (int j = 0; j <= i; j++) {
            float sum = matrices[(id * N + i) * N + j];
            for (int k = 0; k < j; k++)
                sum -= a[i][k] * a[j][k];
            a[i][j] = i == j ? sqrt(sum) : sum / a[j][j];
        }
    }
    for (int i = 0; i < N; i++) {
        x[i] = sides[id * N + i];
        for (int k = 0; k < i; k++)
            x[i] -= a[i][k] * x[k];
        x[i] /= a[i][i];
    }
    for (int i = N - 1; i >= 0; i--) {
        for (int k = i + 1; k < N; k++)
            x[i] -= a[k][i] * x[k];
        x[i] /= a[i][i];
        solutions[id * N + i] = x[i];
    }
}
