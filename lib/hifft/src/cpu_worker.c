#include "cpu_worker.h"

#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "cpu_fft.h"
#include "matrix.h"
#include "os/memory.h"
#include "pass.h"
#include "transpose.h"

enum {
    DEFAULT_BLOCK_LINES = 16,
    /* FFTW's own memory in lines, at lengths with a large prime factor: for its plans, and for
     * each thread while it runs one. */
    FFTW_PLAN_LINES = 24,
    FFTW_THREAD_LINES = 6,
    /* At other lengths it needs no convolution, and this many times less. */
    SMOOTH_SAVING = 4
};

struct hifft_cpu {
    int threads;
    hifft_simd simd;
    char *wisdom_folder;
    hifft_cpu_fft *plans;
    const hifft_cpu_fft *fft[2]; /* the prepared pass's, by direction */
    char *buffers;
    int64_t buffers_bytes;
};

/* A block in a thread's buffers. Each buffer has one spare line, before or after the block. */
typedef struct held_block {
    hifft_block block;
    int64_t value_bytes, stride_bytes;
    bool spare_is_first[2];
} held_block;

hifft_status hifft_cpu_create(const hifft_info *info, const char *wisdom_folder, hifft_cpu **cpu,
                              hifft_error *error) {
    *cpu = calloc(1, sizeof **cpu);
    if (!*cpu || (wisdom_folder && !((*cpu)->wisdom_folder = strdup(wisdom_folder))))
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for the CPU workers");
    (*cpu)->threads = info->threads;
    (*cpu)->simd = info->simd;
    return HIFFT_OK;
}

void hifft_cpu_destroy(hifft_cpu *cpu) {
    if (!cpu)
        return;
    hifft_cpu_fft_destroy_all(cpu->plans);
    os_free_pages(cpu->buffers, cpu->buffers_bytes);
    free(cpu->wisdom_folder);
    free(cpu);
}

int64_t hifft_cpu_block_lines(const hifft_pass_options *options) {
    return hifft_min(options->cpu_lines ? options->cpu_lines : DEFAULT_BLOCK_LINES,
                     options->line_count);
}

/* An odd number of cache lines, so that a column of the block spreads over the cache's sets. */
static int64_t stride_bytes(const hifft_pass_options *options) {
    const int64_t bytes = options->length * hifft_value_bytes(options->precision);
    return (hifft_divide_up(bytes, HIFFT_CACHE_LINE) | 1) * HIFFT_CACHE_LINE;
}

static int64_t buffer_bytes(const hifft_pass_options *options) {
    return (hifft_cpu_block_lines(options) + 1) * stride_bytes(options);
}

static bool is_smooth(int64_t length) {
    for (int factor = 2; factor <= 7; factor++)
        while (length > 1 && length % factor == 0)
            length /= factor;
    return length == 1;
}

int64_t hifft_cpu_memory(const hifft_pass_options *options, int threads) {
    const double line =
        (double)stride_bytes(options) / (is_smooth(options->length) ? SMOOTH_SAVING : 1);
    const double each = 2 * (double)buffer_bytes(options) + FFTW_THREAD_LINES * line;
    const double bytes = threads ? threads * each + FFTW_PLAN_LINES * line : 0;
    return bytes < 0x1p62 ? (int64_t)bytes : INT64_C(1) << 62;
}

hifft_status hifft_cpu_prepare(hifft_cpu *cpu, const hifft_pass *pass, hifft_error *error) {
    int64_t bytes;
    if (__builtin_mul_overflow(buffer_bytes(&pass->options), pass->buffer_count * cpu->threads,
                               &bytes))
        return hifft_fail(error, HIFFT_NO_MEMORY, "the CPU workers' buffers exceed 2^63 bytes");
    if (bytes > cpu->buffers_bytes) {
        os_free_pages(cpu->buffers, cpu->buffers_bytes);
        cpu->buffers = os_allocate_pages(bytes);
        cpu->buffers_bytes = cpu->buffers ? bytes : 0;
        if (!cpu->buffers)
            return hifft_fail(error, HIFFT_NO_MEMORY,
                              "no memory for %" PRId64 " bytes of CPU workers' buffers", bytes);
    }
    for (hifft_direction direction = HIFFT_FORWARD; direction <= HIFFT_INVERSE; direction++)
        if (pass->has_fft[direction])
            HIFFT_TRY(hifft_cpu_fft_find(&cpu->plans, &pass->options, direction, cpu->wisdom_folder,
                                         &cpu->fft[direction], error));
    return HIFFT_OK;
}

static char *window_in_buffer(const held_block *held, const hifft_action *action) {
    return (char *)held->block.buffer[action->buffer] +
           action->window.line_start * held->value_bytes;
}

static void move_lines(const hifft_cpu *cpu, const held_block *held, const hifft_action *action) {
    const hifft_window *window = &action->window;
    const bool load = action->kind == HIFFT_ACTION_LOAD;
    const int64_t lines = held->block.line_count, stride = held->stride_bytes;
    const int64_t matrix_stride = window->matrix->width * held->value_bytes;
    char *own = window_in_buffer(held, action);
    char *stored = hifft_window_address(window, held->block.first_line);
    if (window->axis == HIFFT_COLUMNS) {
        hifft_transpose_fn *transpose = hifft_transposer(cpu->simd, window->matrix->precision);
        if (load)
            transpose(own, stride, stored, matrix_stride, window->count, lines);
        else
            transpose(stored, matrix_stride, own, stride, lines, window->count);
        return;
    }
    for (int64_t line = 0; line < lines; line++, own += stride, stored += matrix_stride)
        memcpy(load ? own : stored, load ? stored : own,
               (size_t)(window->count * held->value_bytes));
}

static void clear_lines(const held_block *held, const hifft_action *action) {
    char *first = window_in_buffer(held, action);
    for (int64_t line = 0; line < held->block.line_count; line++)
        memset(first + line * held->stride_bytes, 0,
               (size_t)(action->window.count * held->value_bytes));
}

/* Out of place, each line is written over the neighbour just read, starting at the spare line.
 * The block slides by one line, with no copy and with the target still in the cache. */
static void transform_lines(const hifft_cpu_fft *fft, held_block *held, hifft_buffer buffer) {
    const int64_t lines = held->block.line_count, stride = held->stride_bytes;
    const bool upwards = held->spare_is_first[buffer];
    const int64_t slide = fft->in_place ? 0 : upwards ? -stride : stride;
    char *first = held->block.buffer[buffer];
    for (int64_t i = 0; i < lines; i++) {
        char *line = first + (upwards ? i : lines - 1 - i) * stride;
        hifft_cpu_fft_run(fft, line, line + slide);
    }
    held->block.buffer[buffer] = first + slide;
    held->spare_is_first[buffer] ^= !fft->in_place;
}

/* Transforms the block's rows straight into the matrix, if FFTW can write there. */
static bool transform_into_matrix(const hifft_cpu *cpu, const held_block *held,
                                  const hifft_action *action, const hifft_window *window) {
    const hifft_cpu_fft *fft = cpu->fft[action->direction];
    const int64_t stored_stride = window->matrix->width * held->value_bytes;
    char *stored = hifft_window_address(window, held->block.first_line);
    if (fft->in_place || ((uintptr_t)stored | (uintptr_t)stored_stride) % HIFFT_FFTW_ALIGNMENT)
        return false;
    char *own = held->block.buffer[action->buffer];
    for (int64_t line = 0; line < held->block.line_count; line++)
        hifft_cpu_fft_run(fft, own + line * held->stride_bytes, stored + line * stored_stride);
    return true;
}

static hifft_status run_action(const hifft_cpu *cpu, const hifft_worker *worker, held_block *held,
                               const hifft_action *action, hifft_error *error) {
    const hifft_block *block = &held->block;
    switch (action->kind) {
    case HIFFT_ACTION_LOAD:
    case HIFFT_ACTION_STORE:
        move_lines(cpu, held, action);
        break;
    case HIFFT_ACTION_CLEAR:
        clear_lines(held, action);
        break;
    case HIFFT_ACTION_FFT:
        transform_lines(cpu->fft[action->direction], held, action->buffer);
        break;
    case HIFFT_ACTION_APPLY:
        if (action->on_cpu(action->arguments, block))
            return hifft_fail(error, HIFFT_STOPPED, "an op stopped the pass");
        break;
    case HIFFT_ACTION_FETCH:
    case HIFFT_ACTION_EMIT:
        return hifft_action_exchange(action, worker, block->first_line, block->line_count,
                                     block->buffer[action->buffer], held->stride_bytes, error);
    }
    return HIFFT_OK;
}

hifft_status hifft_cpu_run_block(hifft_pass *pass, const hifft_worker *worker, hifft_block block,
                                 hifft_error *error) {
    const hifft_cpu *cpu = pass->engine->cpu;
    held_block held = {.block = block,
                       .value_bytes = hifft_value_bytes(pass->options.precision),
                       .stride_bytes = stride_bytes(&pass->options),
                       .spare_is_first = {true, true}};

    for (int64_t i = 0; i < pass->buffer_count; i++) {
        const int64_t buffer = (int64_t)worker->index * pass->buffer_count + i;
        held.block.stride[i] = held.stride_bytes / held.value_bytes;
        held.block.buffer[i] =
            cpu->buffers + buffer * buffer_bytes(&pass->options) + held.stride_bytes;
    }
    const int saved = hifft_pass_borrow_rows(pass, HIFFT_ON_HOST, &held.block);
    double start = omp_get_wtime();
    for (int i = saved; i < pass->action_count - saved; i++) {
        hifft_action *action = &pass->actions[i];
        if (!hifft_action_covers(action, &block))
            continue;
        if (hifft_pass_stores_from_fft(pass, i) &&
            transform_into_matrix(cpu, &held, action, &action[1].window))
            i++;
        else
            HIFFT_TRY(run_action(cpu, worker, &held, action, error));
        const double end = omp_get_wtime();
        hifft_action_add_time(action, end - start);
        start = end;
    }
    return HIFFT_OK;
}
