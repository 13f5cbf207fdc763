/* Every op gives what its plain form gives, and writes nothing else. */
#include "trial.h"

enum { ROUNDS = 72, THREADS = 3 };

/* Lengths lie on both sides of a vector, of a tuned loop's run and of a GPU's thread block. */
static trial some_trial(hifft_engine *engine, const hifft_op *op, hifft_precision precision,
                        int round) {
    static const int64_t edges[] = {1,   2,   3,   15,   16,   17,   255, 256,
                                    257, 511, 513, 1023, 1024, 1025, 1031};
    return begin_trial((trial){.engine = engine,
                               .op = op,
                               .precision = precision,
                               .round = round,
                               .first_line = random_below(4) ? random_below(5000) : 0,
                               .line_count = 1 + random_below(21),
                               .length = random_below(2) ? edges[random_below(COUNT(edges))]
                                                         : 1 + random_below(600)});
}

static void copy_lines(const trial *own, char *copies[2]) {
    for (int buffer = 0; buffer < 2; buffer++) {
        copies[buffer] = malloc((size_t)lines_bytes(own));
        assert_non_null(copies[buffer]);
        memcpy(copies[buffer], own->lines[buffer], (size_t)lines_bytes(own));
    }
}

/* Compares the trial's own lines with those expected, and frees the latter. */
static void compare(const trial *own, char *const expected[2], tally *all) {
    const op_case *rules = case_of(own->op);
    all->tolerance = rules->tolerance[own->precision];
    for (hifft_buffer buffer = HIFFT_MAIN; buffer <= HIFFT_SECOND; buffer++) {
        for (int64_t i = 0; i < own->line_count; i++) {
            void *found = line_in(own, own->lines[buffer], i),
                 *wanted = line_in(own, expected[buffer], i);
            if (rules->accept)
                rules->accept(own, buffer, found, wanted, all);
            else
                accept_reals(own, own->precision, found, wanted, 2 * own->length, 1, all);
        }
        if (memcmp(own->lines[buffer], expected[buffer], (size_t)lines_bytes(own)) != 0)
            fail_msg("%s, round %d: a guard or an exact value differs in buffer %d", own->op->name,
                     own->round, buffer);
        free(expected[buffer]);
    }
}

static bool passes(const hifft_op *op, hifft_precision precision, const tally *all) {
    const double jumps = precision == HIFFT_SINGLE ? case_of(op)->jumps : 0;
    if ((double)all->wrong <= jumps * (double)all->compared)
        return true;
    print_error("%s in %s precision: %ld of %ld numbers are wrong; %s\n", op->name,
                precision == HIFFT_SINGLE ? "single" : "double", (long)all->wrong,
                (long)all->compared, all->first_wrong);
    return false;
}

static void every_op_matches_its_plain_form(void **state) {
    hifft_engine *engine = start_engine(THREADS);
    bool all_pass = true;
    for (const hifft_op *const *op = all_ops; *op; op++) {
        for (hifft_precision precision = HIFFT_SINGLE; precision <= HIFFT_DOUBLE; precision++) {
            tally all = {0};
            for (int round = 0; round < ROUNDS; round++) {
                trial own = some_trial(engine, *op, precision, round);
                char *expected[2];
                copy_lines(&own, expected);
                run_plain_form(&own, expected);
                assert_int_equal(run_on_engine(&own, own.lines, NULL), HIFFT_OK);
                compare(&own, expected, &all);
                end_trial(&own);
            }
            all_pass &= passes(*op, precision, &all);
        }
    }
    hifft_engine_destroy(engine);
    assert_true(all_pass);
}

static void random_phases_can_be_added_after_the_layer(void **state) {
    hifft_engine *engine = start_engine(THREADS);
    tally all = {0};
    for (int round = 0; round < 8; round++) {
        trial own = some_trial(engine, &cgh_layer_op, HIFFT_SINGLE, 0);
        char *expected[2];
        copy_lines(&own, expected);
        own.args.layer.add = false;
        own.args.layer.random = true;
        run_plain_form(&own, expected);
        own.args.layer.random = false;
        assert_int_equal(run_on_engine(&own, own.lines, NULL), HIFFT_OK);
        own.op = &cgh_random_phase_op;
        assert_int_equal(run_on_engine(&own, own.lines, NULL), HIFFT_OK);
        compare(&own, expected, &all);
        end_trial(&own);
    }
    hifft_engine_destroy(engine);
    assert_true(passes(&cgh_random_phase_op, HIFFT_SINGLE, &all));
}

static void *open_sheets(void *image, int colour, int64_t first_row, int64_t row_count,
                         cgh_placed_image *view) {
    if (!image)
        return NULL;
    *view = *(const cgh_placed_image *)image;
    return malloc(1);
}

static void cpu_workers_open_spilled_sheets(void **state) {
    hifft_engine *engine = start_engine(THREADS);
    const hifft_op *const ops[] = {&cgh_layer_op, &cgh_mapped_layer_op, &cgh_mask_op};
    for (int round = 0; round < 4 * COUNT(ops); round++) {
        trial own = some_trial(engine, ops[round % COUNT(ops)], HIFFT_DOUBLE, round);
        char *expected[2];
        copy_lines(&own, expected);
        run_plain_form(&own, expected);
        cgh_layer_args *args = &own.args.layer;
        cgh_placed_image image = args->on_host;
        args->on_host = (cgh_placed_image){0};
        args->spill.open = open_sheets;
        args->spill.context = &image;
        assert_int_equal(run_on_engine(&own, own.lines, NULL), HIFFT_OK);
        tally all = {0};
        compare(&own, expected, &all);
        assert_true(passes(own.op, HIFFT_DOUBLE, &all));
        args->spill.context = NULL;
        if (test_device == HIFFT_CPU)
            assert_int_equal(run_on_engine(&own, own.lines, NULL), HIFFT_STOPPED);
        end_trial(&own);
    }
    hifft_engine_destroy(engine);
}

RUN_SUITE(TEST(every_op_matches_its_plain_form), TEST(random_phases_can_be_added_after_the_layer),
          TEST(cpu_workers_open_spilled_sheets))
