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

#endif
