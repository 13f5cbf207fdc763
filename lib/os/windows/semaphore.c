/* OpenMP's threads wait on semaphores between passes. MinGW's go to the kernel each time, which
 * takes longer than a short pass, so these stand in for them. */
#include <semaphore.h>
#include <stdatomic.h>

#include "native.h"

int sem_init(sem_t *semaphore, int is_shared, unsigned count) {
    (void)is_shared;
    atomic_init((atomic_uint *)semaphore, count);
    return 0;
}

int sem_getvalue(sem_t *semaphore, int *count) {
    *count = (int)*(atomic_uint *)semaphore;
    return 0;
}

static bool take(atomic_uint *count) {
    unsigned seen = *count;
    while (seen > 0 && !atomic_compare_exchange_weak(count, &seen, seen - 1))
        ;
    return seen > 0;
}

int sem_trywait(sem_t *semaphore) {
    if (take((atomic_uint *)semaphore))
        return 0;
    errno = EAGAIN;
    return -1;
}

/* It yields while it spins, since the thread that it waits for may need this processor. */
int sem_wait(sem_t *semaphore) {
    enum { MOST_SPINS = 1000 }; /* about a millisecond */
    for (int spins = 0; !take((atomic_uint *)semaphore); spins++)
        if (spins < MOST_SPINS)
            SwitchToThread();
        else
            WaitOnAddress(semaphore, &(unsigned){0}, sizeof(unsigned), INFINITE);
    return 0;
}

int sem_post(sem_t *semaphore) {
    ++*(atomic_uint *)semaphore;
    WakeByAddressSingle(semaphore);
    return 0;
}

int sem_destroy(sem_t *semaphore) {
    (void)semaphore;
    return 0;
}
