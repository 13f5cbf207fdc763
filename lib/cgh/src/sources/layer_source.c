#include "layer_source.h"

#include <stdlib.h>
#include <string.h>

#include "advice.h"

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

static cgh_status survey(void *source, cgh_scene *scene, cgh_caller *caller, cgh_needs *needs,
                         cgh_source_summary *summary) {
    cgh_layers *layers = source;
    *layers = (cgh_layers){scene, calloc((size_t)scene->layer_count + 1, sizeof *layers->items)};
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
    }
    return CGH_OK;
}

static cgh_status allocate(void *source, const char *scratch, cgh_spares *spares,
                           cgh_error *error) {
    cgh_layers *layers = source;
    const int count = layers->scene->layer_count;
    for (int i = 0; i < cgh_min(count, CGH_MOST_SPARES) && !scratch; i++)
        cgh_layer_reuse(&layers->items[i].image, &spares->tables[i]);
    for (int i = 0; i < count; i++)
        CGH_TRY(cgh_layer_allocate(&layers->items[i].image, scratch, error));
    return CGH_OK;
}

static cgh_status load(void *source, int index, int threads, cgh_error *error) {
    cgh_layers *layers = source;
    const int layer = index / CGH_LAYER_FILES, which = index % CGH_LAYER_FILES;
    cgh_layer_image *image = &layers->items[layer].image;
    if (!cgh_layer_file(image->layer, which)->path)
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

static cgh_status upload(cgh_placed_layer *layer, const cgh_runtime *runtime) {
    cgh_layer_image *image = &layer->image;
    if (image->is_reused)
        cgh_store_pin(&image->store);
    hifft_error cause;
    const hifft_status status = hifft_upload(runtime->engine, image->scratch ? NULL : image->tables,
                                             image->table_bytes, &layer->gpu_tables, &cause);
    CGH_TRY(cgh_engine_status(runtime->caller, status, &cause));
    return image->scratch ? upload_spilled(layer, runtime) : CGH_OK;
}

static cgh_status start(void *source, const cgh_runtime *runtime) {
    cgh_layers *layers = source;
    const cgh_scene *scene = layers->scene;
    for (int i = 0; i < scene->layer_count; i++) {
        for (int which = 0; which < CGH_LAYER_FILES; which++)
            if (layers->items[i].image.doubts[which])
                cgh_say(runtime->caller, CGH_WARNING, "%s: %s.%s: %s: %s", scene->file,
                        cgh_layer_key(scene, i).text, keys[which],
                        cgh_layer_file(&scene->layers[i], which)->path,
                        layers->items[i].image.doubts[which]);
        if (layers->items[i].image.is_black)
            cgh_say(runtime->caller, CGH_WARNING, "%s: %s: %s gives no light within the hologram",
                    scene->file, cgh_layer_key(scene, i).text, scene->layers[i].image.name);
        if (runtime->has_gpu)
            CGH_TRY(upload(&layers->items[i], runtime));
    }
    return CGH_OK;
}

static cgh_status stop(void *source, const cgh_runtime *runtime) {
    cgh_layers *layers = source;
    const int count = layers->scene->layer_count;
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
    cgh_layer_args args = {.on_host = cgh_layer_view(image, image->tables, wavelength),
                           .seed = (uint64_t)image->scene->seed,
                           .layer = (uint32_t)layer->index,
                           .colour = (uint32_t)colour,
                           .fold = 1,
                           .plane = plane->index,
                           .backdrop_step = cgh_backdrop_step(image, plane->index),
                           .mixes_power = cgh_mixes_power(image->layer),
                           .random = image->layer->phase == CGH_RANDOM,
                           .spill = {image->scratch ? open_rows : NULL, image}};
    if (layer->gpu_tables)
        args.on_gpu = cgh_layer_view(image, layer->gpu_tables, wavelength);
    if (image->layer->phase == CGH_MATCHED)
        args.tilt.at_origin = remainder(-plane->distance / image->scene->wavelength[wavelength], 1);
    return args;
}

static void apply(cgh_program *program, const hifft_op *op, cgh_layer_args args) {
    void *room = cgh_add_apply(program, op, args.on_host.x.count);
    if (room)
        memcpy(room, &args, sizeof args);
}

static void add_light(cgh_program *program, const cgh_plane *plane, cgh_row_request request) {
    cgh_layer_args args = cgh_layer_args_of(plane, request.colour);
    args.tilt.per_column = request.turns_per_column;
    args.fold = request.fold;
    args.behind = request.behind;
    args.add = request.behind != 0;
    args.random &= !request.skips_random_phase;
    if (args.add)
        apply(program, &cgh_mask_op, args);
    const bool has_maps = args.on_host.planes.values || args.on_host.phase.values;
    apply(program, has_maps ? &cgh_mapped_layer_op : &cgh_layer_op, args);
    if (args.backdrop_step)
        apply(program, &cgh_backdrop_op, args);
}

static void add_random_phase(cgh_program *program, const cgh_plane *plane, int colour) {
    const cgh_layer_args args = cgh_layer_args_of(plane, colour);
    if (args.random)
        apply(program, &cgh_random_phase_op, args);
}

static void add_shadow(cgh_program *program, const cgh_plane *plane) {
    cgh_layer_args args = cgh_layer_args_of(plane, 0);
    args.behind = 1;
    apply(program, &cgh_mask_op, args);
}

static int list_planes(const void *source, cgh_plane *planes) {
    static const cgh_plane_kind kind = {add_light, add_random_phase, .add_shadow = add_shadow};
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
                                .kind = &kind,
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
