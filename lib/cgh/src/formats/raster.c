#include "raster.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "readers.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are handled as little-endian");

static const struct {
    const char *name, *magic;
    size_t offset, length;
    cgh_format_reader *read;
} formats[] = {{"PNG", "\x89PNG", 0, 4, cgh_read_png},
               {"TIFF", "II*\0", 0, 4, cgh_read_tiff},
               {"TIFF", "MM\0*", 0, 4, cgh_read_tiff},
               {"TIFF", "II+\0", 0, 4, cgh_read_tiff},
               {"TIFF", "MM\0+", 0, 4, cgh_read_tiff},
               {".npy", "\x93NUMPY", 0, 6, cgh_read_npy},
               {"JPEG", "\xFF\xD8\xFF", 0, 3, cgh_read_jpeg},
               {"BMP", "BM", 0, 2, cgh_read_bmp},
               {"a GIF", "GIF8", 0, 4, NULL},
               {"a WebP", "WEBP", 8, 4, NULL},
               {"a HEIC or AVIF", "ftyp", 4, 4, NULL},
               {"an OpenEXR file", "v/1\x01", 0, 4, NULL},
               {"a PBM", "P4", 0, 2, NULL},
               {"a PGM", "P5", 0, 2, NULL},
               {"a PPM", "P6", 0, 2, NULL},
               {"a PFM", "Pf", 0, 2, NULL},
               {"a .mat file", "MATLAB", 0, 6, NULL},
               {"a .npz or other zip file", "PK\3\4", 0, 4, NULL}};

static cgh_status check_size(const cgh_raster *raster, cgh_error *error) {
    cgh_error expected;
    if (cgh_check_pixels(raster->width, raster->height, &expected) == CGH_OK)
        return CGH_OK;
    return cgh_fail(error, CGH_INVALID, "found %" PRId64 " x %" PRId64 " pixels; %s", raster->width,
                    raster->height, expected.message);
}

static bool is_packed(const cgh_raster *raster) {
    return raster->pitch < cgh_raster_row_bytes(raster);
}

cgh_status cgh_reading_begin(cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    CGH_TRY(check_size(raster, reading->error));
    if (!reading->wants_pixels) {
        raster->pitch = 0;
        return CGH_OK;
    }
    if (reading->scratch && raster->plain_offset) {
        reading->wants_pixels = false;
        return cgh_store_open(&raster->pixels, reading->path, raster->plain_offset, 0,
                              reading->error);
    }
    raster->pitch = cgh_raster_row_bytes(raster);
    CGH_TRY(cgh_store_create(&raster->pixels, raster->height * raster->pitch, reading->scratch,
                             reading->error));
    reading->row = calloc((size_t)raster->pitch, 1);
    return reading->row ? CGH_OK : cgh_out_of_memory(reading->error);
}

static cgh_status read_by_content(cgh_reading *reading) {
    char start[12] = {0};
    const size_t length = fread(start, 1, sizeof start, reading->file);
    if (ferror(reading->file) || fseek(reading->file, 0, SEEK_SET) != 0)
        return cgh_fail(reading->error, CGH_INVALID, "cannot read: %s", strerror(errno));
    const char *found = length ? "an unknown format" : "an empty file";
    for (int i = 0; i < CGH_COUNT(formats); i++) {
        if (memcmp(start + formats[i].offset, formats[i].magic, formats[i].length) != 0)
            continue;
        if (formats[i].read) {
            CGH_TRY(formats[i].read(reading));
            CGH_TRY(cgh_store_check(&reading->raster->pixels, reading->error));
            return cgh_turn_upright(reading->raster, reading->scratch, reading->error);
        }
        found = formats[i].name;
    }
    return cgh_fail(reading->error, CGH_INVALID,
                    "found %s; expected a PNG, TIFF, JPEG, BMP or .npy image", found);
}

static cgh_status take_bound(const cgh_image *image, cgh_raster *raster, cgh_error *error) {
    raster->width = image->width;
    raster->height = image->height;
    raster->colours = image->channels >= 3 ? 3 : 1;
    raster->has_alpha = image->channels == 2 || image->channels == 4;
    raster->sample = image->sample;
    raster->bits = 8 * (int)cgh_sample_bytes(image->sample);
    raster->is_bound = true;
    raster->pixels.memory = (char *)image->pixels;
    CGH_TRY(check_size(raster, error));
    raster->pitch = image->row_bytes ? image->row_bytes : cgh_raster_row_bytes(raster);
    if (is_packed(raster) ||
        ((uintptr_t)image->pixels | (uintptr_t)raster->pitch) % (size_t)(raster->bits / 8))
        return cgh_fail(error, CGH_INVALID,
                        "expected aligned samples, and `row_bytes` of 0 or at least a row's");
    return CGH_OK;
}

static cgh_status read_page(const cgh_file *file, int page, cgh_reading reading) {
    *reading.raster = (cgh_raster){.colours = 1, .page = page, .pages = 1, .orientation = 1};
    reading.path = file->path;
    cgh_status status;
    if (file->bound.pixels) {
        status = take_bound(&file->bound, reading.raster, reading.error);
    } else if ((reading.file = fopen(file->path, "rb"))) {
        status = read_by_content(&reading);
        fclose(reading.file);
        free(reading.row);
    } else {
        status = cgh_fail(reading.error, cgh_input_status(errno), "cannot open: %s%s",
                          strerror(errno), strchr(file->path, '%') ? "; %04d needs --frames" : "");
    }
    if (status != CGH_OK)
        cgh_add_context(reading.error, "%s", file->path);
    return status;
}

cgh_status cgh_raster_survey(const cgh_file *file, cgh_raster *raster, cgh_error *error) {
    return read_page(file, 0, (cgh_reading){.raster = raster, .error = error});
}

cgh_status cgh_raster_load(const cgh_file *file, int page, const char *scratch, cgh_raster *raster,
                           cgh_error *error) {
    const cgh_raster header = *raster;
    cgh_raster_free(raster);
    CGH_TRY(read_page(
        file, page,
        (cgh_reading){.scratch = scratch, .wants_pixels = true, .raster = raster, .error = error}));
    if (raster->width != header.width || raster->height != header.height ||
        raster->sample != header.sample ||
        cgh_raster_channels(raster) != cgh_raster_channels(&header))
        return cgh_fail(error, CGH_INVALID,
                        "%s: its pages differ, or it changed while it was being read", file->path);
    return cgh_store_check(&raster->pixels, error);
}

void cgh_raster_free(cgh_raster *raster) {
    cgh_store_free(&raster->pixels);
    free(raster->text);
    raster->text = NULL;
}

const void *cgh_raster_row(cgh_raster *raster, int64_t row, void *buffer) {
    const uint8_t *stored =
        cgh_store_read(&raster->pixels, row * raster->pitch,
                       cgh_min(raster->pitch, cgh_raster_row_bytes(raster)), buffer);
    if (!is_packed(raster))
        return stored;
    for (int64_t x = raster->width - 1; x >= 0; x--)
        ((uint8_t *)buffer)[x] = stored[x / 8] >> (7 - x % 8) & 1;
    return buffer;
}

double cgh_raster_memory(const cgh_raster *raster, bool spills) {
    if (raster->is_bound || raster->width == 0)
        return 0;
    const bool turns = raster->orientation > 1;
    return (spills
                ? 0
                : cgh_store_memory(cgh_raster_bytes(raster)) * (1 + turns) + raster->quick_bytes) +
           raster->decoder_bytes + (double)cgh_raster_row_bytes(raster) +
           (turns ? cgh_turning_bytes(raster) : 0);
}

double cgh_raster_scratch(const cgh_raster *raster) {
    return raster->is_bound
               ? 0
               : cgh_raster_bytes(raster) * (!raster->plain_offset + (raster->orientation > 1));
}
