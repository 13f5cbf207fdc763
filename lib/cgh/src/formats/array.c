#include "array.h"

#include <hifft_passes.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "npy.h"

cgh_number_type cgh_array_type(const cgh_array *array) {
    return cgh_parse_dtype(array->dtype);
}

void cgh_pack_strides(cgh_array *array) {
    int64_t bytes = cgh_array_type(array).bytes;
    for (int axis = array->axes - 1; axis >= 0; bytes *= array->shape[axis--])
        array->strides[axis] = bytes;
}

double cgh_array_bytes(const cgh_array *array) {
    double bytes = cgh_array_type(array).bytes;
    for (int axis = 0; axis < array->axes; axis++)
        bytes *= (double)array->shape[axis];
    return bytes;
}

cgh_status cgh_take_array(const cgh_array *given, const char *name, cgh_array *own,
                          cgh_error *error) {
    CGH_TRY(cgh_read_sized(own, sizeof *own, given, error));
    own->dtype[sizeof own->dtype - 1] = '\0';
    if (!given || own->axes < 1 || own->axes > CGH_MOST_AXES)
        return cgh_fail(error, CGH_INVALID, "%s: expected an array of 1 to %d axes", name,
                        CGH_MOST_AXES);
    if (!cgh_choose_sample(cgh_array_type(own), &(cgh_raster){0})) {
        cgh_refuse_dtype(own->dtype, error);
        cgh_add_context(error, "%s", name);
        return CGH_INVALID;
    }
    double reach = 0;
    bool is_empty = !own->data;
    for (int axis = 0; axis < own->axes; axis++) {
        is_empty |= own->shape[axis] < 1;
        reach += fabs((double)own->strides[axis]) * (double)own->shape[axis];
    }
    if (is_empty || fmax(reach, cgh_array_bytes(own)) > CGH_MOST_ARRAY_BYTES)
        return cgh_fail(error, CGH_INVALID,
                        "%s: found the shape %s; expected some data, within this machine's memory",
                        name, cgh_shape_text(own).message);
    if (reach == 0)
        cgh_pack_strides(own);
    return CGH_OK;
}

int64_t cgh_array_count(const cgh_array *array) {
    return (int64_t)cgh_array_bytes(array) / cgh_array_type(array).bytes;
}

bool cgh_is_gapless(const cgh_array *array) {
    cgh_array packed = *array;
    cgh_pack_strides(&packed);
    for (int axis = 0; axis < array->axes; axis++)
        if (array->shape[axis] > 1 && array->strides[axis] != packed.strides[axis])
            return false;
    return true;
}

char *cgh_array_item(const cgh_array *array, int axes, int64_t index) {
    int64_t offset = 0;
    for (int axis = axes - 1; axis >= 0; index /= array->shape[axis--])
        offset += index % array->shape[axis] * array->strides[axis];
    return (char *)array->data + offset;
}

cgh_error cgh_shape_text(const cgh_array *array) {
    cgh_error text = {"("};
    for (int axis = 0; axis < array->axes; axis++)
        cgh_append_message(&text, "%s%" PRId64, axis ? ", " : "", array->shape[axis]);
    cgh_append_message(&text, ")");
    return text;
}

bool cgh_have_one_shape(const cgh_array *a, const cgh_array *b) {
    return a->axes == b->axes &&
           memcmp(a->shape, b->shape, (size_t)a->axes * sizeof *a->shape) == 0;
}

/* ---- New arrays ---- */

cgh_array cgh_array_of(cgh_sample sample) {
    cgh_array array = {.struct_size = sizeof array};
    snprintf(array.dtype, sizeof array.dtype, "%c%s", sample == CGH_UINT8 ? '|' : '<',
             cgh_npy_types[sample]);
    return array;
}

void cgh_add_axis(cgh_array *array, int64_t length) {
    array->shape[array->axes++] = length;
}

void cgh_add_page_axes(cgh_array *array, int colours, int64_t height, int64_t width) {
    if (colours > 1)
        cgh_add_axis(array, colours);
    cgh_add_axis(array, height);
    cgh_add_axis(array, width);
}

/* ---- On a GPU ---- */

/* How far the array reaches below its first number, if `sign` is -1, or else above it. */
static int64_t reach_of(const cgh_array *array, int64_t sign) {
    int64_t reach = 0;
    for (int axis = 0; axis < array->axes; axis++)
        reach += cgh_max(sign * array->strides[axis], 0) * (array->shape[axis] - 1);
    return reach;
}

int64_t cgh_bytes_on_gpu(const cgh_array *array) {
    return array->on_gpu ? reach_of(array, -1) + reach_of(array, 1) + cgh_array_type(array).bytes
                         : 0;
}

cgh_status cgh_download_array(cgh_array *array, void *room, cgh_error *error) {
    const int64_t below = reach_of(array, -1);
    hifft_error cause;
    if (hifft_copy_across(room, (char *)array->data - below, cgh_bytes_on_gpu(array), array->stream,
                          &cause) != HIFFT_OK)
        return cgh_fail(error, CGH_FAILED, "cannot read an array on the GPU: %s", cause.message);
    array->data = (char *)room + below;
    array->on_gpu = false;
    return CGH_OK;
}

cgh_status cgh_bring_to_host(cgh_array *array, void **room, cgh_error *error) {
    *room = NULL;
    if (!array->on_gpu)
        return CGH_OK;
    *room = malloc((size_t)cgh_bytes_on_gpu(array));
    return *room ? cgh_download_array(array, *room, error) : cgh_out_of_memory(error);
}
