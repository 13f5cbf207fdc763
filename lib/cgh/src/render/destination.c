#include "destination.h"

#include <stdlib.h>
#include <string.h>

#include "mask_order.h"

enum { MOST_TILES = 1 << 16, TILE_RECORD_BYTES = 16 << 10, FILLING_BYTES = 1 << 20 };

static int64_t row_bytes(const cgh_layout *layout) {
    return layout->width * cgh_sample_bytes(layout->sample);
}

static int64_t assembled_bytes(const cgh_layout *layout) {
    return row_bytes(layout) * layout->height * layout->colours * layout->pages;
}

static int64_t tiles_along(const cgh_destination *destination, int64_t pixels) {
    return destination->job->caller.options.tile
               ? cgh_divide_up(pixels, destination->job->caller.options.tile)
               : 1;
}

static cgh_status check_format(cgh_destination *destination, const cgh_scene *scene) {
    const cgh_layout *layout = &destination->layout;
    const int64_t tile = destination->job->caller.options.tile;
    cgh_error *error = destination->job->caller.error;
    if (cgh_check_samples(layout, scene->bits, error) != CGH_OK) {
        cgh_add_context(error, "%s", scene->file);
        return CGH_INVALID;
    }
    if (layout->writer->mask)
        return cgh_prepare_mask(destination, scene);
    if (tile && cgh_is_numbered(layout))
        return cgh_fail(
            error, CGH_INVALID, "%s: a %s holds one subframe; expected .tif or .npy with %s",
            destination->path, layout->writer->name, CGH_NAME(&destination->job->caller, "tile"));
    cgh_layout largest = *layout;
    largest.width = tile ? cgh_min(tile, layout->width) : layout->width;
    largest.height = tile ? cgh_min(tile, layout->height) : layout->height;
    if (cgh_check_file_size(&largest, error) == CGH_OK)
        return CGH_OK;
    cgh_add_context(error, "%s", destination->path);
    cgh_append_message(error, ", or %s", CGH_NAME(&destination->job->caller, "tile"));
    return CGH_INVALID;
}

static void count_needs(const cgh_destination *destination, int64_t files) {
    const cgh_layout *layout = &destination->layout;
    cgh_needs *needs = &destination->job->problem.needs;
    const double bytes = (double)assembled_bytes(layout);
    if (!destination->is_assembled && !layout->writer->needs_order)
        return;
    needs->held_bytes +=
        (double)files * TILE_RECORD_BYTES + FILLING_BYTES + 8 * (double)row_bytes(layout);
    needs->shared_result_bytes = bytes;
    if (destination->is_assembled) {
        needs->bulk[CGH_IN_MEMORY].held += cgh_store_memory(bytes);
        needs->assembled_bytes = bytes;
    }
}

cgh_array cgh_levels_array(const cgh_scene *scene, cgh_sample sample) {
    cgh_array array = cgh_array_of(sample);
    if (scene->subframes > 1)
        cgh_add_axis(&array, scene->subframes);
    cgh_add_page_axes(&array, scene->colours, scene->size[CGH_Y], scene->size[CGH_X]);
    return array;
}

cgh_status cgh_destination_choose(cgh_destination *destination, cgh_job *job,
                                  const cgh_scene *scene, cgh_target target) {
    const char *path = target.path;
    *destination =
        (cgh_destination){.job = job,
                          .scene = scene,
                          .path = path,
                          .layout = {.width = scene->size[CGH_X],
                                     .height = scene->size[CGH_Y],
                                     .pages = scene->subframes,
                                     .colours = scene->colours,
                                     .sample = cgh_hologram_sample(scene),
                                     .pitch = {scene->pitch[CGH_X], scene->pitch[CGH_Y]}}};
    cgh_layout *layout = &destination->layout;
    CGH_TRY(cgh_hologram_writer_of(path, &layout->writer, job->caller.error));
    if (job->caller.options.mirror && !layout->writer->mask && (path || target.buffer))
        return cgh_fail(job->caller.error, CGH_INVALID,
                        "%s is for a mask file, .oas or .gds; the scene's `slm.flip` mirrors any "
                        "other hologram",
                        CGH_NAME(&job->caller, "mirror"));
    if (target.buffer) {
        destination->is_assembled = true;
        destination->pixels.memory = target.buffer;
        return job->caller.options.tile
                   ? cgh_fail(job->caller.error, CGH_INVALID, "expected no tiles in memory")
                   : CGH_OK;
    }
    if (!path && !job->caller.options.dry_run)
        return cgh_fail(job->caller.error, CGH_INVALID, "expected the name of an output file");
    layout->bilevel = cgh_holds_bits(layout) && scene->encoding != CGH_COMPLEX && scene->bits == 1;
    const int64_t tile = job->caller.options.tile;
    if (tile < 0 || tile > CGH_LONGEST_SIDE ||
        tiles_along(destination, layout->width) * tiles_along(destination, layout->height) >
            MOST_TILES)
        return cgh_fail(job->caller.error, CGH_INVALID,
                        "%s: found %lld; expected a size that gives at most %d tiles",
                        CGH_NAME(&job->caller, "tile"), (long long)tile, MOST_TILES);
    CGH_TRY(check_format(destination, scene));

    const bool rows_come_backwards = scene->slm.flips >> CGH_Y & 1;
    destination->is_assembled =
        tile || cgh_page_count(scene) > 1 || (layout->writer->needs_order && rows_come_backwards);
    const int64_t files = cgh_is_numbered(layout) ? layout->pages
                                                  : tiles_along(destination, layout->width) *
                                                        tiles_along(destination, layout->height);
    destination->outputs = calloc((size_t)files, sizeof(cgh_output *));
    count_needs(destination, files);
    return destination->outputs ? CGH_OK : cgh_out_of_memory(job->caller.error);
}

static bool write_rows(void *context, int64_t page, cgh_span span, void *rows, int64_t stride) {
    cgh_destination *destination = context;
    if (!destination->is_assembled)
        return cgh_output_write(*destination->outputs, 0, span, rows, stride);
    const int64_t bytes = row_bytes(&destination->layout),
                  first = page * destination->layout.height + span.first;
    for (int64_t row = 0; row < span.count; row++)
        cgh_store_write(&destination->pixels, (first + row) * bytes, bytes,
                        (char *)rows + row * stride);
    return !destination->pixels.problem;
}

cgh_outlet cgh_destination_settle(cgh_destination *destination) {
    const cgh_job *job = destination->job;
    const bool needs_order = destination->layout.writer->needs_order;
    destination->is_shared =
        job->plan.setting.choice.keeps_progress || job->caller.ranks->count > 1;
    destination->is_assembled |= destination->is_shared && needs_order;
    return (cgh_outlet){write_rows, destination, needs_order && !destination->is_assembled};
}

/* Waits for the first rank to make the shared file. `offset` becomes that rank's. */
static cgh_status await_shared_file(const cgh_destination *destination, double *offset) {
    const cgh_job *job = destination->job;
    CGH_TRY(cgh_ranks_reduce(&job->caller, HIFFT_SUM, offset, 1));
    const int problem = os_check_writable(destination->shared_path.text);
    if (problem)
        return cgh_fail(job->caller.error, CGH_FAILED,
                        "%s: rank %d cannot write: %s; expected a folder that all ranks share",
                        destination->path, job->caller.ranks->rank, strerror(problem));
    return CGH_OK;
}

static cgh_status open_shared_store(cgh_destination *destination) {
    return cgh_store_open(&destination->pixels, destination->shared_path.text, 0,
                          assembled_bytes(&destination->layout), destination->job->caller.error);
}

cgh_status cgh_destination_allocate(cgh_destination *destination) {
    cgh_job *job = destination->job;
    const bool is_first = job->caller.ranks->rank == 0;
    if (!destination->is_shared)
        return destination->is_assembled && destination->path
                   ? cgh_store_create(&destination->pixels, assembled_bytes(&destination->layout),
                                      cgh_job_spill_folder(job), job->caller.error)
                   : CGH_OK;
    double tag = is_first ? os_random_tag() : 0;
    CGH_TRY(cgh_ranks_reduce(&job->caller, HIFFT_SUM, &tag, 1));
    destination->shared_path = job->plan.setting.choice.keeps_progress
                                   ? cgh_journal_file(&job->journal, 0)
                                   : cgh_partial_path(destination->path, (uint32_t)tag);
    if (!destination->is_assembled)
        return CGH_OK;
    if (is_first)
        CGH_TRY(open_shared_store(destination));
    CGH_TRY(await_shared_file(destination, &(double){0}));
    return is_first ? CGH_OK : open_shared_store(destination);
}

cgh_status cgh_destination_add_file(cgh_destination *destination, const char *path,
                                    const cgh_layout *layout, int64_t top, int64_t left) {
    cgh_output **output = &destination->outputs[destination->output_count++];
    CGH_TRY(cgh_job_open_output(destination->job, path, NULL, layout, output));
    const int64_t stride = row_bytes(&destination->layout);
    const cgh_assembly from = {&destination->pixels,
                               top * stride + left * cgh_sample_bytes(layout->sample), stride,
                               stride * destination->layout.height, &destination->job->caller};
    return cgh_output_fill(*output, &from, destination->job->caller.error);
}

static cgh_status write_numbered_files(cgh_destination *destination, cgh_layout layout) {
    layout.pages = 1;
    for (int64_t subframe = 0; subframe < destination->layout.pages; subframe++) {
        const os_path path = cgh_numbered_path(destination->path, subframe);
        CGH_TRY(cgh_job_protect(destination->job, path.text));
        CGH_TRY(cgh_destination_add_file(destination, path.text, &layout,
                                         subframe * layout.colours * layout.height, 0));
    }
    return CGH_OK;
}

static cgh_status open_stream(cgh_destination *destination, const cgh_layout *layout) {
    cgh_job *job = destination->job;
    cgh_output **output = &destination->outputs[destination->output_count++];
    const char *path = destination->path,
               *temporary = destination->is_shared ? destination->shared_path.text : NULL;
    if (job->caller.ranks->rank == 0)
        CGH_TRY(cgh_job_open_output(job, path, temporary, layout, output));
    if (job->caller.ranks->count == 1)
        return CGH_OK;
    double offset = *output ? (double)cgh_output_rows_offset(*output) : 0;
    CGH_TRY(await_shared_file(destination, &offset));
    return *output ? CGH_OK
                   : cgh_output_join(path, (cgh_staging){.kept = temporary}, layout,
                                     (int64_t)offset, output, job->caller.error);
}

/* Over a network, one node is sure of another's writes only after a close and an open. */
static cgh_status reopen_shared_store(cgh_destination *destination) {
    const cgh_job *job = destination->job;
    CGH_TRY(cgh_store_finish(&destination->pixels, job->caller.error));
    CGH_TRY(cgh_ranks_meet(&job->caller));
    return cgh_store_open(&destination->pixels, destination->shared_path.text, 0, 0,
                          job->caller.error);
}

static cgh_status count_mask_threads(cgh_destination *destination) {
    cgh_job *job = destination->job;
    /* Levels that are only being saved have had no plan. */
    if (!job->plan.threads)
        CGH_TRY(cgh_survey_machine(&job->resources, &job->caller, destination->path));
    destination->layout.mask.threads =
        job->plan.threads ? job->plan.threads : job->resources.machine.threads;
    return CGH_OK;
}

cgh_status cgh_destination_open(cgh_destination *destination, const char *recipe) {
    if (destination->layout.writer->mask)
        CGH_TRY(count_mask_threads(destination));
    cgh_layout layout = destination->layout;
    layout.text = recipe;
    const cgh_options *options = &destination->job->caller.options;
    if (!destination->path) {
        if (options->message)
            options->message(options->context, CGH_ANSWER, recipe);
        return CGH_OK;
    }
    if (!destination->is_assembled)
        return open_stream(destination, &layout);
    if (destination->is_shared)
        CGH_TRY(reopen_shared_store(destination));
    if (destination->job->caller.ranks->rank > 0)
        return CGH_OK;
    if (cgh_is_numbered(&layout))
        return write_numbered_files(destination, layout);
    return options->tile ? cgh_write_tiles(destination, recipe)
                         : cgh_destination_add_file(destination, destination->path, &layout, 0, 0);
}

cgh_status cgh_destination_check(const cgh_destination *destination) {
    cgh_error *error = destination->job->caller.error;
    CGH_TRY(cgh_store_check(&destination->pixels, error));
    return destination->output_count && *destination->outputs
               ? cgh_output_check(*destination->outputs, error)
               : CGH_OK;
}

cgh_status cgh_destination_publish(cgh_destination *destination) {
    cgh_job *job = destination->job;
    if (!destination->is_assembled)
        CGH_TRY(cgh_output_finish(*destination->outputs, job->caller.error));
    return cgh_job_publish(job, destination->outputs, destination->output_count,
                           destination->tile_list);
}

void cgh_destination_close(cgh_destination *destination) {
    for (size_t i = 0; i < destination->output_count; i++)
        cgh_output_close(destination->outputs[i]);
    cgh_staged_close(destination->tile_list);
    free(destination->outputs);
    cgh_store_free(&destination->pixels);
    if (*destination->shared_path.text && destination->job->caller.ranks->rank == 0 &&
        !destination->job->plan.setting.choice.keeps_progress)
        os_remove(destination->shared_path.text);
}
