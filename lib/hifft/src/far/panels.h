/* A matrix in files. Panels of whole columns, each stored row by row, are dealt to the files in
 * turn. So a round of columns is one run of a file, and a round of rows is one run in each panel.
 */
#ifndef HIFFT_PANELS_H
#define HIFFT_PANELS_H

#include "os/file.h"
#include "parcel.h"

typedef struct hifft_panels {
    int64_t columns, buffer_bytes;
    int file_count;
    struct {
        os_file file;
        char *path;
    } files[];
} hifft_panels;

/* Reads or writes parcels, on a few threads for each disk. */
hifft_status hifft_panels_move(const hifft_parcel *parcels, int count, bool writes,
                               hifft_error *error);
/* Accepts NULL. */
void hifft_panels_close(hifft_panels *panels);

#endif
