/* A model, turned and scaled to its place behind the hologram, with the grid of its slices. */
#ifndef CGH_SOLID_H
#define CGH_SOLID_H

#include "advice.h"
#include "formats/mesh.h"

/* Linear light and then alpha, averaged until a texel is about as large as a sample. */
typedef struct cgh_texture {
    cgh_raster header;
    int64_t shrinkage, size[2];
    float (*texels)[CGH_RGB + 1];
} cgh_texture;

/* A plane holds the surface that lies within half a gap of it. */
typedef struct cgh_solid_plane {
    cgh_span samples[2]; /* that its slice may cover, with a clear rim; empty if it has none */
    cgh_span rows;       /* of the hologram, from a multiple of CGH_DRAW_ROWS */
} cgh_solid_plane;

typedef struct cgh_solid {
    const cgh_scene *scene;
    const cgh_model *model; /* with its defaults filled in */
    /* In metres from the centre of its box: x right, y up and z towards the viewer. */
    cgh_mesh mesh;
    double size[3]; /* of that box */
    /* The grid, whose axes count columns, rows, and planes from the nearest. */
    double scale[3], offset[3];
    double spacing; /* of its samples, in metres */
    cgh_placement placement[2];
    int32_t reach[2]; /* the samples by which a slice is widened, so that no ray slips past it */
    double radius;    /* of a cloud's points, in samples */
    cgh_solid_plane *planes;
    uint16_t (*piece_planes)[2]; /* the first and last plane of each triangle or point */
    /* The light. */
    double lamp[3];
    double steepest_sine; /* at which it can be seen */
    cgh_texture *textures;
} cgh_solid;

/* Reads the scene's model, but not its textures' pixels, and fills in its defaults. Free the solid
 * whatever the status. */
cgh_status cgh_solid_survey(cgh_solid *solid, cgh_scene *scene, cgh_caller *caller);
void cgh_solid_free(cgh_solid *solid);

double cgh_solid_distance(const cgh_solid *solid, int plane);
/* The hologram's pixels that lie between the first and last of those samples. */
cgh_span cgh_solid_pixels(const cgh_solid *solid, int axis, cgh_span samples);

/* A piece is a triangle or, in a cloud, a point. */
static inline int64_t cgh_piece_count(const cgh_solid *solid) {
    return solid->mesh.triangle_count ? solid->mesh.triangle_count : solid->mesh.vertex_count;
}

static inline double cgh_on_grid(const cgh_solid *solid, const cgh_vertex *vertex, int axis) {
    return (double)vertex->position[axis] * solid->scale[axis] + solid->offset[axis];
}

/* ---- In cloud.c ---- */

/* Reads the model's file as points, into an empty mesh. */
cgh_status cgh_read_cloud(const cgh_scene *scene, cgh_caller *caller, cgh_mesh *mesh);
/* The diameter at which the points close the surface that they lie on. */
cgh_status cgh_closing_size(const cgh_mesh *cloud, double *size, cgh_error *error);
/* Gives each point that has no normal that of the plane through its neighbours. */
cgh_status cgh_estimate_normals(cgh_solid *solid, cgh_error *error);

/* ---- In smoothing.c ---- */

/* Gives each vertex that has no normal that of the faces round it, and marks the sharp corners. */
cgh_status cgh_smooth_normals(cgh_mesh *mesh, cgh_error *error);
void cgh_face_normal(const cgh_mesh *mesh, const cgh_triangle *triangle, float normal[3]);

static inline bool cgh_lacks_normal(const cgh_vertex *vertex) {
    return vertex->normal[0] == 0 && vertex->normal[1] == 0 && vertex->normal[2] == 0;
}

/* ---- In shading.c ---- */

/* Reads the textures' headers, and chooses their sizes. */
cgh_status cgh_survey_textures(cgh_solid *solid, cgh_error *error);
cgh_status cgh_load_texture(cgh_solid *solid, int index, int threads, cgh_error *error);
/* The amplitude for each wavelength at a place on the surface. False where it has a hole.
 * `material` is NULL for a point. */
bool cgh_shade(const cgh_solid *solid, const cgh_material *material, const cgh_vertex *surface,
               double amplitudes[CGH_RGB]);

#endif
