// Quicksort, in which each partition enqueues its two halves and a group ranks each short run.

#define SHORT_RUN 32

void rank(global int *data, int count, local int *run) {
    int id = get_local_id(0), place = 0;
    if (id < count) run[id] = data[id];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (id >= count) return;
    for (int other = 0; other < count; other++)
        place += run[other] < run[id] || (run[other] == run[id] && other < id);
    data[place] = run[id];
}

int partition(global int *data, int count) {
    int pivot = data[(count - 1) / 2], low = -1, high = count;
    for (;;) {
        while (data[++low] < pivot) {}
        while (data[--high] > pivot) {}
        if (low >= high) return high + 1;
        int swapped = data[low];
        data[low] = data[high];
        data[high] = swapped;
    }
}

void sort(global int *data, int count) {
    queue_t queue = get_default_queue();
    if (count <= SHORT_RUN) {
        enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(SHORT_RUN, SHORT_RUN),
                       ^(local void *run) { rank(data, count, run); }, (uint)(count * sizeof(int)));
        return;
    }
    int split = partition(data, count);
    for (int side = 0; side < 2; side++) {
        global int *start = side ? data + split : data;
        int length = side ? count - split : split;
        enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ sort(start, length); });
    }
}

kernel void k(global int *data, int count) { sort(data, count); }
