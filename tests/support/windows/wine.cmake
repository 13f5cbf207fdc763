# What the tests need of POSIX, and the suites that cannot do without more of it.
target_sources(test_support PRIVATE support/windows/posix.c support/windows/shell.c)
target_include_directories(test_support PUBLIC support/windows
                                        PRIVATE ${PROJECT_SOURCE_DIR}/lib/os/windows)
target_compile_options(test_support PUBLIC -include ${CMAKE_CURRENT_LIST_DIR}/posix.h)

file(GLOB loaded_later ${CMAKE_PREFIX_PATH}/bin/libassimp*.dll)
file(COPY ${loaded_later} DESTINATION ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

# They fork, or replace functions of the C library, or compile and load code.
set_target_properties(test-allocations test-fused test-guest test-mocked
                      PROPERTIES EXCLUDE_FROM_ALL ON)
# The last two are about installing on Linux, and about its limits.
set_tests_properties(allocations.cpu compiled.cpu emulated.cpu host.cpu outputs.cpu
                     install.cpu machines.cpu PROPERTIES DISABLED ON)
