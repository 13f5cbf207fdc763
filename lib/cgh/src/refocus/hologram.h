/* A hologram file, and what is needed to read it as a field. */
#ifndef CGH_HOLOGRAM_H
#define CGH_HOLOGRAM_H

#include "files/raster.h"
#include "job/schedule.h"

typedef struct cgh_hologram {
    const char *path;
    cgh_raster raster;
    cgh_scene *scene; /* the recipe's or the defaults, with the view's replacements */
    cgh_tilt carrier;
    cgh_span rows;
} cgh_hologram;

/* Reads the header and the recipe. Free the hologram whatever the status. */
cgh_status cgh_hologram_open(const char *path, const cgh_view *view, cgh_hologram *hologram,
                             cgh_error *error);
cgh_status cgh_hologram_load(cgh_hologram *hologram, cgh_error *error);
void cgh_hologram_free(cgh_hologram *hologram);

/* The decoded field with its carrier off, on its way back to a layer at `distance`. */
cgh_source cgh_hologram_source(const cgh_hologram *hologram, double distance);

#endif
