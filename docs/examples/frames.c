/* Renders a moving bar from memory to memory, as a program that feeds a modulator would. */
#include <cgh.h>
#include <stdio.h>

enum { SIDE = 256, FRAMES = 3 };

static const char SCENE[] = "{\"size\": 256, \"pitch\": \"8um\", \"wavelength\": \"532nm\","
                            " \"layers\": {\"image\": \"live\", \"distance\": \"-100mm\"}}";

/* Returning nonzero would cancel the frame. */
static int on_progress(void *context, double fraction) {
    *(double *)context = fraction;
    return 0;
}

int main(void) {
    static uint8_t picture[SIDE][SIDE], levels[SIDE][SIDE];
    const cgh_image image = {
        .struct_size = sizeof image, .pixels = picture, .width = SIDE, .height = SIDE};
    double done = 0;
    cgh_options options = {
        .struct_size = sizeof options, .progress = on_progress, .context = &done};
    cgh_scene *scene = NULL;
    cgh_error error;
    int failed = cgh_workspace_create(&options.workspace, &error) ||
                 cgh_scene_parse(SCENE, &scene, &error) ||
                 cgh_scene_bind(scene, "live", &image, &error);
    for (int frame = 0; frame < FRAMES && !failed; frame++) {
        for (int row = 0; row < SIDE; row++)
            for (int column = 0; column < SIDE; column++)
                picture[row][column] = column / 32 == frame ? 255 : 0;
        failed = cgh_render_to_memory(scene, levels, sizeof levels, &options, &error);
        printf("frame %d: %.0f%% done\n", frame, 100 * done);
    }
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    cgh_scene_destroy(scene);
    cgh_workspace_destroy(options.workspace);
    return failed;
}
