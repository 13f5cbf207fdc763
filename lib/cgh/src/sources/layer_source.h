/* Images as a source: a plane for each of `layers`, and many for `rgbd`. */
#ifndef CGH_LAYER_SOURCE_H
#define CGH_LAYER_SOURCE_H

#include "source.h"

/* The context of a layer's planes. */
typedef struct cgh_placed_layer {
    cgh_layer_image image;
    int index;
    void *gpu_tables;
    bool by_passes[CGH_LAYER_FILES]; /* the GPU makes that file's part of them */
} cgh_placed_layer;

typedef struct cgh_layers {
    const cgh_scene *scene;
    cgh_placed_layer *items;
    void *gpu_room; /* for the passes that load them */
    int64_t room_bytes;
} cgh_layers;

extern const cgh_source_kind cgh_layer_source;

/* For ops on one of its planes, unfolded and with no tilt. */
cgh_layer_args cgh_layer_args_of(const cgh_plane *plane, int colour);

#endif
