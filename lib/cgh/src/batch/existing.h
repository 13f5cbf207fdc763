#ifndef CGH_EXISTING_H
#define CGH_EXISTING_H

#include "render/render.h"

/* Whether the output of a rendering that has begun is there already, from the same scene and files.
 */
bool cgh_output_is_current(cgh_rendering *rendering);
/* Whether the file is an image with no recipe. */
bool cgh_is_foreign_image(const char *path);

#endif
