/* Decides which of a pass's actions are fused, and launches their kernels on a block. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "matrix.h"
#include "segment.h"

/* A kernel tests every value against every window, so more than these are copied one by one. */
enum { MOST_LOADS_OF_A_ROW = 8 };

/* ---- Once for a pass ---- */

typedef struct hifft_known_fusion {
    struct hifft_known_fusion *next;
    hifft_demand demand;
    int teeth;
} hifft_known_fusion;

static int teeth_for(hifft_fuser *fuser, hifft_demand demand) {
    for (const hifft_known_fusion *known = fuser->fusions; known; known = known->next)
        if (memcmp(&known->demand, &demand, sizeof demand) == 0)
            return known->teeth;
    const int teeth = hifft_choose_teeth(demand, &fuser->limits);
    hifft_known_fusion *known = malloc(sizeof *known);
    if (known) {
        *known = (hifft_known_fusion){fuser->fusions, demand, teeth};
        fuser->fusions = known;
    }
    return teeth;
}

static bool can_fuse(const hifft_action *action) {
    return action->op->source.function && action->op->shape != HIFFT_MIX &&
           action->op->shape != HIFFT_SEQUENTIAL && !action->op->is_slow &&
           action->op_precision == HIFFT_SINGLE;
}

/* Only kernels and moves can work on buffers that hold a block transposed. */
static bool goes_by_columns(const hifft_pass *pass) {
    bool has_columns = false;
    for (const hifft_action *action = pass->actions; action < pass->actions + pass->action_count;
         action++) {
        if (action->line_bytes ||
            (action->op && (!can_fuse(action) || action->op->shape == HIFFT_PACK ||
                            action->op->shape == HIFFT_REDUCE)))
            return false;
        has_columns |= action->window.axis == HIFFT_COLUMNS;
    }
    return has_columns;
}

void hifft_fuser_consider(hifft_fuser *fuser, hifft_pass *pass) {
    hifft_demand demand = {(int)hifft_min(pass->options.length, INT32_MAX), .group = 1,
                           .by_columns = goes_by_columns(pass)};
    int transforms = 0;
    bool moves_spectrum = false;
    for (const hifft_action *action = pass->actions; action < pass->actions + pass->action_count;
         action++) {
        transforms += action->kind == HIFFT_ACTION_FFT;
        moves_spectrum |= action->kind == HIFFT_ACTION_LOAD && action->buffer == HIFFT_SECOND;
        if (action->op && can_fuse(action))
            hifft_demand_for(action->op, &demand);
    }
    demand.keeps = transforms > 2 || (demand.by_columns && moves_spectrum);
    const bool is_possible = transforms > 0 && pass->options.precision == HIFFT_SINGLE;
    pass->fusion = (hifft_fusion){is_possible ? teeth_for(fuser, demand) : 0, demand.by_columns};
}

void hifft_fuser_free(hifft_fuser *fuser) {
    while (fuser->kernels) {
        hifft_kernel *kernel = fuser->kernels;
        fuser->kernels = kernel->next;
        free(kernel);
    }
    while (fuser->fusions) {
        hifft_known_fusion *known = fuser->fusions;
        fuser->fusions = known->next;
        free(known);
    }
}

/* ---- Kernels ---- */

/* NULL without memory. One that no tile can serve has no threads. */
static hifft_kernel *kernel_for(hifft_fuser *fuser, const hifft_recipe *recipe) {
    os_lock(&fuser->lock);
    hifft_kernel *kernel = fuser->kernels;
    while (kernel && memcmp(&kernel->recipe, recipe, sizeof *recipe) != 0)
        kernel = kernel->next;
    if (!kernel && (kernel = malloc(sizeof *kernel))) {
        *kernel = (hifft_kernel){.next = fuser->kernels,
                                 .recipe = *recipe,
                                 .tiling = hifft_choose_tiling(&recipe->demand, &fuser->limits)};
        if (kernel->tiling.threads)
            hifft_lay_out(&kernel->tiling, &recipe->demand, &fuser->limits);
        fuser->kernels = kernel;
    }
    os_unlock(&fuser->lock);
    return kernel;
}

enum { MOST_DEPTHS = 4 };

/* A segment and its kernels, one for each depth that has steps. */
typedef struct chain {
    hifft_segment segment;
    struct link {
        hifft_kernel *kernel;
        const hifft_bound_step *steps[HIFFT_MOST_STEPS];
        int count;
    } links[MOST_DEPTHS];
    int count;
} chain;

static bool make_chain(hifft_fuser *fuser, const hifft_route *route, int first, int end,
                       chain *made) {
    if (!hifft_make_segment(route, first, end, &made->segment) ||
        made->segment.depths > MOST_DEPTHS)
        return false;
    made->count = 0;
    for (int depth = 0; depth < made->segment.depths; depth++) {
        struct link *link = &made->links[made->count];
        hifft_recipe recipe;
        link->count = hifft_write_recipe(route->pass, &made->segment, depth, &recipe, link->steps);
        if (link->count == 0)
            continue;
        link->kernel = kernel_for(fuser, &recipe);
        if (!link->kernel || !link->kernel->tiling.threads)
            return false;
        made->count++;
    }
    return true;
}

static void pack_arguments(const hifft_bound_step *step, char *place) {
    const hifft_op *op = step->code.op;
    if (op && op->argument_bytes)
        memcpy(place, step->arguments, op->argument_bytes);
    if (op && op->derive)
        op->derive(place);
}

/* Each slot of the work area has `slot_bytes`. */
static void pack(const hifft_segment *segment, const struct link *link, const char *work_area,
                 int64_t slot_bytes, hifft_launch *launch) {
    const hifft_recipe *recipe = &link->kernel->recipe;
    hifft_launch_header *header = &launch->parameters.header;
    const int period = recipe->loop_end - recipe->loop_first,
              repeated = link->count - recipe->step_count;
    char *place = (char *)(header + 1),
         *reaches = launch->parameters.bytes + hifft_parameter_bytes(recipe) -
                    (size_t)recipe->most_reaches * sizeof(hifft_reach);
    int reach_count = 0;
    header->laps = period ? repeated / period + 1 : 1;
    for (int i = 0; i < link->count; i++) {
        const hifft_bound_step *step = link->steps[i];
        const hifft_reaches own = {reach_count, step->reaches.count};
        const char *slot = work_area + step->slot * slot_bytes;
        memcpy(place, step->code.kind >= HIFFT_STEP_GIVE ? (const void *)&slot : &own, sizeof own);
        pack_arguments(step, place + sizeof own);
        place += hifft_step_bytes(&step->code);
        for (int j = 0; j < own.count; j++) {
            hifft_reach reach = segment->reaches[step->reaches.first + j];
            reach.address += 8LL * header->origin * (step->code.columns ? 1 : reach.stride);
            memcpy(reaches + (size_t)reach_count++ * sizeof reach, &reach, sizeof reach);
        }
        for (int j = recipe->loop_first;
             j < recipe->loop_end && i + 1 == recipe->loop_end + repeated; j++)
            place +=
                (ptrdiff_t)(recipe->most_laps - header->laps) * hifft_step_bytes(&recipe->steps[j]);
    }
}

/* Goes through the block in equal shares, of which the work area holds every slot. */
static hifft_status launch_chain(const chain *own, const hifft_block *block,
                                 const hifft_driver *driver, hifft_error *error) {
    const int64_t start = block->first_line - block->first_line % HIFFT_STRIP_LINES,
                  end = block->first_line + block->line_count,
                  strips = hifft_divide_up(end - start, HIFFT_STRIP_LINES);
    const int64_t room =
        own->segment.slots ? driver->work_lines / HIFFT_STRIP_LINES / own->segment.slots : strips;
    const int64_t share =
        hifft_divide_up(strips, hifft_divide_up(strips, room)) * HIFFT_STRIP_LINES;
    for (int64_t origin = start; origin < end; origin += share) {
        for (const struct link *link = own->links; link < own->links + own->count; link++) {
            const hifft_tiling *tiling = &link->kernel->tiling;
            const int64_t lines = hifft_min(share, end - origin),
                          across = hifft_divide_up(lines, tiling->lines),
                          spacing = block->length / link->kernel->recipe.demand.teeth;
            hifft_launch launch = {
                link->kernel, across * hifft_divide_up(spacing, tiling->combs),
                .parameters.header = {.origin = (int)origin,
                                      .first_line = (int)hifft_max(block->first_line - origin, 0),
                                      .end_line = (int)lines,
                                      .tiles_across = (int)across}};
            pack(&own->segment, link, driver->work_area, 8 * share * block->length, &launch);
            HIFFT_TRY(driver->launch(driver->context, &launch, error));
        }
    }
    return HIFFT_OK;
}

/* ---- A block ---- */

static bool is_one_of_many_loads(const hifft_route *route, int index) {
    int first = index, end = index;
    while (first > 0 && route->actions[first - 1]->kind == HIFFT_ACTION_LOAD)
        first--;
    while (end < route->count && route->actions[end]->kind == HIFFT_ACTION_LOAD)
        end++;
    return end > index && end - first > MOST_LOADS_OF_A_ROW;
}

static bool is_fused(const hifft_fuser *fuser, const hifft_route *route, int index) {
    const hifft_action *action = route->actions[index];
    const hifft_fusion *fusion = &route->pass->fusion;
    if (action->op)
        return can_fuse(action) &&
               (action->op->shape != HIFFT_REDUCE || fusion->teeth == route->block->length);
    if (action->window.matrix)
        return action->window.matrix->place == fuser->place &&
               action->window.matrix->width <= UINT32_MAX &&
               (fusion->by_columns || !is_one_of_many_loads(route, index));
    return !action->line_bytes;
}

/* An emit would split a kernel, so it waits until the end if nothing else uses its buffer. */
static void list_actions(hifft_pass *pass, hifft_route *route) {
    for (int i = 0; i < pass->action_count; i++)
        if (hifft_action_covers(&pass->actions[i], route->block))
            route->actions[route->count++] = &pass->actions[i];
    for (int i = route->count - 2; i >= 0; i--) {
        hifft_action *emit = route->actions[i];
        for (int j = i + 1; j < route->count && emit->kind == HIFFT_ACTION_EMIT &&
                            !route->actions[j]->line_bytes &&
                            !(hifft_buffers_of(route->actions[j]) >> emit->buffer & 1);
             j++) {
            route->actions[j - 1] = route->actions[j];
            route->actions[j] = emit;
        }
    }
}

/* After a store, or between an op and a new line, only one buffer has to be carried over. */
static bool is_natural_cut(const hifft_route *route, int index) {
    const hifft_action_kind before = route->actions[index - 1]->kind,
                            after = route->actions[index]->kind;
    return before == HIFFT_ACTION_STORE ||
           (before == HIFFT_ACTION_APPLY &&
            (after == HIFFT_ACTION_LOAD || after == HIFFT_ACTION_CLEAR));
}

/* Makes the longest chain that it can from `first`, and returns its end. */
static int longest_chain(hifft_fuser *fuser, const hifft_route *route, int first, int most,
                         chain *made) {
    for (int end = most; end > first; end--)
        if ((end == most || is_natural_cut(route, end)) &&
            make_chain(fuser, route, first, end, made))
            return end;
    int end = most - 1;
    while (end > first && !make_chain(fuser, route, first, end, made))
        end--;
    return end;
}

static hifft_status run_route(hifft_fuser *fuser, const hifft_route *route,
                              const hifft_driver *driver, hifft_error *error) {
    for (int first = 0, end; first < route->count; first = end) {
        end = first;
        while (end < route->count && is_fused(fuser, route, end))
            end++;
        chain own;
        const bool could_fuse = end > first;
        end = could_fuse ? longest_chain(fuser, route, first, end, &own) : first;
        /* A reduction alone would overwrite the buffer that it reads, so it has no chain. */
        if (end > first)
            HIFFT_TRY(launch_chain(&own, route->block, driver, error));
        else if (!could_fuse || (route->actions[first]->op && !route->pass->fusion.by_columns))
            HIFFT_TRY(driver->run_action(driver->context, route->actions[end++], error));
        else
            return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for a kernel");
    }
    return HIFFT_OK;
}

hifft_status hifft_fuser_run(hifft_fuser *fuser, hifft_pass *pass, const hifft_block *block,
                             const hifft_driver *driver, hifft_error *error) {
    hifft_route route = {
        pass, block, malloc((size_t)pass->action_count * sizeof(hifft_action *)),
        .most_slots = (int)hifft_min(driver->work_lines / HIFFT_STRIP_LINES, HIFFT_MOST_STEPS)};
    if (!route.actions)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for a pass");
    list_actions(pass, &route);
    const hifft_status status = run_route(fuser, &route, driver, error);
    free(route.actions);
    return status;
}
