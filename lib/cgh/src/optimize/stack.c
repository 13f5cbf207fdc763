#include "stack.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SLICES = 64, MOST_PARTS_OF_A_GAP = 4 };
/* Light changes little within these shares of a depth of focus. Focuses closer than the first add
 * nothing, and between those farther apart than the second the fit would leave speckle. */
static const double CLOSEST_FOCUSES = 0.25, FARTHEST_FOCUSES = 0.6;

static int hindmost_first(const void *left, const void *right) {
    const cgh_stacked_plane *a = left, *b = right;
    return a->distance != b->distance ? (a->distance < b->distance) - (a->distance > b->distance)
                                      : a->layer - b->layer;
}

static double depth_of(const cgh_stack *stack) {
    return stack->planes[0].distance - stack->planes[stack->plane_count - 1].distance;
}

/* The blurs within a slice differ by under a quarter of a pixel, unless that takes too many. */
static void cut_slices(const cgh_scene *scene, double wavelength, cgh_stack *stack) {
    const double thickness = fmax(scene->pitch[CGH_X] / 4 / cgh_blur_radius(stack, wavelength, 1),
                                  depth_of(stack) / MOST_SLICES);
    for (int i = 0; i < stack->plane_count; i++) {
        const cgh_stacked_plane *plane = &stack->planes[i];
        const bool is_surface = scene->occludes && scene->layers[plane->layer].depth.planes;
        cgh_slice *last = &stack->slices[cgh_max(stack->slice_count - 1, 0)];
        if (i == 0 || last->is_surface != is_surface ||
            stack->planes[last->first].distance - plane->distance > thickness)
            *(last = &stack->slices[stack->slice_count++]) =
                (cgh_slice){i, .is_surface = is_surface};
        last->count++;
        last->distance = (stack->planes[last->first].distance + plane->distance) / 2;
    }
}

/* Focuses on planes at least `closest` apart, and between those more than `farthest` apart. False
 * if that takes too many. */
static bool place_focuses(cgh_stack *stack, double closest, double farthest) {
    double *focuses = stack->focuses;
    int count = 0;
    focuses[count++] = stack->planes[0].distance;
    for (int i = 1; i < stack->plane_count; i++) {
        const double distance = stack->planes[i].distance, gap = focuses[count - 1] - distance;
        if (gap < closest)
            continue;
        const int parts =
            gap <= MOST_PARTS_OF_A_GAP * farthest ? (int)fmax(ceil(gap / farthest), 1) : 1;
        if (count + parts > CGH_MOST_FOCUSES)
            return false;
        for (int part = parts - 1; part >= 0; part--)
            focuses[count++] = distance + gap * part / parts;
    }
    stack->focus_count = count;
    return true;
}

cgh_status cgh_stack_of(const cgh_scene *scene, cgh_stack *stack, cgh_error *error) {
    *stack = (cgh_stack){.sine = (scene->iris > 0 ? scene->iris : 1) / (2 * scene->pitch[CGH_X])};
    size_t most = 1;
    for (int layer = 0; layer < scene->layer_count; layer++)
        most += (size_t)cgh_planes_of_layer(&scene->layers[layer]);
    stack->planes = calloc(most, sizeof *stack->planes);
    stack->slices = calloc(most, sizeof *stack->slices);
    if (!stack->planes || !stack->slices)
        return cgh_out_of_memory(error);
    for (int layer = 0; layer < scene->layer_count; layer++)
        for (int i = 0; i < cgh_planes_of_layer(&scene->layers[layer]); i++)
            stack->planes[stack->plane_count++] =
                (cgh_stacked_plane){cgh_distance_of(&scene->layers[layer], i), layer, i};
    qsort(stack->planes, (size_t)stack->plane_count, sizeof *stack->planes, hindmost_first);

    double wavelength = 0;
    for (int colour = 0; colour < scene->colours; colour++)
        wavelength = fmax(wavelength, scene->wavelength[colour]);
    cut_slices(scene, wavelength, stack);
    const double depth_of_focus = 1 / (wavelength * stack->sine * stack->sine);
    double closest = CLOSEST_FOCUSES * depth_of_focus;
    if (!place_focuses(stack, closest, FARTHEST_FOCUSES * depth_of_focus))
        while (!place_focuses(stack, closest, HUGE_VAL))
            closest *= 1.1;
    return CGH_OK;
}

void cgh_stack_free(cgh_stack *stack) {
    free(stack->planes);
    free(stack->slices);
}
