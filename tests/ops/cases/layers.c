/* The cases of the ops for a layer. */
#include "choices.h"

typedef struct image_parts {
    bool opacity, planes, phase;
} image_parts;

static void place_image(trial *own, cgh_layer_args *args, cgh_span columns, cgh_span rows,
                        image_parts has) {
    const int64_t width = 200 - choose(own, 200), height = 40 - choose(own, 40),
                  top = choose(own, 3), size = (height + 2) * width + 2;
    const mirrored none = {0}, amplitude = some_reals(own, size, 0),
                   opacity = has.opacity ? some_reals(own, size, 2) : none,
                   planes = has.planes ? some_reals(own, size, 3) : none,
                   phase = has.phase ? some_reals(own, size, 0) : none,
                   x = some_indices(own, columns.count, (cgh_span){0, width}),
                   y = some_indices(own, rows.count, (cgh_span){top, height}),
                   x_weight = some_reals(own, columns.count + 1, 0),
                   y_weight = some_reals(own, rows.count + 1, 0);
    for (int i = 0; i < 2; i++)
        *(i ? &args->on_gpu : &args->on_host) = (cgh_placed_image){
            .amplitude = amplitude.on[i],
            .opacity = opacity.on[i],
            .stride = width,
            .top = top,
            .x = {(int32_t)columns.first, (int32_t)columns.count, x.on[i], x_weight.on[i]},
            .y = {(int32_t)rows.first, (int32_t)rows.count, y.on[i], y_weight.on[i]},
            .planes = {planes.on[i], width, top, x.on[i], y.on[i]},
            .phase = {phase.on[i], width, top, x.on[i], y.on[i]}};
}

static cgh_layer_args some_layer(trial *own, int32_t fold, image_parts has) {
    cgh_layer_args args = {.tilt = some_tilt(),
                           .seed = some_seed(),
                           .layer = (uint32_t)choose(own, 1000),
                           .colour = (uint32_t)choose(own, 3),
                           .fold = fold,
                           .plane = choose(own, 3),
                           .behind = uniform(0.5, 1),
                           .random = !choose(own, 2),
                           .add = choose(own, 2)};
    cgh_span columns = some_of(own, (cgh_span){0, fold * own->length}),
             rows = some_of(own, rows_around(own));
    if (choose(own, 12) == 1)
        (choose(own, 2) ? &columns : &rows)->count = 0;
    place_image(own, &args, columns, rows, has);
    return args;
}

static void set_up_layer(trial *own) {
    own->args.layer = some_layer(own, 1 + own->round % 4, (image_parts){0});
}

static void set_up_mapped_layer(trial *own) {
    const int maps = 1 + choose(own, 3);
    own->args.layer =
        some_layer(own, 1 + own->round % 4, (image_parts){.planes = maps & 1, .phase = maps & 2});
}

static void set_up_mask(trial *own) {
    own->args.layer = some_layer(own, 1, (image_parts){.opacity = true, .planes = choose(own, 2)});
    own->args.layer.mixes_power = own->round % 2;
    own->args.layer.backdrop_step = own->args.layer.on_host.planes.values && own->round / 2 % 2;
}

static void set_up_occlude(trial *own) {
    set_up_mask(own);
    own->args.layer.add = true;
}

static void set_up_backdrop(trial *own) {
    own->args.layer =
        some_layer(own, 1, (image_parts){.opacity = true, .planes = true, .phase = choose(own, 2)});
    own->args.layer.backdrop_step = 1 + choose(own, 2);
}

static void set_up_paint(trial *own) {
    own->args.layer =
        some_layer(own, 1, (image_parts){.opacity = choose(own, 2), .planes = choose(own, 2)});
}

const op_case layers_cases[] = {{&cgh_layer_op, set_up_layer, LONG_PHASES, 0, NULL},
                                {&cgh_mapped_layer_op, set_up_mapped_layer, LONG_PHASES, 0, NULL},
                                {&cgh_backdrop_op, set_up_backdrop, LONG_PHASES, 0, NULL},
                                {&cgh_mask_op, set_up_mask, ROUNDING, 0, NULL},
                                {&cgh_occlude_op, set_up_occlude, LONG_PHASES, 0, NULL},
                                {&cgh_random_phase_op, set_up_layer, ROUNDING, 0, NULL},
                                {&cgh_paint_op, set_up_paint, ROUNDING, 0, NULL},
                                {0}};
