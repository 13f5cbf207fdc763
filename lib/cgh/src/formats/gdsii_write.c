/* GDSII has neither repetition nor compression: each run is a boundary of 64 bytes. */
#include <math.h>
#include <string.h>

#include "mask_file.h"

/* A record's type, and then that of its data. */
enum {
    HEADER = 0x0002,
    BGNLIB = 0x0102,
    LIBNAME = 0x0206,
    UNITS = 0x0305,
    ENDLIB = 0x0400,
    BGNSTR = 0x0502,
    STRNAME = 0x0606,
    ENDSTR = 0x0700,
    BOUNDARY = 0x0800,
    LAYER = 0x0D02,
    DATATYPE = 0x0E02,
    XY = 0x1003,
    ENDEL = 0x1100
};
enum { RELEASE = 600, CORNERS = 5 /* the last is the first again */, BOUNDARY_BYTES = 64 };

/* Big-endian. */
static inline uint8_t *put_integer(uint8_t *to, int64_t value, int bytes) {
    const uint64_t swapped = __builtin_bswap64((uint64_t)value << (64 - 8 * bytes));
    memcpy(to, &swapped, (size_t)bytes);
    return to + bytes;
}

static inline uint8_t *put_record(uint8_t *to, int type, int64_t data_bytes) {
    return put_integer(put_integer(to, data_bytes + 4, 2), type, 2);
}

static inline uint8_t *put_number(uint8_t *to, int type, int number) {
    return put_integer(put_record(to, type, 2), number, 2);
}

/* A zero pads it to an even length. */
static uint8_t *put_name(uint8_t *to, int type, const char *name) {
    const size_t bytes = (strlen(name) + 1) / 2 * 2;
    return (uint8_t *)memcpy(put_record(to, type, (int64_t)bytes), name, bytes) + bytes;
}

/* Two dates. They are fixed, so that one hologram always gives one file. */
static uint8_t *put_dates(uint8_t *to, int type) {
    static const int date[] = {2000, 1, 1, 0, 0, 0};
    to = put_record(to, type, (int64_t)CGH_COUNT(date) * 2 * 2);
    for (int i = 0; i < 2 * CGH_COUNT(date); i++)
        to = put_integer(to, date[i % CGH_COUNT(date)], 2);
    return to;
}

/* A positive number, as a power of 16 with 64 added, and a fraction of 56 bits. */
static uint8_t *put_real(uint8_t *to, double value) {
    const int power = (int)floor(log2(value) / 4) + 1;
    *to = (uint8_t)(64 + power);
    return put_integer(to + 1, (int64_t)ldexp(value, 56 - 4 * power), 7);
}

static uint8_t *open_cell(const char *cell, uint8_t *to) {
    to = put_number(to, HEADER, RELEASE);
    to = put_name(put_dates(to, BGNLIB), LIBNAME, "CGH");
    /* The grid in micrometres, which programs show, and in metres. */
    to = put_real(put_real(put_record(to, UNITS, 16), CGH_MASK_GRID * 1e6), CGH_MASK_GRID);
    return put_name(put_dates(to, BGNSTR), STRNAME, cell);
}

static inline uint8_t *put_point(uint8_t *to, int64_t x, int64_t y) {
    return put_integer(put_integer(to, x, 4), y, 4);
}

static uint8_t *draw(const cgh_runs *given, uint8_t *to) {
    const cgh_runs runs = *given; /* which the compiler then knows that `to` does not change */
    const int64_t bottom = runs.corner[CGH_Y], top = bottom + runs.pitch[CGH_Y];
    for (const uint16_t *run = runs.edges; run < runs.edges + 2 * runs.count; run += 2) {
        const int64_t left = runs.corner[CGH_X] + run[0] * runs.pitch[CGH_X],
                      right = runs.corner[CGH_X] + run[1] * runs.pitch[CGH_X];
        to = put_record(to, BOUNDARY, 0);
        to = put_number(put_number(to, LAYER, runs.layer), DATATYPE, 0);
        to = put_point(put_record(to, XY, (int64_t)CORNERS * 8), left, bottom);
        to = put_point(put_point(to, right, bottom), right, top);
        to = put_point(put_point(to, left, top), left, bottom);
        to = put_record(to, ENDEL, 0);
    }
    return to;
}

static int64_t most_bytes(int64_t pixels) {
    return cgh_divide_up(pixels, 2) * BOUNDARY_BYTES;
}

static const uint8_t ending[] = {0, 4, ENDSTR >> 8, 0, 0, 4, ENDLIB >> 8, 0};

/* In noise, one pixel in four starts a run. */
static const cgh_mask_format gdsii = {.piece_pixels = CGH_LONGEST_STRETCH,
                                      .usual_bytes = BOUNDARY_BYTES / 4.0,
                                      .ending = ending,
                                      .ending_bytes = sizeof ending,
                                      .most_bytes = most_bytes,
                                      .open = open_cell,
                                      .draw = draw};

const cgh_writer cgh_gdsii_writer = CGH_MASK_WRITER("gds", &gdsii);
