/* The cases of the ops that read an image's samples. These hold their summaries of each row to the
 * plain form, and the suite `layer_passes` checks the tables that they fill. */
#include <float.h>

#include "choices.h"

/* The image has the trial's rows. Floats are now and then negative or infinite. */
static cgh_image_samples some_samples(trial *own, int32_t colours) {
    const cgh_sample sample = (cgh_sample[]){CGH_UINT8, CGH_UINT16, CGH_FLOAT32}[own->round % 3];
    const int64_t bytes = 1 << own->round % 3, width = some_width(own, own->length),
                  count = width * own->line_count * colours;
    const int32_t rarity = 1 + choose(own, 2 * width);
    void *samples = scratch(count, (size_t)bytes);
    for (int64_t i = 0; i < count; i++) {
        const int64_t code = choose(own, rarity) ? 0 : random_below(256);
        if (sample == CGH_UINT8)
            ((uint8_t *)samples)[i] = (uint8_t)code;
        else if (sample == CGH_UINT16)
            ((uint16_t *)samples)[i] = (uint16_t)code;
        else
            ((float *)samples)[i] = code == 255 ? INFINITY : code == 254 ? -1 : (float)code;
    }
    own->first_line = 0;
    return (cgh_image_samples){samples,
                               on_gpu(own, samples, count * bytes),
                               width * colours * bytes,
                               colours * bytes,
                               bytes,
                               (int32_t)width,
                               (int32_t)own->line_count,
                               colours,
                               sample};
}

/* The ops set bytes in a clear line. */
static void clear_summaries(trial *own) {
    own->length = cgh_max(own->length, CGH_MOST_EXTREMES);
    fill_lines(own);
    for (int64_t i = 0; i < own->line_count; i++)
        memset(line_in(own, own->lines[HIFFT_SECOND], i), 0, sizeof(float[2][CGH_MOST_EXTREMES]));
}

static void set_up_develop(trial *own) {
    clear_summaries(own);
    const cgh_image_samples image = some_samples(own, choose(own, 2) ? 1 : CGH_RGB);
    const int64_t reals = (int64_t)image.width * image.height;
    const mirrored sheets = some_reals(own, (CGH_RGB + 1) * reals, 0);
    own->args.develop = (cgh_develop_args){image,
                                           (void *)sheets.on[0],
                                           (void *)sheets.on[1],
                                           .sheet_reals = reals,
                                           .colours = choose(own, 2) ? 1 : CGH_RGB,
                                           .white = 255,
                                           .gain = 1 - choose(own, 2),
                                           .largest = FLT_MAX,
                                           .occludes = choose(own, 2),
                                           .black_is_opaque = choose(own, 2)};
}

static void set_up_depths(trial *own) {
    enum { MOST_PLANES = 40 };
    clear_summaries(own);
    const cgh_image_samples image = some_samples(own, 1);
    const mirrored map = some_reals(own, (int64_t)image.width * image.height, 0);
    const float sign = choose(own, 2) ? -1 : 1;
    float *bounds = scratch(MOST_PLANES, sizeof *bounds);
    for (int i = 0; i < MOST_PLANES; i++)
        bounds[i] = 6 * (float)i + (sign < 0 ? -255.0F : 0);
    own->args.depth = (cgh_depth_args){image,
                                       (void *)map.on[0],
                                       (void *)map.on[1],
                                       bounds,
                                       on_gpu(own, bounds, sizeof(float[MOST_PLANES])),
                                       MOST_PLANES - choose(own, MOST_PLANES),
                                       sign,
                                       choose(own, 2) ? 0 : INFINITY};
}

static void accept_only_equal_bytes(const trial *own, hifft_buffer buffer, const void *found,
                                    void *expected, tally *all) {
}

const op_case images_cases[] = {
    {&cgh_develop_op, set_up_develop, EXACT, 0, accept_only_equal_bytes},
    {&cgh_extremes_op, set_up_depths, EXACT, 0, accept_only_equal_bytes},
    {&cgh_quantise_op, set_up_depths, EXACT, 0, accept_only_equal_bytes},
    {0}};
