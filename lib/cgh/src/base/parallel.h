/* Work outside the engine's passes that threads can share. */
#ifndef CGH_PARALLEL_H
#define CGH_PARALLEL_H

#include "base.h"

typedef cgh_status cgh_item_fn(void *context, int64_t index, cgh_error *error);
typedef cgh_status cgh_rows_fn(void *context, cgh_span rows, cgh_error *error);

/* Runs up to `at_once` items at a time, on `threads` threads that nested calls share. It returns
 * the failure of lowest index. */
cgh_status cgh_for_each(int threads, int at_once, int64_t count, cgh_item_fn *run, void *context,
                        cgh_error *error);
/* The same for chunks of rows. The chunks depend on `count` alone, so threads change no result. */
cgh_status cgh_for_rows(int threads, int64_t count, cgh_rows_fn *run, void *context,
                        cgh_error *error);

#endif
