add_library(clock_step MODULE clock_step.cc)
set_target_properties(clock_step PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
