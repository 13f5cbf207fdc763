/* A scene, checked and with its defaults filled in. */
#ifndef CGH_SCENE_H
#define CGH_SCENE_H

#include <hifft.h>
#include <jansson.h>

#include "base.h"

enum {
    CGH_FORMAT_VERSION = 1,
    CGH_LONGEST_SIDE = 1 << 28, /* so that a column of the padded grid fits 32 bits */
    CGH_MOST_LAYERS = 4096,
    CGH_MOST_BITS = 16
};

typedef enum cgh_padding { CGH_PAD_AUTO, CGH_PAD_NONE, CGH_PAD_FULL } cgh_padding;
typedef enum cgh_encoding { CGH_PHASE, CGH_COMPLEX } cgh_encoding;
typedef enum cgh_fit { CGH_CONTAIN, CGH_STRETCH, CGH_NATIVE } cgh_fit;
typedef enum cgh_resample { CGH_LINEAR, CGH_NEAREST } cgh_resample;
typedef enum cgh_phase { CGH_RANDOM, CGH_ZERO, CGH_MATCHED } cgh_phase;
typedef enum cgh_values { CGH_SRGB, CGH_INTENSITY, CGH_AMPLITUDE, CGH_BY_IMAGE } cgh_values;

/* The spelling of each choice, in the order of its enum, ending in NULL. */
extern const char *const cgh_precision_names[],
    *const cgh_padding_names[], *const cgh_encoding_names[], *const cgh_fit_names[],
                                                                 *const cgh_resample_names[],
                                                                     *const cgh_phase_names[],
                                                                         *const cgh_values_names[];

typedef struct cgh_layer {
    char *image; /* as the scene spells it */
    char *path;  /* from the working folder */
    double distance, center[2], gain;
    double width; /* 0: as large as fits */
    cgh_fit fit;
    cgh_resample resample;
    cgh_values values;
    cgh_phase phase;
} cgh_layer;

struct cgh_scene {
    char *file;
    char *description; /* may be NULL */
    int64_t size[2], seed;
    double pitch[2], wavelength, angle[2], bandwidth[2];
    hifft_precision precision;
    cgh_padding padding;
    cgh_encoding encoding;
    bool band_limit, bits_given;
    int bits, layer_count;
    cgh_layer *layers;
};

/* The defaults, with no size, pitch, wavelength or layers. NULL when there is no memory. */
cgh_scene *cgh_scene_create(const char *file);

/* `root` has lower-case keys. Messages name `file`, and image paths are relative to it. */
cgh_status cgh_scene_from_json(json_t *root, const char *file, cgh_scene **scene, cgh_error *error);

/* Reads a JSON object from a file, and puts its keys in lower case. */
cgh_status cgh_json_load(const char *path, json_t **root, cgh_error *error);

/* Checks of values that flags can give too. The message says what is expected. */
cgh_status cgh_check_pitch(double metres, cgh_error *error);
cgh_status cgh_check_wavelength(double metres, cgh_error *error);
cgh_status cgh_check_distance(double metres, double wavelength, cgh_error *error);
cgh_status cgh_check_angle(double degrees, double pitch, double wavelength, cgh_error *error);

/* The carrier's frequency in cycles a pixel. */
double cgh_carrier_cycles(double degrees, double pitch, double wavelength);

#endif
