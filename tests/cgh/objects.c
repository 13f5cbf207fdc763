/* Occlusion, depth maps, points and phase images. */
#include "model.h"
#include "scenes.h"

#define RGBD "'layers': [], 'rgbd': {'image': 'image.npy', 'depth': 'depth.npy', 'fit': 'native', "

static array filled(int64_t width, int64_t height, double value) {
    const array image = new_array(width, height);
    for (int64_t i = 0; i < width * height; i++)
        image.values[i] = value;
    return image;
}

static void write_row(const char *path, int count, const double complex *values) {
    write_image(path, (array){count, 1, 1, (double complex *)values});
}

static void silhouettes_match_the_model(void **state) {
    const model optics = {{40, 29},    {80, 58}, {8e-6, 8e-6},      532e-9,
                          {0.5, -0.9}, {1, 0.8}, .band_limit = true};
    const double distances[] = {0.009, 0.004, -0.002};
    array fields[3], transmissions[3];
    const char *layers = "";
    for (int layer = 2; layer >= 0; layer--) { /* the scene's order is not the distances' */
        const array image = new_array(40, 29);
        fields[layer] = new_array(40, 29);
        transmissions[layer] = filled(40, 29, 1);
        for (int i = 40 * 9 * layer; i < 40 * (11 + 9 * layer); i++) {
            image.values[i] = (double)random_below(2) * random_fraction();
            transmissions[layer].values[i] = image.values[i] == 0;
            fields[layer].values[i] =
                image.values[i] * turn(model_random_turns(0, 2 - (uint32_t)layer, i / 40, i % 40));
        }
        write_image(format("%d.npy", layer), image);
        layers = format("%s%s{'image': '%d.npy', 'distance': %g, 'values': 'amplitude'}", layers,
                        *layers ? "," : "", layer, distances[layer]);
    }
    const array expected = model_silhouette(&optics, fields, transmissions, distances, 3);
    for (int round = 0; round < 4; round++) {
        write_scene(
            format("'size': [40, 29], 'padding': 'full', 'occlusion': 'silhouette', 'precision': "
                   "'%s', "
                   "'off_axis': {'angle': [0.5, -0.9], 'bandwidth': [1, 0.8]}, 'layers': [%s]",
                   round % 2 ? "double" : "single", layers),
            "");
        test_schedule = round / 2 ? CGH_STEPWISE : CGH_FUSED;
        const array found = render();
        test_schedule = CGH_FUSED;
        assert_between(relative_error(found.values, expected.values, 40 * 29L), 0,
                       round % 2 ? 1e-9 : 1e-5);
    }
}

static void clear_layers_on_the_way_change_nothing(void **state) {
    write_point(256, 256, 128, 128);
    write_image("clear.npy", new_array(2, 2));
    write_scene("'size': 256", "'distance': 0.3");
    const array alone = render();
    const char *layers = "{'image': 'image.npy', 'distance': 0.3, 'phase': 'zero'}";
    for (int step = 1; step < 6; step++)
        layers = format("%s, {'image': 'clear.npy', 'distance': %g}", layers, 0.05 * step);
    write_scene(format("'size': 256, 'occlusion': 'silhouette', 'layers': [%s]", layers), "");
    assert_between(relative_error(render().values, alone.values, 256 * 256L), 0, 1e-5);
}

/* `expected` is in millimetres, nearest first. */
static void assert_planes(const char *keys, int count, const double *expected) {
    write_scene(
        format("'size': 8, " RGBD "'near': '10mm', 'far': '50mm', 'layers': 401, %s}", keys), "");
    render();
    for (int i = 0; i < count; i++)
        assert_near(report_number("hologram.npy.json", format("distances.%d", i)) * 1e3,
                    expected[i], 1e-9);
    assert_true(isnan(report_number("hologram.npy.json", format("distances.%d", count))));
}

static void depths_go_to_the_nearest_plane(void **state) {
    write_image("image.npy", filled(3, 1, 1));
    write_npy("depth.npy", "{'descr': '|u1', 'fortran_order': False, 'shape': (1, 3), }",
              "\x00\x80\xFF", 3);
    assert_planes("'depth_values': 'depth'", 3, (double[]){10, 30.1, 50});
    assert_planes("'depth_values': 'inverted'", 3, (double[]){10, 29.9, 50});
    assert_planes("'depth_values': 'disparity'", 3, (double[]){10, 16.6, 50});
    assert_planes("'depth_values': 'depth', 'invalid': 0", 2, (double[]){10, 50});
    write_row("depth.npy", 3, (double complex[]){1000, 2000, 3000});
    assert_planes("'depth_values': 'depth', 'depth_range': [1500, 5500]", 3,
                  (double[]){10, 15, 25});
    write_row("depth.npy", 3, (double complex[]){1000, 2000, 6000});
    assert_planes("'depth_values': 'depth', 'depth_range': [1500, 5500]", 3,
                  (double[]){10, 15, 50});
    write_image("image.npy", filled(4, 1, 1));
    write_row("depth.npy", 4, (double complex[]){1, 2, 3, HUGE_VAL});
    assert_planes("'depth_values': 'depth'", 3, (double[]){10, 30, 50});
}

static void without_silhouettes_a_depth_map_is_its_planes_as_layers(void **state) {
    const array image = new_array(30, 20), depth = new_array(15, 10);
    const array planes[] = {new_array(30, 20), new_array(30, 20), new_array(30, 20)};
    for (int i = 0; i < 15 * 10; i++)
        depth.values[i] = i < 3 ? i : (double)random_below(i < 90 ? 3 : 2);
    for (int i = 0; i < 30 * 20; i++)
        planes[2 - (int)creal(*at(depth, i / 60, i % 30 / 2))].values[i] = image.values[i] =
            0.1 + random_fraction();
    write_image("image.npy", image);
    write_image("depth.npy", depth);
    const char *layers = "";
    for (int i = 0; i < 3; i++) {
        write_image(format("%d.npy", i), planes[i]);
        layers = format(
            "%s%s{'image': '%d.npy', 'distance': '%dmm', 'fit': 'native', 'phase': 'matched'}",
            layers, i ? "," : "", i, 1 + i);
    }
    write_scene(format("'size': 48, 'layers': [%s]", layers), "");
    const array expected = render();
    write_scene(
        "'size': 48, 'occlusion': 'none', " RGBD
        "'near': '1mm', 'far': '3mm', 'layers': 3, 'depth_values': 'inverted', 'phase': 'matched'}",
        "");
    assert_between(relative_error(render().values, expected.values, 48 * 48L), 0, 3e-6);
}

static void a_black_square_hides_the_wall_behind_it(void **state) {
    const array wall = filled(256, 256, 1), depth = filled(256, 256, 1);
    for (int i = 0; i < 40 * 40; i++)
        *at(wall, 108 + i / 40, 108 + i % 40) = *at(depth, 108 + i / 40, 108 + i % 40) = 0;
    write_image("image.npy", wall);
    write_image("depth.npy", depth);
    for (int clear = 0; clear < 2; clear++) {
        write_scene(format("'occlusion': %s, " RGBD
                           "'near': '10mm', 'far': '30mm', 'depth_values': 'depth'}",
                           clear ? "'none'" : "null"),
                    "");
        render();
        const array view =
            refocus_at("hologram.npy", (cgh_view){.region = {240, 240, 32, 32}, .field = 1}, 0.01);
        assert_between(total_power(view) / 32 / 32, clear ? 0.7 : 0, clear ? 1 : 0.01);
    }
}

static void a_phase_image_sets_each_pixel(void **state) {
    write_image("image.npy", filled(4, 2, 1));
    write_npy("levels.npy", "{'descr': '|u1', 'fortran_order': False, 'shape': (1, 2), }",
              "\x40\x80", 2);
    write_row("radians.npy", 2, (double complex[]){M_PI / 2, -7 * M_PI});
    for (int floats = 0; floats < 2; floats++) {
        write_scene("'size': [4, 2]",
                    format("'phase': {'image': '%s.npy'}", floats ? "radians" : "levels"));
        const array field = render();
        for (int i = 0; i < 8; i++)
            assert_near(cabs(field.values[i] - (i % 4 < 2 ? CMPLX(0, 1) : -1)), 0, 1e-5);
    }
}

static const char POINT_SCENE[] = "'size': [300, 90], 'pitch': ['8um', '10um'], 'layers': []";
static const char POINTS[] =
    "[{'position': ['0.5mm', '-0.1mm', '12mm'], 'amplitude': 2}, {'position': [-0.001, 0, -0.02]}]";

static array expected_points(void) {
    static const double points[2][4] = {{0.5e-3, -0.1e-3, 12e-3, 2}, {-1e-3, 0, -20e-3, 1}};
    const array field = new_array(300, 90);
    for (int i = 0; i < 300 * 90 * 2; i++) {
        const double *point = points[i % 2];
        const int row = i / 2 / 300, column = i / 2 % 300;
        const double x = (column - 150) * 8e-6 - point[0], y = (row - 45) * 10e-6 - point[1];
        const double range = sqrt(x * x + y * y + point[2] * point[2]);
        if (fmax(fabs(x) * 8e-6, fabs(y) * 10e-6) / (532e-9 * range) <= 0.5)
            field.values[i / 2] += point[3] * 8e-11 * point[2] / CMPLX(0, 532e-9 * range * range) *
                                   turn(copysign(range, point[2]) / 532e-9);
    }
    return field;
}

static void points_are_spherical_waves_and_mix_with_layers(void **state) {
    const array expected = expected_points();
    write_scene(format("%s, 'precision': 'double', 'points': %s", POINT_SCENE, POINTS), "");
    assert_between(relative_error(render().values, expected.values, 300 * 90L), 0, 1e-9);
    assert_int_equal(brightest(refocus_at("hologram.npy", (cgh_view){0}, -0.02)), 45 * 300 + 25);
    write_point(9, 9, 2, 3);
    for (int occludes = 0; occludes < 2; occludes++) {
        const char *keys = format("'size': [300, 90], 'pitch': ['8um', '10um'], 'occlusion': '%s'",
                                  occludes ? "silhouette" : "none");
        write_scene(keys, "'distance': '-3mm'");
        const array sum = render();
        for (int i = 0; i < 300 * 90; i++)
            sum.values[i] += expected.values[i];
        write_scene(format("%s, 'points': %s", keys, POINTS), "'distance': '-3mm'");
        assert_between(relative_error(render().values, sum.values, 300 * 90L), 0, 1e-5);
    }
}

#define PLY_HEADER(form)                                                                         \
    "ply\nformat " form " 1.0\ncomment a, b\nelement vertex 2\nproperty double x\n"              \
    "property double y\nproperty double z\nproperty double amplitude\nelement face 0\nproperty " \
    "list uchar int vertex_indices\nend_header\n"

static void point_files_give_the_same_field(void **state) {
    static const char *const texts[] = {
        "0.0005,-0.0001,0.012,2\n-0.001,0,-0.02\n",
        "\xEF\xBB\xBF"
        "Foci\r\n\r\nAmplitude;Z (mm);x_mm;y [um];name\r\n2;12;0,5;-100;a\r\n;;;;\r\n1;-20;-1;0;b",
        "# x (mm),y (mm),z (mm),amplitude\r0.5,-0.1,12,2\r# 1,1,1\r-1,0,-20,1\r",
        "# typed\n0.5mm  -0.1mm 12mm 2\n-1mm 0 -20mm 1\n",
        "Points for the trap\n2024 run\nx.mm,y..mm.,z in mm,amp\n.5,-0.1,12,2\n-1,0,-20,1\n#End",
        "#Scan of x y z stage\n0.0005 -0.0001 0.012 2\n-0.001 0 -0.02 1\n",
        "# columns: z y x amplitude\n0.012 -0.0001 0.0005 2\n-0.02 0 -0.001 1\n",
        "x (mm) y (mm) z (mm) amplitude z2\n0.5 -0.1 12 2 9\n-1 0 -20 1 9\n",
        PLY_HEADER("ascii") "0.0005 -0.0001 0.012 2\n-0.001 0 -0.02 1\n"};
    const array expected = expected_points();
    write_scene(format("%s, 'points': 'points'", POINT_SCENE), "");
    for (int i = 0; i < COUNT(texts); i++) {
        write_text("points", texts[i]);
        assert_between(relative_error(render().values, expected.values, 300 * 90L), 0, 1e-5);
    }
    write_text("points", "x,y,z,intensity\n0,0,1,4\n");
    render();
    assert_contains(warnings, "the column \"intensity\" is not used");
    const double numbers[] = {0.0005, -0.0001, 0.012, 2, -0.001, 0, -0.02, 1};
    for (int big = 0; big < 2; big++) {
        char *file =
            format("%s%64s",
                   big ? PLY_HEADER("binary_big_endian") : PLY_HEADER("binary_little_endian"), "");
        const size_t size = strlen(file);
        for (size_t i = 0; i < 64; i++)
            file[size - 64 + i] = ((const char *)numbers)[big ? i ^ 7 : i];
        write_bytes("points", file, size);
        assert_between(relative_error(render().values, expected.values, 300 * 90L), 0, 1e-5);
        write_bytes("points", file, size - 1);
        assert_contains(refusal(), "points: vertex 1: the file ends early");
    }
}

static void bad_objects_are_refused_with_the_place(void **state) {
    static const char *const cases[][2] = {
        {"0,0,0.01\n0,0,0\n", "line 2: expected a point off the hologram's plane"},
        {"0,0,0.01\n0,x,1\n", "line 2, column 2: found \"x\""},
        {"id,x,y,z\na,0,0,1\nTotal,0,0,1\n", "a spreadsheet's summary"},
        {"0,0\n", "line 1, column 3"},
        {"0,0,1\nA2,0,1\n", "line 2, column 1"},
        {"x,y,z\n", "no points"},
        {"x (px),y,z\n1,1,1\n", "a unit"},
        {"a,b,c\n1,1,1\n", "names x, y and z"},
        {"x,y,z\n1,1,1,1\n", "no more columns than the header"},
        {"x,y,z,distance\n1,1,1,1\n", "one column for each"},
        {"x y z amplitude [mm]\n1 1 1 1\n", "after each of x, y and z"},
        {"x;y;z\n0;0;20.000\n0,5;0;1\n", "line 3: found both points and commas"},
        {"NaN,0,1\n", "no points with a finite position"},
        {"0,0,1,1,1\n", "column 5"},
        {"ply\nformat ascii 1.0\nelement vertex 1e12\n", "at most"},
        {"ply\nformat ascii 1.0\n", "no end"}};
    write_scene(format("%s, 'points': 'points'", POINT_SCENE), "");
    for (int i = 0; i < COUNT(cases); i++) {
        write_text("points", cases[i][0]);
        assert_contains(refusal(), cases[i][1]);
    }
    write_image("image.npy", filled(4, 4, 1));
    write_scene(RGBD "'near': 0.01, 'far': 0.02, 'depth_values': 'depth'}", "");
    write_image("depth.npy", filled(4, 4, 7));
    assert_contains(refusal(), "rgbd.depth: depth.npy: found one depth throughout");
    write_image("depth.npy", filled(4, 2, 7));
    assert_contains(refusal(), "found 4 x 2 pixels");
    write_scene(format("'layers': [], 'rgbd': {'image': '%s/scenes/balls.png', 'depth': "
                       "'%s/scenes/balls.png', 'near': 0.01, 'far': 0.02, 'depth_values': 'depth'}",
                       source_folder, source_folder),
                "");
    assert_contains(refusal(), "false-colour");
}

RUN_SUITE(TEST(silhouettes_match_the_model), TEST(clear_layers_on_the_way_change_nothing),
          TEST(depths_go_to_the_nearest_plane),
          TEST(without_silhouettes_a_depth_map_is_its_planes_as_layers),
          TEST(a_black_square_hides_the_wall_behind_it), TEST(a_phase_image_sets_each_pixel),
          TEST(points_are_spherical_waves_and_mix_with_layers),
          TEST(point_files_give_the_same_field), TEST(bad_objects_are_refused_with_the_place))
