#ifndef EXAMPLES_LIGHTHOUSE_H
#define EXAMPLES_LIGHTHOUSE_H

/* Writes lighthouse.obj and lighthouse.mtl, which names lighthouse.png. */
void build_lighthouse(const char *folder);

#endif
