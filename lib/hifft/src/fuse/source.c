/* Writes a recipe as CUDA C++, on top of the headers in device/. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "recipe.h"

enum { MOST_BYTES = 64 << 10 };

typedef struct writer {
    const hifft_recipe *recipe;
    const hifft_tiling *tiling;
    char *text;
    int length;
} writer;

static const char *const BUFFERS[] = {"main", "second"}, *const ENDS[] = {"FRONT", "BACK"},
                         *const TRUTH[] = {"false", "true"};

OS_PRINTF(2, 3) static void say(writer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length =
        vsnprintf(out->text + out->length, (size_t)(MOST_BYTES - out->length), format, arguments);
    out->length = (int)hifft_min(out->length + length, MOST_BYTES - 1);
    va_end(arguments);
}

/* ---- Before the kernel ---- */

static void say_by_stage(writer *out, const char *name, const int *values) {
    say(out, "constexpr int %s(int stage) { return ", name);
    for (int i = 0; i < out->tiling->stages; i++)
        say(out, "stage == %d ? %d : ", i, values[i]);
    say(out, "0; }\n");
}

static void say_constants(writer *out) {
    const hifft_demand *demand = &out->recipe->demand;
    const hifft_tiling *tiling = out->tiling;
    int starts[HIFFT_MOST_STAGES] = {0};
    for (int i = 0; i < tiling->stages; i++)
        starts[i] = hifft_twiddle_start(tiling, i);
    say(out,
        "namespace hifft {\n"
        "constexpr int LENGTH = %d, TEETH = %d, LINES = %d, COMBS = %d, GROUP = %d;\n"
        "constexpr int STAGES = %d, THREADS = %d, LINE_STRIDE = %d, COMB_STRIDE = %d;\n"
        "constexpr bool IS_OUTER = %s, BY_COLUMNS = %s;\n",
        demand->length, demand->teeth, tiling->lines, tiling->combs, tiling->group, tiling->stages,
        tiling->threads, tiling->line_stride, tiling->comb_stride, TRUTH[demand->is_outer],
        TRUTH[demand->by_columns]);
    say_by_stage(out, "radix", tiling->radices);
    say_by_stage(out, "stride", tiling->strides);
    say_by_stage(out, "twiddle_start", starts);
    say(out, "}\n");
}

static void say_parameters(writer *out) {
    const hifft_recipe *recipe = out->recipe;
    for (int i = 0; i < recipe->step_count; i++) {
        const hifft_op *op = recipe->steps[i].op;
        if (op)
            say(out, "#include \"%s\"\n",
                op->source.rows ? op->source.rows_header : op->source.header);
    }
    say(out,
        "#include \"%s.cuh\"\nnamespace hifft {\nstruct parameters {\nhifft_launch_header "
        "launch;\n",
        hifft_op_headers(recipe) ? "apply" : "moves");
    for (int i = 0; i < recipe->step_count; i++) {
        const hifft_step *step = &recipe->steps[i];
        if (i == recipe->loop_first && i < recipe->loop_end)
            say(out, "struct {\n");
        say(out, "%s where%d;\n", step->kind >= HIFFT_STEP_GIVE ? "value *" : "hifft_reaches", i);
        if (step->op)
            say(out, "alignas(8) %s args%d;\n", step->op->source.argument_type, i);
        if (i + 1 == recipe->loop_end)
            say(out, "} laps[%d];\n", recipe->most_laps);
    }
    say(out, "hifft_reach reaches[%d];\n};\nstatic_assert(sizeof(parameters) == %d);\n",
        recipe->most_reaches, hifft_parameter_bytes(recipe));
}

/* ---- Steps ---- */

static bool is_in_loop(const writer *out, int index) {
    return index >= out->recipe->loop_first && index < out->recipe->loop_end;
}

static const char *owner_of(const writer *out, int index) {
    return is_in_loop(out, index) ? "p.laps[lap]" : "p";
}

static bool is_quick(const writer *out, const hifft_op *op) {
    return op->source.quick_function && out->tiling->group == 1 && !out->recipe->demand.keeps;
}

static void say_op(writer *out, int i, bool on_rungs) {
    const hifft_op *op = out->recipe->steps[i].op;
    const char *function = op->source.function, *owner = owner_of(out, i);
    if (is_quick(out, op) && !on_rungs)
        say(out,
            "quickly(at, main, [&](site s) { return %s(&args%d, s); }, "
            "[&](site s) { %s(&args%d, s); });\n",
            op->source.quick_function, i, function, i);
    else if (op->source.rows && on_rungs)
        say(out, "all_rows(at, main, [&](site s) { %s<GROUP>(&args%d, s); });\n",
            op->source.rows_function, i);
    else if (op->shape == HIFFT_PAIR)
        say(out,
            "each_bin(at, main, second, [&](site s, site spare) { %s(&args%d, s, spare); });\n",
            function, i);
    else if (op->shape == HIFFT_PACK)
        say(out,
            "each_site(at, main, second, [&](site s) { %s(&args%d, s, "
            "samples_of(launch, p.reaches[%s.where%d.first], s)); });\n",
            function, i, owner, i);
    else if (op->shape == HIFFT_REDUCE)
        say(out,
            "each_site(at, main, second, [&](site s) { all%d = %s(all%d, %s(&args%d, s)); });\n", i,
            op->source.combine_function, i, function, i);
    else
        say(out, "each_site(at, main, second, [&](site s) { %s(&args%d, s); });\n", function, i);
}

static void say_step(writer *out, int i, bool on_rungs) {
    const hifft_step *step = &out->recipe->steps[i];
    const char *buffer = BUFFERS[step->buffer], *owner = owner_of(out, i),
               *columns = TRUTH[step->columns];
    if (step->kind == HIFFT_STEP_LOAD && !step->reads)
        say(out, "clear(%s);\n", buffer);
    if (step->kind == HIFFT_STEP_LOAD && step->op)
        say(out,
            "gather<%s>(at, %s, p.reaches, %s.where%d, [&](int x) { return %s(&%s.args%d, x); "
            "});\n",
            columns, buffer, owner, i, step->op->source.function, owner, i);
    else if (step->kind == HIFFT_STEP_LOAD)
        say(out, "load<%s>(at, %s, p.reaches, %s.where%d);\n", columns, buffer, owner, i);
    else if (step->kind == HIFFT_STEP_STORE)
        say(out, "store<%s>(at, %s, p.reaches[%s.where%d.first]);\n", columns, buffer, owner, i);
    else if (step->kind == HIFFT_STEP_ERASE)
        say(out, "erase(at, %s, p.reaches[%s.where%d.first]);\n", buffer, owner, i);
    else if (step->kind == HIFFT_STEP_APPLY)
        say_op(out, i, on_rungs);
    else
        say(out, "%s<%s>(at, %s, %s.where%d);\n", step->kind == HIFFT_STEP_GIVE ? "give" : "take",
            TRUTH[step->inverse], buffer, owner, i);
}

/* ---- Sweeps ---- */

/* Steps at one end, with the transforms that bring a buffer there and that take one away, or NULL.
 */
typedef struct sweep {
    int first, end;
    bool at_back;
    const hifft_step *arriving, *leaving;
} sweep;

static void say_stage(writer *out, int stage, const hifft_step *transform) {
    say(out, "stage<%d, %s, %s>(launch);\n", stage, ENDS[transform->at_back],
        TRUTH[transform->inverse]);
}

static void say_butterfly(writer *out, const hifft_step *transform) {
    say(out, "at.transform<%s, %s>(%s);\n", ENDS[transform->at_back], TRUTH[transform->inverse],
        BUFFERS[transform->buffer]);
}

/* A pair's factor and a quick form are short, and so are worth a copy for each leg. */
static bool goes_on_rungs(const writer *out, sweep own) {
    for (const hifft_step *step = out->recipe->steps + own.first;
         step < out->recipe->steps + own.end; step++)
        if (step->kind == HIFFT_STEP_APPLY && step->op->shape != HIFFT_PAIR &&
            !is_quick(out, step->op))
            return !out->recipe->demand.keeps;
    return false;
}

static bool reduces(const writer *out, int index) {
    const hifft_op *op = out->recipe->steps[index].op;
    return op && op->shape == HIFFT_REDUCE;
}

static void say_sweep_body(writer *out, sweep own, bool on_rungs) {
    const char *end = ENDS[own.at_back];
    say(out, "HIFFT_SWEEP(%s<%s>) {\n", on_rungs ? "rung" : "legs", end);
    if (out->recipe->demand.keeps)
        say(out, "auto &main = kept_at_%s[0], &second = kept_at_%s[1];\n", end, end);
    else
        say(out, "value main[decltype(at)::COUNT] = {}, second[decltype(at)::COUNT] = {};\n");
    if (own.arriving)
        say(out, "at.get(%s);\n", BUFFERS[own.arriving->buffer]);
    if (own.arriving && !on_rungs)
        say_butterfly(out, own.arriving);
    for (int i = own.first; i < own.end; i++)
        say_step(out, i, on_rungs);
    if (own.leaving && !on_rungs)
        say_butterfly(out, own.leaving);
    if (own.leaving)
        say(out, "at.put(%s);\n", BUFFERS[own.leaving->buffer]);
    say(out, "}\n");
}

static void say_sweep(writer *out, sweep own) {
    const bool on_rungs = goes_on_rungs(out, own);
    const int back = out->tiling->stages - 1, stage = own.at_back ? back : 0;
    if (own.arriving && on_rungs)
        say_stage(out, stage, own.arriving);
    for (int i = own.first; i < own.end; i++) {
        /* With a copy, the compiler does what depends on the arguments alone once for the sweep. */
        if (out->recipe->steps[i].kind == HIFFT_STEP_APPLY)
            say(out, "const auto args%d = %s.args%d;\n", i, owner_of(out, i), i);
        if (reduces(out, i))
            say(out, "totals all%d = {};\n", i);
    }
    say_sweep_body(out, own, on_rungs);
    /* This tells the compiler that those registers are free. */
    if (own.leaving && out->recipe->demand.keeps)
        say(out, "clear(kept_at_%s[%d]);\n", ENDS[own.at_back], own.leaving->buffer);
    if (own.leaving || own.end < out->recipe->step_count || own.end == out->recipe->loop_end)
        say(out, "__syncthreads();\n");
    for (int i = own.first; i < own.end; i++)
        if (reduces(out, i))
            say(out,
                "total_line(launch, all%d, p.reaches[%s.where%d.first], [](totals a, totals b) { "
                "return %s(a, b); });\n",
                i, owner_of(out, i), i, out->recipe->steps[i].op->source.combine_function);
    for (int i = !on_rungs; own.leaving && i < back; i++)
        say_stage(out, own.at_back ? back - i : i, own.leaving);
}

static void say_steps(writer *out, int first, int end) {
    const hifft_step *steps = out->recipe->steps, *arriving = NULL;
    while (first < end || arriving) {
        sweep own = {first, first, arriving ? !arriving->at_back : steps[first].at_back, arriving,
                     NULL};
        while (own.end < end && steps[own.end].at_back == own.at_back &&
               steps[own.end].kind != HIFFT_STEP_TRANSFORM)
            own.end++;
        if (own.end < end && steps[own.end].at_back == own.at_back)
            own.leaving = &steps[own.end];
        say_sweep(out, own);
        arriving = own.leaving;
        first = own.end + (own.leaving != NULL);
    }
}

char *hifft_write_source(const hifft_recipe *recipe, const hifft_tiling *tiling) {
    writer out = {recipe, tiling, malloc(MOST_BYTES), 0};
    if (!out.text)
        return NULL;
    say_constants(&out);
    say_parameters(&out);
    say(&out,
        "extern \"C\" __global__ void __launch_bounds__(THREADS, %d) " HIFFT_KERNEL_NAME
        "(const __grid_constant__ parameters p) {\nconst hifft_launch_header &launch = p.launch;\n",
        tiling->blocks);
    if (recipe->demand.keeps)
        say(&out, "value kept_at_FRONT[2][legs<FRONT>::COUNT] = {}, "
                  "kept_at_BACK[2][legs<BACK>::COUNT] = {};\n");
    say_steps(&out, 0, recipe->loop_first);
    if (recipe->loop_end) {
        say(&out, "#pragma unroll 1\nfor (int lap = 0; lap < launch.laps; lap++) {\n");
        say_steps(&out, recipe->loop_first, recipe->loop_end);
        say(&out, "}\n");
    }
    say_steps(&out, recipe->loop_end, recipe->step_count);
    say(&out, "}\n}\n");
    return out.text;
}
