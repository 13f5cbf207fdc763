/* The shape of an output file, and the table of formats that can hold one. */
#ifndef CGH_LAYOUT_H
#define CGH_LAYOUT_H

#include "base/base.h"
#include "base/sample.h"
#include "os/path.h"

typedef struct cgh_writer cgh_writer;
typedef struct cgh_output cgh_output;
typedef struct cgh_mask_format cgh_mask_format;

/* What only a mask file needs. */
typedef struct cgh_mask_settings {
    int bits;
    int threads; /* that may draw it; at least 1 when it is opened */
    bool is_mirrored;
    int64_t corner[2]; /* a tile's lower left, in pixels from the plate's */
    cgh_text cell;     /* the name of its one cell, of up to 32 characters */
} cgh_mask_settings;

typedef struct cgh_layout {
    const cgh_writer *writer;
    int64_t width, height, pages; /* a format that interleaves colours holds one page */
    int colours;                  /* 1 or 3, for each page */
    cgh_sample sample;
    bool bilevel;     /* 8-bit samples of 0 or 1, stored as bits */
    bool is_picture;  /* for people to look at: marked as sRGB, and worth compressing */
    double pitch[2];  /* metres a pixel */
    const char *text; /* ASCII; may be NULL */
    cgh_mask_settings mask;
} cgh_layout;

/* An output format. Its own file defines it, and the table in layout.c lists it. */
struct cgh_writer {
    const char *name;          /* as in "a PNG" */
    const char *extensions[3]; /* without the dot, ending in NULL; messages give the first */
    bool needs_order;          /* it takes rows from the top down, from one thread at a time */
    bool size_is_known;        /* the layout settles the file's size, so room can be reserved */
    bool interleaves;          /* a pixel's colours lie together; otherwise each is a page */
    bool blue_first;           /* the order of interleaved colours */
    bool has_sidecar;          /* it has no place for the text, which goes into a second file */
    bool holds_complex;        /* it can store complex samples */
    bool holds_bits;           /* it packs a bilevel image eight pixels to a byte */
    int most_bits;             /* of an integer level; 0 if the format sets no limit */
    /* NULL unless it is a mask file, which holds rectangles in place of pixels. */
    const cgh_mask_format *mask;

    /* The rest is called through cgh_check_file_size and output.h. */

    /* Refuses a layout that is too large. It may be NULL. */
    cgh_status (*check_size)(const cgh_layout *layout, cgh_error *error);
    /* Writes what comes before the pixels. */
    cgh_status (*begin)(cgh_output *output, cgh_error *error);
    /* As cgh_output_write, but bilevel rows are already packed. */
    bool (*write)(cgh_output *output, int64_t page, cgh_span span, const char *rows,
                  int64_t stride);
    /* Writes what comes after the pixels. It may be NULL. */
    void (*finish)(cgh_output *output);
    /* Frees the state that `begin` left in the output, if it left any. */
    void (*release)(void *state);
};

/* In any letter case, and without the dot. NULL if no format has it. */
const cgh_writer *cgh_find_writer(const char *extension);
/* By the path's extension. A NULL path gives the default, which holds any hologram. */
cgh_status cgh_hologram_writer_of(const char *path, const cgh_writer **writer, cgh_error *error);
/* The same for any other image, which cannot be a mask file. */
cgh_status cgh_writer_of(const char *path, const cgh_writer **writer, cgh_error *error);
/* NULL unless the path has a mask file's extension. */
const cgh_mask_format *cgh_mask_format_of(const char *path);
/* "tif, png, bmp" and so on for a hologram, with `prefix` before each. */
cgh_error cgh_list_extensions(const char *prefix);

/* A format of one page takes several as files, and "view.png" gives "view-0001.png" for page 0. */
static inline bool cgh_is_numbered(const cgh_layout *layout) {
    return layout->writer->interleaves && layout->pages > 1;
}

os_path cgh_numbered_path(const char *path, int64_t page);

/* Whether the format can store this layout's colours as bits. */
static inline bool cgh_holds_bits(const cgh_layout *layout) {
    return layout->writer->holds_bits && (!layout->writer->interleaves || layout->colours == 1);
}

/* These two refuse what the format cannot hold. Their messages leave out the file's name. */
cgh_status cgh_check_samples(const cgh_layout *layout, int bits, cgh_error *error);
cgh_status cgh_check_file_size(const cgh_layout *layout, cgh_error *error);

static inline int cgh_stored_channels(const cgh_layout *layout) {
    return layout->writer->interleaves ? layout->colours : 1;
}

static inline int64_t cgh_stored_pages(const cgh_layout *layout) {
    return layout->pages * (layout->writer->interleaves ? 1 : layout->colours);
}

static inline int64_t cgh_stored_row_bytes(const cgh_layout *layout) {
    if (layout->bilevel)
        return cgh_divide_up(layout->width, 8);
    return layout->width * cgh_sample_bytes(layout->sample) * cgh_stored_channels(layout);
}

/* Of the pixels alone, uncompressed. For a mask file it is an estimate. */
double cgh_layout_bytes(const cgh_layout *layout);

/* Where `size` pixels from that row and column have their lower left corner in a mask file, in
 * pixels right and up from its origin. */
static inline void cgh_place_in_mask(const cgh_layout *layout, int64_t top, int64_t left,
                                     const int64_t size[2], int64_t corner[2]) {
    corner[CGH_X] = layout->mask.corner[CGH_X] +
                    (layout->mask.is_mirrored ? layout->width - left - size[CGH_X] : left);
    corner[CGH_Y] = layout->mask.corner[CGH_Y] + layout->height - top - size[CGH_Y];
}

#endif
