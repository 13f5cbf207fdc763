#ifndef CLI_CACHE_FOLDER_H
#define CLI_CACHE_FOLDER_H

/* Makes the folder `name` in the user's cache. NULL where that cannot be written. */
const char *cache_folder(const char *name);

#endif
