#include "lent.h"

const char *heard[CGH_REPORT + 1];
cgh_error last_error;

cgh_array lent(void *data, const char *dtype, const int64_t *shape) {
    cgh_array made = {sizeof made, .data = data};
    snprintf(made.dtype, sizeof made.dtype, "%s", dtype);
    for (; shape[made.axes]; made.axes++)
        made.shape[made.axes] = shape[made.axes];
    return made;
}

array taken(cgh_array *result) {
    array copy = {result->shape[result->axes - 1], result->shape[result->axes - 2], .pages = 1};
    for (int axis = 0; axis < result->axes - 2; axis++)
        copy.pages *= result->shape[axis];
    const int64_t count = copy.width * copy.height * copy.pages;
    const char *type = result->dtype + 1;
    copy.values = scratch(count, sizeof *copy.values);
    for (int64_t i = 0; i < count; i++)
        copy.values[i] = strcmp(type, "u1") == 0   ? ((uint8_t *)result->data)[i]
                         : strcmp(type, "u2") == 0 ? ((uint16_t *)result->data)[i]
                         : strcmp(type, "f4") == 0 ? (double complex)((float *)result->data)[i]
                         : strcmp(type, "c8") == 0
                             ? (double complex)((float complex *)result->data)[i]
                             : ((double complex *)result->data)[i];
    cgh_array_free(result);
    return copy;
}

cgh_scene *loaded_scene(void) {
    cgh_scene *scene;
    assert_ok(cgh_scene_load("scene.json", NULL, 0, &scene, &last_error));
    return scene;
}

static void listen(void *context, cgh_message_kind kind, const char *text) {
    (void)context;
    heard[kind] = format("%s", text);
}

cgh_options listening_options(void) {
    cgh_options options = test_options();
    options.message = listen;
    for (int kind = 0; kind < COUNT(heard); kind++)
        heard[kind] = "";
    return options;
}

void check_status(cgh_status found, cgh_status expected, const char *words, const char *file,
                  int line) {
    if (found != expected)
        fail_msg("%s:%d: status %d: %s", file, line, found, found ? last_error.message : "");
    if (found != CGH_OK)
        check_contains(last_error.message, words, file, line);
}
