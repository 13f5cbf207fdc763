/* The plate's rows are read and transformed once for a group of looks, a band at a time. Each look
 * takes a narrow window of that spectrum, puts its exact wave on it, and keeps its pupil's columns.
 * Only those are transformed down the plate, and all that follows is of the view's small size. */
#include "eye.h"

#include <math.h>

#include "propagator.h"

/* Beside CGH_FIELD, with the group's columns; CGH_SLABS, with a band of transformed rows; and
 * CGH_SPECTRUM, with one look's pupil. */
enum { VIEW_COLUMNS = CGH_FIRST_OWN_MATRIX, VIEW_SUM };

/* A band has enough rows to keep every worker busy. */
enum { BAND_ROWS_A_THREAD = 64 };
static const double HOST_BAND_BYTES = 0x1p26, GPU_BAND_BYTES = 0x1p31;

static int64_t sharing_looks(const cgh_sight *sight) {
    return (int64_t)sight->eyes->count * (sight->disperses ? 1 : sight->eyes->wavelength_count);
}

static int64_t part_columns(const cgh_eyes *eyes, const cgh_setting *setting) {
    return cgh_divide_up(eyes->bins[CGH_X], setting->choice.splits);
}

void cgh_describe_sight(const cgh_sight *sight, cgh_problem *problem) {
    const cgh_eyes *eyes = sight->eyes;
    problem->schedule = problem->description = "fused";
    problem->grid[CGH_X] = eyes->grid[CGH_X];
    problem->grid[CGH_Y] = eyes->grid[CGH_Y];
    problem->lit_columns = eyes->bins[CGH_X];
    problem->plane_count = 1;
    problem->output_rows = eyes->scene->size[CGH_Y];
    problem->field_bytes = cgh_matrix_bytes(
        (cgh_matrix){eyes->bins[CGH_X], eyes->scene->size[CGH_Y], .precision = problem->precision});
    problem->freedom = (cgh_freedom){
        .divides = true, .largest_group = (int)sharing_looks(sight), .leaves_memory = true};
}

static cgh_matrix matrix_of(const cgh_setting *setting, hifft_place place, int64_t columns,
                            int64_t rows) {
    return (cgh_matrix){cgh_slab_width(columns, place), rows, place, setting->precision};
}

bool cgh_declare_sight(const cgh_sight *sight, cgh_setting *setting) {
    const cgh_eyes *eyes = sight->eyes;
    const cgh_choice *choice = &setting->choice;
    const hifft_place place = choice->slab_place;
    const int64_t columns = part_columns(eyes, setting), height = eyes->scene->size[CGH_Y];
    if (choice->splits > 1 &&
        (choice->group > 1 || (choice->splits - 1) * columns >= eyes->bins[CGH_X]))
        return false;
    const double row_bytes = cgh_matrix_bytes(matrix_of(setting, place, eyes->grid[CGH_X], 1));
    const int64_t band_rows =
        (int64_t)ceil(place == HIFFT_ON_GPU
                          ? GPU_BAND_BYTES / row_bytes
                          : fmax(HOST_BAND_BYTES / row_bytes, BAND_ROWS_A_THREAD * sight->threads));
    cgh_matrix *matrices = setting->matrices;
    matrices[CGH_SLABS] = matrix_of(setting, place, eyes->grid[CGH_X],
                                    cgh_divide_up(cgh_min(band_rows, height), choice->bands));
    matrices[CGH_FIELD] = matrix_of(setting, choice->field_place, columns, choice->group * height);
    matrices[CGH_SPECTRUM] = matrix_of(setting, place, eyes->bins[CGH_X], eyes->bins[CGH_Y]);
    matrices[VIEW_COLUMNS] = matrix_of(setting, place, eyes->bins[CGH_X], eyes->frame[CGH_Y].count);
    matrices[VIEW_SUM] =
        matrix_of(setting, place, eyes->frame[CGH_X].count, eyes->frame[CGH_Y].count);
    return true;
}

/* Where the passes have got to. Each level of laps fills in some more. */
typedef struct position {
    cgh_sight whole;
    cgh_span group;   /* of looks */
    cgh_span columns; /* of the pupil, in this part */
    int64_t look;
    double distance;
    int nodes[2];
} position;

static cgh_look look_of(const position *at, int64_t index) {
    return cgh_look_at(at->whole.eyes, at->whole.colour, index);
}

/* Where a look's rows begin in the field. */
static int64_t top_of(const position *at, int64_t look) {
    return (look - at->group.first) * at->whole.eyes->scene->size[CGH_Y];
}

/* ---- From the plate to a pupil ---- */

/* The spectrum repeats, so a window may go round it, and even more than once. */
static void load_window(cgh_program *program, const cgh_look *look, int64_t first_row) {
    const int64_t length = look->eyes->grid[CGH_X], window = look->eyes->window;
    int64_t bin = (cgh_window_start(look) % length + length) % length;
    for (int64_t done = 0; done < window; done += length - bin, bin = 0)
        cgh_add_load(program, HIFFT_MAIN,
                     (cgh_window){CGH_SLABS, HIFFT_ROWS, -first_row, done, bin,
                                  cgh_min(length - bin, window - done)});
}

static void narrow_rows(cgh_program *program, const position *at, int64_t index, cgh_span rows) {
    const cgh_look look = look_of(at, index);
    cgh_begin_rows(program, rows, look.eyes->window);
    load_window(program, &look, rows.first);
    cgh_add_fft(program, HIFFT_MAIN, HIFFT_INVERSE);
    cgh_converge_args *args = cgh_add_apply(program, &cgh_converge_op, (double)look.eyes->window);
    if (args)
        *args = cgh_convergence(&look);
    cgh_add_fft(program, HIFFT_MAIN, HIFFT_FORWARD);
    cgh_add_store(program, HIFFT_MAIN,
                  (cgh_window){CGH_FIELD, HIFFT_ROWS, top_of(at, index), at->columns.first,
                               .count = at->columns.count});
}

static void write_band(cgh_program *program, const void *context, int64_t band) {
    const position *at = context;
    const cgh_plane *plate = at->whole.plate;
    const int64_t length = at->whole.eyes->grid[CGH_X],
                  height = program->setting.matrices[CGH_SLABS].height;
    const cgh_span rows = cgh_overlap(plate->rows, (cgh_span){band * height, height});
    cgh_begin_rows(program, rows, length);
    cgh_charge_to(program, CGH_STEP_SOURCE);
    plate->kind->add_light(program, plate, (cgh_row_request){at->whole.colour, .fold = 1});
    cgh_charge_to(program, CGH_STEP_PROPAGATE);
    cgh_add_fft(program, HIFFT_MAIN, HIFFT_FORWARD);
    cgh_add_store(program, HIFFT_MAIN,
                  (cgh_window){CGH_SLABS, HIFFT_ROWS, -rows.first, .count = length});
    cgh_open_pass(program)->transforms = band == 0 && at->columns.first == 0;
    const int count = (int)at->group.count;
    for (int i = 0; i < count; i = cgh_next_item(program, i, count))
        narrow_rows(program, at, at->group.first + i, rows);
}

static void sweep_rows(cgh_program *program, position *at, int64_t part) {
    const cgh_eyes *eyes = at->whole.eyes;
    const int64_t columns = part_columns(eyes, &program->setting);
    at->columns =
        cgh_overlap((cgh_span){0, eyes->bins[CGH_X]}, (cgh_span){part * columns, columns});
    cgh_add_laps(
        program,
        cgh_divide_up(eyes->scene->size[CGH_Y], program->setting.matrices[CGH_SLABS].height),
        write_band, at, sizeof *at);
}

static void transform_columns(cgh_program *program, const position *at) {
    const cgh_eyes *eyes = at->whole.eyes;
    const int64_t length = eyes->grid[CGH_Y], height = eyes->scene->size[CGH_Y];
    cgh_begin_columns(program, (cgh_span){0, at->columns.count}, length);
    cgh_charge_to(program, CGH_STEP_PROPAGATE);
    cgh_add_load(program, HIFFT_MAIN,
                 (cgh_window){CGH_FIELD, HIFFT_COLUMNS, .matrix_start = top_of(at, at->look),
                              .count = height});
    cgh_add_clear(program, HIFFT_MAIN, height, length - height);
    cgh_add_fft(program, HIFFT_MAIN, HIFFT_FORWARD);
    for (int64_t done = 0; done < eyes->bins[CGH_Y]; done += length)
        cgh_add_store(program, HIFFT_MAIN,
                      (cgh_window){CGH_SPECTRUM, HIFFT_COLUMNS, at->columns.first, 0, done,
                                   cgh_min(length, eyes->bins[CGH_Y] - done)});
}

/* ---- From a pupil to its views ---- */

static void load_bins(cgh_program *program, cgh_window bins) {
    cgh_add_load(program, HIFFT_MAIN, bins);
    cgh_add_clear(program, HIFFT_MAIN, bins.count, cgh_open_pass(program)->length - bins.count);
}

static void add_term(cgh_program *program, const position *at, int axis, int node) {
    const cgh_span frame = at->whole.eyes->frame[axis];
    cgh_add_fft(program, HIFFT_MAIN, HIFFT_INVERSE);
    cgh_weigh_args *args = cgh_add_apply(program, &cgh_weigh_op, (double)frame.count);
    if (args)
        *args = cgh_node_weight(frame, node, at->nodes[axis]);
}

/* Sums a column of nodes, and adds that to the view. The last column delivers it. */
static void add_nodes(cgh_program *program, const position *at, int column) {
    const cgh_eyes *eyes = at->whole.eyes;
    const cgh_look look = look_of(at, at->look);
    const cgh_span across = eyes->frame[CGH_X], down = eyes->frame[CGH_Y];
    cgh_begin_columns(program, (cgh_span){0, eyes->bins[CGH_X]}, eyes->view_grid[CGH_Y]);
    cgh_charge_to(program, CGH_STEP_ACCUMULATE);
    for (int row = 0; row < at->nodes[CGH_Y]; row = cgh_next_item(program, row, at->nodes[CGH_Y])) {
        load_bins(program, (cgh_window){CGH_SPECTRUM, HIFFT_COLUMNS, .count = eyes->bins[CGH_Y]});
        cgh_pupil_args *args = cgh_add_apply(program, &cgh_pupil_op, (double)eyes->bins[CGH_Y]);
        if (args)
            *args = cgh_pupil_at(&look, at->distance, (int[]){column, row}, at->nodes);
        add_term(program, at, CGH_Y, row);
    }
    cgh_add_store(program, HIFFT_SECOND,
                  cgh_slab_columns((cgh_slab){VIEW_COLUMNS, 0}, down.first, down));

    const cgh_window sum = {VIEW_SUM, HIFFT_ROWS, -down.first, across.first, .count = across.count};
    cgh_begin_rows(program, down, eyes->view_grid[CGH_X]);
    load_bins(program,
              (cgh_window){VIEW_COLUMNS, HIFFT_ROWS, -down.first, .count = eyes->bins[CGH_X]});
    if (column > 0)
        cgh_add_load(program, HIFFT_SECOND, sum);
    add_term(program, at, CGH_X, column);
    if (column + 1 < at->nodes[CGH_X]) {
        cgh_add_store(program, HIFFT_SECOND, sum);
    } else {
        cgh_add_encoding(program, &at->whole.sink, 0);
        cgh_add_saving(program, &at->whole.sink);
    }
}

static void write_view(cgh_program *program, const void *context, int64_t index) {
    position at = *(const position *)context;
    const cgh_sight *whole = &at.whole;
    const cgh_look look = look_of(&at, at.look);
    const int64_t view = at.look * whole->eyes->distance_count + index;
    at.distance = whole->eyes->distances[index];
    for (int axis = 0; axis < 2; axis++)
        at.nodes[axis] = (int)cgh_min(cgh_node_count(&look, at.distance, axis), CGH_MOST_NODES);
    cgh_add_call(program, CGH_STEP_SAVE, whole->begins_view, whole->sink.context, view);
    for (int i = 0; i < at.nodes[CGH_X]; i = cgh_next_item(program, i, at.nodes[CGH_X]))
        add_nodes(program, &at, i);
    cgh_add_call(program, CGH_STEP_SAVE, whole->ends_view, whole->sink.context, view);
}

/* ---- The order of the work ---- */

/* Only a group of one look has several parts. */
static void write_early_part(cgh_program *program, const void *context, int64_t part) {
    position at = *(const position *)context;
    sweep_rows(program, &at, part);
    transform_columns(program, &at);
}

static void write_look(cgh_program *program, const void *context, int64_t index) {
    position at = *(const position *)context;
    at.look += index;
    transform_columns(program, &at);
    cgh_add_laps(program, at.whole.eyes->distance_count, write_view, &at, sizeof at);
}

static void write_group(cgh_program *program, const void *context, int64_t index) {
    position at = *(const position *)context;
    const cgh_choice *choice = &program->setting.choice;
    const int64_t sharing = sharing_looks(&at.whole),
                  groups = cgh_divide_up(sharing, choice->group),
                  first = index % groups * choice->group;
    at.look = index / groups * sharing + first;
    at.group = (cgh_span){at.look, cgh_min(choice->group, sharing - first)};
    cgh_add_call(program, CGH_STEP_READ, at.whole.begins_look, at.whole.sink.context, at.look);
    cgh_add_laps(program, choice->splits - 1, write_early_part, &at, sizeof at);
    sweep_rows(program, &at, choice->splits - 1);
    cgh_add_laps(program, at.group.count, write_look, &at, sizeof at);
}

void cgh_add_sight(cgh_program *program, const cgh_sight *sight) {
    const int64_t groups = cgh_divide_up(sharing_looks(sight), program->setting.choice.group);
    cgh_add_laps(program, groups * (sight->disperses ? sight->eyes->wavelength_count : 1),
                 write_group, &(position){.whole = *sight}, sizeof(position));
}
