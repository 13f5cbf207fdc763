/* The JSON that a hologram carries about how it was made. */
#ifndef CGH_RECIPE_H
#define CGH_RECIPE_H

#include "scene.h"

/* What became known about a layer's image once it was read. */
typedef struct cgh_input {
    cgh_values values;
    char sha256[65];
} cgh_input;

/* ASCII, to be freed by the caller. NULL when there is no memory. */
char *cgh_recipe_text(const cgh_scene *scene, const int64_t grid[2], const cgh_input *inputs);

/* Finds the recipe in `embedded`, which may be NULL, or beside the file. NULL if it has none. */
cgh_status cgh_recipe_find(const char *path, const char *embedded, json_t **recipe,
                           cgh_error *error);
cgh_status cgh_recipe_scene(json_t *recipe, const char *path, cgh_scene **scene, cgh_error *error);

#endif
