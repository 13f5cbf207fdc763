/* A hologram in a file or in memory, and what is needed to read it as a field. */
#ifndef CGH_HOLOGRAM_H
#define CGH_HOLOGRAM_H

#include "base/caller.h"
#include "formats/array.h"
#include "os/path.h"
#include "propagate/geometry.h"

typedef struct cgh_opened {
    const char *path;        /* or what messages call it, if it is in memory */
    cgh_array levels;        /* with no data if it is in a file */
    void *copy;              /* of levels that were on a GPU, which now point to it */
    hifft_gpu_rows gpu_rows; /* with data where the GPU reads a field as it lies there */
    os_path unnumbered; /* what its subframes are named after, if each is a file; otherwise empty */
    os_path loaded;     /* the file that the raster's pixels are from */
    cgh_raster raster;

    cgh_scene *scene; /* the recipe's or the defaults, with the view's replacements */
    json_t *recipe;   /* NULL if it has none */
    bool has_given_bits;
    bool lacks_far_field; /* in its recipe, though the view may have given it one */
    double target_scale;  /* by which the view's optics enlarge the recipe's target */
    cgh_carrier carriers[CGH_RGB];
    double cycles[CGH_RGB][2]; /* the carriers' frequencies */
} cgh_opened;

/* Reads the header and the recipe. Free the hologram whatever the status. */
cgh_status cgh_open_hologram(const cgh_hologram *given, const cgh_caller *caller,
                             cgh_opened *hologram);
/* The same for a bare field, which cgh_take_array has checked. */
cgh_status cgh_open_field(const cgh_array *field, cgh_caller *caller, cgh_opened *hologram);
/* Refuses samples of another type than the recipe's. */
cgh_status cgh_check_recipe_type(const cgh_opened *hologram, cgh_error *error);
/* Puts the view's values in place of the recipe's. */
cgh_status cgh_apply_view(cgh_opened *hologram, const cgh_view *view, const cgh_caller *caller);

/* Reads a page's pixels into the raster, spilling to `scratch` unless that is NULL. */
cgh_status cgh_opened_load(cgh_opened *hologram, int page, const char *scratch, cgh_error *error);
/* The file that holds a subframe. */
os_path cgh_subframe_path(const cgh_opened *hologram, int subframe);

void cgh_opened_free(cgh_opened *hologram);

#endif
