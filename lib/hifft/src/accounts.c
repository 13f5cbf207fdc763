/* Charges the time of passes to the accounts of their actions. */
#include <omp.h>

#include "gpu.h"
#include "matrix.h"
#include "pass.h"

/* Nanoseconds for a value in a fused kernel, and across the bus. Only their ratios matter. */
static const double TRANSFORMING = 0.003, MOVING = 0.002, CROSSING = 0.16;

static double expected_time(const hifft_pass *pass, const hifft_action *action) {
    const hifft_matrix *matrix = action->window.matrix;
    if (matrix)
        return (double)action->window.count * (matrix->place == HIFFT_ON_GPU ? MOVING : CROSSING);
    if (action->line_bytes)
        return (double)action->line_bytes / 8 * (action->gpu_rows ? MOVING : CROSSING);
    return (double)pass->options.length * (action->op ? action->op->gpu_nanoseconds
                                           : action->kind == HIFFT_ACTION_FFT ? TRANSFORMING
                                                                              : 0);
}

void hifft_pass_share_time(hifft_pass *pass, const hifft_block *block, double seconds) {
    hifft_action *const end = pass->actions + pass->action_count;
    double total = 0;
    for (const hifft_action *action = pass->actions; action < end; action++)
        total += hifft_action_covers(action, block) ? expected_time(pass, action) : 0;
    for (hifft_action *action = pass->actions; action < end && total > 0; action++)
        if (hifft_action_covers(action, block))
            hifft_action_add_time(action, seconds * expected_time(pass, action) / total);
}

static void charge(hifft_debts *debts, double *account, double seconds, double later) {
    int i = 0;
    while (i < debts->count && debts->accounts[i] != account)
        i++;
    *account += seconds;
    if (later == 0 || i == HIFFT_MOST_DEBTS)
        return;
    debts->count += i == debts->count;
    debts->accounts[i] = account;
    debts->shares[i] += later;
}

/* Splits the pass's wall-clock time in proportion to the time the workers spent in each action. */
void hifft_pass_settle_accounts(hifft_pass *pass, double seconds) {
    hifft_info *info = &pass->engine->info;
    hifft_debts *debts = &pass->engine->debts;
    double total = 0;
    for (int i = 0; i < pass->action_count; i++)
        total += pass->actions[i].worker_seconds;
    for (int i = 0; i < pass->action_count && total > 0; i++) {
        hifft_action *action = &pass->actions[i];
        const double share = seconds * action->worker_seconds / total;
        const double later =
            pass->is_queued ? expected_time(pass, action) * (double)pass->options.line_count : 0;
        action->worker_seconds = 0;
        debts->total += later;
        if (action->account)
            charge(debts, action->account, share, later);
        if (action->kind == HIFFT_ACTION_FFT)
            charge(debts, &info->fft_seconds, share, later);
        else if (action->kind <= HIFFT_ACTION_CLEAR)
            charge(debts, &info->move_seconds, share, later);
    }
    debts->passes += pass->is_queued;
}

hifft_status hifft_finish(hifft_engine *engine, hifft_error *error) {
    const hifft_debts debts = engine->debts;
    if (debts.passes == 0)
        return HIFFT_OK;
    engine->debts = (hifft_debts){0};
    const double start = omp_get_wtime();
    HIFFT_TRY(hifft_gpu_wait(engine->gpu, error));
    const double seconds = omp_get_wtime() - start;
    for (int i = 0; i < debts.count; i++)
        *debts.accounts[i] += seconds * debts.shares[i] / debts.total;
    return HIFFT_OK;
}

void hifft_leave_running(hifft_engine *engine) {
    engine->debts = (hifft_debts){.passes = engine->debts.passes > 0};
}
