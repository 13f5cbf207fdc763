/* What a mask file asks of a scene, and what its recipe tells the shop. */
#ifndef CGH_MASK_ORDER_H
#define CGH_MASK_ORDER_H

#include "destination.h"

/* For a destination whose format is a mask file's. It refuses what no mask can hold, warns of a
 * file of many gigabytes, and counts the writer's memory. */
cgh_status cgh_prepare_mask(cgh_destination *destination, const cgh_scene *scene);
/* Gives a recipe the `mask` that suits this destination, which is none unless it is a mask file.
 * False when there is no memory. */
bool cgh_record_mask(const cgh_destination *destination, json_t *recipe);
/* That value alone. NULL when there is no memory. */
json_t *cgh_mask_json(const cgh_destination *destination);

/* Adds `relief` to a recipe's findings if the scene has one. False when there is no memory. */
bool cgh_record_relief(const cgh_scene *scene, json_t *findings);
/* The memory that this takes, until the recipe is written. */
double cgh_relief_bytes(const cgh_scene *scene);

#endif
