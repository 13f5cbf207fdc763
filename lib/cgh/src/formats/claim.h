/* A job's hold on its output's name, by a lock on NAME.lock.partial. Whoever finds the name free
 * knows that any partial files of it are a killed run's. */
#ifndef CGH_CLAIM_H
#define CGH_CLAIM_H

#include "disk.h"

/* All zeros holds nothing. */
typedef struct cgh_claim {
    os_path path;
    os_file file;
} cgh_claim;

/* An output of several files needs the name `alone`, and is refused if another run has it. With
 * `clears`, it looks through the folder for what a killed run left, and removes that. */
cgh_status cgh_claim_take(cgh_claim *claim, const char *output_path, bool alone, bool clears,
                          cgh_error *error);
void cgh_claim_release(cgh_claim *claim);

/* Whether the folder holds any partial file. */
bool cgh_has_partial_files(const char *folder);

#endif
