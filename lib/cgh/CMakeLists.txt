file(GLOB sources CONFIGURE_DEPENDS src/*/*.c)
list(FILTER sources EXCLUDE REGEX /src/ops/)
add_library(cgh STATIC ${sources})
target_include_directories(cgh PUBLIC include PRIVATE src ${DEFLATE_INCLUDE} ${RANDOM123_INCLUDE})
target_link_libraries(cgh PRIVATE hifft os PkgConfig::JANSSON PkgConfig::NETTLE PkgConfig::PNG
                                  PkgConfig::JPEG PkgConfig::EXIF ${DEFLATE_LIBRARY}
                                  PkgConfig::TIFF PkgConfig::ZLIB OpenMP::OpenMP_C m)

if(EXR_FOUND)
    find_library(EXR_CORE OpenEXRCore HINTS ${EXR_LIBRARY_DIRS} REQUIRED)
    target_link_libraries(cgh PRIVATE ${EXR_CORE})
    target_include_directories(cgh SYSTEM PRIVATE ${EXR_INCLUDE_DIRS})
    set_source_files_properties(src/formats/exr_read.c PROPERTIES COMPILE_DEFINITIONS CGH_WITH_EXR)
else()
    message(STATUS "Building without EXR files, which need OpenEXR 3.1")
endif()

# assimp takes as long to load as a small hologram takes to make, so it is loaded when a mesh is
# read. Its structures change with its major version, which is in the name.
if(ASSIMP_FOUND)
    string(REGEX MATCH "^[0-9]+" major ${ASSIMP_VERSION})
    set(name $<IF:$<BOOL:${WIN32}>,libassimp-${major}.dll,libassimp.so.${major}>)
    target_include_directories(cgh SYSTEM PRIVATE ${ASSIMP_INCLUDE_DIRS})
    set_source_files_properties(src/formats/assimp.c src/formats/mesh_import.c
                                PROPERTIES COMPILE_DEFINITIONS CGH_ASSIMP="${name}")
else()
    message(STATUS "Building without meshes, which need assimp 5")
endif()

include(src/ops/ops.cmake)

# For the tests.
add_library(cgh_internals INTERFACE)
target_include_directories(cgh_internals INTERFACE src)
target_link_libraries(cgh_internals INTERFACE cgh hifft os PkgConfig::JANSSON m)
