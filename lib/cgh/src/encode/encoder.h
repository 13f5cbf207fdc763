/* The sinks that measure a field and turn it into a hologram's samples. The engine's workers
 * round it to levels, unless a modulator or error diffusion has to do that on the host. */
#ifndef CGH_ENCODER_H
#define CGH_ENCODER_H

#include "beam.h"
#include "modulator.h"
#include "program/problem.h"
#include "propagate/plane.h"

/* Where the encoded rows go. `write` is false on failure. */
typedef struct cgh_outlet {
    bool (*write)(void *context, int64_t page, cgh_span span, void *rows, int64_t stride);
    void *context;
    bool needs_order;
} cgh_outlet;

typedef struct cgh_encoder {
    const cgh_scene *scene;
    cgh_outlet outlet;
    const cgh_array *levels_on_gpu; /* unless NULL, the GPU writes there in place of the outlet */
    cgh_carrier carriers[CGH_RGB];
    cgh_modulator modulators[CGH_RGB];
    cgh_beam beam; /* loaded only if there is one, or for a far field */
    double scale[CGH_RGB], power[CGH_RGB];
    double *state; /* each page's in turn, which is all that a resumed run needs */
    int64_t state_bytes;

    /* The page that is being encoded, and its share of the state. */
    int64_t page;
    int colour;
    hifft_gpu_rows gpu_rows;
    double *measures; /* each row's greatest and total intensity */
    double *errors;   /* those diffused into this row and the next */
} cgh_encoder;

void cgh_encoder_describe(cgh_encoder *encoder, const cgh_scene *scene, cgh_needs *needs);
/* Reads the modulator's files and the beam's. Free the encoder whatever the status. */
cgh_status cgh_encoder_load(cgh_encoder *encoder, cgh_caller *caller);
void cgh_encoder_free(cgh_encoder *encoder);

static inline bool cgh_rounds_on_host(const cgh_scene *scene) {
    return scene->slm.present || scene->dithers;
}

/* Whether each field has to go through the measuring sink before it can be encoded. */
bool cgh_encoder_measures(const cgh_scene *scene);
cgh_sink cgh_measuring_sink(cgh_encoder *encoder);
cgh_sink cgh_encoding_sink(cgh_encoder *encoder, int colour);

/* Calls for a program. The first comes before either sink, and its index is the page. The
 * second finds a wavelength's scale and power, once all its subframes are measured. */
cgh_call_fn cgh_encoder_choose_page, cgh_encoder_settle;

/* Adds what a reconstruction needs to undo the encoding. False when there is no memory. */
bool cgh_encoder_record(const cgh_encoder *encoder, json_t *findings);

#endif
