/* What Linux lets the process have. A successful allocation says nothing, since pages come later.
 */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "os/memory.h"

/* The number after `label` at the start of a line, or `otherwise`. `next` may be NULL; it gets the
 * number after that. */
static double read_numbers(const char *folder, const char *name, const char *label,
                           double otherwise, double *next) {
    char line[2 * PATH_MAX];
    snprintf(line, sizeof line, "%s/%s", folder, name);
    FILE *file = fopen(line, "re");
    if (!file)
        return otherwise;
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) != 0)
            continue;
        char *end;
        const unsigned long long number = strtoull(line + strlen(label), &end, 10);
        if (end > line + strlen(label))
            otherwise = (double)number;
        if (next)
            *next = (double)strtoull(end, NULL, 10);
        break;
    }
    fclose(file);
    return otherwise;
}

static double read_number(const char *folder, const char *name, const char *label,
                          double otherwise) {
    return read_numbers(folder, name, label, otherwise, NULL);
}

/* What one control group allows. A file that it lacks is of the other version, or sets no limit. */
typedef double group_limit(const char *folder);

static double memory_in_group(const char *folder) {
    const double limit = fmin(fmin(read_number(folder, "memory.max", "", INFINITY),
                                   read_number(folder, "memory.high", "", INFINITY)),
                              read_number(folder, "memory.limit_in_bytes", "", INFINITY));
    if (limit > 0x1p62)
        return INFINITY;
    /* Usage counts cached files, which the kernel drops before it refuses us. */
    const double current = read_number(folder, "memory.current", "", -1);
    const bool is_old = current < 0;
    const double used =
        (is_old ? read_number(folder, "memory.usage_in_bytes", "", 0) : current) -
        read_number(folder, "memory.stat", is_old ? "total_inactive_file " : "inactive_file ", 0) -
        read_number(folder, "memory.stat", is_old ? "total_active_file " : "active_file ", 0);
    return limit - fmax(used, 0);
}

static double processors_in_group(const char *folder) {
    double period = read_number(folder, "cpu.cfs_period_us", "", 0);
    const double quota = read_numbers(
        folder, "cpu.max", "", read_number(folder, "cpu.cfs_quota_us", "", INFINITY), &period);
    return period > 0 ? ceil(quota / period) : (double)INFINITY;
}

/* Half of them, since the workers have helpers, and other processes need some. */
static double tasks_in_group(const char *folder) {
    return read_number(folder, "pids.max", "", INFINITY) / 2;
}

static double least_above(const char *root, const char *mount, const char *group,
                          group_limit *limit) {
    char folder[PATH_MAX];
    const int top = snprintf(folder, sizeof folder, "%.1000s/sys/fs/cgroup%s%s", root,
                             *mount ? "/" : "", mount);
    snprintf(folder + top, sizeof folder - (size_t)top, "%.2000s", group);
    double least = INFINITY;
    for (char *end = folder + strlen(folder); end; end = strrchr(folder + top, '/')) {
        *end = '\0';
        least = fmin(least, limit(folder));
    }
    return least;
}

/* Without /proc we cannot tell which group is ours, but a container sees its own at the top. */
static double least_in_groups(const char *root, const char *controller, group_limit *limit) {
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    if (!groups)
        return fmin(least_above(root, "", "", limit), least_above(root, controller, "", limit));
    double least = INFINITY;
    while (fgets(line, sizeof line, groups)) {
        char *group = strstr(line, ":/"), *names = strchr(line, ':');
        if (!group || names == group)
            continue;
        group[strcspn(group, "\n")] = '\0';
        *group = '\0';
        for (names++; names;) {
            const char *name = strsep(&names, ",");
            if (!*name || strcmp(name, controller) == 0)
                least = fmin(least, least_above(root, name, group + 1, limit));
        }
    }
    fclose(groups);
    return least;
}

double os_available_memory(const char *root) {
    double room = 1024 * read_number(root, "proc/meminfo", "MemAvailable:", -1);
    struct sysinfo machine;
    /* This does not count the cache, which is mostly ours for the asking. */
    if (room < 0 && sysinfo(&machine) == 0)
        room = fmax((double)machine.freeram + (double)machine.bufferram,
                    (double)machine.totalram / 2) *
               machine.mem_unit;
    return fmax(fmin(room, least_in_groups(root, "memory", memory_in_group)), 0);
}

/* A thread has a stack, and malloc reserves an arena for it. */
static double room_under(bool is_data, int threads) {
    enum { HELPER_THREADS = 3, UNKNOWN_USE = 128 << 20, PLAIN_STACK = 8 << 20 };
    struct rlimit limit, stack;
    if (getrlimit(is_data ? RLIMIT_DATA : RLIMIT_AS, &limit) != 0 ||
        limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    const bool has_size = getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur != RLIM_INFINITY;
    return (double)limit.rlim_cur -
           1024 * read_number("", "proc/self/status",
                              is_data ? "VmData:" : "VmSize:", UNKNOWN_USE >> 10) -
           (threads - 1 + HELPER_THREADS) * (has_size ? (double)stack.rlim_cur : PLAIN_STACK) -
           (threads - 1) * (is_data ? 0 : 0x1p26);
}

double os_address_room(int threads) {
    return fmax(fmin(room_under(false, threads), room_under(true, threads)), 0);
}

int os_usable_threads(const char *root, int threads) {
    const double allowed = fmin(least_in_groups(root, "cpu", processors_in_group),
                                least_in_groups(root, "pids", tasks_in_group));
    threads = (int)fmax(fmin(threads, allowed), 1);
    const double alone = os_address_room(1);
    while (threads > 1 && os_address_room(threads) <= 0.75 * alone && isfinite(alone))
        threads /= 2;
    return threads;
}

/* getrusage will not do: its peak is inherited from the program that started this one. */
double os_peak_resident_memory(void) {
    return 1024 * read_number("", "proc/self/status", "VmHWM:", 0);
}
