/* Threads outside OpenMP, and their locks. */
#ifndef OS_THREAD_H
#define OS_THREAD_H

#include <stdint.h>

typedef struct os_thread {
    void (*run)(void *context);
    void *context;
    uint64_t system;
} os_thread;

/* Returns 0 or an errno value. The struct must stay where it is until the thread is joined. */
int os_thread_start(os_thread *thread, void (*run)(void *context), void *context);
void os_thread_join(os_thread *thread);
/* Lets another thread have this processor. */
void os_yield(void);

/* Each of these three is ready when it is all zeros, and needs no destroying. */
typedef struct os_mutex {
    uint64_t system[6];
} os_mutex;

typedef struct os_condition {
    uint64_t system[6];
} os_condition;

void os_lock(os_mutex *mutex);
void os_unlock(os_mutex *mutex);
/* It can return with no wake, so call it in a loop. */
void os_wait(os_condition *condition, os_mutex *mutex);
void os_wake_one(os_condition *condition);
void os_wake_all(os_condition *condition);

/* From now on, `before` runs ahead of each fork, and `after` follows it in both processes. */
void os_around_fork(void (*before)(void), void (*after)(void));

/* A bit for each processor, so that a bitwise OR joins two sets. */
typedef struct os_processors {
    uint64_t bits[16];
} os_processors;

/* Those that this thread may run on. It is empty where the system does not say. */
os_processors os_allowed_processors(void);
int os_processor_count(const os_processors *processors);

#endif
