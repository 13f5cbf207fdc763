#include "choices.h"

int32_t choose(const trial *own, int64_t count) {
    return own->is_typical ? 0 : (int32_t)random_below(count);
}

double uniform(double least, double most) {
    return least + (most - least) * random_fraction();
}

cgh_span some_of(const trial *own, cgh_span whole) {
    const int64_t skipped = choose(own, 2) ? choose(own, whole.count) : 0,
                  left = whole.count - skipped;
    return (cgh_span){whole.first + skipped, left - (choose(own, 2) ? choose(own, left) : 0)};
}

int32_t some_width(const trial *own, int64_t most) {
    return (int32_t)some_of(own, (cgh_span){0, most}).count;
}

uint64_t some_seed(void) {
    return (uint64_t)random_below(INT64_C(1) << 32) << 32 |
           (uint64_t)random_below(INT64_C(1) << 32);
}

cgh_tilt some_tilt(void) {
    return (cgh_tilt){uniform(-1, 1), uniform(-0.5, 0.5), uniform(-0.5, 0.5)};
}

cgh_carrier some_carrier(bool curved) {
    return (cgh_carrier){.tilt = some_tilt(),
                         .source = {uniform(-0.01, 0.01), uniform(-0.01, 0.01), uniform(0.01, 0.2)},
                         .pitch = {PITCH, 0.9 * PITCH},
                         .turns_per_metre = curved ? -1 / WAVELENGTH : 0};
}

mirrored some_reals(trial *own, int64_t count, int whole_below) {
    const size_t size = own->precision == HIFFT_DOUBLE ? sizeof(double) : sizeof(float);
    void *reals = scratch(count, size);
    for (int64_t i = 0; i < count; i++)
        set_real(own->precision, reals, i,
                 whole_below ? (double)random_below(whole_below) : fmax(uniform(-0.5, 1), 0));
    return (mirrored){{reals, on_gpu(own, reals, count * (int64_t)size)}};
}

mirrored some_indices(trial *own, int64_t count, cgh_span samples) {
    int32_t *indices = scratch(count + 1, sizeof *indices);
    for (int64_t i = 0; i <= count; i++)
        indices[i] = (int32_t)(samples.first + i * samples.count / (count + 1));
    return (mirrored){{indices, on_gpu(own, indices, (count + 1) * (int64_t)sizeof *indices)}};
}

cgh_span rows_around(const trial *own) {
    const int64_t first = cgh_max(own->first_line - 3, 0);
    return (cgh_span){first, own->first_line + own->line_count + 3 - first};
}

cgh_points_args some_points(trial *own, int32_t count, int32_t width, cgh_span rows) {
    cgh_emitter *points = scratch(count + 1, sizeof *points);
    for (int32_t i = 0; i < count; i++) {
        const double z = (i > 0 && choose(own, 2) ? uniform(1e-3, 5e-3) : uniform(0.1, 0.3)) *
                         (choose(own, 2) ? -1 : 1);
        points[i] = (cgh_emitter){uniform(0, width) * PITCH,
                                  uniform((double)rows.first, (double)cgh_end(rows)) * PITCH, z,
                                  uniform(0.5, 1) * z * z, uniform(-0.5, 0.5)};
    }
    return (cgh_points_args){.on_host = points,
                             .on_gpu = on_gpu(own, points, (count + 1) * (int64_t)sizeof *points),
                             .tilt = some_tilt(),
                             .count = count,
                             .width = width,
                             .pitch = {PITCH, PITCH},
                             .wavelength = WAVELENGTH};
}

void accept_totals(const trial *own, hifft_buffer buffer, const void *found, void *expected,
                   tally *all) {
    if (buffer == HIFFT_MAIN)
        accept_reals(own, own->precision, found, expected, 2 * own->length, 1, all);
    else
        accept_reals(own, own->precision, found, expected, 2, sqrt((double)own->length), all);
}

const op_case *case_of(const hifft_op *op) {
    static const op_case *const families[] = {layers_cases,    waves_cases, fitting_cases,
                                              far_field_cases, eye_cases,   search_cases,
                                              images_cases};
    for (int i = 0; i < COUNT(families); i++)
        for (const op_case *own = families[i]; own->op; own++)
            if (own->op == op)
                return own;
    fail_msg("the op \"%s\" has no case in tests/ops/cases", op->name);
    return NULL;
}
