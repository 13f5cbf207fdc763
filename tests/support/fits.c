#include "fits.h"

#include "program.h"

array draw_waves(const char *path, int64_t width, int64_t height, double slant) {
    const array picture = new_array(width, height);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            *at(picture, y, x) = 0.55 + 0.25 * sin(0.4 * x + slant * y) + 0.2 * tanh((y - x) / 3.0);
    write_image(path, picture);
    return picture;
}

char *native_layer(const char *image, double distance, int shift) {
    return format("{'image': '%s', 'distance': %g, 'center': [%g, 0], 'fit': 'native', 'values': "
                  "'amplitude'}",
                  image, distance, shift * 8e-6);
}

void write_fit(const char *method, int iterations, const char *changes) {
    write_scene(format("'size': [%d, %d], 'padding': 'full', 'encoding': 'phase', "
                       "'optimize': {'method': '%s', 'iterations': %d}%s%s",
                       FIT_WIDTH, FIT_HEIGHT, method, iterations, *changes ? ", " : "", changes),
                "'distance': '3mm', 'phase': null");
}

double reported(int colour, const char *key) {
    return report_number("report.json", format("optimization.results.%d.%s", colour, key));
}
