/* Layer-based computer-generated holograms.
 *
 * Lengths are in metres and angles in degrees. A call that can fail returns a status and, unless
 * `error` is NULL, says why in it; it never leaves a partial file or harms an earlier one.
 * In structs that begin with `struct_size`, set that to the struct's sizeof; zero then selects
 * each field's default. */
#ifndef CGH_H
#define CGH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cgh_status {
    CGH_OK,
    CGH_INVALID, /* a bad argument, scene or input file */
    CGH_NO_ROOM, /* the job does not fit the memory or the disk */
    CGH_FAILED,
    CGH_CANCELLED
} cgh_status;

typedef struct cgh_error {
    char message[2048];
} cgh_error;

const char *cgh_version(void);

/* Reads a length as scenes write it: "8um", "532 nm", or a bare number of metres. */
cgh_status cgh_parse_length(const char *text, double *metres, cgh_error *error);

/* ---- How a job runs ---- */

typedef enum cgh_device { CGH_AUTO, CGH_CPU, CGH_GPU, CGH_HYBRID } cgh_device;
typedef enum cgh_schedule { CGH_FUSED, CGH_STEPWISE } cgh_schedule;

typedef enum cgh_message_kind {
    CGH_WARNING,
    CGH_NOTE,   /* what the job chose or wrote */
    CGH_ANSWER, /* what was asked for: a dry run's plan, a hologram's recipe */
    CGH_CAPTION /* a few words to show beside the progress, in place of the last */
} cgh_message_kind;

typedef struct cgh_options {
    size_t struct_size;
    cgh_device device;
    cgh_schedule schedule;
    int threads;              /* default: one for each processor */
    int dry_run;              /* nonzero: plan, answer with the plan and write no output */
    int64_t memory;           /* peak resident bytes, less what malloc keeps; default: available */
    int64_t gpu_memory;       /* bytes; default: what is free */
    const char *report_path;  /* where to write times, memory and the plan as JSON */
    const char *cache_folder; /* an existing folder in which to keep FFT plans between runs */
    /* Either may be NULL. They are called one at a time, from any thread. `fraction` runs from
     * 0 to 1; returning nonzero cancels the job. */
    void (*message)(void *context, cgh_message_kind kind, const char *text);
    int (*progress)(void *context, double fraction);
    void *context;
    int64_t tile; /* cgh_render only: write files of this many pixels a side, and a list of them */
} cgh_options;

/* ---- Generating ---- */

typedef struct cgh_scene cgh_scene;

/* Each setting is "KEY=VALUE", with a dotted key, and replaces what the file says. */
cgh_status cgh_scene_load(const char *path, const char *const *settings, size_t setting_count,
                          cgh_scene **scene, cgh_error *error);
/* Accepts NULL. */
void cgh_scene_destroy(cgh_scene *scene);

/* The extension of `output_path` picks the format; a dry run may pass NULL. So may `options`. */
cgh_status cgh_render(const cgh_scene *scene, const char *output_path, const cgh_options *options,
                      cgh_error *error);

/* ---- Refocusing ---- */

typedef struct cgh_view {
    size_t struct_size;
    const double *distances; /* default: those of the scene's layers */
    size_t distance_count;
    int64_t region[4]; /* x, y, width and height in hologram pixels; default: all */
    int64_t max_size;  /* the longer side of a PNG; default 2048 */
    int field;         /* nonzero: the complex field in place of the intensity */
    /* For a file with no recipe. With one, those that are set replace its values. */
    int bits;
    const char *encoding;
    double pitch[2], wavelength;
    const double *angle;     /* the carrier's, in x and y */
    const double *viewpoint; /* the direction of the light to look along, in x and y */
    double aperture;     /* the fraction of the band to keep; default 1, or 1/4 with a viewpoint */
    int as_lit;          /* nonzero: leave in the carrier, the zero order and the twin image */
    const char *compare; /* an image; the answer is the PSNR and SSIM of each view against it */
} cgh_view;

/* `view` and `options` may be NULL. */
cgh_status cgh_reconstruct(const char *hologram_path, const cgh_view *view, const char *output_path,
                           const cgh_options *options, cgh_error *error);
/* Answers with the hologram's recipe as JSON, or with its size if it has none. */
cgh_status cgh_describe(const char *hologram_path, const cgh_options *options, cgh_error *error);

#ifdef __cplusplus
}
#endif
#endif
