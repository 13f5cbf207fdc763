# embed_sources(TARGET TABLE NAME=PATH...) gives the target an array of hifft_source_file, which
# holds each file's text under the name that it is included by. This file is also the script that
# writes that array.
if(NOT CMAKE_SCRIPT_MODE_FILE)
    function(embed_sources target table)
        list(TRANSFORM ARGN REPLACE "^[^=]*=" "" OUTPUT_VARIABLE paths)
        set(output ${CMAKE_CURRENT_BINARY_DIR}/${table}.c)
        add_custom_command(OUTPUT ${output} DEPENDS ${paths} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
            COMMAND ${CMAKE_COMMAND} "-DFILES=${ARGN}" -DTABLE=${table} -DOUTPUT=${output}
                    -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
            VERBATIM)
        target_sources(${target} PRIVATE ${output})
    endfunction()
    return()
endif()

foreach(entry ${FILES})
    string(REGEX MATCH "^([^=]*)=(.*)" entry "${entry}")
    set(name ${CMAKE_MATCH_1})
    file(READ ${CMAKE_MATCH_2} bytes HEX)
    string(REGEX REPLACE ".." "0x\\0," bytes ${bytes})
    string(APPEND rows "    {\"${name}\", (const char *)(const unsigned char[]){${bytes}0}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include <hifft_passes.h>\n"
     "const hifft_source_file ${TABLE}[] = {\n${rows}    {NULL, NULL}};\n")
