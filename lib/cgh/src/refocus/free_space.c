/* Propagating a field is refocusing it, as a complex hologram, at the opposite distance. */
#include "base/names.h"
#include "refocusing.h"

typedef struct batch_progress {
    cgh_caller *caller;
    int64_t done, count;
} batch_progress;

static int tell_progress(void *context, double fraction) {
    const batch_progress *batch = context;
    return cgh_is_cancelled(batch->caller, ((double)batch->done + fraction) / (double)batch->count);
}

/* The fields are alike, so the last one's messages stand for all. */
static void pass_message(void *context, cgh_message_kind kind, const char *text) {
    const batch_progress *batch = context;
    const cgh_options *options = &batch->caller->options;
    if (options->message && batch->done == batch->count - 1)
        options->message(options->context, kind, text);
}

static cgh_status choose_padding(const cgh_free_space *space, cgh_grid_rule *rule,
                                 cgh_error *error) {
    const int index = space->padding ? cgh_find_name(cgh_padding_names, space->padding) : 0;
    if (index < 0)
        return cgh_fail(error, CGH_INVALID, "padding: found \"%s\"; expected %s", space->padding,
                        cgh_list_names(cgh_padding_names, "").message);
    *rule = (cgh_grid_rule){(cgh_padding)index, !space->no_band_limit};
    return CGH_OK;
}

/* The last two axes of one item, after one axis of 1 if `is_view`. */
static cgh_array field_at(const cgh_array *fields, int64_t index, bool is_view) {
    cgh_array field = *fields;
    field.data = cgh_array_item(fields, fields->axes - 2, index);
    field.axes = 2 + is_view;
    field.shape[0] = 1;
    for (int axis = 0; axis < 2; axis++) {
        field.shape[is_view + axis] = fields->shape[fields->axes - 2 + axis];
        field.strides[is_view + axis] = fields->strides[fields->axes - 2 + axis];
    }
    return field;
}

static cgh_status propagate(const cgh_array *fields, const cgh_free_space *space,
                            cgh_result *result, cgh_caller *caller) {
    cgh_error *error = caller->error;
    const cgh_number_type type = cgh_array_type(fields);
    cgh_grid_rule rule;
    if (type.kind != 'c' || fields->axes < 2)
        return cgh_fail(error, CGH_INVALID,
                        "the field: found '%s' in the shape %s; expected complex numbers in (..., "
                        "height, width)",
                        fields->dtype, cgh_shape_text(fields).message);
    if (space->pitch[CGH_X] == 0 || space->wavelength == 0)
        return cgh_fail(error, CGH_INVALID, "expected a pitch and a wavelength");
    CGH_TRY(choose_padding(space, &rule, error));
    cgh_array room = cgh_array_of(type.bytes == 8 ? CGH_COMPLEX64 : CGH_COMPLEX128);
    for (int axis = 0; axis < fields->axes; axis++)
        cgh_add_axis(&room, fields->shape[axis]);
    CGH_TRY(cgh_result_provide(result, room, true, error));
    room = result->checked;
    if (room.data == fields->data)
        return cgh_fail(error, CGH_INVALID, "the result: expected other memory than the field's");

    const double opposite = -space->distance;
    const cgh_view view = {sizeof view,
                           &opposite,
                           1,
                           .field = 1,
                           .pitch = {space->pitch[CGH_X], space->pitch[CGH_Y]},
                           .wavelength = space->wavelength};
    const int64_t *sides = fields->shape + fields->axes - 2;
    batch_progress batch = {caller, 0, cgh_array_count(fields) / (sides[0] * sides[1])};
    cgh_options own = caller->options;
    own.struct_size = sizeof own;
    own.progress_interval = 0;
    own.message = pass_message;
    own.progress = tell_progress;
    own.context = &batch;
    for (; batch.done < batch.count; batch.done++) {
        const cgh_array field = field_at(fields, batch.done, false);
        cgh_array arrived = field_at(&room, batch.done, true);
        CGH_TRY(cgh_refocus(
            &(cgh_refocus_request){.field = &field, .rule = rule, .view = &view, .views = &arrived},
            &own, error));
    }
    return CGH_OK;
}

cgh_status cgh_propagate(const cgh_array *fields, const cgh_free_space *space, cgh_array *result,
                         const cgh_options *options, cgh_error *error) {
    cgh_array own_fields;
    cgh_free_space own_space;
    CGH_TRY(cgh_take_array(fields, "the field", &own_fields, error));
    CGH_TRY(cgh_read_sized(&own_space, sizeof own_space, space, error));
    cgh_caller caller;
    cgh_result room = {.array = result};
    cgh_status status = cgh_caller_begin(&caller, options, error);
    if (status == CGH_OK)
        status = propagate(&own_fields, &own_space, &room, &caller);
    cgh_caller_end(&caller);
    return cgh_result_end(&room, status, error);
}
