/* Models, against rays that are cast at shapes with a formula. */
#include "reading.h"
#include "run/job.h"
#include "solids.h"

enum { SIDE = 256, RADIUS = 64, RIM = 12 }; /* in pixels */
static const char FINE[] = "'size': 256, 'pitch': '0.5um'",
                  PLACE[] = "'width': '64um', 'layers': 16";

/* Whether the ray through (x, y) on the hologram, with that slope in x, meets the shape. */
typedef bool shape_fn(double x, double y, double slope);

static bool meets_cube(double x, double y, double slope) {
    return fabs(x) < RADIUS * (1 + fabs(slope)) && fabs(y) < RADIUS;
}

/* From the side, only through its two walls. */
static bool meets_tube(double x, double y, double slope) {
    return fabs(fabs(x) - RADIUS) < RADIUS * fabs(slope) && fabs(y) < RADIUS;
}

static bool meets_ball(double x, double y, double slope) {
    return x * x / (1 + slope * slope) + y * y < RADIUS * RADIUS;
}

/* The mean of a view, where all rays within the rim meet the shape or, if not `inside`, miss it. */
static double mean_of(array view, shape_fn *meets, double degrees, bool inside) {
    double sum = 0, count = 0;
    /* These rows leave out a tube's floor and roof, which show as lines. */
    for (int row = SIDE / 2 - RADIUS + RIM; row < SIDE / 2 + RADIUS - RIM; row++)
        for (int column = RIM; column < SIDE - RIM; column++) {
            int hits = 0;
            for (int i = 0; i < 8; i++)
                hits +=
                    meets(column - SIDE / 2.0 + RIM * creal(turn(i / 8.0)),
                          row - SIDE / 2.0 + RIM * cimag(turn(i / 8.0)), tan(degrees * M_PI / 180));
            if (hits == 8 * inside) {
                sum += creal(*at(view, row, column));
                count++;
            }
        }
    assert_between(count, 1000, SIDE * SIDE);
    return sum / count;
}

/* Convolves each row with the spread of a lens that looks along that sine, and transposes. Its
 * pupil fades to the rim, so no rings carry light into a shadow. A white diffuser stays 1. */
static array through_lens(array field, double sine) {
    enum { REACH = 8 };
    double complex spread[2 * REACH + 1];
    for (int i = -REACH; i <= REACH; i++)
        spread[REACH + i] =
            turn(i * sine * 0.5 / 0.532) * pow(cos(M_PI * i / (2 * REACH)), 2) / sqrt(0.75 * REACH);
    const array seen = new_array(SIDE, SIDE);
    for (int line = 0; line < SIDE; line++)
        for (int place = REACH; place < SIDE - REACH; place++)
            for (int i = -REACH; i <= REACH; i++)
                *at(seen, place, line) += spread[REACH + i] * *at(field, line, place - i);
    return seen;
}

/* The mean intensity of the subframes, in focus on the hologram. */
static array view_from(array fields, double degrees) {
    const array view = new_array(SIDE, SIDE);
    for (int64_t page = 0; page < fields.pages; page++) {
        const array field = {SIDE, SIDE, 1, at(fields, page * SIDE, 0)};
        const array seen = through_lens(through_lens(field, sin(degrees * M_PI / 180)), 0);
        for (int i = 0; i < SIDE * SIDE; i++)
            view.values[i] += power(seen.values[i]) / (double)fields.pages;
    }
    return view;
}

static void check_solid(const char *file, shape_fn *meets, double least_degrees,
                        double most_light) {
    write_model(format("%s, 'subframes': 4", FINE),
                format("'file': '%s', %s, 'light': {'ambient': 1}", file, PLACE));
    const array white = render();
    const double angles[] = {least_degrees, 25};
    for (int i = 0; i < COUNT(angles); i++) {
        const array view = view_from(white, angles[i]);
        /* Speckle leaves about 4% in a mean over so few pixels. */
        assert_between(mean_of(view, meets, angles[i], true), 0.88, 1.12);
        assert_between(mean_of(view, meets, angles[i], false), 0, 0.03);
    }
    write_noise("wall.npy", 1, 1, 1, 1);
    write_model(format("%s, 'layers': {'image': 'wall.npy', 'distance': '34um'}", FINE),
                format("'file': '%s', %s, 'gain': 0", file, PLACE));
    const array black = render();
    for (int i = 0; i < COUNT(angles); i++) {
        const array view = view_from(black, angles[i]);
        assert_between(mean_of(view, meets, angles[i], true), 0, most_light);
        /* The white wall ends with the hologram, so from the side some of it is missing. */
        assert_between(mean_of(view, meets, angles[i], false), 0.3, 1.15);
    }
}

static void a_cloud_is_solid_from_every_side(void **state) {
    write_ball_cloud("ball.npy", 8000);
    check_solid("ball.npy", meets_ball, 0, 0.015);
}

static void a_cube_and_a_tube_of_walls_on_edge_are_solid(void **state) {
    need_meshes();
    write_box("cube.obj", false);
    check_solid("cube.obj", meets_cube, 0, 0.025);
    write_box("tube.obj", true);
    /* Black screens with this gap reflect 7% from their rims, however wide they are. */
    check_solid("tube.obj", meets_tube, -22, 0.1);
}

/* One wall stops every ray, at every angle of the band. Only diffraction round the slices' edges
 * lets some light out. */
static void a_black_shell_keeps_in_the_light_of_a_layer(void **state) {
    write_noise("lamp.npy", 1, 1, 1, 1);
    write_ball_cloud("ball.npy", 8000);
    const char *scene =
        format("%s, 'layers': {'image': 'lamp.npy', 'distance': '20um', 'width': '24um'}", FINE);
    for (int is_mesh = 0; is_mesh < 2; is_mesh++) {
        if (is_mesh) {
            need_meshes();
            write_box("cube.obj", false);
        }
        write_model(
            scene, format("'file': '%s', %s, 'gain': 0", is_mesh ? "cube.obj" : "ball.npy", PLACE));
        assert_between(total_power(render()) / (48 * 48), 0, 0.015);
    }
}

static void the_nearer_part_moves_against_the_viewer(void **state) {
    write_text("pair.csv", "-1,1,1,1\n1,-1,-1,0\n");
    write_model(FINE, format("'file': 'pair.csv', %s, 'point_size': '8um'", PLACE));
    const array field = render();
    for (int side = -1; side <= 1; side += 2) {
        const int64_t peak = brightest(view_from(field, 20 * side)), row = peak / SIDE;
        assert_near((double)row, SIDE / 2.0 - RADIUS, 12);
        assert_near((double)(peak % SIDE), SIDE / 2.0 - RADIUS * (1 + side * tan(M_PI / 9)), 12);
    }
}

static void a_model_turns_about_its_own_axes_in_order(void **state) {
    /* One point is lit, and two black ones make the box a cube. */
    write_text("marks.csv", "0.8,0.4,-0.2,1\n1,1,1,0\n-1,-1,-1,0\n");
    static const struct {
        const char *degrees;
        double x, y;
    } cases[] = {{"0, 0, 0", 0.8, 0.4},   {"90, 0, 0", 0.8, 0.2},   {"0, 90, 0", -0.2, 0.4},
                 {"0, 0, 90", -0.4, 0.8}, {"90, 90, 0", -0.2, 0.8}, {"0, 90, 90", -0.2, 0.8},
                 {"90, 0, 90", -0.4, 0.2}};
    for (int i = 0; i < COUNT(cases); i++) {
        const array picture = picture_of("", format("'file': 'marks.csv', 'point_size': '40um', "
                                                    "'light': {'ambient': 1}, 'rotate': [%s]",
                                                    cases[i].degrees));
        assert_near(shade_at(picture, 0, cases[i].x, cases[i].y), 1, 1e-4);
        assert_between(total_power(picture), 15, 30); /* a disc five pixels across */
    }
}

static double lambert(double x, double y, const double lamp[3], double ambient) {
    const double cosine = (x * lamp[0] + y * lamp[1] + sqrt(1 - x * x - y * y) * lamp[2]) /
                          hypot(hypot(lamp[0], lamp[1]), lamp[2]);
    return ambient + (1 - ambient) * fmax(cosine, 0);
}

static void a_cloud_is_lit_as_its_surface_and_hides_its_back(void **state) {
    write_ball_cloud("ball.npy", 20000);
    const array usual = picture_of("", "'file': 'ball.npy'");
    const array turned = picture_of("", "'file': 'ball.npy', 'gain': 2, 'rotate': [0, 0, 90], "
                                        "'light': {'direction': [3, 0, 1], 'ambient': 0.1}");
    for (int i = 0; i < 200; i++) {
        const double x = 1.1 * random_fraction() - 0.55, y = 1.1 * random_fraction() - 0.55;
        assert_near(shade_at(usual, 0, x, y), lambert(x, y, (double[]){-1, 1, 2}, 0.25), 0.1);
        assert_near(shade_at(turned, 0, x, y) / 4, lambert(x, y, (double[]){0, 3, 1}, 0.1), 0.1);
    }
}

static void faces_keep_their_edges_and_show_their_backs(void **state) {
    need_meshes();
    write_box("cube.obj", false);
    write_box("tube.obj", true);
    const char *keys = "'rotate': [0, 45, 0], 'light': {'direction': [-3, 0, 4], 'ambient': 0}";
    const array cube = picture_of("", format("'file': 'cube.obj', %s", keys));
    const array tube = picture_of("", format("'file': 'tube.obj', %s", keys));
    for (int i = 1; i < 9; i++) {
        assert_near(shade_at(cube, 0, -0.1 * i, 0.3), 0.6, 1e-4);
        assert_near(shade_at(cube, 0, 0.1 * i, 0.3), 0.8, 1e-4);
        assert_near(shade_at(tube, 0, 0.1 * i, 0.3), 0.6, 1e-4); /* the far wall, from inside */
    }
}

static void use_one_thread(cgh_job *job) {
    job->plan.threads = 1;
}

static void every_schedule_and_precision_gives_one_field(void **state) {
    write_ball_cloud("ball.npy", 500);
    write_noise("image.npy", 5, 4, 0, 1);
    const char *keys = "'file': 'ball.npy', 'width': '300um', 'depth': '4mm', 'layers': 5, "
                       "'center': ['150um', '-40um']";
    for (int i = 0; i < 2; i++) {
        const char *scene = format(
            "'size': [72, 90], 'pitch': ['8um', '5um'], 'wavelength': ['638nm', '520nm', '450nm'], "
            "'layers': {'image': 'image.npy', 'distance': '1.5mm'}, 'occlusion': '%s'",
            i ? "none" : "silhouette");
        write_model(scene, keys);
        const array usual = render();
        const int64_t count = 72L * 90 * 3;
        assert_between(relative_error(render_changed(use_one_thread).values, usual.values, count),
                       0, 2e-6);
        test_schedule = CGH_STEPWISE;
        const array stepwise = render();
        test_schedule = 0;
        assert_between(relative_error(stepwise.values, usual.values, count), 0, 1e-5);
        write_model(format("%s, 'precision': 'double'", scene), keys);
        assert_between(relative_error(render().values, usual.values, count), 0, 1e-5);
    }
}

static void the_recipe_holds_the_defaults_and_makes_the_same_hologram(void **state) {
    write_ball_cloud("ball.npy", 2000);
    write_model("'size': [96, 64], 'pitch': '1um'", "'file': 'ball.npy', 'rotate': [10, 20, 30]");
    render_to("first.npy");
    assert_near(report_number("first.npy.json", "scene.model.width"), 64e-6, 1e-6);
    assert_near(report_number("first.npy.json", "scene.model.depth"), 64e-6, 1e-6);
    /* A ray at 15.4 degrees moves 17.7 um in that depth, and the finest detail is 8 pixels. */
    assert_true(report_number("first.npy.json", "scene.model.layers") == 4);
    json_t *recipe = json_load_file("first.npy.json", 0, NULL);
    assert_int_equal(json_dump_file(json_object_get(recipe, "scene"), "scene.json", 0), 0);
    json_decref(recipe);
    assert_between(relative_error(render().values, read_npy("first.npy").values, 96L * 64), 0,
                   2e-6);
}

RUN_SUITE(TEST(a_cloud_is_solid_from_every_side),
          TEST(a_cube_and_a_tube_of_walls_on_edge_are_solid),
          TEST(a_black_shell_keeps_in_the_light_of_a_layer),
          TEST(the_nearer_part_moves_against_the_viewer),
          TEST(a_model_turns_about_its_own_axes_in_order),
          TEST(a_cloud_is_lit_as_its_surface_and_hides_its_back),
          TEST(faces_keep_their_edges_and_show_their_backs),
          TEST(every_schedule_and_precision_gives_one_field),
          TEST(the_recipe_holds_the_defaults_and_makes_the_same_hologram))
