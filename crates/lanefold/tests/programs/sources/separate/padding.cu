// No host code calls anything here, so only the kernels' needs can take it from an archive.

__device__ int doubled(int n) { return 2 * n; }
