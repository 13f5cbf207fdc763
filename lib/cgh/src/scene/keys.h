/* Each JSON object of a scene has a table, with a row for each key. The row says how the key is
 * read, its default, how the recipe saves it and, through tools/schema, its schema.
 *
 * To add a key, add a member to its struct in scene.h and a row to its table:
 *
 *     {"gain", .type = &cgh_as_number, LAYER(gain), .initial = 1, .most = 1e9, .about = "..."},
 *
 * Rows are read in order, so a hook can use the values of those above it. */
#ifndef CGH_KEYS_H
#define CGH_KEYS_H

#include <stddef.h>

#include "node.h"

typedef struct cgh_key cgh_key;

typedef struct cgh_type {
    bool (*read)(const cgh_node *node, void *value);
    json_t *(*write)(const cgh_key *key, const void *value);
    const char *schema;
} cgh_type;

/* An integer or a choice may be kept in a bool, an int, an enum or an int64_t. Numbers and lengths
 * are doubles. An object has a `table` and no functions. */
extern const cgh_type cgh_as_integer, cgh_as_number, cgh_as_length, cgh_as_choice, cgh_as_flag,
    cgh_as_text, cgh_as_file, cgh_as_object;
/* A cgh_phase_image: the name of a file, or an object. */
extern const cgh_type cgh_as_phase_image;

typedef enum cgh_shape {
    CGH_ONE,
    CGH_PAIR,
    CGH_ONE_OR_PAIR,
    CGH_INTERVAL, /* a pair, of which only the first mistake is shown */
    CGH_TRIPLE,
    CGH_BY_COLOUR, /* one value, or one for each wavelength; stored after the table's `check` */
    CGH_LIST       /* of up to `most` objects; the member is a pointer to them */
} cgh_shape;

typedef struct cgh_slot {
    size_t offset, size; /* the size is 0 where there is no such member */
} cgh_slot;

#define CGH_SLOT(type, name) \
    { offsetof(type, name), sizeof(__typeof__(((type *)0)->name)) }
#define CGH_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
/* The range of a size, and of a place. They keep every sum far from overflow. */
#define CGH_POSITIVE_LENGTH \
    .least = 1e-12, .most = 1e6, .expected = "a positive length, up to 1e+06 m"
#define CGH_ANY_LENGTH .least = -1e6, .most = 1e6, .expected = "a length within 1e+06 m"
#define CGH_JSON(...) #__VA_ARGS__

typedef enum cgh_order { CGH_IN_MESSAGES, CGH_IN_RECIPE, CGH_IN_TABLE } cgh_order;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is for readers */
struct cgh_key {
    const char *name;
    /* Its place in messages and in the recipe, from 1, as released. A new key needs none, and
     * comes after those that have one. */
    int place[2];
    const cgh_type *type; /* NULL where the hooks do all the reading and writing */
    cgh_slot member;      /* an object with none keeps its values in its parent's struct */
    cgh_shape shape;
    const char *about;

    double initial;       /* the default of a number, a choice or a flag */
    bool default_varies;  /* the `read` hook sets it */
    const char *required; /* what is expected, for a key that may not be left out */
    bool optional;        /* it has no default, and is saved unless its member is zero */
    cgh_slot given;       /* or this bool says whether it was given, and so is saved */

    double least, most; /* a number has no range if `most` is 0; a choice counts from `least` */
    bool excludes_least;
    const char *expected;     /* words for a number's range */
    const char *const *names; /* of a choice */
    const struct cgh_table *table;
    cgh_slot count;         /* of a list */
    const cgh_type *or_row; /* reads an item that is a list itself */

    /* Hooks. `check` sees each number. `read` replaces cgh_read, also where the key is left out. */
    cgh_status (*check)(const cgh_node *node, double number, cgh_error *error);
    void (*read)(const cgh_node *node);
    bool (*is_saved)(const void *object);
    json_t *(*write)(const void *object);
    const cgh_type *or_else; /* for the schema: another type that `read` takes */
    const struct cgh_table *or_object, *or_other_object; /* and objects for one value */
    const char *schema; /* replaces what the type, the shape and the range would give */
};

typedef struct cgh_table {
    const cgh_key *shared, *keys;        /* each ends in an empty row; `shared` may be NULL */
    void (*check)(const cgh_node *node); /* of several keys, after they are read */
    const char *item, *about;            /* these two and the size are for an item of a list */
    size_t size;
    const char *schema; /* is added to the object's */
} cgh_table;

extern const cgh_table cgh_scene_table, cgh_optimize_table, cgh_layer_table, cgh_rgbd_table,
    cgh_model_table, cgh_point_table, cgh_phase_image_table, cgh_far_table, cgh_beam_table,
    cgh_pattern_table, cgh_zernike_table;

/* Refuses the keys that shape a near field, in a scene that has none. */
void cgh_check_near_keys(const cgh_node *root);

enum { CGH_MOST_KEYS = 64 };
/* Lists a table's rows, and ends the list with NULL. */
void cgh_list_keys(const cgh_table *table, cgh_order order, const cgh_key *keys[CGH_MOST_KEYS]);

/* Visits the rows of a table and of the objects inside it, but not of the items of lists. */
typedef void cgh_visitor(const cgh_key *key, void *object, void *context);
void cgh_visit_keys(const cgh_table *table, void *object, cgh_visitor *visit, void *context);
void cgh_set_defaults(const cgh_table *table, void *zeroed_object);

/* Each returns whether the value was given, and had no mistake. */
bool cgh_read(const cgh_node *node);
bool cgh_read_object(const cgh_node *node, const cgh_table *table, void *object);
/* Leaves room for more items after the list's own. Returns whether there are any at all. */
bool cgh_read_list(const cgh_node *node, size_t spare_items);
/* Whether it is given once, or once for each wavelength. */
bool cgh_suits_colours(const cgh_node *node);

/* NULL when there is no memory. */
json_t *cgh_object_json(const cgh_table *table, const void *object, int colours);
json_t *cgh_list_json(const cgh_table *table, const void *items, int64_t count, int colours);

/* A key's member is an array of this many values, or a single one. */
int cgh_value_count(const cgh_key *key);
size_t cgh_value_size(const cgh_key *key);
void *cgh_value_at(const cgh_key *key, const void *object, int index);
void cgh_store_integer(void *value, size_t size, int64_t number);
int64_t cgh_load_integer(const void *value, size_t size);

/* A double cannot hold INT64_MAX, so 2^63 stands for it in a row. */
static inline int64_t cgh_whole(double number) {
    return number < 0x1p63 ? (int64_t)number : INT64_MAX;
}

#endif
