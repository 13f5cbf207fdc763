/* The fused schedule. It goes through the spectrum one part of its columns at a time, and through
 * the result one band of rows at a time. Summing L planes takes L + 1 transforms, and so does
 * refocusing at L distances if the hologram's spectrum can be kept. */
#include "schedule.h"

/* The sizes that follow from the planner's choice. */
typedef struct division {
    cgh_parts parts;
    int own_parts; /* each rank computes and holds this many, at most */
    int64_t band_rows, field_rows;
    bool borrows_field; /* a group's first slab waits in the part's place in the field */
} division;

static division divide(const cgh_extent *extent, const cgh_setting *setting) {
    const cgh_choice *choice = &setting->choice;
    const int64_t residue_columns = cgh_divide_up(extent->lit_columns, choice->fold);
    division sizes = {
        .parts = {choice->fold, choice->splits, residue_columns,
                  cgh_divide_up(residue_columns, choice->splits)},
        .own_parts = (int)cgh_divide_up((int64_t)choice->fold * choice->splits, setting->ranks),
        .band_rows = cgh_divide_up(extent->output_rows, choice->bands)};
    sizes.borrows_field = choice->field_place != HIFFT_IN_FILES &&
                          choice->slab_place == choice->field_place &&
                          (sizes.own_parts == 1 || extent->tallest_plane <= sizes.band_rows);
    sizes.field_rows = cgh_max(sizes.band_rows, sizes.borrows_field ? extent->tallest_plane : 0);
    return sizes;
}

static bool declare(const cgh_extent *extent, cgh_setting *setting) {
    const cgh_choice *choice = &setting->choice;
    const division sizes = divide(extent, setting);
    const int64_t columns = sizes.parts.part_columns,
                  parts = (int64_t)choice->fold * choice->splits;
    const bool shares_spectrum = extent->view_count && choice->group > 1;
    if (extent->grid[CGH_X] % choice->fold != 0 ||
        (choice->splits - 1) * columns >= sizes.parts.residue_columns)
        return false;
    if (shares_spectrum && (choice->group < extent->view_count || parts * choice->bands > 1 ||
                            choice->slab_place == HIFFT_IN_FILES))
        return false;
    cgh_declare_field(setting, cgh_slab_width(columns, choice->field_place),
                      sizes.field_rows * sizes.own_parts, sizes.field_rows * parts);
    /* Pinning does not pay for a field that crosses the bus only a few times. */
    if (choice->field_place == HIFFT_ON_HOST && choice->slab_place == HIFFT_ON_GPU &&
        choice->bands <= 2)
        setting->matrices[CGH_FIELD].place = HIFFT_ON_HOST_UNPINNED;
    const int slabs = (int)cgh_min(choice->group, extent->plane_count) - sizes.borrows_field;
    setting->matrices[CGH_SLABS] =
        (cgh_matrix){cgh_slab_width(columns, choice->slab_place), slabs * extent->tallest_plane,
                     choice->slab_place, setting->precision};
    if (shares_spectrum || choice->group < extent->plane_count)
        setting->matrices[CGH_SPECTRUM] = cgh_spectrum_matrix(
            columns, extent->grid[CGH_Y], choice->slab_place, setting->precision);
    return true;
}

/* Where the schedule has got to. Each level of laps fills in some more. */
typedef struct position {
    cgh_propagation whole;
    division sizes;
    cgh_propagator propagator;
    int64_t view;
    cgh_span band;
} position;

static position start_of(const cgh_program *program, const cgh_propagation *whole) {
    const division sizes = divide(whole->extent, &program->setting);
    return (position){*whole, sizes,
                      .propagator = {whole->extent->propagator, whole->geometry,
                                     cgh_lit_bins(&whole->geometry, CGH_X, whole->nearest).low,
                                     .parts = sizes.parts}};
}

static void sum_planes(cgh_program *program, const position *at, const cgh_propagator *propagator,
                       cgh_slab field) {
    const int count = at->whole.plane_count, group = program->setting.choice.group;
    const int groups = (int)cgh_divide_up(count, group);
    const int64_t tallest = at->whole.extent->tallest_plane;
    const bool borrows = at->sizes.borrows_field;
    for (int index = 0; index < groups; index = cgh_next_item(program, index, groups)) {
        const int first = index * group;
        const cgh_crossing crossing = {.planes = at->whole.planes + first,
                                       .count = (int)cgh_min(group, count - first),
                                       .first_slab = borrows ? field : (cgh_slab){CGH_SLABS, 0},
                                       .second_slab = {CGH_SLABS, borrows ? 0 : tallest},
                                       .slab_rows = tallest,
                                       .hologram_rows = at->band,
                                       .hologram_slab = field,
                                       .loads_spectrum = index > 0,
                                       .stores_spectrum = index < groups - 1};
        cgh_sum_planes(program, propagator, &crossing);
    }
}

static void refocus(cgh_program *program, const position *at, const cgh_propagator *propagator,
                    cgh_slab field) {
    const bool shares_spectrum = program->setting.choice.group > 1;
    const cgh_plane view = {at->whole.distances[at->view], at->band, .kind = NULL};
    const cgh_crossing crossing = {.planes = &view,
                                   .count = 1,
                                   .first_slab = field,
                                   .hologram_rows = at->whole.planes->rows,
                                   .hologram_slab =
                                       at->sizes.borrows_field ? field : (cgh_slab){CGH_SLABS, 0},
                                   .loads_spectrum = shares_spectrum && at->view > 0,
                                   .stores_spectrum = shares_spectrum && at->view == 0};
    if (!crossing.loads_spectrum)
        cgh_put_plane(program, propagator, at->whole.planes, crossing.hologram_slab);
    propagator->kind->adjoint(program, propagator, &crossing);
}

static cgh_status meet(void *context, int64_t index, const cgh_runtime *runtime) {
    (void)context, (void)index;
    return cgh_ranks_meet(runtime->caller);
}

static void write_part(cgh_program *program, const void *context, int64_t lap) {
    const position *at = context;
    const cgh_setting *setting = &program->setting;
    cgh_propagator propagator = at->propagator;
    propagator.part = setting->rank * at->sizes.own_parts + (int)lap;
    if (propagator.part < setting->choice.fold * setting->choice.splits)
        (at->whole.distances ? refocus : sum_planes)(
            program, at, &propagator, (cgh_slab){CGH_FIELD, lap * at->sizes.field_rows});
    if (setting->choice.field_place == HIFFT_IN_FILES)
        cgh_add_checkpoint(program);
    /* So that a failure on one rank soon stops them all. */
    if (setting->ranks > 1)
        cgh_add_call(program, CGH_STEP_START, meet, NULL, 0);
}

static void deliver(cgh_program *program, const position *at, cgh_span rows) {
    cgh_deliver(program, &at->propagator, (cgh_slab){cgh_shared_field(program), 0},
                at->sizes.field_rows, rows, &at->whole.sink);
}

static void write_band(cgh_program *program, const void *context, int64_t band) {
    position at = *(const position *)context;
    const cgh_span rows = at.whole.sink.rows;
    at.band =
        cgh_overlap(rows, (cgh_span){rows.first + band * at.sizes.band_rows, at.sizes.band_rows});
    cgh_add_laps(program, at.sizes.own_parts, write_part, &at, sizeof at);
    deliver(program, &at, at.band);
    cgh_add_checkpoint(program);
}

static void write_result(cgh_program *program, const position *at) {
    cgh_add_laps(program, cgh_divide_up(at->whole.sink.rows.count, at->sizes.band_rows), write_band,
                 at, sizeof *at);
    if (at->whole.distances)
        cgh_add_call(program, CGH_STEP_SAVE, at->whole.ends_view, at->whole.sink.context, at->view);
}

static void write_later_view(cgh_program *program, const void *context, int64_t lap) {
    position at = *(const position *)context;
    at.view = lap + 1;
    write_result(program, &at);
}

static void propagate(cgh_program *program, const cgh_propagation *propagation) {
    const position start = start_of(program, propagation);
    write_result(program, &start);
    cgh_add_laps(program, propagation->extent->view_count - 1, write_later_view, &start,
                 sizeof start);
}

static void deliver_again(cgh_program *program, const cgh_propagation *propagation) {
    const position start = start_of(program, propagation);
    if (program->setting.choice.bands > 1)
        write_result(program, &start);
    else
        deliver(program, &start, propagation->sink.rows);
}

const cgh_scheduler cgh_in_parts = {declare, propagate, deliver_again};
