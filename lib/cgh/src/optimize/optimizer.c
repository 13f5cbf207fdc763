#include "optimizer.h"

#include <stdlib.h>

#include "fit.h"
#include "scene/recipe.h"
#include "search.h"

struct cgh_optimizer {
    cgh_job *job;
    json_t *results; /* the report's */
    bool searches;
    cgh_fit_space fit;
    cgh_search search;
};

cgh_status cgh_optimizer_create(cgh_objects *objects, cgh_optimizer **optimizer) {
    cgh_job *job = objects->job;
    const cgh_scene *scene = objects->scene;
    if (job->options.schedule == CGH_STEPWISE)
        return cgh_fail(job->error, CGH_INVALID,
                        "%s: optimize: it has passes of its own; expected no --schedule stepwise",
                        scene->file);
    json_t *facts =
        json_pack("{so s[]}", "settings", cgh_optimization_json(&scene->optimize), "results");
    const bool is_recorded = json_object_set_new(job->more_to_report, "optimization", facts) == 0;
    cgh_optimizer *made = *optimizer = is_recorded ? malloc(sizeof *made) : NULL;
    if (!made)
        return cgh_out_of_memory(job->error);
    job->problem.optimizes = true;
    *made = (cgh_optimizer){.job = job,
                            .results = json_object_get(facts, "results"),
                            .searches = scene->optimize.method == CGH_BINARY_SEARCH};
    if (made->searches)
        return cgh_search_plan(&made->search, objects);
    cgh_fit_plan(&made->fit, objects);
    return CGH_OK;
}

cgh_status cgh_optimizer_run(cgh_optimizer *optimizer, cgh_encoder *encoder, int colour) {
    cgh_job *job = optimizer->job;
    cgh_optimum optimum = {0};
    const cgh_status status =
        optimizer->searches
            ? cgh_search_run(&optimizer->search, colour, &optimum)
            : cgh_fit_run(&optimizer->fit, &encoder->modulators[colour], colour, &optimum);
    const bool is_recorded = json_array_append_new(optimizer->results, optimum.facts) == 0;
    encoder->power[colour] = optimum.power;
    return status == CGH_OK && !is_recorded ? cgh_out_of_memory(job->error) : status;
}

cgh_status cgh_optimizer_deliver(cgh_optimizer *optimizer, const cgh_sink *sink) {
    return optimizer->searches ? cgh_search_deliver(&optimizer->search, sink)
                               : cgh_fit_deliver(&optimizer->fit, sink);
}

void cgh_optimizer_stop(cgh_optimizer *optimizer) {
    if (!optimizer)
        return;
    if (optimizer->searches)
        cgh_search_free(&optimizer->search);
    else
        cgh_fit_space_free(&optimizer->fit);
}

void cgh_optimizer_destroy(cgh_optimizer *optimizer) {
    free(optimizer);
}
