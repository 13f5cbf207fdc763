#include "disk.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

static int transfer(int descriptor, int64_t offset, char *data, int64_t bytes, bool writes) {
    while (bytes > 0) {
        const ssize_t moved = writes ? pwrite(descriptor, data, (size_t)bytes, offset)
                                     : pread(descriptor, data, (size_t)bytes, offset);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            return moved ? errno : EIO;
        data += moved;
        offset += moved;
        bytes -= moved;
    }
    return 0;
}

int cgh_read_at(int descriptor, int64_t offset, void *data, int64_t bytes) {
    return transfer(descriptor, offset, data, bytes, false);
}

int cgh_write_at(int descriptor, int64_t offset, const void *data, int64_t bytes) {
    return transfer(descriptor, offset, (char *)data, bytes, true);
}

int cgh_set_file_size(int descriptor, int64_t bytes) {
    if (ftruncate(descriptor, bytes) != 0)
        return errno;
    /* On tmpfs one thread would take seconds. Not every file system offers it. */
    if (bytes == 0 || cgh_is_in_memory(descriptor) || fallocate(descriptor, 0, 0, bytes) == 0)
        return 0;
    return errno == EOPNOTSUPP || errno == EINTR ? 0 : errno;
}

cgh_status cgh_write_failure(const char *path, int problem, cgh_error *error) {
    const bool full = problem == ENOSPC || problem == EDQUOT || problem == EFBIG;
    return cgh_fail(error, full ? CGH_NO_ROOM : CGH_FAILED, "%s: cannot write: %s", path,
                    strerror(problem));
}

bool cgh_disk_of(const char *folder, cgh_disk *disk) {
    struct stat facts;
    struct statfs system;
    *disk = (cgh_disk){0};
    if (stat(folder, &facts) != 0 || statfs(folder, &system) != 0)
        return false;
    /* A file system with no stated size reports no blocks. */
    *disk = (cgh_disk){
        .device = facts.st_dev,
        .free_bytes = system.f_blocks ? (double)system.f_bavail * (double)system.f_frsize : 0x1p62,
        .is_in_memory = system.f_type == TMPFS_MAGIC};
    return true;
}

bool cgh_is_in_memory(int descriptor) {
    struct statfs system;
    return fstatfs(descriptor, &system) == 0 && system.f_type == TMPFS_MAGIC;
}

cgh_path cgh_folder_of(const char *path) {
    cgh_path copy, folder;
    snprintf(copy.text, sizeof copy.text, "%s", path);
    snprintf(folder.text, sizeof folder.text, "%s", dirname(copy.text));
    return folder;
}

cgh_path cgh_path_in(const char *folder, const char *name) {
    cgh_path path;
    const bool has_slash = !*folder || folder[strlen(folder) - 1] == '/';
    snprintf(path.text, sizeof path.text, "%s%s%s", folder, has_slash ? "" : "/", name);
    return path;
}

cgh_path cgh_path_with(const char *path, const char *ending) {
    cgh_path longer;
    snprintf(longer.text, sizeof longer.text, "%.*s%.64s", CGH_LONGEST_PATH, path, ending);
    return longer;
}

cgh_path cgh_real_path(const char *path) {
    cgh_path real;
    return realpath(path, real.text) ? real : cgh_path_with(path, "");
}

uint32_t cgh_random_tag(void) {
    uint32_t tag;
    return getrandom(&tag, sizeof tag, 0) < 0 ? (uint32_t)getpid() : tag;
}

cgh_path cgh_partial_path(const char *path, uint32_t tag) {
    char ending[32];
    snprintf(ending, sizeof ending, ".%08x.partial", tag);
    return cgh_path_with(cgh_real_path(path).text, ending);
}

cgh_status cgh_make_folder(const char *path, cgh_error *error) {
    cgh_path part;
    for (size_t end = 1; end <= strlen(path); end++) {
        if (path[end] && path[end] != '/')
            continue;
        snprintf(part.text, sizeof part.text, "%.*s", (int)end, path);
        if (mkdir(part.text, 0777) != 0 && errno != EEXIST)
            return cgh_write_failure(part.text, errno, error);
    }
    return CGH_OK;
}

/* Of the file or, where there is none yet, of its folder; `name` is then its name there. */
static bool identify(const char *path, struct stat *facts, const char **name) {
    *name = "";
    if (stat(path, facts) == 0)
        return true;
    *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return stat(cgh_folder_of(path).text, facts) == 0;
}

bool cgh_same_file(const char *path, const char *other) {
    struct stat a, b;
    const char *a_name, *b_name;
    return path && other && identify(path, &a, &a_name) && identify(other, &b, &b_name) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino && strcmp(a_name, b_name) == 0;
}
