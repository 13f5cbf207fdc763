/* What Linux says about memory. A successful allocation says nothing, since pages come later. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/memory.h"

/* The number after `label` at the start of a line, or `otherwise`. */
static double read_number(const char *folder, const char *name, const char *label,
                          double otherwise) {
    char line[2 * PATH_MAX];
    snprintf(line, sizeof line, "%s/%s", folder, name);
    FILE *file = fopen(line, "r");
    if (!file)
        return otherwise;
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) != 0)
            continue;
        char *end;
        const unsigned long long number = strtoull(line + strlen(label), &end, 10);
        if (end > line + strlen(label))
            otherwise = (double)number;
        break;
    }
    fclose(file);
    return otherwise;
}

typedef struct group_files {
    const char *mount, *limit, *usage, *idle_cache, *busy_cache;
} group_files;

static double room_in_groups(const char *root, const group_files *files, const char *group) {
    char folder[PATH_MAX];
    const int top = snprintf(folder, sizeof folder, "%.1000s%s", root, files->mount);
    snprintf(folder + top, sizeof folder - (size_t)top, "%.2000s", group);
    double room = INFINITY;
    for (char *end = folder + strlen(folder); end; end = strrchr(folder + top, '/')) {
        *end = '\0';
        /* Usage counts cached files, which the kernel drops before it refuses us. */
        const double used = read_number(folder, files->usage, "", 0) -
                            read_number(folder, "memory.stat", files->idle_cache, 0) -
                            read_number(folder, "memory.stat", files->busy_cache, 0);
        room = fmin(room, read_number(folder, files->limit, "", INFINITY) - fmax(used, 0));
    }
    return room;
}

double os_available_memory(const char *root) {
    static const group_files version_1 = {"/sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                          "memory.usage_in_bytes", "total_inactive_file ",
                                          "total_active_file "};
    static const group_files version_2 = {"/sys/fs/cgroup", "memory.max", "memory.current",
                                          "inactive_file ", "active_file "};
    double room = 1024 * read_number(root, "proc/meminfo", "MemAvailable:", INFINITY);
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "r");
    while (groups && fgets(line, sizeof line, groups)) {
        line[strcspn(line, "\n")] = '\0';
        const char *group = strstr(line, ":/");
        if (group && strncmp(line, "0::", 3) == 0)
            room = fmin(room, room_in_groups(root, &version_2, group + 1));
        else if (group && memmem(line, (size_t)(group - line), "memory", strlen("memory")))
            room = fmin(room, room_in_groups(root, &version_1, group + 1));
    }
    if (groups)
        fclose(groups);
    return fmax(room, 0);
}

/* getrusage will not do: its peak is inherited from the program that started this one. */
double os_peak_resident_memory(void) {
    return 1024 * read_number("", "proc/self/status", "VmHWM:", 0);
}
