/* Finds what repeats among a kernel's steps, and what they demand of its tile. */
#include <string.h>

#include "segment.h"

enum { FEW_REACHES = 12, MOST_LAPS = 9 };

/* The first lap of a sum reads nothing of it, but has the same code as the others. */
static bool has_same_code(hifft_step one, hifft_step other) {
    if (one.kind == HIFFT_STEP_APPLY)
        one.reads = other.reads;
    return memcmp(&one, &other, sizeof one) == 0;
}

static int laps_from(const hifft_bound_step **steps, int count, int period) {
    int same = period;
    bool transforms = false;
    for (int i = 0; i < period; i++)
        transforms |= steps[i]->code.kind == HIFFT_STEP_TRANSFORM;
    while (transforms && same < count &&
           has_same_code(steps[same]->code, steps[same - period]->code))
        same++;
    return same / period;
}

/* Takes the loop that saves the most steps, and returns its laps. */
static int find_loop(const hifft_bound_step **steps, int count, hifft_recipe *recipe) {
    int best_laps = 1, most_saved = 0;
    for (int first = 0; first < count; first++) {
        for (int period = 1; first + 2 * period <= count; period++) {
            const int laps = laps_from(steps + first, count - first, period);
            if ((laps - 1) * period > most_saved) {
                most_saved = (laps - 1) * period;
                best_laps = laps;
                recipe->loop_first = first;
                recipe->loop_end = first + period;
            }
        }
    }
    return best_laps;
}

/* Whether any step reads values from an earlier sweep, other than through the tile. */
static bool keeps_values(const hifft_bound_step **steps, int count, const hifft_recipe *recipe,
                         int laps) {
    const int period = recipe->loop_end - recipe->loop_first;
    unsigned in_hand = 0;
    bool at_back = false;
    for (int i = 0; i < count; i++) {
        const hifft_step *step = &steps[i]->code;
        const int in_loop = i - recipe->loop_first;
        if (step->at_back != at_back ||
            (period > 0 && in_loop >= 0 && in_loop <= laps * period && in_loop % period == 0))
            in_hand = 0;
        if (step->reads & ~in_hand)
            return true;
        const bool transforms = step->kind == HIFFT_STEP_TRANSFORM;
        in_hand = transforms ? step->writes : in_hand | step->writes;
        at_back = step->at_back != transforms;
    }
    return false;
}

static hifft_demand demand_of(const hifft_pass *pass, int depth, const hifft_recipe *recipe) {
    const hifft_fusion *fusion = &pass->fusion;
    const int length = (int)pass->options.length;
    const bool is_long = fusion->teeth < length, is_inner = is_long && depth % 2 == 1;
    hifft_demand demand = {length, is_inner ? length / fusion->teeth : fusion->teeth, .group = 1,
                           .is_outer = is_long && !is_inner, .by_columns = fusion->by_columns};
    for (int i = 0; i < recipe->step_count; i++)
        if (recipe->steps[i].op)
            hifft_demand_for(recipe->steps[i].op, &demand);
    return demand;
}

static int bytes_of_steps(const hifft_recipe *recipe, int first, int end) {
    int bytes = 0;
    for (int i = first; i < end; i++)
        bytes += hifft_step_bytes(&recipe->steps[i]);
    return bytes;
}

int hifft_parameter_bytes(const hifft_recipe *recipe) {
    return (int)sizeof(hifft_launch_header) + bytes_of_steps(recipe, 0, recipe->step_count) +
           (recipe->most_laps - 1) * bytes_of_steps(recipe, recipe->loop_first, recipe->loop_end) +
           recipe->most_reaches * (int)sizeof(hifft_reach);
}

int hifft_write_recipe(const hifft_pass *pass, const hifft_segment *segment, int depth,
                       hifft_recipe *recipe, const hifft_bound_step **steps) {
    const bool is_long = pass->fusion.teeth < pass->options.length;
    int count = 0, reaches = 0;
    for (int i = 0; i < segment->step_count; i++) {
        if (!is_long || segment->steps[i].depth == depth) {
            steps[count++] = &segment->steps[i];
            reaches += segment->steps[i].reaches.count;
        }
    }
    memset(recipe, 0, sizeof *recipe);
    const int laps = find_loop(steps, count, recipe);
    const int repeated = (laps - 1) * (recipe->loop_end - recipe->loop_first);
    /* The last lap stands for all. */
    for (int i = 0; i < count; i++)
        if (i < recipe->loop_first || i >= recipe->loop_first + repeated)
            recipe->steps[recipe->step_count++] = steps[i]->code;
    recipe->most_reaches = reaches > FEW_REACHES ? HIFFT_MOST_REACHES : FEW_REACHES;
    recipe->most_laps = laps > 1 ? MOST_LAPS : 1;
    while (hifft_parameter_bytes(recipe) > HIFFT_PARAMETER_BYTES)
        recipe->most_laps--;
    recipe->demand = demand_of(pass, depth, recipe);
    recipe->demand.keeps = keeps_values(steps, count, recipe, laps);
    return count;
}

const hifft_source_file *hifft_op_headers(const hifft_recipe *recipe) {
    for (int i = 0; i < recipe->step_count; i++)
        if (recipe->steps[i].op)
            return recipe->steps[i].op->source.files;
    return NULL;
}
