#include "ranks.h"

#include <stdlib.h>

#include "formats/digest.h"
#include "os/memory.h"
#include "scene/recipe.h"

cgh_status cgh_ranks_adopt(cgh_job *job) {
    cgh_options *options = &job->options;
    if (options->resume == CGH_RESUME || options->workspace)
        return cgh_fail(job->error, CGH_INVALID, "a job on several ranks takes no %s",
                        !options->workspace ? "--resume" : "workspace");
    job->ranks = hifft_ranks_describe(options->ranks);
    job->traffic_before = *job->ranks;
    if (job->ranks->rank > 0) {
        options->message = NULL;
        options->report_path = NULL;
        options->resume = CGH_NO_RESUME;
    }
    return CGH_OK;
}

cgh_status cgh_ranks_reduce(const cgh_job *job, hifft_reduction reduction, double *values,
                            int64_t count) {
    if (job->ranks->count == 1)
        return CGH_OK;
    hifft_error cause;
    return cgh_job_status(
        job, hifft_ranks_reduce(job->options.ranks, reduction, values, count, &cause), &cause);
}

cgh_status cgh_ranks_meet(const cgh_job *job) {
    return cgh_ranks_reduce(job, HIFFT_SUM, NULL, 0);
}

cgh_status cgh_ranks_agree(const cgh_job *job, json_t *facts) {
    cgh_digest digest;
    CGH_TRY(cgh_json_digest(facts, &digest, job->error));
    digest.text[12] = '\0'; /* as much as a double holds */
    const double own = (double)strtoll(digest.text, NULL, 16);
    double ends[] = {own, -own};
    CGH_TRY(cgh_ranks_reduce(job, HIFFT_LEAST, ends, 2));
    if (ends[0] != -ends[1])
        return cgh_fail(job->error, CGH_INVALID,
                        "the ranks have different scenes, inputs, flags or outputs; expected one "
                        "job for them all");
    return CGH_OK;
}

cgh_status cgh_ranks_report(cgh_job *job) {
    const hifft_ranks_info *ranks = job->ranks, *before = &job->traffic_before;
    if (ranks->count == 1)
        return CGH_OK;
    double *sums = calloc((size_t)ranks->count + 1, sizeof *sums);
    if (!sums)
        return cgh_out_of_memory(job->error);
    sums[ranks->rank] = os_peak_resident_memory();
    sums[ranks->count] = (double)(ranks->bytes_sent - before->bytes_sent);
    const cgh_status status = cgh_ranks_reduce(job, HIFFT_SUM, sums, ranks->count + 1);
    json_t *peaks = json_array();
    for (int rank = 0; rank < ranks->count; rank++)
        peaks = cgh_appended(peaks, json_integer((json_int_t)sums[rank]));
    json_t *facts =
        json_pack("{si ss sI sI so}", "count", ranks->count, "exchange", ranks->exchange,
                  "exchanges", (json_int_t)(ranks->exchanges - before->exchanges), "bytes_sent",
                  (json_int_t)sums[ranks->count], "peak_host_bytes", peaks);
    free(sums);
    return json_object_set_new(job->more_to_report, "ranks", facts) ? cgh_out_of_memory(job->error)
                                                                    : status;
}
