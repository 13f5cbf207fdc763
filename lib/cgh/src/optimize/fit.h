/* Gerchberg-Saxton and gradient descent: pixels whose refocused light fits the scene. fit_passes.c
 * writes the program, fit.c decides between its passes, fit_solution.c links it to other runs, and
 * fit_report.c says how it went. */
#ifndef CGH_FIT_H
#define CGH_FIT_H

#include "balance.h"
#include "levels.h"

/* Iterations come in rounds. Each round compares every group of focuses equally often, and looks
 * once through a smaller pupil and once through a larger one. */
enum { CGH_ROUND = 12 };

typedef struct cgh_iteration {
    int group; /* it compares this focus, and those a multiple of the number of groups after it */
    double pupil; /* over the iris */
} cgh_iteration;

/* What a run leaves for the next. */
typedef struct cgh_fit_solution {
    double brightening[CGH_RGB]; /* the last scale over the first */
    double loss[CGH_RGB];
    double drift[CGH_RGB]; /* the shares of fresh guesses, summed since the last large one */
    char states[];         /* for each page */
} cgh_fit_solution;

typedef struct cgh_fit {
    cgh_solver *solver;
    const cgh_loss_kind *loss_kind;
    void *loss;
    cgh_aim aim;
    cgh_levels levels;
    cgh_extent extent; /* of the direct field, where the fit starts */
    char *direct_field;
    int64_t lowest_bin, columns; /* of the spectrum, that any wavelength lights */
    int groups;

    /* Of the wavelength that is being fitted. */
    cgh_balance balance;
    double first_scale;
    cgh_blend_args blend;
    int64_t page; /* whose states are being moved to or from a solution */
    cgh_guess_args guesses[CGH_MOST_SUBFRAMES];
    cgh_phase_args move;
    double started, seconds; /* of the iterations */
    int locking; /* the number of last iterations that lock pixels on levels, once it is known */
    int steady_steps; /* that the momentum has built up over */
    double latest_loss;
    json_t *history;
} cgh_fit;

static inline int64_t cgh_field_row_bytes(const cgh_scene *scene) {
    return scene->size[CGH_X] * cgh_value_bytes(scene->precision);
}

/* The first iterations, which do not make a whole round, are the last ones of a round. */
static inline int cgh_place_in_round(const cgh_fit *fit, int done) {
    return (done + CGH_ROUND - fit->solver->scene->optimize.iterations % CGH_ROUND) % CGH_ROUND;
}

/* The most focuses that one iteration compares. */
static inline int cgh_group_size(const cgh_fit *fit) {
    return (int)cgh_divide_up(fit->aim.focus_count, fit->groups);
}

cgh_iteration cgh_iteration_at(const cgh_fit *fit, int place);
double cgh_widest_pupil(const cgh_scene *scene);

/* The frequencies that reach the camera. */
cgh_geometry cgh_fit_geometry(const cgh_fit *fit, int colour, double pupil);

/* The arguments of the op that moves the pixels, but for its numbers. With `is_tilted`, its field
 * is as the propagator wants it. */
cgh_phase_args cgh_phase_args_of(const cgh_fit *fit, int colour, cgh_phase_rule rule,
                                 bool is_tilted);

/* The program's calls, in order. The index is the wavelength's. */
cgh_call_fn cgh_fit_prepare, cgh_fit_guess_plainly, cgh_fit_guess, cgh_fit_choose_move,
    cgh_fit_finish;
cgh_lap_fn cgh_fit_goes_on;

/* Once every group has been compared. */
void cgh_fit_note_losses(cgh_fit *fit, const cgh_runtime *runtime);
/* Aims at another scale, and has the guesses start there. */
void cgh_fit_rescale(cgh_fit *fit, int colour, double scale);

/* For the solver's solutions. The first call follows a comparison of the earlier one. The second
 * has a page for its index, and comes before a pass that moves that page's states. */
cgh_call_fn cgh_fit_weigh_change, cgh_fit_choose_page;
hifft_io_fn cgh_fit_fetch_states, cgh_fit_keep_states;
void cgh_fit_leave_figures(const cgh_fit *fit, int colour);

#endif
