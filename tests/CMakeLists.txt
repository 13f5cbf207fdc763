pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC support/check.c support/files.c support/model.c support/program.c
                                support/scenes.c)
target_include_directories(test_support PUBLIC support ${RANDOM123_INCLUDE})
target_link_libraries(test_support PUBLIC cgh_internals hifft_internals PkgConfig::CMOCKA
                                          PkgConfig::PNG PkgConfig::TIFF)

# A suite runs once for each variant, which check.h explains. One that cannot run is "Skipped".
function(add_suite source)
    cmake_parse_arguments(suite "" "LABEL" "" ${ARGN})
    get_filename_component(name ${source} NAME_WE)
    add_executable(test-${name} ${source})
    target_link_libraries(test-${name} PRIVATE test_support)
    target_compile_options(test-${name} PRIVATE -Wno-unused-parameter) # cmocka's `state`
    foreach(variant ${suite_UNPARSED_ARGUMENTS})
        add_test(NAME ${name}.${variant} COMMAND test-${name} ${variant}
                 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
        set_tests_properties(${name}.${variant} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
        if(suite_LABEL)
            set_tests_properties(${name}.${variant} PROPERTIES LABELS ${suite_LABEL} RUN_SERIAL ON)
        endif()
    endforeach()
endfunction()

set(devices cpu gpu hybrid)
set(kernels portable avx2 avx512 gpu hybrid)
add_suite(hifft/transform.c ${kernels})
add_suite(hifft/scheduler.c cpu)
add_suite(hifft/passes.c ${devices})
add_suite(hifft/large_transform.c cpu hybrid LABEL large)
add_suite(cgh/plans.c ${kernels})
add_suite(cgh/encoding.c ${kernels})
add_suite(cgh/objects.c ${kernels})
add_suite(cgh/hardware.c ${kernels})
add_suite(cgh/optimize.c ${kernels})
add_suite(cgh/search.c ${devices})
add_suite(cgh/diffraction.c ${devices})
add_suite(cgh/refocus.c ${devices})
add_suite(cgh/layers.c cpu gpu)
add_suite(cgh/images.c cpu)
add_suite(cgh/scene.c cpu)
add_suite(cgh/planner.c cpu)
add_suite(programs/examples.c ${devices})
add_suite(programs/commands.c cpu)
if(NOT CGH_SANITIZE) # the sanitizers' own memory is beyond any plan
    add_suite(programs/budgets.c ${devices})
endif()
add_suite(programs/faults.c cpu)
add_suite(programs/large_holograms.c cpu gpu LABEL large)

# Each public header compiles alone.
foreach(library hifft cgh)
    file(CONFIGURE OUTPUT ${library}_header.c CONTENT "#include <${library}.h>\n")
    add_library(${library}_header OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${library}_header.c)
    target_include_directories(${library}_header PRIVATE ${PROJECT_SOURCE_DIR}/lib/${library}/include)
endforeach()
