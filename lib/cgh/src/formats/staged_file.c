#include "staged_file.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "file_pages.h"

enum { GATHER_BYTES = 256 << 10 };

struct cgh_staged_file {
    os_path path, target, temporary;
    uint32_t earlier_tag; /* of the file that was withdrawn, or 0 */
    os_file handle;
    bool replaces;      /* an earlier file has its name */
    bool is_left;       /* it stays on the disk when it is closed */
    atomic_int problem; /* the first errno */
    cgh_file_pages *pages;
};

static cgh_status status_of(const cgh_staged_file *file, int problem, cgh_error *error) {
    return problem ? cgh_write_failure(file->path.text, problem, error) : CGH_OK;
}

static cgh_status open_temporary(cgh_staged_file *file, cgh_error *error) {
    os_facts earlier;
    file->replaces = os_facts_at(file->target.text, &earlier) == 0;
    if (file->replaces && !earlier.is_regular)
        return cgh_fail(error, CGH_INVALID, "%s: cannot write: it is not a regular file",
                        file->path.text);
    const int flags = OS_WRITE | (file->is_left ? OS_CREATE : OS_NEW);
    CGH_TRY(status_of(file, os_open(file->temporary.text, flags, &file->handle), error));
    /* A file that is kept will be opened for writing again. */
    if (file->replaces)
        os_copy_permissions(file->handle, &earlier, file->is_left);
    return CGH_OK;
}

cgh_status cgh_staged_open_as(const char *path, cgh_staging staging, cgh_staged_file **file,
                              cgh_error *error) {
    *file = NULL;
    if (strlen(path) >= OS_LONGEST_PATH)
        return cgh_write_failure(path, ENAMETOOLONG, error);
    cgh_staged_file *made = calloc(1, sizeof *made);
    if (!made)
        return cgh_out_of_memory(error);
    made->path = os_path_with(path, "");
    made->target = os_real_path(path);
    made->temporary = staging.kept
                          ? os_path_with(staging.kept, "")
                          : cgh_partial_path(path, staging.tag ? staging.tag : os_random_tag());
    made->is_left = staging.kept;
    if (staging.tag && !staging.kept)
        os_remove(made->temporary.text);
    const cgh_status status = open_temporary(made, error);
    if (status == CGH_OK)
        *file = made;
    else
        free(made);
    return status;
}

cgh_status cgh_staged_open(const char *path, cgh_staged_file **file, cgh_error *error) {
    return cgh_staged_open_as(path, (cgh_staging){0}, file, error);
}

cgh_status cgh_staged_check_room(cgh_staged_file *file, double bytes, cgh_error *error) {
    os_disk disk;
    CGH_TRY(status_of(file, os_disk_of(os_folder_of(file->target.text).text, &disk), error));
    os_facts facts;
    os_facts_of(file->handle, &facts);
    const double room = disk.free_bytes + (double)facts.disk_bytes;
    if (bytes > room)
        return cgh_fail(error, CGH_NO_ROOM, "%s: no space: the file needs %s, and %s are free",
                        file->path.text, cgh_bytes_text(bytes).text, cgh_bytes_text(room).text);
    return CGH_OK;
}

cgh_status cgh_staged_reserve(cgh_staged_file *file, int64_t bytes, int mapping_threads,
                              cgh_error *error) {
    CGH_TRY(status_of(file, cgh_set_file_size(file->handle, bytes), error));
    if (mapping_threads > 0 && os_is_in_memory(file->handle))
        file->pages = cgh_file_pages_map(file->handle, bytes, mapping_threads);
    return CGH_OK;
}

static bool write_all(cgh_staged_file *file, int64_t offset, const char *data, int64_t bytes) {
    if (file->pages && cgh_file_pages_write(file->pages, offset, data, bytes))
        return true;
    int none = 0;
    const int problem = os_write_at(file->handle, offset, data, bytes);
    if (problem)
        atomic_compare_exchange_strong(&file->problem, &none, problem);
    return !problem;
}

bool cgh_staged_write(cgh_staged_file *file, int64_t offset, const void *data, int64_t bytes,
                      int64_t count, int64_t stride) {
    if (count == 1 || stride == bytes)
        return write_all(file, offset, data, bytes * count);
    /* Short rows are gathered, because each call to the system takes time. */
    char *gathered = bytes <= GATHER_BYTES / 2 ? malloc(GATHER_BYTES) : NULL;
    const int64_t most = gathered ? GATHER_BYTES / bytes : 1;
    bool written = true;
    for (int64_t first = 0; written && first < count; first += most) {
        const int64_t rows = cgh_min(most, count - first);
        const char *row = (const char *)data + first * stride;
        if (gathered)
            cgh_copy_rows(gathered, bytes, row, stride, rows, bytes);
        written = write_all(file, offset + first * bytes, gathered ? gathered : row, rows * bytes);
    }
    free(gathered);
    return written;
}

bool cgh_staged_read(cgh_staged_file *file, int64_t offset, void *data, int64_t bytes) {
    return os_read_at(file->handle, offset, data, bytes) == 0;
}

cgh_status cgh_staged_check(cgh_staged_file *file, cgh_error *error) {
    return status_of(file, file->problem, error);
}

cgh_status cgh_staged_finish(cgh_staged_file *file, cgh_error *error) {
    cgh_file_pages_unmap(file->pages);
    file->pages = NULL;
    CGH_TRY(cgh_staged_check(file, error));
    /* Otherwise a power cut after the rename could lose both this output and the earlier one. */
    if (file->replaces)
        CGH_TRY(status_of(file, os_sync(file->handle), error));
    return status_of(file, os_close(&file->handle), error);
}

cgh_status cgh_staged_finish_with(cgh_staged_file *file, const char *text, cgh_error *error) {
    const int64_t length = (int64_t)strlen(text);
    write_all(file, 0, text, length);
    write_all(file, length, "\n", 1);
    return cgh_staged_finish(file, error);
}

cgh_status cgh_staged_withdraw(cgh_staged_file *file, cgh_error *error) {
    const uint32_t tag = os_random_tag() | 1;
    const int problem = os_rename(file->target.text, cgh_partial_path(file->target.text, tag).text);
    file->earlier_tag = problem ? 0 : tag;
    return status_of(file, problem == ENOENT ? 0 : problem, error);
}

void cgh_staged_restore(cgh_staged_file *file) {
    if (file->earlier_tag)
        os_rename(cgh_partial_path(file->target.text, file->earlier_tag).text, file->target.text);
}

cgh_status cgh_staged_publish(cgh_staged_file *file, cgh_error *error) {
    CGH_TRY(status_of(file, os_rename(file->temporary.text, file->target.text), error));
    file->is_left = true;
    return CGH_OK;
}

void cgh_staged_close(cgh_staged_file *file) {
    if (!file)
        return;
    cgh_file_pages_unmap(file->pages);
    os_close(&file->handle);
    if (!file->is_left)
        os_remove(file->temporary.text);
    if (file->earlier_tag)
        os_remove(cgh_partial_path(file->target.text, file->earlier_tag).text);
    free(file);
}
