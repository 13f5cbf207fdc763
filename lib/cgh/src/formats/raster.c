#include "raster.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "readers.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are handled as little-endian");

/* The image formats, in the order that messages list them. */
#define READERS(ROW)     \
    ROW(cgh_png_reader)  \
    ROW(cgh_tiff_reader) \
    ROW(cgh_jpeg_reader) \
    ROW(cgh_bmp_reader)  \
    ROW(cgh_npy_reader)

#define DECLARE(reader) extern const cgh_image_reader reader;
#define ADDRESS(reader) &(reader),
READERS(DECLARE)
static const cgh_image_reader *const readers[] = {READERS(ADDRESS)};

/* Formats that we cannot read, but can name in the refusal. */
static const struct {
    const char *name, *magic;
    size_t offset;
} other_formats[] = {{"a GIF", "GIF8", 0},
                     {"a WebP", "WEBP", 8},
                     {"a HEIC or AVIF", "ftyp", 4},
                     {"an OpenEXR file", "v/1\x01", 0},
                     {"a PBM", "P4", 0},
                     {"a PGM", "P5", 0},
                     {"a PPM", "P6", 0},
                     {"a PFM", "Pf", 0},
                     {"a .mat file", "MATLAB", 0},
                     {"a .npz or other zip file", "PK\3\4", 0}};

cgh_status cgh_reading_check_size(const cgh_reading *reading) {
    const cgh_raster *raster = reading->raster;
    cgh_error expected;
    if (cgh_check_pixels(raster->width, raster->height, &expected) == CGH_OK)
        return CGH_OK;
    return cgh_fail(reading->error, CGH_INVALID, "found %" PRId64 " x %" PRId64 " pixels; %s",
                    raster->width, raster->height, expected.message);
}

static bool is_packed(const cgh_raster *raster) {
    return raster->stride < cgh_raster_row_bytes(raster);
}

cgh_status cgh_reading_make_room(cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    raster->stride = cgh_raster_row_bytes(raster);
    CGH_TRY(cgh_store_create(&raster->pixels, raster->height * raster->stride, reading->scratch,
                             reading->error));
    reading->row = calloc((size_t)raster->stride, 1);
    return reading->row ? CGH_OK : cgh_out_of_memory(reading->error);
}

static cgh_status read_as(const cgh_image_reader *reader, cgh_reading *reading, bool wants_pixels) {
    cgh_raster *raster = reading->raster;
    CGH_TRY(reader->read_header(reading));
    CGH_TRY(cgh_reading_check_size(reading));
    if (!wants_pixels) {
        raster->stride = 0;
        return CGH_OK;
    }
    if (reading->scratch && raster->plain_offset)
        return cgh_store_open(&raster->pixels, reading->path, raster->plain_offset, 0,
                              reading->error);
    CGH_TRY(reader->decode(reading));
    return cgh_store_check(&raster->pixels, reading->error);
}

static cgh_status refuse_format(const char *start, size_t length, cgh_error *error) {
    const char *found = length ? "an unknown format" : "an empty file";
    for (int i = 0; i < CGH_COUNT(other_formats); i++) {
        const char *magic = other_formats[i].magic;
        if (memcmp(start + other_formats[i].offset, magic, strlen(magic)) == 0)
            found = other_formats[i].name;
    }
    const char *names[CGH_COUNT(readers) + 1] = {0};
    for (int i = 0; i < CGH_COUNT(readers); i++)
        names[i] = readers[i]->name;
    return cgh_fail(error, CGH_INVALID, "found %s; expected a %s image", found,
                    cgh_list_names(names, "").message);
}

static cgh_status read_by_content(cgh_reading *reading, bool wants_pixels) {
    char start[CGH_SNIFFED_BYTES] = {0};
    const size_t length = fread(start, 1, sizeof start, reading->file);
    os_facts facts = {0};
    const int problem = ferror(reading->file) || fseek(reading->file, 0, SEEK_SET) != 0
                            ? errno
                            : os_facts_of(os_stream_file(reading->file), &facts);
    if (problem)
        return cgh_fail(reading->error, CGH_INVALID, "cannot read: %s", strerror(problem));
    reading->file_bytes = facts.bytes;
    const cgh_image_reader *reader = NULL;
    for (int i = 0; !reader && i < CGH_COUNT(readers); i++)
        reader = readers[i]->sniff(start) ? readers[i] : NULL;
    if (!reader)
        return refuse_format(start, length, reading->error);
    if (reader->state_bytes && !(reading->state = calloc(1, reader->state_bytes)))
        return cgh_out_of_memory(reading->error);
    const cgh_status status = read_as(reader, reading, wants_pixels);
    if (reader->release)
        reader->release(reading->state);
    free(reading->state);
    free(reading->row);
    CGH_TRY(status);
    return cgh_make_upright(reading->raster, reading->scratch, reading->error);
}

static cgh_status take_bound(const cgh_image *image, const cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    raster->width = image->width;
    raster->height = image->height;
    raster->colours = image->channels >= 3 ? 3 : 1;
    raster->has_alpha = image->channels == 2 || image->channels == 4;
    raster->sample = image->sample;
    raster->bits = 8 * (int)cgh_sample_bytes(image->sample);
    raster->is_bound = true;
    raster->pixels.memory = (char *)image->pixels;
    CGH_TRY(cgh_reading_check_size(reading));
    raster->stride = image->row_bytes ? image->row_bytes : cgh_raster_row_bytes(raster);
    if (is_packed(raster) ||
        ((uintptr_t)image->pixels | (uintptr_t)raster->stride) % (size_t)(raster->bits / 8))
        return cgh_fail(reading->error, CGH_INVALID,
                        "expected aligned samples, and `row_bytes` of 0 or at least a row's");
    return CGH_OK;
}

static cgh_status read_page(const cgh_file *file, int page, bool wants_pixels,
                            cgh_reading reading) {
    *reading.raster = (cgh_raster){.colours = 1, .page = page, .pages = 1, .orientation = 1};
    reading.path = file->path;
    cgh_status status;
    if (file->bound.pixels) {
        status = take_bound(&file->bound, &reading);
    } else if ((reading.file = os_open_stream(file->path))) {
        status = read_by_content(&reading, wants_pixels);
        fclose(reading.file);
    } else {
        status =
            cgh_fail(reading.error, cgh_input_status(errno), "cannot open: %s", strerror(errno));
    }
    if (status != CGH_OK)
        cgh_add_context(reading.error, "%s", file->path);
    return status;
}

cgh_status cgh_raster_survey(const cgh_file *file, cgh_raster *raster, cgh_error *error) {
    return read_page(file, 0, false, (cgh_reading){.raster = raster, .error = error});
}

cgh_status cgh_raster_load(const cgh_file *file, int page, const char *scratch, cgh_raster *raster,
                           cgh_error *error) {
    const cgh_raster header = *raster;
    cgh_raster_free(raster);
    CGH_TRY(read_page(file, page, true,
                      (cgh_reading){.scratch = scratch, .raster = raster, .error = error}));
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
        cgh_store_read(&raster->pixels, row * raster->stride,
                       cgh_min(raster->stride, cgh_raster_row_bytes(raster)), buffer);
    if (!is_packed(raster))
        return stored;
    for (int64_t x = raster->width - 1; x >= 0; x--)
        ((uint8_t *)buffer)[x] = stored[x / 8] >> (7 - x % 8) & 1;
    return buffer;
}

double cgh_raster_memory(const cgh_raster *raster, bool spills) {
    if (raster->is_bound || raster->width == 0)
        return 0;
    const bool is_reoriented = raster->orientation > 1;
    return (spills ? 0
                   : cgh_store_memory(cgh_raster_bytes(raster)) * (1 + is_reoriented) +
                         raster->quick_bytes) +
           raster->decoder_bytes + (double)cgh_raster_row_bytes(raster) +
           (is_reoriented ? cgh_upright_work_bytes(raster) : 0);
}

double cgh_raster_scratch(const cgh_raster *raster) {
    return raster->is_bound
               ? 0
               : cgh_raster_bytes(raster) * (!raster->plain_offset + (raster->orientation > 1));
}
