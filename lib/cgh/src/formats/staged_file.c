#include "staged_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file_pages.h"

enum { GATHER_BYTES = 256 << 10 };

struct cgh_staged_file {
    cgh_path path, target, temporary;
    int descriptor;
    bool replaces, is_left;
    atomic_int problem; /* the first errno */
    cgh_file_pages *pages;
};

static cgh_status open_temporary(cgh_staged_file *file, cgh_error *error) {
    struct stat earlier;
    file->replaces = stat(file->target.text, &earlier) == 0;
    if (file->replaces && !S_ISREG(earlier.st_mode))
        return cgh_fail(error, CGH_INVALID, "%s: cannot write: it is not a regular file",
                        file->path.text);
    file->descriptor = open(file->temporary.text,
                            O_RDWR | O_CREAT | O_CLOEXEC | (file->is_left ? 0 : O_EXCL), 0666);
    if (file->descriptor < 0)
        return cgh_write_failure(file->path.text, errno, error);
    /* Whoever opens it again has to be able to write. */
    if (file->replaces)
        fchmod(file->descriptor, (earlier.st_mode & 0777) | (file->is_left ? S_IWUSR : 0));
    return CGH_OK;
}

cgh_status cgh_staged_open_as(const char *path, cgh_staging staging, cgh_staged_file **file,
                              cgh_error *error) {
    *file = NULL;
    if (strlen(path) >= CGH_LONGEST_PATH)
        return cgh_write_failure(path, ENAMETOOLONG, error);
    cgh_staged_file *made = calloc(1, sizeof *made);
    if (!made)
        return cgh_out_of_memory(error);
    made->path = cgh_path_with(path, "");
    made->target = cgh_real_path(path);
    made->temporary = staging.kept
                          ? cgh_path_with(staging.kept, "")
                          : cgh_partial_path(path, staging.tag ? staging.tag : cgh_random_tag());
    made->is_left = staging.kept;
    if (staging.tag && !staging.kept)
        unlink(made->temporary.text);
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
    cgh_disk disk;
    if (!cgh_disk_of(cgh_folder_of(file->target.text).text, &disk))
        return cgh_write_failure(file->path.text, errno, error);
    struct stat facts;
    const double room = disk.free_bytes +
                        (fstat(file->descriptor, &facts) == 0 ? 512 * (double)facts.st_blocks : 0);
    if (bytes > room)
        return cgh_fail(error, CGH_NO_ROOM, "%s: no space: the file needs %s, and %s are free",
                        file->path.text, cgh_bytes_text(bytes).text, cgh_bytes_text(room).text);
    return CGH_OK;
}

cgh_status cgh_staged_reserve(cgh_staged_file *file, int64_t bytes, int mapping_threads,
                              cgh_error *error) {
    const int problem = cgh_set_file_size(file->descriptor, bytes);
    if (problem)
        return cgh_write_failure(file->path.text, problem, error);
    if (mapping_threads > 0 && cgh_is_in_memory(file->descriptor))
        file->pages = cgh_file_pages_map(file->descriptor, bytes, mapping_threads);
    return CGH_OK;
}

static bool write_all(cgh_staged_file *file, int64_t offset, const char *data, int64_t bytes) {
    if (file->pages && cgh_file_pages_write(file->pages, offset, data, bytes))
        return true;
    int none = 0;
    const int problem = cgh_write_at(file->descriptor, offset, data, bytes);
    if (problem)
        atomic_compare_exchange_strong(&file->problem, &none, problem);
    return !problem;
}

bool cgh_staged_write(cgh_staged_file *file, int64_t offset, const void *data, int64_t bytes,
                      int64_t count, int64_t pitch) {
    if (count == 1 || pitch == bytes)
        return write_all(file, offset, data, bytes * count);
    /* Short pieces are gathered, because each call to the system has its price. */
    char *gathered = bytes <= GATHER_BYTES / 2 ? malloc(GATHER_BYTES) : NULL;
    const int64_t most = gathered ? GATHER_BYTES / bytes : 1;
    bool written = true;
    for (int64_t first = 0; written && first < count; first += most) {
        const int64_t pieces = cgh_min(most, count - first);
        const char *piece = (const char *)data + first * pitch;
        for (int64_t i = 0; gathered && i < pieces; i++)
            memcpy(gathered + i * bytes, piece + i * pitch, (size_t)bytes);
        written =
            write_all(file, offset + first * bytes, gathered ? gathered : piece, pieces * bytes);
    }
    free(gathered);
    return written;
}

bool cgh_staged_read(cgh_staged_file *file, int64_t offset, void *data, int64_t bytes) {
    return cgh_read_at(file->descriptor, offset, data, bytes) == 0;
}

cgh_status cgh_staged_check(cgh_staged_file *file, cgh_error *error) {
    const int problem = file->problem;
    return problem ? cgh_write_failure(file->path.text, problem, error) : CGH_OK;
}

cgh_status cgh_staged_finish(cgh_staged_file *file, cgh_error *error) {
    cgh_file_pages_unmap(file->pages);
    file->pages = NULL;
    CGH_TRY(cgh_staged_check(file, error));
    /* Or a power cut after the rename could lose the earlier output and this one. */
    if (file->replaces && fdatasync(file->descriptor) != 0)
        return cgh_write_failure(file->path.text, errno, error);
    const int result = close(file->descriptor);
    file->descriptor = -1;
    return result == 0 ? CGH_OK : cgh_write_failure(file->path.text, errno, error);
}

cgh_status cgh_staged_finish_with(cgh_staged_file *file, const char *text, cgh_error *error) {
    const int64_t length = (int64_t)strlen(text);
    write_all(file, 0, text, length);
    write_all(file, length, "\n", 1);
    return cgh_staged_finish(file, error);
}

cgh_status cgh_staged_publish(cgh_staged_file *file, cgh_error *error) {
    if (rename(file->temporary.text, file->target.text) != 0)
        return cgh_write_failure(file->path.text, errno, error);
    file->is_left = true;
    return CGH_OK;
}

void cgh_staged_close(cgh_staged_file *file) {
    if (!file)
        return;
    cgh_file_pages_unmap(file->pages);
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (!file->is_left)
        unlink(file->temporary.text);
    free(file);
}
