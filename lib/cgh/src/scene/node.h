/* Typed reads from a JSON document. A bad value is noted with its key, and reading goes on, so
 * that one run shows several mistakes. */
#ifndef CGH_NODE_H
#define CGH_NODE_H

#include <jansson.h>

#include "base/names.h"

typedef struct cgh_reader {
    const char *file;
    int64_t frame;
    cgh_error problems;
    int problem_count;
} cgh_reader;

typedef struct cgh_node {
    cgh_reader *reader;
    json_t *value; /* NULL if left out, null or [] */
    char key[128]; /* dotted */
} cgh_node;

cgh_node cgh_member(const cgh_node *object, const char *name);
/* A value that is not a list stands for each of its elements. */
cgh_node cgh_element(const cgh_node *list, size_t index);

/* Notes "FILE: KEY: found VALUE; " and then the text. */
__attribute__((format(printf, 2, 3))) void cgh_refuse(const cgh_node *node, const char *format,
                                                      ...);
/* Notes the message of a check that failed, and returns whether it passed. */
bool cgh_passes(const cgh_node *node, cgh_status status, const cgh_error *error);

/* Lists of names end in NULL. */
bool cgh_read_object(const cgh_node *node, const char *const *keys);
bool cgh_require(const cgh_node *node, const char *expected);
bool cgh_read_pair(const cgh_node *node, bool one_for_both, cgh_node pair[2]);
bool cgh_read_integer(const cgh_node *node, int64_t least, int64_t most, int64_t *result);
bool cgh_read_number(const cgh_node *node, double *result);
bool cgh_read_length(const cgh_node *node, double *metres);
bool cgh_read_boolean(const cgh_node *node, bool *result);
bool cgh_read_text(const cgh_node *node, const char **result);
/* The index of the name, or `otherwise`. */
int cgh_read_choice(const cgh_node *node, const char *const *names, int otherwise);

/* How many of a pair's nodes to read: one that stands for both must be refused only once. */
static inline int cgh_distinct(const cgh_node pair[2]) {
    return pair[CGH_X].value == pair[CGH_Y].value ? 1 : 2;
}

#endif
