#include "eye_geometry.h"

#include <math.h>

#include "geometry.h"

/* An LED's wavelengths reach this many of its widths to each side, which holds 99% of its light. */
static const double SPECTRUM_REACH = 1.1;
enum { FEWEST_WAVELENGTHS = 7 };
/* The padding, beyond the blur, in spots of lambda * range / pupil. It keeps the rings round a
 * bright point from coming in at the far side, and makes the pupil at least so many bins wide. */
enum { GUARD_SPOTS = 48 };
/* A small plate's view has about this many samples, even if the eye resolves fewer. */
enum { ENOUGH_SAMPLES = 512 };
/* What changes smoothly over the plate is tried at this many places on each axis. */
enum { PROBES = 9 };
/* Of the interpolation between nodes, in amplitude. The rim is a step, so its error falls slowly;
 * its travel counts as a phase of so many turns for each radius. */
static const double NODE_ERROR = 2e-3, TURNS_A_RADIUS = 1.5;
/* The plate's edge shines where the lamp is within this many pupils of it. That light reaches this
 * share of the way across. */
static const double GLARE_PUPILS = 4, GLARE_RIM = 0.05;

/* ---- Rays ---- */

/* From a place on the plate to the eye. */
typedef struct ray {
    double range, slope[2];
    double bend[2]; /* the sines by which the plate must turn the lamp's light */
} ray;

static ray ray_from(const cgh_look *look, double x, double y) {
    const double *eye = look->place, *lamp = look->eyes->scene->reference, at[2] = {x, y};
    const double from_lamp = copysign(hypot(hypot(x - lamp[0], y - lamp[1]), lamp[2]), lamp[2]);
    ray own = {.range = hypot(hypot(eye[0] - x, eye[1] - y), eye[2])};
    for (int axis = 0; axis < 2; axis++) {
        own.slope[axis] = (eye[axis] - at[axis]) / eye[2];
        own.bend[axis] = (eye[axis] - at[axis]) / own.range -
                         (lamp[2] != 0 ? (at[axis] - lamp[axis]) / from_lamp : 0);
    }
    return own;
}

static double between(double first, double last, int probe) {
    return first + (last - first) * probe / (PROBES - 1);
}

/* From the first pixel to the last or, with a margin, that many pixels farther each way. */
static double probe_place(const cgh_scene *scene, int axis, int probe, int64_t margin) {
    return between(cgh_pixel_place(scene, axis, -margin),
                   cgh_pixel_place(scene, axis, scene->size[axis] - 1 + margin), probe);
}

static ray probe_ray(const cgh_look *look, int probe) {
    const cgh_scene *scene = look->eyes->scene;
    return ray_from(look, probe_place(scene, CGH_X, probe % PROBES, 0),
                    probe_place(scene, CGH_Y, probe / PROBES, 0));
}

/* The light from a point to the pupil crosses the plate in this share of the pupil's width. */
static double footprint(const cgh_look *look, double distance) {
    return distance / (look->place[2] + distance);
}

/* ---- Wavelengths ---- */

/* In widths from the middle. */
static double spectrum_place(const cgh_eyes *eyes, int64_t index) {
    const int last = eyes->wavelength_count - 1;
    return last > 0 ? SPECTRUM_REACH * (2 * (double)index / last - 1) : 0;
}

static double spectrum_height(const cgh_eyes *eyes, int64_t index) {
    return exp2(-4 * pow(spectrum_place(eyes, index), 2));
}

cgh_look cgh_look_at(const cgh_eyes *eyes, int colour, int64_t index) {
    const int64_t own = index / eyes->count;
    double total = 0;
    for (int i = 0; i < eyes->wavelength_count; i++)
        total += spectrum_height(eyes, i);
    return (cgh_look){eyes, eyes->places + 3 * (index % eyes->count), colour,
                      eyes->scene->wavelength[colour] + eyes->spectrum * spectrum_place(eyes, own),
                      spectrum_height(eyes, own) / total};
}

/* From one to the next, a point moves by at most a spot, and the speckle by half the pupil. */
double cgh_wavelengths_wanted(const cgh_eyes *eyes) {
    const double wavelength = cgh_shortest_wavelength(eyes->scene);
    double steps = 0; /* for a change of the whole wavelength */
    for (const double *eye = eyes->places; eye < eyes->places + 3 * (int64_t)eyes->count;
         eye += 3) {
        const cgh_look look = {eyes, eye, .wavelength = wavelength};
        /* The eye cannot focus on what is much nearer to it than the plate is. */
        const double share = fmax(fabs(footprint(&look, fmax(eyes->depths[0], -eye[2] / 2))),
                                  fabs(footprint(&look, fmax(eyes->depths[1], -eye[2] / 2))));
        for (int probe = 0; probe < PROBES * PROBES; probe++) {
            const ray own = probe_ray(&look, probe);
            const double bend = hypot(own.bend[0], own.bend[1]) * own.range / eye[2];
            steps = fmax(
                steps, bend * fmax(share * eyes->pupil / wavelength, 2 * own.range / eyes->pupil));
        }
    }
    const double half = ceil(steps * SPECTRUM_REACH * eyes->spectrum / wavelength);
    return eyes->spectrum > 0 ? fmax(2 * half + 1, FEWEST_WAVELENGTHS) : 1;
}

/* ---- The shared wave, and each look's window ---- */

static cgh_carrier wave_from(const cgh_scene *scene, const double place[3],
                             double turns_per_metre) {
    return (cgh_carrier){.source = {place[0] - cgh_pixel_place(scene, CGH_X, 0),
                                    place[1] - cgh_pixel_place(scene, CGH_Y, 0), place[2]},
                         .pitch = {scene->pitch[CGH_X], scene->pitch[CGH_Y]},
                         .turns_per_metre = turns_per_metre};
}

cgh_carrier cgh_shared_wave(const cgh_eyes *eyes, int colour) {
    return wave_from(eyes->scene, (double[]){0, 0, eyes->shared_distance},
                     eyes->shared_strength / eyes->scene->wavelength[colour]);
}

static double shared_sine(const cgh_eyes *eyes, double x, double y) {
    return x / hypot(hypot(x, y), eyes->shared_distance);
}

/* Its curvature along the middle row is midway between the eyes', so their windows are narrow. */
static void choose_shared_wave(cgh_eyes *eyes) {
    const double edge = cgh_side_length(eyes->scene, CGH_X) / 2;
    double least = HUGE_VAL, most = -HUGE_VAL;
    eyes->shared_distance = eyes->places[2];
    for (int i = 0; i < eyes->count; i++) {
        const cgh_look look = cgh_look_at(eyes, 0, i);
        const double change = ray_from(&look, -edge, 0).bend[0] - ray_from(&look, edge, 0).bend[0];
        least = fmin(least, change);
        most = fmax(most, change);
    }
    eyes->shared_strength = (least + most) / 4 / shared_sine(eyes, edge, 0);
}

/* The bins of the shared spectrum that reach the pupil from anywhere on the padded plate. */
static void find_window(const cgh_look *look, double ends[2]) {
    const cgh_eyes *eyes = look->eyes;
    const cgh_scene *scene = eyes->scene;
    const double length = (double)eyes->grid[CGH_X] * scene->pitch[CGH_X];
    double least = HUGE_VAL, most = -HUGE_VAL;
    for (int probe = 0; probe < PROBES * PROBES; probe++) {
        const double x = probe_place(scene, CGH_X, probe % PROBES,
                                     (eyes->grid[CGH_X] - scene->size[CGH_X]) / 2),
                     y = probe_place(scene, CGH_Y, probe / PROBES, 0);
        const double bin = length * (ray_from(look, x, y).bend[0] / look->wavelength +
                                     eyes->shared_strength * shared_sine(eyes, x, y) /
                                         scene->wavelength[look->colour]);
        least = fmin(least, bin);
        most = fmax(most, bin);
    }
    /* A chirp's spectrum has soft edges, and an extreme may lie between the probes. */
    const double margin =
        (double)eyes->bins[CGH_X] / 2 + 16 + 4 * sqrt(most - least) + (most - least) / 32;
    ends[0] = least - margin;
    ends[1] = most + margin;
}

int64_t cgh_window_start(const cgh_look *look) {
    double ends[2];
    find_window(look, ends);
    return llround((ends[0] + ends[1] - (double)look->eyes->window) / 2);
}

cgh_converge_args cgh_convergence(const cgh_look *look) {
    const cgh_eyes *eyes = look->eyes;
    const cgh_scene *scene = eyes->scene;
    const double *lamp = scene->reference;
    const int64_t centre[2] = {eyes->bins[CGH_X] / 2, eyes->bins[CGH_Y] / 2};
    const double spacing = (double)eyes->grid[CGH_X] / (double)eyes->window;
    cgh_converge_args args = {
        .tilt = {0,
                 (double)((cgh_window_start(look) + centre[CGH_X]) % eyes->window) /
                     (double)eyes->window,
                 (double)centre[CGH_Y] / (double)eyes->grid[CGH_Y]},
        .waves = {cgh_shared_wave(eyes, look->colour),
                  wave_from(scene, look->place, 1 / look->wavelength),
                  wave_from(scene, lamp,
                            lamp[2] != 0 ? copysign(1 / look->wavelength, lamp[2]) : 0)},
        .first_wrapped =
            (int32_t)ceil((double)(scene->size[CGH_X] + eyes->grid[CGH_X]) / 2 / spacing)};
    args.waves[0].turns_per_metre *= -1;
    for (int i = 0; i < CGH_EYE_WAVES; i++)
        args.waves[i].pitch[CGH_X] *= spacing;
    return args;
}

/* ---- Grids ---- */

/* The greatest up to `most` whose grids transform quickly: whole pixels, or 1/2, 1/4 and so on. */
static double fast_step(double most) {
    if (most < 1)
        return exp2(floor(log2(most)));
    int64_t step = (int64_t)most;
    while (cgh_fast_size(16 * step) != 16 * step)
        step--;
    return (double)step;
}

/* Over all looks and places: the smallest spot, and the most padding that is wanted, in metres. */
static void find_extremes(const cgh_eyes *eyes, double *spot, double *padding) {
    const cgh_scene *scene = eyes->scene;
    const double spread = SPECTRUM_REACH * eyes->spectrum;
    double longest = 0;
    for (int colour = 0; colour < scene->colours; colour++)
        longest = fmax(longest, scene->wavelength[colour] + spread);
    *spot = HUGE_VAL;
    *padding = 0;
    for (int i = 0; i < eyes->count; i++) {
        const cgh_look look = cgh_look_at(eyes, 0, i);
        double nearest[2], farthest = 0, share = 0;
        for (int axis = 0; axis < 2; axis++)
            nearest[axis] = cgh_clamp(look.place[axis], probe_place(scene, axis, 0, 0),
                                      probe_place(scene, axis, PROBES - 1, 0));
        for (int probe = 0; probe < PROBES * PROBES; probe++)
            farthest = fmax(farthest, probe_ray(&look, probe).range);
        for (int j = 0; j < eyes->distance_count; j++)
            share = fmax(share, fabs(footprint(&look, eyes->distances[j])));
        *spot = fmin(*spot, (cgh_shortest_wavelength(scene) - spread) *
                                ray_from(&look, nearest[0], nearest[1]).range / eyes->pupil);
        *padding = fmax(*padding,
                        (share * eyes->pupil / 2 + GUARD_SPOTS * longest * farthest / eyes->pupil) *
                            farthest / look.place[2]);
    }
}

bool cgh_choose_eye_grids(cgh_eyes *eyes) {
    const cgh_scene *scene = eyes->scene;
    double spot, padding, window = 0;
    find_extremes(eyes, &spot, &padding);
    /* An intensity needs two samples in a spot. */
    eyes->step = fast_step(
        fmin(spot / 2 / fmax(scene->pitch[CGH_X], scene->pitch[CGH_Y]),
             fmax((double)cgh_max(scene->size[CGH_X], scene->size[CGH_Y]) / ENOUGH_SAMPLES, 1)));
    const double unit = fmax(eyes->step, 1);
    for (int axis = 0; axis < 2; axis++) {
        const double least = (double)scene->size[axis] + padding / scene->pitch[axis];
        if (!(least / fmin(eyes->step, 1) < CGH_LONGEST_SIDE))
            return false;
        eyes->grid[axis] = cgh_fast_size((int64_t)ceil(least / unit)) * (int64_t)unit;
        eyes->view_grid[axis] = llround((double)eyes->grid[axis] / eyes->step);
        eyes->bins[axis] =
            2 * (int64_t)ceil((double)eyes->grid[axis] * scene->pitch[axis] / spot / 2 + 1) + 1;
    }
    choose_shared_wave(eyes);
    /* The widest window is at one end of the spectrum. */
    const int64_t looks = (int64_t)eyes->count * eyes->wavelength_count;
    for (int colour = 0; colour < scene->colours; colour++) {
        for (int64_t i = 0; i < 2 * (int64_t)eyes->count; i++) {
            const cgh_look look = cgh_look_at(eyes, colour, i % 2 ? i / 2 : looks - 1 - i / 2);
            double ends[2];
            find_window(&look, ends);
            window = fmax(window, ends[1] - ends[0]);
        }
    }
    if (!(window < CGH_LONGEST_SIDE))
        return false;
    eyes->window = cgh_fast_size((int64_t)ceil(window));
    return true;
}

void cgh_choose_eye_frame(cgh_eyes *eyes, const int64_t region[4]) {
    for (int axis = 0; axis < 2; axis++) {
        const int64_t first = cgh_min(llround((double)region[axis] / eyes->step),
                                      eyes->view_grid[axis] - 1),
                      end = llround((double)(region[axis] + region[2 + axis]) / eyes->step);
        eyes->frame[axis] = (cgh_span){first, cgh_max(end - first, 1)};
    }
}

static double first_sample_pixel(const cgh_eyes *eyes) {
    return (eyes->step - 1) / 2;
}

double cgh_sample_place(const cgh_eyes *eyes, int axis, double index) {
    return cgh_pixel_place(eyes->scene, axis, 0) +
           (first_sample_pixel(eyes) + index * eyes->step) * eyes->scene->pitch[axis];
}

/* ---- Nodes ---- */

/* Chebyshev's, in samples from the frame's first. */
static double node_index(cgh_span frame, int index, int count) {
    return ((double)frame.count * (1 - cos(M_PI * (index + 0.5) / count)) - 1) / 2;
}

cgh_weigh_args cgh_node_weight(cgh_span frame, int index, int count) {
    cgh_weigh_args args = {
        .first = (int32_t)frame.first, .count = (int32_t)frame.count, .add = index > 0};
    for (int i = 0; i < CGH_MOST_NODES; i++) {
        const bool is_root = i < count && i != index;
        const double root = node_index(frame, i, count),
                     apart = node_index(frame, index, count) - root;
        args.slope[i] = is_root ? (float)(1 / apart) : 0;
        args.offset[i] = is_root ? (float)(-root / apart) : 1;
    }
    return args;
}

/* The paths through the pupil, as a series in u about the ray from one place. */
static cgh_pupil_args pupil_from(const cgh_look *look, double distance, const double at[2]) {
    const cgh_eyes *eyes = look->eyes;
    const cgh_scene *scene = eyes->scene;
    const ray middle = ray_from(look, at[0], at[1]);
    const double radius = eyes->pupil / 2, wavelength = look->wavelength,
                 share = footprint(look, distance), sine = radius / middle.range;
    const double transforms =
        (double)eyes->window * (double)eyes->grid[CGH_X] * (double)eyes->grid[CGH_Y];
    cgh_pupil_args args = {
        .defocus = (float)(radius * sine * share / (2 * wavelength)),
        .coma = (float)(radius / look->place[2] * (1 - 2 * share)),
        .spherical = (float)(sine * sine / 4 * (1 - 3 * share * (1 - share))),
        .gain = (float)(scene->wavelength[0] / sine / transforms *
                        sqrt(look->share / (M_PI * scene->pitch[CGH_X] * scene->pitch[CGH_Y])))};
    for (int axis = 0; axis < 2; axis++) {
        const double slope = middle.slope[axis];
        args.centre[axis] = (int32_t)(eyes->bins[axis] / 2);
        args.per_bin[axis] =
            (float)(wavelength / sine / ((double)eyes->grid[axis] * scene->pitch[axis]));
        args.slope[axis] = (float)slope;
        args.turns_a_bin[axis] = (float)(first_sample_pixel(eyes) / (double)eyes->grid[axis]);
        args.cycles[axis][0] = (float)(middle.bend[axis] * scene->pitch[axis] / wavelength);
        /* The ray to the rim on this axis crosses the plate a little way off. */
        const double shift[2] = {radius * share * ((axis == CGH_X) + middle.slope[CGH_X] * slope),
                                 radius * share * ((axis == CGH_Y) + middle.slope[CGH_Y] * slope)};
        const ray after = ray_from(look, at[0] + shift[0], at[1] + shift[1]),
                  before = ray_from(look, at[0] - shift[0], at[1] - shift[1]);
        for (int i = 0; i < 2; i++)
            args.cycles[i][1 + axis] =
                (float)(((after.bend[i] - before.bend[i]) / 2 + (i == axis) * sine) *
                        scene->pitch[i] / wavelength);
    }
    args.sharpness = 0.5F / fminf(args.per_bin[CGH_X], args.per_bin[CGH_Y]);
    return args;
}

cgh_pupil_args cgh_pupil_at(const cgh_look *look, double distance, const int index[2],
                            const int count[2]) {
    double at[2];
    for (int axis = 0; axis < 2; axis++) {
        const cgh_span frame = look->eyes->frame[axis];
        at[axis] = cgh_sample_place(
            look->eyes, axis, (double)frame.first + node_index(frame, index[axis], count[axis]));
    }
    return pupil_from(look, distance, at);
}

/* How much the filter changes at its rim between two nodes, as turns of phase. */
static double change_between(const cgh_pupil_args *one, const cgh_pupil_args *other) {
    double rim = 0, turns = 0;
    for (int eighth = 0; eighth < 4; eighth++) {
        const float x = cosf((float)(M_PI / 4 * eighth)), y = sinf((float)(M_PI / 4 * eighth));
        const float scale = other->per_bin[CGH_X] / one->per_bin[CGH_X],
                    own = x * one->slope[CGH_X] + y * one->slope[CGH_Y],
                    aslant = x * other->slope[CGH_X] + y * other->slope[CGH_Y],
                    q = scale * scale * (1 + aslant * aslant) / (1 + own * own);
        rim = fmax(rim, (double)fabsf(q - 1) / 2);
        turns = fmax(turns, (double)fabsf(other->defocus * (q - 0.5F) - one->defocus / 2));
    }
    return turns + TURNS_A_RADIUS * rim +
           (double)(fabsf(other->cycles[CGH_X][0] - one->cycles[CGH_X][0]) +
                    fabsf(other->cycles[CGH_Y][0] - one->cycles[CGH_Y][0])) /
               2;
}

int cgh_node_count(const cgh_look *look, double distance, int axis) {
    double most = 0;
    int index[2], counts[2] = {3, 3};
    counts[axis] = PROBES;
    for (index[!axis] = 0; index[!axis] < counts[!axis]; index[!axis]++) {
        double turns = 0;
        index[axis] = 0;
        cgh_pupil_args last = cgh_pupil_at(look, distance, index, counts);
        while (++index[axis] < PROBES) {
            const cgh_pupil_args next = cgh_pupil_at(look, distance, index, counts);
            turns += change_between(&last, &next);
            last = next;
        }
        most = fmax(most, turns);
    }
    /* The error of n nodes on a wave of t turns is 2 (pi t / 2)^n / n!. */
    int count = 1;
    for (double error = M_PI * most; !(error <= NODE_ERROR) && count <= CGH_MOST_NODES;)
        error *= M_PI * most / 2 / ++count;
    return count;
}

/* ---- Glare ---- */

/* How far from the eye the lamp's own light passes, from that place on the plate, in pupils. */
static double lamp_miss(const cgh_look *look, const double at[2]) {
    const ray own = ray_from(look, at[0], at[1]);
    return hypot(own.bend[0], own.bend[1]) * own.range / look->eyes->pupil;
}

bool cgh_is_glare(const cgh_look *look, double distance, const double shares[2]) {
    const cgh_eyes *eyes = look->eyes;
    const double *eye = look->place, *lamp = eyes->scene->reference;
    const double blur = fabs(footprint(look, distance)) * eyes->pupil / 2;
    double at[2], nearest[2]; /* of the frame, to the lamp's ray */
    bool is_at_edge = false;
    for (int axis = 0; axis < 2; axis++) {
        const cgh_span frame = eyes->frame[axis];
        const double least = cgh_sample_place(eyes, axis, (double)frame.first),
                     most = cgh_sample_place(eyes, axis, (double)cgh_end(frame));
        const double crossing =
            lamp[2] != 0 && lamp[2] != -eye[2]
                ? (eye[axis] * lamp[2] + lamp[axis] * eye[2]) / (lamp[2] + eye[2])
                : eye[axis];
        nearest[axis] = cgh_clamp(crossing, least, most);
        at[axis] = least + (most - least) * shares[axis];
        is_at_edge |= fmin(at[axis] - least, most - at[axis]) < blur + GLARE_RIM * (most - least);
    }
    return lamp_miss(look, at) < 1 || (is_at_edge && lamp_miss(look, nearest) < GLARE_PUPILS);
}
