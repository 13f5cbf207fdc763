#include "model_source.h"

#include <stdlib.h>
#include <string.h>

#include "program/mirror.h"
#include "sheet_plane.h"
#include "slice.h"

/* A plane's passes and its part of the recipe; and what assimp's code and heap keep resident. */
enum { PLANE_RECORD_BYTES = 8 << 10, LIBRARY_BYTES = 16 << 20, NO_PLANE = -1 };

typedef struct placed_model {
    cgh_solid solid;
    cgh_slice slice;
    /* What ops read: the taps of each axis, and then the slice's sheets. These are byte offsets. */
    cgh_mirror tables;
    int64_t weights[2], lows[2], first_sheet, sheet_bytes;
    cgh_span rows; /* of all the planes */
} placed_model;

static int64_t sample_count(const cgh_solid *solid) {
    return solid->placement[CGH_X].own * solid->placement[CGH_Y].own;
}

static int64_t sheet_offset(const placed_model *own, int sheet) {
    return own->first_sheet + sheet * own->sheet_bytes;
}

static int sheet_count(const placed_model *own) {
    return own->solid.scene->colours + 1;
}

/* ---- Reading ---- */

static void lay_out_tables(placed_model *own) {
    const cgh_solid *solid = &own->solid;
    own->slice = (cgh_slice){solid, 1, solid->placement[CGH_X].own, cgh_real_sample(solid->scene),
                             .plane = NO_PLANE};
    for (int axis = 0; axis < 2; axis++) {
        const int64_t bytes = solid->placement[axis].covered.count * (int64_t)sizeof(double);
        own->weights[axis] = own->first_sheet;
        own->lows[axis] = own->first_sheet + bytes;
        own->first_sheet += 2 * bytes;
    }
    own->sheet_bytes =
        (sample_count(solid) + own->slice.stride + 2) * cgh_sample_bytes(own->slice.real);
}

static void summarise(placed_model *own, cgh_source_summary *summary) {
    const cgh_solid *solid = &own->solid;
    int64_t top = INT64_MAX, bottom = 0;
    for (int i = 0; i < solid->model->planes; i++) {
        const cgh_solid_plane *plane = &solid->planes[i];
        if (!plane->rows.count)
            continue;
        summary->plane_count++;
        summary->rows += (double)plane->rows.count;
        summary->values += (double)plane->rows.count *
                           (double)cgh_solid_pixels(solid, CGH_X, plane->samples[CGH_X]).count;
        summary->nearest = fmin(summary->nearest, fabs(cgh_solid_distance(solid, i)));
        top = cgh_min(top, plane->rows.first);
        bottom = cgh_max(bottom, cgh_end(plane->rows));
    }
    own->rows = (cgh_span){top, bottom - top};
    summary->tallest = own->rows.count;
    summary->load_count = solid->mesh.texture_count + 1;
    summary->op = &cgh_layer_op;
    summary->is_costly = true;
    summary->parts = solid->mesh.parts;
    summary->part_count = solid->mesh.file_count;
}

static void count_needs(const placed_model *own, cgh_needs *needs) {
    const cgh_solid *solid = &own->solid;
    const cgh_mesh *mesh = &solid->mesh;
    const double table_bytes = (double)sheet_offset(own, sheet_count(own)),
                 mesh_bytes =
                     cgh_mesh_bytes((double)mesh->vertex_count, (double)mesh->triangle_count);
    needs->uploaded_bytes += table_bytes;
    needs->held_bytes +=
        table_bytes + mesh_bytes + (double)sample_count(solid) * (sizeof(float) + sizeof(int16_t)) +
        (double)cgh_front_count(solid) * sizeof(uint32_t) +
        (double)cgh_piece_count(solid) * (sizeof *solid->piece_planes + sizeof(uint32_t)) +
        (double)solid->model->planes * PLANE_RECORD_BYTES + (mesh->materials ? LIBRARY_BYTES : 0);
    double loading = 1.5 * mesh_bytes; /* the reader's own copy, which counts towards the peak */
    for (int i = 0; i < mesh->texture_count; i++) {
        const cgh_texture *texture = &solid->textures[i];
        needs->held_bytes +=
            (double)texture->size[CGH_X] * (double)texture->size[CGH_Y] * sizeof *texture->texels +
            (double)mesh->textures[i]->embedded.count;
        loading = fmax(loading, cgh_raster_memory(&texture->header, false));
    }
    for (int spills = CGH_IN_MEMORY; spills <= CGH_SPILLED; spills++)
        needs->bulk[spills].loading = fmax(needs->bulk[spills].loading, loading);
}

static bool is_black(const cgh_solid *solid) {
    for (int64_t i = 0; solid->model->gain > 0 && i < solid->mesh.vertex_count; i++)
        for (int colour = 0; colour < CGH_RGB; colour++)
            if (solid->mesh.vertices[i].colour[colour] > 0)
                return false;
    return true;
}

static void advise(const cgh_solid *solid, cgh_caller *caller) {
    const cgh_scene *scene = solid->scene;
    const cgh_model *model = solid->model;
    const cgh_adviser adviser = {scene, caller};
    cgh_object object = {{"model"},
                         model->file.name,
                         .near = model->distance - model->depth / 2,
                         .far = model->distance + model->depth / 2,
                         .is_diffuse = model->phase == CGH_RANDOM};
    for (int axis = 0; axis < 2; axis++) {
        const double half = cgh_side_length(scene, axis) / 2;
        for (int end = 0; end < 2; end++) {
            const double edge = model->center[axis] + (end - 0.5) * solid->size[axis];
            object.edges[axis][end] = cgh_clamp(edge, -half, half);
            object.is_cut |= fabs(edge) > half + scene->pitch[axis] / 2;
        }
    }
    cgh_advise_on_objects(&adviser, &object, 1);
    if (*solid->mesh.doubt.message)
        cgh_warn(&adviser, "model.file", "%s: %s", model->file.path, solid->mesh.doubt.message);
    if (is_black(solid))
        cgh_warn(&adviser, "model", "%s is black, and gives no light", model->file.name);
}

static cgh_status survey(void *source, cgh_scene *scene, cgh_caller *caller, cgh_needs *needs,
                         cgh_source_summary *summary) {
    placed_model *own = source;
    if (!scene->model.file.name)
        return CGH_OK;
    CGH_TRY(cgh_solid_survey(&own->solid, scene, caller));
    lay_out_tables(own);
    summarise(own, summary);
    count_needs(own, needs);
    advise(&own->solid, caller);
    return CGH_OK;
}

static cgh_status allocate(void *source, const cgh_storage *storage, cgh_error *error) {
    (void)storage;
    placed_model *own = source;
    cgh_slice *slice = &own->slice;
    const size_t samples = (size_t)sample_count(&own->solid);
    slice->depths = malloc(samples * sizeof *slice->depths);
    slice->rises = malloc(samples * sizeof *slice->rises);
    slice->pieces = malloc((size_t)cgh_piece_count(&own->solid) * sizeof *slice->pieces);
    slice->fronts = malloc(((size_t)cgh_front_count(&own->solid) + 1) * sizeof *slice->fronts);
    if (!slice->depths || !slice->rises || !slice->pieces || !slice->fronts)
        return cgh_out_of_memory(error);
    return cgh_mirror_allocate(&own->tables, sheet_offset(own, sheet_count(own)), error);
}

static void fill_tables(placed_model *own) {
    char *tables = memset(own->tables.on_host, 0, (size_t)own->tables.bytes);
    for (int axis = 0; axis < 2; axis++)
        cgh_fill_taps(&own->solid.placement[axis], own->slice.real,
                      (void *)(tables + own->lows[axis]), tables + own->weights[axis]);
    for (int sheet = 0; sheet < sheet_count(own); sheet++)
        own->slice.sheets[sheet] = tables + sheet_offset(own, sheet);
}

/* The textures, and then the tables. */
static cgh_status load(void *source, int index, int threads, cgh_error *error) {
    placed_model *own = source;
    const cgh_scene *scene = own->solid.scene;
    if (index == own->solid.mesh.texture_count) {
        own->slice.threads = threads;
        fill_tables(own);
        return CGH_OK;
    }
    const cgh_status status = cgh_load_texture(&own->solid, index, threads, error);
    if (status != CGH_OK)
        cgh_add_context(error, "%s: model.file: %s", scene->file, scene->model.file.path);
    return status;
}

static cgh_status start(void *source, const cgh_runtime *runtime) {
    return cgh_mirror_upload(&((placed_model *)source)->tables, runtime);
}

static cgh_status stop(void *source, const cgh_runtime *runtime) {
    cgh_mirror_release(&((placed_model *)source)->tables, runtime);
    return CGH_OK;
}

static void free_model(void *source, cgh_spares *spares) {
    (void)spares;
    placed_model *own = source;
    free(own->slice.depths);
    free(own->slice.rises);
    free(own->slice.pieces);
    free(own->slice.fronts);
    cgh_mirror_free(&own->tables);
    cgh_solid_free(&own->solid);
}

/* ---- Planes ---- */

/* The engine keeps an update behind the passes that read the slice before. */
static cgh_status upload_slice(const placed_model *own, const cgh_runtime *runtime) {
    const cgh_span rows = cgh_slice_samples(&own->slice)[CGH_Y];
    const int64_t row_bytes = own->slice.stride * cgh_sample_bytes(own->slice.real);
    hifft_error cause;
    hifft_status status = HIFFT_OK;
    for (int sheet = 0; status == HIFFT_OK && sheet < sheet_count(own); sheet++) {
        const int64_t offset = sheet_offset(own, sheet) + rows.first * row_bytes;
        status = hifft_update(runtime->engine, (char *)own->tables.on_host + offset,
                              rows.count * row_bytes, (char *)own->tables.on_gpu + offset, &cause);
    }
    return cgh_engine_status(runtime->caller, status, &cause);
}

static cgh_status make_slice(void *context, int64_t plane, const cgh_runtime *runtime) {
    placed_model *own = context;
    if (own->slice.plane == plane)
        return CGH_OK;
    CGH_TRY(cgh_draw_slice(&own->slice, (int)plane, runtime->caller->error));
    CGH_TRY(cgh_widen_slice(&own->slice, runtime->caller->error));
    return own->tables.on_gpu ? upload_slice(own, runtime) : CGH_OK;
}

static void add_preparation(cgh_program *program, const cgh_plane *plane) {
    cgh_add_call(program, CGH_STEP_READ, make_slice, (void *)plane->context, plane->index);
}

/* Only the plane's own taps, since the rest of the sheets holds earlier planes. */
static cgh_placed_image view_of(const placed_model *own, const char *tables, int plane,
                                int colour) {
    const cgh_solid *solid = &own->solid;
    cgh_taps taps[2];
    for (int axis = 0; axis < 2; axis++) {
        const cgh_span pixels = cgh_solid_pixels(solid, axis, solid->planes[plane].samples[axis]);
        const int64_t skipped = pixels.first - solid->placement[axis].covered.first;
        taps[axis] =
            (cgh_taps){(int32_t)pixels.first, (int32_t)pixels.count,
                       (const int32_t *)(const void *)(tables + own->lows[axis]) + skipped,
                       tables + own->weights[axis] + skipped * cgh_sample_bytes(own->slice.real)};
    }
    return (cgh_placed_image){.amplitude = tables + sheet_offset(own, colour % CGH_RGB),
                              .opacity = tables + sheet_offset(own, solid->scene->colours),
                              .stride = own->slice.stride,
                              .x = taps[CGH_X],
                              .y = taps[CGH_Y]};
}

/* Slices overlap, so each has a random phase of its own. */
static cgh_layer_args args_of(const cgh_plane *plane, int colour) {
    const placed_model *own = plane->context;
    const cgh_scene *scene = own->solid.scene;
    cgh_layer_args args =
        cgh_sheet_args(scene, plane, scene->model.phase, scene->layer_count + plane->index, colour);
    args.on_host = view_of(own, own->tables.on_host, plane->index, colour);
    if (own->tables.on_gpu)
        args.on_gpu = view_of(own, own->tables.on_gpu, plane->index, colour);
    return args;
}

static int list_planes(const void *source, cgh_plane *planes) {
    static const cgh_sheet_kind kind = {{CGH_SHEET_FUNCTIONS, .add_preparation = add_preparation},
                                        args_of};
    const placed_model *own = source;
    const cgh_solid *solid = &own->solid;
    int count = 0;
    for (int i = 0; i < solid->model->planes; i++)
        if (solid->planes[i].rows.count)
            planes[count++] = (cgh_plane){.distance = cgh_solid_distance(solid, i),
                                          .rows = own->rows,
                                          .runs = &solid->planes[i].rows,
                                          .run_count = 1,
                                          .kind = &kind.plane,
                                          .context = own,
                                          .index = i};
    return count;
}

/* One view of its middle serves better than one for each of a hundred planes. */
static int list_distances(const void *source, json_t *distances) {
    return json_array_append_new(distances,
                                 json_real(((const placed_model *)source)->solid.model->distance));
}

const cgh_source_kind cgh_model_source = {
    sizeof(placed_model), survey,         allocate, load,      start,
    list_planes,          list_distances, stop,     free_model};
