/* A scene, checked and with its defaults filled in. No file that it names has been opened. */
#ifndef CGH_SCENE_H
#define CGH_SCENE_H

#include <hifft.h>
#include <jansson.h>

#include "base/colour.h"
#include "formats/input.h"
#include "formats/points.h"

enum {
    CGH_FORMAT_VERSION = 1,
    CGH_LARGEST_SCENE_MIB = 16,
    CGH_MOST_LAYERS = 4096,
    CGH_MOST_BITS = 16,
    CGH_MOST_SUBFRAMES = 256,
    CGH_MOST_PATTERNS = 64,
    CGH_MOST_ITERATIONS = 100000,
    CGH_ZERNIKE_TERMS = 120 /* up to the 14th order */
};

typedef enum cgh_padding { CGH_PAD_AUTO, CGH_PAD_NONE, CGH_PAD_FULL } cgh_padding;
typedef enum cgh_encoding {
    CGH_PHASE,
    CGH_COMPLEX,
    CGH_DOUBLE_PHASE,
    CGH_AMPLITUDE_ONLY,
    CGH_BINARY,
    CGH_BINARY_PHASE
} cgh_encoding;
typedef enum cgh_sizing { CGH_CONTAIN, CGH_STRETCH, CGH_NATIVE } cgh_sizing;
typedef enum cgh_resample { CGH_LINEAR, CGH_NEAREST } cgh_resample;
typedef enum cgh_phase { CGH_RANDOM, CGH_ZERO, CGH_MATCHED } cgh_phase;
typedef enum cgh_depth_values { CGH_DEPTH, CGH_INVERTED, CGH_DISPARITY } cgh_depth_values;

/* As scenes spell them, in the order of the enum and ending in NULL. */
extern const char *const cgh_precision_names[];
extern const char *const cgh_padding_names[];
extern const char *const cgh_encoding_names[];
extern const char *const cgh_values_names[];
extern const char *const cgh_unit_names[];

typedef struct cgh_depth {
    cgh_file file;
    double near, far, range[2], invalid;
    bool has_range, has_invalid;
    bool fills_holes; /* a pixel with no depth takes that of the nearest that has one */
    int planes;
    cgh_depth_values values;
} cgh_depth;

/* An image of phases, for a layer or as a modulator's correction. */
typedef struct cgh_phase_image {
    cgh_file file;
    double turn;     /* the stored value that is 2 pi; 0: as the file shows */
    bool has_offset; /* which is in the file's frame */
} cgh_phase_image;

/* An image at one distance or, with a depth map, at many. */
typedef struct cgh_layer {
    cgh_file image;
    cgh_phase_image phase_image;
    cgh_depth depth;
    double distance, center[2], gain;
    double width; /* 0: as large as fits */
    double white; /* 0: as the image shows */
    cgh_sizing sizing;
    cgh_resample resample;
    cgh_values values;
    cgh_phase phase;
    bool has_phase; /* the scene gives it */
} cgh_layer;

/* A mesh or a cloud. Sizes and counts are 0 where the scene leaves them to the file. */
typedef struct cgh_model {
    cgh_file file;
    double distance, center[2], gain;
    double width, depth; /* of its box, once it is turned */
    double degrees[3];
    double lamp[3]; /* towards it, in the model's axes; zeros for the viewer's upper left */
    double ambient, point_size;
    int planes;
    cgh_phase phase;
} cgh_model;

typedef struct cgh_zernike {
    double radius; /* 0 where there are no terms */
    double center[2];
    double radians[CGH_ZERNIKE_TERMS]; /* by ANSI index */
} cgh_zernike;

/* Phases that are added to the hologram. Each of these is 0 where it is not wanted. */
typedef struct cgh_pattern {
    double grating[2], lens, vortex, axicon, center[2];
    cgh_zernike zernike;
} cgh_pattern;

/* The light that falls on the hologram: a Gaussian, an image or, with neither, a flat wave. */
typedef struct cgh_lighting {
    bool present;
    double waist[2], center[2];
    cgh_file image;
} cgh_lighting;

typedef struct cgh_spot {
    double position[3], intensity;
} cgh_spot;

typedef struct cgh_spot_grid {
    int64_t counts[2]; /* zeros where there is no grid */
    double spacing[2], center[2];
} cgh_spot_grid;

/* A target behind a lens or on a screen: spots in one of three forms, or a picture. */
typedef struct cgh_far_target {
    bool present;
    double focal_length, distance; /* one of them is 0 */
    double fill;
    int64_t spot_count;
    cgh_spot *spots;
    cgh_spot_grid grid;
    cgh_file spot_file;
    int spot_unit; /* as a scene's `point_unit` */
    cgh_file image;
    double width, center[2], white; /* as a layer's */
    cgh_values values;
} cgh_far_target;

/* By wavelength. */
typedef struct cgh_slm {
    bool present, conjugate;
    int flips; /* a bit for each axis */
    double phase_range[CGH_RGB];
    cgh_file lut[CGH_RGB];
    cgh_phase_image correction[CGH_RGB];
    cgh_zernike zernike;
} cgh_slm;

typedef enum cgh_method {
    CGH_DIRECT,
    CGH_GERCHBERG_SAXTON,
    CGH_GRADIENT,
    CGH_BINARY_SEARCH,
    CGH_WEIGHTED_GS
} cgh_method;

typedef struct cgh_optimization {
    cgh_method method;
    int iterations, restarts;
    double alpha, tolerance;
    double light; /* 0: the fit chooses */
} cgh_optimization;

/* Factors for the intensities of the scene's one image, or of its spots, which lie in one row. */
typedef struct cgh_gains {
    int64_t size[2];
    int colours;
    double grain[2]; /* the finest detail that the light can show, in the image's pixels */
    float *lasting;  /* the part that holds for other pictures too, and the block that holds both */
    float *values;   /* a sheet for each colour; NULL where all are 1 */
} cgh_gains;

struct cgh_scene {
    char *file;
    char *description; /* may be NULL */
    int64_t size[2], seed;
    double pitch[2], angle[2], bandwidth[2];
    double wavelength[CGH_RGB];
    int colours;         /* 1 or 3 wavelengths */
    double reference[3]; /* z is 0 where there is none */
    double scale;        /* 0: the field's greatest amplitude */
    double iris;         /* 0 where there is none */
    double relief_index; /* of the glass that is etched; 0 where there is no `relief` */
    int subframes;
    bool is_fine; /* its images are placed at half the pitch. No key sets this */
    /* Only an optimiser that lives between calls sets these, and no key does. */
    const cgh_gains *gains;
    hifft_precision precision;
    cgh_padding padding;
    cgh_encoding encoding;
    bool band_limit, occludes, dithers, inverts;
    int bits, bits_given;
    cgh_slm slm;
    cgh_optimization optimize;
    int layer_count; /* `rgbd` is the last */
    cgh_layer *layers;
    cgh_model model;
    cgh_file point_file;
    int point_unit; /* counts from 1 in nm, three spellings of um, mm, cm and m; 0 if not given */
    int64_t point_count;
    cgh_point *points;
    cgh_far_target far;
    cgh_lighting beam;
    int pattern_count;
    cgh_pattern *patterns;
};

/* The defaults, with no size, pitch, wavelength or object. NULL when there is no memory. */
cgh_scene *cgh_scene_create(const char *file);

enum { CGH_NO_FRAME = -1 };

/* `root` has lower-case keys. Messages name `file`, and paths are relative to it. A `frame` takes
 * the place of %d or %04d in the names of files. */
cgh_status cgh_scene_from_json(json_t *root, const char *file, int64_t frame, cgh_scene **scene,
                               cgh_error *error);
/* cgh_scene_load_within, for one frame. */
cgh_status cgh_scene_load_frame(const char *path, const char *const *settings, size_t setting_count,
                                int64_t frame, int64_t memory, cgh_scene **scene, cgh_error *error);

/* Reads a JSON object from a file of up to `most_mib`, and puts its keys in lower case.
 * `memory` is the caller's limit, or 0. */
cgh_status cgh_json_load(const char *path, int most_mib, int64_t memory, json_t **root,
                         cgh_error *error);
/* Refuses text that those limits rule out. */
cgh_status cgh_check_json_size(const char *path, const char *text, int most_mib, int64_t memory,
                               cgh_error *error);

/* Every place where the scene can name a file, in the order of a recipe's `inputs`. */
int cgh_scene_file_count(const cgh_scene *scene);
cgh_file *cgh_scene_file(cgh_scene *scene, int index);

/* "layers.2" or "rgbd". */
cgh_text cgh_layer_key(const cgh_scene *scene, int layer);
/* The distance of one of a depth map's planes, from the nearest. */
double cgh_plane_distance(const cgh_depth *depth, int plane);
/* A layer with no depth map is one plane. */
static inline int cgh_planes_of_layer(const cgh_layer *layer) {
    return layer->depth.planes ? layer->depth.planes : 1;
}

static inline double cgh_distance_of(const cgh_layer *layer, int plane) {
    return layer->depth.planes ? cgh_plane_distance(&layer->depth, plane) : layer->distance;
}

/* The least |distance| that any part of the layer can have. */
double cgh_nearest_distance(const cgh_layer *layer);
/* The least and the greatest distance of the layers and the model: infinite, and the wrong way
 * round, if there are none. */
void cgh_find_distances(const cgh_scene *scene, double *least, double *greatest);
double cgh_shortest_wavelength(const cgh_scene *scene);

static inline cgh_sample cgh_real_of(hifft_precision precision) {
    return precision == HIFFT_DOUBLE ? CGH_FLOAT64 : CGH_FLOAT32;
}

static inline cgh_sample cgh_real_sample(const cgh_scene *scene) {
    return cgh_real_of(scene->precision);
}

static inline cgh_sample cgh_complex_sample(const cgh_scene *scene) {
    return scene->precision == HIFFT_DOUBLE ? CGH_COMPLEX128 : CGH_COMPLEX64;
}

/* A page is one wavelength of one subframe. */
static inline int cgh_page_count(const cgh_scene *scene) {
    return scene->subframes * scene->colours;
}

static inline int64_t cgh_page_of(const cgh_scene *scene, int64_t subframe, int64_t colour) {
    return subframe * scene->colours + colour;
}

/* As the hologram is saved. */
static inline cgh_sample cgh_hologram_sample(const cgh_scene *scene) {
    return scene->encoding == CGH_COMPLEX ? cgh_complex_sample(scene)
           : scene->bits > 8              ? CGH_UINT16
                                          : CGH_UINT8;
}

/* That of `rgbd`, or NULL. */
static inline cgh_depth *cgh_scene_depth(const cgh_scene *scene) {
    cgh_depth *last = scene->layer_count ? &scene->layers[scene->layer_count - 1].depth : NULL;
    return last && last->planes ? last : NULL;
}

static inline bool cgh_has_spots(const cgh_scene *scene) {
    return scene->far.present && !scene->far.image.name;
}

static inline const float *cgh_gain_values(const cgh_scene *scene) {
    return scene->gains ? scene->gains->values : NULL;
}

/* A scene of patterns alone shows nothing but them. */
static inline bool cgh_has_objects(const cgh_scene *scene) {
    return scene->layer_count || scene->model.file.name || scene->point_count ||
           scene->point_file.name || scene->far.present;
}

/* The focal length, or the distance to the screen. */
static inline double cgh_far_length(const cgh_scene *scene) {
    return scene->far.focal_length + scene->far.distance;
}

static inline bool cgh_has_correction(const cgh_scene *scene, int colour) {
    return scene->slm.correction[colour].file.name || scene->slm.zernike.radius > 0;
}

/* The hologram's width or height, in metres. */
static inline double cgh_side_length(const cgh_scene *scene, int axis) {
    return (double)scene->size[axis] * scene->pitch[axis];
}

/* How far right of the hologram's centre a column lies, or how far below it a row. */
static inline double cgh_pixel_place(const cgh_scene *scene, int axis, int64_t index) {
    const int64_t centre = scene->size[axis] / 2;
    return (double)(index - centre) * scene->pitch[axis];
}

/* Encodings that keep the field's real part, and so have a twin image. */
static inline bool cgh_is_real(cgh_encoding encoding) {
    return encoding >= CGH_AMPLITUDE_ONLY;
}

/* Whether each level delays the light by one more equal share of a turn, as a step of glass does.
 */
static inline bool cgh_levels_are_even_delays(const cgh_scene *scene) {
    return !scene->slm.conjugate && !scene->slm.lut->name && *scene->slm.phase_range == 2;
}

static inline bool cgh_uses_scale(const cgh_scene *scene) {
    return scene->encoding == CGH_DOUBLE_PHASE || scene->encoding == CGH_AMPLITUDE_ONLY ||
           (cgh_is_real(scene->encoding) && scene->dithers);
}

/* The metres in a `point_unit`; 0 if none was given. */
double cgh_unit_metres(int unit);

/* Checks of values that flags or files can give too. The message says what is expected. */
cgh_status cgh_check_pitch(double metres, cgh_error *error);
cgh_status cgh_check_wavelength(double metres, cgh_error *error);
cgh_status cgh_check_distance(double metres, double wavelength, cgh_error *error);
cgh_status cgh_check_angle(double degrees, double pitch, double wavelength, cgh_error *error);
cgh_status cgh_check_point(const cgh_point *point, double wavelength, cgh_error *error);
cgh_status cgh_check_reference(const cgh_scene *scene, cgh_error *error);

/* Frequencies in cycles a pixel: of a tilted wave, and of the scene's carrier at its centre. */
double cgh_tilt_cycles(double degrees, double pitch, double wavelength);
double cgh_carrier_cycles(const cgh_scene *scene, int colour, int axis);
/* From the zero order to the nearest of the carriers, as a fraction of the band in x. */
double cgh_least_carrier(const cgh_scene *scene);
/* The greatest magnitude that the reference wave's frequency reaches on the hologram. */
double cgh_steepest_reference(const cgh_scene *scene, int axis);

#endif
