#include <string.h>

#include "console.h"
#include "launch.h"
#include "os/path.h"
#include "os/text.h"

#define SCHEDULES "fused|stepwise"

enum {
    KEY_SET = 0x200,
    KEY_SCHEDULE,
    KEY_TILE,
    KEY_MIRROR,
    KEY_RESUME,
    KEY_FRAMES,
    KEY_FORMAT,
    KEY_SKIP_EXISTING,
    KEY_SHARD
};

typedef struct generate_flags {
    job_flags job;
    const char **settings;
    size_t setting_count;
    cgh_batch batch;
    bool is_batch;
} generate_flags;

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0,
     "The hologram: .tif, .png, .bmp or .npy, or a mask file: .oas (OASIS) or .gds (GDSII). For a "
     "batch, a folder",
     0},
    {"set", KEY_SET, "KEY=VALUE", 0,
     "Replace a scene value, as in layers.0.distance=12mm. VALUE is JSON or else text", 0},
    {"tile", KEY_TILE, "N", 0,
     "Write N x N files for a mask writer, and their positions in FILE.tiles.json", 0},
    {"mirror", KEY_MIRROR, NULL, 0, "Flip x in a mask file, as the plate looks from its back", 0},
    {"schedule", KEY_SCHEDULE, SCHEDULES, 0,
     "fused, the default, sums layers as spectra; stepwise runs the seven steps in turn", 0},
    {"resume", KEY_RESUME, NULL, 0,
     "Go on with a run beyond memory that was killed or failed. In a batch, also skip what is done",
     0},
    {.doc = "Batches, of several scenes, folders of them or frames:"},
    {"frames", KEY_FRAMES, "FIRST:LAST", 0,
     "Render a frame for each number, which replaces %04d in the scene's file names", 0},
    {"format", KEY_FORMAT, "tif|png|bmp|npy|oas|gds", 0, "Of the holograms (default: tif)", 0},
    {"skip-existing", KEY_SKIP_EXISTING, NULL, 0,
     "Keep a hologram whose scene and input files have not changed", 0},
    {"shard", KEY_SHARD, "I/N", 0, "Render every Nth hologram, from number I; the first is 0", 0},
    {0}};

static const char description[] =
    "Computes a hologram of the images in a scene, by angular spectrum propagation.\v"
    "A scene is JSON. Image paths are relative to it:\n\n"
    "  {\"size\": [1920, 1080], \"pitch\": \"8um\", \"wavelength\": \"532nm\",\n"
    "   \"off_axis\": {\"angle\": [0, 1]},\n"
    "   \"layers\": [{\"image\": \"near.png\", \"distance\": \"100mm\", \"width\": \"4mm\"},\n"
    "              {\"image\": \"far.png\", \"distance\": \"150mm\", \"width\": \"4mm\"}]}\n\n"
    "A positive distance is behind the hologram; a negative one is a real image in front. "
    "docs/scenes.md lists every key.\n\n"
    "  cgh-gen scene.json -o holo.tif\n"
    "  cgh-gen scenes/ -o holograms/ --skip-existing\n"
    "  mpirun -n 4 --bind-to none cgh-gen scene.json -o holo.tif\n"
    "  cgh-reconstruct holo.tif -o view.png\n\n"
    "Exit status: 0 done; 1 failed, or does not fit the machine; 2 bad usage, scene or image.";

static void read_frames(const struct argp_state *state, const char *text, cgh_batch *batch) {
    char *items[2];
    const int count = flag_items(state, "--frames", text, ':', items, 1, 2, "FIRST:LAST");
    batch->first_frame = flag_integer(state, "--frames", items[0], 0, INT32_MAX);
    batch->frame_count =
        flag_integer(state, "--frames", items[count - 1], batch->first_frame, INT32_MAX) -
        batch->first_frame + 1;
}

static void read_shard(const struct argp_state *state, const char *text, cgh_batch *batch) {
    char *items[2];
    flag_items(state, "--shard", text, '/', items, 2, 2, "I/N, such as 0/4");
    batch->shard_count = (int)flag_integer(state, "--shard", items[1], 1, INT32_MAX);
    batch->shard = (int)flag_integer(state, "--shard", items[0], 0, batch->shard_count - 1);
}

/* A name that ends in a separator means a folder, even one that is yet to be made. */
static bool is_folder(const char *path) {
    return path && *path && (!*os_base_name(path) || os_is_folder(path));
}

static bool names_an_image(const char *path) {
    static const char *const extensions[] = {".tif", ".tiff", ".png", ".bmp",
                                             ".npy", ".oas",  ".gds", NULL};
    const char *dot = strrchr(path, '.');
    for (const char *const *extension = extensions; dot && *extension; extension++)
        if (os_strcasecmp(dot, *extension) == 0)
            return true;
    return false;
}

static void check_output(const struct argp_state *state, generate_flags *flags) {
    const job_flags *job = &flags->job;
    flags->is_batch |= job->input_count > 1 || is_folder(*job->inputs) || is_folder(job->output);
    if (!job->output && !job->options.dry_run)
        argp_error(state, "expected an output, as in -o %s",
                   flags->is_batch ? "holograms/" : "holo.tif");
    if (flags->is_batch && job->output && !is_folder(job->output) && names_an_image(job->output))
        argp_error(state, "-o: found \"%s\"; expected a folder, as in -o holograms/, for a batch",
                   shown(job->output));
    if (flags->is_batch && !flags->batch.shard_count && launched_ranks() > 1)
        argp_error(state, "mpirun spreads one hologram; for a batch, give each process a --shard");
    if (!flags->batch.shard_count)
        refuse_foreign_launcher(state);
}

// NOLINTNEXTLINE(readability-non-const-parameter): argp's signature
static error_t parse_flag(int key, char *text, struct argp_state *state) {
    generate_flags *flags = state->input;
    flags->is_batch |= key >= KEY_FRAMES && key <= KEY_SHARD;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &flags->job;
        flags->settings = word_list(state);
        break;
    case 'o':
        flags->job.output = text;
        break;
    case KEY_SET:
        flags->settings[flags->setting_count++] = text;
        break;
    case KEY_TILE:
        flags->job.options.tile = flag_integer(state, "--tile", text, 1, 1 << 28);
        break;
    case KEY_MIRROR:
        flags->job.options.mirror = 1;
        break;
    case KEY_RESUME:
        flags->job.options.resume = CGH_RESUME;
        break;
    case KEY_SCHEDULE:
        flags->job.options.schedule =
            (cgh_schedule)flag_choice(state, "--schedule", text, SCHEDULES);
        break;
    case KEY_FRAMES:
        read_frames(state, text, &flags->batch);
        break;
    case KEY_FORMAT:
        flags->batch.format = text;
        break;
    case KEY_SKIP_EXISTING:
        flags->batch.skip_existing = 1;
        break;
    case KEY_SHARD:
        read_shard(state, text, &flags->batch);
        break;
    case ARGP_KEY_END:
        check_output(state, flags);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static cgh_status render_one(const generate_flags *flags, cgh_error *error) {
    cgh_scene *scene;
    cgh_status status =
        cgh_scene_load_within(*flags->job.inputs, flags->settings, flags->setting_count,
                              flags->job.options.memory, &scene, error);
    if (flags->job.options.ranks)
        status = (cgh_status)hifft_ranks_conclude(flags->job.options.ranks, (int)status,
                                                  error->message, sizeof error->message);
    if (status == CGH_OK)
        status = cgh_render(scene, flags->job.output, &flags->job.options, error);
    cgh_scene_destroy(scene);
    return status;
}

static cgh_status render_batch(const generate_flags *flags, cgh_error *error) {
    cgh_batch batch = flags->batch;
    batch.struct_size = sizeof batch;
    batch.inputs = flags->job.inputs;
    batch.settings = flags->settings;
    batch.folder = flags->job.output ? flags->job.output : ".";
    return cgh_render_batch(&batch, &flags->job.options, error);
}

int main(int argc, char **argv) {
    const struct argp parser = {.options = options,
                                .parser = parse_flag,
                                .args_doc =
                                    "SCENE.json -o HOLOGRAM\nSCENE.json|FOLDER... -o FOLDER/",
                                .doc = description};
    static generate_flags flags;
    defer_to_first_rank(true);
    parse_job_command(parser, argc, argv, &flags);
    defer_to_first_rank(false);
    cgh_options *job = &flags.job.options;
    job->ranks = flags.is_batch ? NULL : join_ranks();
    job->resume = job->resume ? job->resume : CGH_RESUMABLE;
    console_attach(&flags.job);
    cgh_error error = {""};
    return console_finish((flags.is_batch ? render_batch : render_one)(&flags, &error), &error);
}
