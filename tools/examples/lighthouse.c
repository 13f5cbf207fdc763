/* The example model: a lighthouse and a cottage on a rock, with a boat in front. Its y is up and
 * its z faces the viewer. Nearly every part is a profile that is turned about an upright axis. */
#include "lighthouse.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static FILE *file;
static int vertex_count;

typedef struct shape {
    double centre[3], stretch[2]; /* in x and z */
    int sides;
    double roughness;
} shape;

/* Each has a place on the texture, which only the tower's paint uses. */
static int add_vertex(double x, double y, double z, double u, double v) {
    fprintf(file, "v %.3f %.3f %.3f\nvt %.3f %.3f\n", x, y, z, u, v);
    return ++vertex_count;
}

static void add_face(int count, const int *corners) {
    fputc('f', file);
    for (int i = 0; i < count; i++)
        fprintf(file, " %d/%d", corners[i], corners[i]);
    fputc('\n', file);
}

/* The profile is pairs of a radius and a height, from the bottom. Its seam is at the back. */
static void turn_profile(const char *paint, shape own, int count, const double *profile) {
    fprintf(file, "usemtl %s\n", paint);
    for (const double *ring = profile; ring < profile + count; ring += 2)
        for (int side = 0; side <= own.sides; side++) {
            const double round = (double)side / own.sides, angle = 2 * M_PI * (round + 0.125);
            const double bump = own.roughness * sin(5 * angle + 9 * ring[1] + 3 * sin(3 * angle));
            const double radius = ring[0] * (1 + bump);
            const int last = add_vertex(own.centre[0] - own.stretch[0] * radius * sin(angle),
                                        own.centre[1] + ring[1],
                                        own.centre[2] - own.stretch[1] * radius * cos(angle),
                                        round + 0.125, ring[1] / profile[count - 1]);
            const int below = last - own.sides - 1;
            if (ring > profile && side > 0)
                add_face(4, (int[]){below - 1, below, last, last - 1});
        }
}

#define TURN(paint, own, ...)                                                \
    turn_profile(paint, own, sizeof(double[]){__VA_ARGS__} / sizeof(double), \
                 (double[]){__VA_ARGS__})

/* It stands on that place. */
static void add_block(const char *paint, double x, double y, double z, double width, double height,
                      double depth) {
    const shape block = {{x, y, z}, {width, depth}, .sides = 4};
    TURN(paint, block, 0, 0, M_SQRT1_2, 0, M_SQRT1_2, height, 0, height);
}

static void add_posts(const double centre[3], int count, double radius, double y, double height) {
    for (int i = 0; i < count; i++)
        add_block("iron", centre[0] + radius * sin(2 * M_PI * (i + 0.5) / count), centre[1] + y,
                  centre[2] + radius * cos(2 * M_PI * (i + 0.5) / count), 0.045, height, 0.045);
}

static void add_tower(void) {
    const shape tower = {{-1.1, 0.9, -0.7}, {1, 1}, .sides = 20};
    TURN("wall", tower, 0.72, 0, 0.61, 1, 0.52, 2, 0.45, 3);
    TURN("white", tower, 0.45, 3, 0.75, 3.2, 0.75, 3.28, 0, 3.28);
    TURN("iron", tower, 0.72, 3.56, 0.72, 3.61);
    add_posts(tower.centre, 10, 0.71, 3.28, 0.3);
    TURN("lamp", tower, 0.33, 3.28, 0.33, 3.95);
    add_posts(tower.centre, 6, 0.35, 3.28, 0.67);
    TURN("roof", tower, 0, 3.95, 0.52, 3.95, 0.06, 4.35, 0, 4.65);
}

static void add_cottage(void) {
    const shape roof = {{0.55, 1.7, 0.15}, {1.9, 1.3}, .sides = 4};
    add_block("white", 0.55, 0.9, 0.15, 1.6, 0.8, 1);
    TURN("roof", roof, 0, 0, M_SQRT1_2, 0, 0.2, 0.55, 0, 0.6);
    add_block("white", 1.05, 1.8, 0.05, 0.2, 0.75, 0.2);
    add_block("dark", 0.1, 0.9, 0.65, 0.3, 0.58, 0.06);
    for (int i = 0; i < 2; i++)
        add_block("dark", 0.6 + 0.42 * i, 1.22, 0.65, 0.26, 0.28, 0.06);
    add_block("dark", 1.35, 1.22, 0.15, 0.06, 0.28, 0.4);
}

static void add_tree(double x, double z, double size) {
    const shape tree = {{x, 0.8, z}, {size, size}, .sides = 7};
    TURN("leaves", tree, 0.07, 0, 0.07, 0.4 * size, 0.5, 0.4 * size, 0.2, size, 0.38, size, 0.12,
         1.55 * size, 0.25, 1.55 * size, 0, 2.2 * size);
}

/* Its sails are open meshes. */
static void add_boat(void) {
    const shape hull = {{1.75, 0, 2.1}, {1, 0.33}, .sides = 12};
    TURN("roof", hull, 0.6, 0, 0.9, 0.3);
    TURN("white", hull, 0.9, 0.3, 0, 0.3);
    add_block("iron", 1.65, 0.3, 2.1, 0.05, 1.95, 0.05);
    fputs("usemtl white\n", file);
    static const double sails[2][3][3] = {{{1.71, 0.5, 2.1}, {2.6, 0.55, 2.35}, {1.71, 2.2, 2.1}},
                                          {{0.9, 0.42, 2.1}, {1.58, 0.5, 2.35}, {1.6, 1.9, 2.1}}};
    for (int sail = 0; sail < 2; sail++) {
        int corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = add_vertex(sails[sail][i][0], sails[sail][i][1], sails[sail][i][2], 0, 0);
        add_face(3, corners);
    }
}

static void begin_file(const char *folder, const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if ((file && fclose(file) != 0) || !(file = fopen(path, "wb"))) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    fputs(text, file);
}

void build_lighthouse(const char *folder) {
    begin_file(folder, "lighthouse.mtl",
               "newmtl wall\nmap_Kd lighthouse.png\n"
               "newmtl white\nKd 1 0.97 0.9\n"
               "newmtl roof\nKd 0.75 0.16 0.08\n"
               "newmtl iron\nKd 0.16 0.16 0.19\n"
               "newmtl dark\nKd 0.01 0.02 0.05\n"
               "newmtl lamp\nKd 1 0.9 0.35\n"
               "newmtl leaves\nKd 0.08 0.36 0.1\n"
               "newmtl grass\nKd 0.25 0.5 0.14\n"
               "newmtl rock\nKd 0.24 0.2 0.16\n"
               "newmtl sea\nKd 0.03 0.13 0.36\n");
    begin_file(folder, "lighthouse.obj", "mtllib lighthouse.mtl\n");
    const shape sea = {{0, -0.15, 0.3}, {3.2, 2.8}, .sides = 36},
                rock = {{-0.3, 0, -0.35}, {2.3, 1.55}, 17, 0.07};
    TURN("sea", sea, 0, 0, 1, 0, 1, 0.15, 0, 0.15);
    TURN("rock", rock, 1.12, 0, 1.05, 0.3, 0.98, 0.55, 0.92, 0.8);
    TURN("grass", rock, 0.92, 0.8, 0.8, 0.9, 0, 0.92);
    add_tower();
    add_cottage();
    add_tree(1.2, -0.9, 1.15);
    add_tree(-1.75, 0.35, 0.65);
    add_boat();
    if (fclose(file) != 0) {
        perror(folder);
        exit(EXIT_FAILURE);
    }
}
