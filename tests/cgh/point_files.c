/* Point files as scanners, editors and spreadsheets write them. */
#include "program.h"
#include "reading.h"

#define PLY(count, properties)                      \
    "ply\nformat ascii 1.0\nelement vertex " #count \
    "\nproperty float x\nproperty float y\nproperty float z\n" properties "end_header\n"
#define COLOURS(type, prefix)                                                            \
    "property " type " " prefix "red\nproperty " type " " prefix "green\nproperty " type \
    " " prefix "blue\n"
#define TWO(first, second) "0 0 0.01 " first "\n0.0001 0 0.02 " second "\n"

static array field_of(const char *points) {
    write_scene(format("'size': 24, 'precision': 'double', 'layers': [], 'points': %s", points),
                "");
    return render();
}

/* The file holds points at (0, 0, 10 mm) and (0.1 mm, 0, 20 mm), with these complex amplitudes. */
static void assert_gives(const char *points, double complex first, double complex second) {
    const array a = field_of("{'position': [0, 0, 0.01]}"),
                b = field_of("{'position': [0.0001, 0, 0.02]}");
    for (int i = 0; i < 24 * 24; i++)
        a.values[i] = first * a.values[i] + second * b.values[i];
    assert_between(relative_error(field_of(points).values, a.values, 24 * 24L), 0, 1e-4);
}

static void assert_text_gives(const char *text, double complex first, double complex second) {
    write_text("points", text);
    assert_gives("'points'", first, second);
}

static void colours_of_any_type_and_name(void **state) {
    static const char *const greys[] = {
        PLY(2, COLOURS("float", "")) TWO("255 255 255", "128 128 128"),
        PLY(2, COLOURS("float", "")) TWO("1 1 1", "0.50196 0.50196 0.50196"),
        PLY(2, COLOURS("int", "")) TWO("255 255 255", "128 128 128"),
        PLY(2, COLOURS("ushort", "")) TWO("65535 65535 65535", "32896 32896 32896"),
        PLY(2, COLOURS("uchar", "diffuse_") "property uchar alpha\n")
            TWO("255 255 255 255", "128 128 128 255"),
        "x y z red green blue\n" TWO("255 255 255", "128 128 128"),
        "//X,Y,Z,R,G,B,Nx,Ny,Nz\n2\n0,0,0.01,255,255,255,0,0,1\n0.0001,0,0.02,128,128,128,0,1,0\n",
        TWO("255 255 255", "128 128 128")};
    for (int i = 0; i < COUNT(greys); i++) {
        assert_text_gives(greys[i], 1, 0.46461);
        assert_no_warnings();
    }
    assert_text_gives("x,y,z,red,green,blue\n0,0,0.01,1,1,1\n0.0001,0,0.02,0,0,0\n", 1, 0);
    /* The first row alone would suggest that white is 1. */
    assert_text_gives(TWO("1 1 1", "255 255 255"), sqrt(1 / 255.0 / 12.92), 1);
    assert_text_gives(TWO("0 0 1", "0.6 0.8 0"), 1, 1);
    assert_text_gives(TWO("0 0 1", "0 -1 0"), 1, 1);
    assert_contains(expect_exit(0, "cgh-gen scene.json --dry-run").errors, "normals");
    write_text("points", TWO("3.5 1 1", "1 1 1"));
    render();
    assert_contains(warnings, "its colours reach only 3.5");
}

static void phases_in_files_and_in_the_scene(void **state) {
    assert_text_gives(PLY(2, "property double phase\n") TWO("0", "3.14159265"), 1, -1);
    assert_no_warnings();
    assert_text_gives("x y z amp phase (deg)\n" TWO("2 90", "1 -45"), CMPLX(0, 2), turn(-0.125));
    assert_gives("[{'position': [0, 0, 0.01], 'phase': 1}, {'position': [0.0001, 0, 0.02]}]",
                 cexp(CMPLX(0, 1)), 1);
    assert_near(report_number("hologram.npy.json", "scene.points.0.phase"), 1, 0);
    assert_text_gives(PLY(2, "property float intensity\nproperty float r\n") TWO("5 1", "6 1"), 1,
                      1);
    assert_contains(warnings, "the columns \"intensity\", \"r\" are not used");
    assert_text_gives(
        PLY(2, "property float distance\nproperty float x_normal\n") TWO("5 1", "6 1"), 1, 1);
    assert_contains(warnings, "\"distance\", \"x_normal\" are not used");
    assert_text_gives("x,y,z,r (mm)\nmeasured on the bench\n0,0,0.01,2\n0.0001,0,0.02,3\n", 1, 1);
    assert_contains(warnings, "\"r (mm)\" is not used");
}

static void units_from_the_scene_the_header_or_a_row(void **state) {
    write_text("points", "0 0 10\n0.1 0 20\n");
    assert_gives("{'file': 'points', 'unit': 'mm'}", 1, 1);
    assert_no_warnings();
    assert_contains(read_bytes("hologram.npy.json", NULL), "\"unit\": \"mm\"");
    write_text("points", "-0.2 0 50\n");
    field_of("'points'");
    assert_contains(warnings, "z reaches 50 m; give the `unit`");
    field_of("{'file': 'points', 'unit': 'm'}");
    assert_no_warnings();
    assert_text_gives("x,y,z\nmm,mm,mm\n0,0,10\n0.1,0,20\n", 1, 1);
    assert_text_gives("id;x;y;z\n;[um];[um];(cm)\na;0;0;1\nb;100;0;2\n", 1, 1);
    assert_no_warnings();
    write_scene("'layers': [], 'points': {'file': 'points', 'unit': 'mm'}", "");
    assert_contains(refusal(), "expected one unit");
    write_text("points", "x,y,z\npx,px,px\n0,0,10\n");
    assert_contains(refusal(), "line 2, column 1: found \"px\"");
}

static void labels_are_not_titles(void **state) {
    static const char *const texts[] = {
        "id,x,y,z\norigin,0,0,0.01\nA2,0.0001,0,0.02\n3,0,0,0.01\n",
        "name,x,y,z\n\"left, top\",0,0,0.01\na;b,0.0001,0,0.02\n,0,0,0.01\n",
        "A 0 0 0.01\nB 0.0001 0 0.02\nC 0 0 0.01\n"};
    for (int i = 0; i < COUNT(texts); i++) {
        assert_text_gives(texts[i], 2, 1);
        assert_no_warnings();
    }
}

static void missing_points_are_skipped_and_counted(void **state) {
    static const char *const texts[] = {PLY(4, "") "nan nan nan\n" TWO("", "") "0 0 inf\n",
                                        "x,y,z\n#N/A,0,1\n0,0,0.01\n0,0,\n0.0001,0,0.02\n",
                                        "NaN NaN NaN\n" TWO("", "") "NA NA NA\n"};
    for (int i = 0; i < COUNT(texts); i++) {
        assert_text_gives(texts[i], 1, 1);
        assert_contains(warnings, "skipped 2 of 4 points");
    }
}

static void a_ply_may_have_other_elements_and_lists(void **state) {
#define HEADER                                                                                    \
    "ply\nformat %s 1.0\ncomment 1,5 and 2.5\nelement camera 1\nproperty list uchar short view\n" \
    "element vertex 2\nproperty double x\nproperty list uchar short seen\nproperty double "       \
    "y\nproperty double z\nend_header\n%s"
    assert_text_gives(format(HEADER, "ascii", "2 7 8\n0 0 0 0.01\n0.0001 1 9 0 0.02\n"), 1, 1);
    assert_contains(warnings, "\"seen\" is not used");
    static const struct {
        const char *type;
        double value;
    } numbers[] = {{"|u1", 2}, {">i2", 7}, {">i2", 8},    {">f8", 0},
                   {"|u1", 0}, {">f8", 0}, {">f8", 0.01}, {">f8", 0.0001},
                   {"|u1", 1}, {">i2", 9}, {">f8", 0},    {">f8", 0.02}};
    char *file = scratch(1000, 1), *next = stpcpy(file, format(HEADER, "binary_big_endian", ""));
    for (int i = 0; i < COUNT(numbers); i++)
        next += put_number(numbers[i].type, numbers[i].value, next);
    write_bytes("points", file, (size_t)(next - file));
    assert_gives("'points'", 1, 1);
    assert_contains(expect_exit(0, "cgh-gen scene.json --dry-run").errors, "not used: \"camera\"");
}

static void arrays_of_points(void **state) {
    WRITE_NUMBERS("points", "<f8", "2, 3", 0, 0, 0.01, 0.0001, 0, 0.02);
    assert_gives("'points'", 1, 1);
    WRITE_NUMBERS("points", "<f8", "3, 2", 0, 0.0001, 0, 0, 0.01, 0.02);
    assert_gives("'points'", 1, 1);
    WRITE_NUMBERS("points", "<i8", "2, 4", 0, 0, 10000, 3, 100, 0, 20000, 2);
    assert_gives("{'file': 'points', 'unit': 'um'}", 3, 2);
    assert_no_warnings();
    WRITE_NUMBERS("points", "<f8", "3, 1, 3", 0, 0, 0.01, (double)NAN, 0, 0, 0.0001, 0, 0.02);
    assert_gives("'points'", 1, 1);
    assert_contains(warnings, "skipped 1 of 3");
    WRITE_NUMBERS("points", "<f8", "2, 2", 0, 0, 1, 1);
    assert_contains(refusal(), "(N, 3)");
}

static void a_pcd_is_named_and_a_dark_cloud_draws_a_warning(void **state) {
    write_text("points", PLY(2, COLOURS("uchar", "")) TWO("0 0 0", "0 0 0"));
    field_of("'points'");
    assert_contains(warnings, "all are dark");
    write_text("points", "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\nFIELDS x y z\n");
    assert_contains(refusal(), "found a PCD file");
}

RUN_SUITE(TEST(colours_of_any_type_and_name), TEST(phases_in_files_and_in_the_scene),
          TEST(units_from_the_scene_the_header_or_a_row), TEST(labels_are_not_titles),
          TEST(missing_points_are_skipped_and_counted),
          TEST(a_ply_may_have_other_elements_and_lists), TEST(arrays_of_points),
          TEST(a_pcd_is_named_and_a_dark_cloud_draws_a_warning))
