/* Where a hologram's rows go. They stream to one file where they can. A hologram whose recipe
 * waits for all its colours, or that has subframes or tiles, is put together in a store first. So
 * is one for the caller's buffer, which is then that store, and a PNG or a mask file that several
 * runs or ranks make. */
#ifndef CGH_DESTINATION_H
#define CGH_DESTINATION_H

#include "encode/encoder.h"
#include "formats/result.h"
#include "run/job.h"

typedef struct cgh_destination {
    cgh_job *job;
    const cgh_scene *scene;
    const char *path; /* NULL for a buffer, and perhaps in a dry run */
    cgh_layout layout;
    bool is_assembled;
    bool is_shared;      /* among several runs or ranks */
    os_path shared_path; /* the file or store that those runs or ranks share */
    cgh_store pixels;    /* if it is assembled */
    cgh_output **outputs;
    size_t output_count;
    cgh_staged_file *tile_list;
} cgh_destination;

typedef struct cgh_target {
    const char *path;
    void *buffer;
    cgh_result *levels; /* in place of those; the rendering finds the buffer there */
} cgh_target;

/* A hologram's shape in memory, with no data. */
cgh_array cgh_levels_array(const cgh_scene *scene, cgh_sample sample);

/* Chooses the layout, and counts its memory in the job's problem. */
cgh_status cgh_destination_choose(cgh_destination *destination, cgh_job *job,
                                  const cgh_scene *scene, cgh_target target);
/* Once there is a plan. */
cgh_outlet cgh_destination_settle(cgh_destination *destination);
cgh_status cgh_destination_allocate(cgh_destination *destination);
/* Before the first row or, if it is assembled, after the last. */
cgh_status cgh_destination_open(cgh_destination *destination, const char *recipe);
/* Writes a file of the assembled hologram, from that row and column. */
cgh_status cgh_destination_add_file(cgh_destination *destination, const char *path,
                                    const cgh_layout *layout, int64_t top, int64_t left);
cgh_status cgh_write_tiles(cgh_destination *destination, const char *recipe);

/* As cgh_output_check. */
cgh_status cgh_destination_check(const cgh_destination *destination);

cgh_status cgh_destination_publish(cgh_destination *destination);
void cgh_destination_close(cgh_destination *destination);

#endif
