#include "os/thread.h"

#include <process.h>

#include "native.h"

/* Windows' locks and conditions are each a pointer, and start as zero. */

static unsigned WINAPI run_thread(void *own) {
    const os_thread *thread = own;
    thread->run(thread->context);
    return 0;
}

int os_thread_start(os_thread *thread, void (*run)(void *context), void *context) {
    enum { STACK_BYTES = 8 << 20 };
    *thread = (os_thread){.run = run, .context = context};
    thread->system = _beginthreadex(NULL, STACK_BYTES, run_thread, thread,
                                    STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->system ? 0 : EAGAIN;
}

void os_thread_join(os_thread *thread) {
    WaitForSingleObject((HANDLE)thread->system, INFINITE);
    CloseHandle((HANDLE)thread->system);
}

void os_yield(void) {
    SwitchToThread();
}

void os_lock(os_mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void os_unlock(os_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void os_wait(os_condition *condition, os_mutex *mutex) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void os_wake_one(os_condition *condition) {
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void os_wake_all(os_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

/* No process forks here. */
void os_around_fork(void (*before)(void), void (*after)(void)) {
    (void)before, (void)after;
}

os_processors os_allowed_processors(void) {
    DWORD_PTR allowed = 0, all;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return (os_processors){{allowed}};
}
