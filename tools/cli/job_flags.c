#include "job_flags.h"

#include <stdlib.h>

#include "launch.h"
#include "os/program.h"

enum {
    KEY_DEVICE = 0x100,
    KEY_THREADS,
    KEY_MEMORY,
    KEY_GPU_MEMORY,
    KEY_SCRATCH,
    KEY_DRY_RUN,
    KEY_REPORT
};
enum { MOST_THREADS = 4096 };

static const struct argp_option options[] = {
    {.doc = "Resources:", .group = 8},
    {"device", KEY_DEVICE, DEVICES, 0,
     "Who computes. auto, the default, takes the GPU when there is one and it is quicker", 0},
    {"threads", KEY_THREADS, "N", 0, "CPU threads (default: one for each processor)", 0},
    {"memory", KEY_MEMORY, "SIZE", 0,
     "Limit on peak resident memory, such as 800M or 16G (default: what is available)", 0},
    {"gpu-memory", KEY_GPU_MEMORY, "SIZE", 0, "Limit on GPU memory (default: what is free)", 0},
    {"scratch", KEY_SCRATCH, "FOLDER", 0,
     "Where to keep what does not fit in memory (default: the output's folder). Give several to "
     "stripe over disks",
     0},
    {.doc = "Reporting:", .group = 9},
    {"dry-run", KEY_DRY_RUN, NULL, 0,
     "Check the scene and the files' headers, print the plan and its memory, and stop", 0},
    {"report", KEY_REPORT, "FILE.json", 0, "Write the times, the memory and the plan", 0},
    {"quiet", 'q', NULL, 0, "Print only errors", 0},
    {0}};

/* The flag that sets each member, for the library's messages. */
static const char *const option_names[] = {
    // clang-format off
    "threads", "--threads", "scratch", "--scratch",
    /* cgh-gen */
    "resume", "--resume", "schedule", "--schedule", "tile", "--tile", "settings", "--set",
    "format", "--format", "frame_count", "--frames", "shard", "--shard", "mirror", "--mirror",
    /* cgh-reconstruct */
    "pitch", "--pitch", "wavelength", "--wavelength", "distances", "-z", "field", "--field",
    "max_size", "--max-size", "aperture", "--aperture", "viewpoint", "--view", "bits", "--bits",
    "iris", "--iris", "oversample", "--oversample", "as_lit", "--as-lit", "angle", "--angle",
    "focal_length", "--focal-length", "compare", "--compare", "region", "--region",
    "eyes", "--eye", "pupil", "--pupil", "spectrum", "--spectrum",
    // clang-format on
    NULL};

static void print_version(FILE *stream, struct argp_state *state) {
    (void)state;
    fprintf(stream, "%s %s\n", os_program_name(), cgh_version());
}

__attribute__((visibility("default"))) void (*argp_program_version_hook)(
    FILE *, struct argp_state *) = print_version;

const char **word_list(const struct argp_state *state) {
    const char **words = calloc((size_t)state->argc + 1, sizeof *words);
    if (!words)
        exit_failing("out of memory");
    return words;
}

static error_t parse_flag(int key, char *text, struct argp_state *state) {
    job_flags *flags = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        flags->options.struct_size = sizeof flags->options;
        flags->options.option_names = option_names;
        flags->inputs = word_list(state);
        flags->options.scratch = flags->scratch = word_list(state);
        break;
    case KEY_SCRATCH:
        flags->scratch[flags->scratch_count++] = text;
        break;
    case KEY_DEVICE:
        flags->options.device = (cgh_device)flag_choice(state, "--device", text, DEVICES);
        break;
    case KEY_THREADS:
        flags->options.threads = (int)flag_integer(state, "--threads", text, 1, MOST_THREADS);
        break;
    case KEY_MEMORY:
        flags->options.memory = flag_bytes(state, "--memory", text);
        break;
    case KEY_GPU_MEMORY:
        flags->options.gpu_memory = flag_bytes(state, "--gpu-memory", text);
        break;
    case KEY_DRY_RUN:
        flags->options.dry_run = 1;
        break;
    case KEY_REPORT:
        flags->options.report_path = text;
        break;
    case 'q':
        flags->quiet = true;
        break;
    case ARGP_KEY_ARG:
        flags->inputs[flags->input_count++] = text;
        break;
    case ARGP_KEY_END:
        if (!flags->input_count)
            argp_error(state, "expected an input file");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

void parse_job_command(struct argp parser, int argc, char **argv, void *own) {
    const struct argp shared = {.options = options, .parser = parse_flag};
    parser.children = (const struct argp_child[]){{.argp = &shared}, {0}};
    parse_command_line(&parser, argc, argv, own);
}
