#define CGH_DOUBLE
#include "spot_tables.h"

#include "base/parallel.h"
#include "base/sample.h"
#include "ops/mix/plain.h"

static int64_t in_panels(int64_t count) {
    return cgh_divide_up(count, CGH_PANEL) * CGH_PANEL;
}

/* An odd number of cache lines keeps the keys from competing for the same few of them. */
cgh_wave_layout cgh_wave_layout_of(const cgh_spot_waves *waves) {
    const int64_t *size = waves->scene->size, value = cgh_value_bytes(waves->scene->precision),
                  groups = waves->groups;
    cgh_wave_layout own = {.stride = (int32_t)(in_panels(size[CGH_Y]) + CGH_PANEL / 2)};
    own.across = (int64_t)waves->keys * own.stride * value;
    own.gathering =
        own.across + (waves->separates ? groups * in_panels(size[CGH_X]) * value
                                       : in_panels(3 * groups) * (int64_t)sizeof(double));
    own.bytes = own.gathering +
                (waves->separates && waves->gathers ? in_panels(groups) * size[CGH_X] * value : 0);
    return own;
}

/* ---- On the host ---- */

static void set_value(const cgh_scene *scene, void *values, int64_t index, complex_value value) {
    cgh_set_real(cgh_real_sample(scene), values, 2 * index, value.re);
    cgh_set_real(cgh_real_sample(scene), values, 2 * index + 1, value.im);
}

static void fill_key(const cgh_spot_waves *waves, double wavelength, int32_t key, char *down) {
    const cgh_scene *scene = waves->scene;
    const double *spot = cgh_place_of_spot(waves, waves->key_spots[key]);
    const int64_t first = (int64_t)key * cgh_wave_layout_of(waves).stride;
    for (int64_t row = 0; row < scene->size[CGH_Y]; row++)
        set_value(scene, down, first + row,
                  phasor(waves->separates ? cgh_spot_turns(scene, wavelength, spot, 0,
                                                           cgh_pixel_place(scene, CGH_Y, row))
                                          : 0));
}

/* The matrices' last panels are filled up with zeros. */
static void fill_group(const cgh_spot_waves *waves, double wavelength, int32_t group,
                       char *tables) {
    const cgh_scene *scene = waves->scene;
    const cgh_wave_layout at = cgh_wave_layout_of(waves);
    const int32_t width = (int32_t)scene->size[CGH_X];
    const bool exists = group < waves->groups;
    const double *spot =
        cgh_place_of_spot(waves, exists ? ((const int32_t *)waves->index.on_host)[group] : 0);
    for (int axis = 0; axis < 3 && exists && !waves->separates; axis++)
        ((double *)(tables + at.across))[3 * group + axis] =
            spot[axis] + (axis < 2 ? -cgh_pixel_place(scene, axis, 0) : scene->far.distance);
    for (int32_t x = 0; x < in_panels(width) && waves->separates; x++) {
        const complex_value wave = exists && x < width
                                       ? phasor(cgh_spot_turns(scene, wavelength, spot,
                                                               cgh_pixel_place(scene, CGH_X, x), 0))
                                       : complex_of(0, 0);
        if (exists)
            set_value(scene, tables + at.across, entry_index(waves->groups, group, x), wave);
        if (x < width && waves->gathers)
            set_value(scene, tables + at.gathering, entry_index(width, x, group), conjugate(wave));
    }
}

/* An item is a panel of groups, and as many keys. */
static cgh_status fill_panel(void *context, int64_t item, cgh_error *error) {
    (void)error;
    const cgh_spot_waves *waves = context;
    for (int colour = 0; colour < waves->scene->colours; colour++) {
        char *tables = (char *)waves->tables.on_host + colour * cgh_wave_layout_of(waves).bytes;
        for (int32_t i = (int32_t)item * CGH_PANEL; i < (item + 1) * CGH_PANEL; i++) {
            if (i < waves->keys)
                fill_key(waves, waves->scene->wavelength[colour], i, tables);
            if (i < in_panels(waves->groups))
                fill_group(waves, waves->scene->wavelength[colour], i, tables);
        }
    }
    return CGH_OK;
}

cgh_status cgh_waves_fill(cgh_spot_waves *waves, int threads, cgh_error *error) {
    return cgh_for_each(threads, threads,
                        cgh_divide_up(cgh_max(waves->groups, waves->keys), CGH_PANEL), fill_panel,
                        waves, error);
}

void cgh_set_weight(cgh_spot_waves *waves, int64_t page, int64_t spot, double size, double turns) {
    set_value(waves->scene, waves->weights.on_host, page * waves->spots->count + spot,
              scaled(phasor(turns), size));
}

static cgh_status fill_and_upload(void *context, int64_t index, const cgh_runtime *runtime) {
    (void)index;
    cgh_spot_waves *waves = context;
    CGH_TRY(
        cgh_waves_fill(waves, hifft_engine_info(runtime->engine)->threads, runtime->caller->error));
    return cgh_mirror_upload(&waves->tables, runtime);
}

/* ---- On the GPU ---- */

static uint64_t in_fixed_point(double turns) {
    return (uint64_t)llround(ldexp(remainder(turns, 1), 63)) << 1;
}

/* Behind a lens the phase is a parabola, which three places give. */
static cgh_chirp chirp_of(const cgh_spot_waves *waves, int colour, int64_t spot, int axis) {
    const cgh_scene *scene = waves->scene;
    const int64_t step = scene->size[axis] / 2 + 1;
    double turns[3];
    for (int i = 0; i < 3; i++) {
        const double place = cgh_pixel_place(scene, axis, i * step);
        turns[i] = cgh_spot_turns(scene, scene->wavelength[colour], cgh_place_of_spot(waves, spot),
                                  axis == CGH_X ? place : 0, axis == CGH_Y ? place : 0);
    }
    const double bend = (turns[0] - 2 * turns[1] + turns[2]) / 2;
    return (cgh_chirp){in_fixed_point(turns[0]),
                       in_fixed_point((turns[1] - turns[0] - bend) / (double)step),
                       in_fixed_point(bend / (double)step / (double)step)};
}

static cgh_status upload_chirps(void *context, int64_t colour, const cgh_runtime *runtime) {
    cgh_spot_waves *waves = context;
    cgh_chirp *chirps = waves->chirps.on_host;
    for (int32_t i = 0; i < waves->groups; i++)
        *chirps++ = chirp_of(waves, (int)colour, ((const int32_t *)waves->index.on_host)[i], CGH_X);
    for (int32_t i = 0; i < waves->keys; i++)
        *chirps++ = chirp_of(waves, (int)colour, waves->key_spots[i], CGH_Y);
    return cgh_mirror_upload(&waves->chirps, runtime);
}

static void add_table(cgh_program *program, const cgh_spot_waves *waves, hifft_gpu_rows *rows,
                      cgh_span bytes, cgh_chirp_args table) {
    const int64_t line_bytes = CGH_TABLE_LINE * cgh_value_bytes(waves->scene->precision);
    cgh_begin_rows(program, (cgh_span){0, cgh_divide_up(bytes.count, line_bytes)}, CGH_TABLE_LINE);
    cgh_charge_to(program, CGH_STEP_SOURCE);
    cgh_chirp_args *args = cgh_add_apply(program, &cgh_chirp_op, CGH_TABLE_LINE);
    if (args)
        *args = table;
    *rows =
        (hifft_gpu_rows){(void *)cgh_on_gpu_at(&waves->tables, bytes.first), .stride = line_bytes};
    cgh_add_gpu_io(program, CGH_EMIT, HIFFT_MAIN, line_bytes, rows);
}

/* They go in order, since each may run over into the next. */
void cgh_add_wave_tables(cgh_program *program, cgh_spot_waves *waves, int colour) {
    if (program->setting.choice.field_place != HIFFT_ON_GPU || waves->scene->far.distance > 0) {
        if (colour == 0)
            cgh_add_call(program, CGH_STEP_SOURCE, fill_and_upload, waves, 0);
        return;
    }
    const cgh_wave_layout at = cgh_wave_layout_of(waves);
    const int64_t start = colour * at.bytes;
    const int32_t width = (int32_t)waves->scene->size[CGH_X];
    const cgh_chirp *across = waves->chirps.on_gpu,
                    *down = cgh_on_gpu_at(&waves->chirps, waves->groups * (int64_t)sizeof *down);
    hifft_gpu_rows *rows = waves->table_rows[colour];
    cgh_add_call(program, CGH_STEP_SOURCE, upload_chirps, waves, colour);
    add_table(program, waves, &rows[0], (cgh_span){start, at.across},
              (cgh_chirp_args){NULL, down, waves->keys, (int32_t)waves->scene->size[CGH_Y],
                               at.stride, .panel = 1});
    add_table(program, waves, &rows[1], (cgh_span){start + at.across, at.gathering - at.across},
              (cgh_chirp_args){NULL, across, waves->groups, width, waves->groups, CGH_PANEL,
                               .inputs_are_waves = true});
    add_table(
        program, waves, &rows[2], (cgh_span){start + at.gathering, at.bytes - at.gathering},
        (cgh_chirp_args){NULL, across, waves->groups, width, width, CGH_PANEL, .conjugates = true});
}
