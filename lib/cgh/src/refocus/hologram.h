/* A hologram file, and what is needed to read it as a field. */
#ifndef CGH_HOLOGRAM_H
#define CGH_HOLOGRAM_H

#include "base/caller.h"
#include "formats/raster.h"
#include "propagate/geometry.h"

typedef struct cgh_hologram {
    const char *path;
    cgh_raster raster;

    cgh_scene *scene; /* the recipe's or the defaults, with the view's replacements */
    json_t *recipe;   /* NULL if it has none */
    bool has_given_bits;
    cgh_carrier carriers[CGH_RGB];
    double cycles[CGH_RGB][2]; /* the carriers' frequencies */
} cgh_hologram;

/* Reads the header and the recipe. Free the hologram whatever the status. */
cgh_status cgh_hologram_open(const char *path, const cgh_view *view, const cgh_caller *caller,
                             cgh_hologram *hologram);

void cgh_hologram_free(cgh_hologram *hologram);

#endif
