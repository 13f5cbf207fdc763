/* From the hindmost slice to the nearest, each is blurred for every focus and laid over those
 * before it. */
#include "targets.h"

/* In cycles a pixel. Coarse targets fade out by here, so that finer detail hardly aliases. */
static const double COARSE_EDGE = 0.6;

typedef struct position {
    const cgh_targets *targets;
    int colour;
    const cgh_slice *slice;
} position;

static void begin_picture_rows(cgh_program *program, const cgh_targets *targets, bool is_fine) {
    cgh_begin_rows(program, targets->picture[is_fine][CGH_Y], targets->grid[CGH_X]);
    cgh_charge_to(program, CGH_STEP_SOURCE);
}

static cgh_window slab_rows(const cgh_targets *targets, int slab, bool is_fine) {
    return (cgh_window){CGH_BLURRING, HIFFT_ROWS,
                        .line_shift = slab * cgh_blurring_slab_rows(targets) -
                                      targets->picture[is_fine][CGH_Y].first,
                        .count = targets->grid[CGH_X]};
}

static cgh_window slab_columns(const cgh_targets *targets, int slab, bool is_fine) {
    const cgh_span rows = targets->picture[is_fine][CGH_Y];
    return (cgh_window){CGH_BLURRING, HIFFT_COLUMNS, .line_start = rows.first,
                        .matrix_start = slab * cgh_blurring_slab_rows(targets),
                        .count = rows.count};
}

static void transform_into(cgh_program *program, const cgh_targets *targets, hifft_buffer buffer,
                           int slab) {
    cgh_add_fft(program, buffer, HIFFT_FORWARD);
    cgh_add_store(program, buffer, slab_rows(targets, slab, true));
}

static void transform_from(cgh_program *program, const cgh_targets *targets, hifft_buffer buffer,
                           int slab, bool is_fine) {
    cgh_add_load(program, buffer, slab_rows(targets, slab, is_fine));
    cgh_add_fft(program, buffer, HIFFT_INVERSE);
}

/* Begins a pass with a slab's blurred columns in the main buffer. `edge` is in cycles a pixel. */
static void blur_columns(cgh_program *program, const cgh_targets *targets, int slab, double radius,
                         double edge) {
    const int64_t *grid = targets->grid;
    cgh_begin_columns(program, (cgh_span){0, grid[CGH_X]}, grid[CGH_Y]);
    cgh_charge_to(program, CGH_STEP_SOURCE);
    cgh_add_clear(program, HIFFT_MAIN, 0, grid[CGH_Y]);
    cgh_add_load(program, HIFFT_MAIN, slab_columns(targets, slab, true));
    cgh_add_fft(program, HIFFT_MAIN, HIFFT_FORWARD);
    cgh_blur_args *args = cgh_add_apply(program, &cgh_blur_op, (double)grid[CGH_Y]);
    for (int axis = 0; args && axis < 2; axis++) {
        const double pixels = (double)grid[axis] / 2;
        args->width = (int32_t)grid[CGH_X];
        args->scale = (float)(1 / ((double)grid[CGH_X] * (double)grid[CGH_Y]));
        args->radius[axis] = (float)(2 * M_PI * radius / (pixels * targets->scene->pitch[axis]));
        args->fading[axis] = (float)(1 / (edge * pixels));
    }
    cgh_add_fft(program, HIFFT_MAIN, HIFFT_INVERSE);
}

/* Begins a pass with the slice's maps in the two buffers. */
static void paint(cgh_program *program, const position *at) {
    const cgh_targets *targets = at->targets;
    begin_picture_rows(program, targets, true);
    cgh_add_clear(program, HIFFT_MAIN, 0, targets->grid[CGH_X]);
    cgh_add_clear(program, HIFFT_SECOND, 0, targets->grid[CGH_X]);
    for (int i = 0; i < at->slice->count; i = cgh_next_item(program, i, at->slice->count)) {
        const cgh_stacked_plane *plane = &targets->stack.planes[at->slice->first + i];
        cgh_layer_args *args =
            cgh_add_apply(program, &cgh_paint_op, (double)targets->picture[true][CGH_X].count);
        if (args)
            *args = cgh_layer_args_of(
                &(cgh_plane){.context = &cgh_layers_of(&targets->sources)[plane->layer],
                             .index = plane->index},
                at->colour);
    }
}

/* Begins a pass with the blurred slice in the main buffer. */
static void blur(cgh_program *program, const position *at, double radius) {
    const cgh_targets *targets = at->targets;
    blur_columns(program, targets, CGH_PAINT, radius, 1);
    cgh_add_store(program, HIFFT_MAIN, slab_columns(targets, CGH_BLURRED_PAINT, true));
    if (at->slice->is_surface) {
        blur_columns(program, targets, CGH_SURFACE, radius, 1);
        cgh_add_store(program, HIFFT_MAIN, slab_columns(targets, CGH_BLURRED_SURFACE, true));
    }
    begin_picture_rows(program, targets, true);
    transform_from(program, targets, HIFFT_MAIN, CGH_BLURRED_PAINT, true);
    if (at->slice->is_surface) {
        transform_from(program, targets, HIFFT_SECOND, CGH_BLURRED_SURFACE, true);
        cgh_add_apply(program, &cgh_normalise_op, (double)targets->grid[CGH_X]);
    }
}

static void write_slice_at_focus(cgh_program *program, const void *context, int64_t focus) {
    const position *at = context;
    const cgh_targets *targets = at->targets;
    const cgh_scene *scene = targets->scene;
    const double radius = cgh_blur_radius(&targets->stack, scene->wavelength[at->colour],
                                          at->slice->distance - targets->stack.focuses[focus]);
    /* An outline's first lap stands for all, and most are out of focus. */
    if (radius < scene->pitch[CGH_X] / 4 &&
        !(program->setting.is_outline && targets->stack.focus_count > 1))
        paint(program, at);
    else
        blur(program, at, radius);
    cgh_add_load(program, HIFFT_SECOND, cgh_target_rows(targets, true, (int)focus));
    cgh_box *picture = cgh_add_apply(program, &cgh_overlay_op, (double)targets->grid[CGH_X]);
    if (picture)
        *picture = cgh_picture_box(targets, true);
    cgh_add_store(program, HIFFT_SECOND, cgh_target_rows(targets, true, (int)focus));
}

static void write_slice(cgh_program *program, const void *context, int64_t index) {
    position at = *(const position *)context;
    const cgh_stack *stack = &at.targets->stack;
    at.slice = &stack->slices[index];
    if (stack->plane_count > 1) {
        paint(program, &at);
        transform_into(program, at.targets, HIFFT_MAIN, CGH_PAINT);
        if (at.slice->is_surface)
            transform_into(program, at.targets, HIFFT_SECOND, CGH_SURFACE);
    }
    cgh_add_laps(program, stack->focus_count, write_slice_at_focus, &at, sizeof at);
}

/* Through a small iris the pixels sample the light fully, and the fit need only match the target's
 * lower frequencies there. */
static void write_coarse_target(cgh_program *program, const void *context, int64_t focus) {
    const cgh_targets *targets = ((const position *)context)->targets;
    begin_picture_rows(program, targets, true);
    cgh_add_clear(program, HIFFT_MAIN, 0, targets->grid[CGH_X]);
    cgh_add_load(program, HIFFT_MAIN, cgh_target_rows(targets, true, (int)focus));
    transform_into(program, targets, HIFFT_MAIN, CGH_PAINT);

    blur_columns(program, targets, CGH_PAINT, 0, COARSE_EDGE);
    cgh_add_clear(program, HIFFT_SECOND, 0, targets->grid[CGH_Y]);
    cgh_add_apply(program, &cgh_add_op, (double)targets->grid[CGH_Y]);
    cgh_add_decimation(program);
    cgh_add_store(program, HIFFT_MAIN, slab_columns(targets, CGH_PAINT, false));

    begin_picture_rows(program, targets, false);
    transform_from(program, targets, HIFFT_SECOND, CGH_PAINT, false);
    cgh_add_decimation(program);
    cgh_add_store(program, HIFFT_MAIN, cgh_target_rows(targets, false, (int)focus));
}

void cgh_add_targets(cgh_program *program, const cgh_targets *targets, int colour) {
    for (int fine = !targets->has_coarse; fine < 2; fine++) {
        const cgh_window rows = cgh_target_rows(targets, fine, 0);
        cgh_begin_rows(program, (cgh_span){0, program->setting.matrices[rows.matrix].height},
                       rows.count);
        cgh_charge_to(program, CGH_STEP_SOURCE);
        cgh_add_clear(program, HIFFT_MAIN, 0, rows.count);
        cgh_add_store(program, HIFFT_MAIN, rows);
    }
    const position at = {targets, colour, NULL};
    cgh_add_laps(program, targets->stack.slice_count, write_slice, &at, sizeof at);
    if (targets->has_coarse)
        cgh_add_laps(program, targets->stack.focus_count, write_coarse_target, &at, sizeof at);
}
