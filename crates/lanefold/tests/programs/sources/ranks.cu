// Each rank sums its part of 0 to 9,999 in a kernel. The first prints the total, and the threads of all.

#include "check.h"
#include <mpi.h>

__global__ void sum(int first, int stride, int *total) {
    int number = first + stride * (blockIdx.x * blockDim.x + threadIdx.x);
    if (number < 10000) atomicAdd(total, number);
}

int main(int count, char **words) {
    int rank, ranks, *own, totals[2];
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    OK(cudaMalloc(&own, sizeof totals));
    OK(cudaDeviceGetAttribute(&totals[1], cudaDevAttrMultiProcessorCount, 0));
    totals[0] = 0;
    OK(cudaMemcpy(own, totals, sizeof totals, cudaMemcpyHostToDevice));
    sum<<<100, 100>>>(rank, ranks, own);
    OK(cudaDeviceSynchronize());
    MPI_Reduce(own, totals, 2, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("%d %d\n", totals[0], totals[1]);
    MPI_Finalize();
}
