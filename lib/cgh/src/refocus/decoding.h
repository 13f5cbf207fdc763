/* One colour of a hologram, as a plane of light: its encoding and modulator undone. */
#ifndef CGH_DECODING_H
#define CGH_DECODING_H

#include "encode/beam.h"
#include "encode/modulator.h"
#include "hologram.h"
#include "propagate/plane.h"

typedef struct cgh_decoding {
    cgh_opened *hologram;
    int colour, channel;
    bool as_lit;
    bool on_host; /* samples become reals before the engine gets them */
    cgh_coding_args coding;
    double stretch;       /* of the phases */
    const cgh_beam *beam; /* NULL where the light is flat */
    /* Known once it is loaded. */
    cgh_modulator modulator;
    double step; /* between two levels as they are stored; 0 if the samples are not levels */
    double zero, per_level; /* for the real encodings: amplitude = (level - zero) * per_level */
} cgh_decoding;

/* A fine decoding lies on a refined grid, with zeros between the pixels. */
cgh_decoding cgh_decoding_of(cgh_opened *hologram, int colour, bool as_lit, bool is_fine);
/* Multiplies a phase hologram's phases, as another wavelength does. The first call must come before
 * its plane is used. */
void cgh_stretch_phases(cgh_decoding *decoding, double factor);
cgh_plane cgh_decoded_plane(const cgh_decoding *decoding);

/* Reads a subframe's pixels into the hologram, spilling to `scratch` unless that is NULL. Free the
 * decoding whatever the status; it may be freed twice. */
cgh_status cgh_decoding_load(cgh_decoding *decoding, int subframe, const char *scratch, int threads,
                             cgh_caller *caller);
void cgh_decoding_free(cgh_decoding *decoding);

/* The grid for `path`, and the frequencies that the view keeps. */
cgh_geometry cgh_decoding_geometry(const cgh_opened *hologram, const cgh_view *view, int colour,
                                   double path);

#endif
