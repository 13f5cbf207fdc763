#include "balance.h"

static const double LIGHT_WITH_IRIS = 0.3, LIGHT_WITHOUT = 0.5;
/* In the far field, a start that is within the loss below keeps more, since light that is shed
 * lands right beside the picture. */
static const double FAR_LIGHT = 0.95, SMOOTH_FAR_LIGHT = 0.975, SMOOTH_LOSS = 0.01;
/* Light moves only so far sideways, so no patch can be much brighter than the hologram. */
static const double BRIGHTEST_PATCH = 1.5;
/* Between these shares of the iterations the balance can change. A bright fit starts out worse than
 * double phase, so it also gets this many iterations first, and as many again for the reviews. */
static const double FIRST_REVIEW = 0.2, LAST_REVIEW = 0.5, HEAD_START = 40;
/* By the last review, a fit whose loss is over this share of double phase's is short of light. If
 * it is so throughout, it keeps the second share of its extra brightness. */
static const double CLEAR_GAIN = 0.7, LEFT_OVER = 0.01;
/* Weights start within this factor of each other, and one can grow by it again while its loss is
 * over this share of double phase's. */
static const double MOST_FAVOUR = 16, LEAST_GAIN = 0.85;
/* With no iris, a picture that gets this much more than it aims at has no room to shed it. */
static const double GLUT = 1.02;

double cgh_linear_range(cgh_encoding encoding) {
    return encoding == CGH_BINARY ? 0.25 : encoding == CGH_BINARY_PHASE ? 0.5 : 1;
}

/* The share of the light that the levels can send to one side. */
static double far_ceiling(const cgh_scene *scene) {
    const double step = M_PI / (1 << scene->bits);
    return cgh_is_real(scene->encoding) ? 1.3 * pow(cgh_linear_range(scene->encoding), 2)
                                        : pow(sin(step) / step, 2);
}

static double first_far_scale(const cgh_scene *scene, const cgh_aim *aim, double all_light) {
    return all_light * sqrt(scene->optimize.light > 0 ? scene->optimize.light / aim->delivered
                                                      : FAR_LIGHT * far_ceiling(scene));
}

cgh_balance cgh_first_balance(const cgh_scene *scene, const cgh_aim *aim, double greatest) {
    cgh_balance balance = {scene, .focus_count = aim->focus_count};
    for (int focus = 0; focus < aim->focus_count; focus++)
        balance.weights[focus] = 1;
    if (!(aim->energy > 0 && greatest > 0))
        return balance;
    const double range = cgh_linear_range(scene->encoding),
                 all_light =
                     sqrt((double)scene->size[CGH_X] * (double)scene->size[CGH_Y] / aim->energy),
                 usual =
                     range * all_light * sqrt(scene->iris > 0 ? LIGHT_WITH_IRIS : LIGHT_WITHOUT),
                 reachable = range * sqrt(BRIGHTEST_PATCH / aim->densest);
    if (scene->far.present) {
        balance.plain_scale = balance.scale = first_far_scale(scene, aim, all_light);
        return balance;
    }
    balance.plain_scale = range / greatest;
    balance.scale = scene->optimize.light > 0 ? all_light * sqrt(scene->optimize.light)
                                              : fmin(usual, fmax(reachable, balance.plain_scale));
    return balance;
}

/* One hologram cannot be sharp in focus and blur like a camera too. Equal weights would give up the
 * focuses where most is sharp, which the direct hologram shows well. Subframes can do more of both.
 */
void cgh_weigh_focuses(cgh_balance *balance) {
    double worst = 0;
    if (balance->scene->far.present && balance->scene->optimize.light == 0 &&
        balance->losses[0] < SMOOTH_LOSS)
        balance->scale *= sqrt(SMOOTH_FAR_LIGHT / FAR_LIGHT);
    for (int focus = 0; focus < balance->focus_count; focus++)
        worst = fmax(worst, balance->plain_losses[focus] = balance->losses[focus]);
    for (int focus = 0; focus < balance->focus_count && worst > 0; focus++)
        balance->weights[focus] = pow(worst / fmax(balance->losses[focus], worst / MOST_FAVOUR),
                                      balance->scene->subframes > 1 ? 0.5 : 1);
}

void cgh_review_balance(cgh_balance *balance, double found_scale, int done) {
    const cgh_scene *scene = balance->scene;
    const double first = fmax(FIRST_REVIEW * scene->optimize.iterations, HEAD_START),
                 last = fmax(LAST_REVIEW * scene->optimize.iterations, 2 * HEAD_START);
    if (scene->far.present || scene->encoding != CGH_PHASE || done < first || done > last)
        return;
    const bool is_free = scene->optimize.light == 0;
    if (scene->iris == 0) {
        balance->scale = fmax(balance->scale, is_free ? found_scale / GLUT : 0);
        return;
    }
    double mean_ratio = 0;
    for (int focus = 0; focus < balance->focus_count; focus++) {
        const double ratio = balance->losses[focus] / fmax(balance->plain_losses[focus], 1e-12);
        mean_ratio += ratio / balance->focus_count;
        balance->weights[focus] *=
            ratio > LEAST_GAIN ? pow(MOST_FAVOUR, 1 / (last - first + 1)) : 1;
    }
    const double extra = balance->scale - balance->plain_scale;
    if (is_free && extra > 0 && mean_ratio > pow(CLEAR_GAIN, done / last))
        balance->scale -= extra * (1 - pow(LEFT_OVER, 1 / (last - first + 1)));
}
