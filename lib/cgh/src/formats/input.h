/* An input file, and the limits on what one may hold. */
#ifndef CGH_INPUT_H
#define CGH_INPUT_H

#include "base/base.h"
#include "os/file.h"

enum {
    CGH_LONGEST_SIDE = 1 << 28, /* so that a column of the padded grid fits 32 bits */
    CGH_MOST_PIXELS_LOG2 = 44,
    CGH_LARGEST_RECIPE_MIB = 256,
    CGH_MOST_POINTS = 1 << 24,
    CGH_MOST_SPOTS = 100000
};

/* SHA-256, as 64 hexadecimal digits. */
typedef struct cgh_digest {
    char text[65];
} cgh_digest;

/* What an image is read for. This settles which of its axes or channels are meant. */
typedef enum cgh_use {
    CGH_FOR_PICTURE,
    CGH_FOR_DEPTH,
    CGH_FOR_PHASE,
    CGH_FOR_POINTS,
    CGH_FOR_HOLOGRAM
} cgh_use;

/* A rectangle in which an image lies pixel for pixel, with zeros around it. */
typedef struct cgh_frame {
    int64_t size[2];   /* zeros where there is no frame */
    int64_t offset[2]; /* of the image's first pixel */
} cgh_frame;

typedef struct cgh_bytes {
    const uint8_t *data;
    int64_t count;
} cgh_bytes;

/* The name and the path are NULL where the scene names no file. */
typedef struct cgh_file {
    char *name;         /* as the scene spells it */
    char *path;         /* from the working folder */
    bool is_numbered;   /* by the frame */
    cgh_image bound;    /* stands in for the file, if it has pixels */
    cgh_array array;    /* and so does this, if it has data */
    cgh_bytes embedded; /* or these bytes of a PNG or a JPEG, which lie inside another file */
    cgh_use use;
    cgh_frame frame;
    cgh_digest *digest; /* if not NULL, reading the file leaves the hash of those very bytes here */
} cgh_file;

static inline bool cgh_is_in_memory(const cgh_file *file) {
    return file->bound.pixels || file->array.data;
}

/* Opens a regular file, and never waits for a pipe. Messages leave out the file's name. */
cgh_status cgh_input_open(const char *path, FILE **stream, os_facts *facts, cgh_error *error);
/* Refuses a file that has been written to since it had these facts. */
cgh_status cgh_input_check(os_file file, const os_facts *facts, cgh_error *error);
/* Closes it. If reading came to a `status` of CGH_OK, it first checks the file and, unless `digest`
 * is NULL, hashes it. */
cgh_status cgh_input_close(FILE *stream, const os_facts *facts, cgh_digest *digest,
                           cgh_status status, cgh_error *error);

/* What parsing may take, before there is a plan. `memory` is the caller's limit, or 0. */
double cgh_parsing_room(int64_t memory);

/* Checks the size of an image or a hologram. The message says what is expected. */
cgh_status cgh_check_pixels(int64_t width, int64_t height, cgh_error *error);

#endif
