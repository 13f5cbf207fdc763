/* Vectors in space. */
#ifndef CGH_VECTOR_H
#define CGH_VECTOR_H

#include <math.h>

/* Three floats, as a vector for the functions below. */
#define CGH_WIDENED(x, y, z) ((const double[]){(double)(x), (double)(y), (double)(z)})

static inline double cgh_dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void cgh_cross(const double a[3], const double b[3], double product[3]) {
    for (int i = 0; i < 3; i++)
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

/* A triangle's normal, whose length is twice its area. */
static inline void cgh_span_normal(const float a[3], const float b[3], const float c[3],
                                   double normal[3]) {
    double sides[2][3];
    for (int i = 0; i < 3; i++) {
        sides[0][i] = (double)b[i] - (double)a[i];
        sides[1][i] = (double)c[i] - (double)a[i];
    }
    cgh_cross(sides[0], sides[1], normal);
}

/* Gives it a length of 1, or zeros if it has no direction. */
static inline void cgh_store_direction(const double vector[3], float direction[3]) {
    const double length = sqrt(cgh_dot(vector, vector));
    for (int i = 0; i < 3; i++)
        direction[i] = length > 0 && isfinite(length) ? (float)(vector[i] / length) : 0;
}

#endif
