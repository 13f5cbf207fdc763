#include "array.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "npy.h"

/* So that no sum of offsets can overflow. */
static const double MOST_BYTES = 0x1p56;

cgh_number_type cgh_array_type(const cgh_array *array) {
    return cgh_parse_dtype(array->dtype);
}

static void pack_strides(cgh_array *array) {
    int64_t bytes = cgh_array_type(array).bytes;
    for (int axis = array->axes - 1; axis >= 0; bytes *= array->shape[axis--])
        array->strides[axis] = bytes;
}

static double bytes_of(const cgh_array *array) {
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
    if (is_empty || fmax(reach, bytes_of(own)) > MOST_BYTES)
        return cgh_fail(error, CGH_INVALID,
                        "%s: found the shape %s; expected some data, within this machine's memory",
                        name, cgh_shape_text(own).message);
    if (reach == 0)
        pack_strides(own);
    return CGH_OK;
}

int64_t cgh_array_count(const cgh_array *array) {
    return (int64_t)bytes_of(array) / cgh_array_type(array).bytes;
}

bool cgh_is_gapless(const cgh_array *array) {
    cgh_array packed = *array;
    pack_strides(&packed);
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

/* ---- Results ---- */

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

static cgh_status check_room(const cgh_array *given, const cgh_array *wanted, cgh_error *error) {
    cgh_array own;
    CGH_TRY(cgh_take_array(given, "the result", &own, error));
    const cgh_number_type type = cgh_array_type(&own), needed = cgh_array_type(wanted);
    if (type.kind != needed.kind || type.bytes != needed.bytes || !cgh_is_own_sample(type) ||
        !cgh_have_one_shape(&own, wanted) || !cgh_is_gapless(&own) ||
        !cgh_is_aligned(type, (uintptr_t)own.data))
        return cgh_fail(error, CGH_INVALID,
                        "the result: expected the dtype '%s' and the shape %s, aligned and in C "
                        "order with no gaps",
                        wanted->dtype, cgh_shape_text(wanted).message);
    return CGH_OK;
}

cgh_status cgh_result_provide(cgh_result *result, cgh_array wanted, cgh_error *error) {
    if (!result->array || result->array->struct_size != sizeof wanted)
        return cgh_fail(error, CGH_INVALID,
                        "expected an array for the result, with its struct_size");
    if (result->array->data)
        return check_room(result->array, &wanted, error);
    const double bytes = bytes_of(&wanted);
    if (bytes > MOST_BYTES || !(wanted.data = malloc((size_t)bytes)))
        return cgh_fail(error, CGH_NO_ROOM,
                        "out of memory for a result of %s; a file can take any size",
                        cgh_bytes_text(bytes).text);
    pack_strides(&wanted);
    *result->array = wanted;
    result->is_ours = true;
    return CGH_OK;
}

double cgh_result_bytes(const cgh_result *result) {
    return result->is_ours ? bytes_of(result->array) : 0;
}

cgh_status cgh_result_end(cgh_result *result, cgh_status status) {
    if (status != CGH_OK && result->is_ours)
        cgh_array_free(result->array);
    return status;
}

void cgh_array_free(cgh_array *array) {
    if (!array)
        return;
    free(array->data);
    array->data = NULL;
}
