/* Complex numbers and angles, for C and CUDA. `real` is double where CGH_DOUBLE is defined.
 * Angles are in turns, which wrap exactly. On the CPU, branch-free polynomials let the compiler
 * vectorise loops that libm's functions would keep scalar. */
#ifndef CGH_FORMULAS_ARITHMETIC_H
#define CGH_FORMULAS_ARITHMETIC_H

#include <math.h>

#ifdef __CUDACC__
#define CGH_INLINE static __device__ __forceinline__
#else
#define CGH_INLINE __attribute__((always_inline)) static inline
#endif

#ifdef CGH_DOUBLE
typedef double real;
#else
typedef float real;
#endif

typedef struct __attribute__((aligned(2 * sizeof(real)))) complex_value {
    real re, im;
} complex_value;

CGH_INLINE complex_value complex_of(real re, real im) {
    const complex_value value = {re, im};
    return value;
}

/* GCC vectorises a loop only if it moves the parts of a value apart. A GPU moves both at once. */
CGH_INLINE complex_value load(const complex_value *place) {
#ifdef __CUDACC__
    return *place;
#else
    return complex_of(place->re, place->im);
#endif
}

CGH_INLINE void store(complex_value *place, complex_value value) {
#ifdef __CUDACC__
    *place = value;
#else
    place->re = value.re;
    place->im = value.im;
#endif
}

CGH_INLINE complex_value plus(complex_value a, complex_value b) {
    return complex_of(a.re + b.re, a.im + b.im);
}

CGH_INLINE complex_value times(complex_value a, complex_value b) {
    return complex_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

CGH_INLINE complex_value scaled(complex_value a, real factor) {
    return complex_of(a.re * factor, a.im * factor);
}

CGH_INLINE real intensity_of(complex_value value) {
    return value.re * value.re + value.im * value.im;
}

CGH_INLINE real magnitude(real x) {
    return x < 0 ? -x : x;
}

/* A sum this large has no bits left for a fraction, so it is rounded to a whole number. Unlike
 * rint, this vectorises on every processor. */
CGH_INLINE double nearest_double(double x) {
    return x + 0x1.8p52 - 0x1.8p52;
}

CGH_INLINE real nearest(real x) {
    return sizeof(real) == 8 ? (real)nearest_double((double)x)
                             : x + (real)0x1.8p23 - (real)0x1.8p23;
}

CGH_INLINE real root(real x) {
    return sizeof(real) == 8 ? (real)sqrt((double)x) : (real)sqrtf((float)x);
}

/* Wraps to [-1/2, 1/2] before narrowing: a metre is millions of turns. */
CGH_INLINE real wrapped(double turns) {
    return (real)(turns - nearest_double(turns));
}

CGH_INLINE real polynomial(const real *coefficients, int count, real x) {
    real sum = coefficients[0];
#ifndef __CUDACC__
#pragma GCC unroll 20
#endif
    for (int i = 1; i < count; i++)
        sum = sum * x + coefficients[i];
    return sum;
}

#define POLYNOMIAL(coefficients, x) polynomial(coefficients, sizeof(coefficients) / sizeof(real), x)

/* exp(2 pi i turns). The polynomials are Chebyshev fits in turns^2, good to the type's rounding. */
CGH_INLINE complex_value phasor(real turns) {
    const real t = turns - nearest(turns);
#if defined(__CUDACC__) && defined(CGH_DOUBLE)
    complex_value value;
    sincospi(2 * t, &value.im, &value.re);
    return value;
#elif defined(__CUDACC__)
    return complex_of(__cosf(t * float(2 * M_PI)), __sinf(t * float(2 * M_PI)));
#else
#ifdef CGH_DOUBLE
    const real sine[] = {0.0010156363080426268, -0.011964299447466884, 0.10420677657784852,
                         -0.71811766124064651,  3.8199519658163406,    -15.094642523739663,
                         42.058693942058133,    -76.705859752972741,   81.605249276073635,
                         -41.341702240399751,   6.2831853071795865};
    const real cosine[] = {0.0033596762548915736,
                           -0.036137991334258317,
                           0.28192457035657781,
                           -1.714373844725655,
                           7.903534122041613,
                           -26.426256590531024,
                           60.244641361562494,
                           -85.456817206371766,
                           64.939394022663136,
                           -19.739208802178685,
                           1.0};
#else
    const real sine[] = {3.23778009F, -14.8995784F, 42.0258515F, -76.7030056F,
                         81.6051308F, -41.3417004F, 6.2831853F};
    const real cosine[] = {6.52770596F, -25.9668846F, 60.1674298F, -85.4501134F,
                           64.9391159F, -19.7392045F, 1.0F};
#endif
    return complex_of(POLYNOMIAL(cosine, t * t), t * POLYNOMIAL(sine, t * t));
#endif
}

/* arg(value) / 2 pi, in [-1/2, 1/2]; 0 for zero. */
CGH_INLINE real angle_of(complex_value value) {
#ifdef CGH_DOUBLE
    const real arctangent[] = {
        1.1241340642647015e-5,  -0.00010781323593790131, 0.00048796837160084865,
        -0.0013993595783608057, 0.0028963924499570123,   -0.0047092375519362756,
        0.0064486065252527779,  -0.0079227277767326971,  0.0092217434845682724,
        -0.010577669550231034,  0.012237123825737791,    -0.014467963625729187,
        0.017683829207258162,   -0.02273641783209321,    0.03183098855070929,
        -0.053051647696599192,  0.15915494309189413};
#else
    const real arctangent[] = {-0.000725713434F, 0.00378478708F, -0.00936304601F, 0.0157067872F,
                               -0.0222869285F,   0.0317784067F,  -0.0530492275F,  0.159154924F};
#endif
    const real x = value.re < 0 ? -value.re : value.re, y = value.im < 0 ? -value.im : value.im;
    const real larger = x > y ? x : y, smaller = x > y ? y : x;
    const real slope = smaller / (larger > 0 ? larger : 1);
    const real octant = slope * POLYNOMIAL(arctangent, slope * slope);
    const real quadrant = y > x ? (real)0.25 - octant : octant;
    const real half = value.re < 0 ? (real)0.5 - quadrant : quadrant;
    return value.im < 0 ? -half : half;
}

#endif
