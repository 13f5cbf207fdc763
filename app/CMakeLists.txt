add_executable(cgh-gen main.c)
target_link_libraries(cgh-gen PRIVATE cli)
