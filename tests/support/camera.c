#include "camera.h"

enum { RIM = 16 };

array light_of(array levels, int pages, int bits) {
    array light = new_array(levels.width, levels.height * pages);
    for (int64_t i = 0; i < light.width * light.height; i++)
        light.values[i] = turn(creal(levels.values[i]) / (1 << bits));
    light.height = levels.height;
    return light;
}

array photograph(camera own, array light, double distance) {
    const model optics = {.size = {light.width, light.height},
                          .grid = {2 * light.width, 2 * light.height},
                          .pitch = {8e-6, 8e-6},
                          .wavelength = own.wavelength,
                          .bandwidth = {1, 1},
                          .band_limit = true,
                          .iris = own.iris};
    const array mean = new_array(2 * light.width, 2 * light.height);
    for (int page = 0; page < own.subframes; page++, light.values += light.width * light.height) {
        const array seen = model_camera(&optics, light, distance);
        for (int64_t i = 0; i < mean.width * mean.height; i++)
            mean.values[i] += seen.values[i] / own.subframes;
    }
    return mean;
}

static double between_pixels(array image, double row, double column) {
    double sum = 0;
    for (int corner = 0; corner < 4; corner++)
        sum += creal(*at(image, (int64_t)fmax(corner / 2 ? ceil(row) : floor(row), 0),
                         (int64_t)fmax(corner % 2 ? ceil(column) : floor(column), 0))) /
               4;
    return sum;
}

wanted_picture place_finely(array amplitudes, int64_t width, int64_t height, int shift) {
    const wanted_picture own = {
        new_array(2 * width, 2 * height), 2 * ((width - amplitudes.width) / 2 + shift) - 1,
        2 * ((height - amplitudes.height) / 2) - 1, 2 * amplitudes.width, 2 * amplitudes.height};
    for (int64_t y = 0; y < own.height; y++)
        for (int64_t x = 0; x < own.width; x++)
            *at(own.intensity, own.top + y, own.left + x) =
                pow(between_pixels(amplitudes, (double)(y - 1) / 2, (double)(x - 1) / 2), 2);
    return own;
}

array blurred(array intensity, double radius) {
    const array result = new_array(intensity.width, intensity.height);
    const int64_t reach = (int64_t)radius + 1;
    double total = 0;
    for (int64_t down = -reach; down <= reach; down++) {
        for (int64_t across = -reach; across <= reach; across++) {
            const double weight =
                fmin(fmax(radius + 0.5 - hypot((double)down, (double)across), 0), 1);
            total += weight;
            for (int64_t y = down < 0 ? -down : 0; y < result.height && y + down < result.height;
                 y++)
                for (int64_t x = across < 0 ? -across : 0;
                     x < result.width && x + across < result.width; x++)
                    *at(result, y, x) += weight * *at(intensity, y + down, x + across);
        }
    }
    for (int64_t i = 0; i < result.width * result.height; i++)
        result.values[i] /= total;
    return result;
}

verdict judge(array seen, wanted_picture wanted) {
    const int64_t side_rim = wanted.width > 48 ? RIM : 0, top_rim = wanted.height > 48 ? RIM : 0;
    double light = 0, found = 0, overlap = 0, energy = 0, count = 0;
    for (int64_t y = 0; y < wanted.height; y++) {
        for (int64_t x = 0; x < wanted.width; x++) {
            const double own = creal(*at(seen, wanted.top + y, wanted.left + x)),
                         aim = creal(*at(wanted.intensity, wanted.top + y, wanted.left + x));
            light += own;
            if (x < side_rim || x >= wanted.width - side_rim || y < top_rim ||
                y >= wanted.height - top_rim)
                continue;
            found += own;
            overlap += sqrt(own * aim);
            energy += aim;
            count++;
        }
    }
    const double error = energy - overlap * overlap / found;
    return (verdict){error / energy, -10 * log10(error / count),
                     light / (double)(seen.width * seen.height)};
}
