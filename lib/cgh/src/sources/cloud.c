/* What a cloud's points do not say: how large they are, and which way they face. */
#include <stdlib.h>
#include <string.h>

#include "base/vector.h"
#include "point_list.h"
#include "solid.h"

cgh_status cgh_read_cloud(const cgh_scene *scene, cgh_caller *caller, cgh_mesh *mesh) {
    cgh_points points;
    cgh_status status =
        cgh_cloud_load(scene, caller, sizeof(cgh_point) + sizeof(cgh_vertex), &points);
    if (status == CGH_OK && !(mesh->vertices = calloc((size_t)points.count, sizeof(cgh_vertex))))
        status = cgh_out_of_memory(caller->error);
    for (; status == CGH_OK && mesh->vertex_count < points.count; mesh->vertex_count++) {
        const cgh_point *point = &points.items[mesh->vertex_count];
        cgh_vertex *vertex = &mesh->vertices[mesh->vertex_count];
        for (int i = 0; i < 3; i++) {
            /* A survey's coordinates have more digits than a float. */
            vertex->position[i] =
                (float)cgh_clamp(point->position[i] - points.items->position[i], -1e30, 1e30);
            vertex->colour[i] = (float)(point->amplitude[i] * point->amplitude[i]);
        }
    }
    free(points.items);
    return status;
}

/* ---- Size ---- */

/* Among random points, discs that reach the fifth neighbour of nine in ten leave open a part in
 * 3,000. A large cloud is thinned first: on a surface, distances go as one over the count's root.
 */
enum { NEIGHBOUR = 5, PROBES = 250, PERCENTILE = 90, MOST_KEPT = 1 << 15 };

static double neighbour_distance(const float (*kept)[3], int64_t count, int64_t probe) {
    double nearest[NEIGHBOUR + 1]; /* squared and in order, with the probe itself first */
    const int last = (int)cgh_min(NEIGHBOUR, count - 1);
    for (int i = 0; i <= NEIGHBOUR; i++)
        nearest[i] = HUGE_VAL;
    for (int64_t other = 0; other < count; other++) {
        double away[3];
        for (int axis = 0; axis < 3; axis++)
            away[axis] = (double)(kept[other][axis] - kept[probe][axis]);
        const double squared = cgh_dot(away, away);
        int place = last;
        if (squared >= nearest[last])
            continue;
        for (; place > 0 && nearest[place - 1] > squared; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = squared;
    }
    return sqrt(nearest[last]);
}

/* One of each of `shares` equal runs of `count` things, with no pattern that a scan's could meet.
 */
static int64_t pick(int64_t share, int64_t shares, int64_t count) {
    const int64_t first = share * count / shares, length = (share + 1) * count / shares - first;
    uint64_t bits = (uint64_t)share * UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 31) * UINT64_C(0xBF58476D1CE4E5B9);
    return first + (int64_t)(bits >> 32) % cgh_max(length, 1);
}

static int ascending(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

cgh_status cgh_closing_size(const cgh_mesh *cloud, double *size, cgh_error *error) {
    const int64_t count = cgh_min(cloud->vertex_count, MOST_KEPT);
    float(*kept)[3] = calloc((size_t)count, sizeof *kept);
    if (!kept)
        return cgh_out_of_memory(error);
    for (int64_t i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++)
            kept[i][axis] = cloud->vertices[pick(i, count, cloud->vertex_count)].position[axis];
    double distances[PROBES];
    for (int i = 0; i < PROBES; i++)
        distances[i] = neighbour_distance((const float(*)[3])kept, count, pick(i, PROBES, count));
    free(kept);
    qsort(distances, PROBES, sizeof *distances, ascending);
    *size = 2 * distances[PROBES * PERCENTILE / 100] *
            sqrt((double)count / (double)cloud->vertex_count);
    return CGH_OK;
}

/* ---- Normals ---- */

/* Points are gathered in cubic cells. Each cell's normal is fitted to it and to the 26 round it. */
enum { MOST_CELLS = 128 };

typedef struct cell {
    double count, sums[3], products[3][3];
    int32_t place; /* in the lattice */
    float normal[3];
} cell;

typedef struct lattice {
    double side; /* of a cell */
    int32_t counts[3], used;
    int32_t *numbers; /* for each place, its cell; the first cell stays empty */
    cell *cells;
} lattice;

/* The lattice has an empty layer on every side. */
static int32_t place_of(const lattice *own, const cgh_solid *solid, const cgh_vertex *point) {
    int32_t place = 0;
    for (int axis = 0; axis < 3; axis++)
        place =
            place * own->counts[axis] + 1 +
            (int32_t)cgh_clamp(((double)point->position[axis] + solid->size[axis] / 2) / own->side,
                               0, own->counts[axis] - 3);
    return place;
}

/* The direction of least spread. The cofactors of the spread have it as their greatest, by far if
 * the points are flat, and squaring them leaves little else. */
static void fit_normal(const cell *sum, double normal[3]) {
    double spread[3][3], cofactors[3][3];
    for (int i = 0; i < 9; i++)
        spread[i / 3][i % 3] =
            sum->products[i / 3][i % 3] - sum->sums[i / 3] * sum->sums[i % 3] / sum->count;
    int longest = 0;
    for (int i = 0; i < 3; i++) {
        cgh_cross(spread[(i + 1) % 3], spread[(i + 2) % 3], cofactors[i]);
        longest = cofactors[i][i] > cofactors[longest][longest] ? i : longest;
    }
    for (int i = 0; i < 3; i++)
        normal[i] = cgh_dot(cofactors[i], cofactors[longest]);
}

static void settle_cell(const lattice *own, cell *centre) {
    cell sum = {0};
    for (int i = 0; i < 27; i++) {
        const int32_t step =
            ((i / 9 - 1) * own->counts[1] + i / 3 % 3 - 1) * own->counts[2] + i % 3 - 1;
        const cell *near = &own->cells[own->numbers[centre->place + step]];
        sum.count += near->count;
        for (int j = 0; j < 3; j++)
            sum.sums[j] += near->sums[j];
        for (int j = 0; j < 9; j++)
            sum.products[j / 3][j % 3] += near->products[j / 3][j % 3];
    }
    double normal[3];
    fit_normal(&sum, normal);
    /* Outwards, as far as the middle of the box can tell. Shading turns what plainly faces away. */
    const double side = cgh_dot(normal, sum.sums) < 0 ? -1 : 1;
    cgh_store_direction((double[]){side * normal[0], side * normal[1], side * normal[2]},
                        centre->normal);
}

static bool gather(lattice *own, const cgh_solid *solid) {
    const cgh_vertex *points = solid->mesh.vertices, *end = points + solid->mesh.vertex_count;
    for (const cgh_vertex *point = points; point < end; point++) {
        int32_t *number = &own->numbers[place_of(own, solid, point)];
        *number = *number ? *number : ++own->used;
    }
    if (!(own->cells = calloc((size_t)own->used + 1, sizeof *own->cells)))
        return false;
    for (const cgh_vertex *point = points; point < end; point++) {
        const int32_t place = place_of(own, solid, point);
        cell *home = &own->cells[own->numbers[place]];
        home->place = place;
        home->count++;
        for (int i = 0; i < 3; i++) {
            home->sums[i] += (double)point->position[i];
            for (int j = 0; j < 3; j++)
                home->products[i][j] += (double)point->position[i] * (double)point->position[j];
        }
    }
    return true;
}

cgh_status cgh_estimate_normals(cgh_solid *solid, cgh_error *error) {
    const double *size = solid->size;
    lattice own = {.side = fmax(fmax(fmax(size[0], size[1]), size[2]) / MOST_CELLS,
                                solid->model->point_size / 2)};
    size_t places = 1;
    for (int axis = 0; axis < 3; axis++)
        places *= (size_t)(own.counts[axis] = (int32_t)(size[axis] / own.side) + 3);
    own.numbers = calloc(places, sizeof *own.numbers);
    const bool has_room = own.numbers && gather(&own, solid);
    for (int32_t i = 1; has_room && i <= own.used; i++)
        settle_cell(&own, &own.cells[i]);
    for (int64_t i = 0; has_room && i < solid->mesh.vertex_count; i++) {
        cgh_vertex *point = &solid->mesh.vertices[i];
        const cell *home = &own.cells[own.numbers[place_of(&own, solid, point)]];
        if (cgh_lacks_normal(point))
            memcpy(point->normal, home->normal, sizeof point->normal);
    }
    free(own.cells);
    free(own.numbers);
    return has_room ? CGH_OK : cgh_out_of_memory(error);
}
