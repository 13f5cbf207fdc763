# Each source is an object of its own, so the libraries do not pull in what only programs call.
add_library(os STATIC posix/file.c posix/library.c posix/memory.c posix/memory_limits.c posix/path.c
                      posix/program.c posix/text.c posix/thread.c)
target_include_directories(os PUBLIC include)
target_compile_definitions(os PRIVATE _GNU_SOURCE)
target_link_libraries(os PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
