/* Arrays that tests lend to the library, and what comes back. */
#ifndef TEST_LENT_H
#define TEST_LENT_H

#include "scenes.h"

/* In C order. The shape ends in 0. */
cgh_array lent(void *data, const char *dtype, const int64_t *shape);
#define LENT(data, dtype, ...) lent(data, dtype, (int64_t[]){__VA_ARGS__, 0})
#define NO_ARRAY ((cgh_array){.struct_size = sizeof(cgh_array)})

/* Copies a result's numbers, with all its leading axes as pages, and frees it. */
array taken(cgh_array *result);

/* scene.json, which lasts until it is destroyed. */
cgh_scene *loaded_scene(void);

/* As test_options, and they keep the last message of each kind. */
cgh_options listening_options(void);
extern const char *heard[CGH_REPORT + 1];

#define assert_ok(call) check_status(call, CGH_OK, "", __FILE__, __LINE__)
#define assert_refused(call, words) check_status(call, CGH_INVALID, words, __FILE__, __LINE__)
extern cgh_error last_error; /* which those two calls are to be given */
void check_status(cgh_status found, cgh_status expected, const char *words, const char *file,
                  int line);

#endif
