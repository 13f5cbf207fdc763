#include "console.h"

#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cache_folder.h"
#include "launch.h"

enum { BAR_WIDTH = 30 };
static const double REDRAW_SECONDS = 0.1;

static atomic_int caught_signal;

static struct {
    bool quiet, shows_bar, bar_is_drawn;
    double started, drawn;
    char caption[28];
    hifft_ranks *ranks;
} console;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void erase_bar(void) {
    if (console.bar_is_drawn)
        fputs("\r\033[K", stderr);
    console.bar_is_drawn = false;
}

static void draw_bar(double fraction, double elapsed) {
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < fraction * BAR_WIDTH ? '#' : '.';
    const long left = fraction > 0 ? lround(ceil(elapsed * (1 - fraction) / fraction)) : 0;
    fprintf(stderr, "\r[%s] %3.0f%%  %ld:%02ld left  %s\033[K", bar, 100 * fraction, left / 60,
            left % 60, console.caption);
    console.bar_is_drawn = true;
}

static int on_progress(void *context, double fraction) {
    (void)context;
    if (console.shows_bar) {
        const double time = now();
        if (console.started == 0 || fraction == 0)
            console.started = time;
        if (fraction > 0 && time - console.drawn >= REDRAW_SECONDS) {
            draw_bar(fraction, time - console.started);
            console.drawn = time;
        }
    }
    return caught_signal != 0;
}

static void print_lines(const char *label, const char *text) {
    erase_bar();
    while (*text) {
        const int length = (int)strcspn(text, "\n");
        fprintf(stderr, "%s: %s%.*s\n", program_invocation_short_name, label, length, text);
        text += length + (text[length] == '\n');
    }
}

static void on_message(void *context, cgh_message_kind kind, const char *text) {
    (void)context;
    if (kind == CGH_ANSWER)
        puts(text);
    else if (kind == CGH_CAPTION)
        snprintf(console.caption, sizeof console.caption, "%s", text);
    else if (!console.quiet || kind == CGH_ERROR)
        print_lines(kind == CGH_WARNING ? "warning: " : "", text);
}

static void on_signal(int number) {
    caught_signal = number;
}

/* The job stops at its next block and removes its files. A second signal does not wait. */
static void catch_signals(void) {
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof stopping / sizeof *stopping; i++) {
        struct sigaction before,
            action = {.sa_handler = on_signal, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
        if (sigaction(stopping[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(stopping[i], &action, NULL);
    }
    /* A file-size limit and a closed pipe are then ordinary write errors. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

void console_attach(job_flags *flags) {
    console.ranks = flags->options.ranks;
    console.quiet = flags->quiet;
    console.shows_bar = !flags->quiet && is_first_rank(console.ranks) && isatty(STDERR_FILENO);
    flags->options.message = on_message;
    flags->options.progress = on_progress;
    flags->options.cache_folder = cache_folder("cgh");
    catch_signals();
    /* Left to adapt, glibc keeps freed images resident, beyond --memory. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 1 << 20);
}

int console_finish(cgh_status status, const cgh_error *error) {
    erase_bar();
    if (status != CGH_OK && is_first_rank(console.ranks))
        print_lines("", error->message);
    /* This waits for the others, since mpirun kills them all as soon as one has failed. */
    hifft_ranks_leave(console.ranks);
    if (caught_signal)
        raise(caught_signal);
    if (fflush(stdout) != 0) {
        perror(program_invocation_short_name);
        return EXIT_FAILURE;
    }
    return status == CGH_OK ? EXIT_SUCCESS : status == CGH_INVALID ? EXIT_USAGE : EXIT_FAILURE;
}
