#include "workspace.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/memory.h"
#include "os/thread.h"

static const double HOST_LASTS = 0.03; /* seconds */

struct cgh_workspace {
    os_mutex lock;
    os_condition given_back;
    double jobs;
    int slot_count;
    cgh_slot slots[CGH_MOST_SLOTS];

    struct kept_spares {
        cgh_spares spares;
        struct kept_spares *next;
    } * kept;

    cgh_host host;
    double host_expires;
    bool has_probed;
    int64_t probed_limit;
    hifft_status gpu_status;
    hifft_error gpu_problem;
    cgh_gpu gpu;
};

cgh_status cgh_workspace_create(cgh_workspace **workspace, cgh_error *error) {
    if (!workspace)
        return cgh_refuse_null(error, "`workspace`");
    cgh_workspace *made = *workspace = calloc(1, sizeof *made);
    if (!made)
        return cgh_out_of_memory(error);
    cgh_workspace_expect(made, 0x1p40, 1);
    return CGH_OK;
}

static void drop_matrices(cgh_slot *slot) {
    for (int i = 0; i < CGH_MOST_MATRICES; i++) {
        hifft_matrix_destroy(slot->matrices[i]);
        slot->matrices[i] = NULL;
        slot->shapes[i] = (cgh_matrix){0};
    }
}

static void empty_slot(cgh_slot *slot) {
    drop_matrices(slot);
    hifft_engine_destroy(slot->engine);
    slot->engine = NULL;
}

static double spare_bytes(const cgh_spares *spares) {
    double bytes = 0;
    for (int i = 0; i < CGH_MOST_SPARES; i++)
        bytes += (double)spares->tables[i].table_bytes;
    return bytes;
}

static cgh_spares pop_spares(cgh_workspace *workspace) {
    struct kept_spares *first = workspace->kept;
    const cgh_spares spares = first ? first->spares : (cgh_spares){0};
    workspace->kept = first ? first->next : NULL;
    free(first);
    return spares;
}

static void drop_spares(cgh_workspace *workspace) {
    while (workspace->kept) {
        cgh_spares spares = pop_spares(workspace);
        cgh_spares_free(&spares);
    }
}

cgh_spares cgh_workspace_take_spares(cgh_workspace *workspace) {
    os_lock(&workspace->lock);
    const cgh_spares spares = pop_spares(workspace);
    os_unlock(&workspace->lock);
    return spares;
}

void cgh_workspace_keep_spares(cgh_workspace *workspace, cgh_spares *spares) {
    struct kept_spares *kept = spare_bytes(spares) > 0 ? malloc(sizeof *kept) : NULL;
    if (!kept) {
        cgh_spares_free(spares);
        return;
    }
    os_lock(&workspace->lock);
    *kept = (struct kept_spares){*spares, workspace->kept};
    workspace->kept = kept;
    os_unlock(&workspace->lock);
}

void cgh_workspace_destroy(cgh_workspace *workspace) {
    if (!workspace)
        return;
    for (int i = 0; i < CGH_MOST_SLOTS; i++)
        empty_slot(&workspace->slots[i]);
    drop_spares(workspace);
    free(workspace);
}

void cgh_workspace_expect(cgh_workspace *workspace, double jobs, int at_once) {
    workspace->jobs = jobs;
    workspace->slot_count = at_once;
    for (int i = at_once; i < CGH_MOST_SLOTS; i++)
        empty_slot(&workspace->slots[i]);
}

double cgh_workspace_jobs(const cgh_workspace *workspace) {
    return workspace->jobs;
}

static hifft_status probe_host(cgh_workspace *workspace, const hifft_options *options,
                               hifft_error *cause) {
    hifft_engine *engine;
    const hifft_status status = hifft_engine_create(options, &engine, cause);
    if (status != HIFFT_OK)
        return status;
    const hifft_info *info = hifft_engine_info(engine);
    workspace->host =
        (cgh_host){options->threads, info->threads, info->simd, os_available_memory("")};
    workspace->host_expires = omp_get_wtime() + HOST_LASTS;
    hifft_engine_destroy(engine);
    return HIFFT_OK;
}

hifft_status cgh_workspace_host(cgh_workspace *workspace, const hifft_options *options,
                                cgh_host *host, hifft_error *cause) {
    os_lock(&workspace->lock);
    const bool is_fresh = omp_get_wtime() < workspace->host_expires &&
                          workspace->host.wanted_threads == options->threads;
    const hifft_status status = is_fresh ? HIFFT_OK : probe_host(workspace, options, cause);
    *host = workspace->host;
    os_unlock(&workspace->lock);
    return status;
}

static void probe_gpu(cgh_workspace *workspace, const hifft_options *options) {
    hifft_engine *engine;
    workspace->has_probed = true;
    workspace->probed_limit = options->gpu_memory;
    workspace->gpu_status = hifft_engine_create(options, &engine, &workspace->gpu_problem);
    if (workspace->gpu_status != HIFFT_OK)
        return;
    const hifft_info *info = hifft_engine_info(engine);
    workspace->gpu = (cgh_gpu){.budget = (double)info->gpu_budget,
                               .overhead = (double)info->gpu_overhead,
                               .speed = hifft_engine_gpu_speed(engine)};
    snprintf(workspace->gpu.name, sizeof workspace->gpu.name, "%s", info->gpu_name);
    hifft_engine_destroy(engine);
}

hifft_status cgh_workspace_gpu(cgh_workspace *workspace, const hifft_options *options, cgh_gpu *gpu,
                               hifft_error *cause) {
    os_lock(&workspace->lock);
    if (!workspace->has_probed || workspace->probed_limit != options->gpu_memory)
        probe_gpu(workspace, options);
    *gpu = workspace->gpu;
    *cause = workspace->gpu_problem;
    const hifft_status status = workspace->gpu_status;
    os_unlock(&workspace->lock);
    return status;
}

static bool has_engine(const cgh_slot *slot, const cgh_engine_key *key) {
    const cgh_engine_key *own = &slot->key;
    return slot->engine && own->options.device == key->options.device &&
           own->options.threads == key->options.threads &&
           own->options.gpu_memory == key->options.gpu_memory &&
           !own->options.wisdom_folder == !key->options.wisdom_folder &&
           !own->options.kernel_folder == !key->options.kernel_folder &&
           own->precision == key->precision && own->grid[CGH_X] == key->grid[CGH_X] &&
           own->grid[CGH_Y] == key->grid[CGH_Y] && own->cpu_lines == key->cpu_lines &&
           own->gpu_block_bytes == key->gpu_block_bytes;
}

static cgh_slot *find_idle(cgh_workspace *workspace, const cgh_engine_key *key) {
    cgh_slot *found = NULL;
    for (cgh_slot *slot = workspace->slots; slot < workspace->slots + workspace->slot_count; slot++)
        if (!slot->is_lent && (!found || (has_engine(slot, key) && !has_engine(found, key))))
            found = slot;
    return found;
}

static hifft_status equip(cgh_slot *slot, const cgh_engine_key *key, const cgh_matrix *shapes,
                          hifft_error *cause) {
    if (!has_engine(slot, key)) {
        empty_slot(slot);
        slot->key = *key;
        const hifft_status status = hifft_engine_create(&key->options, &slot->engine, cause);
        if (status != HIFFT_OK)
            return status;
    }
    for (int i = 0; i < CGH_MOST_MATRICES; i++) {
        const cgh_matrix own = slot->shapes[i];
        if (slot->matrices[i] &&
            (own.width != shapes[i].width || own.height != shapes[i].height ||
             own.place != shapes[i].place || own.precision != shapes[i].precision))
            drop_matrices(slot);
    }
    hifft_status status = HIFFT_OK;
    for (int i = 0; status == HIFFT_OK && i < CGH_MOST_MATRICES; i++) {
        slot->shapes[i] = shapes[i];
        if (!slot->matrices[i] && shapes[i].height > 0)
            status =
                hifft_matrix_create(slot->engine, shapes[i].precision, shapes[i].width,
                                    shapes[i].height, shapes[i].place, &slot->matrices[i], cause);
    }
    return status;
}

hifft_status cgh_workspace_borrow(cgh_workspace *workspace, const cgh_engine_key *key,
                                  const cgh_matrix *shapes, double host_bytes, cgh_slot **slot,
                                  hifft_error *cause) {
    os_lock(&workspace->lock);
    while (!(*slot = find_idle(workspace, key)))
        os_wait(&workspace->given_back, &workspace->lock);
    (*slot)->is_lent = true;
    (*slot)->host_bytes = host_bytes;
    os_unlock(&workspace->lock);
    return equip(*slot, key, shapes, cause);
}

void cgh_workspace_give_back(cgh_workspace *workspace, cgh_slot *slot, bool empties) {
    if (empties)
        empty_slot(slot);
    os_lock(&workspace->lock);
    slot->is_lent = false;
    os_wake_one(&workspace->given_back);
    os_unlock(&workspace->lock);
}

bool cgh_workspace_shrink(cgh_workspace *workspace, double room) {
    cgh_slot *const end = workspace->slots + workspace->slot_count;
    os_lock(&workspace->lock);
    double held = 0;
    for (const cgh_slot *slot = workspace->slots; slot < end; slot++)
        held += !slot->is_lent && slot->engine ? slot->host_bytes : 0;
    for (const struct kept_spares *kept = workspace->kept; kept; kept = kept->next)
        held += spare_bytes(&kept->spares);
    const bool shrinks = held > fmax(room, 0);
    if (shrinks) {
        drop_spares(workspace);
        workspace->host_expires = 0;
    }
    for (cgh_slot *slot = workspace->slots; shrinks && slot < end; slot++)
        if (!slot->is_lent)
            empty_slot(slot);
    os_unlock(&workspace->lock);
    return shrinks;
}
