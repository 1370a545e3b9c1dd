// y = a * x + y
//     lanefold run examples/saxpy.cl --global 1024 -- 1000 2.5 iota:1000 zeros:1000
kernel void saxpy(int n, float a, global const float *x, global float *y)
{
    int i = get_global_id(0);
    if (i < n)
        y[i] += a * x[i];
}
