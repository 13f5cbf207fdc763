#include "foreign.h"

#include <stdlib.h>

#include "sources/scales.h"

bool cgh_needs_converting(const cgh_opened *hologram) {
    const cgh_raster *raster = &hologram->raster;
    if (raster->has_alpha || hologram->recipe)
        return raster->has_alpha;
    return raster->has_no_white ||
           (hologram->has_given_bits && hologram->scene->bits != raster->bits) ||
           (cgh_sample_is_integer(raster->sample) && raster->white != ldexp(1, raster->bits) - 1);
}

/* Whether every value is a multiple of `step`, but for rounding to a whole number. */
static cgh_status are_multiples(cgh_raster *raster, double step, bool *are_all, cgh_error *error) {
    void *buffer = malloc((size_t)cgh_raster_row_bytes(raster));
    if (!buffer)
        return cgh_out_of_memory(error);
    *are_all = true;
    for (int64_t row = 0; *are_all && row < raster->height; row++) {
        const void *samples = cgh_raster_row(raster, row, buffer);
        for (int64_t x = 0; x < raster->width; x++)
            *are_all &= fabs(remainder(
                            cgh_sample_at(raster->sample, samples, x * cgh_raster_channels(raster)),
                            step)) < 1;
    }
    free(buffer);
    return CGH_OK;
}

/* Four levels in a byte are 0, 85, 170, 255, or else 0, 64, 128, 192. */
static cgh_status find_stretch(cgh_opened *hologram, double white, double greatest, double *step,
                               cgh_error *error) {
    const double levels = ldexp(1, hologram->scene->bits),
                 steps[] = {white / (levels - 1), (white + 1) / levels};
    bool is_found = false;
    for (int i = 0; !is_found && i < CGH_COUNT(steps); i++)
        CGH_TRY(are_multiples(&hologram->raster, *step = steps[i], &is_found, error));
    if (is_found && *step >= 2)
        return CGH_OK;
    return cgh_fail(
        error, CGH_INVALID,
        "%s: found %g; expected levels of %d bits, as they are or spread evenly up to %g",
        hologram->path, greatest, hologram->scene->bits, white);
}

cgh_status cgh_find_level_step(cgh_opened *hologram, double *step, cgh_caller *caller) {
    cgh_raster *raster = &hologram->raster;
    const cgh_scene *scene = hologram->scene;
    if (raster->is_two_reals)
        cgh_say(caller, CGH_NOTE,
                "%s: its two channels are read as the real and the imaginary part", hologram->path);
    if (cgh_sample_is_complex(raster->sample))
        return CGH_OK;
    cgh_sample_range range;
    CGH_TRY(cgh_raster_range(raster, &range, caller->error));
    const double levels = ldexp(1, scene->bits);
    cgh_error doubt = {""};
    const double turn = cgh_likely_turn(raster, range, 256, &doubt);
    if (hologram->has_given_bits)
        return cgh_raster_is_whole(raster) && range.greatest >= levels
                   ? find_stretch(hologram, turn - 1, range.greatest, step, caller->error)
                   : CGH_OK;
    if (*doubt.message && !cgh_is_real(scene->encoding))
        cgh_say(caller, CGH_WARNING,
                "%s: %s; give %s if they are levels of which 2^bits make a turn", hologram->path,
                doubt.message, CGH_NAME(caller, "bits"));
    if (cgh_raster_is_whole(raster))
        *step = cgh_is_real(scene->encoding)
                    ? (raster->has_no_white && range.greatest <= 1 ? 1 : turn - 1) / (levels - 1)
                    : turn / levels;
    return CGH_OK;
}
