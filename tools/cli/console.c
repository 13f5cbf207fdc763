#include "console.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "launch.h"
#include "os/program.h"

enum { BAR_WIDTH = 30 };
static const double REDRAW_SECONDS = 0.1;

static struct {
    bool quiet, shows_bar, bar_is_drawn;
    double started, drawn;
    char caption[28];
    hifft_ranks *ranks;
} console;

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
    fflush(stderr);
    console.bar_is_drawn = true;
}

static int on_progress(void *context, double fraction) {
    (void)context;
    if (console.shows_bar) {
        const double time = os_seconds();
        if (console.started == 0 || fraction == 0)
            console.started = time;
        if (fraction > 0 && time - console.drawn >= REDRAW_SECONDS) {
            draw_bar(fraction, time - console.started);
            console.drawn = time;
        }
    }
    return os_stop_is_requested();
}

static void print_lines(const char *label, const char *text) {
    erase_bar();
    while (*text) {
        const int length = (int)strcspn(text, "\n");
        fprintf(stderr, "%s: %s%.*s\n", os_program_name(), label, length, text);
        text += length + (text[length] == '\n');
    }
    fflush(stderr);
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

void console_attach(job_flags *flags) {
    console.ranks = flags->options.ranks;
    console.quiet = flags->quiet;
    console.shows_bar = !flags->quiet && is_first_rank(console.ranks) && os_stderr_is_terminal();
    flags->options.message = on_message;
    flags->options.progress = on_progress;
    flags->options.cache_folder = os_cache_folder("cgh");
    /* The job then stops at its next block and removes its files. */
    os_catch_stop_requests();
    /* Otherwise freed images stay resident, beyond --memory. */
    os_return_freed_memory();
}

int console_finish(cgh_status status, const cgh_error *error) {
    erase_bar();
    if (status != CGH_OK && is_first_rank(console.ranks))
        print_lines("", error->message);
    /* This waits for the others, since mpirun kills them all as soon as one has failed. */
    hifft_ranks_leave(console.ranks);
    os_obey_stop_request();
    if (fflush(stdout) != 0) {
        perror(os_program_name());
        return EXIT_FAILURE;
    }
    return status == CGH_OK ? EXIT_SUCCESS : status == CGH_INVALID ? EXIT_USAGE : EXIT_FAILURE;
}
