/* The published algorithm's rules, with workers that are slow or finish out of order. */
#include <unistd.h>

#include "engines.h"
#include "matrix.h"
#include "square.h"
#include "square_schedule.h"

enum { MOST_WORKERS = 7 };

typedef struct trial {
    hifft_square_schedule schedule;
    hifft_matrix *matrix;
    array values, expected;
} trial;

/* Stands in for the FFT: it mixes a whole row, in exact arithmetic, and order matters. */
static void mix_line(double complex *line, int64_t length, int64_t stride) {
    for (int64_t i = 1; i < length; i++)
        line[i * stride] += line[(i - 1) * stride];
}

static trial begin_trial(hifft_engine *engine, int64_t cpu_blocks, int64_t gpu_blocks) {
    const int64_t size = 1 + random_below(40);
    trial own = {.values = noise(size, size)};
    own.expected = copy_of(own.values);
    for (int64_t i = 0; i < size; i++)
        mix_line(at(own.expected, 0, i), size, size);
    for (int64_t i = 0; i < size; i++)
        mix_line(at(own.expected, i, 0), size, 1);
    assert_ok(hifft_matrix_wrap(engine, HIFFT_DOUBLE, size, size, own.values.values, &own.matrix,
                                &error));
    assert_true(hifft_square_schedule_init(&own.schedule, size, 1 + random_below(5), cpu_blocks,
                                           gpu_blocks));
    return own;
}

static void end_trial(trial *own) {
    const int64_t count = own->values.width * own->values.width;
    assert_true(relative_error(own->values.values, own->expected.values, count) == 0);
    hifft_square_schedule_free(&own->schedule);
    hifft_matrix_destroy(own->matrix);
}

static void perform(const trial *own, const hifft_task *task) {
    if (task->kind != HIFFT_TASK_LINES)
        hifft_square_transpose(own->matrix, task);
    for (int64_t i = 0; task->kind == HIFFT_TASK_LINES && i < task->count; i++)
        mix_line(at(own->values, task->first + i, 0), own->values.width, 1);
}

static bool in_row_of(const hifft_task *task, int64_t i, int64_t j) {
    return i >= task->first && i < task->first + task->count &&
           (task->kind == HIFFT_TASK_LINES ||
            (task->kind == HIFFT_TASK_TRANS_U ? j < i : j > i && j >= task->k));
}

static bool touches(const hifft_task *task, int64_t i, int64_t j) {
    return in_row_of(task, i, j) || (task->kind != HIFFT_TASK_LINES && in_row_of(task, j, i));
}

static void assert_disjoint(const hifft_task *a, const hifft_task *b, int64_t size) {
    for (int64_t i = a->first; i < a->first + a->count; i++)
        for (int64_t j = 0; j < size; j++)
            if ((touches(a, i, j) && touches(b, i, j)) || (touches(a, j, i) && touches(b, j, i)))
                fail_msg("tasks of kinds %d and %d share a value", a->kind, b->kind);
}

/* Returns how often each kind was issued. Worker 0 is a CPU; the last ones are GPU streams. */
static void simulate(trial *own, int cpus, int workers, int issued[4]) {
    hifft_task held[MOST_WORKERS] = {0};
    bool finished[MOST_WORKERS] = {0};
    const int64_t slow = random_below(workers);
    for (int left = workers, tries = 0; left > 0; tries++) {
        assert_in_range(tries, 0, 1000000); /* or the workers wait for each other */
        const int64_t worker = random_below(workers);
        hifft_task *task = &held[worker];
        if (finished[worker] || (worker == slow && random_below(8)))
            continue;
        if (task->count) {
            perform(own, task);
            hifft_square_schedule_complete(&own->schedule, task);
            task->count = 0;
            continue;
        }
        const hifft_claim claim = hifft_square_schedule_claim(&own->schedule, worker >= cpus, task);
        left -= finished[worker] = claim == HIFFT_FINISHED;
        if (claim != HIFFT_CLAIMED)
            continue;
        issued[task->kind]++;
        assert_true(worker < cpus || task->kind == HIFFT_TASK_LINES);
        for (int other = 0; other < workers; other++)
            if (other != worker)
                assert_disjoint(task, &held[other], own->values.width);
    }
}

static void tasks_in_flight_are_disjoint_in_any_order(void **state) {
    hifft_engine *engine = start_engine((hifft_options){0});
    int issued[4] = {0};
    for (int i = 0; i < 1500; i++) {
        const int cpus = 1 + (int)random_below(3), gpus = (int)random_below(5);
        trial own = begin_trial(engine, !gpus || random_below(2), 1 + random_below(3));
        simulate(&own, cpus, cpus + gpus, issued);
        end_trial(&own);
    }
    for (int kind = 0; kind < 4; kind++)
        assert_true(issued[kind] > 1000);
    hifft_engine_destroy(engine);
}

static void a_cpu_worker_prefers_trans_b_then_trans_u_then_ffts(void **state) {
    hifft_square_schedule schedule;
    assert_true(hifft_square_schedule_init(&schedule, 3, 1, 1, 0));
    char order[32] = "", *next = order;
    for (hifft_task task; hifft_square_schedule_claim(&schedule, false, &task) == HIFFT_CLAIMED;) {
        *next++ = "FBUK"[task.kind];
        hifft_square_schedule_complete(&schedule, &task);
    }
    assert_string_equal(order, "BBBFUFUFKKKFFF");
    assert_int_equal(schedule.k, 2);
    hifft_square_schedule_free(&schedule);
}

static hifft_claim claim(void *own, bool for_gpu, hifft_task *task) {
    return hifft_square_schedule_claim(&((trial *)own)->schedule, for_gpu, task);
}

/* A stream copies its rows out, dawdles and copies them back, over whatever was put there. */
static hifft_status execute_slowly(void *context, const hifft_worker *worker,
                                   const hifft_task *task, hifft_error *failure) {
    const trial *own = context;
    double complex copy[40 * 40], *rows = at(own->values, task->first, 0);
    const size_t bytes =
        worker->is_gpu ? (size_t)(task->count * own->values.width) * sizeof *copy : 0;
    memcpy(copy, rows, bytes);
    usleep((unsigned)(task->first * 37 + (int64_t)worker->index * 101) %
           (worker->is_gpu ? 900 : 150));
    memcpy(rows, copy, bytes);
    perform(own, task);
    return HIFFT_OK;
}

static hifft_status complete(void *own, const hifft_task *task, hifft_error *failure) {
    hifft_square_schedule_complete(&((trial *)own)->schedule, task);
    return HIFFT_OK;
}

static hifft_status fail_in_second_axis(void *own, const hifft_worker *worker,
                                        const hifft_task *task, hifft_error *failure) {
    if (task->kind == HIFFT_TASK_TRANS_B_FROM && task->first == 0)
        return hifft_fail(failure, HIFFT_FAILED, "broken");
    return execute_slowly(own, worker, task, failure);
}

static void real_threads_of_uneven_speed_agree(void **state) {
    hifft_engine *engine = start_engine((hifft_options){0});
    for (int i = 0; i < 40; i++) {
        trial own = begin_trial(engine, i % 2, 2);
        const hifft_job job = {
            &own, claim, execute_slowly, complete, .cpu_workers = 3, .gpu_workers = 4};
        assert_ok(hifft_team_run(&job, &error));
        end_trial(&own);
    }
    hifft_engine_destroy(engine);
}

static void a_failure_releases_the_waiting_workers(void **state) {
    hifft_engine *engine = start_engine((hifft_options){0});
    trial own = begin_trial(engine, 1, 2);
    const hifft_job job = {
        &own, claim, fail_in_second_axis, complete, .cpu_workers = 3, .gpu_workers = 4};
    assert_int_equal(hifft_team_run(&job, &error), HIFFT_FAILED);
    assert_string_equal(error.message, "broken");
    hifft_square_schedule_free(&own.schedule);
    hifft_matrix_destroy(own.matrix);
    hifft_engine_destroy(engine);
}

RUN_SUITE(TEST(tasks_in_flight_are_disjoint_in_any_order),
          TEST(a_cpu_worker_prefers_trans_b_then_trans_u_then_ffts),
          TEST(real_threads_of_uneven_speed_agree), TEST(a_failure_releases_the_waiting_workers))
