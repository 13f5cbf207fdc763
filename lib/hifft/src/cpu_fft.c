#include "cpu_fft.h"

#include <fftw3.h>
#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cache.h"
#include "os/memory.h"
#include "os/thread.h"

/* FFTW is faster out of place while both lines fit in the cache, and in place beyond. */
enum { LONGEST_OUT_OF_PLACE_BYTES = 256 << 10 };
static const double MOST_PLANNING_SECONDS = 5;
/* A patient search also tries a line's first stage as one loop, which makes most lengths a quarter
 * quicker. The other flags leave out the rest of that search, which takes long and gains nothing.
 */
static const unsigned TIMED_SEARCH = FFTW_PATIENT | FFTW_BELIEVE_PCOST | FFTW_NO_DFT_R2HC |
                                     FFTW_NO_BUFFERING | FFTW_NO_INDIRECT_OP | FFTW_NO_RANK_SPLITS |
                                     FFTW_NO_VRANK_SPLITS | FFTW_NO_FIXED_RADIX_LARGE_N;

/* Only FFTW's execution is thread-safe, and its planner is shared by all engines. */
static os_mutex planner_lock;

/* A child has none of its parent's threads. It would wait for ever for one that held the lock, or
 * for those that OpenMP keeps, so they are ended first. They start again when they are needed. */
static void before_fork(void) {
    omp_pause_resource_all(omp_pause_soft);
    os_lock(&planner_lock);
}

static void after_fork(void) {
    os_unlock(&planner_lock);
}

__attribute__((constructor)) static void prepare_for_host(void) {
    os_around_fork(before_fork, after_fork);
#ifdef HIFFT_SHARES_FFTW
    fftw_make_planner_thread_safe();
    fftwf_make_planner_thread_safe();
#endif
}

static void *plan_line(const hifft_cpu_fft *fft, char *lines, int64_t stride, unsigned flags) {
    const fftw_iodim64 line = {.n = fft->length, .is = 1, .os = 1};
    const int sign = fft->direction == HIFFT_FORWARD ? FFTW_FORWARD : FFTW_BACKWARD;
    void *input = lines, *output = fft->in_place ? lines : lines + stride;
    if (fft->precision == HIFFT_DOUBLE)
        return fftw_plan_guru64_dft(1, &line, 0, NULL, input, output, sign, flags);
    return fftwf_plan_guru64_dft(1, &line, 0, NULL, input, output, sign, flags);
}

/* Wisdom is only a cache, so failing to save it is no error. Renaming keeps it whole for other
 * processes. */
static void save_wisdom(bool is_double, const char *path) {
    os_path temporary;
    os_file file;
    if (!hifft_open_beside(path, &temporary, &file))
        return;
    char *text = (is_double ? fftw_export_wisdom_to_string : fftwf_export_wisdom_to_string)();
    const bool saved = text && os_write_at(file, 0, text, (int64_t)strlen(text)) == 0;
    free(text);
    if (os_close(&file) != 0 || !saved || os_rename(temporary.text, path) != 0)
        os_remove(temporary.text);
}

/* On Windows, FFTW cannot open every name by itself. */
static void load_wisdom(bool is_double, const char *path) {
    FILE *stream = os_open_stream(path, 0);
    if (!stream)
        return;
    (is_double ? fftw_import_wisdom_from_file : fftwf_import_wisdom_from_file)(stream);
    fclose(stream);
}

static void *plan_with_wisdom(const hifft_cpu_fft *fft, char *lines, int64_t stride,
                              const char *folder) {
    const bool is_double = fft->precision == HIFFT_DOUBLE;
    const os_path file =
        os_path_in(folder, is_double ? "fftw-double.wisdom" : "fftw-single.wisdom");
    const char *path = file.text;
    char *earlier = (is_double ? fftw_export_wisdom_to_string : fftwf_export_wisdom_to_string)();
    load_wisdom(is_double, path);
    void (*const set_time_limit)(double) = is_double ? fftw_set_timelimit : fftwf_set_timelimit;
    set_time_limit(MOST_PLANNING_SECONDS);
    void *plan = plan_line(fft, lines, stride, TIMED_SEARCH | FFTW_WISDOM_ONLY);
    if (!plan) {
        plan = plan_line(fft, lines, stride, TIMED_SEARCH);
        save_wisdom(is_double, path);
    }
    set_time_limit(FFTW_NO_TIMELIMIT);
    /* Wisdom is the process's. Left there, it would change the rounding of later estimated plans.
     */
    if (earlier) {
        (is_double ? fftw_forget_wisdom : fftwf_forget_wisdom)();
        (is_double ? fftw_import_wisdom_from_string : fftwf_import_wisdom_from_string)(earlier);
    }
    free(earlier);
    return plan;
}

static hifft_status make_plan(hifft_cpu_fft *fft, const char *wisdom_folder, hifft_error *error) {
    const int64_t stride = (fft->length * hifft_value_bytes(fft->precision) | 63) + 1;
    char *lines = os_allocate_pages(2 * stride);
    if (!lines)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory to plan an FFT of %" PRId64,
                          fft->length);
    fft->in_place = stride > LONGEST_OUT_OF_PLACE_BYTES;
    os_lock(&planner_lock);
    fft->fftw_plan = wisdom_folder ? plan_with_wisdom(fft, lines, stride, wisdom_folder)
                                   : plan_line(fft, lines, stride, FFTW_ESTIMATE);
    os_unlock(&planner_lock);
    os_free_pages(lines, 2 * stride);
    if (!fft->fftw_plan)
        return hifft_fail(error, HIFFT_FAILED, "FFTW has no plan for length %" PRId64, fft->length);
    return HIFFT_OK;
}

hifft_status hifft_cpu_fft_find(hifft_cpu_fft **list, const hifft_pass_options *line,
                                hifft_direction direction, const char *wisdom_folder,
                                const hifft_cpu_fft **fft, hifft_error *error) {
    for (*fft = *list; *fft; *fft = (*fft)->next)
        if ((*fft)->precision == line->precision && (*fft)->length == line->length &&
            (*fft)->direction == direction)
            return HIFFT_OK;
    hifft_cpu_fft *made = malloc(sizeof *made);
    if (!made)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for an FFT plan");
    *made = (hifft_cpu_fft){.next = *list,
                            .precision = line->precision,
                            .direction = direction,
                            .length = line->length};
    const hifft_status status = make_plan(made, wisdom_folder, error);
    if (status == HIFFT_OK)
        *fft = *list = made;
    else
        free(made);
    return status;
}

void hifft_cpu_fft_run(const hifft_cpu_fft *fft, void *input, void *output) {
    if (fft->precision == HIFFT_DOUBLE)
        fftw_execute_dft(fft->fftw_plan, input, output);
    else
        fftwf_execute_dft(fft->fftw_plan, input, output);
}

void hifft_cpu_fft_destroy_all(hifft_cpu_fft *list) {
    os_lock(&planner_lock);
    while (list) {
        hifft_cpu_fft *next = list->next;
        if (list->precision == HIFFT_DOUBLE)
            fftw_destroy_plan(list->fftw_plan);
        else
            fftwf_destroy_plan(list->fftw_plan);
        free(list);
        list = next;
    }
    os_unlock(&planner_lock);
}
