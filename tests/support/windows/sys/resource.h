/* Windows has no such limits, so setting one fails. */
#ifndef TEST_RESOURCE_H
#define TEST_RESOURCE_H

enum { RLIMIT_FSIZE, SIGXFSZ };

struct rlimit {
    int rlim_cur, rlim_max;
};

static inline int getrlimit(int resource, struct rlimit *limit) {
    *limit = (struct rlimit){0};
    return -1;
}

static inline int setrlimit(int resource, const struct rlimit *limit) {
    return -1;
}

#endif
