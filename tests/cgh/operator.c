/* Propagation as a linear operator, run as a program of its own. */
#include "propagate/propagator.h"
#include "run/job.h"
#include "scenes.h"

enum { PLANES = 3, HOLOGRAM = PLANES };

/* Light on each plane and on the hologram: what goes in, and what comes out. */
typedef struct trial {
    cgh_propagator propagator;
    cgh_plane planes[PLANES + 1];
    array given[PLANES + 1], found[PLANES + 1];
} trial;

static int give_rows(void *field, int64_t first, int64_t count, void *rows, int64_t stride) {
    const array *own = field;
    for (int64_t row = 0; row < count; row++)
        memcpy((char *)rows + row * stride, at(*own, first + row, 0), (size_t)own->width * 16);
    return 0;
}

static int take_rows(void *field, int64_t first, int64_t count, void *rows, int64_t stride) {
    const array *own = field;
    for (int64_t row = 0; row < count; row++)
        memcpy(at(*own, first + row, 0), (char *)rows + row * stride, (size_t)own->width * 16);
    return 0;
}

static cgh_coding_args as_field(const array *field) {
    return (cgh_coding_args){.quantity = CGH_AS_FIELD,
                             .sample = CGH_COMPLEX128,
                             .width = (int32_t)field->width,
                             .gain = 1};
}

static void add_light(cgh_program *program, const cgh_plane *plane, cgh_row_request request) {
    const array *field = plane->context;
    cgh_add_io(program, CGH_FETCH, HIFFT_SECOND, field->width * 16, give_rows, (void *)field);
    cgh_coding_args *args = cgh_add_apply(program, &cgh_decode_op, (double)field->width);
    if (!args)
        return;
    *args = as_field(field);
    args->carrier.tilt.per_column = request.turns_per_column;
}

static void deliver(cgh_program *program, const trial *own, int index, cgh_slab slab) {
    const array *field = &own->found[index];
    const cgh_sink sink = {own->planes[index].rows, &cgh_encode_op, as_field(field),
                           field->width * 16,       take_rows,      .context = (void *)field};
    cgh_deliver(program, &own->propagator, slab, 0, sink.rows, &sink);
}

static void write_both_ways(const void *context, cgh_program *program) {
    const trial *own = context;
    const int64_t height = own->given->height;
    const cgh_crossing crossing = {own->planes,
                                   PLANES,
                                   {CGH_SLABS, 0},
                                   {CGH_SLABS, height},
                                   height,
                                   {0, height},
                                   .hologram_slab = {CGH_FIELD, 0}};
    cgh_sum_planes(program, &own->propagator, &crossing);
    deliver(program, own, HOLOGRAM, crossing.hologram_slab);

    cgh_put_plane(program, &own->propagator, &own->planes[HOLOGRAM], crossing.hologram_slab);
    own->propagator.kind->adjoint(program, &own->propagator, &crossing);
    for (int i = 0; i < PLANES; i++)
        deliver(program, own, i, cgh_slab_of(&crossing, i));
}

static bool declare(const void *context, cgh_setting *setting) {
    const trial *own = context;
    setting->matrices[CGH_FIELD] = setting->matrices[CGH_SLABS] =
        (cgh_matrix){own->propagator.parts.part_columns, own->given->height,
                     setting->choice.field_place, HIFFT_DOUBLE};
    setting->matrices[CGH_SLABS].height *= PLANES;
    return true;
}

static void run(const trial *own) {
    const cgh_options options = test_options();
    const int64_t *grid = own->propagator.geometry.grid;
    cgh_layout layout = {0};
    cgh_error error;
    cgh_job job;
    assert_int_equal(cgh_job_begin(&job, &options, &error), CGH_OK);
    job.problem = (cgh_problem){.precision = HIFFT_DOUBLE,
                                .grid = {grid[CGH_X], grid[CGH_Y]},
                                .declare = declare,
                                .write = write_both_ways,
                                .context = own};
    if (cgh_writer_of(NULL, &layout.writer, &error) || cgh_job_plan(&job, NULL, &layout) ||
        cgh_job_start(&job) || cgh_job_execute(&job))
        fail_msg("%s", error.message);
    cgh_job_end(&job);
}

/* Padded or not, with a band limit, an off-axis filter, and now and then evanescent waves. */
static cgh_geometry random_geometry(int64_t width, int64_t height, double *depth) {
    static const char *const paddings[] = {"none", "full", "auto"};
    const double pitch = random_below(4) ? 8e-6 : 0.3e-6;
    *depth = (double)width * pitch * pitch / 532e-9;
    write_scene(format("'size': [%d, %d], 'pitch': %g, 'padding': '%s', 'off_axis': {'angle': "
                       "[0.4, -0.2], 'bandwidth': %g}",
                       (int)width, (int)height, pitch, paddings[random_below(3)],
                       0.6 + 0.4 * random_fraction()),
                "");
    cgh_scene *scene;
    assert_int_equal(cgh_scene_load("scene.json", NULL, 0, &scene, NULL), CGH_OK);
    cgh_geometry geometry = cgh_geometry_of(scene, 0, *depth);
    cgh_keep_off_axis_bins(&geometry, scene, 0);
    cgh_scene_destroy(scene);
    return geometry;
}

static double complex inner_product(array a, array b) {
    double complex sum = 0;
    for (int64_t i = 0; i < a.width * a.height; i++)
        sum += a.values[i] * conj(b.values[i]);
    return sum;
}

static void the_adjoint_matches_the_forward(void **state) {
    static const cgh_plane_kind kind = {.add_light = add_light};
    for (int round = 0; round < 20; round++) {
        const int64_t width = 8 + random_below(60), height = 8 + random_below(60);
        double depth;
        const cgh_geometry geometry = random_geometry(width, height, &depth);
        trial own = {.propagator = {&cgh_angular_spectrum, geometry,
                                    cgh_lit_bins(&geometry, CGH_X, 0).low,
                                    .parts = cgh_one_part(cgh_lit_columns(&geometry, 0))}};
        for (int i = 0; i <= HOLOGRAM; i++) {
            const int64_t top = i == HOLOGRAM ? 0 : random_below(height / 2);
            own.given[i] = new_array(width, height);
            own.found[i] = new_array(width, height);
            for (int64_t k = top * width; k < width * height; k++)
                own.given[i].values[k] = random_fraction() * turn(random_fraction());
            own.planes[i] = (cgh_plane){(2 * random_fraction() - 1) * depth,
                                        {top, height - top},
                                        .kind = &kind,
                                        .context = &own.given[i]};
        }
        run(&own);
        const double complex forward = inner_product(own.found[HOLOGRAM], own.given[HOLOGRAM]);
        double complex adjoint = 0;
        for (int i = 0; i < PLANES; i++)
            adjoint += inner_product(own.given[i], own.found[i]);
        assert_between(cabs(forward), 1e-3, 1e4);
        assert_between(cabs(forward - adjoint), 0, 1e-10);
    }
}

static void refocusing_at_n_distances_takes_n_plus_1_transforms(void **state) {
    const double distances[] = {1e-3, 4e-3, -2e-3, 9e-3, 0};
    write_noise("image.npy", 40, 30, 0.1, 1);
    write_scene("'size': [96, 64], 'padding': 'full'", "'distance': '4mm'");
    render_to("h.npy");
    refocus_to("h.npy",
               (cgh_view){.distances = distances, .distance_count = COUNT(distances), .field = 1},
               "stack.npy");
    assert_int_equal(report_number("report.json", "fft_count"), COUNT(distances) + 1);
    const array stack = read_npy("stack.npy");
    test_schedule = CGH_STEPWISE; /* which shares nothing between views */
    for (int i = 0; i < COUNT(distances); i++) {
        const array alone = refocus_at("h.npy", (cgh_view){.field = 1}, distances[i]);
        assert_between(
            relative_error(stack.values + (int64_t)i * 96 * 64, alone.values, (int64_t)96 * 64), 0,
            1e-5);
    }
    test_schedule = CGH_FUSED;
}

static const char *fft_method_of(const char *keys, cgh_schedule schedule) {
    write_scene(keys, "'distance': '3mm', 'phase': 'random'");
    render_to("expected.npy");
    test_schedule = schedule;
    render_to("h.npy");
    test_schedule = CGH_FUSED;
    assert_same_hologram("h.npy", "expected.npy");
    return read_bytes("report.json", NULL);
}

static void a_square_grid_in_host_memory_goes_stepwise_by_the_published_algorithm(void **state) {
    const char *overlap = "\"fft_method\": \"overlap\"", *strips = "\"fft_method\": \"strips\"";
    write_noise("image.npy", 40, 30, 0.1, 1);
    if (test_device != HIFFT_GPU) { /* which would hold the grid itself */
        assert_contains(fft_method_of("'size': 200", CGH_STEPWISE), overlap);
        assert_contains(fft_method_of("'size': 200, 'occlusion': 'silhouette'", CGH_STEPWISE),
                        overlap);
    }
    assert_contains(fft_method_of("'size': [200, 90]", CGH_STEPWISE), strips);
    assert_contains(fft_method_of("'size': 200", CGH_FUSED), strips);
}

RUN_SUITE(TEST(the_adjoint_matches_the_forward),
          TEST(refocusing_at_n_distances_takes_n_plus_1_transforms),
          TEST(a_square_grid_in_host_memory_goes_stepwise_by_the_published_algorithm))
