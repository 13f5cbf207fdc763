/* The holograms that a batch asks for: each frame of each scene file, in sorted order. */
#ifndef CGH_ENTRIES_H
#define CGH_ENTRIES_H

#include <jansson.h>

#include "base/caller.h"
#include "formats/disk.h"
#include "sources/extremes.h"

typedef enum cgh_outcome {
    CGH_PENDING,
    CGH_RENDERED,
    CGH_SKIPPED,
    CGH_REFUSED,
    CGH_OUTCOME_COUNT
} cgh_outcome;

typedef struct cgh_scene_source {
    char *path;
    const char *rival; /* an earlier scene whose outputs would have the same names */
    cgh_extremes
        depth_extent; /* if its frames have depth maps of their own, and it gives no range */
} cgh_scene_source;

typedef struct cgh_entry {
    cgh_scene_source *source;
    int64_t frame;
    cgh_outcome outcome;
    cgh_status status;
    char *message; /* of a failure; may be NULL */
    double seconds;
    json_t *optimization; /* for the report; may be NULL */
} cgh_entry;

typedef struct cgh_entries {
    const cgh_caller *caller;
    cgh_batch batch;
    cgh_scene_source *sources;
    int64_t source_count;
    cgh_entry *items; /* of this shard */
    int64_t count;
} cgh_entries;

/* Checks the batch's own values too. Free the entries whatever the status. */
cgh_status cgh_entries_list(const cgh_batch *given, cgh_caller *caller, cgh_entries *entries);
void cgh_entries_free(cgh_entries *entries);

/* "FOLDER/STEM.tif" or "FOLDER/STEM-0001.tif". */
os_path cgh_entry_output(const cgh_entries *entries, const cgh_entry *entry, const char *folder);
/* With the batch's settings and, once that is known, the depth range of all its frames. Destroy
 * the scene whatever the status. */
cgh_status cgh_entry_load(const cgh_entries *entries, const cgh_entry *entry, cgh_scene **scene,
                          cgh_error *error);

#endif
