#include "panels.h"

#include <stdlib.h>
#include <string.h>

#include "engine.h"
#include "os/text.h"
#include "os/thread.h"

enum {
    DEFAULT_BUFFER_BYTES = 256 << 20,
    BOUNCE_BYTES = 512 << 10,
    WIDEST_PANEL = BOUNCE_BYTES / 16,
    MOST_FILES = 64,
    FEWEST_MOVERS = 4 /* one thread cannot keep up with a fast disk */
};

static hifft_status file_failure(const char *path, int problem, hifft_error *error) {
    return hifft_fail(error, os_means_disk_full(problem) ? HIFFT_NO_MEMORY : HIFFT_FAILED, "%s: %s",
                      path, strerror(problem));
}

static int64_t panel_bytes(const hifft_matrix *matrix) {
    return matrix->panels->columns * matrix->height * hifft_value_bytes(matrix->precision);
}

static hifft_status open_file(hifft_matrix *matrix, const char *path, int files,
                              hifft_error *error) {
    hifft_panels *panels = matrix->panels;
    const int index = panels->file_count;
    os_file *file = &panels->files[index].file;
    int problem = os_open(path, OS_WRITE | OS_CREATE | OS_PRIVATE, file);
    if (problem)
        return file_failure(path, problem, error);
    if (!(panels->files[panels->file_count++].path = os_strdup(path)))
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for a matrix");
    const int64_t all = hifft_divide_up(matrix->width, panels->columns),
                  bytes = hifft_divide_up(hifft_max(all - index, 0), files) * panel_bytes(matrix);
    problem = os_set_size(*file, bytes);
    problem = problem ? problem : os_claim_space(*file, bytes);
    return problem ? file_failure(path, problem, error) : HIFFT_OK;
}

static hifft_status open_files(hifft_matrix *matrix, const hifft_files *options,
                               hifft_error *error) {
    int files = 0;
    while (options->paths && options->paths[files])
        files++;
    if (files < 1 || files > MOST_FILES || options->buffer_bytes < 0 || options->panel_columns < 0)
        return hifft_fail(error, HIFFT_INVALID, "expected 1 to %d files, and no negative size",
                          MOST_FILES);
    hifft_panels *panels = matrix->panels =
        calloc(1, sizeof *panels + (size_t)files * sizeof *panels->files);
    if (!panels)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for a matrix");
    panels->buffer_bytes = options->buffer_bytes ? options->buffer_bytes : DEFAULT_BUFFER_BYTES;
    /* A round has a panel on every disk. */
    const int64_t wanted = options->panel_columns
                               ? options->panel_columns
                               : panels->buffer_bytes / 2 / files / (matrix->bytes / matrix->width);
    panels->columns =
        hifft_max(hifft_min(hifft_min(wanted, WIDEST_PANEL), matrix->width / files), 1);
    for (int i = 0; i < files; i++)
        HIFFT_TRY(open_file(matrix, options->paths[i], files, error));
    return HIFFT_OK;
}

hifft_status hifft_matrix_open(hifft_engine *engine, hifft_precision precision, int64_t width,
                               int64_t height, const hifft_files *files, hifft_matrix **matrix,
                               hifft_error *error) {
    HIFFT_NEEDS(matrix, error);
    *matrix = NULL;
    HIFFT_NEEDS(engine, error);
    hifft_files own;
    HIFFT_TRY(hifft_read_options(&own, sizeof own, files, error));
    const hifft_matrix shape = {.engine = engine,
                                .precision = precision,
                                .place = HIFFT_IN_FILES,
                                .width = width,
                                .height = height};
    HIFFT_TRY(hifft_matrix_from(shape, matrix, error));
    const hifft_status status = open_files(*matrix, &own, error);
    if (status != HIFFT_OK) {
        hifft_matrix_destroy(*matrix);
        *matrix = NULL;
    }
    return status;
}

void hifft_panels_close(hifft_panels *panels) {
    for (int i = 0; panels && i < panels->file_count; i++) {
        os_close(&panels->files[i].file);
        free(panels->files[i].path);
    }
    free(panels);
}

/* Takes the panels whose index is `first_panel` modulo `stride`, so no two movers share one. */
typedef struct mover {
    const hifft_parcel *parcels;
    int count, first_panel, stride;
    bool writes, has_thread;
    os_thread thread;
    char *bounce;
    hifft_status status;
    hifft_error error;
} mover;

static hifft_status transfer(mover *own, const hifft_matrix *matrix, int64_t panel, int64_t offset,
                             char *data, int64_t bytes, bool writes) {
    const hifft_panels *panels = matrix->panels;
    const int index = (int)(panel % panels->file_count);
    const os_file file = panels->files[index].file;
    offset += panel / panels->file_count * panel_bytes(matrix);
    const int problem =
        writes ? os_write_at(file, offset, data, bytes) : os_read_at(file, offset, data, bytes);
    return problem ? file_failure(panels->files[index].path, problem, &own->error) : HIFFT_OK;
}

static void copy_rows(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                      int64_t rows, int64_t row_bytes) {
    for (int64_t row = 0; row < rows; row++)
        memcpy(to + row * to_stride, from + row * from_stride, (size_t)row_bytes);
}

static hifft_status move_panel(mover *own, const hifft_parcel *parcel, int64_t panel) {
    const hifft_matrix *matrix = parcel->matrix;
    const int64_t value = hifft_value_bytes(matrix->precision), width = matrix->panels->columns;
    const hifft_range stored = hifft_overlap((hifft_range){panel * width, width},
                                             (hifft_range){0, matrix->width}),
                      shared = hifft_overlap(stored, parcel->columns);
    const int64_t stride = hifft_parcel_stride(parcel), stored_stride = stored.count * value;
    char *data = parcel->data + (shared.first - parcel->columns.first) * value;
    if (shared.count == stored.count && stride == stored_stride)
        return transfer(own, matrix, panel, parcel->rows.first * stride, data,
                        parcel->rows.count * stride, own->writes);
    char *bounced = own->bounce + (shared.first - stored.first) * value;
    for (int64_t row = 0, rows; row < parcel->rows.count; row += rows, data += rows * stride) {
        rows = hifft_min(BOUNCE_BYTES / (width * value), parcel->rows.count - row);
        const int64_t offset = (parcel->rows.first + row) * stored_stride;
        if (!own->writes || shared.count < stored.count)
            HIFFT_TRY(
                transfer(own, matrix, panel, offset, own->bounce, rows * stored_stride, false));
        if (!own->writes) {
            copy_rows(data, stride, bounced, stored_stride, rows, shared.count * value);
            continue;
        }
        copy_rows(bounced, stored_stride, data, stride, rows, shared.count * value);
        HIFFT_TRY(transfer(own, matrix, panel, offset, own->bounce, rows * stored_stride, true));
    }
    return HIFFT_OK;
}

static void move_panels(void *context) {
    mover *own = context;
    own->bounce = malloc(BOUNCE_BYTES);
    if (!own->bounce) {
        own->status = hifft_fail(&own->error, HIFFT_NO_MEMORY, "no memory to move a matrix's rows");
        return;
    }
    for (const hifft_parcel *parcel = own->parcels; parcel < own->parcels + own->count; parcel++) {
        const int64_t width = parcel->matrix->panels->columns,
                      end = parcel->columns.first + parcel->columns.count;
        for (int64_t panel = parcel->columns.first / width;
             own->status == HIFFT_OK && parcel->columns.count > 0 && panel * width < end; panel++)
            if (panel % own->stride == own->first_panel)
                own->status = move_panel(own, parcel, panel);
    }
    free(own->bounce);
}

hifft_status hifft_panels_move(const hifft_parcel *parcels, int count, bool writes,
                               hifft_error *error) {
    if (count == 0)
        return HIFFT_OK;
    const int files = parcels->matrix->panels->file_count;
    const int stride =
        files * (int)hifft_divide_up(
                    hifft_min(FEWEST_MOVERS, parcels->matrix->engine->info.threads), files);
    mover movers[MOST_FILES];
    for (int i = 0; i < stride; i++) {
        movers[i] = (mover){parcels, count, i, stride, .writes = writes};
        movers[i].has_thread =
            i > 0 && os_thread_start(&movers[i].thread, move_panels, &movers[i]) == 0;
    }
    hifft_status status = HIFFT_OK;
    for (mover *own = movers; own < movers + stride; own++) {
        if (own->has_thread)
            os_thread_join(&own->thread);
        else
            move_panels(own);
        if (own->status != HIFFT_OK)
            status = hifft_fail(error, own->status, "%s", own->error.message);
    }
    return status;
}

static hifft_status move_rows(hifft_parcel parcel, bool writes, hifft_error *error) {
    const hifft_matrix *matrix = parcel.matrix;
    if (!matrix->panels || !parcel.data || parcel.rows.first < 0 || parcel.rows.count < 0 ||
        parcel.rows.count > matrix->height - parcel.rows.first)
        return hifft_fail(error, HIFFT_INVALID, "expected a matrix in files, and some of its rows");
    parcel.columns = (hifft_range){0, matrix->width};
    return hifft_panels_move(&parcel, 1, writes, error);
}

hifft_status hifft_matrix_read(hifft_matrix *matrix, int64_t first_row, int64_t row_count,
                               void *values, hifft_error *error) {
    HIFFT_NEEDS(matrix, error);
    return move_rows((hifft_parcel){matrix, {first_row, row_count}, .data = values}, false, error);
}

hifft_status hifft_matrix_write(hifft_matrix *matrix, int64_t first_row, int64_t row_count,
                                const void *values, hifft_error *error) {
    HIFFT_NEEDS(matrix, error);
    return move_rows((hifft_parcel){matrix, {first_row, row_count}, .data = (char *)values}, true,
                     error);
}

hifft_status hifft_matrix_sync(hifft_matrix *matrix, hifft_error *error) {
    HIFFT_NEEDS(matrix, error);
    if (!matrix->panels)
        return hifft_fail(error, HIFFT_INVALID, "expected a matrix in files");
    for (int i = 0; i < matrix->panels->file_count; i++) {
        const int problem = os_sync(matrix->panels->files[i].file);
        if (problem)
            return file_failure(matrix->panels->files[i].path, problem, error);
    }
    return HIFFT_OK;
}
