#include "parallel.h"

#include <omp.h>
#include <pthread.h>

enum { MOST_BANDS = 64, FEWEST_BAND_ROWS = 16 };

typedef struct item_queue {
    cgh_item_fn *run;
    void *context;
    pthread_mutex_t lock;
    int64_t next, end; /* a failure becomes the end */
    cgh_status status;
    cgh_error *error;
} item_queue;

static void run_items(item_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    while (queue->next < queue->end) {
        const int64_t index = queue->next++;
        pthread_mutex_unlock(&queue->lock);
        cgh_error error;
        const cgh_status status = queue->run(queue->context, index, &error);
        pthread_mutex_lock(&queue->lock);
        if (status != CGH_OK && index < queue->end) {
            queue->end = index;
            queue->status = cgh_fail(queue->error, status, "%s", error.message);
        }
    }
    pthread_mutex_unlock(&queue->lock);
}

/* Set while a thread runs an item. A caller's own OpenMP team is not ours to give tasks to. */
static _Thread_local bool is_in_team;

static void run_as_tasks(item_queue *queue, int64_t at_once) {
    for (int64_t i = 0; i < at_once; i++) {
#pragma omp task
        {
            const bool was_in_team = is_in_team;
            is_in_team = true;
            run_items(queue);
            is_in_team = was_in_team;
        }
    }
}

cgh_status cgh_for_each(int threads, int at_once, int64_t count, cgh_item_fn *run, void *context,
                        cgh_error *error) {
    item_queue queue = {.run = run,
                        .context = context,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .end = count,
                        .error = error};
    if (threads <= 1) {
        run_items(&queue);
    } else if (is_in_team) {
        run_as_tasks(&queue, cgh_min(at_once, count));
#pragma omp taskwait
    } else {
#pragma omp parallel num_threads(threads)
#pragma omp single nowait
        run_as_tasks(&queue, cgh_min(at_once, count));
    }

    return queue.status;
}

typedef struct banded_rows {
    cgh_rows_fn *run;
    void *context;
    int64_t count, band;
} banded_rows;

static cgh_status run_band(void *context, int64_t index, cgh_error *error) {
    const banded_rows *rows = context;
    const int64_t first = index * rows->band;
    return rows->run(rows->context, (cgh_span){first, cgh_min(rows->band, rows->count - first)},
                     error);
}

cgh_status cgh_for_rows(int threads, int64_t count, cgh_rows_fn *run, void *context,
                        cgh_error *error) {
    banded_rows rows = {run, context, count,
                        cgh_max(cgh_divide_up(count, MOST_BANDS), FEWEST_BAND_ROWS)};
    return cgh_for_each(threads, threads, cgh_divide_up(count, rows.band), run_band, &rows, error);
}
