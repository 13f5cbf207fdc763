/* Encodings, colour, reference waves and modulators, and their reconstruction. */
#include <png.h>
#include <unistd.h>

#include "model.h"
#include "scenes.h"

enum { WIDTH = 64, HEIGHT = 48, PIXELS = WIDTH * HEIGHT };
static const char DIFFUSE[] = "'fit': 'stretch', 'phase': 'random', 'distance': '2mm'";

static array render_with(const char *keys) {
    write_point(1, 1, 0, 0);
    write_scene(format("'size': [64, 48], 'padding': 'none', %s", keys), DIFFUSE);
    return render();
}

static double greatest(array field) {
    return cabs(field.values[brightest(field)]);
}

static void double_phase_is_two_phases_about_the_field(void **state) {
    const array field =
        render_with("'off_axis': {'angle': [0.3, 0], 'bandwidth': 0.5}, 'precision': 'double'");
    const double cycles = 8e-6 * sin(0.3 * M_PI / 180) / 532e-9;
    for (int round = 0; round < 4; round++) {
        const double scale = round / 2 ? 1.5 : greatest(field);
        const array levels =
            render_with(format("'off_axis': {'angle': [0.3, 0]}, 'encoding': 'double-phase', "
                               "'precision': '%s', 'scale': %s",
                               round % 2 ? "double" : "single", round / 2 ? "1.5" : "null"));
        assert_near(report_number("hologram.npy.json", "scale"), scale, 1e-5);
        for (int i = 0; i < PIXELS; i++) {
            const double apart =
                acos(fmin(cabs(field.values[i]) / scale, 1)) * ((i / WIDTH + i) % 2 ? -1 : 1);
            assert_near(
                remainder(creal(levels.values[i]) -
                              128 / M_PI *
                                  (carg(field.values[i] +
                                        0.01 * scale * turn(cycles * (i % WIDTH - 0.5 * WIDTH))) +
                                   apart),
                          256),
                0, 0.56);
        }
    }
}

static void real_encodings_keep_one_sideband(void **state) {
    static const double angles[][2] = {{0, 0}, {0, 0.9}, {0.2, -0.9}, {-1.1, 0.4}, {1.1, 0.4}};
    const array source = new_array(WIDTH, HEIGHT);
    for (int i = 0; i < PIXELS; i++)
        source.values[i] = turn(model_random_turns(0, 0, i / WIDTH, i % WIDTH));
    for (int round = 0; round < COUNT(angles); round++) {
        const double *angle = angles[round];
        const model optics = {
            {WIDTH, HEIGHT},      {WIDTH, HEIGHT}, {8e-6, 8e-6}, 532e-9,
            {angle[0], angle[1]}, {1, 1},          true,         .one_sideband = true};
        const array field = model_hologram(&optics, &source, (double[]){0.002}, 1);
        const char *keys = format("'off_axis': {'angle': [%g, %g]}, 'invert': %s", angle[0],
                                  angle[1], round % 2 ? "true" : "false");
        const array grey = render_with(format("%s, 'encoding': 'amplitude', 'bits': 10", keys));
        const array binary = render_with(
            format("%s, 'encoding': '%s'", keys, round < 3 ? "binary" : "binary-phase"));
        const double sign = round % 2 ? -1 : 1, scale = greatest(field);
        for (int i = 0; i < PIXELS; i++) {
            const double part = sign * creal(field.values[i]);
            assert_near(creal(grey.values[i]), 1023 * (1 + part / scale) / 2, 0.51);
            assert_true(fabs(part) < 1e-5 || creal(binary.values[i]) == (part > 0));
        }
    }
}

static void error_diffusion_uses_floyd_and_steinbergs_weights(void **state) {
    const array field = render_with("'precision': 'double'"),
                errors = new_array(WIDTH + 2, HEIGHT + 1);
    const array levels = render_with(
        "'precision': 'double', 'encoding': 'phase', 'bits': 2, 'dither': 'error-diffusion'");
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const double wanted = 2 / M_PI * carg(*at(field, y, x)) + creal(*at(errors, y, x + 1));
            const double missed = remainder(wanted - creal(*at(levels, y, x)), 4);
            assert_near(missed, 0, 0.5 + 1e-9);
            *at(errors, y, x + 2) += missed * 7 / 16;
            for (int i = 0; i < 3; i++)
                *at(errors, y + 1, x + i) += missed * (int[]){3, 5, 1}[i] / 16;
        }
    }
}

static array write_blob(double glint, double pedestal) {
    const array image = new_array(128, 128);
    for (int y = 0; y < 128; y++)
        for (int x = 0; x < 128; x++)
            *at(image, y, x) = pedestal + 0.5 * exp(-pow(hypot(x - 54, (y - 70) * 1.4) / 22, 2)) +
                               glint * exp(-pow(hypot(x - 100, y - 25) / 4, 2));
    write_image("image.npy", image);
    return image;
}

/* The error of the refocused field from the image, with no scale fitted. */
static double round_trip_error(const char *keys, const char *file, double aperture) {
    /* In the dark, double phase gives up the phase for a clean black. */
    const array image = write_blob(0, strstr(keys, "double-phase") ? 0.1 : 0);
    write_scene(format("'size': 128, %s", keys), "'distance': '4mm'");
    render_to(file);
    return relative_error(
        refocus_at(file, (cgh_view){.field = 1, .aperture = aperture}, 0.004).values, image.values,
        128 * 128L);
}

static void every_encoding_refocuses_from_its_file_alone(void **state) {
    static const char *const files[] = {"h.tif", "h.png", "h.bmp", "h.npy"};
    for (int i = 0; i < COUNT(files); i++) {
        /* With padding, the chequerboard's cut edge would leak into the band. */
        assert_between(
            round_trip_error("'encoding': 'double-phase', 'padding': 'none'", files[i], 0), 0,
            0.04);
        assert_between(
            round_trip_error(
                "'encoding': 'amplitude', 'invert': true, 'off_axis': {'angle': [0, -0.9]}",
                files[i], 0),
            0, 0.04);
        assert_between(
            round_trip_error(
                "'encoding': 'amplitude', 'reference': {'position': ['1.5mm', 0, '-0.1m']}",
                files[i], 0),
            0, 0.04);
        /* Error diffusion moves the noise of one bit away from a low carrier. */
        const char *one_bit = "'off_axis': {'angle': [0.3, 0.4]}, 'scale': 0.55";
        assert_between(round_trip_error(format("%s, 'encoding': 'amplitude', 'bits': 1", one_bit),
                                        files[i], 0.08),
                       1, 10);
        assert_between(round_trip_error(
                           format("%s, 'encoding': 'binary', 'dither': 'error-diffusion'", one_bit),
                           files[i], 0.08),
                       0, 0.35);
    }
}

static void a_fixed_scale_keeps_frames_equally_bright(void **state) {
    double shown[2];
    for (int glint = 0; glint < 2; glint++) {
        write_blob(glint, 0);
        write_scene("'size': 128, 'encoding': 'double-phase', 'scale': 1.2",
                    "'phase': null, 'distance': '2mm'");
        render();
        unlink("hologram.npy.json"); /* the bench knows no scale */
        const cgh_view view = {.encoding = "double-phase", .pitch = {8e-6}, .wavelength = 532e-9};
        shown[glint] = creal(*at(refocus_at("hologram.npy", view, 0.002), 70, 54));
    }
    assert_near(shown[0], pow(0.5 / 1.2, 2), 0.01);
    assert_near(shown[1] / shown[0], 1, 0.01);
}

static void colours_keep_their_power_in_every_format(void **state) {
    static const char *const files[] = {"h.tif", "h.png", "h.bmp", "h.npy"};
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = 1, .height = 1, .format = PNG_FORMAT_RGB};
    assert_true(
        png_image_write_to_file(&image, "pink.png", 0, (png_byte[]){255, 128, 64}, 0, NULL));
    write_scene(
        "'size': [150, 128], 'encoding': 'phase', 'wavelength': ['638nm', '520nm', '450nm']",
        "'image': 'pink.png', 'values': null, 'fit': 'contain', 'width': '0.5mm', 'phase': "
        "'random', 'distance': '3mm'");
    array first = {0};
    for (int i = 0; i < COUNT(files); i++) {
        render_to(files[i]);
        const array fields = refocus_at(files[i], (cgh_view){.field = 1}, 0.003);
        assert_int_equal(fields.pages, 3);
        double powers[3];
        for (int colour = 0; colour < 3; colour++)
            powers[colour] = total_power((array){150, 128, 1, at(fields, 128L * colour, 0)});
        assert_near(powers[1] / powers[0], 0.216, 0.01);
        assert_near(powers[2] / powers[0], 0.0513, 0.003);
        first = i ? first : fields;
        assert_between(relative_error(fields.values, first.values, 3L * 150 * 128), 0, 0.01);
    }
    assert_true(read_tiff("h.tif").pages == 3 && read_npy("h.npy").pages == 3);
    const uint8_t *bmp = (uint8_t *)read_bytes("h.bmp", NULL); /* blue first, from the last row */
    assert_near(remainder(bmp[54] - creal(*at(read_npy("h.npy"), 3 * 128 - 1, 0)), 256), 0, 1);
}

static void each_colour_is_the_hologram_of_its_wavelength(void **state) {
    write_blob(1, 0);
    const char *keys = "'size': 128, 'padding': 'full', 'off_axis': {'angle': [1, 0]}";
    write_scene(format("%s, 'wavelength': ['638nm', '520nm', '450nm']", keys),
                "'distance': '30mm'");
    const array colours = render();
    write_scene(format("%s, 'wavelength': '450nm'", keys), "'distance': '30mm'");
    assert_between(relative_error(at(colours, 256, 0), render().values, 128 * 128L), 0, 3e-6);
    const array phases = render_with("'wavelength': ['532nm', '532nm', '532nm']");
    assert_between(relative_error(phases.values, at(phases, HEIGHT, 0), PIXELS), 1.3, 1.5);
}

static void the_reference_is_a_spherical_wave_that_must_not_alias(void **state) {
    write_point(1, 1, 0, 0);
    for (int sign = -1; sign <= 1; sign += 2) {
        write_scene(format("'size': [64, 48], 'padding': 'none', 'reference': {'position': ['1mm', "
                           "'-2mm', %g]}",
                           sign * 0.2),
                    "'fit': 'stretch'");
        const array field = render();
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                assert_near(
                    cabs(*at(field, y, x) -
                         turn(-sign *
                              hypot(hypot((x - 32) * 8e-6 - 1e-3, (y - 24) * 8e-6 + 2e-3), 0.2) /
                              532e-9)),
                    0, 1e-5);
    }
    write_scene("'size': 100000, 'pitch': '1um', 'reference': {'position': [0, '-60mm', '300mm']}",
                "");
    assert_contains(refusal(), "0.647 cycles a pixel");
    assert_contains(refusal(), "399 mm");
}

static int level_for(double turns, const char *slm) {
    write_point(1, 1, 0, 0);
    write_scene(format("'size': 1, 'padding': 'none', 'encoding': 'phase', 'slm': {%s}", slm),
                format("'distance': %.17g", turns * 532e-9));
    return (int)creal(*render().values);
}

static void a_modulator_maps_phase_to_its_own_levels(void **state) {
    write_npy("hundred.npy", "{'descr': '|u1', 'fortran_order': False, 'shape': (1, 1), }", "\x64",
              1);
    assert_int_equal(level_for(0.5, "'phase_range': 2.9"), 88);
    assert_int_equal(level_for(200 / 256.0, "'phase_range': 2.9, 'correction': 'hundred.npy'"), 30);
    assert_int_equal(level_for(0.95, "'phase_range': 1.5"), 0);
    assert_int_equal(level_for(0.8, "'phase_range': 1.5"), 255);
    assert_int_equal(level_for(0.25, "'conjugate': true, 'correction': 'hundred.npy'"), 36);
    static const char *const tables[] = {
        "7\n20\n90\n200\n", "index,level\r\n1,7\r\n2,20\r\n3,90\r\n4,200",
        "0\t7\n1\t20\n2\t90\n3\t200\n", "level,index,note\n7,0,checked\n20,1\n90,2\n200,3\n"};
    for (int i = 0; i < COUNT(tables); i++) {
        write_text("lut.txt", tables[i]);
        assert_int_equal(level_for(0.55, "'lut': 'lut.txt'"), 90);
        assert_int_equal(level_for(0.9, "'lut': 'lut.txt'"), 7);
    }
    write_text("lut.txt", "#N/A\n7\n8\n");
    assert_contains(refusal(), "line 1, column 1");
    write_text("lut.txt", "7\n256\n");
    assert_contains(refusal(), "slm.lut: lut.txt: line 2, column 1: found \"256\"");
    write_text("lut.txt", "0 7\n2 8\n");
    assert_contains(refusal(), "line 2");
    write_scene("'encoding': 'phase', 'slm': {'correction': 'hundred.npy'}", "");
    assert_contains(
        refusal(),
        "slm.correction: hundred.npy: found 1 x 1 pixels; expected the hologram's 512 x 512");
}

static void a_modulator_is_undone_without_its_files(void **state) {
    const array plain = render_with("'encoding': 'phase'");
    const array expected = refocus_at("hologram.npy", (cgh_view){.field = 1}, 0.002),
                correction = new_array(WIDTH, HEIGHT);
    for (int i = 0; i < PIXELS; i++)
        correction.values[i] = (double)random_below(256) * M_PI / 128;
    const char *table = "";
    for (int step = 0; step < 256; step++)
        table = format("%s%d\n", table, 255 - step);
    static const char *const flips[] = {"x", "y", "xy"};
    for (int flip = 1; flip <= 3; flip++) {
        write_image("correction.npy", correction);
        write_text("lut.txt", table);
        render_with(format("'encoding': 'phase', 'slm': {'flip': '%s', 'conjugate': true, 'lut': "
                           "'lut.txt', 'correction': 'correction.npy'}",
                           flips[flip - 1]));
        render_to("h.png");
        const array levels = read_png("h.png");
        for (int i = 0; i < PIXELS; i++) {
            const double level = creal(*at(plain, flip & 2 ? HEIGHT - 1 - i / WIDTH : i / WIDTH,
                                           flip & 1 ? WIDTH - 1 - i % WIDTH : i % WIDTH));
            assert_near(remainder(255 - creal(levels.values[i]) + level -
                                      creal(correction.values[i]) * 128 / M_PI,
                                  256),
                        0, 1.01);
        }
        unlink("correction.npy");
        unlink("lut.txt");
        assert_between(relative_error(refocus_at("h.png", (cgh_view){.field = 1}, 0.002).values,
                                      expected.values, PIXELS),
                       0, 2e-3);
    }
}

static void viewpoints_show_parallax_and_as_lit_shows_the_twin(void **state) {
    write_scene("'size': 256, 'layers': [], 'points': {'position': [0, 0, '20mm']}", "");
    render_to("h.tif");
    /* Light that leaves at one degree is 175 um, or 22 pixels, to that side after 10 mm. */
    const int64_t seen = brightest(
        refocus_at("h.tif", (cgh_view){.viewpoint = (double[]){1, -1}, .aperture = 0.1}, 0.01));
    assert_in_range(seen % 256, 148, 152);
    assert_in_range(seen / 256, 104, 108);

    write_scene("'size': 256, 'layers': [], 'points': {'position': [0, 0, '-20mm']}, 'encoding': "
                "'binary', 'off_axis': {'angle': [1, 0]}",
                "");
    render_to("h.tif");
    assert_int_equal(brightest(refocus_at("h.tif", (cgh_view){0}, -0.02)), 128 * 256 + 128);
    assert_int_equal(brightest(refocus_at("h.tif", (cgh_view){.as_lit = 1}, -0.02)),
                     128 * 256 + 128 + 44);
    assert_int_equal(brightest(refocus_at("h.tif", (cgh_view){.as_lit = 1}, 0.02)),
                     128 * 256 + 128 + 44);
}

static void each_warning_gives_a_number_that_silences_it(void **state) {
    static const char *const cases[][5] = {
        {"", "'distance': '40mm', 'width': '4mm'", "even within 0.717 mm", "",
         "'distance': '40mm', 'width': '1.43mm'"},
        {"", "'distance': '40mm', 'width': '4mm'", "beyond 122 mm", "",
         "'distance': '122mm', 'width': '4mm'"},
        {"'size': 256, 'encoding': 'binary'", "'distance': '20mm', 'width': '1mm'",
         "more than 0.448\u00B0 in y",
         "'size': 256, 'encoding': 'binary', 'off_axis': {'angle': [0, 0.45]}",
         "'distance': '20mm', 'width': '1mm'"},
        {"'reference': {'position': [0, 0, 0.2]}", "'width': '1mm'", "bandwidth to 0.692",
         "'reference': {'position': [0, 0, 0.2]}, 'off_axis': {'bandwidth': 0.692}",
         "'width': '1mm'"},
        {"'band_limit': false, 'padding': 'none'", "'distance': '0.2m'", "beyond 61.6 mm",
         "'band_limit': false, 'padding': 'none'", "'distance': '6mm'"}};
    write_point(1, 1, 0, 0);
    for (int i = 0; i < COUNT(cases); i++) {
        write_scene(cases[i][0], format("'fit': 'contain', 'phase': 'random', %s", cases[i][1]));
        render_to("h.tif");
        assert_contains(warnings, cases[i][2]);
        write_scene(cases[i][3], format("'fit': 'contain', 'phase': 'random', %s", cases[i][4]));
        render_to("h.tif");
        assert_string_equal(warnings, "");
    }
    write_scene("'encoding': 'amplitude'", "");
    render_to("h.tif");
    assert_contains(warnings, "no carrier and no random phase");
    write_scene("'points': [{'position': ['5mm', 0, '10mm']}, {'position': [0, 0, '10mm']}]", "");
    render_to("h.tif");
    assert_contains(warnings, "1 of 2 lie so far to the side");
    assert_contains(warnings, "from 88.7 mm");
}

RUN_SUITE(TEST(double_phase_is_two_phases_about_the_field), TEST(real_encodings_keep_one_sideband),
          TEST(error_diffusion_uses_floyd_and_steinbergs_weights),
          TEST(every_encoding_refocuses_from_its_file_alone),
          TEST(a_fixed_scale_keeps_frames_equally_bright),
          TEST(colours_keep_their_power_in_every_format),
          TEST(each_colour_is_the_hologram_of_its_wavelength),
          TEST(the_reference_is_a_spherical_wave_that_must_not_alias),
          TEST(a_modulator_maps_phase_to_its_own_levels),
          TEST(a_modulator_is_undone_without_its_files),
          TEST(viewpoints_show_parallax_and_as_lit_shows_the_twin),
          TEST(each_warning_gives_a_number_that_silences_it))
