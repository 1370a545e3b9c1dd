#define CAPACITIES 64

// The best value that fits each of many knapsacks, from one row of the dynamic programme.
extern "C" __global__ void __launch_bounds__(128)
knapsack(int problems, int items, const unsigned char *weights, const unsigned char *values,
         int *out)
{
    int problem = blockIdx.x * blockDim.x + threadIdx.x;
    if (problem >= problems)
        return;

    int best[CAPACITIES] = {0};
    for (int item = 0; item < items; item++) {
        int weight = weights[item * problems + problem], value = values[item * problems + problem];
        for (int room = CAPACITIES - 1; room >= weight; room--)
            best[room] = max(best[room], best[room - weight] + value);
    }
    out[problem] = best[CAPACITIES - 1];
}
