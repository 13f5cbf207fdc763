/* The cases of the ops for the binary search. */
#include "choices.h"

/* Thresholds the pixels before `end`, as an earlier pass would have. */
static void threshold_until(const trial *own, int64_t end) {
    trial earlier = *own;
    earlier.op = &cgh_threshold_op;
    earlier.args.search.end_visit = end;
    run_plain_form(&earlier, own->lines);
}

/* A GPU gives each point a lane, up to a warp, so some rounds have more points than that. The
 * deviation of a lone point is only rounding, so it is given no weight. */
static void set_up_search(trial *own) {
    const int32_t counts[] = {16, 1, 2, 3, 7, 37}, count = counts[own->round % COUNT(counts)],
                  width = own->is_typical ? 64 : 1 + choose(own, 24),
                  height = own->is_typical ? 64 : 1 + choose(own, 12);
    double *weights = scratch(count, sizeof *weights);
    for (int32_t i = 0; i < count; i++)
        weights[i] = uniform(0.5, 2);
    cgh_search_args *args = &own->args.search;
    *args =
        (cgh_search_args){.points = some_points(own, count, width, (cgh_span){0, height}),
                          .weights_on_host = weights,
                          .weights_on_gpu = on_gpu(own, weights, count * (int64_t)sizeof *weights),
                          .carrier = some_carrier(choose(own, 2)),
                          .seed = some_seed(),
                          .colour = (uint32_t)choose(own, 3),
                          .pixels = (int64_t)width * height,
                          .alpha = count > 1 ? uniform(0, 1) : 0,
                          .softness = choose(own, 2) ? 0 : 0.1};
    if (choose(own, 2)) {
        void *table = scratch(width + height, sizeof(double));
        for (int32_t i = 0; i < width + height; i++)
            set_real(own->precision, table, i, uniform(0.5, 1));
        args->beam =
            (cgh_beam_args){table, on_gpu(own, table, (width + height) * (int64_t)sizeof(double)),
                            width, .height = height};
    }
    while ((args->pixels - 1) >> args->index_bits)
        args->index_bits++;
    const int64_t bytes = (int64_t)(sizeof(cgh_standing) + (size_t)count * sizeof(cgh_focus)) +
                          4 * cgh_divide_up(args->pixels, CGH_WORD_BITS);
    own->length = cgh_divide_up(bytes, 2 * sizeof(double));
    own->line_count = cgh_min(own->line_count, own->is_typical ? 256 : 6);
    own->work = (double)(own->line_count * args->pixels * count);
    fill_lines(own);
}

static void set_up_threshold(trial *own) {
    set_up_search(own);
    cgh_search_args *args = &own->args.search;
    const cgh_span words = some_of(own, (cgh_span){0, cgh_divide_up(args->pixels, CGH_WORD_BITS)});
    if (words.first > 0)
        threshold_until(own, words.first * CGH_WORD_BITS);
    args->first_visit = words.first * CGH_WORD_BITS;
    args->end_visit = cgh_min(cgh_end(words) * CGH_WORD_BITS, args->pixels);
}

static void set_up_flip(trial *own) {
    set_up_search(own);
    cgh_search_args *args = &own->args.search;
    threshold_until(own, args->pixels);
    ((cgh_standing *)line_in(own, own->lines[HIFFT_MAIN], 0))->is_settled = choose(own, 4) == 1;
    const cgh_span visits = some_of(own, (cgh_span){0, args->pixels});
    args->iteration = 1 + (uint32_t)choose(own, 5);
    args->first_visit = visits.first;
    args->end_visit = cgh_end(visits);
    args->fewest_flips = choose(own, 20);
}

/* The bits and the counts must be equal, so every flip must be the same. */
static void accept_restart(const trial *own, hifft_buffer buffer, const void *found, void *expected,
                           tally *all) {
    accept_reals(own, HIFFT_DOUBLE, found, expected, offsetof(cgh_standing, flips) / sizeof(double),
                 1, all);
    if (buffer == HIFFT_MAIN)
        accept_reals(own, HIFFT_DOUBLE, (const cgh_standing *)found + 1,
                     (cgh_standing *)expected + 1, 3 * (int64_t)own->args.search.points.count, 1,
                     all);
}

const op_case search_cases[] = {
    {&cgh_threshold_op, set_up_threshold, MANY_WAVES, 0, accept_restart},
    {&cgh_flip_op, set_up_flip, MANY_WAVES, 0, accept_restart},
    {0}};
