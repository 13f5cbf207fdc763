#include "console.h"

#define SCHEDULES "fused|stepwise"

enum { KEY_SET = 0x200, KEY_SCHEDULE, KEY_TILE };

typedef struct generate_flags {
    job_flags job;
    const char **settings;
    size_t setting_count;
} generate_flags;

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "The hologram: .tif, .png, .bmp or .npy", 0},
    {"set", KEY_SET, "KEY=VALUE", 0,
     "Replace a scene value, as in layers.0.distance=12mm. VALUE is JSON or else text", 0},
    {"tile", KEY_TILE, "N", 0,
     "Write N x N files for a mask writer, and their positions in FILE.tiles.json", 0},
    {"schedule", KEY_SCHEDULE, SCHEDULES, 0,
     "fused, the default, sums layers as spectra; stepwise runs the seven steps in turn", 0},
    {0}};

static const char description[] =
    "Computes a hologram of the images in a scene, by angular spectrum propagation.\v"
    "A scene is JSON. Image paths are relative to it:\n\n"
    "  {\"size\": [1920, 1080], \"pitch\": \"8um\", \"wavelength\": \"532nm\",\n"
    "   \"off_axis\": {\"angle\": [0, 1]},\n"
    "   \"layers\": [{\"image\": \"near.png\", \"distance\": \"100mm\"},\n"
    "              {\"image\": \"far.png\", \"distance\": \"150mm\", \"width\": \"4mm\"}]}\n\n"
    "A positive distance is behind the hologram; a negative one is a real image in front. "
    "docs/scenes.md lists every key.\n\n"
    "  cgh-gen scene.json -o holo.tif\n"
    "  cgh-reconstruct holo.tif -o view.png\n\n"
    "Exit status: 0 done; 1 failed, or does not fit the machine; 2 bad usage, scene or image.";

// NOLINTNEXTLINE(readability-non-const-parameter): argp's signature
static error_t parse_flag(int key, char *text, struct argp_state *state) {
    generate_flags *flags = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &flags->job;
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
    case KEY_SCHEDULE:
        flags->job.options.schedule =
            (cgh_schedule)flag_choice(state, "--schedule", text, SCHEDULES);
        break;
    case ARGP_KEY_END:
        if (!flags->job.output && !flags->job.options.dry_run)
            argp_error(state, "expected an output, as in -o holo.tif");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

int main(int argc, char **argv) {
    const struct argp_child children[] = {{.argp = &job_parser}, {0}};
    const struct argp parser = {.options = options,
                                .parser = parse_flag,
                                .args_doc = "SCENE.json -o HOLOGRAM",
                                .doc = description,
                                .children = children};
    const char *settings[argc];
    generate_flags flags = {.settings = settings};
    parse_command_line(&parser, argc, argv, &flags);
    console_attach(&flags.job);

    cgh_error error;
    cgh_scene *scene;
    cgh_status status =
        cgh_scene_load(flags.job.input, flags.settings, flags.setting_count, &scene, &error);
    if (status == CGH_OK)
        status = cgh_render(scene, flags.job.output, &flags.job.options, &error);
    cgh_scene_destroy(scene);
    return console_finish(status, &error);
}
