/* Improves a hologram by iteration, as the scene's `optimize` key asks. */
#ifndef CGH_OPTIMIZER_H
#define CGH_OPTIMIZER_H

#include "generate/encoder.h"
#include "generate/objects.h"

typedef struct cgh_optimizer cgh_optimizer;

/* Adds its needs to the job's problem, once the objects are surveyed. There is no engine yet. */
cgh_status cgh_optimizer_create(cgh_objects *objects, cgh_optimizer **optimizer);
/* Optimises one wavelength, and gives the encoder that wavelength's power. */
cgh_status cgh_optimizer_run(cgh_optimizer *optimizer, cgh_encoder *encoder, int colour);
/* Hands the result of the last run to the encoder's sink. */
cgh_status cgh_optimizer_deliver(cgh_optimizer *optimizer, const cgh_sink *sink);
/* Before the job stops. Accepts NULL. */
void cgh_optimizer_stop(cgh_optimizer *optimizer);
/* Accepts NULL. */
void cgh_optimizer_destroy(cgh_optimizer *optimizer);

#endif
