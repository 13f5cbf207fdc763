# Each source is an object of its own, so the libraries do not pull in what only programs call.
add_library(os STATIC common/path.c common/text.c common/thread.c)
target_include_directories(os PUBLIC include)
if(WIN32)
    target_sources(os PRIVATE windows/clock.c windows/err.c windows/file.c windows/library.c
                              windows/memory.c windows/native.c windows/path.c windows/program.c
                              windows/semaphore.c windows/text.c windows/thread.c)
    target_link_libraries(os PRIVATE ntdll synchronization)
else()
    target_sources(os PRIVATE posix/file.c posix/library.c posix/memory.c posix/memory_limits.c
                              posix/path.c posix/program.c posix/text.c posix/thread.c)
    target_link_libraries(os PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
endif()
