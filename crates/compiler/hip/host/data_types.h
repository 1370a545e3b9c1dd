// The types of numbers, as the vendors' libraries name them: real or complex, the bits, and the kind.

#ifdef __LANEFOLD_HIP_API
#define __LANEFOLD_TYPE(name) HIP_##name
#else
#define __LANEFOLD_TYPE(name) CUDA_##name
#endif

typedef enum API(DataType_t) {
    __LANEFOLD_TYPE(R_32F) = 0,
    __LANEFOLD_TYPE(R_64F) = 1,
    __LANEFOLD_TYPE(R_16F) = 2,
    __LANEFOLD_TYPE(R_8I) = 3,
    __LANEFOLD_TYPE(C_32F) = 4,
    __LANEFOLD_TYPE(C_64F) = 5,
    __LANEFOLD_TYPE(C_16F) = 6,
    __LANEFOLD_TYPE(C_8I) = 7,
    __LANEFOLD_TYPE(R_8U) = 8,
    __LANEFOLD_TYPE(C_8U) = 9,
    __LANEFOLD_TYPE(R_32I) = 10,
    __LANEFOLD_TYPE(C_32I) = 11,
    __LANEFOLD_TYPE(R_32U) = 12,
    __LANEFOLD_TYPE(C_32U) = 13,
    __LANEFOLD_TYPE(R_16BF) = 14,
    __LANEFOLD_TYPE(C_16BF) = 15,
    __LANEFOLD_TYPE(R_16I) = 20,
    __LANEFOLD_TYPE(R_16U) = 22,
    __LANEFOLD_TYPE(R_64I) = 24,
    __LANEFOLD_TYPE(R_64U) = 26,
    __LANEFOLD_TYPE(R_8F_E4M3) = 28,
    __LANEFOLD_TYPE(R_8F_E5M2) = 29,
} API(DataType), API(DataType_t);

#undef __LANEFOLD_TYPE
