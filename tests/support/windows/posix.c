#include <glob.h>

#include "check.h"
#include "native.h"

FILE *open_in_utf8(const char *path, const char *mode) {
    os_wide wide_path, wide_mode;
    return os_native_path(path, &wide_path) == 0 && os_widen(mode, &wide_mode) == 0
               ? _wfopen(wide_path.text, wide_mode.text)
               : NULL;
}

int make_folder_in_utf8(const char *path, int mode) {
    (void)mode;
    os_wide wide;
    return os_native_path(path, &wide) == 0 && CreateDirectoryW(wide.text, NULL) ? 0 : -1;
}

/* POSIX fixes this sequence, so the tests draw the same cases everywhere. */
double erand48(unsigned short state[3]) {
    uint64_t value = 0;
    memcpy(&value, state, 6);
    value = (value * UINT64_C(0x5DEECE66D) + 11) % (UINT64_C(1) << 48);
    memcpy(state, &value, 6);
    return (double)value * 0x1p-48;
}

void *memmem(const void *bytes, size_t count, const void *part, size_t part_count) {
    for (size_t at = 0; at + part_count <= count; at++)
        if (memcmp((const char *)bytes + at, part, part_count) == 0)
            return (char *)bytes + at;
    return NULL;
}

char *mkdtemp(char *pattern) {
    sprintf(strstr(pattern, "XXXXXX"), "%06x", os_random_tag() >> 8);
    return mkdir(pattern, 0700) == 0 ? pattern : NULL;
}

int setenv(const char *name, const char *value, int replaces) {
    return replaces || !getenv(name) ? _putenv_s(name, value) : 0;
}

/* The pattern ends at a slash too. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as a name is long
static bool matches(const char *pattern, const char *name) {
    if (*pattern == '*')
        return matches(pattern + 1, name) || (*name && matches(pattern, name + 1));
    if (!*pattern || *pattern == '/')
        return !*name;
    return *name && (*pattern == '?' || *pattern == *name) && matches(pattern + 1, name + 1);
}

enum { MOST_PATHS = 4096 };

typedef struct search {
    const char *folder, *pattern; /* the folder is empty or ends in a slash */
    glob_t *found;
} search;

static void search_in(search from);

static bool visit(void *context, const char *name) {
    const search *from = context;
    const char *slash = strchr(from->pattern, '/');
    if (*name == '.' || !matches(from->pattern, name))
        return true;
    if (slash)
        search_in((search){format("%s%s/", from->folder, name), slash + 1, from->found});
    else
        from->found->gl_pathv[from->found->gl_pathc++] = format("%s%s", from->folder, name);
    return from->found->gl_pathc < MOST_PATHS;
}

static void search_in(search from) {
    os_list_folder(*from.folder ? from.folder : ".", visit, &from);
}

int glob(const char *pattern, int flags, void *on_error, glob_t *found) {
    (void)flags, (void)on_error;
    *found = (glob_t){0, scratch(MOST_PATHS, sizeof *found->gl_pathv)};
    const char *start = pattern + strcspn(pattern, "*?");
    while (start > pattern && start[-1] != '/')
        start--;
    search_in((search){format("%.*s", (int)(start - pattern), pattern), start, found});
    return found->gl_pathc == 0;
}
