#include "os/path.h"

#include <dirent.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "descriptor.h"

_Static_assert(OS_PATH_BYTES >= PATH_MAX, "realpath writes up to PATH_MAX bytes");

os_path os_folder_of(const char *path) {
    os_path copy = os_path_in("", path);
    return os_path_in("", dirname(copy.text));
}

const char *os_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool os_is_absolute(const char *path) {
    return *path == '/';
}

os_path os_real_path(const char *path) {
    os_path real;
    return realpath(path, real.text) ? real : os_path_with(path, "");
}

bool os_exists(const char *path) {
    return access(path, F_OK) == 0;
}

int os_check_writable(const char *path) {
    return problem_of(access(path, W_OK));
}

bool os_same_name(const char *name, const char *other) {
    return strcmp(name, other) == 0;
}

int os_rename(const char *from, const char *to) {
    return problem_of(rename(from, to));
}

int os_remove(const char *path) {
    return problem_of(unlink(path));
}

int os_remove_folder(const char *path) {
    return problem_of(rmdir(path));
}

int os_make_folders(const char *path, os_path *failed) {
    for (size_t end = 1; end <= strlen(path); end++) {
        if (path[end] && path[end] != '/')
            continue;
        snprintf(failed->text, sizeof failed->text, "%.*s", (int)end, path);
        if (mkdir(failed->text, 0777) != 0 && errno != EEXIST)
            return errno;
    }
    return 0;
}

int os_list_folder(const char *path, os_visit_fn *visit, void *context) {
    DIR *folder = opendir(path);
    if (!folder)
        return errno;
    const struct dirent *entry;
    do {
        errno = 0; /* which tells the end of the list from a failure */
        entry = readdir(folder);
    } while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
                       visit(context, entry->d_name)));
    const int problem = entry ? 0 : errno;
    closedir(folder);
    return problem;
}

/* The default is not /tmp, which is often in memory. */
os_path os_temporary_folder(void) {
    const char *chosen = getenv("TMPDIR");
    return os_path_in("", chosen && *chosen ? chosen : "/var/tmp");
}

uint32_t os_random_tag(void) {
    uint32_t tag;
    return getrandom(&tag, sizeof tag, 0) < 0 ? (uint32_t)getpid() : tag;
}

void os_boot_id(char *text, size_t size) {
    os_file file;
    memset(text, 0, size);
    if (os_open("/proc/sys/kernel/random/boot_id", OS_READ, &file) == 0 &&
        read(descriptor_of(file), text, size - 1) < 0)
        *text = '\0';
    os_close(&file);
}
