/* A model as its file has it: triangles or, with none, a cloud of its vertices. */
#ifndef CGH_MESH_H
#define CGH_MESH_H

#include "base/colour.h"
#include "input.h"

enum { CGH_MOST_TRIANGLES = 1 << 24, CGH_MOST_PARTS = 1024 };

typedef struct cgh_vertex {
    float position[3];
    float normal[3];       /* of any length; zeros where it is not known */
    float colour[CGH_RGB]; /* linear, and times its material's */
    float place[2];        /* on the texture: right and down, from 0 to 1 */
} cgh_vertex;

typedef struct cgh_triangle {
    uint32_t corners[3]; /* anticlockwise, from its front */
    int32_t material;
    uint8_t sharp_corners; /* a bit for each that takes the face's normal, and not its vertex's */
} cgh_triangle;

typedef enum cgh_wrap { CGH_REPEAT, CGH_CLAMP, CGH_MIRROR } cgh_wrap;

typedef struct cgh_material {
    int texture; /* among the mesh's, or -1 */
    cgh_wrap wrap[2];
    float cutoff; /* where the texture has less alpha than this, there is a hole */
} cgh_material;

/* A file that a model names, or a texture that lies inside it. It owns its texts and bytes. */
typedef struct cgh_part {
    cgh_file file;
    cgh_digest digest;
} cgh_part;

typedef struct cgh_mesh {
    cgh_vertex *vertices;
    cgh_triangle *triangles;
    cgh_material *materials;
    int64_t vertex_count, triangle_count;
    int material_count;
    /* The files come from the start, and the embedded textures from the end. */
    cgh_part *parts[CGH_MOST_PARTS];
    int file_count, embedded_count;
    const cgh_file *textures[CGH_MOST_PARTS]; /* none has been read */
    int texture_count;
    cgh_error doubt; /* of what was left out; mostly empty */
} cgh_mesh;

/* Reads OBJ, STL, glTF, GLB, or PLY with faces, within `memory`. It leaves the mesh empty if the
 * file is for cgh_read_points. Messages name the file. Free the mesh whatever the status. */
cgh_status cgh_read_mesh(const cgh_file *file, double memory, cgh_mesh *mesh, cgh_error *error);
void cgh_mesh_free(cgh_mesh *mesh);

static inline double cgh_mesh_bytes(double vertices, double triangles) {
    return vertices * sizeof(cgh_vertex) + triangles * sizeof(cgh_triangle);
}

#endif
