/* What the files that read a scene's keys share. */
#ifndef CGH_KEYS_H
#define CGH_KEYS_H

#include "node.h"
#include "scene.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Of an object's key; the first name is the default. */
int cgh_choice(const cgh_node *object, const char *key, const char *const *names);
bool cgh_read_file(const cgh_node *node, cgh_file *file);
bool cgh_read_position(const cgh_node *node, double position[3]);

/* Nothing is checked against a scene's sampling unless that is right. */
void cgh_read_object_keys(const cgh_node *root, cgh_scene *scene, bool sampling_is_right);
void cgh_read_hardware_keys(const cgh_node *root, cgh_scene *scene, bool sampling_is_right);

/* After all the others, since it refuses what cannot be optimised. */
void cgh_read_optimize_keys(const cgh_node *root, cgh_scene *scene);

#endif
