#include "light.h"

void cgh_shrink_add(cgh_shrink shrink, const double *fine, double weight, double *coarse,
                    int64_t count) {
    if (shrink.start == 0 && shrink.step == 1) {
        for (int64_t i = 0; i < count; i++)
            coarse[i] += weight * fine[i];
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        const cgh_span span = cgh_shrink_span(shrink, i);
        if (span.count == 0)
            continue;
        const int64_t last = cgh_end(span) - 1;
        double inner = 0;
        for (int64_t j = span.first + 1; j < last; j++)
            inner += fine[j];
        double mean = inner / shrink.step;
        mean += fine[span.first] * cgh_shrink_weight(shrink, i, span.first);
        if (last > span.first)
            mean += fine[last] * cgh_shrink_weight(shrink, i, last);
        coarse[i] += weight * mean;
    }
}
