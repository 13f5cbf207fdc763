#include "raster.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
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
    ROW(cgh_exr_reader)  \
    ROW(cgh_pnm_reader)  \
    ROW(cgh_npy_reader)

#define DECLARE(reader) extern const cgh_image_reader reader;
#define ADDRESS(reader) &(reader),
READERS(DECLARE)
DECLARE(cgh_grid_reader)
static const cgh_image_reader *const readers[] = {READERS(ADDRESS)};

/* Formats that we cannot read, but can name in the refusal. */
static const struct {
    const char *name, *magic;
    size_t offset;
} other_formats[] = {{"a GIF", "GIF8", 0},
                     {"a WebP", "WEBP", 8},
                     {"a HEIC or AVIF", "ftyp", 4},
                     {"a PBM", "P4", 0},
                     {"an HDF5 file", "\x89HDF", 0},
                     {"a FITS file", "SIMPLE  =", 0},
                     {"a Radiance picture", "#?RAD", 0},
                     {"an OASIS mask file", "%SEMI-OA", 0},
                     {"a GDSII mask file", "\x1C\1\2", 7},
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

void cgh_set_channels(cgh_raster *raster, int64_t channels) {
    raster->colours = channels >= 3 ? 3 : 1;
    raster->has_alpha = channels == 2 || channels == 4;
}

static cgh_status read_as(const cgh_image_reader *reader, cgh_reading *reading, bool wants_pixels) {
    cgh_raster *raster = reading->raster;
    CGH_TRY(reader->read_header(reading));
    CGH_TRY(cgh_reading_check_size(reading));
    if (!wants_pixels) {
        raster->stride = 0;
        return CGH_OK;
    }
    /* The threads that want a large hologram's rows read them far sooner than one could load it. */
    const bool is_large = reading->use == CGH_FOR_HOLOGRAM && cgh_raster_bytes(raster) >= 0x1p28;
    if ((reading->scratch || is_large) && raster->plain_offset)
        return cgh_store_adopt(&raster->pixels, os_stream_file(reading->file), reading->path,
                               raster->plain_offset, reading->error);
    CGH_TRY(reader->decode(reading));
    return cgh_store_check(&raster->pixels, reading->error);
}

/* NULL if it is none of the other formats. */
static const char *other_format(const char *start) {
    for (int i = 0; i < CGH_COUNT(other_formats); i++) {
        const char *magic = other_formats[i].magic;
        if (memcmp(start + other_formats[i].offset, magic, strlen(magic)) == 0)
            return other_formats[i].name;
    }
    return NULL;
}

static cgh_status refuse_format(const char *start, size_t length, cgh_error *error) {
    const char *found = !length               ? "an empty file"
                        : other_format(start) ? other_format(start)
                                              : "an unknown format";
    const char *names[CGH_COUNT(readers) + 1] = {0};
    for (int i = 0; i < CGH_COUNT(readers); i++)
        names[i] = readers[i]->name;
    return cgh_fail(error, CGH_INVALID, "found %s; expected a %s image", found,
                    cgh_list_names(names, "").message);
}

static cgh_status read_by_content(cgh_reading *reading, bool wants_pixels) {
    char start[CGH_SNIFFED_BYTES] = {0};
    const size_t length = reading->file ? fread(start, 1, sizeof start, reading->file)
                                        : (size_t)cgh_min(reading->embedded.count, sizeof start);
    if (!reading->file)
        memcpy(start, reading->embedded.data, length);
    else if (ferror(reading->file) || fseek(reading->file, 0, SEEK_SET) != 0)
        return cgh_fail(reading->error, CGH_INVALID, "cannot read: %s", strerror(errno));
    reading->file_bytes = reading->raster->facts.bytes;
    const cgh_image_reader *reader = NULL;
    for (int i = 0; !reader && i < CGH_COUNT(readers); i++)
        reader = readers[i]->sniff(start) ? readers[i] : NULL;
    if (!reader && reading->use != CGH_FOR_PICTURE && !other_format(start) &&
        cgh_grid_reader.sniff(start))
        reader = &cgh_grid_reader;
    if (!reading->file && !(reader && reader->reads_embedded))
        return cgh_fail(reading->error, CGH_INVALID, "expected a PNG or a JPEG");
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
    cgh_set_channels(raster, image->channels);
    raster->sample = image->sample;
    raster->bits = 8 * (int)cgh_sample_bytes(image->sample);
    raster->is_bound = true;
    raster->pixels.memory = (char *)image->pixels;
    CGH_TRY(cgh_reading_check_size(reading));
    raster->stride = image->row_bytes ? image->row_bytes : cgh_raster_row_bytes(raster);
    if (is_packed(raster) ||
        ((uintptr_t)image->pixels | (uintptr_t)raster->stride) %
            (size_t)(raster->bits / (cgh_sample_is_complex(image->sample) ? 16 : 8)))
        return cgh_fail(reading->error, CGH_INVALID,
                        "expected aligned samples, and `row_bytes` of 0 or at least a row's");
    const int64_t bytes = cgh_sample_bytes(image->sample);
    raster->lent =
        (cgh_lent_pixels){image->pixels, raster->stride, image->channels * bytes, .channel = bytes};
    return CGH_OK;
}

/* What follows from the stored image alike in every format. */
static cgh_status finish_raster(const cgh_file *file, const cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    const bool is_integer = cgh_sample_is_integer(raster->sample);
    if (raster->white == 0)
        raster->white = is_integer ? ldexp(1, raster->bits) - 1 : 1;
    raster->is_two_reals = file->use == CGH_FOR_HOLOGRAM && cgh_raster_channels(raster) == 2 &&
                           !is_integer && !cgh_sample_is_complex(raster->sample);
    if (raster->is_two_reals) {
        raster->sample = raster->sample == CGH_FLOAT32 ? CGH_COMPLEX64 : CGH_COMPLEX128;
        raster->has_alpha = raster->has_no_white = false;
    }
    raster->own[CGH_X] = (cgh_span){0, raster->width};
    raster->own[CGH_Y] = (cgh_span){0, raster->height};
    CGH_TRY(cgh_put_in_frame(raster, raster->frame, reading->scratch, reading->error));
    return cgh_put_in_frame(raster, file->frame, reading->scratch, reading->error);
}

static cgh_status read_file(const cgh_file *file, bool wants_pixels, cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    if (file->array.data) {
        CGH_TRY(cgh_read_array(&file->array, wants_pixels, reading));
        return finish_raster(file, reading);
    }
    if (file->bound.pixels) {
        CGH_TRY(take_bound(&file->bound, reading));
        /* A survey makes no framed copy. */
        raster->stride *= wants_pixels || !file->frame.size[CGH_X];
        return finish_raster(file, reading);
    }
    if (file->embedded.data) {
        reading->embedded = file->embedded;
        CGH_TRY(read_by_content(reading, wants_pixels));
        return finish_raster(file, reading);
    }
    CGH_TRY(cgh_input_open(file->path, &reading->file, &raster->facts, reading->error));
    cgh_status status = read_by_content(reading, wants_pixels);
    if (status == CGH_OK)
        status = finish_raster(file, reading);
    return cgh_input_close(reading->file, &raster->facts, wants_pixels ? file->digest : NULL,
                           status, reading->error);
}

static cgh_status read_page(const cgh_file *file, int page, bool wants_pixels,
                            cgh_reading reading) {
    *reading.raster = (cgh_raster){.colours = 1, .page = page, .pages = 1, .orientation = 1};
    reading.path = file->path;
    reading.use = file->use;
    const cgh_status status = read_file(file, wants_pixels, &reading);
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
    /* Other pixels would not belong to the recipe that was read with the header. */
    const bool is_another =
        file->use == CGH_FOR_HOLOGRAM && (raster->facts.inode != header.facts.inode ||
                                          raster->facts.modified != header.facts.modified);
    if (is_another || raster->width != header.width || raster->height != header.height ||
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

cgh_status cgh_raster_check(const cgh_raster *raster, cgh_error *error) {
    CGH_TRY(cgh_store_check(&raster->pixels, error));
    return raster->plain_offset && os_is_open(raster->pixels.file)
               ? cgh_input_check(raster->pixels.file, &raster->facts, error)
               : CGH_OK;
}

cgh_status cgh_raster_range(cgh_raster *raster, cgh_sample_range *range, cgh_error *error) {
    void *buffer = malloc((size_t)cgh_raster_row_bytes(raster));
    if (!buffer)
        return cgh_out_of_memory(error);
    cgh_sample_range found = {HUGE_VAL, -HUGE_VAL, .are_whole = true};
    const int channels = cgh_raster_channels(raster);
    for (int64_t row = raster->own[CGH_Y].first; row < cgh_end(raster->own[CGH_Y]); row++) {
        const void *samples = cgh_raster_row(raster, row, buffer);
        for (int colour = 0; colour < raster->colours; colour++) {
            double before = (double)NAN;
            for (int64_t x = raster->own[CGH_X].first; x < cgh_end(raster->own[CGH_X]); x++) {
                const double value = cgh_sample_at(raster->sample, samples, x * channels + colour),
                             step = fabs(value - before);
                if (!isfinite(value))
                    continue;
                found.least = value < found.least ? value : found.least;
                found.greatest = value > found.greatest ? value : found.greatest;
                found.largest_step = step > found.largest_step ? step : found.largest_step;
                found.are_whole =
                    found.are_whole && (fabs(value) > 0x1p53 || value == (double)(int64_t)value);
                before = value;
            }
        }
    }
    free(buffer);
    *range = found;
    return cgh_store_check(&raster->pixels, error);
}

double cgh_raster_memory(const cgh_raster *raster, bool spills) {
    if ((raster->is_bound && raster->unframed_bytes == 0) || raster->width == 0)
        return raster->decoder_bytes;
    const bool is_reoriented = raster->orientation > 1;
    return (spills ? 0
                   : cgh_store_memory(cgh_raster_bytes(raster)) * (1 + is_reoriented) +
                         raster->unframed_bytes * (1 + is_reoriented) + raster->quick_bytes) +
           raster->decoder_bytes + (double)cgh_raster_row_bytes(raster) +
           (is_reoriented ? cgh_upright_work_bytes(raster) : 0);
}

double cgh_raster_scratch(const cgh_raster *raster) {
    if (raster->is_bound && raster->unframed_bytes == 0)
        return 0;
    return (cgh_raster_bytes(raster) + raster->unframed_bytes) *
           (!raster->plain_offset + (raster->orientation > 1));
}
