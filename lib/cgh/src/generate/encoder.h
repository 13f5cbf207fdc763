/* The sinks that measure a field and turn it into a hologram's samples. The engine's workers
 * round it to levels, unless a modulator or error diffusion has to do that on the host. */
#ifndef CGH_ENCODER_H
#define CGH_ENCODER_H

#include "destination.h"
#include "job/schedule.h"
#include "optics/modulator.h"

typedef struct cgh_encoder {
    const cgh_scene *scene;
    cgh_destination *destination;
    cgh_modulator modulators[CGH_RGB];
    int colour;
    double scale[CGH_RGB], power[CGH_RGB];
    double *state; /* each wavelength's in turn, which is all that a resumed run needs */
    int64_t state_bytes;
    double *measures; /* this wavelength's: each row's greatest and total intensity */
    double *errors;   /* and those diffused into this row and the next */
} cgh_encoder;

double cgh_encoder_bytes(const cgh_scene *scene);
/* Reads the modulator's files. Free the encoder whatever the status. */
cgh_status cgh_encoder_begin(cgh_encoder *encoder, const cgh_scene *scene,
                             cgh_destination *destination, cgh_error *error);
void cgh_encoder_free(cgh_encoder *encoder);

void cgh_encoder_choose_colour(cgh_encoder *encoder, int colour);
/* Whether each field has to go through the measuring sink before it can be encoded. */
bool cgh_encoder_measures(const cgh_scene *scene);
cgh_sink cgh_measuring_sink(cgh_encoder *encoder);
/* Finds the colour's scale and power, from the measuring sink if that was needed. */
cgh_status cgh_encoder_settle(cgh_encoder *encoder);
cgh_sink cgh_encoding_sink(cgh_encoder *encoder);

/* Adds what a reconstruction needs to undo the encoding. False when there is no memory. */
bool cgh_encoder_record(const cgh_encoder *encoder, json_t *findings);

#endif
