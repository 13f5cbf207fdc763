# Everything is linked statically, so that the programs need only what Windows itself has.
set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
add_link_options(-static LINKER:--stack=8388608) # as large as Linux's
# See clock.c and semaphore.c in lib/os/windows.
add_link_options(LINKER:--wrap=omp_get_wtime LINKER:--undefined=sem_wait)
# Other libraries need zlib, so it also comes after them all.
find_library(ZLIB_ARCHIVE z REQUIRED)
string(PREPEND CMAKE_C_STANDARD_LIBRARIES "\"${ZLIB_ARCHIVE}\" ")
add_compile_definitions(_FILE_OFFSET_BITS=64 _WIN32_WINNT=0x0A00)
find_library(ARGP_LIBRARY argp REQUIRED)
find_path(ARGP_INCLUDE argp.h REQUIRED)
include_directories(SYSTEM lib/os/windows/include ${ARGP_INCLUDE})
