/* The JSON that a hologram carries about how it was made. */
#ifndef CGH_RECIPE_H
#define CGH_RECIPE_H

#include "formats/json_text.h"
#include "scene.h"

/* The scene with every default filled in. NULL when there is no memory. */
json_t *cgh_scene_json(const cgh_scene *scene);

json_t *cgh_optimization_json(const cgh_optimization *optimize);

/* Puts the format and the scene around `findings`, which are what only rendering can tell, and
 * which it takes over. ASCII, to be freed by the caller. NULL when there is no memory. */
char *cgh_recipe_text(const cgh_scene *scene, json_t *findings);

/* NULL if the text is no recipe of ours. Messages name the `path`. */
cgh_status cgh_recipe_parse(const char *path, const char *text, int64_t memory, json_t **recipe,
                            cgh_error *error);
/* Finds the recipe in `embedded`, which may be NULL, or beside the file. NULL if it has none. */
cgh_status cgh_recipe_find(const char *path, const char *embedded, int64_t memory, json_t **recipe,
                           cgh_error *error);
cgh_status cgh_recipe_scene(json_t *recipe, const char *path, cgh_scene **scene, cgh_error *error);

/* Text that is not UTF-8 keeps only its ASCII. NULL without memory. */
json_t *cgh_text_json(const char *text);
/* Takes over both, and is NULL if either is or there is no memory. */
json_t *cgh_appended(json_t *list, json_t *item);
/* A list of numbers; and the same, but a bare number where there is one. */
json_t *cgh_numbers_json(const double *numbers, int64_t count);
json_t *cgh_by_colour_json(const double *numbers, int colours);

#endif
