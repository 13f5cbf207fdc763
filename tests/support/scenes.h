/* Scenes written in a line, and run through the library on the suite's device. */
#ifndef TEST_SCENES_H
#define TEST_SCENES_H

#include <cgh.h>

#include "files.h"

/* Writes scene.json: 512 x 512 at 8 um and 532 nm, complex, with one layer, which is image.npy,
 * native, as amplitudes, with zero phase, at distance 0. `changes` and `layer_changes` are JSON
 * members that replace those, with ' for ". */
void write_scene(const char *changes, const char *layer_changes);
char *with_double_quotes(const char *text);

/* Changes to scene.json that between them take every way to a file, with its extension. */
typedef struct varied_scene {
    const char *keys, *extension;
} varied_scene;
enum { VARIED_SCENES = 7 };
extern const varied_scene varied_scenes[VARIED_SCENES];
void write_varied_scene(int index, int64_t width, int64_t height);
/* For files of any of those extensions: all but a few levels are equal, or the fields nearly. */
void assert_same_hologram(const char *path, const char *expected_path);

/* The warnings of the last job that used these options are in `warnings`. */
cgh_options test_options(void);
extern char warnings[4096];
extern cgh_schedule test_schedule;

/* Each works on scene.json. */
cgh_status try_render(const char *output, cgh_error *error);
void render_to(const char *output);
array render(void);
/* The same, with the plan changed before it runs. */
struct cgh_job;
array render_changed(void (*change)(struct cgh_job *job));
/* With its images in scratch files. */
array render_spilled(void);
/* The message with which loading or rendering refuses it as invalid. */
const char *refusal(void);

void refocus_to(const char *hologram, cgh_view view, const char *output);
/* The intensity, or with `view.field` the field. */
array refocus_at(const char *hologram, cgh_view view, double distance);

/* Writes image.npy: black, with one white pixel. */
void write_point(int64_t width, int64_t height, int64_t row, int64_t column);
/* The index of the value of greatest magnitude. */
int64_t brightest(array values);
double total_power(array values);
/* Pearson's, of real parts. */
double correlation(array a, array b);

#endif
