/* Renders a scene many times with one workspace, prints the median seconds of a frame, and leaves
 * the last one's report: warm-frame SCENE REPORT OUTPUT [NAME WIDTH HEIGHT CHANNELS]...
 * Each NAME is a file of raw bytes, bound to the scene as an image. OUTPUT "-" is a buffer. */
#include <cgh.h>
#include <err.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FRAMES = 21, FIXED_WORDS = 4, IMAGE_WORDS = 4 };

static cgh_error error;

static void check(cgh_status status) {
    if (status != CGH_OK)
        errx(EXIT_FAILURE, "%s", error.message);
}

static void bind_image(cgh_scene *scene, char **words) {
    cgh_image image = {.struct_size = sizeof image,
                       .width = atol(words[1]),
                       .height = atol(words[2]),
                       .channels = atoi(words[3])};
    const size_t bytes = (size_t)(image.width * image.height * image.channels);
    FILE *file = fopen(words[0], "rb");
    void *pixels = malloc(bytes);
    if (!file || !pixels || fread(pixels, bytes, 1, file) != 1)
        errx(EXIT_FAILURE, "%s: cannot read it", words[0]);
    fclose(file);
    image.pixels = pixels;
    check(cgh_scene_bind(scene, words[0], &image, &error));
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    if (argc < FIXED_WORDS || (argc - FIXED_WORDS) % IMAGE_WORDS)
        errx(2, "usage: warm-frame SCENE REPORT OUTPUT [NAME WIDTH HEIGHT CHANNELS]...");
    cgh_options options = {.struct_size = sizeof options, .report_path = argv[2]};
    cgh_scene *scene;
    check(cgh_workspace_create(&options.workspace, &error));
    check(cgh_scene_load(argv[1], NULL, 0, &scene, &error));
    for (int word = FIXED_WORDS; word < argc; word += IMAGE_WORDS)
        bind_image(scene, argv + word);
    void *buffer = malloc((size_t)cgh_scene_bytes(scene));
    double seconds[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        const double start = omp_get_wtime();
        check(strcmp(argv[3], "-") == 0
                  ? cgh_render_to_memory(scene, buffer, cgh_scene_bytes(scene), &options, &error)
                  : cgh_render(scene, argv[3], &options, &error));
        seconds[frame] = omp_get_wtime() - start;
    }
    qsort(seconds, FRAMES, sizeof *seconds, by_size);
    printf("%g\n", seconds[FRAMES / 2]);
    free(buffer);
    cgh_scene_destroy(scene);
    cgh_workspace_destroy(options.workspace);
    return EXIT_SUCCESS;
}
