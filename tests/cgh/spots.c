/* Spots in the far field, judged from the saved file by direct sums. */
#include "far.h"
#include "fits.h"
#include "reading.h"

/* A spot is 211 um wide in x, and the pitch reaches 10.125 mm. */
static const rig LENS = {96, 81, 8e-6, 810e-9, .focal_length = 0.2, .fill = 1, .waist = 4e-4};
static const char GRID[] =
    "'spots': {'grid': [4, 3], 'spacing': ['0.83mm', '1.1mm'], 'center': ['3mm', '-4mm']}",
                  OPTIMIZE[] = "'optimize': {'method': 'weighted-gs'}";
enum { GRID_SPOTS = 12 };

typedef struct spot {
    double place[3], intensity;
} spot;

static spot *grid_spots(void) {
    spot *spots = scratch(GRID_SPOTS, sizeof *spots);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            spots[4 * row + column] =
                (spot){{3e-3 + (column - 1.5) * 0.83e-3, -4e-3 + (row - 1) * 1.1e-3}, 1};
    return spots;
}

static char *listed(const spot *spots, int count) {
    const char *list = "";
    for (int i = 0; i < count; i++)
        list = format("%s%s{'position': [%.17g, %.17g, %.17g], 'intensity': %.17g}", list,
                      i ? ", " : "", spots[i].place[0], spots[i].place[1], spots[i].place[2],
                      spots[i].intensity);
    return format("'spots': [%s]", list);
}

/* Checks the report against the light too. */
static void assert_even(rig bench, array light, const spot *spots, int count, int colour,
                        double most_spread, double least_efficiency) {
    double least = HUGE_VAL, greatest = 0, efficiency = 0;
    for (int i = 0; i < count; i++) {
        const double found = spot_intensity(bench, light, spots[i].place);
        assert_near(reported(colour, format("intensities.%d", i)), found, 1e-3 * found + 1e-7);
        efficiency += found;
        least = spots[i].intensity > 0 ? fmin(least, found / spots[i].intensity) : least;
        greatest = spots[i].intensity > 0 ? fmax(greatest, found / spots[i].intensity) : greatest;
    }
    const double spread = (greatest - least) / (greatest + least);
    assert_between(spread, 0, most_spread);
    assert_between(efficiency, least_efficiency, 1);
    assert_near(reported(colour, "spread"), spread, 5e-4);
    assert_near(reported(colour, "efficiency"), efficiency, 1e-4);
    bench.focal_length = 1;
    assert_near(reported(colour, "zero_order"), spot_intensity(bench, light, (double[3]){0}), 1e-5);
}

static array render_levels(int bits) {
    render_to("h.npy");
    return light_of_levels("h.npy", bits);
}

static void one_spot_is_its_own_wave(void **state) {
    const rig benches[] = {
        LENS, {64, 50, 2e-6, 532e-9, .distance = 1}, {64, 50, 0.5e-6, 532e-9, .distance = 2e-4}};
    const spot spots[] = {
        {{1.234e-3, -7e-3, 0.02}, 4}, {{0.05, 0.07, -0.3}, 4}, {{-7e-5, 6e-5, 1e-5}, 4}};
    for (int i = 0; i < COUNT(benches); i++)
        for (int doubles = 0; doubles < 2; doubles++) {
            write_far_scene(
                benches[i], listed(&spots[i], 1),
                format("'encoding': 'complex', 'precision': '%s'", doubles ? "double" : "single"));
            const array field = render(), wave = new_array(field.width, field.height);
            const double complex first =
                *field.values / spot_wave(benches[i], spots[i].place, 0, 0);
            assert_near(cabs(first), 2, 1e-5);
            for (int pixel = 0; pixel < field.width * field.height; pixel++)
                wave.values[pixel] =
                    first * spot_wave(benches[i], spots[i].place, pixel / benches[i].width,
                                      pixel % benches[i].width);
            /* On the far screen, a little of the wave does not separate. */
            assert_between(relative_error(field.values, wave.values, field.width * field.height), 0,
                           i == 1    ? 1e-3
                           : doubles ? 1e-11
                                     : 2e-6);
        }
}

static void a_direct_sum_gives_each_spot_its_intensity_and_a_random_phase(void **state) {
    const rig flat = {64, 48, 8e-6, 512e-9, .focal_length = 0.1};
    spot spots[70];
    for (int i = 0; i < COUNT(spots); i++) /* on the DFT's grid, where their waves are orthogonal */
        spots[i] = (spot){{(i % 60 - 30) * 1e-4, (i % 7 + 1) * 4e-4 / 3}, i % 5};
    write_far_scene(flat, listed(spots, COUNT(spots)), "'encoding': 'complex', 'subframes': 2");
    const array first = render(), second = {64, 48, 1, at(first, 48, 0)};
    for (int i = 0; i < COUNT(spots); i++)
        for (int subframe = 0; subframe < 2; subframe++)
            assert_near(spot_intensity(flat, subframe ? second : first, spots[i].place),
                        spots[i].intensity, 1e-4);
    assert_between(relative_error(first.values, second.values, 64L * 48), 1, 2);
}

static void a_grid_is_even_at_any_levels(void **state) {
    const struct {
        const char *keys;
        int bits;
        double spread, efficiency;
    } cases[] = {{"'bits': 8", 8, 0.0025, 0.72},
                 {"'bits': 12, 'precision': 'double'", 12, 0.0025, 0.72},
                 {"'bits': 3", 3, 0.006, 0.68},
                 {"'encoding': 'binary-phase'", 1, 0.02, 0.28}};
    for (int i = 0; i < COUNT(cases); i++) {
        write_far_scene(LENS, GRID, format("%s, %s", OPTIMIZE, cases[i].keys));
        assert_even(LENS, render_levels(cases[i].bits), grid_spots(), GRID_SPOTS, 0,
                    cases[i].spread, cases[i].efficiency);
        assert_no_warnings();
    }
    write_far_scene(LENS, GRID, format("%s, 'encoding': 'binary'", OPTIMIZE));
    assert_even(LENS, render(), grid_spots(), GRID_SPOTS, 0, 0.02, 0.07);
}

static void spots_in_depth_get_the_intensities_that_they_ask_for(void **state) {
    spot spots[20];
    for (int i = 0; i < COUNT(spots); i++)
        spots[i] = (spot){{(i % 5 + 0.4 * random_fraction()) * 1e-3,
                           (floor(i / 5.0) + 0.4 * random_fraction() + 1) * 1e-3,
                           0.2 * random_fraction() - 0.1},
                          i == 7 ? 0 : 1 + i % 3};
    write_far_scene(LENS, listed(spots, COUNT(spots)), OPTIMIZE);
    assert_even(LENS, render_levels(8), spots, COUNT(spots), 0, 0.0025, 0.6);
}

static void more_groups_than_columns_and_more_spots_than_rows_are_fitted(void **state) {
    const rig thin[] = {{12, 400, 8e-6, 810e-9, .focal_length = 0.2},
                        {400, 6, 8e-6, 810e-9, .focal_length = 0.2}};
    for (int axis = 0; axis < 2; axis++) {
        spot spots[20];
        for (int i = 0; i < COUNT(spots); i++) {
            spots[i] =
                (spot){{axis ? 4.1e-4 * (i + 1) : 1e-5 * i, axis ? 1e-3 : 4.1e-4 * (i + 1)}, 1};
        }
        write_far_scene(thin[axis], listed(spots, COUNT(spots)), OPTIMIZE);
        assert_even(thin[axis], render_levels(8), spots, COUNT(spots), 0, 0.01, 0.8);
    }
    const rig low = {300, 8, 8e-6, 810e-9, .focal_length = 0.2};
    spot column[12];
    for (int i = 0; i < COUNT(column); i++)
        column[i] = (spot){{2e-3, (i - 6) * 1e-3}, i % 4 == 0};
    write_far_scene(low, listed(column, COUNT(column)), OPTIMIZE);
    render_to("h.npy");
    for (int i = 0; i < COUNT(column); i++)
        assert_near(reported(0, format("intensities.%d", i)),
                    spot_intensity(low, light_of_levels("h.npy", 8), column[i].place), 1e-4);
}

static void a_screen_is_exact_far_away_and_close_by(void **state) {
    const rig screens[] = {{96, 96, 2e-6, 532e-9, .distance = 1, .fill = 1},
                           {96, 96, 0.6e-6, 532e-9, .distance = 4e-4, .fill = 0.9}};
    for (int i = 0; i < COUNT(screens); i++) {
        const double step = (i ? 0.1 : 0.021) * screens[i].distance;
        spot spots[6];
        for (int j = 0; j < COUNT(spots); j++)
            spots[j] = (spot){{(j % 3 + 1) * step, (j < 3 ? -1 : 2) * step}, 1};
        write_far_scene(screens[i], listed(spots, COUNT(spots)), OPTIMIZE);
        assert_even(screens[i], render_levels(8), spots, COUNT(spots), 0, 0.003, 0.5);
    }
}

static void a_modulator_that_falls_short_is_optimised_as_it_is(void **state) {
    write_noise("correction.npy", LENS.width, LENS.height, 0, 6);
    write_far_scene(
        LENS, GRID,
        format("%s, 'bits': 6, 'slm': {'flip': 'x', 'conjugate': true, 'phase_range': 1.6, "
               "'correction': 'correction.npy'}",
               OPTIMIZE));
    const array levels = render(), correction = read_npy("correction.npy"),
                light = new_array(LENS.width, LENS.height);
    for (int row = 0; row < LENS.height; row++)
        for (int x = 0; x < LENS.width; x++)
            *at(light, row, LENS.width - 1 - x) = turn(creal(*at(correction, row, x)) / (2 * M_PI) -
                                                       creal(*at(levels, row, x)) * 0.8 / 64);
    assert_even(LENS, light, grid_spots(), GRID_SPOTS, 0, 0.005, 0.68);
}

static void each_colour_lands_on_the_same_spots(void **state) {
    static const double wavelengths[] = {810e-9, 650e-9, 500e-9};
    write_far_scene(LENS, GRID, format("%s, 'wavelength': [810e-9, 650e-9, 500e-9]", OPTIMIZE));
    const array pages = render_levels(8);
    for (int colour = 0; colour < 3; colour++) {
        rig own = LENS;
        own.wavelength = wavelengths[colour];
        assert_even(
            own, (array){LENS.width, LENS.height, 1, at(pages, (int64_t)colour * LENS.height, 0)},
            grid_spots(), GRID_SPOTS, colour, 0.0025, 0.45);
    }
}

static void spots_that_a_grating_steers_are_even_where_they_land(void **state) {
    write_far_scene(LENS, GRID, format("%s, 'patterns': [{'grating': [1.5, 0]}]", OPTIMIZE));
    spot *spots = grid_spots();
    for (int i = 0; i < GRID_SPOTS; i++)
        spots[i].place[0] += 0.2 * sin(1.5 * M_PI / 180);
    const array light = render_levels(8);
    double least = 1, greatest = 0, total = 0;
    for (int i = 0; i < GRID_SPOTS; i++) {
        const double found = spot_intensity(LENS, light, spots[i].place);
        least = fmin(least, found);
        greatest = fmax(greatest, found);
        total += found;
    }
    assert_between(greatest / least, 1, 1.01);
    assert_near(reported(0, "efficiency"), total, 1e-3);
}

static void the_tolerance_and_the_iterations_end_the_work(void **state) {
    write_far_scene(LENS, GRID,
                    "'optimize': {'method': 'weighted-gs', 'tolerance': 0, 'iterations': 30}");
    render_to("h.npy");
    assert_true(reported(0, "iterations") == 30);
    write_far_scene(LENS, GRID,
                    "'optimize': {'method': 'weighted-gs', 'tolerance': 0.1, 'iterations': 30}");
    render_to("h.npy");
    assert_between(reported(0, "iterations"), 1, 20);
    assert_between(reported(0, "spread"), 0, 0.1);
    write_far_scene(LENS, GRID, "'optimize': {'method': 'weighted-gs', 'iterations': 1}");
    render_to("h.npy");
    assert_contains(warnings, "still");
}

static void every_form_of_the_spots_gives_one_hologram(void **state) {
    write_far_scene(LENS, "'spots': [{'position': ['1mm', '2mm']}, {'position': ['-3mm', '4mm']}]",
                    "'encoding': 'complex'");
    const array flat = render();
    write_far_scene(LENS,
                    "'spots': [{'position': ['1mm', '2mm', '5mm'], 'intensity': 4}, {'position': "
                    "['-3mm', '4mm']}]",
                    "'encoding': 'complex'");
    const array deep = render();
    WRITE_NUMBERS("pairs.npy", "<f8", "2, 2", 1e-3, 2e-3, -3e-3, 4e-3);
    WRITE_NUMBERS("rows.npy", "<f8", "2, 4", 1e-3, 2e-3, 5e-3, 4, -3e-3, 4e-3, 0, 1);
    const struct {
        const char *text, *spots;
        bool is_deep;
    } forms[] = {{"", "[[1e-3, 2e-3], ['-3mm', '4mm']]", false},
                 {"", "[[1e-3, 2e-3, 5e-3, 4], [-3e-3, 4e-3, 0]]", true},
                 {"", "'pairs.npy'", false},
                 {"", "'rows.npy'", true},
                 {"1 2\n-3 4\n", "{'file': 'spots.csv', 'unit': 'mm'}", false},
                 {"\xEF\xBB\xBFX (mm);Y (mm)\r\n1,0;2\r\n-3;4\r\n", "'spots.csv'", false},
                 {"x,y\num,um\n1000,2000\n-3000,4000\n", "'spots.csv'", false},
                 {"1mm,2mm,5mm,4\n-3mm,4mm,0,1\n", "'spots.csv'", true},
                 {"intensity,dz,y,x\n4,5e-3,2e-3,1e-3\n1,0,4e-3,-3e-3\n", "'spots.csv'", true},
                 {"x,y,z,amplitude\n1e-3,2e-3,5e-3,2\n-3e-3,4e-3,0,1\n", "'spots.csv'", true}};
    for (int i = 0; i < COUNT(forms); i++) {
        write_text("spots.csv", forms[i].text);
        write_far_scene(LENS, format("'spots': %s", forms[i].spots), "'encoding': 'complex'");
        assert_between(relative_error(render().values, (forms[i].is_deep ? deep : flat).values,
                                      flat.width * flat.height),
                       0, 1e-6);
        assert_no_warnings();
    }
}

static void what_cannot_work_is_refused_with_its_limit(void **state) {
    static const char *const cases[][3] = {
        {"'spots': [['1mm', '1mm'], ['0', '10.2mm']]", "",
         "spot 1: found y = 10.2 mm; expected at most 10.125 mm"},
        {"'spots': [['1mm', '1mm', '6m']]", "", "expected at most 5280 mm"},
        {"'spots': [[1e-3, 1e-3, 0, 0]]", "", "intensity is above 0"},
        {"'spots': [[1e-3, 1e-3, 0, -1]]", "", "far_field.spots.0.3: found -1"},
        {"'spots': [{'position': [1e-3]}]", "", "[x, y] or [x, y, dz]"},
        {"'spots': {'grid': [400, 251], 'spacing': '1um'}", "", "at most 100000 spots"},
        {"'spots': 'bare.csv'", "", "unless you give a `unit`"},
        {"'width': '1mm'", "", "either `spots` or an `image`"},
        {"'distance': 1, 'spots': [[0, 1e-3]]", "", "either the `focal_length`"},
        {GRID, "'points': [{'position': [0, 0, 1]}]", "does not mix"},
        {GRID, "'off_axis': {'angle': [0, 1]}", "off_axis: found"},
        {GRID, "'patterns': [{'grating': [0, -2]}]", "spot 0: the gratings in `patterns` take it"},
        {GRID, "'iris': 0.5", "iris: found"},
        {GRID, "'optimize': {'method': 'gradient'}", "\"weighted-gs\", for spots"},
        {GRID, "'optimize': {'method': 'weighted-gs', 'light': 0.5}", "does not take it"},
        {GRID, "'beam': {'waist': '1um', 'center': ['1m', 0]}", "none of its light"}};
    write_text("bare.csv", "1,2\n");
    for (int i = 0; i < COUNT(cases); i++) {
        write_far_scene(LENS, cases[i][0], cases[i][1]);
        assert_contains(refusal(), cases[i][2]);
    }
}

static void what_will_disappoint_draws_a_warning(void **state) {
    static const char *const cases[][3] = {
        {"[['1mm', '1mm'], ['3mm', '1mm'], ['1.1mm', '1mm']]", "", "spots 0 and 2 are too close"},
        {"[['1mm', '1mm'], ['1mm', '1mm', '0.4m']]", "", NULL},
        {"{'grid': 3, 'spacing': '1mm'}", "", "spot 4 lies on the zero order"},
        {"{'grid': 3, 'spacing': '1mm'}", "'patterns': [{'grating': [1, 0]}]", NULL},
        {"[['1mm', '2mm'], ['-1mm', '-2mm']]", "'encoding': 'binary-phase'", "lies on the twin"},
        {"[['1mm', '2mm'], ['-1mm', '-2mm']]", "'bits': 1", "lies on the twin"},
        {"[['3mm', 0]]", "'patterns': [{'grating': [-0.86, 0]}]", "spot 0 lies on the zero order"},
        {"[['1mm', '2mm'], ['-1mm', '-2mm']]", "", NULL}};
    for (int i = 0; i < COUNT(cases); i++) {
        write_far_scene(LENS, format("'spots': %s", cases[i][0]), cases[i][1]);
        render_to("h.npy");
        if (cases[i][2])
            assert_contains(warnings, cases[i][2]);
        else
            assert_no_warnings();
    }
}

RUN_SUITE(TEST(one_spot_is_its_own_wave),
          TEST(a_direct_sum_gives_each_spot_its_intensity_and_a_random_phase),
          TEST(a_grid_is_even_at_any_levels),
          TEST(spots_in_depth_get_the_intensities_that_they_ask_for),
          TEST(more_groups_than_columns_and_more_spots_than_rows_are_fitted),
          TEST(a_screen_is_exact_far_away_and_close_by),
          TEST(a_modulator_that_falls_short_is_optimised_as_it_is),
          TEST(each_colour_lands_on_the_same_spots),
          TEST(spots_that_a_grating_steers_are_even_where_they_land),
          TEST(the_tolerance_and_the_iterations_end_the_work),
          TEST(every_form_of_the_spots_gives_one_hologram),
          TEST(what_cannot_work_is_refused_with_its_limit),
          TEST(what_will_disappoint_draws_a_warning))
