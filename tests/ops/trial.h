/* A trial is one op with made-up arguments and lines, which can be run in two ways: through the
 * engine, and by the op's plain form. */
#ifndef TEST_TRIAL_H
#define TEST_TRIAL_H

#include "check.h"
#include "ops/eye_ops.h"
#include "ops/far_ops.h"
#include "ops/fit_ops.h"
#include "ops/image_ops.h"
#include "ops/search_ops.h"

enum { GUARD_VALUES = 4 }; /* before and after each line; there is also a guard line at each end */
enum { MOST_UPLOADS = 32 };

typedef struct trial {
    hifft_engine *engine;
    const hifft_op *op;
    hifft_precision precision, line_precision; /* these differ only for sequential ops */
    int round;       /* counts the op's trials, so that a case can go through its kinds in order */
    bool is_typical; /* it is to be timed, so it has usual arguments and no random choices */
    int64_t first_line, line_count, length;
    double work; /* the values that the op's time is divided by */
    union {
        cgh_layer_args layer;
        cgh_points_args points;
        cgh_transfer_args transfer;
        cgh_interleave_args interleave;
        cgh_coding_args coding;
        cgh_shrink_args shrink;
        cgh_blur_args blur;
        cgh_box box;
        cgh_expose_args expose;
        cgh_blend_args blend;
        cgh_guess_args guess;
        cgh_miss_args miss;
        cgh_phase_args phase;
        cgh_rotate_args rotate;
        cgh_search_args search;
        cgh_beam_args beam;
        cgh_spot_args spots;
        cgh_chirp_args chirp;
        cgh_mix_args mix;
        cgh_cast_args cast;
        cgh_snap_args snap;
        cgh_sum_args sum;
        cgh_sketch_args sketch;
        cgh_resample_args resample;
        cgh_converge_args converge;
        cgh_pupil_args pupil;
        cgh_weigh_args weigh;
        cgh_develop_args develop;
        cgh_depth_args depth;
    } args;
    char *lines[2]; /* by buffer, with their guards */
    struct {
        void *copy;
        int64_t bytes;
    } uploads[MOST_UPLOADS];
    int upload_count;
} trial;

/* The numbers that have been compared, and the first that was out of tolerance. */
typedef struct tally {
    double tolerance;
    int64_t compared, wrong;
    const char *first_wrong;
} tally;

typedef struct op_case {
    const hifft_op *op;
    void (*set_up)(trial *own);
    const double *tolerance; /* by precision, as a share of the value, or of 1 if that is more */
    /* Where a result is rounded to a level, this share of them may land on the other side. */
    double jumps;
    /* Checks the numbers in one line of a buffer, and copies them over those expected. Every other
     * byte must then be equal. NULL takes the whole line as complex values. */
    void (*accept)(const trial *own, hifft_buffer buffer, const void *found, void *expected,
                   tally *count);
} op_case;

/* Fails the test if the op has no case. */
const op_case *case_of(const hifft_op *op);

/* Every op in table.h, up to a NULL. */
extern const hifft_op *const all_ops[];

hifft_engine *start_engine(int threads);

/* `shape` gives all members up to the length. This fills the lines and sets up the op's case. */
trial begin_trial(trial shape);
void end_trial(trial *own);

/* Makes new random lines, after a case has changed their length. */
void fill_lines(trial *own);
int64_t lines_bytes(const trial *own);
/* Line `index` of the trial, counting from 0, in memory that is laid out like its own lines. */
void *line_in(const trial *own, char *lines, int64_t index);
/* A copy of the data on the GPU, or NULL without one. */
const void *on_gpu(trial *own, const void *data, int64_t bytes);

double real_at(hifft_precision precision, const void *reals, int64_t index);
void set_real(hifft_precision precision, void *reals, int64_t index, double value);
void accept_reals(const trial *own, hifft_precision precision, const void *found, void *expected,
                  int64_t count, double slack, tally *all);

/* Both change `lines`, which are laid out like the trial's. The engine adds the op's time to
 * `seconds`, unless that is NULL. */
void run_plain_form(const trial *own, char *const lines[2]);
hifft_status run_on_engine(const trial *own, char *const lines[2], double *seconds);

/* The plain forms' loops, in the order of all_ops. */
extern hifft_op_fn *const single_plain_loops[], *const double_plain_loops[];

#endif
