/* From a row of levels to the runs of one bit. */
#include <string.h>

#include "mask_file.h"

/* One bit of each of 64 samples, with the first sample's lowest. */
static inline uint64_t gather_bits(const char *samples, bool is_wide, int bit) {
    /* The product moves the lowest bit of each sample to the top of the word, in order. */
    const uint64_t lowest = is_wide ? UINT64_C(0x0001000100010001) : UINT64_C(0x0101010101010101),
                   factor = is_wide ? UINT64_C(0x1000200040008000) : UINT64_C(0x0102040810204080);
    const int in_word = is_wide ? 4 : 8;
    uint64_t bits = 0;
    for (int first = 0; first < 64; first += in_word, samples += sizeof bits) {
        uint64_t word;
        memcpy(&word, samples, sizeof word);
        bits |= (word >> bit & lowest) * factor >> (64 - in_word) << first;
    }
    return bits;
}

void cgh_find_runs(const char *samples, cgh_sample sample, int64_t pixels, int bit,
                   cgh_runs *runs) {
    uint16_t *edge = runs->edges;
    uint64_t before = 0;
    for (int64_t first = 0; first < pixels; first += 64) {
        uint64_t bits = sample == CGH_UINT16 ? gather_bits(samples + 2 * first, true, bit)
                                             : gather_bits(samples + first, false, bit);
        if (pixels - first < 64)
            bits &= (UINT64_C(1) << (pixels - first)) - 1;
        for (uint64_t changes = bits ^ (bits << 1 | before); changes; changes &= changes - 1)
            *edge++ = (uint16_t)(first + __builtin_ctzll(changes));
        before = bits >> 63;
    }
    if (before)
        *edge++ = (uint16_t)pixels;
    runs->count = (edge - runs->edges) / 2;
}

void cgh_mirror_runs(cgh_runs *runs, int64_t pixels) {
    for (int64_t left = 0, right = 2 * runs->count - 1; left < right; left++, right--) {
        const uint16_t edge = runs->edges[left];
        runs->edges[left] = (uint16_t)(pixels - runs->edges[right]);
        runs->edges[right] = (uint16_t)(pixels - edge);
    }
}
