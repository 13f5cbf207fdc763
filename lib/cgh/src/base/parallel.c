#include "parallel.h"

#include <omp.h>

#include "os/thread.h"

enum { MOST_CHUNKS = 64, FEWEST_CHUNK_ROWS = 16 };

typedef struct item_queue {
    cgh_item_fn *run;
    void *context;
    os_mutex lock;
    int64_t next, end; /* `end` drops to the index of an item that fails */
    cgh_status status;
    cgh_error *error;
} item_queue;

static void run_items(item_queue *queue) {
    os_lock(&queue->lock);
    while (queue->next < queue->end) {
        const int64_t index = queue->next++;
        os_unlock(&queue->lock);
        cgh_error error;
        const cgh_status status = queue->run(queue->context, index, &error);
        os_lock(&queue->lock);
        if (status != CGH_OK && index < queue->end) {
            queue->end = index;
            queue->status = cgh_fail(queue->error, status, "%s", error.message);
        }
    }
    os_unlock(&queue->lock);
}

/* Set while a thread runs an item, so that a nested call gives its tasks to the same team.
 * omp_in_parallel would also be true in a caller's own team, whose threads are not ours to use. */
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
    item_queue queue = {.run = run, .context = context, .end = count, .error = error};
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

typedef struct chunked_rows {
    cgh_rows_fn *run;
    void *context;
    int64_t count, chunk_rows;
} chunked_rows;

static cgh_status run_chunk(void *context, int64_t index, cgh_error *error) {
    const chunked_rows *rows = context;
    const int64_t first = index * rows->chunk_rows;
    return rows->run(rows->context,
                     (cgh_span){first, cgh_min(rows->chunk_rows, rows->count - first)}, error);
}

cgh_status cgh_for_rows(int threads, int64_t count, cgh_rows_fn *run, void *context,
                        cgh_error *error) {
    chunked_rows rows = {run, context, count,
                         cgh_max(cgh_divide_up(count, MOST_CHUNKS), FEWEST_CHUNK_ROWS)};
    return cgh_for_each(threads, threads, cgh_divide_up(count, rows.chunk_rows), run_chunk, &rows,
                        error);
}
