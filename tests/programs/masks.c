/* Mask files, and all that meets them. python/tests/test_masks.py reads both formats with KLayout.
 */
#include <glob.h>
#include <sys/stat.h>

#include "lent.h"
#include "program.h"

enum { PITCH_NM = 8000 };

static const char *generate(int status, const char *flags) {
    return expect_exit(status, "cgh-gen scene.json %s --device %s", flags, test_device_name).errors;
}

static void write_plate(const char *keys) {
    write_noise("image.npy", 9, 7, 0, 1);
    write_scene(format("'size': [70, 45], 'encoding': 'binary'%s", keys),
                "'fit': 'stretch', 'distance': '2mm', 'phase': 'random'");
}

static int64_t big_endian(const char *bytes, int count) {
    int64_t value = 0;
    for (int i = 0; i < count; i++)
        value = value << 8 | (uint8_t)bytes[i];
    return value;
}

/* Adds the bit of each rectangle's layer to the pixels under it. */
static void paint_gdsii(const char *path, array levels) {
    enum { LAYER = 0x0D02, XY = 0x1003 };
    size_t size;
    const char *file = read_bytes(path, &size);
    int64_t layer = 1;
    for (const char *record = file; record < file + size; record += big_endian(record, 2)) {
        assert_true(big_endian(record, 2) >= 4);
        layer = big_endian(record + 2, 2) == LAYER ? big_endian(record + 4, 2) : layer;
        if (big_endian(record + 2, 2) != XY)
            continue;
        const int64_t left = big_endian(record + 4, 4), bottom = big_endian(record + 8, 4),
                      right = big_endian(record + 20, 4), top = big_endian(record + 24, 4);
        assert_true(right <= levels.width * PITCH_NM && top <= levels.height * PITCH_NM);
        for (int64_t y = bottom; y < top; y += PITCH_NM)
            for (int64_t x = left; x < right; x += PITCH_NM)
                *at(levels, levels.height - 1 - y / PITCH_NM, x / PITCH_NM) += 1 << (layer - 1);
    }
}

static void assert_drawn(array drawn, array levels, bool is_mirrored) {
    int64_t wrong = 0;
    for (int64_t y = 0; y < levels.height; y++)
        for (int64_t x = 0; x < levels.width; x++)
            wrong += *at(drawn, y, is_mirrored ? levels.width - 1 - x : x) != *at(levels, y, x);
    assert_true(total_power(levels) > 0);
    /* Workers of two kinds round differently, and lines go to whichever is free. */
    assert_in_range(wrong, 0, test_device == HIFFT_HYBRID ? levels.width * levels.height / 8 : 0);
}

static void the_rectangles_are_the_levels(void **state) {
    static const char *const keys[] = {
        "", ", 'dither': 'error-diffusion', 'slm': {'flip': 'y'}", ", 'size': [33001, 3]",
        ", 'encoding': 'phase', 'bits': 9, 'relief': {'index': 1.5}"};
    for (int i = 0; i < 2 * COUNT(keys); i++) {
        write_plate(keys[i / 2]);
        generate(0, "-o h.npy");
        generate(0, i % 2 ? "-o h.gds --mirror" : "-o h.gds");
        const array levels = read_npy("h.npy"), drawn = new_array(levels.width, levels.height);
        paint_gdsii("h.gds", drawn);
        assert_drawn(drawn, levels, i % 2);
    }
}

static void tiles_keep_their_places_on_the_plate(void **state) {
    write_plate("");
    generate(0, "-o h.npy");
    generate(0, "-o t.gds --tile 40 --mirror");
    const array drawn = new_array(70, 45);
    for (int tile = 0; tile < 4; tile++)
        paint_gdsii(format("t-r000%d-c000%d.gds", tile / 2 + 1, tile % 2 + 1), drawn);
    assert_drawn(drawn, read_npy("h.npy"), true);
    expect_exit(0, "grep -q HOLOGRAM_R0002_C0001 t-r0002-c0001.gds");
    assert_contains(read_bytes("t.gds.tiles.json", NULL), "\"mirrored\": true");
}

/* The plate is tall enough to take five threads more than one round. */
static void the_threads_change_no_byte(void **state) {
    static const char *const files[] = {"oas", "gds"};
    if (test_device == HIFFT_HYBRID)
        skip(); /* its levels do not repeat */
    write_plate(", 'size': [16, 7000], 'padding': 'none', 'encoding': 'phase', 'bits': 3");
    for (int i = 0; i < COUNT(files); i++) {
        generate(0, format("-o one.%s --threads 1", files[i]));
        generate(0, format("-o five.%s --threads 5", files[i]));
        assert_true(same_bytes(format("one.%s", files[i]), format("five.%s", files[i])));
    }
}

static void the_recipe_says_what_drawn_means(void **state) {
    static const char *const cases[][2] = {{"", "clear"},
                                           {", 'invert': true", "opaque"},
                                           {", 'encoding': 'binary-phase'", "unetched"}};
    for (int i = 0; i < COUNT(cases); i++) {
        write_plate(cases[i][0]);
        generate(0, "-o h.oas");
        assert_contains(expect_exit(0, "cgh-reconstruct h.oas --info").output,
                        format("\"drawn\": \"%s\"", cases[i][1]));
    }
    generate(0, "-o h.npy --set relief.index=1.5 --set encoding=phase --set bits=2");
    json_t *recipe = json_load_file("h.npy.json", 0, NULL);
    double depths[2], heights[4];
    assert_int_equal(json_unpack(recipe, "{s{s[ff!] s[ffff!]}}", "relief", "etch_depths", depths,
                                 depths + 1, "heights", heights, heights + 1, heights + 2,
                                 heights + 3),
                     0);
    json_decref(recipe);
    assert_near(depths[0], 266e-9, 1e-18);
    assert_near(depths[1], 532e-9, 1e-18);
    assert_near(heights[3] - heights[0], 798e-9, 1e-18);
}

static void what_no_mask_can_hold_is_refused(void **state) {
    static const char *const cases[][2] = {
        {"-o x.oas --set pitch=3.7405um", "such as \"3740nm\" or \"3741nm\""},
        {"-o x.gds --set pitch=47.8mm --set 'size=[1,45]'", "at most 2.147 m"},
        {"-o x.oas --set encoding=complex", "a mask file cannot hold"},
        {"-o x.oas --set subframes=2", "subframes: found 2"},
        {"-o x.gds --set 'wavelength=[6e-7,5e-7,4e-7]'", "wavelength: found three"},
        {"-o x.oas --set encoding=phase --set slm.conjugate=true", "slm: expected no `conjugate`"},
        {"-o x.tif --mirror", "--mirror is for a mask file"},
        {"-o x.tif --set relief.index=1.5", "\"binary-phase\" is the same pattern"},
        {"-o x.tif --set relief.index=1.5 --set encoding=amplitude", "does not apply to"},
        {"-o x.tif --set relief.index=1 --set encoding=phase", "index above 1"},
        {"-o x.tif --set relief.index=1.5 --set encoding=phase --set slm.phase_range=2.2",
         "change what a level means"},
        {"-o x.tif --set relief.index=1.5 --set encoding=phase --set 'wavelength=[6e-7,5e-7,4e-7]'",
         "suits only one"}};
    write_plate("");
    for (int i = 0; i < COUNT(cases); i++)
        assert_contains(generate(2, cases[i][0]), cases[i][1]);
    generate(0, "-o h.gds");
    generate(0, "-o h.tif");
    assert_contains(expect_exit(2, "cgh-reconstruct h.gds -o x.png").errors, "to a .tif");
    assert_contains(expect_exit(2, "cgh-reconstruct h.tif -o x.oas").errors, ".bmp or .npy");
    assert_contains(generate(2, "-o x.tif --set layers.0.image=h.gds"), "found a GDSII mask file");
    assert_int_equal(count_files("x.*"), 0);
}

static void a_large_gdsii_file_draws_a_warning(void **state) {
    write_plate(", 'size': 12000");
    assert_contains(generate(0, "-o h.gds --dry-run"), "GDSII takes about 2.1 GiB");
    assert_null(strstr(generate(0, "-o h.oas --dry-run"), "GDSII"));
    assert_null(strstr(generate(0, "-o h.gds --dry-run --set size=11000"), "GDSII"));
}

static void a_batch_keeps_only_a_mask_that_is_whole_and_the_same_way_round(void **state) {
    const char *batch = "-o ./ --format oas --skip-existing";
    write_plate("");
    assert_contains(generate(0, batch), "1 rendered");
    assert_contains(generate(0, batch), "1 skipped");
    assert_contains(generate(0, format("%s --mirror", batch)), "1 rendered");
    expect_exit(0, "truncate -s -1 scene.oas");
    assert_contains(generate(0, format("%s --mirror", batch)), "1 rendered");
}

static void a_full_disk_leaves_the_earlier_file(void **state) {
    write_plate(", 'size': [200, 600]");
    write_text("full.gds", "earlier");
    assert_contains(expect_exit(1, "ulimit -f 1000; trap '' XFSZ; cgh-gen scene.json -o full.gds "
                                   "--device cpu --threads 3")
                        .errors,
                    "full.gds: cannot write");
    assert_string_equal(read_bytes("full.gds", NULL), "earlier");
    assert_int_equal(count_files("full.*"), 1);
}

static int cancel_once_drawing(void *has_cancelled, double fraction) {
    (void)fraction;
    glob_t found;
    struct stat facts;
    if (glob("cut.gds.*.partial", 0, NULL, &found) == 0) {
        *(bool *)has_cancelled |= stat(*found.gl_pathv, &facts) == 0 && facts.st_size > 100000;
        globfree(&found);
    }
    return *(bool *)has_cancelled;
}

/* A flip in y makes it wait, and be drawn at the end. */
static void a_mask_that_is_cancelled_part_drawn_leaves_the_earlier_file(void **state) {
    for (int waits = 0; waits < 2; waits++) {
        write_plate(format(", 'size': [64, 12000], 'padding': 'none'%s",
                           waits ? ", 'slm': {'flip': 'y'}" : ""));
        write_text("cut.gds", "earlier");
        bool has_cancelled = false;
        cgh_options options = test_options();
        options.device = CGH_CPU; /* a GPU may bring all these rows at once */
        options.threads = 2;
        options.progress = cancel_once_drawing;
        options.context = &has_cancelled;
        cgh_scene *scene = loaded_scene();
        assert_int_equal(cgh_render(scene, "cut.gds", &options, NULL), CGH_CANCELLED);
        cgh_scene_destroy(scene);
        assert_string_equal(read_bytes("cut.gds", NULL), "earlier");
        assert_int_equal(count_files("cut.*"), 1);
    }
}

RUN_SUITE(TEST(the_rectangles_are_the_levels), TEST(tiles_keep_their_places_on_the_plate),
          TEST(the_threads_change_no_byte), TEST(the_recipe_says_what_drawn_means),
          TEST(what_no_mask_can_hold_is_refused), TEST(a_large_gdsii_file_draws_a_warning),
          TEST(a_batch_keeps_only_a_mask_that_is_whole_and_the_same_way_round),
          TEST(a_full_disk_leaves_the_earlier_file),
          TEST(a_mask_that_is_cancelled_part_drawn_leaves_the_earlier_file))
