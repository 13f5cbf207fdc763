/* The optimiser that lives between calls, on benches that are simulated by direct sums. */
#include "camera.h"
#include "far.h"
#include "fits.h"
#include "lent.h"

enum { SPOTS = 12 };
static const rig LENS = {96, 80, 8e-6, 810e-9, .focal_length = 0.2, .fill = 1, .waist = 4e-4};
static cgh_error *const why = &last_error;

typedef struct bench_loop {
    cgh_scene *scene;
    cgh_optimizer *optimizer;
} bench_loop;

/* Takes scene.json as the first scene, or the next. */
static void take_scene(bench_loop *own) {
    cgh_scene *next = loaded_scene();
    assert_ok(own->scene ? cgh_optimizer_update(own->optimizer, next, why)
                         : cgh_optimizer_create(next, &own->optimizer, why));
    cgh_scene_destroy(own->scene);
    own->scene = next;
}

static void end(bench_loop *own) {
    cgh_optimizer_destroy(own->optimizer);
    cgh_scene_destroy(own->scene);
}

static array run(const bench_loop *own, int iterations) {
    const cgh_options options = listening_options();
    cgh_array levels = NO_ARRAY;
    assert_ok(cgh_optimizer_run(own->optimizer, iterations, &levels, &options, why));
    const array made = taken(&levels);
    return light_of(made, (int)made.pages, 8);
}

/* ---- Spots ---- */

static void write_grid(int columns, double shift) {
    write_far_scene(LENS,
                    format("'spots': {'grid': [%d, 3], 'spacing': '1.1mm', 'center': [%g, -4e-3]}",
                           columns, 3e-3 + shift),
                    "'optimize': {'method': 'weighted-gs'}");
}

static const double *place_of(int spot, double shift) {
    const int column = spot % 4, row = spot / 4;
    double *place = scratch(3, sizeof *place);
    place[0] = 3e-3 + shift + (column - 1.5) * 1.1e-3;
    place[1] = -4e-3 + (row - 1) * 1.1e-3;
    return place;
}

/* Its beam is narrower than the scene's, and its optics pass some spots better than others. */
static double measure(array light, double shift, double seen[SPOTS]) {
    rig bench = LENS;
    bench.waist = 3.3e-4;
    double least = HUGE_VAL, greatest = 0;
    for (int i = 0; i < SPOTS; i++) {
        seen[i] = 500 * (1 + 0.12 * sin(i)) * spot_intensity(bench, light, place_of(i, shift));
        least = fmin(least, seen[i]);
        greatest = fmax(greatest, seen[i]);
    }
    return (greatest - least) / (greatest + least);
}

static double complex field_at(array light, const double place[3]) {
    double complex sum = 0;
    for (int row = 0; row < LENS.height; row++)
        for (int column = 0; column < LENS.width; column++)
            sum += *at(light, row, column) * conj(spot_wave(LENS, place, row, column));
    return sum;
}

static void measurements_even_the_spots_and_outlast_a_move(void **state) {
    bench_loop own = {0};
    double seen[SPOTS];
    const cgh_array measured = LENT(seen, "<f8", SPOTS);
    write_grid(4, 0);
    take_scene(&own);
    array light = run(&own, 0);
    assert_between(measure(light, 0, seen), 0.1, 1);
    assert_null(strstr(heard[CGH_ANSWER], "continued"));
    for (int round = 0; round < 4; round++) {
        assert_ok(cgh_optimizer_feed_back(own.optimizer, &measured, 0.2, why)); /* is replaced */
        assert_ok(cgh_optimizer_feed_back(own.optimizer, &measured, 1, why));
        measure(light = run(&own, 0), 0, seen);
    }
    assert_between(measure(light, 0, seen), 0, 0.01);
    assert_true(json_number_in(heard[CGH_ANSWER], "continued.measurements") == 4);

    write_grid(4, 4e-5);
    take_scene(&own);
    const array moved = run(&own, 3);
    assert_between(measure(moved, 4e-5, seen), 0, 0.02);
    for (int i = 0; i < SPOTS; i++)
        assert_near(carg(field_at(moved, place_of(i, 4e-5)) / field_at(light, place_of(i, 0))), 0,
                    0.1);

    write_grid(3, 0);
    take_scene(&own);
    light = run(&own, 0);
    assert_contains(heard[CGH_WARNING], "no longer count");
    render_to("h.npy");
    assert_between(relative_error(light.values, light_of_levels("h.npy", 8).values, 96L * 80), 0,
                   1e-2);
    end(&own);
}

/* In a grid, the other spots' waves would keep it lit. */
static void a_spot_fades_out_and_in_while_the_others_stay_even(void **state) {
    static const double levels[] = {1, 0.5, 0.1, 0, 0.1, 1};
    bench_loop own = {0};
    for (int step = 0; step < COUNT(levels); step++) {
        const char *list = "";
        for (int i = 0; i < SPOTS; i++)
            list = format("%s%s{'position': [%g, %g], 'intensity': %g}", list, i ? ", " : "",
                          place_of(i, 0)[0], place_of(i, 0)[1], i == 5 ? levels[step] : 1);
        write_far_scene(LENS, format("'spots': [%s]", list),
                        "'optimize': {'method': 'weighted-gs'}");
        take_scene(&own);
        const array light = run(&own, 0);
        for (int i = 1; i < SPOTS; i++)
            assert_near(spot_intensity(LENS, light, place_of(i, 0)) /
                            spot_intensity(LENS, light, place_of(0, 0)),
                        i == 5 ? levels[step] : 1, 0.012);
    }
    double seen[SPOTS] = {1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1};
    const cgh_array measured = LENT(seen, "<f8", SPOTS);
    assert_ok(cgh_optimizer_feed_back(own.optimizer, &measured, 1, why));
    run(&own, 0);
    assert_contains(heard[CGH_WARNING], "spot 3, counted from 0, is far too dim");
    end(&own);
}

static int cancel(void *context, double fraction) {
    return fraction > 0.05;
}

static void bad_measurements_and_cancelled_runs_change_nothing(void **state) {
    bench_loop own = {0};
    double seen[SPOTS] = {0};
    cgh_array measured = LENT(seen, "<f8", SPOTS), levels = NO_ARRAY;
    write_grid(4, 0);
    take_scene(&own);
    assert_refused(cgh_optimizer_feed_back(own.optimizer, &measured, 1, why), "no hologram");
    run(&own, 0);
    bench_loop twin = {0};
    take_scene(&twin);
    run(&twin, 0);
    const array undisturbed = run(&twin, 0);
    end(&twin);
    assert_refused(cgh_optimizer_feed_back(own.optimizer, &measured, 1, why), "no light");
    assert_refused(cgh_optimizer_feed_back(own.optimizer, &measured, 0, why), "strength");
    seen[3] = 1;
    assert_ok(cgh_optimizer_feed_back(own.optimizer, &measured, 1, why));
    assert_ok(cgh_optimizer_feed_back(own.optimizer, NULL, 1, why));
    seen[3] = HUGE_VAL;
    assert_refused(cgh_optimizer_feed_back(own.optimizer, &measured, 1, why), "finite");
    measured = LENT(seen, "<f8", 3, 4);
    assert_refused(cgh_optimizer_feed_back(own.optimizer, &measured, 1, why), "the shape (12)");
    assert_refused(cgh_optimizer_run(own.optimizer, -1, &levels, NULL, why), "iterations");
    cgh_options options = test_options();
    options.progress = cancel;
    assert_int_equal(cgh_optimizer_run(own.optimizer, 0, &levels, &options, why), CGH_CANCELLED);
    assert_null(levels.data);
    assert_between(relative_error(run(&own, 0).values, undisturbed.values, 96L * 80), 0, 1e-3);
    assert_true(json_number_in(heard[CGH_ANSWER], "continued.runs") == 2);

    write_scene("", "");
    cgh_scene *direct = loaded_scene();
    assert_refused(cgh_optimizer_update(own.optimizer, direct, why), "expected the method");
    cgh_scene_destroy(direct);
    end(&own);
}

/* ---- Pictures ---- */

enum { WIDTH = 28, HEIGHT = 20, LEFT = (FIT_WIDTH - WIDTH) / 2, TOP = (FIT_HEIGHT - HEIGHT) / 2 };

/* Returns the loss, on a bench whose right side is dimmer. */
static double photograph_dimly(array light, array wanted, float *seen) {
    const array fine = photograph((camera){532e-9, 0.5, 1}, light, 3e-3);
    double overlap = 0, found = 0;
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++) {
            const double intensity = creal(*at(fine, 2L * (TOP + row), 2L * (LEFT + column))) *
                                     (1 - 0.7 * column / WIDTH);
            *seen++ = (float)intensity;
            found += intensity;
            overlap += sqrt(intensity) * creal(*at(wanted, row, column));
        }
    return 1 - overlap * overlap / found / total_power(wanted);
}

static void a_camera_corrects_a_picture(void **state) {
    bench_loop own = {0};
    float seen[HEIGHT * WIDTH];
    const cgh_array measured = LENT(seen, "<f4", HEIGHT, WIDTH);
    const array wanted = draw_waves("image.npy", WIDTH, HEIGHT, 1);
    write_fit("gradient", 60, "'iris': 0.5");
    take_scene(&own);
    const double before = photograph_dimly(run(&own, 0), wanted, seen);
    double after = before;
    for (int round = 0; round < 3; round++) {
        seen[5] = NAN;
        assert_ok(cgh_optimizer_feed_back(own.optimizer, &measured, 1, why));
        after = photograph_dimly(run(&own, 24), wanted, seen);
    }
    assert_between(after, 0, before / 3);

    /* A fault of one hologram's own does not stay in the next picture. */
    seen[10 * WIDTH + 14] = 0;
    assert_ok(cgh_optimizer_feed_back(own.optimizer, &measured, 1, why));
    const array other = draw_waves("image.npy", WIDTH, HEIGHT, -1);
    take_scene(&own);
    assert_between(photograph_dimly(run(&own, 60), other, seen), 0, before / 2);
    assert_near((double)seen[10 * WIDTH + 14] / power(*at(other, 10, 14)) /
                    ((double)seen[4 * WIDTH + 14] / power(*at(other, 4, 14))),
                1, 0.3);
    end(&own);
}

static void a_fit_goes_on_with_a_like_picture_and_starts_again_after_a_cut(void **state) {
    static const char *const forms[] = {
        "'iris': 0.5", "'iris': 0.5, 'subframes': 2, 'wavelength': [6e-7, 5e-7, 4.5e-7]",
        "'encoding': 'binary-phase', 'iris': 0.4, 'off_axis': {'angle': [1, 0]}"};
    for (int i = 0; i < COUNT(forms); i++) {
        bench_loop own = {0}, fresh = {0};
        const int colour = i == 1 ? 2 : 0;
        draw_waves("image.npy", WIDTH, HEIGHT, 1);
        write_fit("gradient", 60, forms[i]);
        take_scene(&own);
        run(&own, 0);
        draw_waves("image.npy", WIDTH, HEIGHT, 1.01);
        run(&own, 2);
        const double warm = reported(colour, "loss");
        take_scene(&fresh);
        run(&fresh, 2);
        assert_between(warm, 0, 0.6 * reported(colour, "loss"));
        end(&fresh);

        write_noise("image.npy", WIDTH, HEIGHT, 0, 1);
        run(&own, 2);
        const double after_cut = reported(colour, "loss");
        write_fit("gradient", 2, forms[i]);
        render_to("h.npy");
        assert_near(after_cut, reported(colour, "loss"), 0.02 * after_cut);
        end(&own);
    }
}

RUN_SUITE(TEST(measurements_even_the_spots_and_outlast_a_move),
          TEST(a_spot_fades_out_and_in_while_the_others_stay_even),
          TEST(bad_measurements_and_cancelled_runs_change_nothing),
          TEST(a_camera_corrects_a_picture),
          TEST(a_fit_goes_on_with_a_like_picture_and_starts_again_after_a_cut))
