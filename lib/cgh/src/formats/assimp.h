/* The assimp library, which is loaded when it is first needed. */
#ifndef CGH_ASSIMP_H
#define CGH_ASSIMP_H

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>

#include "mesh_readers.h"

/* Imports the reading's file, as triangles, and adds the files that it opens to the
 * mesh's parts. The functions below work once this has succeeded. */
cgh_status cgh_assimp_import(const cgh_mesh_reading *reading, const struct aiScene **scene);
void cgh_assimp_release(const struct aiScene *scene);

/* Each leaves its result alone if the material lacks the key. `type` is an aiTextureType, or 0. */
bool cgh_assimp_numbers(const struct aiMaterial *material, const char *key, unsigned type,
                        ai_real *numbers, unsigned count);
bool cgh_assimp_text(const struct aiMaterial *material, const char *key, unsigned type,
                     struct aiString *text);

#endif
