# What the Python package carries: one library that holds both of ours, and the programs.
file(CONFIGURE OUTPUT empty.c CONTENT "#include <cgh.h>\n")
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: cgh_*; hifft_*; local: *; };\n")
add_library(cghgen SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
target_link_libraries(cghgen PRIVATE cgh hifft)
target_link_options(cghgen PRIVATE
    LINKER:--whole-archive,$<TARGET_FILE:cgh>,$<TARGET_FILE:hifft>,--no-whole-archive
    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map LINKER:--no-undefined)
set_target_properties(cghgen PROPERTIES OUTPUT_NAME cgh)

# These two take that library in place of a copy each. The benchmark needs more than it exports.
foreach(program cgh-gen cgh-reconstruct)
    target_include_directories(${program} PRIVATE $<TARGET_PROPERTY:cli,INCLUDE_DIRECTORIES>)
    set_target_properties(${program} PROPERTIES INSTALL_RPATH $ORIGIN/../lib
                          LINK_LIBRARIES "$<TARGET_FILE:cli>;cghgen;os;m;${ARGP_LIBRARY}")
    add_dependencies(${program} cli)
endforeach()

if(CGH_WITH_CUDA)
    # Where the extra "gpu" puts cuFFT and NVRTC. The system's own are tried if they are not there.
    set_target_properties(cghgen hifft-bench PROPERTIES INSTALL_RPATH $ORIGIN/../../nvidia/cu13/lib)
    if(NOT CMAKE_CUDA_COMPILER_VERSION MATCHES "^13\\.")
        message(WARNING "cghgen[gpu] is for CUDA 13, so this build needs the system's cuFFT")
    endif()
endif()

if(WIN32) # a program finds only the libraries beside it
    install(TARGETS cghgen RUNTIME DESTINATION bin)
    file(GLOB loaded_later ${CMAKE_PREFIX_PATH}/bin/libassimp*.dll)
    install(PROGRAMS ${loaded_later} DESTINATION bin)
    install(DIRECTORY ${CMAKE_PREFIX_PATH}/licenses DESTINATION ${SKBUILD_METADATA_DIR})
else()
    install(TARGETS cghgen LIBRARY DESTINATION lib)
endif()
install(TARGETS cgh-gen cgh-reconstruct hifft-bench RUNTIME DESTINATION bin)
