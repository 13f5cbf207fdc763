#include "trial.h"

#define CGH_OP(name, ...) &cgh_##name##_op,
const hifft_op *const all_ops[] = {
#include "ops/table.h"
    NULL};

/* Lines after these repeat them, which keeps a large trial quick to make. */
enum { RANDOM_LINES = 64 };

static hifft_error error;

static void assert_ok(hifft_status status) {
    if (status != HIFFT_OK)
        fail_msg("%s", error.message);
}

hifft_engine *start_engine(int threads) {
    const hifft_options options = {
        .struct_size = sizeof options, .device = test_device, .threads = threads};
    hifft_engine *engine;
    assert_ok(hifft_engine_create(&options, &engine, &error));
    return engine;
}

double real_at(hifft_precision precision, const void *reals, int64_t index) {
    return precision == HIFFT_DOUBLE ? ((const double *)reals)[index]
                                     : (double)((const float *)reals)[index];
}

void set_real(hifft_precision precision, void *reals, int64_t index, double value) {
    if (precision == HIFFT_DOUBLE)
        ((double *)reals)[index] = value;
    else
        ((float *)reals)[index] = (float)value;
}

static int64_t value_bytes(hifft_precision precision) {
    return precision == HIFFT_DOUBLE ? 16 : 8;
}

static int64_t stride_of(const trial *own) {
    return GUARD_VALUES + own->length + GUARD_VALUES;
}

static int64_t stride_bytes(const trial *own) {
    return stride_of(own) * value_bytes(own->line_precision);
}

int64_t lines_bytes(const trial *own) {
    return (own->line_count + 2) * stride_bytes(own);
}

void *line_in(const trial *own, char *lines, int64_t index) {
    return lines + (index + 1) * stride_bytes(own) +
           GUARD_VALUES * value_bytes(own->line_precision);
}

/* Some values are zero, which has no phase. */
static void fill_line(const trial *own, void *line) {
    for (int64_t i = 0; i < 2 * stride_of(own); i += 2) {
        const bool is_zero = random_below(16) == 0;
        set_real(own->line_precision, line, i, is_zero ? 0 : 2 * random_fraction() - 1);
        set_real(own->line_precision, line, i + 1, is_zero ? 0 : 2 * random_fraction() - 1);
    }
}

void fill_lines(trial *own) {
    const int64_t bytes = stride_bytes(own);
    for (int buffer = 0; buffer < 2; buffer++) {
        free(own->lines[buffer]);
        char *line = own->lines[buffer] = malloc((size_t)lines_bytes(own));
        assert_non_null(line);
        for (int64_t i = 0; i < own->line_count + 2; i++, line += bytes) {
            if (i < RANDOM_LINES)
                fill_line(own, line);
            else
                memcpy(line, line - RANDOM_LINES * bytes, (size_t)bytes);
        }
    }
}

trial begin_trial(trial shape) {
    shape.line_precision = shape.op->shape == HIFFT_SEQUENTIAL ? HIFFT_DOUBLE : shape.precision;
    shape.work = (double)(shape.line_count * shape.length);
    fill_lines(&shape);
    case_of(shape.op)->set_up(&shape);
    return shape;
}

void end_trial(trial *own) {
    for (int i = 0; i < own->upload_count; i++)
        hifft_release(own->engine, own->uploads[i].copy, own->uploads[i].bytes);
    free(own->lines[HIFFT_MAIN]);
    free(own->lines[HIFFT_SECOND]);
}

const void *on_gpu(trial *own, const void *data, int64_t bytes) {
    if (test_device == HIFFT_CPU || !data)
        return NULL;
    assert_true(own->upload_count < MOST_UPLOADS);
    void **copy = &own->uploads[own->upload_count].copy;
    own->uploads[own->upload_count++].bytes = bytes;
    assert_ok(hifft_upload(own->engine, data, bytes, copy, &error));
    return *copy;
}

void accept_reals(const trial *own, hifft_precision precision, const void *found, void *expected,
                  int64_t count, double slack, tally *all) {
    for (int64_t i = 0; i < count; i++) {
        const double value = real_at(precision, found, i), wanted = real_at(precision, expected, i);
        assert_true(isfinite(value));
        if (!(fabs(value - wanted) <= slack * all->tolerance * fmax(fabs(wanted), 1)) &&
            all->wrong++ == 0)
            all->first_wrong = format("real %d of a line in round %d is %.12g, not %.12g", (int)i,
                                      own->round, value, wanted);
    }
    all->compared += count;
    memcpy(expected, found, (size_t)(count * value_bytes(precision) / 2));
}

static const void *arguments_of(const trial *own) {
    return own->op->argument_bytes ? &own->args : NULL;
}

void run_plain_form(const trial *own, char *const lines[2]) {
    const hifft_block block = {.buffer = {line_in(own, lines[0], 0), line_in(own, lines[1], 0)},
                               .first_line = own->first_line,
                               .line_count = own->line_count,
                               .length = own->length,
                               .stride = {stride_of(own), stride_of(own)}};
    int index = 0;
    while (all_ops[index] != own->op)
        index++;
    (own->precision == HIFFT_DOUBLE ? double_plain_loops
                                    : single_plain_loops)[index](arguments_of(own), &block);
}

/* ---- Through the engine ---- */

/* The pass carries the guard values as part of each line, and the op is shown only the rest. */
static int run_inside_guards(const void *arguments, const hifft_block *block) {
    const trial *own = arguments;
    hifft_block inner = *block;
    inner.length = own->length;
    for (int buffer = 0; buffer < 2; buffer++)
        inner.buffer[buffer] =
            (char *)block->buffer[buffer] + GUARD_VALUES * value_bytes(own->line_precision);
    const hifft_simd simd = hifft_engine_info(own->engine)->simd;
    return (block->stream ? own->op->gpu : own->op->cpu[simd])[own->precision](arguments_of(own),
                                                                               &inner);
}

static const hifft_op guarded_op = {
    .name = "guarded",
    .cpu = {{run_inside_guards}, {run_inside_guards}, {run_inside_guards}},
    .gpu = {run_inside_guards}};

/* Small blocks of five lines start at every place in a group of eight rows. */
static hifft_pass *begin_pass(const trial *own, int64_t first_line, int64_t line_count) {
    const hifft_pass_options options = {.struct_size = sizeof options,
                                        .precision = own->line_precision,
                                        .length = stride_of(own),
                                        .first_line = first_line,
                                        .line_count = line_count,
                                        .cpu_lines = own->is_typical ? 0 : 5,
                                        .gpu_block_bytes = own->is_typical ? 0 : 128 << 10};
    hifft_pass *pass;
    assert_ok(hifft_pass_create(own->engine, &options, &pass, &error));
    return pass;
}

static hifft_status finish(hifft_pass *pass) {
    const hifft_status status = hifft_pass_run(pass, NULL, NULL, &error);
    hifft_pass_destroy(pass);
    return status;
}

typedef struct host_lines {
    char *data;
    int64_t stride_bytes;
    bool are_written;
} host_lines;

static int copy_lines(void *context, int64_t first, int64_t count, void *bytes, int64_t stride) {
    const host_lines *lines = context;
    for (int64_t i = 0; i < count; i++) {
        char *kept = lines->data + (first + i) * lines->stride_bytes,
             *held = (char *)bytes + i * stride;
        memcpy(lines->are_written ? kept : held, lines->are_written ? held : kept,
               (size_t)lines->stride_bytes);
    }
    return 0;
}

static void copy_matrix(const trial *own, hifft_matrix *matrix, host_lines lines) {
    const hifft_window rows = {.matrix = matrix, .count = stride_of(own)};
    hifft_pass *pass = begin_pass(own, 0, own->line_count + 2);
    if (lines.are_written) {
        hifft_pass_load(pass, HIFFT_MAIN, rows);
        hifft_pass_emit(pass, HIFFT_MAIN, lines.stride_bytes, copy_lines, &lines);
    } else {
        hifft_pass_fetch(pass, HIFFT_MAIN, lines.stride_bytes, copy_lines, &lines);
        hifft_pass_store(pass, HIFFT_MAIN, rows);
    }
    assert_ok(finish(pass));
}

hifft_status run_on_engine(const trial *own, char *const lines[2], double *seconds) {
    hifft_window rows[2];
    for (int buffer = 0; buffer < 2; buffer++) {
        rows[buffer] = (hifft_window){.line_shift = 1 - own->first_line, .count = stride_of(own)};
        assert_ok(hifft_matrix_create(
            own->engine, own->line_precision, stride_of(own), own->line_count + 2,
            test_device == HIFFT_GPU ? HIFFT_ON_GPU : HIFFT_ON_HOST, &rows[buffer].matrix, &error));
        copy_matrix(own, rows[buffer].matrix,
                    (host_lines){lines[buffer], stride_bytes(own), false});
    }
    /* The engine leaves the buffer that is loaded first and stored last in its matrix. The op then
     * works between the guard lines, and may meet two different strides. */
    const hifft_buffer outer = own->is_typical || random_below(2) ? HIFFT_MAIN : HIFFT_SECOND,
                       inner = outer == HIFFT_MAIN ? HIFFT_SECOND : HIFFT_MAIN;
    hifft_pass *pass = begin_pass(own, own->first_line, own->line_count);
    hifft_pass_load(pass, outer, rows[outer]);
    hifft_pass_load(pass, inner, rows[inner]);
    hifft_pass_account(pass, seconds);
    hifft_pass_apply(pass, &guarded_op, own, HIFFT_SINGLE);
    hifft_pass_account(pass, NULL);
    hifft_pass_store(pass, inner, rows[inner]);
    hifft_pass_store(pass, outer, rows[outer]);
    const hifft_status status = finish(pass);
    if (status != HIFFT_STOPPED)
        assert_ok(status);
    for (int buffer = 0; buffer < 2; buffer++) {
        copy_matrix(own, rows[buffer].matrix, (host_lines){lines[buffer], stride_bytes(own), true});
        hifft_matrix_destroy(rows[buffer].matrix);
    }
    return status;
}
