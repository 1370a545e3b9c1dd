#define DEPTH 24

// How many leaves of a bounding-box tree overlap each query box. A box is (left, top, right,
// bottom), and node n has the children 2n and 2n + 1.
extern "C" __global__ void __launch_bounds__(128)
overlaps(int queries, int first_leaf, const int4 *query_boxes, const int4 *tree, int *out)
{
    int query = blockIdx.x * blockDim.x + threadIdx.x;
    if (query >= queries)
        return;

    int4 box = query_boxes[query];
    int stack[DEPTH], size = 0, count = 0;
    stack[size++] = 1;
    while (size > 0) {
        int node = stack[--size];
        for (int child = 2 * node; child < 2 * node + 2; child++) {
            int4 other = tree[child];
            if (other.x > box.z || other.z < box.x || other.y > box.w || other.w < box.y)
                continue;
            if (child >= first_leaf)
                count++;
            else
                stack[size++] = child;
        }
    }
    out[query] = count;
}
