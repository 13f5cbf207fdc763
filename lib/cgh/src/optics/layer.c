#include "layer.h"

#include <stdlib.h>
#include <string.h>

#include "intensity.h"

enum { SHORTEST_GAP = 64, DECODER_BYTES = 1 << 20 };

/* Byte offsets in the tables, which begin with the amplitudes. */
typedef struct table_layout {
    int64_t pitch, weight[2], low[2], bytes;
} table_layout;

static int64_t real_bytes(const cgh_layer_image *image) {
    return image->precision == HIFFT_DOUBLE ? 8 : 4;
}

static table_layout layout_of(const cgh_layer_image *image) {
    table_layout layout = {.pitch = cgh_kept_samples(&image->placement[CGH_X])};
    const int64_t rows = cgh_kept_samples(&image->placement[CGH_Y]);
    layout.bytes = ((rows + 2) * layout.pitch + 2) * real_bytes(image);
    /* One tap more than is covered, so that an empty axis has one to read. */
    for (int axis = 0; axis < 2; axis++) {
        layout.weight[axis] = layout.bytes;
        layout.bytes += (image->placement[axis].covered.count + 1) * real_bytes(image);
    }
    for (int axis = 0; axis < 2; axis++) {
        layout.low[axis] = layout.bytes;
        layout.bytes += (image->placement[axis].covered.count + 1) * (int64_t)sizeof(int32_t);
    }
    return layout;
}

cgh_placed_image cgh_layer_view(const cgh_layer_image *image, const char *tables) {
    const table_layout layout = layout_of(image);
    cgh_taps taps[2];
    for (int axis = 0; axis < 2; axis++) {
        const cgh_span covered = image->placement[axis].covered;
        taps[axis] =
            (cgh_taps){(int32_t)covered.first, (int32_t)covered.count,
                       (const void *)(tables + layout.low[axis]), tables + layout.weight[axis]};
    }
    return (cgh_placed_image){tables, layout.pitch, taps[CGH_X], taps[CGH_Y]};
}

cgh_status cgh_layer_survey(const cgh_scene *scene, const cgh_layer *layer, cgh_layer_image *image,
                            cgh_error *error) {
    *image = (cgh_layer_image){.layer = layer, .precision = scene->precision};
    CGH_TRY(cgh_raster_read(layer->path, CGH_HEADER_ONLY, &image->raster, error));
    if (cgh_sample_is_complex(image->raster.sample))
        return cgh_fail(error, CGH_INVALID, "%s: found complex samples; expected real ones",
                        layer->path);
    const cgh_values usual = cgh_sample_is_integer(image->raster.sample) ? CGH_SRGB : CGH_INTENSITY;
    image->values = layer->values == CGH_BY_IMAGE ? usual : layer->values;
    const int64_t own[2] = {image->raster.width, image->raster.height};
    for (int axis = 0; axis < 2; axis++)
        image->placement[axis] = cgh_place(scene, layer, own, axis);
    const cgh_span covered = image->placement[CGH_Y].covered;
    const int64_t top = covered.first - covered.first % CGH_DRAW_ROWS;
    image->rows = covered.count ? (cgh_span){top, cgh_end(covered) - top} : (cgh_span){0, 1};
    image->table_bytes = layout_of(image).bytes;
    return CGH_OK;
}

double cgh_layer_loading_bytes(const cgh_layer_image *image) {
    const cgh_raster *raster = &image->raster;
    return cgh_raster_bytes(raster) + raster->scratch_bytes + 16 * (double)raster->width +
           (double)raster->height + DECODER_BYTES;
}

static void set_real(const cgh_layer_image *image, char *reals, int64_t index, double value) {
    if (image->precision == HIFFT_DOUBLE)
        ((double *)reals)[index] = value;
    else
        ((float *)reals)[index] = (float)value;
}

/* `work` has room for an image row and a kept row. `lit` gets a flag for each kept row. */
static cgh_status fill_amplitudes(cgh_layer_image *image, const cgh_decoder *decoder, double *work,
                                  bool *lit, cgh_error *error) {
    const cgh_shrink across = cgh_kept_shrink(&image->placement[CGH_X]);
    const cgh_shrink down = cgh_kept_shrink(&image->placement[CGH_Y]);
    const int64_t width = cgh_kept_samples(&image->placement[CGH_X]);
    const int64_t height = cgh_kept_samples(&image->placement[CGH_Y]);
    double *fine = work, *kept = work + image->raster.width;
    for (int64_t row = 0; row < height; row++) {
        memset(kept, 0, (size_t)width * sizeof *kept);
        const cgh_span span = cgh_shrink_span(down, row);
        for (int64_t image_row = span.first; image_row < cgh_end(span); image_row++) {
            CGH_TRY(cgh_decode_row(decoder, image_row, fine, error));
            cgh_shrink_add(across, fine, cgh_shrink_weight(down, row, image_row), kept, width);
        }
        bool any = false;
        for (int64_t column = 0; column < width; column++) {
            const double amplitude = image->layer->gain * sqrt(kept[column]);
            set_real(image, image->tables, row * width + column, amplitude);
            any |= amplitude > 0;
        }
        lit[row] = any;
    }
    return CGH_OK;
}

static void fill_taps(const cgh_layer_image *image) {
    const table_layout layout = layout_of(image);
    for (int axis = 0; axis < 2; axis++) {
        int32_t *low = (void *)(image->tables + layout.low[axis]);
        for (int64_t i = 0; i < image->placement[axis].covered.count; i++) {
            const double position = cgh_tap_position(&image->placement[axis], i);
            low[i] = (int32_t)position;
            set_real(image, image->tables + layout.weight[axis], i, position - low[i]);
        }
    }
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
            image->runs[image->run_count++].first = row - row % CGH_DRAW_ROWS;
        cgh_span *run = &image->runs[image->run_count - 1];
        run->count = row + 1 - run->first;
    }
    image->is_black = image->run_count == 0;
    if (image->is_black)
        image->runs[image->run_count++] = (cgh_span){image->rows.first, 1};
}

cgh_status cgh_layer_load(cgh_layer_image *image, cgh_error *error) {
    CGH_TRY(cgh_raster_read_pixels(image->layer->path, &image->raster, error));
    cgh_decoder decoder;
    CGH_TRY(cgh_decoder_init(&decoder, &image->raster, image->values, error));
    image->tables = calloc(1, (size_t)image->table_bytes);
    /* Averaging can give one sample more than the image has, where it straddles pixels. */
    double *work = calloc(2 * (size_t)image->raster.width + 1, sizeof *work);
    bool *lit = calloc((size_t)image->raster.height + 1, sizeof *lit);
    const cgh_status status = image->tables && work && lit
                                  ? fill_amplitudes(image, &decoder, work, lit, error)
                                  : cgh_out_of_memory(error);
    if (status == CGH_OK) {
        fill_taps(image);
        find_runs(image, lit);
    } else {
        cgh_add_context(error, "%s", image->layer->path);
    }
    free(lit);
    free(work);
    cgh_decoder_free(&decoder);
    cgh_raster_free(&image->raster);
    return status;
}

void cgh_layer_free(cgh_layer_image *image) {
    cgh_raster_free(&image->raster);
    free(image->tables);
    image->tables = NULL;
}
