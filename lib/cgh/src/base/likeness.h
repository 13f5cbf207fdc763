/* How like a picture is to the one wanted, by their amplitudes at the best scale. Optimisers and
 * comparisons both measure it here, on samples half a pitch apart. */
#ifndef CGH_LIKENESS_H
#define CGH_LIKENESS_H

#include <math.h>

#include "base.h"

/* Sums over the samples that are judged. */
typedef struct cgh_likeness {
    double count, found, wanted; /* the last two are intensities */
    double overlap;              /* the product of the amplitudes */
} cgh_likeness;

/* Of one sample, from its intensities. */
static inline cgh_likeness cgh_likeness_of(double found, double wanted) {
    return (cgh_likeness){1, found, wanted, sqrt(found * wanted)};
}

static inline void cgh_likeness_add(cgh_likeness *sum, cgh_likeness more) {
    *sum = (cgh_likeness){sum->count + more.count, sum->found + more.found,
                          sum->wanted + more.wanted, sum->overlap + more.overlap};
}

/* A picture's samples along one axis, less a rim where its edge diffracts. */
cgh_span cgh_judged_span(cgh_span picture);

/* The squared error over the sum of the intensities wanted. */
double cgh_loss_of(cgh_likeness likeness);
/* Both are in decibels, of the squared error against the intensity of white, or against that
 * wanted. */
double cgh_psnr_of(cgh_likeness likeness, double white);
double cgh_snr_of(cgh_likeness likeness);
/* "PSNR 42.10 dB"; or the SNR, where the picture is so dark that its PSNR would flatter. */
cgh_text cgh_likeness_text(cgh_likeness likeness, double white);

#endif
