#include "solids.h"

#include "reading.h"

void need_meshes(void) {
#ifndef CGH_ASSIMP
    skip();
#endif
}

void write_model(const char *changes, const char *keys) {
    write_scene(format("'layers': null, 'model': {'distance': 0, %s}%s%s", keys,
                       *changes ? ", " : "", changes),
                "");
}

array picture_of(const char *changes, const char *keys) {
    write_model(format("'size': 64%s%s", *changes ? ", " : "", changes),
                format("'layers': 1, 'phase': 'zero', %s", keys));
    const array picture = render();
    for (int64_t i = 0; i < picture.width * picture.height * picture.pages; i++)
        picture.values[i] = power(picture.values[i]);
    return picture;
}

double shade_at(array picture, int page, double x, double y) {
    return creal(*at(picture, page * picture.height + (int)((1 - y) * (double)picture.height / 2),
                     (int)((1 + x) * (double)picture.width / 2)));
}

/* Faces count back from the last vertex, so the texts of several boxes can be joined. */
const char *box_text(const double ends[2][3], bool is_tube) {
    const char *text = "";
    for (int i = 0; i < 8; i++)
        text = format("%sv %g %g %g\n", text, ends[(i + 1) / 2 % 2][0], ends[i / 2 % 2][1],
                      ends[i / 4][2]);
    return format("%sf -8 -7 -3 -4\nf -7 -6 -2 -3\nf -6 -5 -1 -2\nf -5 -8 -4 -1\n%s", text,
                  is_tube ? "" : "f -4 -3 -2 -1\nf -5 -6 -7 -8\n");
}

void write_box(const char *path, bool is_tube) {
    write_text(path, box_text((const double[2][3]){{-1, -1, -1}, {1, 1, 1}}, is_tube));
}

void write_ball_cloud(const char *path, int count) {
    double(*points)[3] = scratch(count, sizeof *points);
    for (int i = 0; i < count; i++) {
        const double z = points[i][2] = 2 * random_fraction() - 1;
        const double complex round = sqrt(1 - z * z) * turn(random_fraction());
        points[i][0] = creal(round);
        points[i][1] = cimag(round);
    }
    write_numbers(path, "<f4", format("%d, 3", count), (double *)points, 3 * count);
}
