#include "decoding.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* One NaN would spread to every pixel, and a level that wraps shows that `bits` is wrong. */
static cgh_status check_samples(const cgh_hologram *hologram, int channel, double *mean,
                                cgh_error *error) {
    const cgh_raster *raster = &hologram->raster;
    const int64_t parts = cgh_sample_is_complex(raster->sample) ? 2 : cgh_raster_channels(raster),
                  count = raster->width * raster->height;
    const double limit =
        cgh_sample_is_integer(raster->sample) ? 1 << hologram->scene->bits : HUGE_VAL;
    const bool must_be_grey = raster->colours > hologram->scene->colours;
    double total = 0;
    int64_t first_bad = INT64_MAX;
#pragma omp parallel for num_threads(hologram->threads) reduction(+ : total) reduction(min : first_bad)
    for (int64_t i = 0; i < count; i++) {
        const double own = cgh_raster_value(raster, i * parts + channel);
        total += own;
        for (int64_t index = i * parts; index < (i + 1) * parts; index++) {
            const double value = cgh_raster_value(raster, index);
            if (!(fabs(value) < limit) || (must_be_grey && value != own))
                first_bad = cgh_min(first_bad, index);
        }
    }
    *mean = total / (double)count;
    if (first_bad == INT64_MAX)
        return CGH_OK;
    const double value = cgh_raster_value(raster, first_bad);
    cgh_error levels;
    cgh_set_message(&levels, "levels of %d bits", hologram->scene->bits);
    return cgh_fail(
        error, CGH_INVALID, "%s: found %g at row %" PRId64 ", column %" PRId64 "; expected %s",
        hologram->path, value, first_bad / parts / raster->width, first_bad / parts % raster->width,
        fabs(value) < limit ? "grey, for one wavelength"
        : isinf(limit)      ? "a finite number"
                            : levels.message);
}

static double recorded(const cgh_hologram *hologram, const char *key, int colour) {
    const json_t *value = json_object_get(hologram->recipe, key);
    value = json_is_array(value) ? json_array_get(value, (size_t)colour) : value;
    return value ? fabs(json_number_value(value)) : 1;
}

static void choose_amplitudes(cgh_decoding *decoding, double mean, bool as_lit) {
    const cgh_scene *scene = decoding->hologram->scene;
    const double full =
        cgh_sample_is_integer(decoding->hologram->raster.sample) ? (1 << scene->bits) - 1 : 1;
    if (!as_lit) {
        /* Levels span -1 to 1, and one sideband holds half of the real part. */
        decoding->zero = mean;
        decoding->per_level = (scene->inverts ? -4 : 4) / full;
    } else if (scene->encoding == CGH_BINARY_PHASE) {
        decoding->zero = full / 2;
        decoding->per_level = -2 / full;
    } else {
        decoding->per_level = 1 / full;
    }
}

static cgh_carrier removed(cgh_carrier carrier, bool as_lit) {
    /* A plate is lit by its spherical reference, but head on if its carrier is a plane wave. */
    const cgh_tilt tilt = carrier.tilt;
    carrier.tilt =
        as_lit ? (cgh_tilt){0} : (cgh_tilt){-tilt.at_origin, -tilt.per_column, -tilt.per_row};
    carrier.turns_per_metre = -carrier.turns_per_metre;
    return carrier;
}

cgh_status cgh_decoding_load(cgh_decoding *decoding, cgh_hologram *hologram, int colour,
                             bool as_lit, cgh_error *error) {
    const cgh_scene *scene = hologram->scene;
    const cgh_raster *raster = &hologram->raster;
    const bool interleaved = raster->colours > 1, is_real = cgh_is_real(scene->encoding);
    *decoding = (cgh_decoding){.hologram = hologram,
                               .channel = interleaved ? colour : 0,
                               .on_host = interleaved || is_real || scene->slm.present,
                               .rows = {0, raster->height}};
    if (!raster->pixels || !interleaved)
        CGH_TRY(cgh_raster_read_pixels(hologram->path, interleaved ? 0 : colour, &hologram->raster,
                                       error));
    double mean = 0;
    if (decoding->on_host || scene->bits != raster->bits || !cgh_sample_is_integer(raster->sample))
        CGH_TRY(check_samples(hologram, decoding->channel, &mean, error));
    if (is_real)
        choose_amplitudes(decoding, mean, as_lit);
    const cgh_sample real = scene->precision == HIFFT_DOUBLE ? CGH_FLOAT64 : CGH_FLOAT32;
    decoding->coding = (cgh_coding_step){
        .carrier = removed(hologram->carriers[colour], as_lit),
        .quantity = is_real                          ? CGH_AS_AMPLITUDE
                    : scene->encoding == CGH_COMPLEX ? CGH_AS_FIELD
                                                     : CGH_AS_PHASE,
        .sample = decoding->on_host ? real : raster->sample,
        .levels = 1 << scene->bits,
        .width = (int32_t)raster->width,
        .gain = scene->encoding == CGH_COMPLEX ? 1
                : cgh_uses_scale(scene)        ? recorded(hologram, "scale", colour)
                                               : sqrt(recorded(hologram, "power", colour))};
    const json_t *tables =
        json_array_get(json_object_get(hologram->recipe, "slm_tables"), (size_t)colour);
    return cgh_modulator_from_json(scene, colour, tables, &decoding->modulator, error);
}

void cgh_decoding_free(cgh_decoding *decoding) {
    cgh_modulator_free(&decoding->modulator);
}

cgh_geometry cgh_decoding_geometry(const cgh_hologram *hologram, const cgh_view *view, int colour,
                                   double path) {
    const cgh_scene *scene = hologram->scene;
    cgh_geometry geometry = cgh_geometry_of(scene, colour, path);
    if (!view->as_lit && cgh_is_real(scene->encoding))
        cgh_keep_sideband(&geometry, hologram->cycles[colour]);
    for (int axis = 0; axis < 2; axis++) {
        if (!view->as_lit && scene->encoding == CGH_DOUBLE_PHASE)
            cgh_keep_within(&geometry, axis, 0, 0.5);
        const double angle = view->viewpoint ? view->viewpoint[axis] : 0;
        if (view->aperture > 0)
            cgh_keep_within(&geometry, axis,
                            cgh_tilt_cycles(angle, scene->pitch[axis], scene->wavelength[colour]),
                            view->aperture);
    }
    return geometry;
}

static void convert_row(const cgh_decoding *decoding, int64_t row, void *reals) {
    const cgh_scene *scene = decoding->hologram->scene;
    const cgh_raster *raster = &decoding->hologram->raster;
    const int64_t start = cgh_flipped(scene, CGH_Y, row) * raster->width,
                  channels = cgh_raster_channels(raster);
    for (int64_t x = 0; x < raster->width; x++) {
        const int64_t pixel = start + cgh_flipped(scene, CGH_X, x);
        double value = cgh_raster_value(raster, pixel * channels + decoding->channel);
        if (cgh_is_real(scene->encoding))
            value = (value - decoding->zero) * decoding->per_level;
        else if (cgh_sample_is_integer(raster->sample))
            value = 2 * M_PI * cgh_modulator_turns(&decoding->modulator, (int32_t)value, pixel);
        if (scene->precision == HIFFT_DOUBLE)
            ((double *)reals)[x] = value;
        else
            ((float *)reals)[x] = (float)value;
    }
}

static int fetch_rows(void *context, int64_t first_row, int64_t count, void *rows, int64_t pitch) {
    const cgh_decoding *decoding = context;
    const cgh_raster *raster = &decoding->hologram->raster;
    const int64_t bytes = cgh_raster_row_bytes(raster);
    for (int64_t row = 0; row < count; row++)
        if (decoding->on_host)
            convert_row(decoding, first_row + row, (char *)rows + row * pitch);
        else
            memcpy((char *)rows + row * pitch,
                   (const char *)raster->pixels + (first_row + row) * bytes, (size_t)bytes);
    return 0;
}

/* The problem says that this source neither folds nor occludes. */
static void add_steps(const void *context, cgh_pass *pass, cgh_row_request request) {
    cgh_coding_step step = ((const cgh_decoding *)context)->coding;
    step.carrier.tilt.per_column += request.turns_per_column;
    hifft_pass_fetch(pass->steps, HIFFT_SECOND, step.width * cgh_sample_bytes(step.sample),
                     fetch_rows, (void *)context);
    cgh_pass_apply(pass, CGH_STEP_DECODE, &step, sizeof step);
}

cgh_source cgh_decoded_source(const cgh_decoding *decoding, double distance) {
    return (cgh_source){.distance = -distance,
                        .rows = decoding->rows,
                        .runs = &decoding->rows,
                        .run_count = 1,
                        .add_steps = add_steps,
                        .context = decoding};
}
