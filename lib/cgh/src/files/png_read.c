#include <stdlib.h>
#include <string.h>

#include "png_errors.h"
#include "raster.h"

enum { LARGEST_RECIPE = 256 << 20 };

static cgh_status keep_recipe(png_structp png, png_infop info, cgh_raster *raster,
                              cgh_error *error) {
    png_textp texts;
    for (int i = png_get_text(png, info, &texts, NULL) - 1; i >= 0 && !raster->text; i--)
        if (strcmp(texts[i].key, CGH_PNG_RECIPE_KEY) == 0 &&
            !(raster->text = strdup(texts[i].text)))
            return cgh_out_of_memory(error);
    return CGH_OK;
}

static cgh_status decode(png_structp png, png_infop info, cgh_read_depth depth, cgh_raster *raster,
                         cgh_error *error) {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_malloc_max(png, LARGEST_RECIPE);
    png_read_info(png, info);
    raster->width = png_get_image_width(png, info);
    raster->height = png_get_image_height(png, info);
    raster->bits = png_get_bit_depth(png, info);
    const int type = png_get_color_type(png, info);
    const bool keyed = png_get_valid(png, info, PNG_INFO_tRNS);
    if (keyed || type == PNG_COLOR_TYPE_PALETTE) {
        png_set_expand(png);
        raster->bits = raster->bits == 16 ? 16 : 8;
    }
    raster->colours = type & PNG_COLOR_MASK_COLOR ? 3 : 1;
    raster->has_alpha = keyed || (type & PNG_COLOR_MASK_ALPHA);
    raster->sample = raster->bits == 16 ? CGH_UINT16 : CGH_UINT8;
    raster->scratch_bytes = 2 * (double)cgh_raster_row_bytes(raster);
    CGH_TRY(keep_recipe(png, info, raster, error));
    CGH_TRY(cgh_raster_begin(raster, depth, error));
    if (depth == CGH_HEADER_ONLY)
        return CGH_OK;

    png_set_packing(png);
    png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const int64_t row_bytes = cgh_raster_row_bytes(raster);
    if (png_get_rowbytes(png, info) != (size_t)row_bytes)
        png_error(png, "its rows do not match its header");
    for (int pass = 0; pass < passes; pass++)
        for (int64_t row = 0; row < raster->height; row++)
            png_read_row(png, (png_bytep)raster->pixels + row * row_bytes, NULL);
    png_read_end(png, NULL);
    return CGH_OK;
}

static cgh_status decode_or_explain(png_structp png, png_infop info, cgh_read_depth depth,
                                    cgh_raster *raster, cgh_error *error) {
    if (setjmp(png_jmpbuf(png))) {
        cgh_add_context(error, "a damaged or truncated PNG");
        return CGH_INVALID;
    }
    return decode(png, info, depth, raster, error);
}

cgh_status cgh_read_png(FILE *file, cgh_read_depth depth, cgh_raster *raster, cgh_error *error) {
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, error, cgh_png_error, cgh_png_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    const cgh_status status =
        info ? decode_or_explain(png, info, depth, raster, error) : cgh_out_of_memory(error);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}
