#include "encoder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/sample.h"
#include "formats/result.h"
#include "patterns.h"
#include "propagate/geometry.h"
#include "scene/recipe.h"

static int64_t measure_count(const cgh_scene *scene) {
    return cgh_encoder_measures(scene) ? 2 * scene->size[CGH_Y] : 0;
}

/* The errors are two rows, each with a spare value at both ends. */
static int64_t state_count(const cgh_scene *scene) {
    return measure_count(scene) + 2 * (scene->size[CGH_X] + 2);
}

static int64_t state_bytes(const cgh_scene *scene) {
    return state_count(scene) * cgh_page_count(scene) * (int64_t)sizeof(double);
}

static bool needs_beam(const cgh_scene *scene) {
    return scene->beam.present || scene->far.present;
}

void cgh_encoder_describe(cgh_encoder *encoder, const cgh_scene *scene, cgh_needs *needs) {
    *encoder = (cgh_encoder){.scene = scene, .state_bytes = state_bytes(scene)};
    for (int colour = 0; colour < scene->colours; colour++) {
        encoder->carriers[colour] = cgh_carrier_of(scene, colour);
        encoder->scale[colour] = scene->scale;
    }
    if (needs_beam(scene))
        cgh_beam_count(scene, needs);
    for (int i = 0; i < CGH_COUNT(needs->bulk) && scene->pattern_count; i++)
        needs->bulk[i].per_thread += (double)scene->size[CGH_X] * sizeof(double);
    /* A journal has a copy of the state. */
    needs->held_bytes +=
        2 * (double)encoder->state_bytes + (scene->slm.present ? cgh_modulator_bytes(scene) : 0);
}

cgh_status cgh_encoder_load(cgh_encoder *encoder, cgh_caller *caller) {
    const cgh_scene *scene = encoder->scene;
    if (!(encoder->state = calloc(1, (size_t)encoder->state_bytes)))
        return cgh_out_of_memory(caller->error);
    for (int colour = 0; cgh_rounds_on_host(scene) && colour < scene->colours; colour++)
        CGH_TRY(cgh_modulator_load(scene, colour, &encoder->modulators[colour], caller));
    CGH_TRY(cgh_check_pattern_slopes(scene, caller));
    return needs_beam(scene) ? cgh_beam_load(&encoder->beam, scene, caller) : CGH_OK;
}

void cgh_encoder_free(cgh_encoder *encoder) {
    for (int colour = 0; colour < CGH_RGB; colour++)
        cgh_modulator_free(&encoder->modulators[colour]);
    cgh_beam_free(&encoder->beam);
    free(encoder->state);
}

cgh_status cgh_encoder_choose_page(void *context, int64_t page, const cgh_runtime *runtime) {
    (void)runtime;
    cgh_encoder *encoder = context;
    encoder->page = page;
    encoder->colour = (int)(page % encoder->scene->colours);
    encoder->measures = encoder->state + page * state_count(encoder->scene);
    encoder->errors = encoder->measures + measure_count(encoder->scene);
    if (encoder->levels_on_gpu)
        encoder->gpu_rows = cgh_page_on_gpu(encoder->levels_on_gpu, page, 0);
    return CGH_OK;
}

bool cgh_encoder_measures(const cgh_scene *scene) {
    return scene->colours > 1 || cgh_uses_scale(scene);
}

static int keep_measures(void *context, int64_t first_row, int64_t count, void *rows,
                         int64_t stride) {
    const cgh_encoder *encoder = context;
    for (int64_t row = 0; row < count; row++)
        for (int i = 0; i < 2; i++)
            encoder->measures[2 * (first_row + row) + i] =
                cgh_sample_at(cgh_real_sample(encoder->scene), (char *)rows + row * stride, i);
    return 0;
}

cgh_sink cgh_measuring_sink(cgh_encoder *encoder) {
    const int64_t *size = encoder->scene->size;
    return (cgh_sink){.rows = {0, size[CGH_Y]},
                      .op = &cgh_measure_op,
                      .coding = {.width = (int32_t)size[CGH_X]},
                      .row_bytes = cgh_value_bytes(encoder->scene->precision),
                      .write = keep_measures,
                      .context = encoder};
}

cgh_status cgh_encoder_settle(void *context, int64_t colour, const cgh_runtime *runtime) {
    cgh_encoder *encoder = context;
    const cgh_scene *scene = encoder->scene;
    double greatest = 0, total = 0;
    for (int subframe = 0; subframe < scene->subframes; subframe++) {
        double *measures =
            encoder->state + cgh_page_of(scene, subframe, colour) * state_count(scene);
        /* Each rank has measured some rows, and has zeros for the rest. */
        CGH_TRY(cgh_ranks_reduce(runtime->caller, HIFFT_SUM, measures, measure_count(scene)));
        for (int64_t row = 0; row < measure_count(scene) / 2; row++) {
            greatest = fmax(greatest, measures[2 * row]);
            total += measures[2 * row + 1];
        }
    }
    encoder->scale[colour] = scene->scale > 0 ? scene->scale : sqrt(greatest);
    if (cgh_uses_scale(scene) && sqrt(greatest) > 1.01 * encoder->scale[colour])
        cgh_say(runtime->caller, CGH_WARNING,
                "%s: scale: the field's amplitude reaches %.3g, so a scale of %g clips it",
                scene->file, sqrt(greatest), scene->scale);
    encoder->power[colour] =
        total / (double)scene->size[CGH_X] / (double)scene->size[CGH_Y] / scene->subframes;
    return CGH_OK;
}

/* `missed` gets what the level falls short of `wanted` by. */
static int32_t round_to_level(const cgh_encoder *encoder, double wanted, int64_t pixel,
                              double *missed) {
    const cgh_scene *scene = encoder->scene;
    const cgh_modulator *modulator = &encoder->modulators[encoder->colour];
    const int32_t top = modulator->levels - 1;
    if (cgh_is_real(scene->encoding)) {
        const int32_t level = (int32_t)(cgh_clamp(wanted, 0, 1) * top + 0.5);
        *missed = wanted - (double)level / top;
        return scene->inverts ? top - level : level;
    }
    const int32_t level = cgh_modulator_level(modulator, wanted, pixel);
    *missed =
        scene->dithers ? remainder(wanted - cgh_modulator_turns(modulator, level, pixel), 1) : 0;
    return level;
}

/* With dithering, errors spread by Floyd and Steinberg's weights, so rows must come in order. */
static void round_row(const cgh_encoder *encoder, int64_t row, const void *reals, void *levels) {
    const cgh_scene *scene = encoder->scene;
    const int64_t width = scene->size[CGH_X], start = cgh_flipped(scene, CGH_Y, row) * width;
    double *here = encoder->errors + 1 + row % 2 * (width + 2),
           *below = encoder->errors + 1 + (row + 1) % 2 * (width + 2);
    if (scene->dithers)
        memset(below - 1, 0, (size_t)(width + 2) * sizeof *below);
    for (int64_t x = 0; x < width; x++) {
        const int64_t column = cgh_flipped(scene, CGH_X, x);
        double missed;
        const int32_t level =
            round_to_level(encoder, cgh_sample_at(cgh_real_sample(scene), reals, x) + here[x],
                           start + column, &missed);
        if (scene->bits > 8)
            ((uint16_t *)levels)[column] = (uint16_t)level;
        else
            ((uint8_t *)levels)[column] = (uint8_t)level;
        if (!scene->dithers)
            continue;
        here[x + 1] += missed * 7 / 16;
        below[x - 1] += missed * 3 / 16;
        below[x] += missed * 5 / 16;
        below[x + 1] += missed / 16;
    }
}

static int write_rows(void *context, int64_t first_row, int64_t count, void *rows, int64_t stride) {
    const cgh_encoder *encoder = context;
    const cgh_scene *scene = encoder->scene;
    const cgh_outlet *outlet = &encoder->outlet;
    if (!cgh_rounds_on_host(scene))
        return !outlet->write(outlet->context, encoder->page, (cgh_span){first_row, count}, rows,
                              stride);
    const int64_t level_stride = scene->size[CGH_X] * (int64_t)sizeof(uint16_t);
    char *levels = malloc((size_t)(count * level_stride));
    if (!levels)
        return 1;
    const int64_t top = cgh_min(cgh_flipped(scene, CGH_Y, first_row),
                                cgh_flipped(scene, CGH_Y, first_row + count - 1));
    for (int64_t row = first_row; row < first_row + count; row++)
        round_row(encoder, row, (char *)rows + (row - first_row) * stride,
                  levels + (cgh_flipped(scene, CGH_Y, row) - top) * level_stride);
    const bool written =
        outlet->write(outlet->context, encoder->page, (cgh_span){top, count}, levels, level_stride);
    free(levels);
    return !written;
}

static void add_patterns(const void *context, int64_t row, double *turns) {
    const cgh_encoder *encoder = context;
    const cgh_scene *scene = encoder->scene;
    for (int i = 0; i < scene->pattern_count; i++)
        cgh_add_pattern_turns(scene, &scene->patterns[i], scene->wavelength[encoder->colour], row,
                              turns);
}

static int fetch_patterns(void *context, int64_t first_row, int64_t count, void *rows,
                          int64_t stride) {
    return cgh_fetch_turns(((const cgh_encoder *)context)->scene, add_patterns, context,
                           (cgh_span){first_row, count}, rows, stride);
}

static cgh_quantity quantity_of(const cgh_scene *scene) {
    if (cgh_is_real(scene->encoding))
        return cgh_uses_scale(scene) ? CGH_AS_AMPLITUDE : CGH_AS_SIGN;
    return scene->encoding == CGH_PHASE     ? CGH_AS_PHASE
           : scene->encoding == CGH_COMPLEX ? CGH_AS_FIELD
                                            : CGH_AS_DOUBLE_PHASE;
}

cgh_sink cgh_encoding_sink(cgh_encoder *encoder, int colour) {
    const cgh_scene *scene = encoder->scene;
    const double scale = encoder->scale[colour];
    const cgh_sample sample =
        cgh_rounds_on_host(scene) ? cgh_real_sample(scene) : cgh_hologram_sample(scene);
    return (cgh_sink){.rows = {0, scene->size[CGH_Y]},
                      .op = &cgh_encode_op,
                      .coding = {.carrier = encoder->carriers[colour],
                                 .quantity = quantity_of(scene),
                                 .sample = sample,
                                 .levels = 1 << scene->bits,
                                 .width = (int32_t)scene->size[CGH_X],
                                 .gain = scale > 0 ? 1 / scale : 0,
                                 .invert = scene->inverts},
                      .row_bytes = scene->size[CGH_X] * cgh_sample_bytes(sample),
                      .write = write_rows,
                      .context = encoder,
                      .in_order = scene->dithers || encoder->outlet.needs_order,
                      .fetch_turns = scene->pattern_count ? fetch_patterns : NULL,
                      .gpu_rows = encoder->levels_on_gpu ? &encoder->gpu_rows : NULL};
}

bool cgh_encoder_record(const cgh_encoder *encoder, json_t *findings) {
    const cgh_scene *scene = encoder->scene;
    int failures = 0;
    if (cgh_uses_scale(scene))
        failures |= json_object_set_new(findings, "scale",
                                        cgh_by_colour_json(encoder->scale, scene->colours));
    if (scene->colours > 1)
        failures |= json_object_set_new(findings, "power",
                                        cgh_by_colour_json(encoder->power, scene->colours));
    if (encoder->beam.image)
        failures |= json_object_set_new(findings, "beam_table", cgh_beam_json(&encoder->beam));
    if (!scene->slm.present)
        return !failures;
    json_t *tables = json_array();
    for (int colour = 0; colour < scene->colours; colour++)
        failures |= json_array_append_new(tables, cgh_modulator_json(&encoder->modulators[colour]));
    return !(failures | json_object_set_new(findings, "slm_tables", tables));
}
