/* Warnings about scenes that compute correctly and disappoint at the bench. */
#ifndef CGH_ADVICE_H
#define CGH_ADVICE_H

#include "base/caller.h"
#include "layer.h"
#include "propagate/far_geometry.h"

#define CGH_DEGREE (M_PI / 180)

/* The viewer whom defaults and warnings have in mind, in metres. An eye resolves a minute of arc.
 */
#define CGH_EYE_DISTANCE 0.3
#define CGH_EYE_PUPIL 4e-3
#define CGH_EYE_DETAIL (CGH_EYE_DISTANCE * CGH_DEGREE / 60)

typedef struct cgh_adviser {
    const cgh_scene *scene;
    cgh_caller *caller;
} cgh_adviser;

OS_PRINTF(3, 4) void cgh_warn(const cgh_adviser *adviser, const char *key, const char *format, ...);

void cgh_advise_on_scene(const cgh_adviser *adviser);
void cgh_advise_on_layer(const cgh_adviser *adviser, const cgh_layer_image *image, int index);

void cgh_advise_on_points(const cgh_adviser *adviser, const cgh_point *points, int64_t count);

/* The slope of the steepest ray that a fraction of the band holds. It may be infinite. */
double cgh_steepest_slope(const cgh_scene *scene, int axis, double bandwidth);

/* ---- In object_advice.c ---- */

/* The box that a layer, `rgbd` or a model fills. */
typedef struct cgh_object {
    cgh_text key;
    const char *name;
    double edges[2][2]; /* on each axis, from the hologram's centre, and cut to the hologram */
    double near, far;
    bool is_cut, is_diffuse;
} cgh_object;

/* The objects are parts of one, so each kind of warning comes once, for the worst of them. */
void cgh_advise_on_objects(const cgh_adviser *adviser, const cgh_object *objects, int count);
/* Gives a warning about one layer that holds for `others` too. */
void cgh_warn_once(const cgh_adviser *adviser, const char *key, const char *text, int others);

/* ---- In far_advice.c. Those with a status also refuse what the pitch cannot reach. ---- */

void cgh_advise_on_patterns(const cgh_adviser *adviser);
cgh_status cgh_advise_on_spots(const cgh_adviser *adviser, const cgh_points *spots);
cgh_status cgh_advise_on_far_picture(const cgh_adviser *adviser, const cgh_bounds *bounds);

#endif
