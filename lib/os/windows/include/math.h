/* MinGW's math.h, with the compiler's own tests of a number. MinGW's go through the x87 unit, which
 * is slow and stops loops from vectorising. */
#include_next <math.h>

#undef isfinite
#undef isinf
#undef isnan
#undef isnormal
#undef signbit
#define isfinite __builtin_isfinite
#define isinf __builtin_isinf
#define isnan __builtin_isnan
#define isnormal __builtin_isnormal
#define signbit __builtin_signbit
