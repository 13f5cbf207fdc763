#include "ranks.h"

#include <stdlib.h>

#include "formats/digest.h"
#include "os/memory.h"
#include "scene/recipe.h"

cgh_status cgh_ranks_agree(const cgh_caller *caller, json_t *facts) {
    cgh_digest digest;
    CGH_TRY(cgh_json_digest(facts, &digest, caller->error));
    digest.text[12] = '\0'; /* as much as a double holds */
    const double own = (double)strtoll(digest.text, NULL, 16);
    double ends[] = {own, -own};
    CGH_TRY(cgh_ranks_reduce(caller, HIFFT_LEAST, ends, 2));
    if (ends[0] != -ends[1])
        return cgh_fail(caller->error, CGH_INVALID,
                        "the ranks have different scenes, inputs, options or outputs; expected one "
                        "job for them all");
    return CGH_OK;
}

cgh_status cgh_ranks_report(const cgh_caller *caller, json_t *report) {
    const hifft_ranks_info *ranks = caller->ranks, *before = &caller->ranks_before;
    if (ranks->count == 1)
        return CGH_OK;
    double *sums = calloc((size_t)ranks->count + 1, sizeof *sums);
    if (!sums)
        return cgh_out_of_memory(caller->error);
    sums[ranks->rank] = os_peak_resident_memory();
    sums[ranks->count] = (double)(ranks->bytes_sent - before->bytes_sent);
    const cgh_status status = cgh_ranks_reduce(caller, HIFFT_SUM, sums, ranks->count + 1);
    json_t *peaks = json_array();
    for (int rank = 0; rank < ranks->count; rank++)
        peaks = cgh_appended(peaks, json_integer((json_int_t)sums[rank]));
    json_t *facts =
        json_pack("{si ss sI sI so}", "count", ranks->count, "exchange", ranks->exchange,
                  "exchanges", (json_int_t)(ranks->exchanges - before->exchanges), "bytes_sent",
                  (json_int_t)sums[ranks->count], "peak_host_bytes", peaks);
    free(sums);
    return json_object_set_new(report, "ranks", facts) ? cgh_out_of_memory(caller->error) : status;
}
