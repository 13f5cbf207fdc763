/* The caller's arrays. */
#ifndef CGH_ARRAY_H
#define CGH_ARRAY_H

#include "numbers.h"

/* So that no sum of offsets can overflow. */
#define CGH_MOST_ARRAY_BYTES 0x1p56

/* Checks an array, and copies its description with the strides filled in. Messages begin with
 * `name`. The functions for one array below take such a copy. */
cgh_status cgh_take_array(const cgh_array *given, const char *name, cgh_array *own,
                          cgh_error *error);

cgh_number_type cgh_array_type(const cgh_array *array);
int64_t cgh_array_count(const cgh_array *array);
double cgh_array_bytes(const cgh_array *array);
void cgh_pack_strides(cgh_array *array);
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

/* The bytes from its lowest number to the end of its highest, if it is on a GPU; otherwise 0. */
int64_t cgh_bytes_on_gpu(const cgh_array *array);
/* Points an array on a GPU at a copy in `room`, which has that many bytes. */
cgh_status cgh_download_array(cgh_array *array, void *room, cgh_error *error);
/* The same with new room, for the caller to free whatever the status. Host arrays get none. */
cgh_status cgh_bring_to_host(cgh_array *array, void **room, cgh_error *error);

#endif
