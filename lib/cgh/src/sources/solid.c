#include "solid.h"

#include <stdlib.h>

#include "base/vector.h"

/* A box this much thinner than it is long is flat, but for rounding. */
static const double FLAT = 1e-6;
/* Pitches under the wavelength reach every angle. Slices are made for rays up to 60 degrees. */
static const double STEEPEST_SLOPE = 1.732;
/* A small model is looked at through a lens, so it gets this many details across, whatever the eye
 * resolves. */
enum { FEWEST_DETAILS = 128, FEWEST_SAMPLES = 1024, SAMPLES_A_DETAIL = 4, MOST_SAMPLES = 8192 };
/* Planes that are closer than for a detail of so many pixels act as one smooth boundary, and then a
 * wall along the axis mirrors light. */
enum { FEWEST_DETAIL_PIXELS = 8 };
enum { RIM = 2 };

/* ---- Turning and scaling ---- */

static void turn(const double rotation[3][3], const float vector[3], double turned[3]) {
    for (int axis = 0; axis < 3; axis++)
        turned[axis] = cgh_dot(rotation[axis], CGH_WIDENED(vector[0], vector[1], vector[2]));
}

/* The axes turn with the model, so each turn multiplies from the right. */
static void find_rotation(const double degrees[3], double rotation[3][3]) {
    for (int i = 0; i < 9; i++)
        rotation[i / 3][i % 3] = i / 3 == i % 3;
    for (int axis = 0; axis < 3; axis++) {
        const double angle = remainder(degrees[axis], 360) * CGH_DEGREE;
        for (int row = 0; row < 3; row++) {
            double *u = &rotation[row][(axis + 1) % 3], *v = &rotation[row][(axis + 2) % 3];
            const double old = *u;
            *u = old * cos(angle) + *v * sin(angle);
            *v = *v * cos(angle) - old * sin(angle);
        }
    }
}

static const cgh_vertex *corner_of(const cgh_mesh *mesh, int64_t piece, int corner) {
    return &mesh->vertices[mesh->triangle_count ? mesh->triangles[piece].corners[corner] : piece];
}

static int corner_count(const cgh_mesh *mesh) {
    return mesh->triangle_count ? 3 : 1;
}

static void include(double bounds[2], double value) {
    bounds[0] = value < bounds[0] ? value : bounds[0];
    bounds[1] = value > bounds[1] ? value : bounds[1];
}

/* Vertices that no triangle uses do not count. */
static void find_box(const cgh_solid *solid, const double rotation[3][3], double box[3][2]) {
    for (int axis = 0; axis < 3; axis++)
        box[axis][1] = -(box[axis][0] = HUGE_VAL);
    for (int64_t piece = 0; piece < cgh_piece_count(solid); piece++)
        for (int corner = 0; corner < corner_count(&solid->mesh); corner++) {
            double place[3];
            turn(rotation, corner_of(&solid->mesh, piece, corner)->position, place);
            for (int axis = 0; axis < 3; axis++)
                include(box[axis], place[axis]);
        }
}

static void aim_lamp(cgh_solid *solid, const double rotation[3][3]) {
    static const double upper_left[3] = {-1, 1, 2};
    const double *given = solid->model->lamp;
    const bool is_given = cgh_dot(given, given) > 0;
    const double *lamp = is_given ? given : upper_left, length = sqrt(cgh_dot(lamp, lamp));
    for (int axis = 0; axis < 3; axis++)
        solid->lamp[axis] = (is_given ? cgh_dot(rotation[axis], lamp) : lamp[axis]) / length;
}

static cgh_status pose(cgh_solid *solid, cgh_model *model, cgh_error *error) {
    const cgh_scene *scene = solid->scene;
    double turns[3][3], box[3][2], own[3];
    find_rotation(model->degrees, turns);
    const double(*rotation)[3] = (const double(*)[3])turns;
    find_box(solid, rotation, box);
    aim_lamp(solid, rotation);
    for (int axis = 0; axis < 3; axis++)
        own[axis] = box[axis][1] - box[axis][0];
    const double least = FLAT * sqrt(cgh_dot(own, own));
    if (own[CGH_X] <= least)
        return cgh_fail(error, CGH_INVALID,
                        "it has no width as it is turned; expected another `rotate`");
    if (model->width == 0)
        model->width = fmin(cgh_side_length(scene, CGH_X),
                            cgh_side_length(scene, CGH_Y) * own[CGH_X] / own[CGH_Y]);
    const double scale = model->width / own[CGH_X];
    for (int axis = 0; axis < 3; axis++)
        solid->size[axis] = own[axis] > least ? own[axis] * scale : 0;
    if (model->depth == 0 && solid->size[2] >= 1e-12)
        model->depth = solid->size[2];
    if (model->depth > 1e6)
        return cgh_fail(error, CGH_INVALID, "it is %g m deep; expected up to 1e+06 m",
                        model->depth);
    for (cgh_vertex *vertex = solid->mesh.vertices;
         vertex < solid->mesh.vertices + solid->mesh.vertex_count; vertex++) {
        double place[3], normal[3];
        turn(rotation, vertex->position, place);
        turn(rotation, vertex->normal, normal);
        for (int axis = 0; axis < 3; axis++) {
            const double half = own[axis] / 2;
            vertex->position[axis] =
                (float)(cgh_clamp(place[axis] - box[axis][0] - half, -half, half) * scale);
            vertex->normal[axis] = (float)normal[axis];
        }
    }
    return cgh_check_distance(fabs(model->distance) + model->depth / 2,
                              cgh_shortest_wavelength(scene), error);
}

/* ---- The grid ---- */

static double slope_of(const cgh_scene *scene, int axis) {
    return fmin(cgh_steepest_slope(scene, axis, 1), STEEPEST_SLOPE);
}

static double gap_of(const cgh_model *model) {
    return model->planes > 1 ? model->depth / (model->planes - 1) : 0;
}

/* There are enough planes when no ray moves by more than a detail from one to the next. */
static void choose_planes(cgh_solid *solid, cgh_model *model) {
    const cgh_scene *scene = solid->scene;
    const double slope = fmax(slope_of(scene, CGH_X), slope_of(scene, CGH_Y));
    const double detail =
        fmax(fmin(CGH_EYE_DETAIL, fmax(solid->size[CGH_X], solid->size[CGH_Y]) / FEWEST_DETAILS),
             FEWEST_DETAIL_PIXELS * fmin(scene->pitch[CGH_X], scene->pitch[CGH_Y]));
    const double gaps = model->depth * slope / detail;
    if (model->planes == 0)
        model->planes = gaps <= 1 ? 1 : (int)fmin(ceil(gaps) + 1, CGH_MOST_LAYERS);
    solid->steepest_sine = slope / hypot(1, slope);
    /* The end planes lie on the box. A lone plane takes all, and still knows what is in front. */
    const double span = model->planes > 1 ? model->planes - 1 : 0.5;
    solid->scale[2] = solid->size[2] > 0 ? -span / solid->size[2] : 0;
    solid->offset[2] = (model->planes - 1) / 2.0;
}

/* The grid covers what of the widened box lies on the hologram. It is placed as a layer's image. */
static bool lay_out_grid(cgh_solid *solid) {
    const cgh_scene *scene = solid->scene;
    const cgh_model *model = solid->model;
    double widening[2], window[2][2], longest = 0;
    for (int axis = 0; axis < 2; axis++) {
        widening[axis] = gap_of(model) * slope_of(scene, axis) / 2;
        const double half = (solid->size[axis] + model->point_size) / 2 + widening[axis],
                     edge = cgh_side_length(scene, axis) / 2;
        window[axis][0] = cgh_clamp(model->center[axis] - half, -edge, edge);
        window[axis][1] = cgh_clamp(model->center[axis] + half, -edge, edge);
        if (window[axis][0] == edge || window[axis][1] == -edge)
            return false;
        longest = fmax(longest, window[axis][1] - window[axis][0]);
    }
    const double spacing = solid->spacing =
        fmax(fmax(fmin(longest / FEWEST_SAMPLES, CGH_EYE_DETAIL / SAMPLES_A_DETAIL),
                  longest / MOST_SAMPLES),
             fmax(scene->pitch[CGH_X], scene->pitch[CGH_Y]));
    cgh_layer layer = {0};
    int64_t samples[2];
    for (int axis = 0; axis < 2; axis++) {
        /* From the edge of a pixel, so that samples as fine as the pixels are the pixels. */
        const double pitch = scene->pitch[axis], edge = cgh_side_length(scene, axis) / 2;
        const double start = floor((window[axis][0] + edge - RIM * spacing) / pitch) * pitch - edge;
        samples[axis] = (int64_t)ceil((window[axis][1] - start) / spacing) + RIM;
        layer.center[axis] = start + (double)samples[axis] * spacing / 2;
        solid->scale[axis] = (axis == CGH_X ? 1 : -1) / spacing;
        solid->offset[axis] = (model->center[axis] - start) / spacing - 0.5;
        solid->reach[axis] = (int32_t)fmin(ceil(widening[axis] / spacing), (double)samples[axis]);
    }
    layer.width = (double)samples[CGH_X] * spacing;
    for (int axis = 0; axis < 2; axis++)
        solid->placement[axis] = cgh_place(scene, &layer, samples, axis);
    solid->radius = fmin(model->point_size / 2 / spacing, 2 * MOST_SAMPLES);
    return true;
}

double cgh_solid_distance(const cgh_solid *solid, int plane) {
    return solid->model->distance + (plane - solid->offset[2]) * gap_of(solid->model);
}

cgh_span cgh_solid_pixels(const cgh_solid *solid, int axis, cgh_span samples) {
    const cgh_placement *placement = &solid->placement[axis];
    const double step = placement->extent / (double)placement->own;
    /* Half a sample inside each end, so that rounding reaches no sample outside. */
    const int64_t first =
                      (int64_t)ceil(placement->start + (double)(samples.first + 1) * step - 0.5),
                  end =
                      (int64_t)ceil(placement->start + (double)(cgh_end(samples) - 1) * step - 0.5);
    return cgh_overlap((cgh_span){first, end - first}, placement->covered);
}

/* ---- What each plane holds ---- */

static void widen_span(cgh_span *span, cgh_span more) {
    const int64_t end = cgh_max(cgh_end(*span), cgh_end(more));
    span->first = span->count ? cgh_min(span->first, more.first) : more.first;
    span->count = end - span->first;
}

static void assign_piece(cgh_solid *solid, int64_t piece) {
    double bounds[3][2];
    for (int axis = 0; axis < 3; axis++) {
        bounds[axis][1] = -(bounds[axis][0] = HUGE_VAL);
        for (int corner = 0; corner < corner_count(&solid->mesh); corner++)
            include(bounds[axis], cgh_on_grid(solid, corner_of(&solid->mesh, piece, corner), axis));
    }
    uint16_t *planes = solid->piece_planes[piece];
    cgh_span samples[2];
    planes[0] = 1; /* which is none, until it is found to lie on the grid */
    planes[1] = 0;
    for (int axis = 0; axis < 2; axis++) {
        const double limit = (double)solid->placement[axis].own,
                     margin = solid->reach[axis] + solid->radius + RIM + 1;
        if (bounds[axis][1] < -1 || bounds[axis][0] > limit)
            return;
        samples[axis].first = (int64_t)cgh_clamp(bounds[axis][0] - margin + 1, 0, limit);
        samples[axis].count =
            (int64_t)cgh_clamp(bounds[axis][1] + margin + 1, 0, limit) - samples[axis].first;
    }
    for (int end = 0; end < 2; end++)
        planes[end] = (uint16_t)cgh_clamp(bounds[2][end] + 0.5, 0, solid->model->planes - 1);
    for (int plane = planes[0]; plane <= planes[1]; plane++)
        for (int axis = 0; axis < 2; axis++)
            widen_span(&solid->planes[plane].samples[axis], samples[axis]);
}

/* Returns whether any plane lights a pixel. */
static bool assign_pieces(cgh_solid *solid) {
    for (int64_t piece = 0; piece < cgh_piece_count(solid); piece++)
        assign_piece(solid, piece);
    bool is_any_used = false;
    for (cgh_solid_plane *plane = solid->planes; plane < solid->planes + solid->model->planes;
         plane++) {
        const cgh_span rows = cgh_solid_pixels(solid, CGH_Y, plane->samples[CGH_Y]);
        if (!rows.count || !cgh_solid_pixels(solid, CGH_X, plane->samples[CGH_X]).count)
            continue;
        plane->rows.first = cgh_group_top(rows.first);
        plane->rows.count = cgh_end(rows) - plane->rows.first;
        is_any_used = true;
    }
    return is_any_used;
}

/* ---- In order ---- */

static cgh_status settle_point_size(cgh_solid *solid, cgh_model *model, cgh_error *error) {
    if (solid->mesh.triangle_count)
        return model->point_size == 0
                   ? CGH_OK
                   : cgh_fail(error, CGH_INVALID,
                              "found triangles; expected a cloud, or no `point_size`");
    if (model->point_size == 0) {
        CGH_TRY(cgh_closing_size(&solid->mesh, &model->point_size, error));
        model->point_size = cgh_clamp(model->point_size, solid->scene->pitch[CGH_X], 1e6);
    }
    return CGH_OK;
}

static cgh_status arrange(cgh_solid *solid, cgh_model *model, cgh_error *error) {
    CGH_TRY(pose(solid, model, error));
    choose_planes(solid, model);
    CGH_TRY(settle_point_size(solid, model, error));
    if (model->ambient < 1)
        CGH_TRY(solid->mesh.triangle_count ? cgh_smooth_normals(&solid->mesh, error)
                                           : cgh_estimate_normals(solid, error));
    solid->planes = calloc((size_t)model->planes, sizeof *solid->planes);
    solid->piece_planes = malloc((size_t)cgh_piece_count(solid) * sizeof *solid->piece_planes);
    if (!solid->planes || !solid->piece_planes)
        return cgh_out_of_memory(error);
    if (!lay_out_grid(solid) || !assign_pieces(solid))
        return cgh_fail(error, CGH_INVALID,
                        "none of it lies over the hologram; expected another `center` or `width`");
    return cgh_survey_textures(solid, error);
}

cgh_status cgh_solid_survey(cgh_solid *solid, cgh_scene *scene, cgh_caller *caller) {
    cgh_model *model = &scene->model;
    cgh_error *error = caller->error;
    solid->scene = scene;
    solid->model = model;
    cgh_status status =
        cgh_read_mesh(&model->file, cgh_parsing_room(caller->options.memory), &solid->mesh, error);
    if (status == CGH_OK && !solid->mesh.vertex_count)
        CGH_TRY(cgh_read_cloud(scene, caller, &solid->mesh));
    if (status == CGH_OK && (status = arrange(solid, model, error)) != CGH_OK)
        cgh_add_context(error, "%s", model->file.path);
    if (status != CGH_OK)
        cgh_add_context(error, "%s: model.file", scene->file);
    return status;
}

void cgh_solid_free(cgh_solid *solid) {
    for (int i = 0; solid->textures && i < solid->mesh.texture_count; i++) {
        cgh_raster_free(&solid->textures[i].header);
        free(solid->textures[i].texels);
    }
    free(solid->textures);
    free(solid->planes);
    free(solid->piece_planes);
    cgh_mesh_free(&solid->mesh);
}
