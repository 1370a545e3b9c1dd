#include "harness.h"

// The standard normal distribution function, by the usual polynomial approximation.
__device__ float normal_cdf(float x)
{
    float t = 1.0f / (1.0f + 0.2316419f * fabsf(x));
    float series = 1.330274429f;
    series = series * t - 1.821255978f;
    series = series * t + 1.781477937f;
    series = series * t - 0.356563782f;
    series = series * t + 0.319381530f;
    float tail = 0.39894228f * expf(-0.5f * x * x) * series * t;
    return x > 0.0f ? 1.0f - tail : tail;
}

__global__ void black_scholes(int n, float rate, float volatility, const float *spots,
                              const float *strikes, const float *expiries, float *calls,
                              float *puts)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float spot = spots[i], strike = strikes[i], years = expiries[i];
    float deviation = volatility * sqrtf(years);
    float d1 = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / deviation;
    float n1 = normal_cdf(d1);
    float n2 = normal_cdf(d1 - deviation);
    float discounted = strike * expf(-rate * years);

    calls[i] = spot * n1 - discounted * n2;
    puts[i] = discounted * (1.0f - n2) - spot * (1.0f - n1);
}

int main() { serve({KERNEL(black_scholes)}); }
