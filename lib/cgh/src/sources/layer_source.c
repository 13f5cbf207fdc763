#include "layer_source.h"

#include <stdlib.h>

#include "advice.h"
#include "layer_passes.h"
#include "sheet_plane.h"

/* A plane's keys, its further runs of rows, and its part of the recipe. */
enum { PLANE_RECORD_BYTES = 8 << 10 };
enum { UPLOAD_BYTES = 4 << 20 };

static const char *const keys[CGH_LAYER_FILES] = {"depth", "phase.image", "image"};

static cgh_status blame(const cgh_layers *layers, int index, int which, cgh_status status,
                        cgh_error *error) {
    if (status != CGH_OK)
        cgh_add_context(error, "%s: %s.%s", layers->scene->file,
                        cgh_layer_key(layers->scene, index).text, keys[which]);
    return status;
}

/* ---- Reading ---- */

static void summarise(const cgh_layer_image *image, cgh_source_summary *summary) {
    const int planes = cgh_planes_of_layer(image->layer);
    summary->plane_count += planes;
    summary->load_count += CGH_LAYER_FILES;
    summary->tallest = cgh_max(summary->tallest, image->rows.count);
    summary->rows += planes * (double)image->rows.count;
    summary->values += planes * (double)image->placement[CGH_X].covered.count *
                       (double)image->placement[CGH_Y].covered.count;
    summary->nearest = fmin(summary->nearest, cgh_nearest_distance(image->layer));
    summary->op = &cgh_layer_op;
}

static void count_needs(const cgh_layer_image *image, cgh_needs *needs) {
    needs->held_bytes += (double)cgh_planes_of_layer(image->layer) * PLANE_RECORD_BYTES;
    needs->uploaded_bytes += (double)image->table_bytes;
    needs->spilled_bytes += (double)image->table_bytes;
    for (int which = 0; which < CGH_LAYER_FILES; which++)
        needs->spilled_bytes += cgh_raster_scratch(&image->rasters[which]);
    for (int spills = CGH_IN_MEMORY; spills <= CGH_SPILLED; spills++) {
        cgh_bulk *bulk = &needs->bulk[spills];
        bulk->held += spills ? (double)image->layout.index_bytes
                             : cgh_store_memory((double)image->table_bytes);
        bulk->loading = fmax(bulk->loading, cgh_layer_loading_bytes(image, spills));
        bulk->per_thread = fmax(bulk->per_thread, cgh_layer_thread_bytes(image) +
                                                      (spills ? cgh_layer_window_bytes(image) : 0));
    }
}

static cgh_object object_of(const cgh_layer_image *image, int index) {
    const cgh_scene *scene = image->scene;
    const cgh_layer *layer = image->layer;
    cgh_object object = {cgh_layer_key(scene, index), layer->image.name,
                         .near = layer->depth.planes ? layer->depth.near : layer->distance,
                         .far = layer->depth.planes ? layer->depth.far : layer->distance,
                         .is_diffuse = layer->phase == CGH_RANDOM};
    for (int axis = 0; axis < 2; axis++) {
        const cgh_span covered = image->placement[axis].covered;
        double *edges = object.edges[axis];
        edges[0] = ((double)covered.first - (double)scene->size[axis] / 2) * scene->pitch[axis];
        edges[1] = edges[0] + (double)covered.count * scene->pitch[axis];
        object.is_cut |= image->placement[axis].is_cut;
    }
    return object;
}

/* `layers` count as one object, and `rgbd` as another. */
static cgh_status advise(const cgh_layers *layers, cgh_caller *caller) {
    const int count = layers->scene->layer_count, flat = count - !!cgh_scene_depth(layers->scene);
    cgh_object *objects = calloc((size_t)count + 1, sizeof *objects);
    if (!objects)
        return cgh_out_of_memory(caller->error);
    for (int i = 0; i < count; i++)
        objects[i] = object_of(&layers->items[i].image, i);
    const cgh_adviser adviser = {layers->scene, caller};
    cgh_advise_on_objects(&adviser, objects, flat);
    cgh_advise_on_objects(&adviser, objects + flat, count - flat);
    free(objects);
    return CGH_OK;
}

static cgh_status survey(void *source, cgh_scene *scene, cgh_caller *caller, cgh_needs *needs,
                         cgh_source_summary *summary) {
    cgh_layers *layers = source;
    *layers =
        (cgh_layers){scene, .items = calloc((size_t)scene->layer_count + 1, sizeof *layers->items)};
    if (!layers->items)
        return cgh_out_of_memory(caller->error);
    for (int i = 0; i < scene->layer_count; i++) {
        cgh_layer_image *image = &layers->items[i].image;
        layers->items[i].index = i;
        int which = CGH_PICTURE;
        const cgh_status status =
            cgh_layer_survey(scene, &scene->layers[i], image, &which, caller->error);
        CGH_TRY(blame(layers, i, which, status, caller->error));
        cgh_advise_on_layer(&(cgh_adviser){scene, caller}, image, i);
        summarise(image, summary);
        count_needs(image, needs);
        for (which = 0; which < CGH_LAYER_FILES; which++)
            if (cgh_passes_can_load(image, which))
                layers->room_bytes =
                    cgh_max(layers->room_bytes, cgh_loading_pass_bytes(image, which));
    }
    needs->uploaded_bytes += (double)layers->room_bytes;
    return advise(layers, caller);
}

static cgh_status allocate(void *source, const cgh_storage *storage, cgh_error *error) {
    cgh_layers *layers = source;
    const int count = layers->scene->layer_count;
    for (int i = 0; i < cgh_min(count, CGH_MOST_SPARES) && !storage->scratch; i++)
        cgh_layer_reuse(&layers->items[i].image, &storage->spares->tables[i]);
    const bool may_use_passes =
        storage->is_for_gpu && !storage->scratch && !cgh_gain_values(layers->scene);
    for (cgh_placed_layer *layer = layers->items; layer < layers->items + count; layer++) {
        CGH_TRY(cgh_layer_allocate(&layer->image, storage->scratch, error));
        for (int which = 0; which < CGH_LAYER_FILES; which++)
            layer->by_passes[which] = may_use_passes && cgh_passes_can_load(&layer->image, which);
    }
    return CGH_OK;
}

static cgh_status load(void *source, int index, int threads, cgh_error *error) {
    cgh_layers *layers = source;
    const int layer = index / CGH_LAYER_FILES, which = index % CGH_LAYER_FILES;
    cgh_layer_image *image = &layers->items[layer].image;
    if (!cgh_layer_file(image->layer, which)->path || layers->items[layer].by_passes[which])
        return CGH_OK;
    return blame(layers, layer, which, cgh_layer_load(image, which, threads, error), error);
}

static void free_layers(void *source, cgh_spares *spares) {
    cgh_layers *layers = source;
    for (int i = 0; layers->items && i < layers->scene->layer_count; i++) {
        if (i < CGH_MOST_SPARES)
            cgh_layer_spare(&layers->items[i].image, &spares->tables[i]);
        cgh_layer_free(&layers->items[i].image);
    }
    free(layers->items);
}

/* ---- On the GPU ---- */

static cgh_status make_room(const cgh_runtime *runtime, int64_t bytes, void **room) {
    hifft_error cause;
    const hifft_status status = hifft_upload(runtime->engine, NULL, bytes, room, &cause);
    return cgh_engine_status(runtime->caller, status, &cause);
}

static cgh_status upload_spilled(cgh_placed_layer *layer, const cgh_runtime *runtime) {
    cgh_layer_image *image = &layer->image;
    char *chunk = malloc(UPLOAD_BYTES);
    if (!chunk)
        return cgh_out_of_memory(runtime->caller->error);
    hifft_error cause;
    hifft_status status = hifft_update(runtime->engine, image->tables, image->layout.index_bytes,
                                       layer->gpu_tables, &cause);
    for (int64_t at = image->layout.index_bytes; status == HIFFT_OK && at < image->table_bytes;
         at += UPLOAD_BYTES) {
        const int64_t bytes = cgh_min(UPLOAD_BYTES, image->table_bytes - at);
        status = hifft_update(runtime->engine, cgh_store_read(&image->store, at, bytes, chunk),
                              bytes, (char *)layer->gpu_tables + at, &cause);
    }
    free(chunk);
    return cgh_engine_status(runtime->caller, status, &cause);
}

static cgh_status upload(cgh_placed_layer *layer, int64_t first, int64_t end,
                         const cgh_runtime *runtime) {
    hifft_error cause;
    const hifft_status status =
        first < end ? hifft_update(runtime->engine, layer->image.tables + first, end - first,
                                   (char *)layer->gpu_tables + first, &cause)
                    : HIFFT_OK;
    return cgh_engine_status(runtime->caller, status, &cause);
}

static cgh_status load_by_passes(cgh_layers *layers, cgh_placed_layer *layer, int which,
                                 const cgh_runtime *runtime) {
    if (!layers->gpu_room)
        CGH_TRY(make_room(runtime, layers->room_bytes, &layers->gpu_room));
    CGH_TRY(cgh_load_by_passes(&layer->image, which, layer->gpu_tables, layers->gpu_room, runtime,
                               &layer->by_passes[which]));
    return layer->by_passes[which]
               ? CGH_OK
               : cgh_layer_load(&layer->image, which, 1, runtime->caller->error);
}

static cgh_status fill_gpu_tables(cgh_layers *layers, cgh_placed_layer *layer,
                                  const cgh_runtime *runtime) {
    static const int in_order[] = {CGH_PICTURE, CGH_PLANE_MAP};
    cgh_layer_image *image = &layer->image;
    CGH_TRY(make_room(runtime, image->table_bytes, &layer->gpu_tables));
    if (image->scratch)
        return upload_spilled(layer, runtime);
    for (int which = 0; which < CGH_LAYER_FILES; which++)
        if (layer->by_passes[which])
            CGH_TRY(blame(layers, layer->index, which,
                          load_by_passes(layers, layer, which, runtime), runtime->caller->error));
    if (image->is_reused && !layer->by_passes[CGH_PICTURE])
        cgh_store_pin(&image->store);
    int64_t done = 0;
    for (int i = 0; i < CGH_COUNT(in_order); i++) {
        const cgh_span part = cgh_layer_part(image, in_order[i]);
        if (!layer->by_passes[in_order[i]])
            continue;
        CGH_TRY(upload(layer, done, part.first, runtime));
        done = cgh_end(part);
    }
    return upload(layer, done, image->table_bytes, runtime);
}

static void warn_of_black(const cgh_layers *layers, cgh_caller *caller) {
    const cgh_scene *scene = layers->scene;
    int count = 0, first = 0;
    for (int i = 0; i < scene->layer_count; i++)
        if (layers->items[i].image.is_black && count++ == 0)
            first = i;
    if (count == 0)
        return;
    cgh_error text;
    cgh_set_message(&text, "%s gives no light within the hologram",
                    scene->layers[first].image.name);
    cgh_warn_once(&(cgh_adviser){scene, caller}, cgh_layer_key(scene, first).text, text.message,
                  count - 1);
}

static cgh_status start(void *source, const cgh_runtime *runtime) {
    cgh_layers *layers = source;
    const cgh_scene *scene = layers->scene;
    for (int i = 0; runtime->has_gpu && i < scene->layer_count; i++)
        CGH_TRY(fill_gpu_tables(layers, &layers->items[i], runtime));
    warn_of_black(layers, runtime->caller);
    for (int i = 0; i < scene->layer_count; i++)
        for (int which = 0; which < CGH_LAYER_FILES; which++)
            if (layers->items[i].image.doubts[which])
                cgh_say(runtime->caller, CGH_WARNING, "%s: %s.%s: %s: %s", scene->file,
                        cgh_layer_key(scene, i).text, keys[which],
                        cgh_layer_file(&scene->layers[i], which)->path,
                        layers->items[i].image.doubts[which]);
    return CGH_OK;
}

static cgh_status stop(void *source, const cgh_runtime *runtime) {
    cgh_layers *layers = source;
    const int count = layers->scene->layer_count;
    hifft_release(runtime->engine, layers->gpu_room, layers->room_bytes);
    for (int i = 0; i < count; i++)
        hifft_release(runtime->engine, layers->items[i].gpu_tables,
                      layers->items[i].image.table_bytes);
    for (int i = 0; i < count; i++)
        CGH_TRY(cgh_store_check(&layers->items[i].image.store, runtime->caller->error));
    return CGH_OK;
}

/* ---- Planes ---- */

static void *open_rows(void *context, int colour, int64_t first_row, int64_t row_count,
                       cgh_placed_image *view) {
    cgh_layer_image *image = context;
    void *window = cgh_layer_window(image, colour, (cgh_span){first_row, row_count}, view);
    if (!image->store.problem)
        return window;
    free(window);
    return NULL;
}

cgh_layer_args cgh_layer_args_of(const cgh_plane *plane, int colour) {
    cgh_placed_layer *layer = (cgh_placed_layer *)plane->context;
    cgh_layer_image *image = &layer->image;
    const int wavelength = colour % CGH_RGB;
    cgh_layer_args args =
        cgh_sheet_args(image->scene, plane, image->layer->phase, layer->index, colour);
    args.on_host = cgh_layer_view(image, image->tables, wavelength);
    args.backdrop_step = cgh_backdrop_step(image, plane->index);
    args.spill.open = image->scratch ? open_rows : NULL;
    args.spill.context = image;
    if (layer->gpu_tables)
        args.on_gpu = cgh_layer_view(image, layer->gpu_tables, wavelength);
    return args;
}

static int list_planes(const void *source, cgh_plane *planes) {
    static const cgh_sheet_kind kind = {{CGH_SHEET_FUNCTIONS}, cgh_layer_args_of};
    const cgh_layers *layers = source;
    int count = 0;
    for (int i = 0; i < layers->scene->layer_count; i++) {
        const cgh_layer_image *image = &layers->items[i].image;
        for (int plane = 0; plane < cgh_planes_of_layer(image->layer); plane++) {
            const bool has_own_rows =
                image->plane_rows[plane].count > 0 && !cgh_backdrop_step(image, plane);
            if (cgh_plane_is_used(image, plane))
                planes[count++] =
                    (cgh_plane){.distance = cgh_distance_of(image->layer, plane),
                                .rows = image->rows,
                                .runs = has_own_rows ? &image->plane_rows[plane] : image->runs,
                                .run_count = has_own_rows ? 1 : image->run_count,
                                .kind = &kind.plane,
                                .context = &layers->items[i],
                                .index = plane};
        }
    }
    return count;
}

static int list_distances(const void *source, json_t *distances) {
    const cgh_layers *layers = source;
    int failures = 0;
    for (int i = 0; i < layers->scene->layer_count; i++) {
        const cgh_layer_image *image = &layers->items[i].image;
        for (int plane = 0; plane < cgh_planes_of_layer(image->layer); plane++)
            if (cgh_plane_is_used(image, plane))
                failures |= json_array_append_new(distances,
                                                  json_real(cgh_distance_of(image->layer, plane)));
    }
    return failures;
}

const cgh_source_kind cgh_layer_source = {
    sizeof(cgh_layers), survey,         allocate, load,       start,
    list_planes,        list_distances, stop,     free_layers};
