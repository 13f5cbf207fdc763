/* The caller's arrays: those that it lends, and those that take results. */
#ifndef CGH_ARRAY_H
#define CGH_ARRAY_H

#include "numbers.h"

/* Checks an array, and copies its description with the strides filled in. Messages begin with
 * `name`. The functions for one array below take such a copy. */
cgh_status cgh_take_array(const cgh_array *given, const char *name, cgh_array *own,
                          cgh_error *error);

cgh_number_type cgh_array_type(const cgh_array *array);
int64_t cgh_array_count(const cgh_array *array);
bool cgh_is_gapless(const cgh_array *array);
/* Where the item at `index` begins, counting in C order over the first `axes`. */
char *cgh_array_item(const cgh_array *array, int axes, int64_t index);
/* "(3, 1080, 1920)" */
cgh_error cgh_shape_text(const cgh_array *array);
bool cgh_have_one_shape(const cgh_array *a, const cgh_array *b);

/* An array with no axes or data yet; and one more axis for it, inside the others. */
cgh_array cgh_array_of(cgh_sample sample);
void cgh_add_axis(cgh_array *array, int64_t length);
/* Adds (wavelengths, height, width), less the first if it is 1. */
void cgh_add_page_axes(cgh_array *array, int colours, int64_t height, int64_t width);

/* The caller's array for a call's result. */
typedef struct cgh_result {
    cgh_array *array;
    bool is_ours; /* the call has made its room */
} cgh_result;

/* Checks the caller's room against `wanted`, or makes some. */
cgh_status cgh_result_provide(cgh_result *result, cgh_array wanted, cgh_error *error);
/* The bytes that the call has made room for. */
double cgh_result_bytes(const cgh_result *result);
/* Takes back that room unless the call has succeeded. Returns the status. */
cgh_status cgh_result_end(cgh_result *result, cgh_status status);

#endif
