#include <math.h>

#include "ops/ops.h"

static void split(double value, float parts[2]) {
    parts[0] = (float)value;
    parts[1] = (float)(value - (double)parts[0]);
}

void cgh_derive_transfer(void *arguments) {
    cgh_transfer_args *args = arguments;
    cgh_narrow_transfer *own = &args->narrow;
    const double unit = args->bin_frequency[1], weight = pow(args->bin_frequency[0] / unit, 2);
    const double whole = args->wave_number_squared / (unit * unit);
    /* A bin is kept where fz^2 is at least these times its fx^2 and its fy^2, and does not graze.
     */
    const double x_slope = pow(args->path / args->reach[0], 2),
                 y_slope = pow(args->path / args->reach[1], 2);
    const double travelling = whole * (1 - 0x1p-44);
    split(whole, own->wave_number_squared);
    split(weight, own->x_weight);
    split(travelling, own->x_bound[0]);
    split(weight * (1 + x_slope), own->x_bound[1]);
    split(travelling / (1 + y_slope), own->y_bound[0]);
    split(weight / (1 + y_slope), own->y_bound[1]);
    const double iris_squared = whole - args->least_fz_squared / (unit * unit);
    split(fmin(iris_squared, travelling), own->iris_squared);
    split(args->distance * unit, own->distance);
    own->scale = (float)args->scale;
}
