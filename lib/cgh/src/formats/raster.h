/* Images, read as they are stored: upright, with no scaling and no gamma. */
#ifndef CGH_RASTER_H
#define CGH_RASTER_H

#include "base/sample.h"
#include "input.h"
#include "store.h"

#define CGH_PNG_RECIPE_KEY "cgh-recipe"

/* Samples in the caller's memory. The steps are in bytes. */
typedef struct cgh_lent_pixels {
    const char *start;
    int64_t row, column, channel;
    bool on_gpu;
    void *stream;
} cgh_lent_pixels;

typedef struct cgh_raster {
    int64_t width, height;
    int colours; /* 1 or 3 */
    bool has_alpha, premultiplied;
    int page, pages; /* the one that is read, and how many there are; a TIFF's may be more */
    cgh_sample sample;
    int bits;              /* of a number in the file */
    double white;          /* the top of the samples' range: 1 for floats, and mostly 2^bits - 1 */
    bool has_no_white;     /* the samples are floats that hold whole numbers of no known range */
    bool is_two_reals;     /* a hologram's two real channels are taken as one complex one */
    cgh_frame frame;       /* in which the format places the image */
    cgh_span own[2];       /* the columns and rows that come from the file, and not from a frame */
    double unframed_bytes; /* of the pixels before they are framed, if they are */
    os_facts facts;        /* of the file */
    int orientation;       /* of the file, as in TIFF and EXIF */
    double decoder_bytes;  /* what reading takes beside the pixels */
    double quick_bytes;    /* what the quick PNG decoder adds to that; 0 if it does not apply */
    int64_t plain_offset;  /* where rows that need no decoding lie in the file; otherwise 0 */
    bool is_cut_short;     /* the header is whole, and the end of the file is plainly missing */
    bool is_bound;         /* the pixels are the caller's */
    cgh_lent_pixels lent;  /* all zeros unless the caller has them as aligned samples */
    char *text;            /* from the place where we keep a recipe; may be NULL */
    cgh_store pixels;      /* interleaved, in this machine's byte order */
    int64_t stride;        /* of their rows; less than a row's bytes if they are packed as bits */
} cgh_raster;

/* Reads the header. The format is known by the content. Free the raster whatever the status. */
cgh_status cgh_raster_survey(const cgh_file *file, cgh_raster *raster, cgh_error *error);
/* Adds a page's pixels to a surveyed raster, and refuses any that differ from its header. With a
 * `scratch` folder they stay out of memory: in the file itself, or else decoded into one there. */
cgh_status cgh_raster_load(const cgh_file *file, int page, const char *scratch, cgh_raster *raster,
                           cgh_error *error);
void cgh_raster_free(cgh_raster *raster);

/* Returns the row in place if it is in memory, or else in `buffer`. */
const void *cgh_raster_row(cgh_raster *raster, int64_t row, void *buffer);
/* After the rows are used: whether all could be read, from a file that has stayed as it was. */
cgh_status cgh_raster_check(const cgh_raster *raster, cgh_error *error);

/* What the finite colour samples are like, which shows what they can mean. */
typedef struct cgh_sample_range {
    double least, greatest;
    double largest_step; /* between neighbours in a row */
    bool are_whole;
} cgh_sample_range;

cgh_status cgh_raster_range(cgh_raster *raster, cgh_sample_range *range, cgh_error *error);

/* The most memory and scratch space that loading takes, with a scratch folder or without. */
double cgh_raster_memory(const cgh_raster *raster, bool spills);
double cgh_raster_scratch(const cgh_raster *raster);

static inline bool cgh_raster_is_whole(const cgh_raster *raster) {
    return cgh_sample_is_integer(raster->sample) || raster->has_no_white;
}

static inline int cgh_raster_channels(const cgh_raster *raster) {
    return raster->colours + raster->has_alpha;
}

static inline int64_t cgh_raster_row_bytes(const cgh_raster *raster) {
    return raster->width * cgh_raster_channels(raster) * cgh_sample_bytes(raster->sample);
}

static inline double cgh_raster_bytes(const cgh_raster *raster) {
    return (double)cgh_raster_row_bytes(raster) * (double)raster->height;
}

#endif
