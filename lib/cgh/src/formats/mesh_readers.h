/* What mesh.c shares with the code that calls assimp. Messages leave out the model's name. */
#ifndef CGH_MESH_READERS_H
#define CGH_MESH_READERS_H

#include "mesh.h"

typedef enum cgh_mesh_format { CGH_NO_MESH, CGH_OBJ, CGH_STL, CGH_PLY, CGH_GLTF } cgh_mesh_format;

typedef struct cgh_mesh_reading {
    const cgh_file *file;
    cgh_mesh_format format;
    double memory;
    cgh_mesh *mesh;
    cgh_error *error;
} cgh_mesh_reading;

/* Refuses work that needs more than the reading's memory. */
cgh_status cgh_check_mesh_memory(const cgh_mesh_reading *reading, double bytes);

/* The part at `path`, which is added if it is new. NULL after a failure. */
cgh_part *cgh_part_at(const cgh_mesh_reading *reading, const char *path, cgh_status *status);
/* Each gives the index of a texture: in a file, by the model's name for it, or in the model. */
cgh_status cgh_find_texture(const cgh_mesh_reading *reading, const char *name, int *texture);
cgh_status cgh_embed_texture(const cgh_mesh_reading *reading, int index, cgh_bytes bytes,
                             int *texture);

/* If a PLY file has faces, checks that all that its header promises is there. assimp does not. */
cgh_status cgh_check_ply_mesh(FILE *stream, bool *has_faces, cgh_error *error);
cgh_status cgh_import_mesh(const cgh_mesh_reading *reading);

#endif
