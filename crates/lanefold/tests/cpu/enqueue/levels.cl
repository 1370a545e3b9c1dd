// Each work-item enqueues a row, and each work-item of that enqueues the cells of one column. A last
// kernel sums the row, and so must wait for the grandchildren too.

#define COLUMNS 6
#define CELLS 5

kernel void k(global int *cells, global int *sums) {
    int row = get_global_id(0);
    global int *own = cells + row * COLUMNS * CELLS;
    clk_event_t filled;
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(COLUMNS), 0, NULL, &filled, ^{
        int column = get_global_id(0);
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP, ndrange_1D(CELLS), ^{
            own[column * CELLS + get_global_id(0)] = 100 * row + 10 * column + get_global_id(0);
        });
    });
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), 1, &filled, NULL, ^{
        for (int cell = 0; cell < COLUMNS * CELLS; cell++) sums[row] += own[cell];
    });
    release_event(filled);
}
