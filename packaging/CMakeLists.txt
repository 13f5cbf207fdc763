include(CMakePackageConfigHelpers)

# The programs hold the static libraries, so they run from anywhere. The shared ones are for others.
function(add_shared_library name description)
    add_library(${name}_shared SHARED ${CMAKE_CURRENT_BINARY_DIR}/${name}_empty.c)
    file(CONFIGURE OUTPUT ${name}_empty.c CONTENT "#include <${name}.h>\n")
    file(CONFIGURE OUTPUT ${name}.map CONTENT "{ global: ${name}_*; local: *; };\n")
    get_target_property(needs ${name} LINK_LIBRARIES)
    list(TRANSFORM needs REPLACE "^hifft$" hifft_shared)
    list(FILTER needs EXCLUDE REGEX "^::@")
    target_link_libraries(${name}_shared PRIVATE ${needs})
    target_link_options(${name}_shared PRIVATE
        LINKER:--whole-archive,$<TARGET_FILE:${name}>,--no-whole-archive
        LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
    add_dependencies(${name}_shared ${name})
    set(header ${PROJECT_SOURCE_DIR}/lib/${name}/include/${name}.h)
    target_include_directories(${name}_shared PUBLIC
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib/${name}/include>)
    # Releases only add to the interface, so the soname stays.
    set_target_properties(${name}_shared PROPERTIES
        OUTPUT_NAME ${name} EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION 1
        PUBLIC_HEADER ${header} INSTALL_RPATH $ORIGIN LINK_DEPENDS $<TARGET_FILE:${name}>)
    if(CGH_WITH_CUDA)
        set_target_properties(${name}_shared PROPERTIES LINKER_LANGUAGE CUDA)
        target_link_libraries(${name}_shared PRIVATE cudart_static rt ${CMAKE_DL_LIBS})
        target_link_directories(${name}_shared PRIVATE ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES})
    endif()
    install(TARGETS ${name}_shared EXPORT cgh INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

    file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    configure_file(library.pc.in ${name}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

add_shared_library(hifft "In-place 2D FFTs on the CPU and the GPU together")
add_shared_library(cgh "${PROJECT_DESCRIPTION}")
install(EXPORT cgh FILE cgh-config.cmake NAMESPACE cgh::
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/cgh)
write_basic_package_version_file(cgh-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cgh-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/cgh)

# Man pages and completions both follow --help.
find_program(HELP2MAN help2man)
function(install_program name summary)
    install(TARGETS ${name})
    install(FILES completion.bash RENAME ${name}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
    if(NOT HELP2MAN OR CMAKE_CROSSCOMPILING OR CGH_SANITIZE)
        return()
    endif()
    add_custom_command(OUTPUT ${name}.1 DEPENDS ${name} see-also.h2m VERBATIM
        COMMAND ${CMAKE_COMMAND} -E env ARGP_HELP_FMT=no-dup-args-note,rmargin=1000
                ${HELP2MAN} --no-info --name=${summary} --source=cgh --output=${name}.1
                --include=${CMAKE_CURRENT_SOURCE_DIR}/see-also.h2m $<TARGET_FILE:${name}>)
    add_custom_target(${name}-man ALL DEPENDS ${name}.1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endfunction()

install_program(cgh-gen "compute holograms of layers, RGB-D pictures and points")
install_program(cgh-reconstruct "refocus a hologram")
install_program(hifft-bench "time HI-FFT beside other 2D FFTs")
install(FILES ../README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ../docs ../scenes DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The cgh project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Programs, libraries and headers.")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(ASSIMP_FOUND) # it is loaded only for a mesh, so nothing links to it
    string(REGEX REPLACE "^([0-9]+).*" libassimp\\1 CPACK_DEBIAN_PACKAGE_RECOMMENDS ${ASSIMP_VERSION})
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
include(CPack)
