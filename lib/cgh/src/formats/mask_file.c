/* Rows arrive in order and wait until there are enough for all the threads, which then draw them in
 * pieces. The pieces and their order depend on the hologram alone, and so the file does. */
#include "mask_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "os/thread.h"
#include "writers.h"

enum { MOST_PIECE_ROWS = 256, PIECES_A_THREAD = 8, COMPRESSOR_BYTES = 256 << 10 };

/* ---- The grid ---- */

static int64_t grid_steps(double metres) {
    return llround(metres / CGH_MASK_GRID);
}

cgh_status cgh_check_mask_grid(const cgh_layout *layout, cgh_error *error) {
    for (int axis = 0; axis < 2; axis++) {
        const double steps = layout->pitch[axis] / CGH_MASK_GRID, below = fmax(floor(steps), 1);
        const int64_t pixels = axis == CGH_X ? layout->width : layout->height;
        if (fabs(steps - round(steps)) > 1e-12 * steps)
            return cgh_fail(error, CGH_INVALID,
                            "pitch: found %.13g nm; expected a whole number of nanometres in a "
                            "mask file, such as \"%.0fnm\" or \"%.0fnm\"",
                            steps, below, below + 1);
        /* GDSII has 32 bits for a coordinate, and so do most programs that read OASIS. */
        if ((double)pixels * round(steps) > INT32_MAX)
            return cgh_fail(error, CGH_INVALID,
                            "size: found %" PRId64 " pixels, which span %.6g m; expected at most "
                            "2.147 m in a mask file",
                            pixels, (double)pixels * layout->pitch[axis]);
    }
    return CGH_OK;
}

/* ---- Pieces ---- */

/* A piece is one bit of a few rows of one stretch. A tier is all the pieces of those rows. */
typedef struct cutting {
    int64_t stretches, stretch_pixels, piece_rows;
    int64_t drawn_bytes; /* the most that a piece can take */
    int64_t row_bytes;   /* of the levels */
} cutting;

static cutting cutting_of(const cgh_layout *layout) {
    const cgh_mask_format *format = layout->writer->mask;
    const int64_t stretches = cgh_divide_up(layout->width, CGH_LONGEST_STRETCH),
                  pixels = cgh_divide_up(layout->width, stretches),
                  rows = cgh_min(cgh_min(format->piece_pixels / pixels, MOST_PIECE_ROWS),
                                 layout->height);
    return (cutting){stretches, pixels, rows, rows * format->most_bytes(pixels),
                     cgh_stored_row_bytes(layout)};
}

static int64_t tier_pieces(const cgh_layout *layout, const cutting *cut) {
    return cut->stretches * layout->mask.bits;
}

/* A stretch's edges, and as many spare values. */
static int64_t runs_bytes(const cutting *cut) {
    return 2 * (cut->stretch_pixels + 1) * (int64_t)sizeof(uint16_t);
}

static int64_t room_bytes(const cgh_layout *layout, const cutting *cut) {
    return runs_bytes(cut) + cut->drawn_bytes * (layout->writer->mask->compress ? 2 : 1);
}

double cgh_mask_memory(const cgh_layout *layout, double *per_thread) {
    const cutting cut = cutting_of(layout);
    const double tier_bytes = (double)(cut.piece_rows * cut.row_bytes);
    *per_thread = (double)(room_bytes(layout, &cut) + COMPRESSOR_BYTES) +
                  PIECES_A_THREAD * tier_bytes / (double)tier_pieces(layout, &cut);
    return tier_bytes;
}

typedef struct drafter {
    os_thread thread;
    cgh_output *output;
    void *room;
} drafter;

typedef struct mask_writer {
    cutting cut;
    char *levels;
    cgh_span waiting; /* the rows in `levels` */
    int64_t most_rows;
    os_mutex lock;
    os_condition changed;
    int64_t pieces, claimed, placed; /* of the waiting rows */
    int64_t position;                /* in the file */
    bool has_failed;
    int drafter_count;
    drafter drafters[];
} mask_writer;

/* Returns how many bytes it drew. */
static int64_t draw_piece(const drafter *own, int64_t piece, uint8_t *drawn) {
    const cgh_layout *layout = &own->output->layout;
    const mask_writer *writer = own->output->state;
    const cutting *cut = &writer->cut;
    const int bit = (int)(piece / cut->stretches % layout->mask.bits);
    const int64_t top = piece / tier_pieces(layout, cut) * cut->piece_rows,
                  left = piece % cut->stretches * cut->stretch_pixels,
                  pixels = cgh_min(cut->stretch_pixels, layout->width - left);
    cgh_runs runs = {.layer = bit + 1,
                     .pitch = {grid_steps(layout->pitch[CGH_X]), grid_steps(layout->pitch[CGH_Y])},
                     .edges = own->room,
                     .spare = (uint16_t *)own->room + cut->stretch_pixels + 1};
    uint8_t *end = drawn;
    for (int64_t row = top; row < cgh_min(top + cut->piece_rows, writer->waiting.count); row++) {
        cgh_find_runs(writer->levels + row * cut->row_bytes +
                          left * cgh_sample_bytes(layout->sample),
                      layout->sample, pixels, bit, &runs);
        if (layout->mask.is_mirrored)
            cgh_mirror_runs(&runs, pixels);
        cgh_place_in_mask(layout, writer->waiting.first + row, left, (int64_t[]){pixels, 1},
                          runs.corner);
        for (int axis = 0; axis < 2; axis++)
            runs.corner[axis] *= runs.pitch[axis];
        end = layout->writer->mask->draw(&runs, end);
    }
    return end - drawn;
}

/* Returns the piece's offset in the file, once those before it have theirs. */
static int64_t place_piece(mask_writer *writer, int64_t piece, int64_t bytes) {
    os_lock(&writer->lock);
    while (writer->placed != piece)
        os_wait(&writer->changed, &writer->lock);
    const int64_t offset = writer->position;
    writer->position += bytes;
    writer->placed++;
    os_wake_all(&writer->changed);
    os_unlock(&writer->lock);
    return offset;
}

static bool write_piece(const drafter *own, int64_t piece) {
    cgh_output *output = own->output;
    mask_writer *writer = output->state;
    const cgh_mask_format *format = output->layout.writer->mask;
    uint8_t *start = (uint8_t *)own->room + runs_bytes(&writer->cut);
    int64_t bytes = draw_piece(own, piece, start);
    const uint8_t *end = start + bytes;
    if (bytes && format->compress) {
        end = format->compress(start, bytes, start + writer->cut.drawn_bytes);
        start += writer->cut.drawn_bytes;
        bytes = end ? end - start : 0;
    }
    const int64_t offset = place_piece(writer, piece, bytes);
    return end && cgh_staged_write(output->file, offset, start, bytes, 1, 0);
}

static void write_pieces(void *context) {
    const drafter *own = context;
    mask_writer *writer = own->output->state;
    os_lock(&writer->lock);
    while (!writer->has_failed && writer->claimed < writer->pieces) {
        const int64_t piece = writer->claimed++;
        os_unlock(&writer->lock);
        const bool is_written = write_piece(own, piece);
        os_lock(&writer->lock);
        writer->has_failed |= !is_written;
    }
    os_unlock(&writer->lock);
}

/* The caller is one of a pass's OpenMP threads, where a nested team would have one member. The
 * others of them sleep meanwhile, waiting for their turn to bring rows. */
static void write_waiting_rows(cgh_output *output) {
    mask_writer *writer = output->state;
    writer->pieces = cgh_divide_up(writer->waiting.count, writer->cut.piece_rows) *
                     tier_pieces(&output->layout, &writer->cut);
    writer->claimed = writer->placed = 0;
    drafter *next = writer->drafters + 1;
    while (next < writer->drafters + cgh_min(writer->drafter_count, writer->pieces) &&
           os_thread_start(&next->thread, write_pieces, next) == 0)
        next++;
    write_pieces(writer->drafters);
    while (--next > writer->drafters)
        os_thread_join(&next->thread);
    writer->waiting = (cgh_span){cgh_end(writer->waiting), 0};
    if (writer->has_failed && cgh_staged_check(output->file, NULL) == CGH_OK)
        cgh_set_message(&output->problem, "out of memory");
}

/* ---- The file ---- */

cgh_status cgh_mask_begin(cgh_output *output, cgh_error *error) {
    const cgh_layout *layout = &output->layout;
    const cutting cut = cutting_of(layout);
    const int64_t tiers = cgh_divide_up(layout->height, cut.piece_rows),
                  threads = cgh_min(layout->mask.threads, tiers * tier_pieces(layout, &cut));
    mask_writer *writer = output->state =
        calloc(1, sizeof *writer + (size_t)threads * sizeof(drafter));
    if (!writer)
        return cgh_out_of_memory(error);
    writer->cut = cut;
    writer->most_rows = cut.piece_rows * cgh_min(tiers, cgh_divide_up(threads * PIECES_A_THREAD,
                                                                      tier_pieces(layout, &cut)));
    writer->levels = calloc(1, (size_t)(writer->most_rows * cut.row_bytes + CGH_RUNS_OVERREAD));
    if (!writer->levels)
        return cgh_out_of_memory(error);
    while (writer->drafter_count < threads) {
        drafter *own = &writer->drafters[writer->drafter_count++];
        *own = (drafter){.output = output, .room = malloc((size_t)room_bytes(layout, &cut))};
        if (!own->room)
            return cgh_out_of_memory(error);
    }
    uint8_t header[CGH_MASK_FRAME_BYTES];
    writer->position = layout->writer->mask->open(layout->mask.cell.text, header) - header;
    cgh_staged_write(output->file, 0, header, writer->position, 1, 0);
    return CGH_OK;
}

bool cgh_mask_write(cgh_output *output, int64_t page, cgh_span span, const char *rows,
                    int64_t stride) {
    (void)page;
    mask_writer *writer = output->state;
    const int64_t bytes = writer->cut.row_bytes;
    for (int64_t row = 0; row < span.count && !writer->has_failed; row++) {
        memcpy(writer->levels + writer->waiting.count++ * bytes, rows + row * stride,
               (size_t)bytes);
        if (writer->waiting.count == writer->most_rows ||
            cgh_end(writer->waiting) == output->layout.height)
            write_waiting_rows(output);
    }
    return !writer->has_failed;
}

void cgh_mask_finish(cgh_output *output) {
    const mask_writer *writer = output->state;
    const cgh_mask_format *format = output->layout.writer->mask;
    cgh_staged_write(output->file, writer->position, format->ending, format->ending_bytes, 1, 0);
}

void cgh_mask_release(void *state) {
    mask_writer *writer = state;
    for (int i = 0; i < writer->drafter_count; i++)
        free(writer->drafters[i].room);
    free(writer->levels);
    free(writer);
}

bool cgh_mask_file_is_whole(const char *path, const cgh_mask_format *format) {
    os_file file;
    os_facts facts;
    uint8_t ending[CGH_MASK_FRAME_BYTES];
    const bool is_whole =
        os_open(path, OS_READ | OS_NO_WAIT, &file) == 0 && os_facts_of(file, &facts) == 0 &&
        os_read_at(file, facts.bytes - format->ending_bytes, ending, format->ending_bytes) == 0 &&
        memcmp(ending, format->ending, (size_t)format->ending_bytes) == 0;
    os_close(&file);
    return is_whole;
}
