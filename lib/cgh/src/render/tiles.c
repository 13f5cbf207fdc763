/* Cuts an assembled hologram into files for a mask writer, and lists them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "destination.h"
#include "os/text.h"
#include "scene/recipe.h"

/* "mask.tif" gives "mask-r0001-c0001.tif", and so on. The caller frees it; NULL without memory. */
static char *tile_path(const char *whole, int64_t row, int64_t column) {
    const char *extension = strrchr(whole, '.');
    return os_asprintf("%.*s-r%04d-c%04d%s", (int)(extension - whole), whole, (int)row + 1,
                       (int)column + 1, extension);
}

/* An earlier run with more tiles leaves some that this one does not replace. */
static void warn_of_stale_tile(const cgh_destination *destination, int64_t row, int64_t column) {
    char *path = tile_path(destination->path, row, column);
    if (path && os_exists(path))
        cgh_say(&destination->job->caller, CGH_WARNING,
                "%s is left from an earlier run, and others may be; use only the tiles in "
                "%s.tiles.json",
                path, destination->path);
    free(path);
}

static cgh_status write_tile(cgh_destination *destination, int64_t row, int64_t column,
                             json_t *tiles) {
    cgh_job *job = destination->job;
    const cgh_layout *whole = &destination->layout;
    const int64_t top = row * job->caller.options.tile, left = column * job->caller.options.tile;
    cgh_layout layout = *whole;
    layout.width = cgh_min(job->caller.options.tile, whole->width - left);
    layout.height = cgh_min(job->caller.options.tile, whole->height - top);
    cgh_place_in_mask(whole, top, left, (int64_t[]){layout.width, layout.height},
                      layout.mask.corner);
    snprintf(layout.mask.cell.text, sizeof layout.mask.cell.text, "HOLOGRAM_R%04d_C%04d",
             (int)row + 1, (int)column + 1);
    char *path = tile_path(destination->path, row, column);
    if (!path)
        return cgh_out_of_memory(job->caller.error);
    const int64_t from_axis[2] = {left - whole->width / 2, top - whole->height / 2};
    cgh_status status = cgh_job_protect(job, path);
    if (status == CGH_OK)
        status = cgh_destination_add_file(destination, path, &layout, top, left);
    if (status == CGH_OK &&
        json_array_append_new(tiles,
                              json_pack("{ss sI sI s[II] s[ff]}", "file", os_base_name(path), "row",
                                        (json_int_t)top, "column", (json_int_t)left, "size",
                                        (json_int_t)layout.width, (json_int_t)layout.height,
                                        "position", (double)from_axis[CGH_X] * whole->pitch[CGH_X],
                                        (double)from_axis[CGH_Y] * whole->pitch[CGH_Y])))
        status = cgh_fail(job->caller.error, CGH_INVALID, "%s: expected a name in UTF-8", path);
    free(path);
    return status;
}

static cgh_status write_tile_list(cgh_destination *destination, json_t *tiles, const char *recipe) {
    cgh_job *job = destination->job;
    json_t *list =
        json_pack("{ss si sI sO so}", "format", "cgh-tiles", "version", CGH_FORMAT_VERSION, "tile",
                  (json_int_t)job->caller.options.tile, "tiles", tiles, "recipe",
                  cgh_json_parse(recipe, strlen(recipe), 0, NULL));
    char *text = cgh_json_dump(list, JSON_INDENT(1));
    const os_path path = os_path_with(destination->path, ".tiles.json");
    json_decref(list);
    cgh_status status =
        text ? cgh_job_protect(job, path.text) : cgh_out_of_memory(job->caller.error);
    if (status == CGH_OK)
        status = cgh_staged_open_as(path.text, (cgh_staging){.tag = cgh_journal_tag(&job->journal)},
                                    &destination->tile_list, job->caller.error);
    if (status == CGH_OK)
        status = cgh_staged_finish_with(destination->tile_list, text, job->caller.error);
    free(text);
    return status;
}

cgh_status cgh_write_tiles(cgh_destination *destination, const char *recipe) {
    const int64_t tile = destination->job->caller.options.tile;
    const int64_t across = cgh_divide_up(destination->layout.width, tile),
                  count = across * cgh_divide_up(destination->layout.height, tile);
    warn_of_stale_tile(destination, 0, across);
    warn_of_stale_tile(destination, count / across, 0);
    json_t *tiles = json_array();
    cgh_status status = CGH_OK;
    for (int64_t i = 0; status == CGH_OK && i < count; i++) {
        status = write_tile(destination, i / across, i % across, tiles);
        if (status == CGH_OK)
            status = cgh_tell_progress(&destination->job->caller, 1);
    }
    if (status == CGH_OK)
        status = write_tile_list(destination, tiles, recipe);
    json_decref(tiles);
    return status;
}
