#include <errno.h>
#include <string.h>

#include "os/file.h"
#include "point_readers.h"

enum { LARGEST_FILE_GIB = 2, SPARE_LINES = 1024 };

/* Refuses a file of too many points early: counting its lines is far quicker than parsing them. */
static cgh_status check_line_count(os_file file, int64_t bytes, cgh_error *error) {
    char chunk[1 << 16];
    int64_t lines = 0;
    for (int64_t at = 0; bytes > CGH_MOST_POINTS && at < bytes; at += (int64_t)sizeof chunk) {
        const char *end = chunk + cgh_min(sizeof chunk, bytes - at);
        if (os_read_at(file, at, chunk, end - chunk) != 0)
            break;
        for (const char *next = chunk; (next = memchr(next, '\n', (size_t)(end - next))); next++)
            lines++;
        if (lines > CGH_MOST_POINTS + SPARE_LINES)
            return cgh_fail(error, CGH_INVALID, "expected at most %d points, one a line",
                            CGH_MOST_POINTS);
    }
    return CGH_OK;
}

static cgh_status read_file(cgh_table *table, cgh_point_sink *sink, cgh_error *error) {
    const os_file file = os_stream_file(table->file);
    os_facts facts;
    if (os_facts_of(file, &facts) == 0 && facts.bytes > (int64_t)LARGEST_FILE_GIB << 30)
        return cgh_fail(error, CGH_INVALID, "expected a file of at most %d GiB", LARGEST_FILE_GIB);
    CGH_TRY(cgh_table_next(table, error));
    if (table->count == 1 && strcmp(table->cells[0], "ply") == 0)
        return cgh_read_ply(table, sink, error);
    CGH_TRY(check_line_count(file, facts.bytes, error));
    return cgh_read_csv(table, sink, error);
}

cgh_status cgh_read_points(const char *path, cgh_point_sink *sink, cgh_error *error) {
    cgh_table table = {.file = os_open_stream(path), .keeps_comments = true};
    if (!table.file)
        return cgh_fail(error, cgh_input_status(errno), "cannot open: %s", strerror(errno));
    const cgh_status status = read_file(&table, sink, error);
    fclose(table.file);
    return status;
}
