#include "targets.h"

#include <stdlib.h>

static cgh_span covered(const cgh_objects *objects, int64_t layer, int axis) {
    return objects->images[layer].placement[axis].covered;
}

static int64_t rows_before(const cgh_objects *objects, int64_t layer) {
    int64_t rows = 0;
    for (int64_t i = 0; i < layer; i++)
        rows += covered(objects, i, CGH_Y).count;
    return rows;
}

static void matrix_size(const cgh_objects *objects, int64_t size[2]) {
    size[CGH_X] = 1;
    for (int i = 0; i < objects->scene->layer_count; i++)
        size[CGH_X] = cgh_max(size[CGH_X], covered(objects, i, CGH_X).count);
    size[CGH_Y] = cgh_max(rows_before(objects, objects->scene->layer_count), 1);
}

void cgh_targets_count(const cgh_objects *objects, cgh_problem *problem) {
    int64_t size[2];
    matrix_size(objects, size);
    problem->own_bytes +=
        (double)size[CGH_X] * (double)size[CGH_Y] * (double)cgh_value_bytes(problem->precision);
    problem->uploaded_bytes += CGH_GPU_PAGE_BYTES;
    problem->held_bytes +=
        (double)problem->source_count * (sizeof(cgh_plane) + sizeof(cgh_source)) +
        2 * sizeof(double) * (double)objects->scene->size[CGH_Y];
}

static void list_planes(cgh_targets *targets, const cgh_objects *objects) {
    const cgh_source *sources = objects->sources,
                     *end = sources + objects->job->problem.source_count;
    targets->count = 0;
    for (const cgh_source *source = sources; source < end; source++) {
        const cgh_layer_args *step = source->context;
        const cgh_layer_image *image = &objects->images[step->layer];
        const cgh_span rows = covered(objects, step->layer, CGH_Y);
        cgh_plane *plane = &targets->planes[targets->count];
        *plane = (cgh_plane){.step = step,
                             .rows = image->layer->depth.planes
                                         ? cgh_overlap(rows, image->plane_rows[step->plane])
                                         : rows,
                             .columns = covered(objects, step->layer, CGH_X),
                             .target_shift = rows_before(objects, step->layer) - rows.first,
                             .rank = 1,
                             .is_black = image->is_black};
        if (plane->rows.count <= 0 || plane->columns.count <= 0)
            continue;
        for (const cgh_source *other = sources; other < end; other++)
            plane->rank += other->distance > source->distance;
        targets->sources[targets->count++] = (cgh_source){.distance = source->distance,
                                                          .rows = plane->rows,
                                                          .runs = &plane->rows,
                                                          .run_count = 1};
    }
}

hifft_window cgh_targets_window(const cgh_targets *targets, const cgh_plane *plane) {
    return (hifft_window){.matrix = targets->matrix,
                          .axis = HIFFT_ROWS,
                          .line_shift = plane->target_shift,
                          .line_start = plane->columns.first,
                          .count = plane->columns.count};
}

/* Rows are tallied apart, so that the totals do not depend on the workers. */
typedef struct tally {
    hifft_precision precision;
    cgh_span columns;
    struct {
        double pixels, energy;
    } * rows;
} tally;

static int tally_rows(void *context, int64_t first_row, int64_t count, void *rows, int64_t pitch) {
    const tally *sums = context;
    for (int64_t row = 0; row < count; row++) {
        double pixels = 0, energy = 0;
        for (int64_t x = sums->columns.first; x < cgh_end(sums->columns); x++) {
            const double wanted =
                cgh_sample_at(cgh_real_of(sums->precision), (char *)rows + row * pitch, 2 * x);
            const double rank =
                cgh_sample_at(cgh_real_of(sums->precision), (char *)rows + row * pitch, 2 * x + 1);
            pixels += rank > 0 || (rank < 0 && wanted > 0);
            energy += rank != 0 ? wanted * wanted : 0;
        }
        sums->rows[first_row + row].pixels = pixels;
        sums->rows[first_row + row].energy = energy;
    }
    return 0;
}

static void settle_with_planes(const cgh_targets *targets, const cgh_plane *own, bool of_own_layer,
                               cgh_pass *pass) {
    for (const cgh_plane *other = targets->planes; other < targets->planes + targets->count;
         other++) {
        if ((other->step->layer == own->step->layer) != of_own_layer ||
            (!of_own_layer && other->is_black) ||
            cgh_overlap(own->columns, other->columns).count <= 0)
            continue;
        const cgh_target_args step = {*own->step, *other->step, other->rank};
        hifft_pass_limit(pass->steps, other->rows.first, other->rows.count);
        cgh_pass_apply(pass, &cgh_target_op, &step);
    }
    hifft_pass_limit(pass->steps, pass->lines.first, pass->lines.count);
}

/* `own` is any plane of the layer. */
static cgh_status make_layer(cgh_targets *targets, const cgh_objects *objects, const cgh_plane *own,
                             tally *sums) {
    const cgh_span rows = covered(objects, own->step->layer, CGH_Y);
    const int64_t length = cgh_end(own->columns);
    cgh_pass pass;
    CGH_TRY(cgh_pass_begin(objects->job, rows, length, &pass));
    cgh_pass_stage(&pass, CGH_STAGE_SOURCE);
    hifft_pass_clear(pass.steps, HIFFT_MAIN, 0, length);
    settle_with_planes(targets, own, true, &pass);
    settle_with_planes(targets, own, false, &pass);
    hifft_pass_store(pass.steps, HIFFT_MAIN, cgh_targets_window(targets, own));
    sums->columns = own->columns;
    hifft_pass_emit(pass.steps, HIFFT_MAIN, length * cgh_value_bytes(sums->precision), tally_rows,
                    sums);
    CGH_TRY(cgh_pass_run(&pass));
    for (int64_t row = rows.first; row < cgh_end(rows); row++) {
        targets->pixels += sums->rows[row].pixels;
        targets->energy += sums->rows[row].energy;
    }
    return CGH_OK;
}

static cgh_status make_layers(cgh_targets *targets, const cgh_objects *objects, tally *sums) {
    for (int layer = 0; layer < objects->scene->layer_count; layer++) {
        int i = 0;
        while (i < targets->count && targets->planes[i].step->layer != (uint32_t)layer)
            i++;
        if (i < targets->count)
            CGH_TRY(make_layer(targets, objects, &targets->planes[i], sums));
    }
    return CGH_OK;
}

cgh_status cgh_targets_prepare(cgh_targets *targets, const cgh_objects *objects) {
    const cgh_job *job = objects->job;
    int64_t size[2];
    matrix_size(objects, size);
    CGH_TRY(cgh_ensure_matrix(job, job->problem.precision, size[CGH_X], size[CGH_Y],
                              job->plan.field_place, &targets->matrix));
    if (!targets->planes) { /* every wavelength has as many */
        targets->planes = calloc((size_t)job->problem.source_count, sizeof(cgh_plane));
        targets->sources = calloc((size_t)job->problem.source_count, sizeof(cgh_source));
    }
    targets->pixels = targets->energy = 0;
    tally sums = {.precision = job->problem.precision,
                  .rows = calloc((size_t)objects->scene->size[CGH_Y], sizeof *sums.rows)};
    const bool allocated = targets->planes && targets->sources && sums.rows;
    if (allocated)
        list_planes(targets, objects);
    const cgh_status status =
        allocated ? make_layers(targets, objects, &sums) : cgh_out_of_memory(job->error);
    free(sums.rows);
    return status;
}

void cgh_targets_free(cgh_targets *targets) {
    hifft_matrix_destroy(targets->matrix);
    free(targets->planes);
    free(targets->sources);
}
