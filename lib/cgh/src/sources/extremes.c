#include "extremes.h"

#include <string.h>

/* `sign` is 1 for a list that rises. Returns whether the value is new to it. */
static bool insert(double *list, int count, double sign, double value) {
    int place = 0;
    while (place < count && sign * list[place] < sign * value)
        place++;
    if (place == CGH_MOST_EXTREMES || (place < count && list[place] == value))
        return false;
    memmove(list + place + 1, list + place, (size_t)(CGH_MOST_EXTREMES - 1 - place) * sizeof *list);
    list[place] = value;
    return true;
}

void cgh_extremes_add(cgh_extremes *extremes, const double *values, int64_t count) {
    enum { LAST = CGH_MOST_EXTREMES - 1 };
    for (int64_t i = 0; i < count; i++) {
        const double value = values[i];
        const bool is_full = extremes->count == CGH_MOST_EXTREMES;
        if (isnan(value) || (i > 0 && value == values[i - 1]) ||
            (is_full && value >= extremes->low[LAST] && value <= extremes->high[LAST]))
            continue;
        insert(extremes->high, extremes->count, -1, value);
        extremes->count += insert(extremes->low, extremes->count, 1, value) && !is_full;
    }
}

void cgh_extremes_join(cgh_extremes *extremes, const cgh_extremes *other) {
    cgh_extremes_add(extremes, other->low, other->count);
    cgh_extremes_add(extremes, other->high, other->count);
}

/* How many values from the end `outer` are far from the rest, which reach to `other`. A map of a
 * few flat objects has wide gaps too, so the fewer the rest, the wider the gap must be. */
static int count_strays(const double *outer, double other, int count) {
    for (int strays = count - 2; strays >= 1; strays--) {
        const double gap = fabs(outer[strays - 1] - outer[strays]),
                     rest = fabs(outer[strays] - other);
        if (gap > rest * (count - strays < 3 ? 100 : strays > 1 ? 10 : 2))
            return strays;
    }
    return 0;
}

void cgh_find_outliers(const cgh_extremes *extremes, cgh_depth_values meaning, cgh_error *doubt) {
    const double *low = extremes->low, *high = extremes->high;
    const int above = count_strays(high, *low, extremes->count);
    /* A camera's holes are 0, and would come nearest of all however little range they take. */
    const bool has_holes = meaning == CGH_DEPTH && extremes->count == CGH_MOST_EXTREMES &&
                           *low == 0 && low[1] > 0.02 * *high &&
                           low[1] > 2 * (low[CGH_MOST_EXTREMES - 1] - low[1]);
    const int below =
        (int)cgh_max(count_strays(low, high[above], extremes->count - above), has_holes);
    if (!above && !below)
        return;
    cgh_set_message(doubt, "its depths run from %g to %g but for ", low[below], high[above]);
    for (int i = 0; i < below + above; i++)
        cgh_append_message(doubt, "%s%.17g", i ? ", " : "",
                           i < below ? low[i] : high[below + above - 1 - i]);
    cgh_append_message(doubt,
                       ", which set%s the range; if %.17g means no depth, give it as `invalid`, or "
                       "else give `depth_range`",
                       below + above == 1 ? "s" : "", below ? *low : *high);
}
