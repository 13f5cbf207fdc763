/* Scenes with a model, and shapes for them. */
#ifndef TEST_SOLIDS_H
#define TEST_SOLIDS_H

#include "scenes.h"

/* Skips the test if the build has no assimp. */
void need_meshes(void);

/* As write_scene with no layers. The model is at distance 0, unless its `keys` say otherwise. */
void write_model(const char *changes, const char *keys);
/* Intensities on 64 x 64 pixels of a model in one smooth plane, which is its picture. */
array picture_of(const char *changes, const char *keys);
/* Its value at x right and y up, from -1 to 1. */
double shade_at(array picture, int page, double x, double y);

/* The OBJ of a box between two corners. A tube lacks the front and the back. */
const char *box_text(const double ends[2][3], bool is_tube);
/* The same from -1 to 1 on each axis. */
void write_box(const char *path, bool is_tube);
/* A .npy of random points on a ball of radius 1. */
void write_ball_cloud(const char *path, int count);

#endif
