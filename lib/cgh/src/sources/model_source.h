/* A mesh or a cloud as a source. Each of its planes is sliced just before the pass that needs it.
 */
#ifndef CGH_MODEL_SOURCE_H
#define CGH_MODEL_SOURCE_H

#include "source.h"

extern const cgh_source_kind cgh_model_source;

#endif
