/* Makes a layer's tables by passes, from images that lie in the caller's memory. A GPU then takes
 * the samples where they are, and the host sees only a summary of each row. */
#ifndef CGH_LAYER_PASSES_H
#define CGH_LAYER_PASSES_H

#include "layer.h"

/* Whether passes can do for this file what cgh_layer_load does. Known from the headers. */
bool cgh_passes_can_load(const cgh_layer_image *image, int which);
/* The room that they need on a GPU. */
int64_t cgh_loading_pass_bytes(const cgh_layer_image *image, int which);

/* Fills the file's part of `tables`, which lie where the engine's workers are, and its part of the
 * image's own index. Where `is_done` comes back false, cgh_layer_load must do the file. */
cgh_status cgh_load_by_passes(cgh_layer_image *image, int which, char *tables, char *room,
                              const cgh_runtime *runtime, bool *is_done);

#endif
