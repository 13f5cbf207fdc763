/* The share of an optimised far field's light that stays on the axis. */
#ifndef CGH_ZERO_ORDER_H
#define CGH_ZERO_ORDER_H

#include "method.h"

/* Both do nothing in the near field. The second ends a pass whose main buffer holds a page's light,
 * and adds to that wavelength's facts in the report. */
cgh_status cgh_zero_order_begin(cgh_solver *solver, cgh_needs *needs);
void cgh_add_zero_order(cgh_program *program, cgh_solver *solver, int colour);

#endif
