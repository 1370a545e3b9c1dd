// The host's own compiler reads the headers of narrow and complex numbers too.

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <math_constants.h>

#include "check.h"

void check_narrow_floats() {
    CHECK(__half2float(__float2half(CUDART_PI_F) * half(2)) == 6.28125f);
    CHECK(float(__float2bfloat16(CUDART_PI_F)) == 3.140625f);
    CHECK(float(__nv_fp8_e4m3(CUDART_PI_F)) == 3.25f && float(__nv_fp8_e5m2(CUDART_PI_F)) == 3);
    CHECK(float(__nv_fp8_e4m3(-1e9)) == -448 && float(__nv_fp8_e4m3(0.002f)) == 1.f / 512);
    SAME(0x7c, __nv_cvt_float_to_fp8(1e9, __NV_NOSAT, __NV_E5M2));
    SAME(5, cuCabsf(make_cuComplex(3, 4)));
}
