// Counts values from 0 to 1 into 16 bins: first in a private array, then for the group, then for all.
//     lanefold run examples/histogram.cl --global 4096 -- random:1048576 1048576 zeros:16
#define BINS 16

kernel void histogram(global const float *values, int count, global uint *bins)
{
    local uint group_bins[BINS];
    for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        group_bins[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint own_bins[BINS] = {0};
    for (int i = get_global_id(0); i < count; i += get_global_size(0))
        own_bins[clamp((int)(values[i] * BINS), 0, BINS - 1)]++;
    for (int bin = 0; bin < BINS; bin++)
        atomic_add(&group_bins[bin], own_bins[bin]);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        atomic_add(&bins[bin], group_bins[bin]);
}
