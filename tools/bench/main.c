#include <err.h>
#include <fftw3.h>
#include <jansson.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "flag_values.h"
#include "launch.h"
#include "oracle.h"
#include "os/memory.h"
#include "os/program.h"

#define PRECISIONS "single|double"

#define NAMES "hifft|hifft-overlap|hifft-strips|fftw|fftw-barrier|fftw-mpi|mkl|cufft|ogata|chen"

/* In the order of NAMES. */
static const bench_algorithm *const algorithms[] = {
    &bench_hifft,   &bench_overlap,  &bench_strips, &bench_fftw,
    &bench_barrier, &bench_fftw_mpi, &bench_mkl,
#ifdef CGH_WITH_CUDA
    &bench_cufft,   &bench_ogata,    &bench_chen
#endif
};
enum { BUILT = sizeof algorithms / sizeof(void *), MOST_CHOSEN = 32, MOST_RUNS = 99 };

enum {
    KEY_SIZE = 0x100,
    KEY_PRECISION,
    KEY_ALGORITHMS,
    KEY_RUNS,
    KEY_PLANNING,
    KEY_JSON,
    KEY_DEVICE,
    KEY_THREADS,
    KEY_GPU_MEMORY
};

typedef struct bench_flags {
    bench_task task;
    const bench_algorithm *chosen[MOST_CHOSEN];
    int chosen_count, runs;
    bool json;
} bench_flags;

__attribute__((visibility("default"))) const char *argp_program_version =
    "hifft-bench " CGH_VERSION;

static const struct argp_option options[] = {
    {"size", KEY_SIZE, "N", 0, "The matrix is N x N (default 4096)", 0},
    {"precision", KEY_PRECISION, PRECISIONS, 0, "Default: single", 0},
    {"algorithms", KEY_ALGORITHMS, "LIST", 0,
     "Separated by commas (default: hifft,fftw). Under mpirun: hifft,fftw-mpi", 0},
    {"runs", KEY_RUNS, "N", 0, "Take the median of N runs (default 3)", 0},
    {"planning-seconds", KEY_PLANNING, "N", 0,
     "How long FFTW may time a rival's plan before it settles for an estimated one, which can be "
     "ten times slower (default 120). fftw-mpi has no limit",
     0},
    {"json", KEY_JSON, NULL, 0, "Print a JSON list in place of a table", 0},
    {"device", KEY_DEVICE, DEVICES, 0, "HI-FFT's workers (default: auto)", 0},
    {"threads", KEY_THREADS, "N", 0, "CPU threads (default: one for each processor)", 0},
    {"gpu-memory", KEY_GPU_MEMORY, "SIZE", 0, "Limit on GPU memory, such as 8G", 0},
    {0}};

static const char description[] =
    "Times one forward 2D FFT, from host memory to host memory with planning apart, and checks it "
    "against a direct sum on sampled bins.\v"
    "  hifft          HI-FFT, by the method that it chooses\n"
    "  hifft-overlap  by the published algorithm\n"
    "  hifft-strips   by rows and strips of columns\n"
    "  fftw           FFTW's threaded 2D plan\n"
    "  fftw-barrier   FFTW's rows and transpositions, with barriers between\n"
    "  fftw-mpi       FFTW's distributed plan, under mpirun\n"
    "  cufft          cuFFT alone, with staged copies\n"
    "  ogata          a static CPU/GPU split that transposes out of place\n"
    "  chen           a static split that transposes nothing";

static void choose_algorithms(const struct argp_state *state, char *text, bench_flags *flags) {
    char *names[MOST_CHOSEN];
    flags->chosen_count = split_text(text, ',', names, MOST_CHOSEN);
    if (flags->chosen_count > MOST_CHOSEN)
        refuse_flag(state, "--algorithms", text, "a shorter list");
    for (int i = 0; i < flags->chosen_count; i++) {
        const int index = flag_choice(state, "--algorithms", names[i], NAMES);
        if (index >= BUILT)
            errx(EXIT_FAILURE, "%s needs a GPU, and this build has no CUDA support", names[i]);
        flags->chosen[i] = algorithms[index];
    }
}

static error_t parse_flag(int key, char *text, struct argp_state *state) {
    bench_flags *flags = state->input;
    switch (key) {
    case KEY_SIZE:
        flags->task.size = flag_integer(state, "--size", text, 1, 1 << 28);
        break;
    case KEY_PRECISION:
        flags->task.precision =
            (hifft_precision)flag_choice(state, "--precision", text, PRECISIONS);
        break;
    case KEY_ALGORITHMS:
        choose_algorithms(state, text, flags);
        break;
    case KEY_RUNS:
        flags->runs = (int)flag_integer(state, "--runs", text, 1, MOST_RUNS);
        break;
    case KEY_PLANNING:
        flags->task.planning_seconds =
            (int)flag_integer(state, "--planning-seconds", text, 1, INT32_MAX);
        break;
    case KEY_JSON:
        flags->json = true;
        break;
    case KEY_DEVICE:
        flags->task.device = (hifft_device)flag_choice(state, "--device", text, DEVICES);
        break;
    case KEY_THREADS:
        flags->task.threads = (int)flag_integer(state, "--threads", text, 1, 4096);
        break;
    case KEY_GPU_MEMORY:
        flags->task.gpu_memory = flag_bytes(state, "--gpu-memory", text);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void share_rows(bench_task *task) {
    const hifft_ranks_info alone = {.count = 1, .threads = omp_get_max_threads()},
                           *own = task->ranks ? hifft_ranks_describe(task->ranks) : &alone;
    task->threads = task->threads ? task->threads : own->threads;
    task->most_rows = (task->size + own->count - 1) / own->count;
    task->first_row = own->rank * task->most_rows;
    task->rows =
        (int64_t)fmax(0, fmin((double)task->most_rows, (double)(task->size - task->first_row)));
}

static void check_algorithms(const bench_flags *flags) {
    for (int i = 0; i < flags->chosen_count; i++) {
        const bench_algorithm *own = flags->chosen[i];
        if (own != &bench_hifft && (own == &bench_fftw_mpi) != (flags->task.ranks != NULL))
            errx(EXIT_USAGE, "%s %s mpirun with several ranks", own->name,
                 flags->task.ranks ? "cannot run under" : "needs");
    }
}

static void check_memory(const bench_flags *flags) {
    double needed = (double)bench_matrix_bytes(&flags->task);
    for (int i = 0; i < flags->chosen_count; i++)
        needed =
            fmax(needed, flags->chosen[i]->matrices * (double)bench_matrix_bytes(&flags->task));
    const double available = os_available_memory("");
    if (needed > available)
        errx(EXIT_FAILURE, "this needs %.0f bytes of memory, and the machine has %.0f", needed,
             available);
}

static int shorter_first(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

typedef struct result {
    double seconds, error, gpu_share;
} result;

static double time_when_all_are_here(const bench_task *task) {
    bench_reduce(task, HIFFT_SUM, &(double){0}, 1);
    return omp_get_wtime();
}

static result measure(const bench_algorithm *algorithm, const bench_flags *flags,
                      const oracle *truth) {
    const bench_task *task = &flags->task;
    void *plan = algorithm->plan(task, algorithm->variant);
    double seconds[MOST_RUNS], error = 0;
    for (int run = 0; run < flags->runs; run++) {
        fill_matrix(task);
        const double start = time_when_all_are_here(task);
        algorithm->run(plan);
        seconds[run] = time_when_all_are_here(task) - start;
        const double own = oracle_error(truth, task);
        if (!isfinite(own))
            errx(EXIT_FAILURE, "%s gave values that are not finite", algorithm->name);
        error = fmax(error, own);
    }
    qsort(seconds, (size_t)flags->runs, sizeof *seconds, shorter_first);
    const double median = (seconds[(flags->runs - 1) / 2] + seconds[flags->runs / 2]) / 2;
    return (result){median, error, algorithm->destroy(plan)};
}

int main(int argc, char **argv) {
    hifft_ranks *ranks = join_ranks();
    bench_flags flags = {.task = {.size = 4096, .planning_seconds = 120, .ranks = ranks},
                         .chosen = {&bench_hifft, ranks ? &bench_fftw_mpi : &bench_fftw},
                         .chosen_count = 2,
                         .runs = 3};
    const struct argp parser = {.options = options, .parser = parse_flag, .doc = description};
    parse_command_line(&parser, argc, argv, &flags);
    bench_task *task = &flags.task;
    task->value_bytes = task->precision == HIFFT_DOUBLE ? 16 : 8;
    task->wisdom_folder = os_cache_folder("hifft-bench");
    share_rows(task);
    check_algorithms(&flags);
    check_memory(&flags);
    if (!is_first_rank(ranks) && !freopen("/dev/null", "w", stdout))
        err(EXIT_FAILURE, "/dev/null");
    if (!fftw_init_threads() || !fftwf_init_threads())
        errx(EXIT_FAILURE, "FFTW cannot start its threads");

    task->data = bench_allocate(bench_matrix_bytes(task), task->threads);
    fill_matrix(task);
    const oracle truth = oracle_of(task);
    json_t *list = json_array();
    if (!flags.json)
        printf("%-14s %10s %10s %10s\n", "algorithm", "seconds", "error", "GPU share");
    for (int i = 0; i < flags.chosen_count; i++) {
        const char *name = flags.chosen[i]->name;
        const result own = measure(flags.chosen[i], &flags, &truth);
        json_array_append_new(list,
                              json_pack("{ss sf sf sf}", "algorithm", name, "seconds", own.seconds,
                                        "error", own.error, "gpu_share", own.gpu_share));
        if (!flags.json)
            printf("%-14s %10.4f %10.1e %10.2f\n", name, own.seconds, own.error, own.gpu_share);
        fflush(stdout);
    }
    if (flags.json && json_dumpf(list, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0)
        putchar('\n');
    json_decref(list);
    bench_free(task->data, bench_matrix_bytes(task));
    hifft_ranks_leave(ranks);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
