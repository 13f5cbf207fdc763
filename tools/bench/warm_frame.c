/* Renders a scene several times in one process, and leaves the last one's report:
 * warm-frame SCENE OUTPUT REPORT. */
#include <cgh.h>
#include <err.h>
#include <stdlib.h>

enum { FRAMES = 3 };

int main(int argc, char **argv) {
    if (argc != 4)
        errx(2, "usage: warm-frame SCENE OUTPUT REPORT");
    const cgh_options options = {
        .struct_size = sizeof options, .device = CGH_GPU, .report_path = argv[3]};
    cgh_scene *scene;
    cgh_error error;
    cgh_status status = cgh_scene_load(argv[1], NULL, 0, &scene, &error);
    for (int frame = 0; status == CGH_OK && frame < FRAMES; frame++)
        status = cgh_render(scene, argv[2], &options, &error);
    cgh_scene_destroy(scene);
    if (status != CGH_OK)
        errx(EXIT_FAILURE, "%s", error.message);
    return EXIT_SUCCESS;
}
