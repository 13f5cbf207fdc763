/* Fits to several planes, judged against a focal stack that is blurred by direct sums. */
#include "camera.h"
#include "fits.h"
#include "program.h"

enum { WIDTH = 36, HEIGHT = 30, SAMPLES = 4 * FIT_WIDTH * FIT_HEIGHT };
static const double GREEN = 532e-9, IRIS = 0.5;

/* In samples of half the pitch. */
static double blur_radius(double distance) {
    return fabs(distance) * GREEN * IRIS / (8e-6 * 8e-6);
}

static int plane_at(int64_t column, int planes) {
    return (int)(column * planes / WIDTH);
}

/* Upright strips, from 3 mm on the left to 6 mm on the right. */
static wanted_picture write_strips(int planes, const char *method, const char *changes) {
    const array depth = new_array(WIDTH, HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        depth.values[i] = plane_at(i % WIDTH, planes);
    write_image("depth.npy", depth);
    write_fit(
        method, 100,
        format(
            "'iris': 0.5, 'layers': [], 'rgbd': {'image': 'image.npy', 'depth': 'depth.npy', "
            "'depth_values': 'depth', "
            "'near': '3mm', 'far': '6mm', 'layers': %d, 'fit': 'native', 'values': 'amplitude'}%s",
            planes, changes));
    return place_finely(draw_waves("image.npy", WIDTH, HEIGHT, 0.9), FIT_WIDTH, FIT_HEIGHT, 0);
}

static wanted_picture strips_at(wanted_picture sharp, int planes, double focus) {
    wanted_picture seen = sharp;
    seen.intensity = new_array(sharp.intensity.width, sharp.intensity.height);
    for (int plane = planes - 1; plane >= 0; plane--) {
        array maps[3]; /* light, cover, and all that is this far or farther */
        for (int map = 0; map < 3; map++) {
            maps[map] = new_array(sharp.intensity.width, sharp.intensity.height);
            for (int64_t y = sharp.top; y < sharp.top + sharp.height; y++) {
                for (int64_t x = sharp.left; x < sharp.left + sharp.width; x++) {
                    const int own = plane_at((x - sharp.left) / 2, planes);
                    *at(maps[map], y, x) =
                        map == 2 ? own >= plane
                                 : (own == plane) * (map ? 1 : *at(sharp.intensity, y, x));
                }
            }
            maps[map] = blurred(maps[map], blur_radius(3e-3 + 3e-3 * plane / (planes - 1) - focus));
        }
        for (int i = 0; i < SAMPLES; i++) {
            const double whole = fmax(creal(maps[2].values[i]), 1e-3);
            seen.intensity.values[i] =
                seen.intensity.values[i] * fmax(1 - creal(maps[1].values[i]) / whole, 0) +
                maps[0].values[i] / whole;
        }
    }
    return seen;
}

static double strips_psnr(array levels, camera own, wanted_picture sharp, int planes,
                          double focus) {
    return judge(photograph(own, light_of(levels, own.subframes, 8), focus),
                 strips_at(sharp, planes, focus))
        .psnr;
}

static void a_depth_map_beats_double_phase_at_every_focus(void **state) {
    const camera own = {GREEN, IRIS, 1};
    const wanted_picture sharp =
        write_strips(4, "", ", 'optimize': null, 'encoding': 'double-phase'");
    const array plain = render();
    for (int descends = 0; descends < 2; descends++) {
        write_strips(4, descends ? "gradient" : "gerchberg-saxton", "");
        const array levels = render();
        for (int i = 0; i < 4; i++) {
            const double focus = reported(0, format("focuses.%d.distance", i)),
                         found = strips_psnr(levels, own, sharp, 4, focus);
            assert_near(focus, 3e-3 + i * 1e-3, 1e-12);
            assert_near(reported(0, format("focuses.%d.psnr", i)), found, 0.5);
            assert_between(found, strips_psnr(plain, own, sharp, 4, focus), 70);
        }
    }
}

static void subframes_blur_like_a_camera_through_a_pupil_that_is_off(void **state) {
    const wanted_picture sharp = write_strips(4, "gradient", "");
    const array single = render();
    write_strips(4, "gradient", ", 'subframes': 4");
    const array levels = render();
    for (int i = 0; i < 2; i++) {
        const double focus = i ? 5.5e-3 : 3e-3,
                     alone = strips_psnr(single, (camera){GREEN, IRIS, 1}, sharp, 4, focus);
        assert_between(strips_psnr(levels, (camera){GREEN, IRIS, 4}, sharp, 4, focus), alone + 2,
                       70);
        for (int wider = 0; wider < 2; wider++)
            assert_between(strips_psnr(levels, (camera){GREEN, IRIS * (wider ? 1.1 : 0.9), 4},
                                       sharp, 4, focus),
                           alone - 1, 70);
    }
}

/* A small layer lies over part of a large one. */
static void layers_add_or_hide_as_ordinary_light_does(void **state) {
    const wanted_picture back = place_finely(draw_waves("a.npy", WIDTH, HEIGHT, 0.3), FIT_WIDTH,
                                             FIT_HEIGHT, 0),
                         front = place_finely(draw_waves("b.npy", 10, 12, -0.5), FIT_WIDTH,
                                              FIT_HEIGHT, 3);
    const array cover = new_array(front.intensity.width, front.intensity.height);
    for (int i = 0; i < SAMPLES; i++)
        cover.values[i] = front.intensity.values[i] != 0;
    for (int occludes = 0; occludes < 2; occludes++) {
        write_fit("gradient", 100,
                  format("'iris': 0.5, 'subframes': 3, 'occlusion': '%s', 'layers': [%s, %s]",
                         occludes ? "silhouette" : "none", native_layer("a.npy", 5e-3, 0),
                         native_layer("b.npy", 4e-3, 3)));
        const array seen = photograph((camera){GREEN, IRIS, 3}, light_of(render(), 3, 8), 5e-3),
                    light = blurred(front.intensity, blur_radius(1e-3)),
                    shadow = blurred(cover, blur_radius(1e-3));
        wanted_picture both = back;
        both.intensity = new_array(seen.width, seen.height);
        for (int i = 0; i < SAMPLES; i++)
            both.intensity.values[i] =
                back.intensity.values[i] * (1 - occludes * shadow.values[i]) + light.values[i];
        assert_between(judge(seen, both).psnr, 33, 70);
        assert_near(reported(0, "focuses.1.psnr"), judge(seen, both).psnr, 1);
    }
}

/* With 400 planes over many depths of focus, each iteration takes one group of the focuses. */
static void many_planes_cost_no_more_for_each_iteration(void **state) {
    double transforms[2];
    for (int i = 0; i < 2; i++) {
        write_strips(2, "gradient", "");
        write_fit(
            "gradient", 24 * (1 + i),
            "'iris': 0.5, 'subframes': 2, 'layers': [], 'rgbd': {'image': 'image.npy', 'depth': "
            "'depth.npy', 'depth_values': 'depth', "
            "'near': '3mm', 'far': '25mm', 'layers': 400, 'fit': 'native', 'values': 'amplitude'}");
        render();
        transforms[i] = report_number("report.json", "fft_count");
    }
    assert_between((transforms[1] - transforms[0]) / 24, 2 * 2 * (1 + 6), 2 * 2 * (1 + 8));
    for (int focus = 0; focus < 25; focus++)
        assert_between(reported(0, format("focuses.%d.psnr", focus)), 20, 70);
}

RUN_SUITE(TEST(a_depth_map_beats_double_phase_at_every_focus),
          TEST(subframes_blur_like_a_camera_through_a_pupil_that_is_off),
          TEST(layers_add_or_hide_as_ordinary_light_does),
          TEST(many_planes_cost_no_more_for_each_iteration))
