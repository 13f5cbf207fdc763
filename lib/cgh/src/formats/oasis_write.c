/* OASIS (SEMI P39), in strict mode. The runs of one width in a row are a single rectangle with a
 * list of gaps, which takes about a byte for each before it is deflated. */
#define ZLIB_CONST
#include <math.h>
#include <string.h>
#include <zlib.h>

#include "mask_file.h"

enum {
    START = 1,
    END = 2,
    CELLNAME = 3,
    PROPNAME = 7,
    CELL = 13,
    RECTANGLE = 20,
    PROPERTY = 28,
    CBLOCK = 34
};
/* What a rectangle's record states. It has the rest from the one before. */
enum { LAYER = 1, DATATYPE = 2, REPETITION = 4, Y = 8, X = 16, HEIGHT = 32, WIDTH = 64 };
enum { GAPS_IN_X_ON_A_GRID = 5 };
/* Runs of this width and more are too few to be worth sorting. */
enum { LONG_RUN = 256 };
enum { MOST_RECORD_BYTES = 33, MOST_GAP_BYTES = 3, MOST_CBLOCK_HEADER_BYTES = 12 };

static inline uint8_t *put_unsigned(uint8_t *to, int64_t value) {
    for (; value > 0x7F; value >>= 7)
        *to++ = (uint8_t)(value | 0x80);
    *to = (uint8_t)value;
    return to + 1;
}

/* The lowest bit is the sign, and no coordinate is negative. */
static uint8_t *put_coordinate(uint8_t *to, int64_t value) {
    return put_unsigned(to, 2 * value);
}

static uint8_t *put_characters(uint8_t *to, const char *text) {
    while (*text)
        *to++ = (uint8_t)*text++;
    return to;
}

static uint8_t *put_string(uint8_t *to, const char *text) {
    return put_characters(put_unsigned(to, (int64_t)strlen(text)), text);
}

/* Where the file's two tables of names start. */
enum { PROPNAME_OFFSET = 22, CELLNAME_OFFSET = 37 };

static uint8_t *open_cell(const char *cell, uint8_t *file) {
    enum { WHOLE_NUMBER = 0, OFFSETS_ARE_AT_THE_END = 1, UNSIGNED_VALUE = 8 };
    enum { STANDARD_BY_NUMBER_WITH_ONE_VALUE = 0x17 };
    uint8_t *to = put_characters(file, "%SEMI-OASIS\r\n");
    *to++ = START;
    to = put_string(to, "1.0");
    *to++ = WHOLE_NUMBER;
    to = put_unsigned(to, llround(1e-6 / CGH_MASK_GRID));
    *to++ = OFFSETS_ARE_AT_THE_END;
    *to++ = PROPNAME;
    to = put_string(to, "S_CELL_OFFSET");
    *to++ = CELLNAME;
    to = put_string(to, cell);
    *to++ = PROPERTY;
    *to++ = STANDARD_BY_NUMBER_WITH_ONE_VALUE;
    *to++ = 0; /* the number of the first name */
    *to++ = UNSIGNED_VALUE;
    to = put_unsigned(to, to + 1 - file); /* which is under 128, and so takes one byte */
    *to++ = CELL;
    *to++ = 0;
    return to;
}

/* A rectangle at each of `count` starts. Only the first of a row states what the row shares. */
static uint8_t *put_rectangles(uint8_t *to, const cgh_runs *runs, bool is_first, int64_t width,
                               const uint16_t *starts, int64_t count) {
    *to++ = RECTANGLE;
    *to++ = (uint8_t)(WIDTH | X | (is_first ? LAYER | DATATYPE | HEIGHT | Y : 0) |
                      (count > 1 ? REPETITION : 0));
    if (is_first)
        to = put_unsigned(put_unsigned(to, runs->layer), 0);
    to = put_unsigned(to, width * runs->pitch[CGH_X]);
    if (is_first)
        to = put_unsigned(to, runs->pitch[CGH_Y]);
    to = put_coordinate(to, runs->corner[CGH_X] + *starts * runs->pitch[CGH_X]);
    if (is_first)
        to = put_coordinate(to, runs->corner[CGH_Y]);
    if (count == 1)
        return to;
    *to++ = GAPS_IN_X_ON_A_GRID;
    to = put_unsigned(put_unsigned(to, count - 2), runs->pitch[CGH_X]);
    for (int64_t i = 1; i < count; i++)
        to = put_unsigned(to, starts[i] - starts[i - 1]);
    return to;
}

static uint8_t *draw(const cgh_runs *runs, uint8_t *start) {
    const uint16_t *first = runs->edges, *end = first + 2 * runs->count;
    uint8_t *to = start;
    /* A counting sort by width. Each count becomes its width's place in `spare`, then its end. */
    int32_t places[LONG_RUN] = {0};
    for (const uint16_t *run = first; run < end; run += 2) {
        const int width = run[1] - run[0];
        if (width < LONG_RUN)
            places[width]++;
        else
            to = put_rectangles(to, runs, to == start, width, run, 1);
    }
    for (int32_t width = 1, total = 0; width < LONG_RUN; width++) {
        total += places[width];
        places[width] = total - places[width];
    }
    for (const uint16_t *run = first; run < end; run += 2)
        if (run[1] - run[0] < LONG_RUN)
            runs->spare[places[run[1] - run[0]]++] = *run;
    for (int width = 1; width < LONG_RUN; width++)
        if (places[width] > places[width - 1])
            to = put_rectangles(to, runs, to == start, width, runs->spare + places[width - 1],
                                places[width] - places[width - 1]);
    return to;
}

/* Runs of n different widths take at least n^2 / 2 pixels. */
static int64_t most_bytes(int64_t pixels) {
    const int64_t records = (int64_t)sqrt(2 * (double)pixels) + pixels / LONG_RUN;
    return records * MOST_RECORD_BYTES + cgh_divide_up(pixels, 2) * MOST_GAP_BYTES;
}

/* Fringes seldom repeat, so looking for matches would cost both time and bytes. What does not
 * shrink stays as it is. */
static uint8_t *deflate_records(const uint8_t *drawn, int64_t bytes, uint8_t *to) {
    enum { RAW_STREAM = -MAX_WBITS, MEMORY_LEVEL = 8, BY_DEFLATE = 0 };
    uint8_t *deflated = to + MOST_CBLOCK_HEADER_BYTES;
    z_stream stream = {.next_in = drawn,
                       .avail_in = (uInt)bytes,
                       .next_out = deflated,
                       .avail_out = (uInt)cgh_max(bytes - MOST_CBLOCK_HEADER_BYTES, 0)};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, RAW_STREAM, MEMORY_LEVEL, Z_HUFFMAN_ONLY) !=
        Z_OK)
        return NULL;
    const bool has_shrunk = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&stream);
    if (!has_shrunk)
        return (uint8_t *)memcpy(to, drawn, (size_t)bytes) + bytes;
    const int64_t kept = stream.next_out - deflated;
    *to++ = CBLOCK;
    *to++ = BY_DEFLATE;
    to = put_unsigned(put_unsigned(to, bytes), kept);
    return (uint8_t *)memmove(to, deflated, (size_t)kept) + kept;
}

/* The standard fixes its length. The zeros that follow are the padding, and "no checksum". */
enum { STRICT_AT = 1, PADDING_BYTES = 240 };
// clang-format off
static const uint8_t ending[256] = {
    END,
    STRICT_AT, CELLNAME_OFFSET, STRICT_AT, 0, STRICT_AT, PROPNAME_OFFSET, /* 0: it has no table */
    STRICT_AT, 0, STRICT_AT, 0, STRICT_AT, 0,
    PADDING_BYTES % 128 | 0x80, PADDING_BYTES / 128};
// clang-format on

static const cgh_mask_format oasis = {.piece_pixels = 256 << 10,
                                      .usual_bytes = 0.2,
                                      .ending = ending,
                                      .ending_bytes = sizeof ending,
                                      .most_bytes = most_bytes,
                                      .open = open_cell,
                                      .draw = draw,
                                      .compress = deflate_records};

const cgh_writer cgh_oasis_writer = CGH_MASK_WRITER("oas", &oasis);
