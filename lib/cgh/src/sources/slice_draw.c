/* Draws the points and triangles of one plane. Threads take bands of its rows. */
#include <string.h>

#include "base/parallel.h"
#include "slice.h"

enum { BANDS_A_THREAD = 2, MOST_CORNERS = 8 };
/* Outlines count as this far behind, so that they show only where no face covers a sample. */
static const double OUTLINE_DEPTH = 2;

/* A place on a triangle: x, y and z on the grid, and the shares of its second and third corner. */
enum { Z = 2, SECOND, THIRD, COORDINATES };
typedef struct place {
    double at[COORDINATES];
} place;

typedef struct painter {
    const cgh_slice *slice;
    cgh_span window[2];
    const cgh_vertex *corners[3];
    const cgh_material *material; /* NULL for a point */
    const float *normals[3];
    float face_normal[3];
} painter;

static void blend(const painter *own, const place *spot, cgh_vertex *surface) {
    const float shares[3] = {(float)(1 - spot->at[SECOND] - spot->at[THIRD]),
                             (float)spot->at[SECOND], (float)spot->at[THIRD]};
    *surface = (cgh_vertex){0};
    for (int corner = 0; corner < 3; corner++) {
        for (int i = 0; i < 3; i++) {
            surface->normal[i] += shares[corner] * own->normals[corner][i];
            surface->colour[i] += shares[corner] * own->corners[corner]->colour[i];
        }
        for (int i = 0; i < 2; i++)
            surface->place[i] += shares[corner] * own->corners[corner]->place[i];
    }
}

static bool holds(cgh_span span, double position) {
    return position >= (double)span.first && position < (double)cgh_end(span);
}

/* Paints the nearest sample, unless something nearer is there. */
static void paint(const painter *own, const place *spot, double setback) {
    const cgh_slice *slice = own->slice;
    const double x = spot->at[CGH_X] + 0.5, y = spot->at[CGH_Y] + 0.5;
    if (!holds(own->window[CGH_Y], y) || !holds(own->window[CGH_X], x))
        return;
    const int64_t index = (int64_t)y * slice->stride + (int64_t)x;
    const float depth = (float)(spot->at[Z] - slice->plane + setback);
    if (depth >= slice->depths[index])
        return;
    cgh_vertex surface;
    double amplitudes[CGH_RGB];
    if (own->material)
        blend(own, spot, &surface);
    if (!cgh_shade(slice->solid, own->material, own->material ? &surface : *own->corners,
                   amplitudes))
        return;
    slice->depths[index] = depth;
    for (int colour = 0; colour < slice->solid->scene->colours; colour++)
        cgh_set_real(slice->real, slice->sheets[colour], index, amplitudes[colour]);
}

/* ---- Triangles ---- */

/* Where the line from `a` to `b` has that value on an axis along which they differ. */
static place crossing(const place *a, const place *b, int axis, double value) {
    const double share = (value - a->at[axis]) / (b->at[axis] - a->at[axis]);
    place between;
    for (int i = 0; i < COORDINATES; i++)
        between.at[i] = a->at[i] + share * (b->at[i] - a->at[i]);
    between.at[axis] = value;
    return between;
}

/* The whole numbers from the lesser end up to the greater, but without it, that lie in the window.
 */
static cgh_span steps_between(double a, double b, cgh_span window) {
    const double least = (double)window.first, most = (double)cgh_end(window);
    const int64_t first = (int64_t)ceil(cgh_clamp(a < b ? a : b, least, most));
    return (cgh_span){first, (int64_t)ceil(cgh_clamp(a < b ? b : a, least, most)) - first};
}

static void draw_line(const painter *own, const place *a, const place *b, int axis,
                      double setback) {
    const cgh_span steps = steps_between(a->at[axis], b->at[axis], own->window[axis]);
    for (int64_t step = steps.first; step < cgh_end(steps); step++) {
        const place spot = crossing(a, b, axis, (double)step);
        paint(own, &spot, setback);
    }
}

static void fill_polygon(const painter *own, const place *corners, int count) {
    double top = HUGE_VAL, bottom = -HUGE_VAL;
    for (const place *corner = corners; corner < corners + count; corner++) {
        top = corner->at[CGH_Y] < top ? corner->at[CGH_Y] : top;
        bottom = corner->at[CGH_Y] > bottom ? corner->at[CGH_Y] : bottom;
    }
    const cgh_span rows = steps_between(top, bottom, own->window[CGH_Y]);
    for (int64_t row = rows.first; row < cgh_end(rows); row++) {
        place ends[2];
        int found = 0;
        for (int i = 0; i < count && found < 2; i++) {
            const place *a = &corners[i], *b = &corners[(i + 1) % count];
            if ((a->at[CGH_Y] <= (double)row) != (b->at[CGH_Y] <= (double)row))
                ends[found++] = crossing(a, b, CGH_Y, (double)row);
        }
        if (found == 2)
            draw_line(own, &ends[0], &ends[1], CGH_X, 0);
    }
}

/* What is thinner than a sample, or seen on edge, has only its outline. */
static void outline_polygon(const painter *own, const place *corners, int count) {
    for (int i = 0; i < count; i++) {
        const place *a = &corners[i], *b = &corners[(i + 1) % count];
        const bool is_steep = fabs(b->at[CGH_Y] - a->at[CGH_Y]) > fabs(b->at[CGH_X] - a->at[CGH_X]);
        paint(own, a, OUTLINE_DEPTH);
        draw_line(own, a, b, is_steep ? CGH_Y : CGH_X, OUTLINE_DEPTH);
    }
}

/* Keeps what lies on that `side` of a depth, or at it. */
static int clip(const place *corners, int count, double depth, double side, place *kept) {
    int kept_count = 0;
    for (int i = 0; i < count; i++) {
        const place *a = &corners[i], *b = &corners[(i + 1) % count];
        const bool is_in = side * (a->at[Z] - depth) >= 0;
        if (is_in)
            kept[kept_count++] = *a;
        if (is_in != (side * (b->at[Z] - depth) >= 0))
            kept[kept_count++] = crossing(a, b, Z, depth);
    }
    return kept_count;
}

static place place_of(const cgh_solid *solid, const cgh_vertex *vertex, int corner) {
    return (place){{cgh_on_grid(solid, vertex, CGH_X), cgh_on_grid(solid, vertex, CGH_Y),
                    cgh_on_grid(solid, vertex, Z), corner == 1, corner == 2}};
}

static void draw_triangle(painter *own, const cgh_triangle *triangle) {
    const cgh_solid *solid = own->slice->solid;
    place whole[MOST_CORNERS], behind[MOST_CORNERS];
    int above = 0, below = 0;
    for (int i = 0; i < 3; i++) {
        own->corners[i] = &solid->mesh.vertices[triangle->corners[i]];
        whole[i] = place_of(solid, own->corners[i], i);
        above += whole[i].at[CGH_Y] < (double)own->window[CGH_Y].first - 1;
        below += whole[i].at[CGH_Y] > (double)cgh_end(own->window[CGH_Y]);
    }
    if (above == 3 || below == 3)
        return;
    if (triangle->sharp_corners)
        cgh_face_normal(&solid->mesh, triangle, own->face_normal);
    for (int i = 0; i < 3; i++)
        own->normals[i] =
            triangle->sharp_corners >> i & 1 ? own->face_normal : own->corners[i]->normal;
    own->material = &solid->mesh.materials[triangle->material];
    int count = clip(whole, 3, own->slice->plane - 0.5, 1, behind);
    count = clip(behind, count, own->slice->plane + 0.5, -1, whole);
    fill_polygon(own, whole, count);
    outline_polygon(own, whole, count);
}

/* ---- Points ----
 * A plane may hold both the front and the back of a cloud, and the back would show between the
 * front's points. So a point that lies well behind one of its neighbours takes that one's colour.
 */

static const uint32_t NO_POINT = UINT32_MAX;
static const double HIDING_DIAMETERS = 1.5;

/* Three cells span a point's diameter. The grid has a spare cell on every side. */
static int64_t cell_of(const cgh_solid *solid, double sample) {
    return 1 + (int64_t)(sample / (solid->radius > 1.5 ? solid->radius / 1.5 : 1));
}

static int64_t cells_along(const cgh_solid *solid, int axis) {
    return cell_of(solid, (double)solid->placement[axis].own) + 2;
}

int64_t cgh_front_count(const cgh_solid *solid) {
    return solid->mesh.triangle_count ? 0 : cells_along(solid, CGH_X) * cells_along(solid, CGH_Y);
}

static uint32_t *front_at(const cgh_slice *slice, const cgh_vertex *point) {
    const cgh_solid *solid = slice->solid;
    int64_t cell[2];
    for (int axis = 0; axis < 2; axis++)
        cell[axis] = cell_of(solid, cgh_clamp(cgh_on_grid(solid, point, axis), 0,
                                              (double)solid->placement[axis].own));
    return slice->fronts + cell[CGH_Y] * cells_along(solid, CGH_X) + cell[CGH_X];
}

static void find_fronts(const cgh_slice *slice) {
    const cgh_vertex *points = slice->solid->mesh.vertices;
    memset(slice->fronts, 0xFF, (size_t)cgh_front_count(slice->solid) * sizeof *slice->fronts);
    for (const uint32_t *piece = slice->pieces; piece < slice->pieces + slice->piece_count;
         piece++) {
        uint32_t *front = front_at(slice, &points[*piece]);
        if (*front == NO_POINT || points[*piece].position[Z] > points[*front].position[Z])
            *front = *piece;
    }
}

static void draw_point(painter *own, const cgh_vertex *point) {
    const cgh_solid *solid = own->slice->solid;
    const place spot = place_of(solid, point, 0);
    if (!holds(own->window[CGH_Y], spot.at[CGH_Y] + 0.5))
        return;
    const uint32_t *centre = front_at(own->slice, point);
    const int64_t stride = cells_along(solid, CGH_X);
    double height = (double)point->position[Z] +
                    HIDING_DIAMETERS * fmax(solid->model->point_size, 3 * solid->spacing);
    own->corners[0] = point;
    for (int i = 0; i < 9; i++) {
        const uint32_t front = centre[(i / 3 - 1) * stride + i % 3 - 1];
        if (front != NO_POINT && (double)solid->mesh.vertices[front].position[Z] > height) {
            own->corners[0] = &solid->mesh.vertices[front];
            height = (double)own->corners[0]->position[Z];
        }
    }
    paint(own, &spot, 0);
}

/* ---- A whole plane ---- */

static int band_count(const cgh_slice *slice) {
    return slice->threads > 1 ? BANDS_A_THREAD * slice->threads : 1;
}

static cgh_status draw_band(void *context, int64_t band, cgh_error *error) {
    (void)error;
    const cgh_slice *slice = context;
    const cgh_mesh *mesh = &slice->solid->mesh;
    const cgh_span *samples = cgh_slice_samples(slice), columns = samples[CGH_X];
    const int64_t height = cgh_divide_up(samples[CGH_Y].count, band_count(slice));
    const cgh_span rows =
        cgh_overlap(samples[CGH_Y], (cgh_span){samples[CGH_Y].first + band * height, height});
    for (int64_t row = rows.first; row < cgh_end(rows); row++)
        for (int64_t column = columns.first; column < cgh_end(columns); column++)
            slice->depths[row * slice->stride + column] = HUGE_VALF;
    painter own = {slice, {columns, rows}, .material = NULL};
    for (int64_t i = 0; i < slice->piece_count; i++)
        if (mesh->triangle_count)
            draw_triangle(&own, &mesh->triangles[slice->pieces[i]]);
        else
            draw_point(&own, &mesh->vertices[slice->pieces[i]]);
    return CGH_OK;
}

cgh_status cgh_draw_slice(cgh_slice *slice, int plane, cgh_error *error) {
    const cgh_solid *solid = slice->solid;
    const int64_t total = cgh_piece_count(solid);
    int64_t count = 0;
    for (int64_t piece = 0; piece < total; piece++) {
        slice->pieces[count] = (uint32_t)piece; /* with no branch, since a cloud has no order */
        count +=
            (solid->piece_planes[piece][0] <= plane) & (solid->piece_planes[piece][1] >= plane);
    }
    slice->plane = plane;
    slice->piece_count = count;
    if (!solid->mesh.triangle_count)
        find_fronts(slice);
    return cgh_for_each(slice->threads, slice->threads, band_count(slice), draw_band, slice, error);
}
