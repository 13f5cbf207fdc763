#include "result.h"

#include <stdlib.h>
#include <string.h>

static cgh_status check_room(const cgh_array *room, const cgh_array *wanted, cgh_error *error) {
    const cgh_number_type type = cgh_array_type(room), needed = cgh_array_type(wanted);
    if (type.kind != needed.kind || type.bytes != needed.bytes || !cgh_is_own_sample(type) ||
        !cgh_have_one_shape(room, wanted) || !cgh_is_gapless(room) ||
        !cgh_is_aligned(type, (uintptr_t)room->data))
        return cgh_fail(error, CGH_INVALID,
                        "the result: expected the dtype '%s' and the shape %s, aligned and in C "
                        "order with no gaps",
                        wanted->dtype, cgh_shape_text(wanted).message);
    return CGH_OK;
}

static cgh_status refuse_size(const cgh_array *wanted, cgh_error *error) {
    return cgh_fail(error, CGH_NO_ROOM,
                    "out of memory for a result of %s; a file can take any size",
                    cgh_bytes_text(cgh_array_bytes(wanted)).text);
}

static cgh_status make_room(cgh_result *result, const cgh_array *given, cgh_array wanted,
                            cgh_error *error) {
    if (given->on_gpu && !given->allocate)
        return cgh_fail(error, CGH_INVALID, "the result: on a GPU, expected `data` or `allocate`");
    if (cgh_array_bytes(&wanted) > CGH_MOST_ARRAY_BYTES)
        return refuse_size(&wanted, error);
    cgh_pack_strides(&wanted);
    wanted.struct_size = given->struct_size;
    memcpy(result->array, &wanted, offsetof(cgh_array, on_gpu));
    if (given->allocate)
        given->allocate(result->array);
    else
        result->array->data = malloc((size_t)cgh_array_bytes(&wanted));
    result->is_ours = !given->allocate && result->array->data;
    return result->array->data ? CGH_OK : refuse_size(&wanted, error);
}

cgh_status cgh_result_provide(cgh_result *result, cgh_array wanted, bool gpu_can_write,
                              cgh_error *error) {
    cgh_array given, *room = &result->checked;
    CGH_TRY(cgh_read_sized(&given, sizeof given, result->array, error));
    if (given.struct_size < offsetof(cgh_array, on_gpu))
        return cgh_fail(error, CGH_INVALID,
                        "expected an array for the result, with its struct_size");
    if (!given.data)
        CGH_TRY(make_room(result, &given, wanted, error));
    CGH_TRY(cgh_take_array(result->array, "the result", room, error));
    CGH_TRY(check_room(room, &wanted, error));
    if (room->on_gpu && gpu_can_write)
        return CGH_OK;
    result->on_host = room->on_gpu ? malloc((size_t)cgh_array_bytes(room)) : room->data;
    return result->on_host ? CGH_OK : refuse_size(&wanted, error);
}

static bool has_copy(const cgh_result *result) {
    return result->checked.on_gpu && result->on_host;
}

double cgh_result_bytes(const cgh_result *result) {
    return result->is_ours || has_copy(result) ? cgh_array_bytes(&result->checked) : 0;
}

cgh_status cgh_result_end(cgh_result *result, cgh_status status, cgh_error *error) {
    const cgh_array *room = &result->checked;
    hifft_error cause;
    if (status == CGH_OK && has_copy(result) &&
        hifft_copy_across(room->data, result->on_host, cgh_bytes_on_gpu(room), room->stream,
                          &cause) != HIFFT_OK)
        status = cgh_fail(error, CGH_FAILED, "cannot put the result on the GPU: %s", cause.message);
    if (has_copy(result))
        free(result->on_host);
    if (status != CGH_OK && result->is_ours)
        cgh_array_free(result->array);
    return status;
}

hifft_gpu_rows cgh_page_on_gpu(const cgh_array *array, int64_t page, int64_t first_line) {
    const int64_t *sides = array->shape + array->axes - 2,
                  stride = sides[1] * cgh_array_type(array).bytes;
    return (hifft_gpu_rows){(char *)array->data + page * sides[0] * stride, first_line, stride,
                            array->stream};
}

void cgh_array_free(cgh_array *array) {
    if (!array)
        return;
    free(array->data);
    array->data = NULL;
}
