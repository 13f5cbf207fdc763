#include "spot_solution.h"

/* A spot that has moved by fewer widths than this shares some light with its earlier self. */
static const double OVERLAP = 2;

cgh_spot_change cgh_go_on_from(const cgh_solved_spot *earlier, const cgh_spot_waves *waves,
                               int colour, cgh_spot_weights *weights) {
    const cgh_scene *scene = waves->scene;
    bool any_stays = false, any_differs = false;
    for (int64_t i = 0; i < weights->count; i++) {
        const cgh_solved_spot *before = &earlier[colour * weights->count + waves->order[i]];
        const double *place = waves->spots->items[waves->order[i]].position,
                     rise = weights->plain_sizes[i] - before->plain_size;
        bool stays = weights->wanted[i] > 0 && before->plain_size > 0;
        for (int axis = 0; axis < 3; axis++) {
            any_differs |= place[axis] != before->place[axis] || rise != 0;
            stays &=
                axis == 2 || fabs(place[axis] - before->place[axis]) <
                                 OVERLAP * cgh_spot_width(scene, scene->wavelength[colour], axis);
        }
        any_stays |= stays;
        weights->now.log_sizes[i] = log(before->size);
        weights->now.turns[i] = before->turns;
        cgh_add_to_weight(&weights->now, i, rise, before->found_turns);
    }
    return !any_differs ? CGH_UNCHANGED : any_stays ? CGH_SOME_STAY : CGH_ALL_JUMP;
}

void cgh_leave_spots(const cgh_spot_weights *weights, const cgh_spot_waves *waves, int colour,
                     cgh_solved_spot *found) {
    const cgh_spot_state *best = &weights->best;
    const double unit = cgh_weight_unit(best, weights->count);
    for (int64_t i = 0; i < weights->count; i++) {
        const double *place = waves->spots->items[waves->order[i]].position;
        found[colour * weights->count + waves->order[i]] =
            (cgh_solved_spot){{place[0], place[1], place[2]},
                              exp(best->log_sizes[i]) / unit,
                              best->turns[i],
                              weights->plain_sizes[i],
                              best->found_turns[i]};
    }
}
