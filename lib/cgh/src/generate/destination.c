#include "destination.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scene/recipe.h"

enum { MOST_TILES = 1 << 16, TILE_RECORD_BYTES = 16 << 10, FILLING_BYTES = 1 << 20 };

static int64_t row_bytes(const cgh_layout *layout) {
    return layout->width * cgh_sample_bytes(layout->sample);
}

static int64_t assembled_bytes(const cgh_layout *layout) {
    return row_bytes(layout) * layout->height * layout->colours;
}

static int64_t tiles_along(const cgh_destination *destination, int64_t pixels) {
    return destination->job->options.tile ? cgh_divide_up(pixels, destination->job->options.tile)
                                          : 1;
}

static cgh_status check_format(const cgh_destination *destination, const cgh_scene *scene) {
    const cgh_layout *layout = &destination->layout;
    const int64_t tile = destination->job->options.tile;
    cgh_error *error = destination->job->error;
    if (scene->encoding == CGH_COMPLEX && cgh_interleaves(layout))
        return cgh_fail(error, CGH_INVALID,
                        "%s: encoding: found \"complex\", which a PNG or BMP cannot hold; expected "
                        "an output that ends in .tif or .npy",
                        scene->file);
    if (layout->format != CGH_BMP)
        return CGH_OK;
    if (scene->bits > 8)
        return cgh_fail(error, CGH_INVALID, "%s: bits: found %d; expected at most 8 in a BMP",
                        scene->file, scene->bits);
    cgh_layout largest = *layout;
    largest.width =
        (tile ? cgh_min(tile, layout->width) : layout->width) + 32; /* rows are padded */
    largest.height = tile ? cgh_min(tile, layout->height) : layout->height;
    if (cgh_layout_bytes(&largest) > 0x1p32 - 0x1p11)
        return cgh_fail(error, CGH_INVALID, "%s: a BMP holds under 4 GiB; expected .tif, or --tile",
                        destination->path);
    return CGH_OK;
}

cgh_status cgh_destination_choose(cgh_destination *destination, cgh_job *job,
                                  const cgh_scene *scene, cgh_target target) {
    const char *path = target.path;
    *destination =
        (cgh_destination){.job = job,
                          .path = path,
                          .layout = {.width = scene->size[CGH_X],
                                     .height = scene->size[CGH_Y],
                                     .pages = 1,
                                     .colours = scene->colours,
                                     .sample = cgh_hologram_sample(scene),
                                     .pitch = {scene->pitch[CGH_X], scene->pitch[CGH_Y]}}};
    cgh_layout *layout = &destination->layout;
    if (target.buffer) {
        destination->is_assembled = true;
        destination->pixels.memory = target.buffer;
        return job->options.tile ? cgh_fail(job->error, CGH_INVALID, "expected no tiles in memory")
                                 : CGH_OK;
    }
    if (path)
        CGH_TRY(cgh_format_of(path, &layout->format, job->error));
    else if (!job->options.dry_run)
        return cgh_fail(job->error, CGH_INVALID, "expected the name of an output file");
    const bool holds_bits =
        layout->format == CGH_TIFF || (cgh_interleaves(layout) && scene->colours == 1);
    layout->bilevel = holds_bits && scene->encoding != CGH_COMPLEX && scene->bits == 1;
    const int64_t tile = job->options.tile;
    if (tile < 0 || tile > CGH_LONGEST_SIDE ||
        tiles_along(destination, layout->width) * tiles_along(destination, layout->height) >
            MOST_TILES)
        return cgh_fail(job->error, CGH_INVALID,
                        "--tile: found %lld; expected a size that gives at most %d tiles",
                        (long long)tile, MOST_TILES);
    CGH_TRY(check_format(destination, scene));

    const bool rows_come_backwards = scene->slm.flips >> CGH_Y & 1;
    destination->is_assembled =
        tile || scene->colours > 1 || (layout->format == CGH_PNG && rows_come_backwards);
    const int64_t files =
        tiles_along(destination, layout->width) * tiles_along(destination, layout->height);
    destination->outputs = calloc((size_t)files, sizeof(cgh_output *));
    if (destination->is_assembled) {
        job->problem.held_bytes +=
            (double)files * TILE_RECORD_BYTES + FILLING_BYTES + 8 * (double)row_bytes(layout);
        job->problem.bulk[CGH_IN_MEMORY].held += cgh_store_memory((double)assembled_bytes(layout));
        job->problem.spilled_bytes += (double)assembled_bytes(layout);
    }
    return destination->outputs ? CGH_OK : cgh_out_of_memory(job->error);
}

cgh_status cgh_destination_allocate(cgh_destination *destination) {
    if (!destination->is_assembled || !destination->path)
        return CGH_OK;
    return cgh_store_create(&destination->pixels, assembled_bytes(&destination->layout),
                            cgh_job_spill_folder(destination->job), destination->job->error);
}

/* Opens the next file and, if the hologram is assembled, fills it from that row and column. */
static cgh_status open_file(cgh_destination *destination, const char *path,
                            const cgh_layout *layout, int64_t top, int64_t left) {
    cgh_output **output = &destination->outputs[destination->output_count++];
    CGH_TRY(cgh_job_open_output(destination->job, path, layout, output));
    if (!destination->is_assembled)
        return CGH_OK;
    const int64_t pitch = row_bytes(&destination->layout);
    const cgh_assembly from = {&destination->pixels,
                               top * pitch + left * cgh_sample_bytes(layout->sample), pitch,
                               pitch * destination->layout.height};
    return cgh_output_fill(*output, &from, destination->job->error);
}

/* "mask.tif" gives "mask-r0001-c0001.tif", and so on. The caller frees it; NULL without memory. */
static char *tile_path(const char *whole, int64_t row, int64_t column) {
    const char *extension = strrchr(whole, '.');
    char *path;
    const int length = asprintf(&path, "%.*s-r%04d-c%04d%s", (int)(extension - whole), whole,
                                (int)row + 1, (int)column + 1, extension);
    return length < 0 ? NULL : path;
}

/* An earlier run with more tiles leaves some that this one does not replace. */
static void warn_of_stale_tile(const cgh_destination *destination, int64_t row, int64_t column) {
    char *path = tile_path(destination->path, row, column);
    if (path && access(path, F_OK) == 0)
        cgh_job_say(destination->job, CGH_WARNING,
                    "%s is left from an earlier run, and others may be; use only the tiles in "
                    "%s.tiles.json",
                    path, destination->path);
    free(path);
}

static cgh_status write_tile(cgh_destination *destination, int64_t row, int64_t column,
                             json_t *tiles) {
    cgh_job *job = destination->job;
    const cgh_layout *whole = &destination->layout;
    const int64_t top = row * job->options.tile, left = column * job->options.tile;
    cgh_layout layout = *whole;
    layout.width = cgh_min(job->options.tile, whole->width - left);
    layout.height = cgh_min(job->options.tile, whole->height - top);
    char *path = tile_path(destination->path, row, column);
    if (!path)
        return cgh_out_of_memory(job->error);
    const int64_t from_axis[2] = {left - whole->width / 2, top - whole->height / 2};
    cgh_status status = cgh_job_protect(job, path);
    if (status == CGH_OK)
        status = open_file(destination, path, &layout, top, left);
    if (status == CGH_OK &&
        json_array_append_new(tiles,
                              json_pack("{ss sI sI s[II] s[ff]}", "file", basename(path), "row",
                                        (json_int_t)top, "column", (json_int_t)left, "size",
                                        (json_int_t)layout.width, (json_int_t)layout.height,
                                        "position", (double)from_axis[CGH_X] * whole->pitch[CGH_X],
                                        (double)from_axis[CGH_Y] * whole->pitch[CGH_Y])))
        status = cgh_fail(job->error, CGH_INVALID, "%s: expected a name in UTF-8", path);
    free(path);
    return status;
}

static cgh_status write_tile_list(cgh_destination *destination, json_t *tiles, const char *recipe) {
    cgh_job *job = destination->job;
    json_t *list = json_pack("{ss si sI sO so}", "format", "cgh-tiles", "version",
                             CGH_FORMAT_VERSION, "tile", (json_int_t)job->options.tile, "tiles",
                             tiles, "recipe", json_loads(recipe, 0, NULL));
    char *text = cgh_json_dump(list, JSON_INDENT(1)), *path;
    if (asprintf(&path, "%s.tiles.json", destination->path) < 0)
        path = NULL;
    json_decref(list);
    cgh_status status = text && path ? cgh_job_protect(job, path) : cgh_out_of_memory(job->error);
    if (status == CGH_OK)
        status = cgh_staged_open(path, &destination->tile_list, job->error);
    if (status == CGH_OK)
        status = cgh_staged_finish_with(destination->tile_list, text, job->error);
    free(path);
    free(text);
    return status;
}

cgh_status cgh_destination_open(cgh_destination *destination, const char *recipe) {
    cgh_layout layout = destination->layout;
    layout.text = recipe;
    const cgh_options *options = &destination->job->options;
    if (!destination->path) {
        if (options->message)
            options->message(options->context, CGH_ANSWER, recipe);
        return CGH_OK;
    }
    if (!options->tile)
        return open_file(destination, destination->path, &layout, 0, 0);
    const int64_t across = tiles_along(destination, layout.width),
                  count = across * tiles_along(destination, layout.height);
    warn_of_stale_tile(destination, 0, across);
    warn_of_stale_tile(destination, count / across, 0);
    json_t *tiles = json_array();
    cgh_status status = CGH_OK;
    for (int64_t i = 0; status == CGH_OK && i < count; i++) {
        status = write_tile(destination, i / across, i % across, tiles);
        if (status == CGH_OK)
            status = cgh_job_progress(destination->job, destination->job->work_total);
    }
    if (status == CGH_OK)
        status = write_tile_list(destination, tiles, recipe);
    json_decref(tiles);
    return status;
}

bool cgh_destination_needs_order(const cgh_destination *destination) {
    return !destination->is_assembled && destination->layout.format == CGH_PNG;
}

bool cgh_destination_write(cgh_destination *destination, int colour, cgh_span span, void *rows,
                           int64_t pitch) {
    if (!destination->is_assembled)
        return cgh_output_write(*destination->outputs, 0, span, rows, pitch);
    const int64_t bytes = row_bytes(&destination->layout),
                  first = colour * destination->layout.height + span.first;
    for (int64_t row = 0; row < span.count; row++)
        cgh_store_write(&destination->pixels, (first + row) * bytes, bytes,
                        (char *)rows + row * pitch);
    return !destination->pixels.problem;
}

cgh_status cgh_destination_check(const cgh_destination *destination) {
    cgh_error *error = destination->job->error;
    CGH_TRY(cgh_store_check(&destination->pixels, error));
    return destination->output_count && *destination->outputs
               ? cgh_output_check(*destination->outputs, error)
               : CGH_OK;
}

cgh_status cgh_destination_publish(cgh_destination *destination) {
    cgh_job *job = destination->job;
    if (!destination->is_assembled)
        CGH_TRY(cgh_output_finish(*destination->outputs, job->error));
    CGH_TRY(cgh_job_publish(job, destination->outputs, destination->output_count));
    return destination->tile_list ? cgh_staged_publish(destination->tile_list, job->error) : CGH_OK;
}

void cgh_destination_close(cgh_destination *destination) {
    for (size_t i = 0; i < destination->output_count; i++)
        cgh_output_close(destination->outputs[i]);
    cgh_staged_close(destination->tile_list);
    free(destination->outputs);
    cgh_store_free(&destination->pixels);
}
