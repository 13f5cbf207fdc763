/* What points.c needs of each format. */
#ifndef CGH_POINT_READERS_H
#define CGH_POINT_READERS_H

#include "points.h"
#include "table.h"

/* The table has just read the line "ply". */
cgh_status cgh_read_ply(cgh_table *table, cgh_point_sink *sink, cgh_error *error);
/* The table has just read the first line. */
cgh_status cgh_read_csv(cgh_table *table, cgh_point_sink *sink, cgh_error *error);

#endif
