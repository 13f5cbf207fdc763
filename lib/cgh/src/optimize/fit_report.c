/* What a fit says of one wavelength's result, as a camera would judge the saved levels. */
#include "fit.h"
#include "scene/recipe.h"

/* A share of light that is off by more than this factor counts as missed. */
static const double LIGHT_TOLERANCE = 1.1;

static double white_of(const cgh_scene *scene) {
    double gain = scene->far.present;
    for (int i = 0; i < scene->layer_count; i++)
        gain = fmax(gain, scene->layers[i].gain);
    return gain * gain;
}

/* Takes over the facts, and adds the verdict's. NULL without memory. */
static json_t *with_verdict(json_t *facts, cgh_verdict verdict, const cgh_scene *scene) {
    const cgh_likeness likeness = verdict.likeness;
    const bool is_lit = likeness.wanted > 0;
    json_t *more = json_pack(
        "{sf so so sf}", "loss", cgh_loss_of(likeness), "psnr",
        is_lit ? json_real(cgh_psnr_of(likeness, white_of(scene))) : json_null(), "snr",
        is_lit ? json_real(cgh_snr_of(likeness)) : json_null(), "light_share", verdict.light);
    if (json_object_update_new(facts, more) == 0)
        return facts;
    json_decref(facts);
    return NULL;
}

static void announce(const cgh_fit *fit, cgh_verdict whole, cgh_caller *caller) {
    const cgh_scene *scene = fit->solver->scene;
    const double share = whole.light, asked = scene->optimize.light;
    cgh_say(caller, CGH_NOTE, "optimised to %s%s, with %.*f%% of the light in the picture",
            cgh_likeness_text(whole.likeness, white_of(scene)).text,
            fit->aim.focus_count > 1 ? " over the focal stack" : "", share < 0.1 ? 2 : 0,
            100 * share);
    if (asked > 0 && (share * LIGHT_TOLERANCE < asked || share > asked * LIGHT_TOLERANCE))
        cgh_say(
            caller, CGH_WARNING, "%s: optimize.light: asked for %g, and reached %.2g. %s",
            scene->file, asked, share,
            scene->far.present
                ? "The levels and the pixels' width set a limit, and the rest needs a free region"
            : share < asked
                ? "Light moves only so far sideways; ask for less, or set the picture farther away"
                : "The rest has nowhere to go; ask for more, or give it a margin or a smaller "
                  "`iris`");
}

cgh_status cgh_fit_finish(void *state, int64_t colour, const cgh_runtime *runtime) {
    cgh_fit *fit = state;
    const cgh_scene *scene = fit->solver->scene;
    if (fit->solver->found)
        cgh_fit_leave_figures(fit, (int)colour);
    cgh_verdict whole = {0};
    json_t *focuses = json_array();
    for (int focus = fit->aim.focus_count - 1; focus >= 0; focus--) {
        const cgh_verdict own = fit->loss_kind->verdict(fit->loss, focus);
        cgh_likeness_add(&whole.likeness, own.likeness);
        whole.light += own.light / fit->aim.focus_count;
        focuses = cgh_appended(
            focuses,
            with_verdict(json_pack("{sf}", "distance", fit->aim.focuses[focus]), own, scene));
    }
    if (whole.likeness.wanted > 0)
        announce(fit, whole, runtime->caller);
    const json_int_t iterations = (json_int_t)json_array_size(fit->history);
    json_t *facts = json_pack("{sI sf so so}", "iterations", iterations, "seconds", fit->seconds,
                              "focuses", focuses, "history",
                              cgh_appended(fit->history, json_real(cgh_loss_of(whole.likeness))));
    fit->history = NULL;
    if (scene->far.present && json_object_set_new(facts, "efficiency", json_real(whole.light))) {
        json_decref(facts);
        return cgh_out_of_memory(runtime->caller->error);
    }
    /* In the far field a longer wave spreads the same power more thinly. */
    const double gain =
        (scene->far.present ? scene->wavelength[colour] / scene->wavelength[0] : 1) *
        (whole.likeness.found > 0 ? whole.likeness.overlap / whole.likeness.found : 0);
    return cgh_record_optimum(fit->solver, (int)colour, with_verdict(facts, whole, scene),
                              gain * gain);
}
