/* One colour of a hologram, as a source to propagate: its encoding and modulator undone. */
#ifndef CGH_DECODING_H
#define CGH_DECODING_H

#include "hologram.h"
#include "job/schedule.h"
#include "optics/modulator.h"

typedef struct cgh_decoding {
    cgh_hologram *hologram;
    cgh_modulator modulator;
    cgh_coding_args coding;
    int channel;
    bool on_host;           /* samples become reals before the engine gets them */
    double zero, per_level; /* for the real encodings: amplitude = (level - zero) * per_level */
    cgh_span rows;
} cgh_decoding;

/* Reads the colour's pixels into the hologram. Free the decoding whatever the status. */
cgh_status cgh_decoding_load(cgh_decoding *decoding, cgh_hologram *hologram, int colour,
                             bool as_lit, const cgh_job *job);
void cgh_decoding_free(cgh_decoding *decoding);

/* The grid for `path`, and the part of the band that the view keeps. */
cgh_geometry cgh_decoding_geometry(const cgh_hologram *hologram, const cgh_view *view, int colour,
                                   double path);

/* On its way back to a layer at `distance`. */
cgh_source cgh_decoded_source(const cgh_decoding *decoding, double distance);

#endif
