/* An array in memory as an image. It is used where it lies if it can be, and otherwise converted.
 */
#include <stdlib.h>

#include "array.h"
#include "axes.h"
#include "readers.h"

static bool are_samples(cgh_number_type type, cgh_lent_pixels page) {
    /* Pillow's true is 255. */
    return cgh_is_own_sample(type) && type.kind != 'b' &&
           cgh_is_aligned(type, (uintptr_t)page.start | (uintptr_t)page.row |
                                    (uintptr_t)page.column | (uintptr_t)page.channel);
}

static bool is_usable_in_place(const cgh_reading *reading, cgh_number_type type,
                               cgh_lent_pixels page) {
    const cgh_raster *raster = reading->raster;
    const int64_t channels = cgh_raster_channels(raster), row_bytes = cgh_raster_row_bytes(raster);
    return are_samples(type, page) && (channels == 1 || page.channel == type.bytes) &&
           page.column == channels * type.bytes &&
           (reading->use == CGH_FOR_POINTS ? page.row == row_bytes : page.row >= row_bytes);
}

static cgh_status convert(cgh_reading *reading, cgh_number_type type, cgh_lent_pixels page) {
    const cgh_raster *raster = reading->raster;
    const int64_t channels = cgh_raster_channels(raster), bytes = cgh_sample_bytes(raster->sample);
    CGH_TRY(cgh_reading_make_room(reading));
    for (int64_t row = 0; row < raster->height; row++) {
        for (int64_t channel = 0; channel < channels; channel++)
            cgh_convert_spaced_numbers(type, page.start + row * page.row + channel * page.channel,
                                       page.column, raster->width, raster->sample,
                                       (char *)cgh_reading_row(reading, row) + channel * bytes,
                                       channels * bytes);
        cgh_reading_keep_row(reading, row);
    }
    return cgh_store_check(&raster->pixels, reading->error);
}

static cgh_status read_page(const cgh_array *array, bool wants_pixels, cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    const cgh_number_type type = cgh_array_type(array);
    cgh_image_axes axes;
    cgh_choose_sample(type, raster);
    if (!cgh_choose_axes((cgh_shape){array->shape, array->axes, .type = type}, reading->use, raster,
                         &axes))
        return cgh_refuse_shape(cgh_shape_text(array).message, reading->error);
    CGH_TRY(cgh_reading_check_size(reading));
    const cgh_lent_pixels page = {cgh_array_item(array, axes.page_axes, raster->page),
                                  array->strides[axes.of_rows],
                                  array->strides[axes.of_rows + 1],
                                  axes.of_channels < 0 ? 0 : array->strides[axes.of_channels],
                                  array->on_gpu,
                                  array->stream};
    if (are_samples(type, page))
        raster->lent = page;
    raster->is_bound = is_usable_in_place(reading, type, page);
    /* A hologram's copy is made as it is opened. */
    if (reading->use != CGH_FOR_HOLOGRAM)
        raster->decoder_bytes = cgh_store_memory((double)cgh_bytes_on_gpu(array));
    if (!wants_pixels)
        return CGH_OK;
    if (raster->is_bound) {
        raster->pixels.memory = (char *)page.start;
        raster->stride = page.row;
        return CGH_OK;
    }
    const cgh_status status = convert(reading, type, page);
    free(reading->row);
    return status;
}

cgh_status cgh_read_array(const cgh_array *array, bool wants_pixels, cgh_reading *reading) {
    if (!wants_pixels || !array->on_gpu)
        return read_page(array, wants_pixels, reading);
    cgh_raster *raster = reading->raster;
    cgh_array own = *array;
    cgh_store copy;
    cgh_status status = cgh_store_create(&copy, cgh_bytes_on_gpu(array), NULL, reading->error);
    if (status == CGH_OK)
        status = cgh_download_array(&own, copy.memory, reading->error);
    if (status == CGH_OK)
        status = read_page(&own, true, reading);
    if (raster->is_bound) { /* to the copy, which it takes over */
        copy.memory = raster->pixels.memory;
        raster->pixels = copy;
    } else {
        cgh_store_free(&copy);
    }
    raster->is_bound = false;
    raster->lent = (cgh_lent_pixels){0};
    return status;
}
