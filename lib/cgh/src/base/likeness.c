#include "likeness.h"

#include <stdio.h>

enum { RIM = 16 };
static const double SPARSE_MEAN = 0.01;
/* Keeps a perfect picture's figures finite. */
static const double LEAST_LOSS = 1e-30;

cgh_span cgh_judged_span(cgh_span picture) {
    const int64_t rim = picture.count > (int64_t)3 * RIM ? RIM : 0;
    return (cgh_span){picture.first + rim, picture.count - 2 * rim};
}

double cgh_loss_of(cgh_likeness likeness) {
    if (!(likeness.found > 0 && likeness.wanted > 0))
        return likeness.wanted > 0;
    return fmax(1 - likeness.overlap / likeness.found * likeness.overlap / likeness.wanted, 0);
}

double cgh_snr_of(cgh_likeness likeness) {
    return 10 * log10(1 / fmax(cgh_loss_of(likeness), LEAST_LOSS));
}

double cgh_psnr_of(cgh_likeness likeness, double white) {
    return cgh_snr_of(likeness) + 10 * log10(white * likeness.count / likeness.wanted);
}

cgh_text cgh_likeness_text(cgh_likeness likeness, double white) {
    cgh_text text = {"no figure for a black picture"};
    if (likeness.wanted >= SPARSE_MEAN * white * likeness.count && likeness.wanted > 0)
        snprintf(text.text, sizeof text.text, "PSNR %.2f dB", cgh_psnr_of(likeness, white));
    else if (likeness.wanted > 0)
        snprintf(text.text, sizeof text.text, "SNR %.2f dB (sparse picture)", cgh_snr_of(likeness));
    return text;
}
