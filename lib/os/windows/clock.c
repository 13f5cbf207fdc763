#include "native.h"
#include "os/program.h"

double os_seconds(void) {
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (double)ticks.QuadPart / (double)rate.QuadPart;
}

/* The linker sends omp_get_wtime here. MinGW's own ticks only 64 times a second. */
double __wrap_omp_get_wtime(void);
double __wrap_omp_get_wtime(void) {
    return os_seconds();
}
