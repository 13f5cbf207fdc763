#include "placement.h"

#include "base/sample.h"

/* Lengths go through metres, so an exact fit can come back a rounding error off. */
static const double ROUNDING = 1e-7;

static void find_rectangle(const cgh_scene *scene, const cgh_layer *layer, const int64_t own[2],
                           int axis, cgh_placement *placement) {
    const double size = (double)scene->size[axis], pixels = (double)own[axis];
    const double shift = layer->center[axis] / scene->pitch[axis];
    if (layer->sizing == CGH_NATIVE) {
        placement->extent = pixels;
        placement->start = floor((size - pixels) / 2) + floor(shift + 0.5 + ROUNDING);
        return;
    }
    double image_pitch = layer->width / (double)own[CGH_X];
    if (layer->width == 0)
        image_pitch = fmin(cgh_side_length(scene, CGH_X) / (double)own[CGH_X],
                           cgh_side_length(scene, CGH_Y) / (double)own[CGH_Y]);
    placement->extent =
        layer->sizing == CGH_STRETCH ? size : pixels * image_pitch / scene->pitch[axis];
    placement->start = (size - placement->extent) / 2 + shift;
}

/* The place of a hologram pixel's centre, in image pixels. */
static double on_image(const cgh_placement *placement, double pixel) {
    return (pixel + 0.5 - placement->start + ROUNDING * placement->nearest) *
           (double)placement->own / placement->extent;
}

cgh_placement cgh_place(const cgh_scene *scene, const cgh_layer *layer, const int64_t own[2],
                        int axis) {
    cgh_placement placement = {.own = own[axis], .nearest = layer->resample == CGH_NEAREST};
    find_rectangle(scene, layer, own, axis, &placement);
    if (scene->is_fine) {
        placement.start = 2 * placement.start - 0.5;
        placement.extent *= 2;
    }
    const double size = (double)(scene->size[axis] << scene->is_fine),
                 end = placement.start + placement.extent;
    placement.is_cut = placement.start < -ROUNDING || end > size + ROUNDING;
    placement.shrinks = placement.extent < (double)own[axis] - ROUNDING;
    /* An averaged pixel needs some of the image under it; a sampled one, under its centre. */
    const double first = placement.shrinks ? floor(placement.start + ROUNDING)
                                           : ceil(placement.start - 0.5 - ROUNDING);
    const double last = ceil(end - ROUNDING - (placement.shrinks ? 0 : 0.5));
    placement.covered.first = (int64_t)fmin(fmax(first, 0), size);
    placement.covered.count =
        cgh_max((int64_t)fmin(fmax(last, 0), size) - placement.covered.first, 0);
    return placement;
}

int64_t cgh_kept_samples(const cgh_placement *placement) {
    return placement->shrinks ? placement->covered.count : placement->own;
}

cgh_shrink cgh_kept_shrink(const cgh_placement *placement) {
    if (!placement->shrinks)
        return (cgh_shrink){0, 1, placement->own};
    const double step = (double)placement->own / placement->extent;
    return (cgh_shrink){((double)placement->covered.first - placement->start) * step, step,
                        placement->own};
}

double cgh_tap_position(const cgh_placement *placement, int64_t index) {
    if (placement->shrinks)
        return (double)index;
    const double place = on_image(placement, (double)(placement->covered.first + index));
    return fmin(fmax(placement->nearest ? floor(place) : place - 0.5, 0),
                (double)placement->own - 1);
}

void cgh_fill_taps(const cgh_placement *placement, cgh_sample real, int32_t *low, void *weights) {
    for (int64_t i = 0; i < placement->covered.count; i++) {
        const double position = cgh_tap_position(placement, i);
        low[i] = (int32_t)position;
        cgh_set_real(real, weights, i, position - low[i]);
    }
}

int64_t cgh_pixel_under(const cgh_placement *placement, int64_t index, int64_t pixels) {
    cgh_placement map = *placement;
    map.own = pixels;
    map.nearest = true;
    map.shrinks = false;
    return (int64_t)cgh_tap_position(&map, index);
}
