/* Each op's plain form in a simple loop. This is compiled once for each precision. */
#include "ops/drivers/cpu.h"

#include "plain_forms.h"

#define CGH_OP(name, shape, type, ...) static PLAIN_LOOP(name##_loop, name, shape, type)
#include "ops/table.h"

#define CGH_OP(name, ...) name##_loop,
hifft_op_fn *const LOOPS[] = {
#include "ops/table.h"
};
