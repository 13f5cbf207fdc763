/* Views by eye, against a direct Rayleigh-Sommerfeld sum through a lens, and against rays. */
#include "lent.h"
#include "solids.h"

static const double GREEN = 532e-9;

/* Views, and where their samples lie. */
typedef struct sight {
    array values;
    double origin[2], pitch[2];
} sight;

static sight seen_with(cgh_view view, cgh_options options) {
    view.struct_size = sizeof view;
    assert_ok(cgh_reconstruct("h.npy", &view, "view.npy", &options, &last_error));
    sight found = {.values = read_npy("view.npy")};
    for (int axis = 0; axis < 2; axis++) {
        found.origin[axis] = report_number("view.npy.json", format("origin.%d", axis));
        found.pitch[axis] = report_number("view.npy.json", format("pitch.%d", axis));
    }
    return found;
}

static sight seen(cgh_view view) {
    return seen_with(view, test_options());
}

static cgh_view eye_at(const double *eye, double pupil, const double *distance) {
    return (cgh_view){
        .distances = distance, .distance_count = 1, .eyes = eye, .eye_count = 1, .pupil = pupil};
}

static array page_of(array pages, int64_t page) {
    return (array){pages.width, pages.height, 1, at(pages, page * pages.height, 0)};
}

static double length_of(double x, double y, double z) {
    return sqrt(x * x + y * y + z * z);
}

static double sinc(double x) {
    return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x);
}

/* ---- The direct sum ---- */

typedef struct bench {
    const char *encoding;
    int64_t size[2];
    double pitch[2], lamp[3], eye[3], pupil, distance;
    int rings; /* of points in the pupil */
    double spectrum;
    bool is_colour;
} bench;

static const double COLOURS[] = {638e-9, 520e-9, 450e-9};

static double complex field_at(const bench *own, array plate, double wavelength,
                               const double place[3]) {
    double complex sum = 0;
    for (int64_t i = 0; i < plate.width * plate.height; i++) {
        const int64_t column = i % plate.width - plate.width / 2,
                      row = i / plate.width - plate.height / 2;
        const double pixel[2] = {(double)column * own->pitch[0], (double)row * own->pitch[1]},
                     range = length_of(place[0] - pixel[0], place[1] - pixel[1], place[2]),
                     lit = copysign(
                         length_of(pixel[0] - own->lamp[0], pixel[1] - own->lamp[1], own->lamp[2]),
                         own->lamp[2]);
        /* The integral over the pixel's area. */
        double area = place[2] / (wavelength * range * range);
        for (int axis = 0; axis < 2; axis++)
            area *= own->pitch[axis] *
                    sinc(own->pitch[axis] / wavelength *
                         ((place[axis] - pixel[axis]) / range -
                          (own->lamp[2] != 0 ? (pixel[axis] - own->lamp[axis]) / lit : 0)));
        sum += plate.values[i] * area * turn((range + (own->lamp[2] != 0 ? lit : 0)) / wavelength);
    }
    return sum;
}

/* A perfect lens faces the ray through (x, y), and is focused where that meets the plane. */
static double through_lens(const bench *own, array plate, double wavelength, double x, double y) {
    const double *eye = own->eye, ray[3] = {eye[0] - x, eye[1] - y, eye[2]},
                 range = length_of(ray[0], ray[1], ray[2]), flat = hypot(ray[0], ray[2]),
                 focus = range * (1 + own->distance / eye[2]);
    const double right[3] = {ray[2] / flat, 0, -ray[0] / flat},
                 down[3] = {-ray[0] * ray[1] / flat / range, flat / range,
                            -ray[2] * ray[1] / flat / range};
    double complex sum = 0;
    double weights = 0;
    /* Fejer's rule in the radius squared, and equal steps round each ring. */
    for (int ring = 0; ring < own->rings; ring++) {
        const double angle = M_PI * (ring + 0.5) / own->rings,
                     radius = own->pupil / 2 * sin(angle / 2);
        const int count = 6 + (int)(3 * own->rings * sin(angle / 2));
        double weight = 1;
        for (int j = 1; j <= own->rings / 2; j++)
            weight -= 2 * cos(2 * j * angle) / (4 * j * j - 1);
        weights += weight;
        for (int step = 0; step < count; step++) {
            const double complex offset = radius * turn((double)step / count);
            double place[3];
            for (int i = 0; i < 3; i++)
                place[i] = eye[i] + creal(offset) * right[i] + cimag(offset) * down[i];
            sum += weight / count * field_at(own, plate, wavelength, place) *
                   turn(-hypot(focus, radius) / wavelength);
        }
    }
    return power(sum / weights) * M_PI * pow(own->pupil / 2, 2) / (own->pitch[0] * own->pitch[1]);
}

/* A level is a fixed delay. */
static array plate_of(const bench *own, array levels, double stretch) {
    const array plate = new_array(levels.width, levels.height);
    for (int64_t i = 0; i < levels.width * levels.height; i++) {
        const double level = creal(levels.values[i]);
        plate.values[i] = strcmp(own->encoding, "binary") == 0  ? level
                          : strcmp(own->encoding, "phase") == 0 ? turn(stretch * level / 256)
                                                                : turn(stretch * level / 2);
    }
    return plate;
}

static double directly(const bench *own, array levels, int colour, double x, double y) {
    const double first = own->is_colour ? COLOURS[0] : GREEN,
                 middle = own->is_colour ? COLOURS[colour] : GREEN;
    const int reach = own->spectrum > 0 ? 4 : 0;
    double sum = 0, weights = 0;
    for (int i = -reach; i <= reach; i++) {
        const double wavelength = middle + 0.3 * i * own->spectrum,
                     weight = exp(-4 * M_LN2 * pow(0.3 * i, 2));
        sum += weight * pow(first / wavelength, 2) *
               through_lens(own, plate_of(own, levels, middle / wavelength), wavelength, x, y);
        weights += weight;
    }
    return sum / weights *
           (own->is_colour ? report_number("h.npy.json", format("power.%d", colour)) : 1);
}

static void check_bench(bench own, double tolerance) {
    enum { SAMPLES = 6 };
    write_noise("image.npy", own.size[0], own.size[1], 0, 1);
    write_scene(format("'size': [%d, %d], 'pitch': [%g, %g], 'encoding': '%s'%s%s",
                       (int)own.size[0], (int)own.size[1], own.pitch[0], own.pitch[1], own.encoding,
                       own.lamp[2] == 0 ? ""
                                        : format(", 'reference': {'position': [%g, %g, %g]}",
                                                 own.lamp[0], own.lamp[1], own.lamp[2]),
                       own.is_colour ? ", 'wavelength': [638e-9, 520e-9, 450e-9]" : ""),
                "'phase': 'random'");
    render_to("h.npy");
    cgh_view view = eye_at(own.eye, own.pupil, &own.distance);
    view.spectrum = own.spectrum;
    const sight found = seen(view);
    const array levels = read_npy("h.npy");
    double complex ours[SAMPLES], theirs[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        const int colour = own.is_colour ? i % 3 : 0;
        const int64_t row = random_below(found.values.height),
                      column = random_below(found.values.width);
        ours[i] = *at(page_of(found.values, colour), row, column);
        theirs[i] = directly(&own, page_of(levels, colour), colour,
                             found.origin[0] + (double)column * found.pitch[0],
                             found.origin[1] + (double)row * found.pitch[1]);
    }
    assert_between(relative_error(ours, theirs, SAMPLES), 0, tolerance);
}

/* These pupils are only 50 to 200 pixels wide, so the light across one is less even than the view
 * takes it to be. That is most of the error. */
static void views_match_a_direct_sum_through_a_lens(void **state) {
    check_bench(
        (bench){"phase", {24, 18}, {1e-6, 1.2e-6}, {0}, {0, 0, 1e-3}, 1e-4, .distance = 1e-4, 20},
        0.02);
    /* From 25 degrees, and focused in front. */
    check_bench(
        (bench){
            "phase", {25, 18}, {5e-7, 5e-7}, {0}, {4e-4, -2e-4, 1e-3}, 1e-4, .distance = -3e-5, 14},
        0.04);
    check_bench((bench){"binary",
                        {24, 18},
                        {1e-6, 1e-6},
                        {5e-5, -1e-4, 1e-3},
                        {2e-4, 2e-4, 1.5e-3},
                        1e-4,
                        .distance = 1e-4,
                        16},
                0.04);
}

static void higher_orders_have_the_pixels_envelope(void **state) {
    check_bench((bench){"phase",
                        {16, 12},
                        {8e-6, 8e-6},
                        {0},
                        {6e-3, -1.5e-3, 0.06},
                        1.5e-3,
                        .distance = 2e-3,
                        20},
                0.03);
    /* This pupil holds several orders at once. */
    check_bench(
        (bench){"phase", {5, 4}, {8e-6, 8e-6}, {0}, {2e-4, 0, 0.02}, 3e-3, .distance = 1e-4, 36},
        0.03);
}

static void colours_and_leds_match_the_direct_sum(void **state) {
    bench own = {"phase",          {10, 8}, {2e-6, 2e-6},     {0}, {3e-4, 1e-4, 3e-3}, 2e-4,
                 .distance = 1e-4, 10,      .is_colour = true};
    check_bench(own, 0.03);
    own.is_colour = false;
    own.spectrum = 1e-7;
    for (int i = 0; i < 3; i++) {
        own.encoding = (const char *[]){"phase", "binary", "binary-phase"}[i];
        check_bench(own, 0.03);
    }
}

/* ---- Rays ---- */

/* Where the brightest sample is, in metres. */
static double complex brightest_place(sight found, int page) {
    const int64_t index = brightest(page_of(found.values, page)), row = index / found.values.width;
    return CMPLX(found.origin[0] + (double)(index % found.values.width) * found.pitch[0],
                 found.origin[1] + (double)row * found.pitch[1]);
}

/* Where the line from a point to an eye crosses the plate. */
static double complex crossing(const double point[3], const double eye[3]) {
    return (CMPLX(point[0], point[1]) * eye[2] + CMPLX(eye[0], eye[1]) * point[2]) /
           (eye[2] + point[2]);
}

/* A sixtieth of a 60 mm plate at 300 mm, with a pupil that gives the same turns of defocus. A point
 * reaches its full peak only if the focus, the pupil and the envelope are right for its own ray. */
static void points_are_sharp_and_in_place_across_a_wide_view(void **state) {
    const double eyes[] = {2.1e-3, 3e-4, 5e-3, -2.1e-3, 3e-4, 5e-3}, depth = 7e-4, pupil = 5e-4,
                 pitch = 5e-7;
    const int64_t samples[][2] = {{40, 30}, {250, 90}, {470, 50}};
    const char *points = "";
    for (int i = 0; i < 6; i++) {
        const double *eye = eyes + (i < 3 ? 0 : 3);
        const double x = ((double)samples[i % 3][0] * 4 + 1.5 - 1024) * pitch,
                     y = ((double)samples[i % 3][1] * 4 + 1.5 - 256) * pitch;
        points =
            format("%s%s{'position': [%.12g, %.12g, %g]}", points, i ? ", " : "",
                   x - (eye[0] - x) * depth / eye[2], y - (eye[1] - y) * depth / eye[2], depth);
    }
    write_scene(
        format("'size': [2048, 512], 'pitch': %g, 'layers': [], 'points': [%s]", pitch, points),
        "");
    render_to("h.npy");
    const sight found = seen((cgh_view){.eyes = eyes, .eye_count = 2, .pupil = pupil});
    assert_true(found.values.width == 512 && found.values.height == 128 && found.values.pages == 2);
    for (int i = 0; i < 6; i++) {
        const double *eye = eyes + (i < 3 ? 0 : 3);
        const int64_t *sample = samples[i % 3];
        const double x = eye[0] - found.origin[0] - (double)sample[0] * found.pitch[0],
                     y = eye[1] - found.origin[1] - (double)sample[1] * found.pitch[1],
                     range = length_of(x, y, eye[2]), ratio = pitch / GREEN / range;
        const double amplitude =
            ratio * eye[2] / (range * (1 + depth / eye[2])) * sinc(ratio * x) * sinc(ratio * y);
        assert_near(creal(*at(page_of(found.values, i / 3), sample[1], sample[0])) /
                        (amplitude * amplitude * M_PI * pupil * pupil / 4),
                    1, 0.02);
    }
}

static const double LAMP[] = {0, -1e-3, 8e-3}, POINT[] = {4e-5, 3e-5, 5e-3};

static void write_plate_of_a_point(const char *keys) {
    write_scene(
        format("'size': [384, 320], 'pitch': '1um', 'encoding': 'binary', 'layers': [], "
               "'reference': {'position': [0, %g, %g]}, 'points': [{'position': [%g, %g, %g]}]%s",
               LAMP[1], LAMP[2], POINT[0], POINT[1], POINT[2], keys),
        "");
    render_to("h.npy");
}

static void the_picture_the_lamp_and_the_twin_lie_on_their_rays(void **state) {
    write_plate_of_a_point("");
    const double eyes[] = {-5e-4, 2e-4,   0.03, 5e-4, -4e-4,  0.02,
                           3e-4,  3.5e-3, 0.03, 1e-4, 7.7e-3, 0.03};
    const sight found = seen((cgh_view){.distances = (double[]){POINT[2], LAMP[2], 0.02},
                                        3,
                                        .eyes = eyes,
                                        .eye_count = 4,
                                        .pupil = 1e-3});
    assert_int_equal(found.values.pages, 12);
    assert_between(cabs(brightest_place(found, 0) - crossing(POINT, eyes)), 0, 1e-6);
    assert_between(cabs(brightest_place(found, 3) - crossing(POINT, eyes + 3)), 0, 1e-6);
    assert_between(cabs(brightest_place(found, 7) - crossing(LAMP, eyes + 6)), 0, 1e-6);
    /* The twin leaves where twice the lamp's sines, less the point's, lead to the eye. */
    const double complex twin = brightest_place(found, 11);
    const double *sources[] = {LAMP, POINT, (double[]){eyes[9], eyes[10], -eyes[11]}},
                 signs[] = {2, -1, 1};
    double complex miss = 0;
    for (int i = 0; i < 3; i++) {
        const double complex apart = twin - CMPLX(sources[i][0], sources[i][1]);
        miss += signs[i] * apart / hypot(cabs(apart), sources[i][2]);
    }
    assert_between(cabs(miss), 0, 2e-4);
}

/* The lamp outshines the rest by far, and must not blacken it. */
static void the_exposure_passes_over_the_lamp(void **state) {
    write_noise("image.npy", 256, 256, 1, 1);
    write_scene("'size': 256, 'pitch': '1um', 'encoding': 'binary'", "'phase': 'random'");
    render_to("h.npy");
    const double eyes[] = {0, 0, 5e-3, 0, 1e-3, 5e-3}, far_away = 0.1;
    cgh_view view = eye_at(eyes, 2e-4, &far_away);
    for (; view.eye_count <= 2; view.eye_count++) {
        refocus_to("h.npy", view, "v.png");
        const array picture = read_png(view.eye_count == 1 ? "v.png" : "v-0001.png");
        assert_true(creal(*at(picture, 128, 128)) == 255);
        assert_between(sqrt(total_power(picture) / (256 * 256)), 50, 240);
    }
}

/* The lamp is three pupils outside the frame, and far dimmer there than the point. */
static void a_small_object_beside_the_lamp_is_not_burnt_out(void **state) {
    write_plate_of_a_point("");
    refocus_to("h.npy", eye_at((double[]){0, 0, 0.03}, 1e-3, &POINT[2]), "v.png");
    const array picture = read_png("v.png");
    int white = 0;
    for (int64_t i = 0; i < picture.width * picture.height; i++)
        white += creal(picture.values[i]) == 255;
    assert_in_range(white, 1, 100); /* its spot is 19 pixels wide */
}

/* ---- A model ---- */

/* A small box in front of a large one: their least and greatest x, y and z in the model's axes. The
 * unit is a micrometre, and the centre of the pair lies on the plate. */
static const double BOXES[2][2][3] = {{{-50, -45, -50}, {50, 45, 10}},
                                      {{-20, -30, 25}, {20, 5, 50}}};
enum { NO_FACE = 2 * 3 };

/* What the ray from an eye through (x, y) on the plate meets first: 3 * box + the face's axis. */
static int face_seen(const double eye[3], double x, double y) {
    const double start[3] = {eye[0] * 1e6, -eye[1] * 1e6, eye[2] * 1e6},
                 way[3] = {x * 1e6 - start[0], -y * 1e6 - start[1], -start[2]};
    for (int box = 1; box >= 0; box--) {
        double enters = 0, leaves = HUGE_VAL;
        int face = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double low = (BOXES[box][0][axis] - start[axis]) / way[axis],
                         high = (BOXES[box][1][axis] - start[axis]) / way[axis];
            face = fmin(low, high) > enters ? axis : face;
            enters = fmax(enters, fmin(low, high));
            leaves = fmin(leaves, fmax(low, high));
        }
        if (enters < leaves)
            return 3 * box + face;
    }
    return NO_FACE;
}

/* Over the samples that see only that face within 4 um. A white diffuser is 1 from any side. */
static double brightness_of(sight found, int page, const double eye[3], int face) {
    double sum = 0, count = 0;
    for (int64_t row = 0; row < found.values.height; row += 3)
        for (int64_t column = 0; column < found.values.width; column += 3) {
            const double x = found.origin[0] + (double)column * found.pitch[0],
                         y = found.origin[1] + (double)row * found.pitch[1],
                         range = length_of(eye[0] - x, eye[1] - y, eye[2]),
                         ratio = found.pitch[0] / GREEN / range;
            int corner = 0;
            while (corner < 4 && face_seen(eye, x + (corner % 2 ? 4e-6 : -4e-6),
                                           y + (corner / 2 ? 4e-6 : -4e-6)) == face)
                corner++;
            if (corner < 4)
                continue;
            sum += creal(*at(page_of(found.values, page), row, column)) * range / eye[2] /
                   pow(sinc(ratio * (eye[0] - x)) * sinc(ratio * (eye[1] - y)), 2);
            count++;
        }
    assert_between(count, 200, HUGE_VAL);
    return sum / count;
}

static void a_model_looks_as_rays_from_the_eye_find_it(void **state) {
    need_meshes();
    write_text("boxes.obj", format("%s%s", box_text(BOXES[0], false), box_text(BOXES[1], false)));
    write_model("'size': 384, 'pitch': '0.5um', 'subframes': 4",
                "'file': 'boxes.obj', 'width': '100um', 'layers': 11, "
                "'light': {'direction': [4, 0, 3], 'ambient': 0.1}");
    render_to("h.npy");
    /* From the upper right and from the lower left. The lamp is on the right. */
    const double eyes[2][3] = {{4e-4, -3.5e-4, 1e-3}, {-4e-4, 3.5e-4, 1e-3}},
                 shades[2][3] = {{0.82, 0.1, 0.64}, {0.1, 0.1, 0.64}};
    const sight found = seen((cgh_view){.eyes = *eyes, .eye_count = 2, .pupil = 2.5e-4});
    for (int i = 0; i < 2; i++) {
        /* Speckle leaves a few percent, and the pupil's rings spill some light from face to face.
         */
        for (int face = 0; face < NO_FACE; face += face < 2 ? 1 : 3)
            assert_near(brightness_of(found, i, eyes[i], face), shades[i][face % 3],
                        0.04 + 0.08 * shades[i][face % 3]);
        assert_between(brightness_of(found, i, eyes[i], NO_FACE), 0, 0.01);
    }
}

/* ---- One view, however it is computed ---- */

static void assert_alike(array found, array expected, double tolerance) {
    assert_true(found.width == expected.width && found.height == expected.height &&
                found.pages == expected.pages);
    assert_between(
        relative_error(found.values, expected.values, found.width * found.height * found.pages), 0,
        tolerance);
}

static void eyes_share_one_transform_and_regions_are_crops(void **state) {
    write_plate_of_a_point("");
    const double eyes[] = {-5e-4, 2e-4, 0.03, 5e-4, 2e-4, 0.03};
    cgh_view view = eye_at(eyes + 3, 1e-3, &POINT[2]);
    const sight alone = seen(view);
    memcpy(view.region, (int64_t[]){240, 160, 100, 90}, sizeof view.region);
    const sight part = seen(view);
    assert_near(part.origin[0], alone.origin[0] + 240e-6, 1e-12);
    const array crop = new_array(100, 90);
    for (int64_t i = 0; i < crop.width * crop.height; i++)
        crop.values[i] = *at(alone.values, 160 + i / 100, 240 + i % 100);
    assert_alike(part.values, crop, 2e-3); /* its nodes are others */

    const sight both = seen((cgh_view){.eyes = eyes, .eye_count = 2, .pupil = 1e-3});
    assert_alike(page_of(both.values, 1), alone.values, 1e-3);
    /* A hybrid job pins its field, which at this size costs more than a second transform. */
    assert_true(test_device == HIFFT_HYBRID || report_number("report.json", "fft_count") == 1);
    assert_true(report_number("view.npy.json", "eyes.1.0") == 5e-4);
}

static void little_memory_changes_nothing(void **state) {
    write_noise("image.npy", 16, 16, 0, 1);
    write_scene("'size': [256, 2048], 'encoding': 'phase', 'subframes': 2",
                "'phase': 'random', 'fit': 'stretch'");
    render_to("h.npy");
    const cgh_view view = {
        .region = {0, 900, 256, 64}, .eyes = (double[]){0, 0, 0.2, 1e-3, 0, 0.2}, .eye_count = 2};
    const sight expected = seen(view);
    const double all = report_number("report.json", "plan.host_bytes");
    cgh_options options = test_options();
    options.device = CGH_CPU;
    options.threads = 1;
    bool has_split = false, has_bands = false;
    for (int megabytes = 32; test_device == HIFFT_CPU && megabytes >= 24; megabytes -= 4) {
        options.memory = (int64_t)megabytes << 20;
        assert_alike(seen_with(view, options).values, expected.values, 1e-5);
        assert_true(report_number("report.json", "plan.host_bytes") < all);
        has_split |= report_number("report.json", "plan.splits") > 1;
        has_bands |= report_number("report.json", "plan.bands") > 1;
    }
    assert_true(test_device != HIFFT_CPU || (has_split && has_bands));
}

/* ---- Refusals ---- */

static void check_refusal(cgh_view view, const char *words) {
    const cgh_options options = test_options();
    view.struct_size = sizeof view;
    assert_refused(cgh_reconstruct("h.npy", &view, "refused.npy", &options, &last_error), words);
    assert_false(exists("refused.npy"));
}

static void what_does_not_combine_is_refused(void **state) {
    write_plate_of_a_point("");
    const double eye[] = {0, 0, 0.3}, angles[] = {1, 0};
    const struct {
        cgh_view view;
        const char *words;
    } cases[] = {{{.field = 1}, "only intensity"},
                 {{.viewpoint = angles}, "no `viewpoint` for a view by eye"},
                 {{.angle = angles}, "no `angle`"},
                 {{.aperture = 0.5}, "no `aperture`"},
                 {{.iris = 0.5}, "no `iris`"},
                 {{.oversample = 2}, "no `oversample`"},
                 {{.compare = "image.npy"}, "no `compare`"},
                 {{.focal_length = 0.2}, "far field"},
                 {{.pupil = -1}, "`pupil`: found -1"},
                 {{.pupil = (double)NAN}, "`pupil`"},
                 {{.pupil = 4}, "4 times the `pupil`"},
                 {{.spectrum = 30}, "a quarter of the wavelength"},
                 {{.distances = (double[]){-0.3}, 1}, "in front of the focus at -300 mm"},
                 {{.eyes = (double[]){0, 0, -0.3}}, "in front of the plate"},
                 {{.eyes = (double[]){(double)NAN, 0, 0.3}}, "in front of the plate"},
                 {{.eyes = (double[]){0, 0, 100}, .pupil = 1e-6}, "need a grid of more than"},
                 {{.distances = (double[]){1}, 1, .pitch = {1e-4}, .eyes = (double[]){0, 0, 0.02}},
                  "smaller `region`"},
                 {{.eye_count = SIZE_MAX}, "at most 9999 views"}};
    for (int i = 0; i < COUNT(cases); i++) {
        cgh_view view = cases[i].view;
        view.eyes = view.eyes ? view.eyes : eye;
        view.eye_count = view.eye_count ? view.eye_count : 1;
        check_refusal(view, cases[i].words);
    }
    check_refusal((cgh_view){.pupil = 4e-3}, "expected `eyes` with it");
    check_refusal((cgh_view){.spectrum = 3e-8}, "`spectrum` is for a view by eye");
    check_refusal((cgh_view){.eye_count = 1}, "NULL as `eyes`");
}

RUN_SUITE(TEST(views_match_a_direct_sum_through_a_lens),
          TEST(higher_orders_have_the_pixels_envelope), TEST(colours_and_leds_match_the_direct_sum),
          TEST(points_are_sharp_and_in_place_across_a_wide_view),
          TEST(the_picture_the_lamp_and_the_twin_lie_on_their_rays),
          TEST(a_model_looks_as_rays_from_the_eye_find_it), TEST(the_exposure_passes_over_the_lamp),
          TEST(a_small_object_beside_the_lamp_is_not_burnt_out),
          TEST(eyes_share_one_transform_and_regions_are_crops), TEST(little_memory_changes_nothing),
          TEST(what_does_not_combine_is_refused))
