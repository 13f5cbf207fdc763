/* Pictures in the far field, and views of it, against direct sums. */
#include "far.h"
#include "fits.h"
#include "reading.h"
#include "run/job.h"

/* Behind the lens a spot is 211 um wide in x. The screen is lit out to 32 degrees. */
static const rig LENS = {96, 81, 8e-6, 810e-9, .focal_length = 0.2, .fill = 1, .waist = 2.8e-4},
                 WALL = {96, 96, 0.5e-6, 532e-9, .distance = 2, .fill = 1};

static void write_flat(const char *path, int width, int height) {
    write_noise(path, width, height, 1, 1);
}

typedef struct patch {
    double mean, deviation; /* the second is over the first */
} patch;

/* Of the irradiance at 9 x 9 places that lie on no grid of the hologram's. */
static patch measure(rig bench, array light, double x, double y, double side) {
    double sum = 0, squares = 0;
    for (int i = 0; i < 81; i++) {
        const double place[3] = {x + side * (i % 9 - 4) / 8.3,
                                 y + side * (floor(i / 9.0) - 4) / 8.3},
                     cosine = bench.distance > 0 ? bench.distance / hypot(hypot(place[0], place[1]),
                                                                          bench.distance)
                                                 : 1;
        double value = 0;
        for (int64_t page = 0; page < light.pages; page++)
            value +=
                spot_intensity(
                    bench, (array){light.width, light.height, 1, at(light, page * light.height, 0)},
                    place) *
                pow(cosine, 4);
        sum += value / 81;
        squares += value * value / 81;
    }
    return (patch){sum, sqrt(fmax(squares - sum * sum, 0)) / sum};
}

static array render_levels(int bits) {
    render_to("h.npy");
    return light_of_levels("h.npy", bits);
}

static void a_flat_top_is_flat_between_the_samples(void **state) {
    const array top = new_array(64, 64);
    for (int i = 0; i < 64 * 64; i++)
        top.values[i] = exp(-2 * pow(hypot(i % 64 - 31.5, floor(i / 64.0) - 31.5) / 24, 8));
    write_image("top.npy", top);
    for (int i = 0; i < 2; i++) {
        write_far_scene(
            LENS, "'image': 'top.npy', 'width': '6mm', 'center': ['4mm', '-1mm']",
            format("'optimize': {'method': '%s'}", i ? "gerchberg-saxton" : "gradient"));
        const array light = render_levels(8);
        assert_no_warnings();
        const patch middle = measure(LENS, light, 4e-3, -1e-3, 1.6e-3);
        assert_between(middle.deviation, 0, 0.025);
        assert_between(measure(LENS, light, 6.5e-3, 1.5e-3, 5e-4).mean / middle.mean, 0, 1e-3);
        assert_between(reported(0, "efficiency"), 0.8,
                       0.88); /* the pixels' width takes an eighth */
        assert_between(reported(0, "snr"), 30, 80);
    }
}

static void the_light_asked_for_is_the_light_that_lands(void **state) {
    write_flat("flat.npy", 3, 2);
    rig flat = LENS;
    flat.waist = 0;
    write_far_scene(flat, "'image': 'flat.npy', 'width': '6mm', 'center': ['4mm', '3mm']",
                    "'optimize': {'method': 'gradient', 'light': 0.5}");
    const double spot_area = pow(810e-9 * 0.2 / 8e-6, 2) / (96 * 81),
                 share = measure(flat, render_levels(8), 4e-3, 3e-3, 3e-3).mean * 6e-3 * 4e-3 /
                         spot_area;
    assert_near(share, 0.5, 0.02);
    assert_near(reported(0, "efficiency"), share, 0.02);
    assert_no_warnings();
}

/* Its left half is lit, and its right half is black or free. */
static void nan_and_no_alpha_are_free_and_black_is_not(void **state) {
    WRITE_NUMBERS("black.npy", "<f8", "2, 4", 1, 1, 0, 0, 1, 1, 0, 0);
    WRITE_NUMBERS("nan.npy", "<f8", "2, 4", 1, 1, NAN, NAN, 1, 1, NAN, NAN);
    WRITE_NUMBERS("clear.npy", "<f8", "2, 4, 2", 1, 1, 1, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1, 0, 1, 0);
    static const char *const files[] = {"black.npy", "nan.npy", "clear.npy"};
    double beside[3];
    for (int i = 0; i < 3; i++) {
        write_far_scene(LENS,
                        format("'image': '%s', 'width': '6mm', 'center': [0, '4mm']", files[i]),
                        "'optimize': {'method': 'gradient', 'light': 0.4, 'iterations': 100}");
        const array light = render_levels(8);
        const patch lit = measure(LENS, light, -1.9e-3, 4e-3, 1e-3);
        assert_between(lit.deviation, 0, 0.05);
        beside[i] = measure(LENS, light, 1.5e-3, 4e-3, 1.2e-3).mean / lit.mean;
    }
    assert_between(beside[0], 0, 2e-3);
    assert_between(beside[1], 10 * beside[0], HUGE_VAL);
    assert_near(beside[2], beside[1], 0.2 * beside[1]);
}

/* By sines alone, the picture's far edge would land at 1.33 m, and be a third as bright. */
static void a_wide_picture_on_a_screen_keeps_its_shape_and_its_brightness(void **state) {
    write_flat("flat.npy", 3, 2);
    const char *target = "'image': 'flat.npy', 'width': '0.9m', 'center': ['0.65m', '0.6m']";
    write_far_scene(WALL, target, "'encoding': 'complex', 'subframes': 6");
    const array direct = render();
    assert_no_warnings();
    write_far_scene(WALL, target, "'optimize': {'method': 'gradient', 'iterations': 100}");
    const array fitted = render_levels(8);
    for (int i = 0; i < 2; i++) {
        const array light = i ? fitted : direct;
        const patch inner = measure(WALL, light, 0.33, 0.43, 0.17),
                    outer = measure(WALL, light, 0.97, 0.77, 0.17);
        assert_near(outer.mean / inner.mean, 1, i ? 0.05 : 0.25);
        assert_between(outer.deviation, 0, i ? 0.1 : 0.6);
        if (!i)
            assert_between(measure(WALL, light, 1.22, 0.6, 0.1).mean / inner.mean, 0, 0.05);
    }
}

static void a_near_screen_is_right_round_the_picture_and_warns_beyond_that(void **state) {
    const rig near = {96, 96, 1e-6, 532e-9, .distance = 3e-3, .fill = 1};
    write_flat("flat.npy", 2, 2);
    const char *target = "'image': 'flat.npy', 'width': '0.3mm', 'center': ['0.5mm', '0.5mm']",
               *optimize = "'optimize': {'method': 'gradient', 'iterations': 100}";
    write_far_scene(near, target, optimize);
    const array light = render_levels(8);
    assert_no_warnings();
    rig far = near;
    far.distance = 3;
    write_far_scene(far, "'image': 'flat.npy', 'width': 0.3, 'center': [0.5, 0.5]", optimize);
    assert_near(measure(near, light, 5e-4, 5e-4, 1.5e-4).deviation,
                measure(far, render_levels(8), 0.5, 0.5, 0.15).deviation, 0.005);
    write_far_scene(near, "'image': 'flat.npy', 'width': '0.6mm', 'center': ['0.45mm', '0.45mm']",
                    "'size': 256, 'optimize': {'method': 'gradient', 'iterations': 1}");
    render_to("h.npy");
    assert_contains(warnings, "the screen is so near");
    write_far_scene(near, "'spots': [[2e-4, 2e-4], [7e-4, -7e-4]]", "'size': 256");
    render_to("h.npy");
    assert_no_warnings();
    refocus_to("h.npy", (cgh_view){0}, "v.npy");
    assert_contains(warnings, "dims and blurs the outer spots");
}

static void bits_and_subframes_are_fitted_too(void **state) {
    write_flat("flat.npy", 3, 2);
    write_far_scene(
        LENS, "'image': 'flat.npy', 'width': '4mm', 'center': ['4mm', '3mm']",
        "'encoding': 'binary-phase', 'subframes': 2, 'optimize': {'method': 'gradient'}");
    assert_between(measure(LENS, render_levels(1), 4e-3, 3e-3, 1.5e-3).deviation, 0, 0.06);
    assert_between(reported(0, "efficiency"), 0.2, 0.4);
}

static void divide(cgh_job *job) {
    cgh_setting *setting = &job->plan.setting;
    setting->choice.fold = setting->choice.splits = 2;
    setting->choice.bands = 3;
    assert_true(job->problem.declare(job->problem.context, setting));
}

static void a_direct_picture_is_the_same_in_parts_and_bands(void **state) {
    write_noise("image.npy", 300, 200, 0, 1);
    write_far_scene(LENS, "'image': 'image.npy', 'width': '11mm', 'center': ['-2mm', '4.2mm']",
                    "'encoding': 'complex'");
    const array whole = render();
    assert_between(
        relative_error(render_changed(divide).values, whole.values, whole.width * whole.height), 0,
        1e-6);
}

static void a_picture_beyond_reach_or_on_the_axis_is_named(void **state) {
    write_flat("flat.npy", 3, 2);
    write_far_scene(LENS, "'image': 'flat.npy', 'width': '9mm', 'center': ['6mm', 0]", "");
    assert_contains(refusal(), "found x = 10.5 mm; expected at most 10.125 mm");
    write_far_scene(LENS, "'image': 'flat.npy'", "'encoding': 'binary'");
    render_to("h.npy");
    assert_contains(warnings, "covers the zero order and some of its own twin");
    write_far_scene(LENS, "'image': 'flat.npy'", "'optimize': {'method': 'weighted-gs'}");
    assert_contains(refusal(), "for pictures");
}

/* ---- Views ---- */

/* Samples all over the view, and its brightest one, are what the direct sum gives. */
static void assert_view(rig bench, array light, array view, int64_t page, double dz,
                        bool is_irradiance) {
    const array own = {view.width, view.height, 1, at(view, page * view.height, 0)};
    const int64_t peak = brightest(own);
    for (int i = 0; i < 40; i++) {
        const int64_t sample = i ? random_below(view.width * view.height) : peak;
        double place[3] = {0, 0, dz};
        view_place("v.npy", sample / view.width, sample % view.width, place);
        const double z = bench.distance + dz, range = hypot(hypot(place[0], place[1]), z),
                     thinning = is_irradiance && bench.distance > 0
                                    ? pow(z * bench.distance / (range * range), 2)
                                    : 1;
        assert_near(creal(own.values[sample]), thinning * spot_intensity(bench, light, place),
                    2e-3 * creal(own.values[peak]));
    }
}

static void a_view_is_framed_on_the_spots_and_goes_through_focus(void **state) {
    const rig benches[] = {LENS, WALL};
    for (int i = 0; i < 2; i++) {
        const double unit = i ? 0.1 : 1e-3, dz[] = {0, i ? 0.5 : 0.05};
        write_far_scene(benches[i],
                        format("'spots': [[%g, %g], [%g, %g, %g]]", 2 * unit, -3 * unit, 5 * unit,
                               -4 * unit, dz[1]),
                        "");
        const array light = render_levels(8);
        refocus_to("h.npy", (cgh_view){0}, "v.npy");
        const array views = read_npy("v.npy");
        assert_int_equal(views.pages, 2);
        for (int page = 0; page < 2; page++)
            assert_view(benches[i], light, views, page, dz[page], false);
        double first[2], second[2], last[2];
        view_place("v.npy", 0, 0, first);
        view_place("v.npy", 1, 1, second);
        view_place("v.npy", views.height, views.width, last);
        assert_between(first[0], -2 * unit, 1.5 * unit);
        assert_between(last[1], -2.5 * unit, 2 * unit);
        assert_between(second[0] - first[0], 0,
                       benches[i].wavelength * (i ? 2 : 0.2) / (96 * benches[i].pitch) / 2);
    }
}

static void a_picture_on_a_screen_is_viewed_as_irradiance(void **state) {
    write_flat("flat.npy", 3, 2);
    write_far_scene(WALL, "'image': 'flat.npy', 'width': '0.9m', 'center': ['0.65m', '-0.6m']", "");
    const array light = render_levels(8);
    for (int as_lit = 0; as_lit < 2; as_lit++) {
        refocus_to("h.npy",
                   (cgh_view){.as_lit = as_lit, .distances = (double[]){0.3}, .distance_count = 1},
                   "v.npy");
        assert_view(WALL, light, read_npy("v.npy"), 0, 0.3, true);
    }
    cgh_error error;
    const cgh_view view = {sizeof view, .oversample = 2};
    assert_int_equal(cgh_reconstruct("h.npy", &view, "v.npy", NULL, &error), CGH_INVALID);
    assert_contains(error.message, "far field");
}

static void any_hologram_has_a_far_field(void **state) {
    const rig bench = {50, 37, 8e-6, 633e-9, .focal_length = 0.3, .fill = 1};
    write_noise("foreign.npy", 50, 37, 0, 6);
    const array light = read_npy("foreign.npy");
    for (int i = 0; i < 50 * 37; i++)
        light.values[i] = cexp(CMPLX(0, creal(light.values[i])));
    cgh_view view = {.pitch = {8e-6}, .wavelength = 633e-9, .focal_length = 0.3};
    refocus_to("foreign.npy", view, "v.npy");
    const array whole = read_npy("v.npy");
    assert_view(bench, light, whole, 0, 0, true);
    assert_near(report_number("v.npy.json", "origin.0"), -633e-9 * 0.3 / 16e-6, 1e-4);
    memcpy(view.region, (int64_t[]){30, 70, 20, 11}, sizeof view.region);
    refocus_to("foreign.npy", view, "v.npy");
    assert_view(bench, light, read_npy("v.npy"), 0, 0, true);
    assert_near(creal(*read_npy("v.npy").values), creal(*at(whole, 70, 30)), 1e-7);
}

RUN_SUITE(TEST(a_flat_top_is_flat_between_the_samples),
          TEST(the_light_asked_for_is_the_light_that_lands),
          TEST(nan_and_no_alpha_are_free_and_black_is_not),
          TEST(a_wide_picture_on_a_screen_keeps_its_shape_and_its_brightness),
          TEST(bits_and_subframes_are_fitted_too),
          TEST(a_near_screen_is_right_round_the_picture_and_warns_beyond_that),
          TEST(a_direct_picture_is_the_same_in_parts_and_bands),
          TEST(a_picture_beyond_reach_or_on_the_axis_is_named),
          TEST(a_view_is_framed_on_the_spots_and_goes_through_focus),
          TEST(a_picture_on_a_screen_is_viewed_as_irradiance), TEST(any_hologram_has_a_far_field))
