#include "decoding.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "foreign.h"

enum { BYTE_VALUES = 256 };

typedef struct sample_scan {
    const cgh_decoding *decoding;
    double *row_sums;
} sample_scan;

/* One NaN would spread to every pixel, and a level that wraps shows that `bits` is wrong. */
static cgh_status scan_row(const sample_scan *scan, int64_t row, void *buffer, cgh_error *error) {
    cgh_opened *hologram = scan->decoding->hologram;
    cgh_raster *raster = &hologram->raster;
    const int64_t parts = cgh_sample_is_complex(raster->sample) ? 2 : cgh_raster_channels(raster);
    const double limit = cgh_sample_is_integer(raster->sample)
                             ? scan->decoding->step * (1 << hologram->scene->bits)
                             : HUGE_VAL;
    const bool must_be_grey = raster->colours > hologram->scene->colours;
    const void *samples = cgh_raster_row(raster, row, buffer);
    double sum = 0;
    for (int64_t x = 0; x < raster->width; x++) {
        const double own =
            cgh_sample_at(raster->sample, samples, x * parts + scan->decoding->channel);
        sum += own;
        if (raster->has_alpha &&
            cgh_sample_at(raster->sample, samples, (x + 1) * parts - 1) < raster->white)
            return cgh_fail(error, CGH_INVALID,
                            "%s: found alpha at row %" PRId64 ", column %" PRId64
                            "; expected an opaque picture",
                            hologram->path, row, x);
        for (int64_t index = x * parts; index < (x + 1) * parts - raster->has_alpha; index++) {
            const double value = cgh_sample_at(raster->sample, samples, index);
            if (fabs(value) < limit && (!must_be_grey || value == own))
                continue;
            cgh_text levels;
            snprintf(levels.text, sizeof levels.text, "levels of %d bits", hologram->scene->bits);
            return cgh_fail(error, CGH_INVALID,
                            "%s: found %g at row %" PRId64 ", column %" PRId64 "; expected %s",
                            hologram->path, value, row, x,
                            fabs(value) < limit ? "grey, for one wavelength"
                            : isinf(limit)      ? "a finite number"
                                                : levels.text);
        }
    }
    scan->row_sums[row] = sum;
    return CGH_OK;
}

static cgh_status scan_rows(void *context, cgh_span rows, cgh_error *error) {
    const sample_scan *scan = context;
    void *buffer = malloc((size_t)cgh_raster_row_bytes(&scan->decoding->hologram->raster));
    cgh_status status = buffer ? CGH_OK : cgh_out_of_memory(error);
    for (int64_t row = rows.first; status == CGH_OK && row < cgh_end(rows); row++)
        status = scan_row(scan, row, buffer, error);
    free(buffer);
    return status;
}

static cgh_status check_samples(const cgh_decoding *decoding, int threads, double *mean,
                                cgh_error *error) {
    const cgh_raster *raster = &decoding->hologram->raster;
    sample_scan scan = {decoding, calloc((size_t)raster->height, sizeof(double))};
    if (!scan.row_sums)
        return cgh_out_of_memory(error);
    const cgh_status status = cgh_for_rows(threads, raster->height, scan_rows, &scan, error);
    for (int64_t row = 0; row < raster->height; row++)
        *mean += scan.row_sums[row];
    *mean /= (double)raster->width * (double)raster->height;
    free(scan.row_sums);
    return status;
}

static double recorded(const cgh_opened *hologram, const char *key, int colour) {
    const json_t *value = json_object_get(hologram->recipe, key);
    value = json_is_array(value) ? json_array_get(value, (size_t)colour) : value;
    return value ? fabs(json_number_value(value)) : 1;
}

/* A binary search makes its foci from all the light of the clear pixels. */
static bool is_filtered(const cgh_scene *scene, bool as_lit) {
    return !as_lit && cgh_is_real(scene->encoding) && scene->optimize.method != CGH_BINARY_SEARCH;
}

/* Our encoder keeps one. Another program's hologram has one only if it has a carrier. */
static bool keeps_one_sideband(const cgh_opened *hologram, bool as_lit) {
    const double *cycles = hologram->cycles[0];
    return is_filtered(hologram->scene, as_lit) &&
           (hologram->recipe || cycles[CGH_X] != 0 || cycles[CGH_Y] != 0);
}

static void choose_amplitudes(cgh_decoding *decoding, double mean, bool as_lit) {
    const cgh_scene *scene = decoding->hologram->scene;
    const double full = decoding->step != 0 ? decoding->step * ((1 << scene->bits) - 1) : 1;
    if (is_filtered(scene, as_lit)) {
        /* Levels span -1 to 1, and one sideband holds half of the real part. */
        const double dark = scene->encoding == CGH_BINARY_PHASE ? full / 2
                            : scene->inverts                    ? full
                                                                : 0;
        /* An iris decides for itself whether the zero order passes. */
        decoding->zero = scene->iris > 0 ? dark : mean;
        decoding->per_level =
            (scene->inverts ? -2 : 2) * (1 + keeps_one_sideband(decoding->hologram, as_lit)) / full;
    } else if (scene->encoding == CGH_BINARY_PHASE) {
        decoding->zero = full / 2;
        decoding->per_level = -2 / full;
    } else if (scene->inverts && !as_lit) {
        decoding->zero = full;
        decoding->per_level = -1 / full;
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

cgh_decoding cgh_decoding_of(cgh_opened *hologram, int colour, bool as_lit, bool is_fine) {
    const cgh_scene *scene = hologram->scene;
    const cgh_raster *raster = &hologram->raster;
    const bool interleaved = raster->colours > 1, is_real = cgh_is_real(scene->encoding);
    cgh_decoding decoding = {hologram,
                             colour,
                             interleaved ? colour : 0,
                             as_lit,
                             .on_host = interleaved || is_real || scene->slm.present ||
                                        cgh_needs_converting(hologram),
                             .stretch = 1,
                             .step = cgh_raster_is_whole(raster) || hologram->has_given_bits};
    decoding.coding = (cgh_coding_args){
        .carrier = removed(hologram->carriers[colour], as_lit),
        .quantity = is_real                          ? CGH_AS_AMPLITUDE
                    : scene->encoding == CGH_COMPLEX ? CGH_AS_FIELD
                                                     : CGH_AS_PHASE,
        .sample = decoding.on_host ? cgh_real_sample(scene) : raster->sample,
        .levels = 1 << scene->bits,
        .width = (int32_t)raster->width,
        .gaps = is_fine,
        .gain = scene->encoding == CGH_COMPLEX || (scene->far.present && scene->colours == 1) ? 1
                : cgh_uses_scale(scene) ? recorded(hologram, "scale", colour)
                                        : sqrt(recorded(hologram, "power", colour))};
    /* The gaps leave a quarter of the field. */
    decoding.coding.gain *= (is_fine ? 4 : 1) / sqrt(scene->subframes);
    return decoding;
}

void cgh_stretch_phases(cgh_decoding *decoding, double factor) {
    decoding->stretch = factor;
    decoding->on_host = true;
    decoding->coding.quantity = CGH_AS_PHASE;
    decoding->coding.sample = cgh_real_sample(decoding->hologram->scene);
}

/* A lit plate keeps its mean, and a bit cannot be out of range. */
static bool needs_scan(const cgh_decoding *decoding) {
    const cgh_scene *scene = decoding->hologram->scene;
    const cgh_raster *raster = &decoding->hologram->raster;
    return is_filtered(scene, decoding->as_lit) || cgh_raster_channels(raster) > 1 ||
           scene->bits != raster->bits || !cgh_sample_is_integer(raster->sample) ||
           decoding->step != 1;
}

cgh_status cgh_decoding_load(cgh_decoding *decoding, int subframe, const char *scratch, int threads,
                             cgh_caller *caller) {
    cgh_error *error = caller->error;
    cgh_opened *hologram = decoding->hologram;
    const cgh_scene *scene = hologram->scene;
    cgh_raster *raster = &hologram->raster;
    const int colour = decoding->colour;
    const bool interleaved = raster->colours > 1;
    if (hologram->gpu_rows.data)
        return CGH_OK;
    if (colour == 0 || !interleaved || scene->subframes > 1)
        CGH_TRY(
            cgh_opened_load(hologram, (int)cgh_page_of(scene, subframe, colour), scratch, error));
    if (!hologram->recipe)
        CGH_TRY(cgh_find_level_step(hologram, &decoding->step, caller));
    double mean = 0;
    if (needs_scan(decoding))
        CGH_TRY(check_samples(decoding, threads, &mean, error));
    if (cgh_is_real(scene->encoding))
        choose_amplitudes(decoding, mean, decoding->as_lit);
    if (scene->encoding == CGH_COMPLEX && !decoding->on_host)
        return CGH_OK;
    const json_t *tables =
        json_array_get(json_object_get(hologram->recipe, "slm_tables"), (size_t)colour);
    return cgh_modulator_from_json(scene, colour, tables, &decoding->modulator, error);
}

void cgh_decoding_free(cgh_decoding *decoding) {
    cgh_modulator_free(&decoding->modulator);
    decoding->modulator = (cgh_modulator){0};
}

cgh_geometry cgh_decoding_geometry(const cgh_opened *hologram, const cgh_view *view, int colour,
                                   double path) {
    const cgh_scene *scene = hologram->scene;
    cgh_geometry geometry = cgh_geometry_of(scene, colour, path);
    if (scene->iris > 0)
        cgh_keep_iris(&geometry, scene->iris);
    else if (keeps_one_sideband(hologram, view->as_lit))
        cgh_keep_sideband(&geometry, hologram->cycles[colour]);
    else if (!view->as_lit && scene->encoding == CGH_DOUBLE_PHASE)
        cgh_keep_double_phase_bins(&geometry);
    for (int axis = 0; axis < 2; axis++) {
        const double angle = view->viewpoint ? view->viewpoint[axis] : 0;
        if (view->aperture > 0)
            cgh_keep_within(&geometry, axis,
                            cgh_tilt_cycles(angle, scene->pitch[axis], scene->wavelength[colour]),
                            view->aperture);
    }
    return geometry;
}

/* An amplitude, or radians. `pixel` counts along the file's rows. */
static double converted(const cgh_decoding *decoding, double value, int64_t pixel) {
    const cgh_raster *raster = &decoding->hologram->raster;
    if (cgh_is_real(decoding->hologram->scene->encoding)) {
        value = (value - decoding->zero) * decoding->per_level;
        if (decoding->coding.quantity == CGH_AS_AMPLITUDE)
            return value;
        value = M_PI * (1 - value) / 2; /* of binary phase */
    } else if (!decoding->hologram->recipe && decoding->step != 0) {
        value = 2 * M_PI *
                (cgh_raster_is_whole(raster) && decoding->step > 1 ? round(value / decoding->step)
                                                                   : value / decoding->step) /
                decoding->coding.levels;
    } else if (cgh_sample_is_integer(raster->sample)) {
        value = 2 * M_PI *
                cgh_modulator_turns(&decoding->modulator,
                                    (int32_t)value & (decoding->coding.levels - 1), pixel);
    }
    return value * decoding->stretch;
}

/* Large plates are plain bytes in single precision, for which a table is several times quicker. */
static bool fill_table(const cgh_decoding *decoding, float table[BYTE_VALUES]) {
    const cgh_scene *scene = decoding->hologram->scene;
    const cgh_raster *raster = &decoding->hologram->raster;
    const bool applies = decoding->on_host && raster->sample == CGH_UINT8 &&
                         cgh_raster_channels(raster) == 1 && scene->precision == HIFFT_SINGLE &&
                         !scene->slm.present;
    for (int level = 0; applies && level < BYTE_VALUES; level++)
        table[level] = (float)converted(decoding, level, 0);
    return applies;
}

/* `table` may be NULL. */
static void convert_row(const cgh_decoding *decoding, const float *table, int64_t row, void *buffer,
                        void *reals) {
    const cgh_scene *scene = decoding->hologram->scene;
    cgh_raster *raster = &decoding->hologram->raster;
    const int64_t own_row = cgh_flipped(scene, CGH_Y, row), channels = cgh_raster_channels(raster);
    const void *samples = cgh_raster_row(raster, own_row, buffer);
    for (int64_t x = 0; table && x < raster->width; x++)
        ((float *)reals)[x] = table[((const uint8_t *)samples)[x]];
    for (int64_t x = 0; !table && x < raster->width; x++) {
        const int64_t column = cgh_flipped(scene, CGH_X, x);
        const double sample =
            cgh_sample_at(raster->sample, samples, column * channels + decoding->channel);
        cgh_set_real(cgh_real_sample(scene), reals, x,
                     converted(decoding, sample, own_row * raster->width + column));
    }
}

static int fetch_rows(void *context, int64_t first_row, int64_t count, void *rows, int64_t stride) {
    const cgh_decoding *decoding = context;
    cgh_raster *raster = &decoding->hologram->raster;
    const size_t bytes = (size_t)cgh_raster_row_bytes(raster);
    void *buffer = decoding->on_host ? malloc(bytes) : NULL;
    if (decoding->on_host && !buffer)
        return 1;
    float table[BYTE_VALUES];
    const bool has_table = fill_table(decoding, table);
    for (int64_t row = 0; row < count; row++) {
        char *line = (char *)rows + row * stride;
        const int64_t own_row = (first_row + row) >> decoding->coding.gaps;
        if ((first_row + row) & decoding->coding.gaps)
            continue;
        if (decoding->on_host)
            convert_row(decoding, has_table ? table : NULL, own_row, buffer, line);
        else
            memmove(line, cgh_raster_row(raster, own_row, line), bytes);
    }
    free(buffer);
    return raster->pixels.problem;
}

/* Refocusing neither folds nor occludes. */
static void add_light(cgh_program *program, const cgh_plane *plane, cgh_row_request request) {
    const cgh_decoding *decoding = plane->context;
    const cgh_coding_args *coding = &decoding->coding;
    const int64_t bytes = coding->width * cgh_sample_bytes(coding->sample);
    if (decoding->hologram->gpu_rows.data)
        cgh_add_gpu_io(program, CGH_FETCH, HIFFT_SECOND, bytes, &decoding->hologram->gpu_rows);
    else
        cgh_add_io(program, CGH_FETCH, HIFFT_SECOND, bytes, fetch_rows, (void *)plane->context);
    cgh_coding_args *args = cgh_add_apply(program, &cgh_decode_op, coding->width);
    if (decoding->beam)
        cgh_add_lighting(program, decoding->beam, (cgh_beam_args){.gaps = coding->gaps});
    if (!args)
        return;
    *args = *coding;
    args->carrier.tilt.per_column += request.turns_per_column * (1 + coding->gaps);
}

cgh_plane cgh_decoded_plane(const cgh_decoding *decoding) {
    static const cgh_plane_kind kind = {.add_light = add_light};
    return (cgh_plane){.rows = {0, decoding->hologram->raster.height << decoding->coding.gaps},
                       .kind = &kind,
                       .context = decoding};
}
