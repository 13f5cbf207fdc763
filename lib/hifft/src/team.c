#include "team.h"

#include <omp.h>

#include "os/thread.h"

struct hifft_team {
    const hifft_job *job;
    os_mutex lock;
    os_condition changed;
    int64_t turn;
    hifft_status status;
    hifft_error *error;
};

static void work(const hifft_worker *worker) {
    hifft_team *team = worker->team;
    const hifft_job *job = team->job;
    os_lock(&team->lock);
    while (team->status == HIFFT_OK) {
        hifft_task task;
        const hifft_claim claim = job->claim(job->context, worker->is_gpu, &task);
        if (claim == HIFFT_FINISHED)
            break;
        if (claim == HIFFT_WAIT) {
            os_wait(&team->changed, &team->lock);
            continue;
        }
        os_unlock(&team->lock);
        hifft_error error;
        hifft_status status = job->execute(job->context, worker, &task, &error);
        os_lock(&team->lock);
        if (status == HIFFT_OK)
            status = job->complete(job->context, &task, &error);
        if (status != HIFFT_OK && team->status == HIFFT_OK)
            team->status = hifft_fail(team->error, status, "%s", error.message);
        os_wake_all(&team->changed);
    }
    os_unlock(&team->lock);
}

hifft_status hifft_team_run(const hifft_job *job, hifft_error *error) {
    hifft_team team = {.job = job, .turn = job->first_turn, .error = error};
    const int first_gpu = job->cpu_workers > 0, end_gpu = first_gpu + job->gpu_workers;
    const int workers = job->cpu_workers + job->gpu_workers;
#pragma omp parallel num_threads(workers + job->assistants)
    {
        const int thread = omp_get_thread_num();
        if (thread < first_gpu)
            work(&(hifft_worker){&team, false, 0});
        else if (thread < end_gpu)
            work(&(hifft_worker){&team, true, thread - first_gpu});
        else if (thread < workers)
            work(&(hifft_worker){&team, false, thread - job->gpu_workers});
    }
    return team.status;
}

bool hifft_team_await_turn(hifft_team *team, int64_t turn) {
    os_lock(&team->lock);
    while (team->status == HIFFT_OK && team->turn != turn)
        os_wait(&team->changed, &team->lock);
    const bool running = team->status == HIFFT_OK;
    os_unlock(&team->lock);
    return running;
}

void hifft_team_set_turn(hifft_team *team, int64_t turn) {
    os_lock(&team->lock);
    team->turn = turn;
    os_wake_all(&team->changed);
    os_unlock(&team->lock);
}
