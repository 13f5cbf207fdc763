/* Normals for a mesh whose file has none. assimp's own are wrong where faces share their vertices.
 */
#include <stdlib.h>

#include "base/vector.h"
#include "os/text.h"
#include "solid.h"

/* A face keeps its own normal where its vertex's leans away by more than 25 degrees. */
static const double CREASE_COSINE = 0.906;

void cgh_face_normal(const cgh_mesh *mesh, const cgh_triangle *triangle, float normal[3]) {
    const uint32_t *corners = triangle->corners;
    double span[3];
    cgh_span_normal(mesh->vertices[corners[0]].position, mesh->vertices[corners[1]].position,
                    mesh->vertices[corners[2]].position, span);
    cgh_store_direction(span, normal);
}

static int by_position(const void *left, const void *right, void *vertices) {
    const float *a = ((const cgh_vertex *)vertices)[*(const uint32_t *)left].position,
                *b = ((const cgh_vertex *)vertices)[*(const uint32_t *)right].position;
    const int axis = a[0] != b[0] ? 0 : a[1] != b[1] ? 1 : 2;
    return (a[axis] > b[axis]) - (a[axis] < b[axis]);
}

/* Files repeat a vertex along a texture's seam, or for every face. Each that lacks a normal gets
 * one `leader` for all at its place. The others get UINT32_MAX. */
static void find_leaders(const cgh_mesh *mesh, uint32_t *order, uint32_t *leaders) {
    size_t count = 0;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        leaders[i] = UINT32_MAX;
        if (cgh_lacks_normal(&mesh->vertices[i]))
            order[count++] = i;
    }
    os_qsort_r(order, count, sizeof *order, by_position, mesh->vertices);
    for (size_t i = 0; i < count; i++)
        leaders[order[i]] = i > 0 && by_position(&order[i - 1], &order[i], mesh->vertices) == 0
                                ? leaders[order[i - 1]]
                                : order[i];
}

static double angle_at(const cgh_mesh *mesh, const cgh_triangle *triangle, int corner) {
    double sides[2][3], across[3];
    for (int i = 0; i < 6; i++)
        sides[i / 3][i % 3] =
            (double)(mesh->vertices[triangle->corners[(corner + 1 + i / 3) % 3]].position[i % 3] -
                     mesh->vertices[triangle->corners[corner]].position[i % 3]);
    cgh_cross(sides[0], sides[1], across);
    return atan2(sqrt(cgh_dot(across, across)), cgh_dot(sides[0], sides[1]));
}

/* Each face counts by its angle, so it does not matter how a flat is cut into triangles. */
static void add_face(cgh_mesh *mesh, const cgh_triangle *triangle, const uint32_t *leaders) {
    float normal[3];
    cgh_face_normal(mesh, triangle, normal);
    for (int corner = 0; corner < 3; corner++) {
        const uint32_t leader = leaders[triangle->corners[corner]];
        const float angle = leader != UINT32_MAX ? (float)angle_at(mesh, triangle, corner) : 0;
        for (int axis = 0; axis < 3 && leader != UINT32_MAX; axis++)
            mesh->vertices[leader].normal[axis] += angle * normal[axis];
    }
}

static void finish_face(cgh_mesh *mesh, cgh_triangle *triangle, const uint32_t *leaders) {
    float normal[3];
    cgh_face_normal(mesh, triangle, normal);
    for (int corner = 0; corner < 3; corner++) {
        const uint32_t index = triangle->corners[corner];
        if (leaders[index] == UINT32_MAX)
            continue;
        const float *sum = mesh->vertices[leaders[index]].normal;
        float *own = mesh->vertices[index].normal;
        cgh_store_direction(CGH_WIDENED(sum[0], sum[1], sum[2]), own);
        if ((double)(own[0] * normal[0] + own[1] * normal[1] + own[2] * normal[2]) < CREASE_COSINE)
            triangle->sharp_corners |= (uint8_t)(1 << corner);
    }
}

cgh_status cgh_smooth_normals(cgh_mesh *mesh, cgh_error *error) {
    uint32_t *leaders = calloc(2 * (size_t)mesh->vertex_count, sizeof *leaders);
    if (!leaders)
        return cgh_out_of_memory(error);
    find_leaders(mesh, leaders + mesh->vertex_count, leaders);
    for (int64_t i = 0; i < mesh->triangle_count; i++)
        add_face(mesh, &mesh->triangles[i], leaders);
    for (int64_t i = 0; i < mesh->triangle_count; i++)
        finish_face(mesh, &mesh->triangles[i], leaders);
    free(leaders);
    return CGH_OK;
}
