/* Draws the images in scenes/: draw-examples FOLDER. Shapes lie in [-1, 1] squared, y down. */
#include <err.h>
#include <limits.h>
#include <math.h>
#include <png.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 512, SUBSAMPLES = 4 };

static bool in_box(double x, double y, double left, double top, double right, double bottom) {
    return x >= left && x < right && y >= top && y < bottom;
}

/* No mirror or turn maps an F onto itself, so it shows any flipped axis. */
static bool letter(double x, double y) {
    const bool frame =
        in_box(x, y, -0.94, -0.94, 0.94, 0.94) && !in_box(x, y, -0.9, -0.9, 0.9, 0.9);
    return frame || in_box(x, y, -0.42, -0.66, -0.18, 0.66) ||
           in_box(x, y, -0.42, -0.66, 0.48, -0.42) || in_box(x, y, -0.42, -0.1, 0.3, 0.14);
}

/* Spokes blur from the centre outwards as the focus moves. */
static bool star(double x, double y) {
    return hypot(x, y) < 0.94 && sin(18 * atan2(y, x)) > 0;
}

static bool rings(double x, double y) {
    const double radius = hypot(x, y);
    return radius < 0.94 && cos(2 * M_PI * (2 * radius + 5.5 * radius * radius)) > 0;
}

static void draw(const char *folder, const char *name, bool (*shape)(double, double)) {
    static png_byte pixels[SIDE][SIDE];
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            int inside = 0;
            for (int i = 0; i < SUBSAMPLES; i++)
                for (int j = 0; j < SUBSAMPLES; j++)
                    inside += shape(2 * (column + (j + 0.5) / SUBSAMPLES) / SIDE - 1,
                                    2 * (row + (i + 0.5) / SUBSAMPLES) / SIDE - 1);
            pixels[row][column] = (png_byte)(255 * inside / (SUBSAMPLES * SUBSAMPLES));
        }
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = SIDE, .height = SIDE, .format = PNG_FORMAT_GRAY};
    if (!png_image_write_to_file(&image, path, 0, pixels, 0, NULL))
        errx(EXIT_FAILURE, "%s: %s", path, image.message);
}

int main(int argc, char **argv) {
    if (argc != 2)
        errx(2, "usage: draw-examples FOLDER");
    draw(argv[1], "letter.png", letter);
    draw(argv[1], "star.png", star);
    draw(argv[1], "rings.png", rings);
    return EXIT_SUCCESS;
}
