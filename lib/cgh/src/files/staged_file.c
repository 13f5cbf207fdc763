#include "staged_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "file_pages.h"

enum { GATHER_BYTES = 256 << 10 };

struct cgh_staged_file {
    char path[PATH_MAX], target[PATH_MAX], temporary[PATH_MAX + 32];
    int descriptor;
    bool replaces, published;
    atomic_int problem; /* the first errno */
    cgh_file_pages *pages;
};

static cgh_status explain(const char *path, int problem, cgh_error *error) {
    const bool full = problem == ENOSPC || problem == EDQUOT || problem == EFBIG;
    return cgh_fail(error, full ? CGH_NO_ROOM : CGH_FAILED, "%s: cannot write: %s", path,
                    strerror(problem));
}

static cgh_status create_temporary(cgh_staged_file *file, cgh_error *error) {
    /* A link keeps pointing at the output. */
    if (!realpath(file->path, file->target))
        memcpy(file->target, file->path, sizeof file->target);
    struct stat earlier;
    file->replaces = stat(file->target, &earlier) == 0;
    if (file->replaces && !S_ISREG(earlier.st_mode))
        return cgh_fail(error, CGH_INVALID, "%s: cannot write: it is not a regular file",
                        file->path);
    uint32_t tag;
    if (getrandom(&tag, sizeof tag, 0) < 0)
        return explain(file->path, errno, error);
    snprintf(file->temporary, sizeof file->temporary, "%s.%08x.partial", file->target, tag);
    file->descriptor = open(file->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file->descriptor < 0)
        return explain(file->path, errno, error);
    if (file->replaces)
        fchmod(file->descriptor, earlier.st_mode & 0777);
    return CGH_OK;
}

cgh_status cgh_staged_open(const char *path, cgh_staged_file **file, cgh_error *error) {
    *file = NULL;
    if (strlen(path) >= PATH_MAX)
        return explain(path, ENAMETOOLONG, error);
    cgh_staged_file *made = calloc(1, sizeof *made);
    if (!made)
        return cgh_out_of_memory(error);
    snprintf(made->path, sizeof made->path, "%s", path);
    const cgh_status status = create_temporary(made, error);
    if (status == CGH_OK)
        *file = made;
    else
        free(made);
    return status;
}

cgh_status cgh_staged_check_room(cgh_staged_file *file, double bytes, cgh_error *error) {
    struct statfs disk;
    if (fstatfs(file->descriptor, &disk) != 0)
        return explain(file->path, errno, error);
    /* A file system with no stated size reports no blocks. */
    const double room = disk.f_blocks ? (double)disk.f_bavail * (double)disk.f_frsize : 0x1p62;
    if (bytes > room)
        return cgh_fail(error, CGH_NO_ROOM, "%s: no space: the file needs %s, and %s are free",
                        file->path, cgh_bytes_text(bytes).text, cgh_bytes_text(room).text);
    return CGH_OK;
}

cgh_status cgh_staged_reserve(cgh_staged_file *file, int64_t bytes, int mapping_threads,
                              cgh_error *error) {
    const bool in_memory = cgh_path_is_in_memory(file->target);
    if (ftruncate(file->descriptor, bytes) != 0)
        return explain(file->path, errno, error);
    if (in_memory && mapping_threads > 0)
        file->pages = cgh_file_pages_map(file->descriptor, bytes, mapping_threads);
    /* One writer fills a disk, where allocating is quick. Not every file system offers it. */
    if (!in_memory && fallocate(file->descriptor, 0, 0, bytes) != 0 && errno != EOPNOTSUPP &&
        errno != EINTR)
        return explain(file->path, errno, error);
    return CGH_OK;
}

static bool write_all(cgh_staged_file *file, int64_t offset, const char *data, int64_t bytes) {
    if (file->pages && cgh_file_pages_write(file->pages, offset, data, bytes))
        return true;
    while (bytes > 0) {
        const ssize_t written = pwrite(file->descriptor, data, (size_t)bytes, offset);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0) {
            int none = 0;
            atomic_compare_exchange_strong(&file->problem, &none, written ? errno : EIO);
            return false;
        }
        data += written;
        offset += written;
        bytes -= written;
    }
    return true;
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
    return pread(file->descriptor, data, (size_t)bytes, offset) == bytes;
}

cgh_status cgh_staged_check(cgh_staged_file *file, cgh_error *error) {
    const int problem = file->problem;
    return problem ? explain(file->path, problem, error) : CGH_OK;
}

cgh_status cgh_staged_finish(cgh_staged_file *file, cgh_error *error) {
    cgh_file_pages_unmap(file->pages);
    file->pages = NULL;
    CGH_TRY(cgh_staged_check(file, error));
    /* Or a power cut after the rename could lose the earlier output and this one. */
    if (file->replaces && fdatasync(file->descriptor) != 0)
        return explain(file->path, errno, error);
    const int result = close(file->descriptor);
    file->descriptor = -1;
    return result == 0 ? CGH_OK : explain(file->path, errno, error);
}

cgh_status cgh_staged_finish_with(cgh_staged_file *file, const char *text, cgh_error *error) {
    const int64_t length = (int64_t)strlen(text);
    write_all(file, 0, text, length);
    write_all(file, length, "\n", 1);
    return cgh_staged_finish(file, error);
}

cgh_status cgh_staged_publish(cgh_staged_file *file, cgh_error *error) {
    file->published = rename(file->temporary, file->target) == 0;
    return file->published ? CGH_OK : explain(file->path, errno, error);
}

void cgh_staged_close(cgh_staged_file *file) {
    if (!file)
        return;
    cgh_file_pages_unmap(file->pages);
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (!file->published)
        unlink(file->temporary);
    free(file);
}

bool cgh_path_is_in_memory(const char *path) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    struct statfs disk;
    return statfs(dirname(copy), &disk) == 0 && disk.f_type == TMPFS_MAGIC;
}

/* Of the file or, where there is none yet, of its folder; `name` is then its name there. */
static bool identify(const char *path, struct stat *facts, const char **name) {
    *name = "";
    if (stat(path, facts) == 0)
        return true;
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return stat(dirname(copy), facts) == 0;
}

bool cgh_same_file(const char *path, const char *other) {
    struct stat a, b;
    const char *a_name, *b_name;
    return path && other && identify(path, &a, &a_name) && identify(other, &b, &b_name) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino && strcmp(a_name, b_name) == 0;
}
