/* The POSIX shell. Under Wine it is that of the Linux system underneath. */
#ifndef TEST_SHELL_H
#define TEST_SHELL_H

/* Runs a command line in the working folder, with the real programs on the path, and returns its
 * exit status. */
int run_in_shell(const char *command);
/* As both the shell and the programs know it. */
const char *working_folder(void);
void remove_tree(const char *path);

#endif
