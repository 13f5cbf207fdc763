/* An engine on the suite's device. */
#ifndef TEST_ENGINES_H
#define TEST_ENGINES_H

#include "files.h"

static hifft_error error;

#define assert_ok(call)                    \
    do {                                   \
        if ((call) != HIFFT_OK)            \
            fail_msg("%s", error.message); \
    } while (0)

static inline hifft_engine *start_engine(hifft_options options) {
    options.struct_size = sizeof options;
    options.device = test_device;
    hifft_engine *engine;
    assert_ok(hifft_engine_create(&options, &engine, &error));
    return engine;
}

/* Values that single precision holds exactly. */
static inline array noise(int64_t width, int64_t height) {
    const array values = new_array(width, height);
    for (int64_t i = 0; i < width * height; i++)
        values.values[i] = CMPLX(random_below(4096) - 2048, random_below(4096) - 2048) / 2048;
    return values;
}

static inline array copy_of(array values) {
    const array copy = new_array(values.width, values.height);
    memcpy(copy.values, values.values, (size_t)(copy.width * copy.height) * sizeof *copy.values);
    return copy;
}

static inline void *in_precision(array values, hifft_precision precision) {
    if (precision == HIFFT_DOUBLE)
        return copy_of(values).values;
    float complex *narrow = scratch(values.width * values.height, sizeof *narrow);
    for (int64_t i = 0; i < values.width * values.height; i++)
        narrow[i] = (float complex)values.values[i];
    return narrow;
}

/* To within the rounding of a transform. */
static inline void assert_same_values(const void *found, hifft_precision precision,
                                      const double complex *expected, int64_t count) {
    double complex *wide = scratch(count, sizeof *wide);
    for (int64_t i = 0; i < count; i++)
        wide[i] = precision == HIFFT_DOUBLE ? ((const double complex *)found)[i]
                                            : (double complex)((const float complex *)found)[i];
    assert_between(relative_error(wide, expected, count), 0,
                   precision == HIFFT_DOUBLE ? 1e-13 : 2e-6);
}

static inline void transform(hifft_matrix *matrix, hifft_direction direction) {
    hifft_plan *plan;
    assert_ok(hifft_plan_create(matrix, direction, HIFFT_BEST, &plan, &error));
    assert_ok(hifft_plan_execute(plan, &error));
    hifft_plan_destroy(plan);
}

#endif
