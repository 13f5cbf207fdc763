/* Propagation against closed forms. */
#include "scenes.h"

static const double WAVELENGTH = 532e-9, PITCH = 8e-6;

static void check_gaussian_beam(double pitch_y) {
    const double waist = 100e-6, distance = 0.1, pitch[2] = {PITCH, pitch_y};
    const array image = new_array(640, 480);
    for (int y = 0; y < 480; y++)
        for (int x = 0; x < 640; x++)
            *at(image, y, x) = exp(-pow(hypot((x - 320) * PITCH, (y - 240) * pitch_y) / waist, 2));
    write_image("image.npy", image);
    write_scene(format("'size': [640, 480], 'pitch': [8e-6, %g]", pitch_y), "'distance': '100mm'");
    const array field = render();
    const double total = total_power(field), rayleigh = M_PI * waist * waist / WAVELENGTH;
    assert_near(total / total_power(image), 1, 1e-5);
    for (int axis = 0; axis < 2; axis++) {
        double mean = 0, variance = 0;
        for (int i = 0; i < 640 * 480; i++) {
            const int offset = axis ? i / 640 - 240 : i % 640 - 320;
            mean += offset * power(field.values[i]) / total;
            variance += offset * offset * power(field.values[i]) / total;
        }
        assert_near(mean, 0, 0.01);
        assert_near(2 * sqrt(variance) * pitch[axis], waist * hypot(1, distance / rayleigh),
                    0.02e-6);
    }
    /* The Gouy phase pins the sign of the propagation. */
    assert_near(carg(*at(field, 240, 320) / turn(distance / WAVELENGTH)),
                -atan(distance / rayleigh), 1e-4);
}

static void a_gaussian_beam_spreads_to_197_micrometres(void **state) {
    check_gaussian_beam(8e-6);
    check_gaussian_beam(4e-6);
}

static double error_from_rayleigh_sommerfeld(array field, double distance) {
    const array expected = new_array(256, 256);
    for (int y = 0; y < 256; y++) {
        for (int x = 0; x < 256; x++) {
            const double range = hypot(distance, PITCH * hypot(x - 128, y - 128));
            *at(expected, y, x) = PITCH * PITCH * distance / CMPLX(0, WAVELENGTH * range * range) *
                                  turn(copysign(range, distance) / WAVELENGTH);
        }
    }
    return relative_error(field.values, expected.values, 256 * 256L);
}

/* The 11% is ringing from the band's hard edge. */
static void a_far_point_needs_the_band_limit(void **state) {
    write_point(256, 256, 128, 128);
    for (int sign = -1; sign <= 1; sign += 2) {
        write_scene("'size': 256", format("'distance': %g", sign * 0.3));
        assert_near(error_from_rayleigh_sommerfeld(render(), sign * 0.3), 0.11, 0.015);
    }
    write_scene("'size': 256, 'band_limit': false", "'distance': 0.3");
    assert_near(error_from_rayleigh_sommerfeld(render(), 0.3), 4.85, 0.1);
}

static double share_at_far_edge(const char *padding) {
    write_scene(format("'padding': '%s'", padding), "'distance': '20mm'");
    const array field = render();
    double edge = 0;
    for (int i = 0; i < 512 * 512; i++)
        edge += i % 512 >= 448 ? power(field.values[i]) : 0;
    return edge / total_power(field);
}

static void padding_keeps_light_from_wrapping_round(void **state) {
    write_point(512, 512, 256, 8);
    assert_near(share_at_far_edge("none"), 0.39, 0.01);
    assert_between(share_at_far_edge("full"), 0, 1e-5);
    assert_between(share_at_far_edge("auto"), 0, 1e-3);
    /* 512 + 84 + 32, up to a multiple of 16 with no prime factor above 7. */
    assert_true(report_number("report.json", "working_size.0") == 640);
}

static void one_degree_is_a_carrier_of_3_81_pixels(void **state) {
    write_point(1, 1, 0, 0);
    write_scene("'size': [33, 32], 'padding': 'none', 'off_axis': {'angle': [1, -1]}",
                "'fit': 'stretch'");
    const array field = render();
    assert_near(cabs(*at(field, 16, 16) - 1), 0, 1e-5);
    assert_near(2 * M_PI / carg(*at(field, 3, 6) / *at(field, 3, 5)), 3.810, 0.001);
    assert_near(2 * M_PI / carg(*at(field, 4, 5) / *at(field, 3, 5)), -3.810, 0.001);
    write_scene("'off_axis': {'angle': [2.5, 0]}", "");
    assert_contains(refusal(), "1.905");
}

static void evanescent_waves_never_grow(void **state) {
    write_point(1, 1, 0, 0);
    for (int sign = -1; sign <= 1; sign += 2) {
        write_scene("'pitch': '0.25um', 'padding': 'none', 'band_limit': false",
                    format("'distance': %g", sign * 20e-6));
        /* A point has a flat spectrum, so the disc of travelling waves holds this share. */
        assert_near(total_power(render()), M_PI * pow(0.25 / 0.532, 2), 1e-3);
    }
}

static void single_precision_keeps_its_phase_over_a_metre(void **state) {
    write_point(1, 1, 0, 0);
    write_scene("'precision': 'double'", "'distance': '1m'");
    const array exact = render();
    write_scene("", "'distance': '1m'");
    const array field = render();
    for (int i = 0; i < 512 * 512; i++)
        assert_near(carg(field.values[i] / exact.values[i]), 0, 1e-3);
}

static void one_job_leaves_nothing_to_the_next(void **state) {
    write_point(5, 5, 1, 3);
    write_scene("'pitch': '3.74um'", "'distance': '20mm'");
    const array alone = render();
    write_scene("", "'distance': '20mm'");
    assert_between(relative_error(render().values, alone.values, 512 * 512L), 0.5, HUGE_VAL);
    write_scene("'pitch': '3.74um'", "'distance': '20mm'");
    assert_between(relative_error(render().values, alone.values, 512 * 512L), 0, 2e-6);
}

RUN_SUITE(TEST(a_gaussian_beam_spreads_to_197_micrometres), TEST(a_far_point_needs_the_band_limit),
          TEST(padding_keeps_light_from_wrapping_round),
          TEST(one_degree_is_a_carrier_of_3_81_pixels), TEST(evanescent_waves_never_grow),
          TEST(single_precision_keeps_its_phase_over_a_metre),
          TEST(one_job_leaves_nothing_to_the_next))
