/* Draws the images and the model in scenes/: draw-examples FOLDER. Shapes lie in [-1, 1] squared, y
 * down. */
#include <err.h>
#include <limits.h>
#include <math.h>
#include <png.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lighthouse.h"

enum { SIDE = 512, SUBSAMPLES = 4 };

static bool in_box(double x, double y, double left, double top, double right, double bottom) {
    return x >= left && x < right && y >= top && y < bottom;
}

/* No mirror or rotation maps an F onto itself, so it shows any flipped axis. */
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

/* An eight-pointed compass rose in a ring, with a longer point to the north. */
static bool compass(double x, double y) {
    const double radius = hypot(x, y), angle = atan2(x, -y), point = round(angle * 4 / M_PI),
                 aside = angle - point * M_PI / 4;
    const double length = point == 0 ? 0.97 : fmod(point, 2) == 0 ? 0.78 : 0.5;
    const double along = radius * cos(aside), across = radius * fabs(sin(aside));
    return (radius > 0.6 && radius < 0.66) || across < 0.2 * (length - along) / (0.4 + length);
}

static void save(const char *folder, const char *name, png_uint_32 width, png_uint_32 height,
                 png_uint_32 format, const void *pixels) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = format};
    if (!png_image_write_to_file(&image, path, 0, pixels, 0, NULL))
        errx(EXIT_FAILURE, "%s: %s", path, image.message);
}

/* Three striped balls before a chequered wall. Returns the depth, from 0 at the front to 1. */
static double still_life(double x, double y, png_byte colour[3]) {
    static const struct {
        double x, y, depth;
        png_byte tint[3];
    } balls[] = {{-0.8, 0.3, 0.1, {255, 70, 50}},
                 {0, 0.05, 0.4, {70, 230, 80}},
                 {0.85, -0.2, 0.7, {80, 120, 255}}};
    for (int i = 0; i < 3; i++) {
        const double across = (x - balls[i].x) / 0.52, down = (y - balls[i].y) / 0.52;
        const double bulge = 1 - across * across - down * down;
        if (bulge <= 0)
            continue;
        const double shade =
            (0.55 + 0.45 * sqrt(bulge)) * (sin(22 * (across + 0.3 * down)) > 0 ? 1 : 0.45);
        for (int channel = 0; channel < 3; channel++)
            colour[channel] = (png_byte)(balls[i].tint[channel] * shade);
        return balls[i].depth - 0.1 * sqrt(bulge);
    }
    colour[0] = colour[1] = colour[2] = sin(30 * x) * sin(30 * y) > 0 ? 190 : 70;
    return 1;
}

static void draw_still_life(const char *folder) {
    enum { WIDTH = 960, HEIGHT = 540 };
    static png_byte colours[HEIGHT][WIDTH][3];
    static png_uint_16 depths[HEIGHT][WIDTH];
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++)
            depths[row][column] =
                (png_uint_16)(1000 + 3000 * still_life((2.0 * column + 1 - WIDTH) / HEIGHT,
                                                       (2.0 * row + 1 - HEIGHT) / HEIGHT,
                                                       colours[row][column]));
    save(folder, "balls.png", WIDTH, HEIGHT, PNG_FORMAT_RGB, colours);
    save(folder, "balls-depth.png", WIDTH, HEIGHT, PNG_FORMAT_LINEAR_Y, depths);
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
    save(folder, name, SIDE, SIDE, PNG_FORMAT_GRAY, pixels);
}

/* Linear intensity that falls to 1/e^2 at 593 um, in a picture 1.6 mm wide. */
static void draw_flat_top(const char *folder) {
    enum { PIXELS = 200 };
    static png_uint_16 light[PIXELS][PIXELS];
    for (int row = 0; row < PIXELS; row++)
        for (int column = 0; column < PIXELS; column++) {
            const double radius =
                1600 * hypot(column + 0.5 - PIXELS / 2.0, row + 0.5 - PIXELS / 2.0) / PIXELS;
            light[row][column] = (png_uint_16)lround(65535 * exp(-2 * pow(radius / 593, 16)));
        }
    save(folder, "flat-top.png", PIXELS, PIXELS, PNG_FORMAT_LINEAR_Y, light);
}

/* The lighthouse's wall, unrolled: a band that winds round it, and three windows. */
static void draw_lighthouse_wall(const char *folder) {
    enum { PIXELS = 256 };
    static const png_byte paints[][3] = {{255, 252, 240}, {200, 40, 35}, {20, 30, 55}};
    static png_byte wall[PIXELS][PIXELS][3];
    for (int row = 0; row < PIXELS; row++)
        for (int column = 0; column < PIXELS; column++) {
            const double round = (column + 0.5) / PIXELS, down = (row + 0.5) / PIXELS;
            const bool is_window = in_box(round, fmod(3 * down, 1), 0.47, 0.3, 0.53, 0.55);
            memcpy(wall[row][column], paints[is_window ? 2 : fmod(round + 3 * down, 1) < 0.5], 3);
        }
    save(folder, "lighthouse.png", PIXELS, PIXELS, PNG_FORMAT_RGB, wall);
}

int main(int argc, char **argv) {
    if (argc != 2)
        errx(2, "usage: draw-examples FOLDER");
    draw(argv[1], "letter.png", letter);
    draw(argv[1], "star.png", star);
    draw(argv[1], "rings.png", rings);
    draw(argv[1], "compass.png", compass);
    draw_still_life(argv[1]);
    draw_flat_top(argv[1]);
    draw_lighthouse_wall(argv[1]);
    build_lighthouse(argv[1]);
    return EXIT_SUCCESS;
}
