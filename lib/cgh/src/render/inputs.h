/* The files and arrays that a rendering reads. */
#ifndef CGH_INPUTS_H
#define CGH_INPUTS_H

#include "render.h"

cgh_status cgh_list_inputs(cgh_rendering *rendering);
/* The files that a model names are known only from its survey. */
cgh_status cgh_list_model_parts(cgh_rendering *rendering);
cgh_status cgh_read_inputs(cgh_rendering *rendering);
/* Adds to the message, if it is of a missing file whose name is a pattern for frames. */
void cgh_hint_at_frames(const cgh_rendering *rendering, cgh_error *error);

#endif
