add_subdirectory(eos)
add_subdirectory(mhd)
add_subdirectory(radiation)
add_subdirectory(solar)
