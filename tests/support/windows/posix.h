/* The POSIX functions that the tests use and Windows lacks, or has only for its local code page.
 * The build includes this ahead of every test. */
#ifndef TEST_POSIX_H
#define TEST_POSIX_H

#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define fopen open_in_utf8
#define mkdir make_folder_in_utf8
FILE *open_in_utf8(const char *path, const char *mode);
int make_folder_in_utf8(const char *path, int mode);

double erand48(unsigned short state[3]);
void *memmem(const void *bytes, size_t count, const void *part, size_t part_count);
char *mkdtemp(char *pattern);
int setenv(const char *name, const char *value, int replaces);

#define stpcpy(to, from) ((char *)mempcpy(to, from, strlen(from) + 1) - 1)

#endif
