__kernel void totals(int count, int limit, __global const int *values, __global int *results)
{
    for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
        int value = values[i];
        if (value > limit) {
            atomic_inc(&results[0]);
            atomic_add(&results[1], value);
            atomic_max(&results[2], value ^ i);
        }
    }
}
