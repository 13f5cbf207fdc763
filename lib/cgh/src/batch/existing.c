#include "existing.h"

#include "formats/mask_file.h"
#include "render/mask_order.h"
#include "scene/recipe.h"
#include "sources/maps.h"

static json_t *recipe_of_tiles(const char *path, int64_t tile) {
    json_t *list;
    cgh_json_load(os_path_with(path, ".tiles.json").text, CGH_LARGEST_RECIPE_MIB, 0, &list, NULL);
    const json_t *tiles = json_object_get(list, "tiles");
    bool is_whole = json_integer_value(json_object_get(list, "tile")) == tile;
    for (size_t i = 0; is_whole && i < json_array_size(tiles); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(tiles, i), "file"));
        is_whole = name && os_exists(os_path_in(os_folder_of(path).text, name).text);
    }
    json_t *recipe = is_whole ? json_incref(json_object_get(list, "recipe")) : NULL;
    json_decref(list);
    return recipe;
}

static json_t *recipe_of_file(const char *path, cgh_raster *header) {
    json_t *recipe = NULL;
    if (cgh_raster_survey(&(cgh_file){.path = (char *)path, .use = CGH_FOR_HOLOGRAM}, header,
                          NULL) == CGH_OK &&
        !header->is_cut_short)
        cgh_recipe_find(path, header->text, 0, &recipe, NULL);
    else
        header->width = 0;
    cgh_raster_free(header);
    return recipe;
}

static json_t *recipe_of_mask(const char *path, const cgh_mask_format *format) {
    json_t *recipe = NULL;
    if (cgh_mask_file_is_whole(path, format))
        cgh_recipe_find(path, NULL, 0, &recipe, NULL);
    return recipe;
}

bool cgh_is_foreign_image(const char *path) {
    cgh_raster header;
    json_t *recipe = recipe_of_file(path, &header);
    json_decref(recipe);
    return header.width > 0 && !recipe;
}

static bool has_member(const json_t *recipe, const char *key, json_t *expected) {
    const bool is_equal = json_equal(json_object_get(recipe, key), expected);
    json_decref(expected);
    return is_equal;
}

static bool matches(const json_t *recipe, cgh_rendering *rendering) {
    const cgh_job *job = &rendering->job;
    cgh_depth *depth = cgh_scene_depth(&rendering->scene);
    cgh_extremes extent;
    if (depth && !depth->has_range &&
        (cgh_read_depth_extent(depth, cgh_job_spill_folder(job), 0, &extent, NULL) != CGH_OK ||
         cgh_set_depth_range(depth, &extent, NULL) != CGH_OK))
        return false;
    if (json_object_get(recipe, "continued") ||
        !has_member(recipe, "scene", cgh_scene_json(&rendering->scene)))
        return false;
    if (rendering->destination.layout.writer->mask &&
        !has_member(recipe, "mask", cgh_mask_json(&rendering->destination)))
        return false;
    for (int i = 0; i < rendering->file_count; i++)
        if (cgh_file_digest(rendering->files[i], &rendering->digests[i], NULL) != CGH_OK)
            return false;
    return has_member(recipe, "inputs", cgh_rendering_inputs(rendering));
}

/* Numbered subframes are whole if all have one recipe. */
static json_t *recipe_of_subframes(const char *path, int count, cgh_raster *header) {
    json_t *recipe = recipe_of_file(cgh_numbered_path(path, 0).text, header);
    for (int subframe = 1; recipe && subframe < count; subframe++) {
        json_t *next = recipe_of_file(cgh_numbered_path(path, subframe).text, header);
        const bool is_equal = json_equal(recipe, next);
        json_decref(recipe);
        recipe = is_equal ? json_incref(next) : NULL;
        json_decref(next);
    }
    return recipe;
}

bool cgh_output_is_current(cgh_rendering *rendering) {
    const char *path = rendering->destination.path;
    const int64_t tile = rendering->job.caller.options.tile;
    const int64_t *size = rendering->scene.size;
    cgh_raster header = {.width = size[CGH_X], .height = size[CGH_Y]};
    const cgh_mask_format *mask = rendering->destination.layout.writer->mask;
    json_t *recipe = tile   ? recipe_of_tiles(path, tile)
                     : mask ? recipe_of_mask(path, mask)
                     : cgh_is_numbered(&rendering->destination.layout)
                         ? recipe_of_subframes(path, rendering->scene.subframes, &header)
                         : recipe_of_file(path, &header);
    const bool is_current = recipe && header.width == size[CGH_X] && header.height == size[CGH_Y] &&
                            matches(recipe, rendering);
    json_decref(recipe);
    return is_current;
}
