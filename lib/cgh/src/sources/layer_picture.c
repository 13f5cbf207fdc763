/* From a layer's picture to its sheets of amplitude and opacity, their taps and its lit rows. */
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "layer.h"

enum { SHORTEST_GAP = 64 };

typedef struct sheet_filling {
    cgh_layer_image *image;
    cgh_decoder decoder;
    cgh_shrink across, down;
    cgh_sample real;
    bool emits_alpha; /* in amplitude, where other layers emit its square root */
    void *amplitudes; /* of each sample, where a pixel's amplitude follows from one sample */
    bool *lit;        /* for each kept row */
} sheet_filling;

typedef struct row_buffers {
    double *fine, *kept; /* an image row and a kept row of each sheet */
    void *reals, *samples;
} row_buffers;

static int64_t row_offset(const sheet_filling *filling, int64_t sheet, int64_t row) {
    const cgh_table_layout *layout = &filling->image->layout;
    return layout->index_bytes + sheet * layout->sheet_bytes +
           row * layout->stride * cgh_sample_bytes(filling->real);
}

/* It averages down first, since averaging across costs more. */
static cgh_status average_row(const sheet_filling *filling, int64_t row, const row_buffers *work,
                              cgh_error *error) {
    const int64_t width = filling->image->layout.stride, sheets = cgh_sheet_count(filling->image),
                  fine_width = filling->across.fine_count;
    memset(work->fine, 0, (size_t)(sheets * fine_width) * sizeof *work->fine);
    const cgh_span span = cgh_shrink_span(filling->down, row);
    for (int64_t image_row = span.first; image_row < cgh_end(span); image_row++) {
        CGH_TRY(cgh_decode_row(&filling->decoder, image_row,
                               cgh_raster_row(filling->decoder.raster, image_row, work->samples),
                               work->kept, error));
        cgh_shrink_add((cgh_shrink){.step = 1}, work->kept,
                       cgh_shrink_weight(filling->down, row, image_row), work->fine,
                       sheets * fine_width);
    }
    memset(work->kept, 0, (size_t)(sheets * width) * sizeof *work->kept);
    for (int64_t sheet = 0; sheet < sheets; sheet++)
        cgh_shrink_add(filling->across, work->fine + sheet * fine_width, 1,
                       work->kept + sheet * width, width);
    return CGH_OK;
}

/* This and the next fill a row of a sheet, and return whether any of it is above zero. */
static bool fill_from_means(const sheet_filling *filling, int sheet, const double *kept,
                            void *reals) {
    const cgh_layer_image *image = filling->image;
    const int64_t width = image->layout.stride;
    const bool is_light = sheet < image->scene->colours;
    bool any = false;
    for (int64_t column = 0; column < width; column++) {
        const double mean = kept[sheet * width + column];
        const double share =
            filling->emits_alpha ? kept[image->scene->colours * width + column] : 1;
        /* Weights add up to 1 only to rounding, and a backdrop asks for full opacity. */
        const double opacity = mean > 1 - 1e-9                 ? 1
                               : cgh_mixes_power(image->layer) ? sqrt(mean)
                                                               : mean;
        const double value = is_light ? image->layer->gain * sqrt(mean * share) : opacity;
        cgh_set_real(filling->real, reals, column, value);
        any |= value > 0;
    }
    return any;
}

__attribute__((always_inline)) static inline bool
fill_from_samples(const sheet_filling *filling, int sheet, cgh_sample sample, const void *samples,
                  cgh_sample real, void *restrict reals) {
    const int64_t width = filling->image->layout.stride,
                  channels = filling->decoder.raster->colours;
    const void *amplitudes = filling->amplitudes;
    uint32_t any = 0;
    if (sheet < filling->decoder.colours) {
        for (int64_t x = 0; x < width; x++) {
            const uint32_t value =
                (uint32_t)cgh_sample_at(sample, samples, x * channels + sheet % channels);
            cgh_set_real(real, reals, x, cgh_sample_at(real, amplitudes, value));
            any |= value;
        }
        return any && filling->image->layer->gain > 0;
    }
    for (int64_t x = 0; x < width; x++) {
        bool is_opaque = filling->decoder.black_is_opaque;
        for (int64_t channel = 0; !is_opaque && channel < channels; channel++)
            is_opaque = cgh_sample_at(sample, samples, x * channels + channel) > 0;
        cgh_set_real(real, reals, x, is_opaque);
        any |= is_opaque;
    }
    return any;
}

/* The same for video's usual types. */
static bool fill_from_bytes(const sheet_filling *filling, int sheet,
                            const uint8_t *restrict samples, float *restrict reals) {
    const int64_t width = filling->image->layout.stride,
                  channels = filling->decoder.raster->colours;
    const float *restrict amplitudes = filling->amplitudes;
    if (sheet >= filling->decoder.colours && !filling->decoder.black_is_opaque)
        return fill_from_samples(filling, sheet, CGH_UINT8, samples, CGH_FLOAT32, reals);
    if (sheet >= filling->decoder.colours) {
        for (int64_t x = 0; x < width; x++)
            reals[x] = 1;
        return width > 0;
    }
    samples += sheet % channels;
#pragma GCC unroll 8
    for (int64_t x = 0; x < width; x++)
        reals[x] = amplitudes[samples[x * channels]];
    int64_t dark = 0;
    while (dark < width && !samples[dark * channels])
        dark++;
    return dark < width && filling->image->layer->gain > 0;
}

static cgh_status fill_row(const sheet_filling *filling, int64_t row, const row_buffers *work,
                           cgh_error *error) {
    cgh_layer_image *image = filling->image;
    cgh_raster *raster = filling->decoder.raster;
    const void *samples = filling->amplitudes ? cgh_raster_row(raster, row, work->samples) : NULL;
    if (!samples)
        CGH_TRY(average_row(filling, row, work, error));
    for (int sheet = 0; sheet < cgh_sheet_count(image); sheet++) {
        const int64_t offset = row_offset(filling, sheet, row);
        void *reals = cgh_store_place(&image->store, offset, work->reals);
        filling->lit[row] |=
            !samples ? fill_from_means(filling, sheet, work->kept, reals)
            : raster->sample == CGH_UINT8 && filling->real == CGH_FLOAT32
                ? fill_from_bytes(filling, sheet, samples, reals)
                : fill_from_samples(filling, sheet, raster->sample, samples, filling->real, reals);
        cgh_store_write(&image->store, offset, row_offset(filling, sheet, row + 1) - offset, reals);
    }
    return CGH_OK;
}

static cgh_status fill_rows(void *context, cgh_span rows, cgh_error *error) {
    const sheet_filling *filling = context;
    const cgh_raster *raster = filling->decoder.raster;
    /* Averaging can give one sample more than the image has, where it straddles pixels. */
    const int64_t width = raster->width + 1, sheets = cgh_sheet_count(filling->image);
    double *room = malloc((size_t)((2 * sheets + 1) * width) * sizeof *room +
                          (size_t)cgh_raster_row_bytes(raster));
    if (!room)
        return cgh_out_of_memory(error);
    const row_buffers work = {room, room + sheets * width, room + 2 * sheets * width,
                              room + (2 * sheets + 1) * width};
    cgh_status status = CGH_OK;
    for (int64_t row = rows.first; status == CGH_OK && row < cgh_end(rows); row++)
        status = fill_row(filling, row, &work, error);
    free(room);
    return status == CGH_OK ? cgh_store_check(&raster->pixels, error) : status;
}

void *cgh_amplitude_table(const cgh_layer_image *image, const cgh_decoder *decoder) {
    const cgh_sample real = cgh_real_sample(image->scene);
    void *amplitudes = malloc((size_t)(decoder->table_count * cgh_sample_bytes(real)));
    for (int32_t i = 0; amplitudes && i < decoder->table_count; i++)
        cgh_set_real(real, amplitudes, i, image->layer->gain * sqrt(decoder->table[i]));
    return amplitudes;
}

static cgh_status tabulate_amplitudes(sheet_filling *filling, cgh_error *error) {
    const cgh_decoder *decoder = &filling->decoder;
    const cgh_placement *placement = filling->image->placement;
    if (!decoder->table || decoder->gains || decoder->raster->has_alpha ||
        decoder->raster->colours > decoder->colours || placement[CGH_X].shrinks ||
        placement[CGH_Y].shrinks)
        return CGH_OK;
    filling->amplitudes = cgh_amplitude_table(filling->image, decoder);
    return filling->amplitudes ? CGH_OK : cgh_out_of_memory(error);
}

static void fill_taps(const cgh_layer_image *image) {
    for (int axis = 0; axis < 2; axis++)
        cgh_fill_taps(&image->placement[axis], cgh_real_sample(image->scene),
                      (void *)(image->tables + image->layout.low[axis]),
                      image->tables + image->layout.weight[axis]);
}

static void find_runs(cgh_layer_image *image, const bool *lit) {
    const cgh_placement *down = &image->placement[CGH_Y];
    const int64_t gap = SHORTEST_GAP + image->rows.count / CGH_MOST_RUNS;
    for (int64_t i = 0; i < down->covered.count && image->placement[CGH_X].covered.count; i++) {
        const double position = cgh_tap_position(down, i);
        if (!lit[(int64_t)position] && !lit[(int64_t)ceil(position)])
            continue;
        const int64_t row = down->covered.first + i;
        if (image->run_count == 0 || row - cgh_end(image->runs[image->run_count - 1]) > gap)
            image->runs[image->run_count++].first = cgh_group_top(row);
        cgh_span *run = &image->runs[image->run_count - 1];
        run->count = row + 1 - run->first;
    }
    image->is_black = image->run_count == 0;
    if (image->is_black)
        image->runs[image->run_count++] = (cgh_span){image->rows.first, 1};
}

void cgh_index_sheets(cgh_layer_image *image, const bool *lit) {
    fill_taps(image);
    find_runs(image, lit);
}

static bool lies_over_others(const cgh_scene *scene, const cgh_layer *layer) {
    const double front = cgh_distance_of(layer, 0);
    bool any = scene->model.file.name && scene->model.distance + scene->model.depth / 2 > front;
    for (const cgh_layer *other = scene->layers; other < scene->layers + scene->layer_count;
         other++) {
        const double back = cgh_distance_of(other, other->depth.planes - 1);
        any |= other != layer && (back > front || (back == front && other < layer));
    }
    return any && scene->occludes;
}

cgh_status cgh_fill_sheets(cgh_layer_image *image, cgh_raster *raster, int threads,
                           cgh_error *error) {
    sheet_filling filling = {.image = image,
                             .decoder = {.raster = raster,
                                         .values = image->layer->values,
                                         .colours = image->scene->colours,
                                         .wants_opacity = image->scene->occludes,
                                         .black_is_opaque = image->layer->depth.planes > 0,
                                         .gains = cgh_gain_values(image->scene)},
                             .across = cgh_kept_shrink(&image->placement[CGH_X]),
                             .down = cgh_kept_shrink(&image->placement[CGH_Y]),
                             .emits_alpha = !cgh_mixes_power(image->layer) &&
                                            lies_over_others(image->scene, image->layer),
                             .real = cgh_real_sample(image->scene),
                             .lit = calloc((size_t)raster->height + 1, sizeof(bool))};
    cgh_status status =
        filling.lit ? cgh_decoder_begin(&filling.decoder, error) : cgh_out_of_memory(error);
    if (status == CGH_OK)
        status = tabulate_amplitudes(&filling, error);
    if (status == CGH_OK)
        status = cgh_for_rows(threads, cgh_kept_samples(&image->placement[CGH_Y]), fill_rows,
                              &filling, error);
    if (status == CGH_OK)
        cgh_index_sheets(image, filling.lit);
    free(filling.lit);
    free(filling.amplitudes);
    cgh_decoder_free(&filling.decoder);
    return status;
}
