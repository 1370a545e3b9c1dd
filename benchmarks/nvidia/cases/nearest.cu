#define K 8

// The K points nearest to each query, in order, kept in a heap whose root is the farthest.
// A key is the squared distance, and then the point's number.
static __device__ __forceinline__ void replace_root(int *heap, int size, int key)
{
    int at = 0;
    for (int child = 1; child < size; child = 2 * at + 1) {
        if (child + 1 < size && heap[child + 1] > heap[child])
            child++;
        if (heap[child] <= key)
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = key;
}

extern "C" __global__ void __launch_bounds__(128)
nearest(int queries, int points, const int *query_xy, const int *point_xy, int *out)
{
    int query = blockIdx.x * blockDim.x + threadIdx.x;
    if (query >= queries)
        return;

    int heap[K];
    for (int i = 0; i < K; i++)
        heap[i] = 0x7fffffff;

    int x = query_xy[2 * query], y = query_xy[2 * query + 1];
    for (int point = 0; point < points; point++) {
        int dx = point_xy[2 * point] - x, dy = point_xy[2 * point + 1] - y;
        int key = (dx * dx + dy * dy) * points + point;
        if (key < heap[0])
            replace_root(heap, K, key);
    }

    for (int size = K - 1; size >= 0; size--) {
        out[size * queries + query] = heap[0] % points;
        replace_root(heap, size, heap[size]);
    }
}
