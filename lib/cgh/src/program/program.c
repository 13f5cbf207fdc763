#include "program.h"

#include <stdlib.h>
#include <string.h>

/* The engine's own copy of an action, and malloc's record of an allocation. */
enum { ENGINE_ACTION_BYTES = 320, ALLOCATION_BYTES = 48 };

/* Arguments and contexts, which must stay where they are as the lists grow. */
struct cgh_kept {
    struct cgh_kept *next;
    max_align_t data[];
};

// NOLINTNEXTLINE(misc-no-recursion): repeats nest a few deep
static void drop_contents(cgh_program *program) {
    for (int i = 0; !program->setting.is_outline && i < program->instruction_count; i++) {
        cgh_instruction *instruction = &program->instructions[i];
        if (instruction->kind == CGH_PASS) {
            hifft_pass_destroy(instruction->pass.prepared);
        } else if (instruction->kind >= CGH_LAPS && instruction->repeat.body) {
            drop_contents(instruction->repeat.body);
            free(instruction->repeat.body->instructions);
            free(instruction->repeat.body->actions);
        }
    }
    while (program->kept) {
        struct cgh_kept *kept = program->kept;
        program->kept = kept->next;
        free(kept);
    }
}

void cgh_program_reset(cgh_program *program, const cgh_setting *setting) {
    drop_contents(program);
    program->setting = *setting;
    program->instruction_count = program->action_count = 0;
    program->has_failed = false;
    program->bytes = 0;
    program->strand = 0;
    program->times = program->laps = 1;
}

void cgh_program_free(cgh_program *program) {
    drop_contents(program);
    free(program->instructions);
    free(program->actions);
    *program = (cgh_program){0};
}

/* Laps take turns in the same memory. */
static void count_bytes(cgh_program *program, size_t bytes) {
    program->bytes += (double)bytes * program->times / program->laps;
}

/* Zeroed. NULL in an outline, and without memory. */
static void *keep(cgh_program *program, size_t bytes) {
    count_bytes(program, bytes + ALLOCATION_BYTES);
    if (program->setting.is_outline || program->has_failed)
        return NULL;
    struct cgh_kept *kept = calloc(1, sizeof *kept + bytes);
    program->has_failed = !kept;
    if (!kept)
        return NULL;
    kept->next = program->kept;
    program->kept = kept;
    return kept->data;
}

static void *keep_copy(cgh_program *program, const void *data, size_t bytes) {
    void *copy = keep(program, bytes);
    return copy ? memcpy(copy, data, bytes) : NULL;
}

/* Returns the list, which has room for one more unless the program has failed. */
static void *with_room(cgh_program *program, void *list, int count, int *room, size_t size) {
    if (count < *room || program->has_failed)
        return list;
    void *longer = *room < INT32_MAX / 4 ? realloc(list, (size_t)(2 * *room + 8) * size) : NULL;
    program->has_failed = !longer;
    *room = longer ? 2 * *room + 8 : *room;
    return longer ? longer : list;
}

static void add_instruction(cgh_program *program, const cgh_instruction *instruction) {
    count_bytes(program, 2 * sizeof *instruction);
    program->instructions = with_room(program, program->instructions, program->instruction_count,
                                      &program->instruction_room, sizeof *instruction);
    if (!program->has_failed)
        program->instructions[program->instruction_count++] = *instruction;
}

/* ---- Passes ---- */

static void begin_pass(cgh_program *program, hifft_axis axis, const cgh_span *runs, int count,
                       int64_t length) {
    cgh_instruction instruction = {CGH_PASS, .pass = {.axis = axis,
                                                      .length = length,
                                                      .lines = {count ? runs->first : 0, 0},
                                                      .run_count = count,
                                                      .first_action = program->action_count,
                                                      .strand = program->strand,
                                                      .times = program->times}};
    for (int i = 0; i < count; i++)
        instruction.pass.lines.count += runs[i].count;
    if (count > 1)
        instruction.pass.runs = keep_copy(program, runs, (size_t)count * sizeof *runs);
    add_instruction(program, &instruction);
    cgh_lift_limit(program);
}

void cgh_begin_rows(cgh_program *program, cgh_span rows, int64_t length) {
    begin_pass(program, HIFFT_ROWS, &rows, 1, length);
}

void cgh_begin_runs(cgh_program *program, const cgh_span *runs, int count, int64_t length) {
    begin_pass(program, HIFFT_ROWS, runs, count, length);
}

void cgh_begin_columns(cgh_program *program, cgh_span columns, int64_t length) {
    begin_pass(program, HIFFT_COLUMNS, &columns, 1, length);
}

cgh_pass *cgh_open_pass(cgh_program *program) {
    static _Thread_local cgh_pass discarded;
    return program->has_failed ? &discarded
                               : &program->instructions[program->instruction_count - 1].pass;
}

static void add_action(cgh_program *program, cgh_action action) {
    count_bytes(program, 2 * sizeof action + ENGINE_ACTION_BYTES);
    program->actions = with_room(program, program->actions, program->action_count,
                                 &program->action_room, sizeof action);
    if (program->has_failed)
        return;
    action.step = program->step;
    action.lines = program->limit;
    action.times = program->times;
    program->actions[program->action_count++] = action;
    cgh_open_pass(program)->action_count++;
}

void cgh_add_load(cgh_program *program, hifft_buffer buffer, cgh_window window) {
    add_action(program, (cgh_action){CGH_LOAD, buffer, .window = window});
}

void cgh_add_store(cgh_program *program, hifft_buffer buffer, cgh_window window) {
    add_action(program, (cgh_action){CGH_STORE, buffer, .window = window});
}

void cgh_add_clear(cgh_program *program, hifft_buffer buffer, int64_t start, int64_t count) {
    if (count != 0)
        add_action(program, (cgh_action){CGH_CLEAR, buffer,
                                         .window = {.line_start = start, .count = count}});
}

void cgh_add_fft(cgh_program *program, hifft_buffer buffer, hifft_direction direction) {
    add_action(program, (cgh_action){CGH_FFT, buffer, .direction = direction});
}

void cgh_add_io(cgh_program *program, cgh_action_kind kind, hifft_buffer buffer, int64_t line_bytes,
                hifft_io_fn *function, void *context) {
    add_action(program, (cgh_action){kind, buffer, .io = {function, context, line_bytes}});
}

void cgh_add_gpu_io(cgh_program *program, cgh_action_kind kind, hifft_buffer buffer,
                    int64_t line_bytes, const hifft_gpu_rows *rows) {
    cgh_add_io(program, kind, buffer, line_bytes, NULL, (void *)rows);
}

void cgh_add_shared_apply(cgh_program *program, const hifft_op *op, double values,
                          const void *args) {
    add_action(program, (cgh_action){CGH_APPLY, .apply = {op, args, values}});
}

void *cgh_add_apply(cgh_program *program, const hifft_op *op, double values) {
    void *args = op->argument_bytes ? keep(program, op->argument_bytes) : NULL;
    cgh_add_shared_apply(program, op, values, args);
    return args;
}

static void transform_lines(cgh_program *program, int matrix, hifft_direction direction) {
    const cgh_pass *pass = cgh_open_pass(program);
    const cgh_window lines = {matrix, pass->axis, .count = pass->length};
    cgh_add_load(program, HIFFT_MAIN, lines);
    cgh_add_fft(program, HIFFT_MAIN, direction);
    cgh_add_store(program, HIFFT_MAIN, lines);
}

void cgh_add_transform(cgh_program *program, int matrix, hifft_direction direction) {
    const cgh_matrix shape = program->setting.matrices[matrix];
    cgh_begin_rows(program, (cgh_span){0, shape.height}, shape.width);
    transform_lines(program, matrix, direction);
    if (shape.width == shape.height && shape.place == HIFFT_ON_HOST) {
        cgh_open_pass(program)->overlaps = true;
    } else {
        cgh_begin_columns(program, (cgh_span){0, shape.width}, shape.height);
        transform_lines(program, matrix, direction);
    }
    cgh_open_pass(program)->transforms = 1;
}

/* ---- The rest ---- */

void cgh_add_call(cgh_program *program, cgh_step step, cgh_call_fn *function, void *context,
                  int64_t index) {
    add_instruction(program,
                    &(cgh_instruction){CGH_CALL, .call = {function, context, index, step}});
}

void cgh_add_checkpoint(cgh_program *program) {
    add_instruction(program, &(cgh_instruction){.kind = CGH_CHECKPOINT});
}

/* Writes the first lap: into the body or, in an outline, in line with a count. */
static void add_repeat(cgh_program *program, cgh_instruction instruction, const void *context,
                       int64_t lap) {
    const double count = (double)instruction.repeat.count, times = program->times,
                 laps = program->laps;
    cgh_program *body = instruction.repeat.body = keep(program, sizeof *body);
    if (program->setting.is_outline && count > 0) {
        program->times *= count;
        program->laps *= count;
        instruction.repeat.write(program, context, lap);
        program->times = times;
        program->laps = laps;
    } else if (body) {
        cgh_program_reset(body, &program->setting);
        add_instruction(program, &instruction);
        if (!program->has_failed)
            instruction.repeat.write(body, context, lap);
        program->has_failed |= body->has_failed;
    }
}

static void add_rewritten(cgh_program *program, int64_t count, cgh_write_fn *write,
                          const void *context, size_t size) {
    const cgh_instruction instruction = {
        CGH_LAPS,
        .repeat = {.count = count, .write = write, .context = keep_copy(program, context, size)}};
    add_repeat(program, instruction, context, 0);
}

void cgh_add_laps(cgh_program *program, int64_t count, cgh_write_fn *write, const void *context,
                  size_t size) {
    if (count == 1)
        write(program, context, 0);
    else if (count > 1)
        add_rewritten(program, count, write, context, size);
}

void cgh_add_later(cgh_program *program, cgh_write_fn *write, const void *context, size_t size) {
    add_rewritten(program, 1, write, context, size);
}

void cgh_add_loop(cgh_program *program, int64_t expected_laps, cgh_write_fn *write,
                  cgh_lap_fn *begins_lap, void *context, int64_t index) {
    const cgh_instruction instruction = {
        CGH_LOOP, .repeat = {NULL, expected_laps, write, begins_lap, context}};
    add_repeat(program, instruction, context, index);
}
