add_subdirectory(eos)
add_subdirectory(mhd)
