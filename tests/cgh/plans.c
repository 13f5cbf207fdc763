/* Random scenes, under every kind of plan, against the model's direct sums. */
#include "model.h"
#include "plan/planner.h"
#include "render/render.h"
#include "scenes.h"

enum { MOST_LAYERS = 4 };

typedef struct trial {
    model optics;
    uint64_t seed;
    array fields[MOST_LAYERS];
    double distances[MOST_LAYERS];
    int count;
} trial;

static array random_image(int64_t width, int64_t height) {
    const array image = new_array(width, height);
    /* A band of black rows, long enough in tall scenes to split the layer into runs. */
    const int64_t black_from = random_below(height),
                  black_rows = random_below(2) * random_below(height);
    for (int64_t y = 0; y < height; y++)
        for (int64_t x = 0; x < width; x++)
            *at(image, y, x) =
                y > black_from && y < black_from + black_rows ? 0 : random_fraction();
    return image;
}

static const char *add_layer(trial *own, int index) {
    static const char *const phases[] = {"random", "zero", "matched"};
    const model *optics = &own->optics;
    const int64_t *size = optics->size, phase = random_below(4) % 3;
    const array image = random_image(1 + random_below(size[0] + 4), 1 + random_below(size[1] + 4));
    write_image(format("%d.npy", index), image);
    const int64_t shift[2] = {random_below(9) - 4, random_below(9) - 4};
    const int64_t left = (int64_t)floor((double)(size[0] - image.width) / 2) + shift[0];
    const int64_t top = (int64_t)floor((double)(size[1] - image.height) / 2) + shift[1];
    /* Far enough for the band limit to cut deep. */
    const double depth = 3 * (double)size[0] * pow(optics->pitch[0], 2) / optics->wavelength;
    const double distance = own->distances[index] = (2 * random_fraction() - 1) * depth;
    const double gain = 0.5 + random_fraction();
    const array field = own->fields[index] = new_array(size[0], size[1]);
    for (int64_t y = cgh_max(top, 0); y < cgh_min(top + image.height, size[1]); y++)
        for (int64_t x = cgh_max(left, 0); x < cgh_min(left + image.width, size[0]); x++)
            *at(field, y, x) =
                gain * *at(image, y - top, x - left) *
                turn(phase == 0   ? model_random_turns(own->seed, (uint32_t)index, y, x)
                     : phase == 1 ? 0
                                  : -distance / optics->wavelength);
    return format("{'image': '%d.npy', 'distance': %.17g, 'fit': 'native', 'values': 'amplitude', "
                  "'gain': %.17g, 'phase': '%s', 'center': [%.17g, %.17g]}",
                  index, distance, gain, phases[phase], (double)shift[0] * optics->pitch[0],
                  (double)shift[1] * optics->pitch[1]);
}

static trial write_random_scene(int64_t width, int64_t height, bool doubles) {
    static const char *const paddings[] = {"none", "full", "auto"};
    trial own = {
        .optics = {.size = {width, height}, .wavelength = 532e-9, .band_limit = random_below(3)},
        .seed = (uint64_t)random_below(INT64_MAX),
        .count = 1 + (int)random_below(MOST_LAYERS)};
    model *optics = &own.optics;
    const double pitch = random_below(4) ? 8e-6 : 0.3e-6; /* the finer has evanescent waves */
    for (int axis = 0; axis < 2; axis++) {
        optics->pitch[axis] = pitch * (1 + random_fraction() / 2);
        const double cycles = (double)random_below(2) * (random_fraction() - 0.5) * 0.9;
        optics->angle[axis] = asin(cycles * optics->wavelength / optics->pitch[axis]) * 180 / M_PI;
        optics->bandwidth[axis] = random_below(2) ? 1 : 0.3 + 0.7 * random_fraction();
    }
    const char *layers = add_layer(&own, 0);
    for (int i = 1; i < own.count; i++)
        layers = format("%s, %s", layers, add_layer(&own, i));
    write_scene(format("'size': [%d, %d], 'pitch': [%.17g, %.17g], 'seed': %lld, 'padding': '%s', "
                       "'band_limit': %s, 'precision': '%s', 'layers': [%s], "
                       "'off_axis': {'angle': [%.17g, %.17g], 'bandwidth': [%.17g, %.17g]}",
                       (int)width, (int)height, optics->pitch[0], optics->pitch[1],
                       (long long)own.seed, paddings[random_below(3)],
                       optics->band_limit ? "true" : "false", doubles ? "double" : "single", layers,
                       optics->angle[0], optics->angle[1], optics->bandwidth[0],
                       optics->bandwidth[1]),
                "");
    return own;
}

static void force_random_plan(cgh_job *job) {
    const bool fused = job->problem.freedom.divides, gpu = test_device != HIFFT_CPU;
    cgh_plan *plan = &job->plan;
    cgh_choice *choice = &plan->setting.choice;
    do {
        choice->fold = fused ? 1 + (int)random_below(8) : 1;
        choice->splits = fused ? 1 + (int)random_below(3) : 1;
        choice->bands = fused ? 1 + (int)random_below(3) : 1;
        choice->group = 1 + (int)random_below(job->problem.plane_count);
        choice->slab_place = (hifft_place)(gpu && random_below(2));
        choice->field_place = (hifft_place)(gpu && random_below(2));
        if (random_below(3) == 0) {
            choice->field_place = HIFFT_IN_FILES;
            choice->slab_place = random_below(2) ? HIFFT_IN_FILES : choice->slab_place;
        }
        choice->spills = random_below(3) == 0;
        plan->cpu_lines = 1 + random_below(20);
        plan->gpu_block_bytes = gpu ? (int64_t)(64 << 10) << random_below(3) : 0;
    } while (!cgh_complete_plan(&job->problem, &job->resources.machine, plan));
    plan->file_buffer_bytes = 1 + random_below(30000);
    plan->panel_columns = 1 + random_below(20);
}

static array render_with_random_plan(cgh_schedule schedule, int64_t grid[2]) {
    test_schedule = schedule;
    const array field = render_changed(force_random_plan);
    test_schedule = CGH_FUSED;
    for (int axis = 0; axis < 2; axis++)
        grid[axis] = (int64_t)report_number("report.json", format("working_size.%d", axis));
    return field;
}

static void check_scene(int64_t width, int64_t height) {
    const bool doubles = random_below(2);
    trial own = write_random_scene(width, height, doubles);
    array expected = {0};
    for (int round = 0; round < 4; round++) {
        const array found =
            render_with_random_plan(round ? CGH_FUSED : CGH_STEPWISE, own.optics.grid);
        if (round == 0)
            expected = model_hologram(&own.optics, own.fields, own.distances, own.count);
        /* The documented bounds are 1e-5 and 1e-8; these paths are far shorter than a metre. */
        assert_between(relative_error(found.values, expected.values, width * height), 0,
                       doubles ? 1e-9 : 1e-5);
    }
}

static void small_scenes_match_the_model(void **state) {
    check_scene(1, 1);
    check_scene(1, 17);
    check_scene(23, 1);
    for (int i = 0; i < (test_device == HIFFT_CPU ? 60 : 20); i++)
        check_scene(1 + random_below(48), 1 + random_below(48));
}

static void lines_longer_than_a_chunk_match_the_model(void **state) {
    for (int i = 0; i < 4; i++) {
        check_scene(540 + 12 * random_below(4), 3 + random_below(8));
        check_scene(3 + random_below(8), 530 + random_below(40));
    }
}

/* At distance 0 the field is the source itself. The first draw is Random123's published answer
 * for a counter and key of zeros. */
static void the_random_phase_never_changes(void **state) {
    static const int expected[8] = {0xE8D5, 0x6627, 0xC58D, 0xE169, 0xAC4C, 0xBC57, 0xDBD8, 0x9B00};
    write_point(1, 1, 0, 0);
    write_scene("'size': [3, 8], 'encoding': 'phase', 'bits': 16",
                "'fit': 'stretch', 'phase': 'random'");
    const array levels = render();
    for (int row = 0; row < 8; row++)
        assert_int_equal((int)creal(*at(levels, row, 0)), expected[row]);
}

static void the_random_phase_is_uniform_and_independent(void **state) {
    write_point(1, 1, 0, 0);
    write_scene("'padding': 'none', 'seed': 7", "'fit': 'stretch', 'phase': 'random'");
    const array field = render();
    /* A mean of n independent phasors passes 4 / sqrt(n) once in ten million. */
    const double bound = 4.0 / 512, count = 512 * 512;
    for (int harmonic = 1; harmonic <= 4; harmonic++) {
        double complex sum = 0;
        for (int i = 0; i < 512 * 512; i++)
            sum += cpow(field.values[i], harmonic);
        assert_between(cabs(sum) / count, 0, bound);
    }
    for (int lag = 1; lag <= 16; lag++) {
        double complex across = 0, down = 0;
        for (int i = 0; i < 512 * 512; i++) {
            across += field.values[i] * conj(field.values[(i + lag) % (512 * 512)]);
            down += field.values[i] * conj(field.values[(i + 512 * lag) % (512 * 512)]);
        }
        assert_between(fmax(cabs(across), cabs(down)) / count, 0, bound);
    }
}

static void force_abreast(cgh_job *job) {
    /* On a GPU the planner has chosen that itself. */
    assert_int_equal(job->plan.setting.choice.is_abreast, test_device == HIFFT_GPU);
    job->plan.setting.choice.is_abreast = true;
    assert_true(cgh_complete_plan(&job->problem, &job->resources.machine, &job->plan));
}

static void force_one_by_one(cgh_job *job) {
    job->plan.setting.choice.is_abreast = false;
    assert_true(cgh_complete_plan(&job->problem, &job->resources.machine, &job->plan));
}

static void wavelengths_abreast_give_what_they_give_one_by_one(void **state) {
    test_schedule = CGH_FUSED;
    write_noise("image.npy", 60, 40, 0, 1);
    write_noise("depth.npy", 6, 4, 0.1, 1);
    write_scene(
        format("'size': %s, 'wavelength': [6e-7, 5e-7, 4e-7], 'layers': [], 'rgbd': {'image': "
               "'image.npy', 'depth': 'depth.npy', 'near': '1mm', 'far': '3mm', 'layers': 9, "
               "'depth_values': 'depth'}",
               test_device == HIFFT_GPU ? "[900, 640]" : "[90, 64]"),
        "");
    const array abreast = render_changed(force_abreast), in_turn = render_changed(force_one_by_one);
    assert_between(
        relative_error(abreast.values, in_turn.values, 3 * abreast.width * abreast.height), 0,
        test_device == HIFFT_HYBRID ? 2e-6 : 0);
}

RUN_SUITE(TEST(wavelengths_abreast_give_what_they_give_one_by_one),
          TEST(small_scenes_match_the_model), TEST(lines_longer_than_a_chunk_match_the_model),
          TEST(the_random_phase_never_changes), TEST(the_random_phase_is_uniform_and_independent))
