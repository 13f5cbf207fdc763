#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "os/text.h"

enum {
    KEY_MAX_SIZE = 0x200,
    KEY_REGION,
    KEY_OVERSAMPLE,
    KEY_FIELD,
    KEY_VIEW,
    KEY_APERTURE,
    KEY_AS_LIT,
    KEY_EYE,
    KEY_PUPIL,
    KEY_SPECTRUM,
    KEY_COMPARE,
    KEY_FAR_FIELD,
    KEY_FOCAL_LENGTH,
    KEY_INFO,
    KEY_PITCH,
    KEY_WAVELENGTH,
    KEY_ENCODING,
    KEY_BITS,
    KEY_IRIS,
    KEY_ANGLE
};
enum { MOST_DISTANCES = 9999 };

typedef struct reconstruct_flags {
    job_flags job;
    cgh_view view;
    bool info, shapes_a_view;
    double angle[2], viewpoint[2], distances[MOST_DISTANCES], eyes[3 * MOST_DISTANCES];
} reconstruct_flags;

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0,
     ".png: a picture to look at. .npy or .tif: linear intensity at full resolution", 0},
    {"distance", 'z', "LIST", 0,
     "Where to focus: 10mm, or 10mm,15mm, or FIRST:LAST:COUNT (default: each layer)", 0},
    {"max-size", KEY_MAX_SIZE, "N", 0, "The longer side of a picture (default 2048)", 0},
    {"region", KEY_REGION, "X,Y,W,H", 0, "Keep only these hologram pixels", 0},
    {"oversample", KEY_OVERSAMPLE, "N", 0,
     "2: sample at half the pitch, as a camera does. 1: only at the pixels' centres", 0},
    {"field", KEY_FIELD, NULL, 0, "Write the complex field in place of the intensity", 0},
    {"view", KEY_VIEW, "AX,AY", 0, "See only the light that travels at these angles, in degrees",
     0},
    {"aperture", KEY_APERTURE, "FRACTION", 0,
     "How much of the band to keep on each axis (default 1, or 0.25 with --view)", 0},
    {"as-lit", KEY_AS_LIT, NULL, 0,
     "Leave in the carrier, the zero order and the twin, as a screen there shows them", 0},
    {"eye", KEY_EYE, "X,Y,Z", 0,
     "Show the lit plate as an eye sees it from X right, Y down and Z in front, such as "
     "-30mm,0,300mm. Repeat it for more viewpoints",
     0},
    {"pupil", KEY_PUPIL, "LENGTH", 0, "The diameter of that eye's pupil (default 4mm)", 0},
    {"spectrum", KEY_SPECTRUM, "WIDTH", 0,
     "Light the plate for that eye with an LED of this full width at half maximum, such as 30nm",
     0},
    {"compare", KEY_COMPARE, "IMAGE", 0, "Print the PSNR and SSIM of each view against an image",
     0},
    {"far-field", KEY_FAR_FIELD, NULL, 0,
     "Show the focal plane of a lens behind any hologram; -z then counts from the focus", 0},
    {"focal-length", KEY_FOCAL_LENGTH, "LENGTH", 0, "That lens's, such as 200mm", 0},
    {"info", KEY_INFO, NULL, 0, "Print the hologram's recipe and stop", 0},
    {.doc = "For a file with no recipe, or to replace the recipe's values:"},
    {"pitch", KEY_PITCH, "LENGTH", 0, "Such as 8um, or 8um,4um for x and y", 0},
    {"wavelength", KEY_WAVELENGTH, "LENGTH", 0, "Such as 532nm", 0},
    {"encoding", KEY_ENCODING, "NAME", 0,
     "As in a scene (default: phase, or complex for complex samples)", 0},
    {"bits", KEY_BITS, "N", 0, "2^N phase levels make a turn (default: the file's depth)", 0},
    {"iris", KEY_IRIS, "FRACTION", 0,
     "Look through a round filter this wide, as a fraction of the band; or none", 0},
    {"angle", KEY_ANGLE, "AX,AY", 0, "The off-axis carrier to remove, in degrees", 0},
    {0}};

static const char description[] =
    "Refocuses a hologram, so that the layer at a distance comes back sharp.\v"
    "  cgh-reconstruct holo.tif -o view.png     view-0001.png, ...: each layer\n"
    "  cgh-reconstruct holo.tif -z 10mm:15mm:11 -o stack.npy\n"
    "  cgh-reconstruct plate.tif --eye -5mm,0,300mm --eye 5mm,0,300mm -o eye.png\n\n"
    "Exit status: 0 done; 1 failed, or does not fit the machine; 2 bad usage or input file.";

static double flag_length(const struct argp_state *state, const char *flag, const char *text) {
    double metres = 0;
    if (cgh_parse_length(text, &metres, NULL) != CGH_OK)
        refuse_flag(state, flag, text, "a length such as 10mm, in nm, um, mm, cm or m");
    return metres;
}

static double flag_positive_length(const struct argp_state *state, const char *flag,
                                   const char *text) {
    const double metres = flag_length(state, flag, text);
    if (!(metres > 0))
        refuse_flag(state, flag, text, "a positive length");
    return metres;
}

/* Among distances with units, a bare number is a slip: "10,5mm" does not mean 10 metres. */
static double flag_distance(const struct argp_state *state, const char *text, bool has_units) {
    const double metres = flag_length(state, "-z", text);
    if (has_units && metres != 0 && !strpbrk(text, "mM"))
        refuse_flag(state, "-z", text, "a unit on every distance, and a decimal point");
    return metres;
}

static void add_range(const struct argp_state *state, const char *text, bool has_units,
                      reconstruct_flags *flags) {
    char *items[3];
    const bool is_range = strchr(text, ':');
    flag_items(state, "-z", text, ':', items, is_range ? 3 : 1, 3, "FIRST:LAST:COUNT");
    const double first = flag_distance(state, items[0], has_units);
    const double last = is_range ? flag_distance(state, items[1], has_units) : first;
    const int64_t count = is_range ? flag_integer(state, "-z", items[2], 1, MOST_DISTANCES) : 1;
    if (flags->view.distance_count + (size_t)count > MOST_DISTANCES)
        refuse_flag(state, "-z", text, "at most 9999 distances in all");
    for (int64_t i = 0; i < count; i++)
        flags->distances[flags->view.distance_count++] =
            i ? first + (last - first) * (double)i / (double)(count - 1) : first;
}

static void add_distances(const struct argp_state *state, char *text, reconstruct_flags *flags) {
    const bool has_units = strpbrk(text, "mM");
    while (text)
        add_range(state, os_strsep(&text, ","), has_units, flags);
}

/* Bare numbers are metres, so they are a slip among units, and so is an eye at 300. */
static void add_eye(const struct argp_state *state, const char *text, reconstruct_flags *flags) {
    static const char expected[] = "X,Y,Z with units, such as -30mm,0,300mm";
    char *items[3];
    flag_items(state, "--eye", text, ',', items, 3, 3, expected);
    if (flags->view.eye_count == MOST_DISTANCES)
        refuse_flag(state, "--eye", text, "at most 9999 eyes");
    double *eye = flags->eyes + 3 * flags->view.eye_count++;
    for (int i = 0; i < 3; i++) {
        eye[i] = flag_length(state, "--eye", items[i]);
        if (eye[i] != 0 && (strpbrk(text, "mM") ? !strpbrk(items[i], "mM") : fabs(eye[i]) >= 10))
            refuse_flag(state, "--eye", text, expected);
    }
}

static double flag_number(const struct argp_state *state, const char *flag, const char *text) {
    char *end;
    const double number = strtod(text, &end);
    if (end == text || *end || !isfinite(number))
        refuse_flag(state, flag, text, "a number");
    return number;
}

static double flag_fraction(const struct argp_state *state, const char *flag, const char *text) {
    const double fraction = flag_number(state, flag, text);
    if (!(fraction > 0 && fraction <= 1))
        refuse_flag(state, flag, text, "a fraction above 0 and at most 1");
    return fraction;
}

static const double *flag_angles(const struct argp_state *state, const char *flag, const char *text,
                                 double angles[2]) {
    char *items[2];
    flag_items(state, flag, text, ',', items, 2, 2, "AX,AY in degrees");
    for (int axis = 0; axis < 2; axis++)
        angles[axis] = flag_number(state, flag, items[axis]);
    return angles;
}

static error_t parse_flag(int key, char *text, struct argp_state *state) {
    reconstruct_flags *flags = state->input;
    cgh_view *view = &flags->view;
    char *items[4];
    flags->shapes_a_view |=
        key == 'z' || (key >= KEY_MAX_SIZE && key <= KEY_ANGLE && key != KEY_INFO);
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &flags->job;
        break;
    case 'o':
        flags->job.output = text;
        break;
    case 'z':
        add_distances(state, text, flags);
        break;
    case KEY_MAX_SIZE:
        view->max_size = flag_integer(state, "--max-size", text, 1, INT32_MAX);
        break;
    case KEY_REGION:
        flag_items(state, "--region", text, ',', items, 4, 4, "X,Y,W,H in hologram pixels");
        for (int i = 0; i < 4; i++)
            view->region[i] = flag_integer(state, "--region", items[i], i >= 2, INT32_MAX);
        break;
    case KEY_OVERSAMPLE:
        view->oversample = (int)flag_integer(state, "--oversample", text, 1, 2);
        break;
    case KEY_IRIS:
        view->iris = os_strcasecmp(text, "none") == 0 ? -1 : flag_fraction(state, "--iris", text);
        break;
    case KEY_FIELD:
        view->field = 1;
        break;
    case KEY_FAR_FIELD:
        view->far_field = 1;
        break;
    case KEY_FOCAL_LENGTH:
        view->focal_length = flag_positive_length(state, "--focal-length", text);
        break;
    case KEY_INFO:
        flags->info = true;
        break;
    case KEY_PITCH: {
        const int count = flag_items(state, "--pitch", text, ',', items, 1, 2, "X or X,Y");
        for (int axis = 0; axis < 2; axis++)
            view->pitch[axis] = flag_positive_length(state, "--pitch", items[axis % count]);
        break;
    }
    case KEY_WAVELENGTH:
        view->wavelength = flag_positive_length(state, "--wavelength", text);
        break;
    case KEY_ENCODING:
        view->encoding = text;
        break;
    case KEY_BITS:
        view->bits = (int)flag_integer(state, "--bits", text, 1, 16);
        break;
    case KEY_ANGLE:
        view->angle = flag_angles(state, "--angle", text, flags->angle);
        break;
    case KEY_VIEW:
        view->viewpoint = flag_angles(state, "--view", text, flags->viewpoint);
        break;
    case KEY_APERTURE:
        view->aperture = flag_fraction(state, "--aperture", text);
        break;
    case KEY_AS_LIT:
        view->as_lit = 1;
        break;
    case KEY_EYE:
        add_eye(state, text, flags);
        break;
    case KEY_PUPIL:
        view->pupil = flag_positive_length(state, "--pupil", text);
        break;
    case KEY_SPECTRUM:
        view->spectrum = flag_positive_length(state, "--spectrum", text);
        break;
    case KEY_COMPARE:
        view->compare = text;
        break;
    case ARGP_KEY_END:
        if (flags->job.input_count > 1)
            argp_error(state, "found a second input, \"%s\"; expected one",
                       shown(flags->job.inputs[1]));
        if (flags->info &&
            (flags->job.output || flags->job.options.report_path || flags->shapes_a_view))
            argp_error(state, "--info only prints the recipe; expected no output or view with it");
        if (!flags->job.output && !flags->info && !view->compare && !flags->job.options.dry_run)
            argp_error(state, "expected an output, as in -o view.png");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

int main(int argc, char **argv) {

    const struct argp parser = {.options = options,
                                .parser = parse_flag,
                                .args_doc = "HOLOGRAM -o VIEW\nHOLOGRAM --info",
                                .doc = description};
    static reconstruct_flags flags;
    flags.view = (cgh_view){
        .struct_size = sizeof flags.view, .distances = flags.distances, .eyes = flags.eyes};
    parse_job_command(parser, argc, argv, &flags);
    console_attach(&flags.job);

    const job_flags *job = &flags.job;
    cgh_error error;
    const cgh_status status =
        flags.info ? cgh_describe(*job->inputs, &job->options, &error)
                   : cgh_reconstruct(*job->inputs, &flags.view, job->output, &job->options, &error);
    return console_finish(status, &error);
}
