#include "plane.h"

#include "ops/fit_ops.h"

void cgh_begin_lit_rows(cgh_program *program, const cgh_plane *plane, int64_t length) {
    int count;
    const cgh_span *runs = cgh_runs_of(plane, &count);
    if (plane->kind && plane->kind->add_preparation)
        plane->kind->add_preparation(program, plane);
    cgh_begin_runs(program, runs, count, length);
}

void cgh_begin_black_rows(cgh_program *program, const cgh_plane *plane, int64_t height,
                          int64_t length) {
    int count;
    const cgh_span *runs = cgh_runs_of(plane, &count);
    cgh_span gaps[CGH_MOST_RUNS + 1];
    for (int i = 0; i <= count; i++) {
        const int64_t top = i > 0 ? cgh_end(runs[i - 1]) : 0;
        gaps[i] = (cgh_span){top, (i < count ? runs[i].first : height) - top};
    }
    cgh_begin_runs(program, gaps, count + 1, length);
}

void cgh_add_interleave(cgh_program *program, int64_t fold, int64_t run_length) {
    cgh_interleave_args *args =
        cgh_add_apply(program, &cgh_interleave_op, (double)cgh_open_pass(program)->length);
    if (args)
        *args = (cgh_interleave_args){(int32_t)fold, (int32_t)run_length};
}

void cgh_add_decimation(cgh_program *program) {
    cgh_add_interleave(program, cgh_open_pass(program)->length / 2, 2);
}

void cgh_add_rotation(cgh_program *program, int64_t width, int sign) {
    cgh_rotate_args *args = cgh_add_apply(program, &cgh_rotate_op, (double)width);
    if (args)
        *args = (cgh_rotate_args){(int32_t)width, sign};
}

void cgh_add_phases(cgh_program *program, int64_t width, hifft_io_fn *fetch_turns, void *context) {
    cgh_add_io(program, CGH_FETCH, HIFFT_SECOND,
               width * cgh_value_bytes(program->setting.precision), fetch_turns, context);
    cgh_add_rotation(program, width, 1);
}

void cgh_add_encoding(cgh_program *program, const cgh_sink *sink, double turns_per_column) {
    cgh_charge_to(program, CGH_STEP_ENCODE);
    if (sink->fetch_turns)
        cgh_add_phases(program, sink->coding.width, sink->fetch_turns, sink->context);
    cgh_coding_args *args = cgh_add_apply(program, sink->op, sink->coding.width);
    if (!args)
        return;
    *args = sink->coding;
    args->field_tilt = turns_per_column;
    args->carrier.tilt.per_column -= turns_per_column;
}

void cgh_add_saving(cgh_program *program, const cgh_sink *sink) {
    cgh_charge_to(program, CGH_STEP_SAVE);
    if (sink->shrunk_width) {
        cgh_shrink_args *args = cgh_add_apply(program, &cgh_shrink_op, sink->coding.width);
        if (args)
            *args = (cgh_shrink_args){sink->coding.width, (int32_t)sink->shrunk_width};
    }
    const hifft_buffer samples = sink->shrunk_width ? HIFFT_MAIN : HIFFT_SECOND;
    if (sink->gpu_rows)
        cgh_add_gpu_io(program, CGH_EMIT, samples, sink->row_bytes, sink->gpu_rows);
    else
        cgh_add_io(program, sink->in_order ? CGH_EMIT_IN_ORDER : CGH_EMIT, samples, sink->row_bytes,
                   sink->write, sink->context);
}
