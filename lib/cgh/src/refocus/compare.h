/* Compares views with an image that is placed as the scene's nearest layer was. */
#ifndef CGH_COMPARE_H
#define CGH_COMPARE_H

#include "picture.h"
#include "scene/scene.h"

typedef struct cgh_comparison cgh_comparison;

/* `region` counts samples at half the pitch, and `size` is that of the views' pictures. */
cgh_status cgh_comparison_create(const cgh_scene *scene, const char *path, const int64_t region[4],
                                 const int64_t size[2], size_t views, cgh_comparison **comparison,
                                 cgh_error *error);
/* Accepts NULL. */
void cgh_comparison_destroy(cgh_comparison *comparison);

/* For each colour of each view: place the image, add the region's rows of intensity from any
 * thread, and keep the result. Adding is false without memory. */
cgh_status cgh_comparison_place(cgh_comparison *comparison, double distance, cgh_error *error);
bool cgh_comparison_add(cgh_comparison *comparison, int colour, cgh_span span, const void *rows,
                        int64_t stride);
void cgh_comparison_keep(cgh_comparison *comparison, size_t view, int colour);

/* The first is of every sample. The second is of the pictures, which may be averaged down. */
cgh_text cgh_comparison_text(const cgh_comparison *comparison, size_t view);
double cgh_comparison_ssim(const cgh_comparison *comparison, const cgh_pictures *found,
                           size_t view);

#endif
