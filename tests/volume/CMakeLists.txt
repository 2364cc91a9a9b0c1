add_library(faulty_volume MODULE faulty_volume.cc)
set_target_properties(faulty_volume PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
