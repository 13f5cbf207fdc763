#include "os/program.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "os/path.h"

// NOLINTNEXTLINE(readability-non-const-parameter): Windows changes them
void os_start_program(int *argc, char ***argv) {
    (void)argc, (void)argv;
}

char *os_program_name(void) {
    return program_invocation_short_name;
}

bool os_stderr_is_terminal(void) {
    return isatty(STDERR_FILENO);
}

double os_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

const char *os_cache_folder(const char *name) {
    static os_path folder;
    const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    const bool is_chosen = chosen && *chosen;
    if (!is_chosen && !(home && *home))
        return NULL;
    const os_path cache = is_chosen ? os_path_with(chosen, "") : os_path_with(home, "/.cache");
    folder = os_path_in(cache.text, name);
    mkdir(cache.text, 0700);
    mkdir(folder.text, 0700);
    return os_check_writable(folder.text) == 0 ? folder.text : NULL;
}

static atomic_int caught_signal;

static void on_signal(int number) {
    caught_signal = number;
}

void os_catch_stop_requests(void) {
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof stopping / sizeof *stopping; i++) {
        /* Without SA_RESTART, so that the signal ends a wait for a pipe. */
        struct sigaction before, action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND};
        /* A signal that the parent ignores, as nohup does, stays ignored. */
        if (sigaction(stopping[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(stopping[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

bool os_stop_is_requested(void) {
    return caught_signal != 0;
}

void os_obey_stop_request(void) {
    if (caught_signal)
        raise(caught_signal);
}

/* Left alone, glibc raises both thresholds as large blocks are freed. */
void os_return_freed_memory(void) {
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 1 << 20);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1); /* each further one takes 64 MiB of addresses */
}

static int exit_delay;

static void wait_if_failing(int status, void *context) {
    (void)context;
    if (exit_delay > 0 && status != EXIT_SUCCESS)
        sleep((unsigned)exit_delay);
}

void os_delay_failing_exit(int seconds) {
    static bool is_registered;
    is_registered = is_registered || on_exit(wait_if_failing, NULL) == 0;
    exit_delay = seconds;
}
