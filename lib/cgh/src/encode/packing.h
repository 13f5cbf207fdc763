/* Tables in a recipe: the differences between neighbours, deflated, in base 64. */
#ifndef CGH_PACKING_H
#define CGH_PACKING_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* NULL without memory. */
json_t *cgh_pack_table(const uint16_t *table, size_t count);
/* False unless it holds that many. The caller frees the table either way. */
bool cgh_unpack_table(const json_t *packed, size_t count, uint16_t **table);

#endif
