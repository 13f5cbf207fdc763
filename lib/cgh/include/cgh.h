/* Layer-based computer-generated holograms.
 *
 * Lengths are in metres and angles in degrees. A call that can fail returns a status and, unless
 * `error` is NULL, says why in it; no partial file takes an output's name, and no earlier one is
 * harmed. NULL in place of anything that a call needs is CGH_INVALID. In structs that begin with
 * `struct_size`, set that to the struct's sizeof; zero then selects each field's default. */
#ifndef CGH_H
#define CGH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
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
    CGH_NOTE,    /* what the job chose or wrote */
    CGH_ANSWER,  /* what was asked for: a dry run's plan, a hologram's recipe */
    CGH_ERROR,   /* why one scene of a batch failed */
    CGH_CAPTION, /* a few words to show beside the progress, in place of the last */
    CGH_REPORT   /* the report as JSON, if the options ask for it */
} cgh_message_kind;

/* Keeps the GPU, FFT plans and buffers from one job to the next. Jobs that share one take turns. */
typedef struct cgh_workspace cgh_workspace;

cgh_status cgh_workspace_create(cgh_workspace **workspace, cgh_error *error);
/* Accepts NULL. */
void cgh_workspace_destroy(cgh_workspace *workspace);

/* A job that is larger than memory can keep its progress beside its
 * output. It then leaves those files behind unless it succeeds. */
typedef enum cgh_resume {
    CGH_NO_RESUME,
    CGH_RESUMABLE, /* start from the beginning, and keep progress */
    CGH_RESUME     /* go on from the progress that was kept, if there is any */
} cgh_resume;

struct hifft_ranks;

typedef struct cgh_options {
    size_t struct_size;
    cgh_device device;
    cgh_schedule schedule;
    int threads;              /* default: one for each processor */
    int dry_run;              /* nonzero: plan, answer with the plan and write no output */
    int64_t memory;           /* peak resident bytes, less what malloc keeps; default: available */
    int64_t gpu_memory;       /* bytes; default: what is free */
    const char *report_path;  /* where to write times, memory and the plan as JSON */
    const char *cache_folder; /* an existing folder in which to keep FFT plans and kernels */
    /* Either may be NULL. They are called one at a time, from any thread. `fraction` runs from
     * 0 to 1; returning nonzero cancels the job. */
    void (*message)(void *context, cgh_message_kind kind, const char *text);
    int (*progress)(void *context, double fraction);
    void *context;
    int64_t tile; /* cgh_render only: write files of this many pixels a side, and a list of them */
    cgh_workspace *workspace; /* default: one for this call alone */
    /* Folders, ending in NULL, for what does not fit in memory; default: the output's. */
    const char *const *scratch;
    cgh_resume resume; /* for rendering to files. Ranks keep no progress */
    /* cgh_render only, and with no workspace: from hifft_ranks_join. Every rank makes the call and
     * gets the same status and error. Only rank 0 sends messages. Limits are for each rank. */
    struct hifft_ranks *ranks;
    /* For messages: pairs of a member's name in cgh_options, cgh_view or cgh_batch and what the
     * program calls it, ending in NULL, as in {"threads", "--threads", NULL}. By default a message
     * gives the member's own name in backticks. */
    const char *const *option_names;
    int sends_report; /* nonzero: the report is also a message, once the work is done */
    /* Above 0: `progress` is called only on the caller's own thread, and only after this many
     * seconds have passed since the start or its last call. Batches take none. */
    double progress_interval;
    int mirror; /* nonzero: flip x in a mask file, .oas or .gds. Other outputs refuse it */
} cgh_options;

/* ---- Generating ---- */

typedef struct cgh_scene cgh_scene;

/* Each setting is "KEY=VALUE", with a dotted key, and replaces what the file says. */
cgh_status cgh_scene_load(const char *path, const char *const *settings, size_t setting_count,
                          cgh_scene **scene, cgh_error *error);
/* The same, but a file that would take more than `memory` to read is CGH_NO_ROOM. 0 is no limit. */
cgh_status cgh_scene_load_within(const char *path, const char *const *settings,
                                 size_t setting_count, int64_t memory, cgh_scene **scene,
                                 cgh_error *error);
/* A scene from JSON text, whose paths start from the working folder. */
cgh_status cgh_scene_parse(const char *json, cgh_scene **scene, cgh_error *error);
/* Accepts NULL. */
void cgh_scene_destroy(cgh_scene *scene);

/* The extension of `output_path` picks the format; a dry run may pass NULL. So may `options`. */
cgh_status cgh_render(const cgh_scene *scene, const char *output_path, const cgh_options *options,
                      cgh_error *error);

/* ---- Images in memory ---- */

typedef enum cgh_sample {
    CGH_UINT8,
    CGH_UINT16,
    CGH_UINT32,
    CGH_FLOAT32,
    CGH_FLOAT64,
    CGH_COMPLEX64, /* in one channel */
    CGH_COMPLEX128
} cgh_sample;

typedef struct cgh_image {
    size_t struct_size;
    const void *pixels;
    int64_t width, height;
    int channels; /* interleaved: 1 grey (the default), 2 with alpha, 3 RGB, 4 RGBA */
    cgh_sample sample;
    int64_t row_bytes; /* from one row to the next; default: no gap */
} cgh_image;

/* Uses the image wherever the scene names the image file `name`. Its pixels are read by each
 * rendering, and not before. */
cgh_status cgh_scene_bind(cgh_scene *scene, const char *name, const cgh_image *image,
                          cgh_error *error);

/* Of the hologram in memory: each subframe's wavelengths in turn, with no gaps, as in a .npy.
 * Levels are uint8_t, or uint16_t above 8 bits; a complex field is two floats or doubles a pixel.
 */
int64_t cgh_scene_bytes(const cgh_scene *scene);
/* Answers with the recipe, less its `inputs`. After a failure the buffer's contents are undefined.
 */
cgh_status cgh_render_to_memory(const cgh_scene *scene, void *buffer, int64_t buffer_bytes,
                                const cgh_options *options, cgh_error *error);

/* ---- Batches ---- */

typedef struct cgh_batch {
    size_t struct_size;
    const char *const *inputs;        /* scene files and folders of them, ending in NULL */
    const char *const *settings;      /* for every scene, ending in NULL */
    const char *folder;               /* for the holograms; it is made if it is missing */
    const char *format;               /* "tif", the default, "png", "bmp", "npy", "oas" or "gds" */
    int64_t first_frame, frame_count; /* numbers for the %04d in file names; default: none */
    int shard, shard_count;           /* render only that share, counted from 0 */
    int skip_existing;                /* nonzero: keep an output whose recipe matches */
} cgh_batch;

/* Checks every scene, and then renders the good ones. Each bad one is a CGH_ERROR message. The
 * status is CGH_INVALID if all that failed were invalid, and `error` holds the summary. */
cgh_status cgh_render_batch(const cgh_batch *batch, const cgh_options *options, cgh_error *error);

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
    double iris;    /* a round filter's diameter, as a fraction of the band in x. It replaces the
                       recipe's; below 0 is none */
    int oversample; /* 2: samples at half the pitch, of which 2j is pixel j. By default a picture
                       averages those; 1 stops that */
    /* Above 0: show the focal plane of a lens, for any hologram. Distances are then from its focus,
     * as they are for a hologram whose recipe has a far field. */
    double focal_length;
    int far_field; /* nonzero: refuse a hologram that has no far field, and no focal length above */
    /* Shows the lit plate as eyes see it. Each is three numbers: x, y and its distance in front.
     * The views are each eye's distances in turn; default: one, midway between the scene's. */
    const double *eyes;
    size_t eye_count;
    double pupil;    /* its diameter; default 4 mm */
    double spectrum; /* an LED's full width at half maximum; default: a laser */
} cgh_view;

/* `view` and `options` may be NULL. */
cgh_status cgh_reconstruct(const char *hologram_path, const cgh_view *view, const char *output_path,
                           const cgh_options *options, cgh_error *error);
/* Answers with the hologram's recipe as JSON, or with its size if it has none. */
cgh_status cgh_describe(const char *hologram_path, const cgh_options *options, cgh_error *error);

/* ---- Arrays ---- */

enum { CGH_MOST_AXES = 8 };

/* Numbers in memory. An array means what a .npy file of it would mean.
 *
 * A call fills in an array that takes its result. If `data` is NULL, the call makes room and sets
 * every member, and the caller gives the array to cgh_array_free. Otherwise the array must have the
 * result's dtype and shape, in C order with no gaps, and must not overlap the call's inputs. After
 * a dry run, its numbers are undefined. */
typedef struct cgh_array {
    size_t struct_size;
    void *data;
    char dtype[8]; /* as NumPy's dtype.str writes it: "|u1", "<f4", "<c8" and so on */
    int axes;
    int64_t shape[CGH_MOST_AXES];
    int64_t strides[CGH_MOST_AXES]; /* bytes, of any sign; all zeros: C order with no gaps */
    /* Nonzero if `data` is a GPU's memory. A call then uses it after the work that is queued on
     * `stream`, a cudaStream_t, and before any that is queued there once it has returned. */
    int on_gpu;
    void *stream;
    /* For a result with no `data`: the call sets the dtype and the shape, and has this set `data`
     * to room of the caller's own, or leave it NULL. A result on a GPU needs one or the other. */
    void (*allocate)(struct cgh_array *array);
} cgh_array;

/* For an array whose room a call has made. Accepts NULL, and sets `data` to NULL. */
void cgh_array_free(cgh_array *array);

/* Uses the array wherever the scene names the file `name`: as an image, as points or spots, or as a
 * lookup table. Its numbers are read by each rendering, and not before. */
cgh_status cgh_scene_bind_array(cgh_scene *scene, const char *name, const cgh_array *array,
                                cgh_error *error);
/* The shape is (subframes, wavelengths, height, width), less either of the first two that is 1.
 * Answers with the recipe, whose `inputs` are empty. */
cgh_status cgh_render_array(const cgh_scene *scene, cgh_array *levels, const cgh_options *options,
                            cgh_error *error);

/* A hologram in a file or, with no path, in memory. */
typedef struct cgh_hologram {
    size_t struct_size;
    const char *path;
    const cgh_array *levels;
    const char *recipe; /* for the levels, as JSON; NULL for another program's hologram */
} cgh_hologram;

/* Gives the levels in the shape of cgh_render_array, and answers with any recipe, whole. */
cgh_status cgh_hologram_read(const cgh_hologram *hologram, cgh_array *levels,
                             const cgh_options *options, cgh_error *error);
/* Writes a hologram that has a recipe, as cgh_render would have. It passes through memory. */
cgh_status cgh_hologram_save(const cgh_hologram *hologram, const char *output_path,
                             const cgh_options *options, cgh_error *error);
/* As cgh_reconstruct, to a file or else to `views`; the other is NULL. Their shape is (distances,
 * wavelengths, height, width), less the second if it is 1. With `views` it answers with JSON that
 * gives their distances, region and pitch. */
cgh_status cgh_hologram_refocus(const cgh_hologram *hologram, const cgh_view *view,
                                const char *output_path, cgh_array *views,
                                const cgh_options *options, cgh_error *error);

typedef struct cgh_free_space {
    size_t struct_size;
    double distance; /* along the light's way, as from a layer to the hologram */
    double pitch[2]; /* default in y: that in x */
    double wavelength;
    const char *padding; /* as in a scene: "auto", the default, "none" or "full" */
    int no_band_limit;   /* nonzero: as a scene's "band_limit": false */
} cgh_free_space;

/* Carries complex fields of the shape (..., height, width) by the angular spectrum, in their own
 * precision. The same call with the opposite distance is its adjoint. */
cgh_status cgh_propagate(const cgh_array *fields, const cgh_free_space *space, cgh_array *result,
                         const cgh_options *options, cgh_error *error);

/* ---- An optimiser that lives between calls ---- */

/* One thread at a time may use it. A call that fails or is cancelled leaves it as it was. */
typedef struct cgh_optimizer cgh_optimizer;

/* The scene has an `optimize` of any method but the binary search. It must stay until it is
 * replaced, or the optimiser is destroyed. */
cgh_status cgh_optimizer_create(const cgh_scene *scene, cgh_optimizer **optimizer,
                                cgh_error *error);
/* As cgh_render_array, but it goes on from the last run's solution if there is one. With
 * `iterations` of 0 it takes the scene's. */
cgh_status cgh_optimizer_run(cgh_optimizer *optimizer, int iterations, cgh_array *levels,
                             const cgh_options *options, cgh_error *error);
/* Replaces the scene. If it has other optics or another number of spots, the next run starts afresh
 * and says so. */
cgh_status cgh_optimizer_update(cgh_optimizer *optimizer, const cgh_scene *scene, cgh_error *error);
/* Takes the intensities, in any unit, that the last run's hologram gave on the bench. They have the
 * shape (spots) or that of the scene's one image, (height, width), with a last axis of 3 for three
 * wavelengths. NaN is a value that was not measured. Later runs make up for `strength`, above 0
 * and up to 1, of the misses. A second measurement of one hologram replaces the first, and NULL
 * withdraws it. */
cgh_status cgh_optimizer_feed_back(cgh_optimizer *optimizer, const cgh_array *measured,
                                   double strength, cgh_error *error);
/* Accepts NULL. */
void cgh_optimizer_destroy(cgh_optimizer *optimizer);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
