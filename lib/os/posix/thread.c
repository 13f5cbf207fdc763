#include "os/thread.h"

#include <pthread.h>
#include <sched.h>

/* The initialisers of these types are all zeros in Linux's C libraries. */
#define HOLDS(ours, theirs) (sizeof(ours) >= sizeof(theirs) && _Alignof(ours) >= _Alignof(theirs))
_Static_assert(HOLDS(os_mutex, pthread_mutex_t) && HOLDS(os_condition, pthread_cond_t) &&
                   HOLDS(uint64_t, pthread_t) && HOLDS(os_processors, cpu_set_t),
               "the types in thread.h must have room for the system's");

static void *run_thread(void *own) {
    const os_thread *thread = own;
    thread->run(thread->context);
    return NULL;
}

int os_thread_start(os_thread *thread, void (*run)(void *context), void *context) {
    *thread = (os_thread){.run = run, .context = context};
    return pthread_create((pthread_t *)&thread->system, NULL, run_thread, thread);
}

void os_thread_join(os_thread *thread) {
    pthread_join(*(pthread_t *)&thread->system, NULL);
}

void os_yield(void) {
    sched_yield();
}

void os_lock(os_mutex *mutex) {
    pthread_mutex_lock((pthread_mutex_t *)mutex);
}

void os_unlock(os_mutex *mutex) {
    pthread_mutex_unlock((pthread_mutex_t *)mutex);
}

void os_wait(os_condition *condition, os_mutex *mutex) {
    pthread_cond_wait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex);
}

void os_wake_one(os_condition *condition) {
    pthread_cond_signal((pthread_cond_t *)condition);
}

void os_wake_all(os_condition *condition) {
    pthread_cond_broadcast((pthread_cond_t *)condition);
}

void os_around_fork(void (*before)(void), void (*after)(void)) {
    pthread_atfork(before, after, after);
}

os_processors os_allowed_processors(void) {
    os_processors processors = {0};
    sched_getaffinity(0, sizeof processors, (cpu_set_t *)&processors);
    return processors;
}
