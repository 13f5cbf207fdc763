/* How a fit goes on from an earlier run. A solution that only ever followed a moving picture would
 * gather vortices, which no iteration removes, and end up worse than a fresh start. So the more the
 * picture has changed, the further the solution is taken towards a fresh guess. */
#include "fit.h"

/* Once the earlier solution's loss has risen by this much, a fresh start does as well. */
static const double USELESS_LOSS = 0.08;
/* A share above a half leaves no vortex that the guess lacks. A slow change gets such a share once
 * its smaller ones have added up to this. */
static const double CLEARING_SHARE = 0.55, MOST_DRIFT = 1.5;

static double mean_loss(const cgh_fit *fit) {
    double sum = 0;
    for (int focus = 0; focus < fit->aim.focus_count; focus++)
        sum += fit->balance.losses[focus];
    return sum / fit->aim.focus_count;
}

static bool chooses_light(const cgh_fit *fit) {
    return fit->solver->scene->optimize.light == 0 && fit->first_scale > 0;
}

cgh_status cgh_fit_weigh_change(void *state, int64_t colour, const cgh_runtime *runtime) {
    cgh_fit *fit = state;
    const cgh_fit_solution *earlier = fit->solver->earlier;
    cgh_fit_note_losses(fit, runtime);
    /* A correction is for the very hologram that was measured. */
    double share =
        fit->solver->sequel == CGH_MEASURED
            ? 0
            : sqrt(cgh_clamp((mean_loss(fit) - earlier->loss[colour]) / USELESS_LOSS, 0, 1));
    const double drift = earlier->drift[colour] + share;
    share = drift > MOST_DRIFT ? fmax(share, CLEARING_SHARE) : share;
    ((cgh_fit_solution *)fit->solver->found)->drift[colour] = share < CLEARING_SHARE ? drift : 0;
    fit->blend.share = (float)share;
    if (chooses_light(fit))
        cgh_fit_rescale(fit, (int)colour,
                        fit->first_scale * pow(earlier->brightening[colour], 1 - share));
    return CGH_OK;
}

void cgh_fit_leave_figures(const cgh_fit *fit, int colour) {
    cgh_fit_solution *found = fit->solver->found;
    found->brightening[colour] = chooses_light(fit) ? fit->balance.scale / fit->first_scale : 1;
    found->loss[colour] = mean_loss(fit);
}

cgh_status cgh_fit_choose_page(void *state, int64_t page, const cgh_runtime *runtime) {
    (void)runtime;
    ((cgh_fit *)state)->page = page;
    return CGH_OK;
}

static int64_t solved_row(const cgh_fit *fit, int64_t row) {
    const cgh_scene *scene = fit->solver->scene;
    return (fit->page * scene->size[CGH_Y] + row) * cgh_field_row_bytes(scene);
}

int cgh_fit_fetch_states(void *state, int64_t first_row, int64_t count, void *rows,
                         int64_t stride) {
    const cgh_fit *fit = state;
    const cgh_fit_solution *earlier = fit->solver->earlier;
    const int64_t bytes = cgh_field_row_bytes(fit->solver->scene);
    cgh_copy_rows(rows, stride, earlier->states + solved_row(fit, first_row), bytes, count, bytes);
    return 0;
}

int cgh_fit_keep_states(void *state, int64_t first_row, int64_t count, void *rows, int64_t stride) {
    const cgh_fit *fit = state;
    cgh_fit_solution *found = fit->solver->found;
    const int64_t bytes = cgh_field_row_bytes(fit->solver->scene);
    cgh_copy_rows(found->states + solved_row(fit, first_row), bytes, rows, stride, count, bytes);
    return 0;
}
