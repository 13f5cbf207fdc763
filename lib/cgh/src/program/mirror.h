/* A table that ops read, with its copy on the GPU. */
#ifndef CGH_MIRROR_H
#define CGH_MIRROR_H

#include "program.h"

typedef struct cgh_mirror {
    void *on_host, *on_gpu;
    int64_t bytes;
} cgh_mirror;

cgh_status cgh_mirror_allocate(cgh_mirror *mirror, int64_t bytes, cgh_error *error);
/* Brings the copy up to date, if the job has a GPU. The copy stays where it is. */
cgh_status cgh_mirror_upload(cgh_mirror *mirror, const cgh_runtime *runtime);
/* Makes a copy whose contents are undefined, likewise. */
cgh_status cgh_mirror_make_room(cgh_mirror *mirror, const cgh_runtime *runtime);
/* Gives the copy back, which must happen before the job gives back its engine. */
void cgh_mirror_release(cgh_mirror *mirror, const cgh_runtime *runtime);
void cgh_mirror_free(cgh_mirror *mirror);

/* NULL where there is no copy. */
static inline const void *cgh_on_gpu_at(const cgh_mirror *mirror, int64_t offset) {
    return mirror->on_gpu ? (const char *)mirror->on_gpu + offset : NULL;
}

#endif
