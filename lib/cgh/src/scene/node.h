/* Places in a scene's JSON. A bad value is noted with its dotted key, and reading goes on, so that
 * one run shows several mistakes. */
#ifndef CGH_NODE_H
#define CGH_NODE_H

#include "base/names.h"
#include "scene.h"

typedef struct cgh_reader {
    cgh_scene *scene;
    int64_t frame;
    bool sampling_is_right; /* other values can be checked against size, pitch and wavelength */
    cgh_error problems;
    int problem_count;
} cgh_reader;

typedef struct cgh_node {
    cgh_reader *reader;
    json_t *value;                 /* NULL if left out, null or [] */
    const struct cgh_node *parent; /* it must outlive this node */
    const char *name;              /* NULL in a list, where `index` says which element this is */
    size_t index;
    const struct cgh_key *key; /* the row that is being read */
    void *object;              /* the struct that the row's member is in */
} cgh_node;

cgh_node cgh_member(const cgh_node *parent, const char *name);
/* A value that is not a list counts as a list of one, and stands for each element. */
cgh_node cgh_element(const cgh_node *list, size_t index);
/* The element of a list of one, and otherwise the node itself. */
cgh_node cgh_only_element(const cgh_node *node);
size_t cgh_list_length(const cgh_node *list);

/* Notes "FILE: KEY: found VALUE; " and then the text. Returns false. */
OS_PRINTF(2, 3) bool cgh_refuse(const cgh_node *node, const char *format, ...);
/* Refuses an unknown key, and suggests one of `known`. Lists of names end in NULL. */
void cgh_refuse_name(const cgh_node *node, const char *const *known);
cgh_error cgh_quoted_list(const char *const *names);

/* Each of these returns whether all is well, and refuses the node if not. */
bool cgh_expect(const cgh_node *node, bool is_right, const char *expected);
bool cgh_passes(const cgh_node *node, cgh_status status, const cgh_error *error);

#endif
