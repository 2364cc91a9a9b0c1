# Adds those of the given folders that hold a CMakeLists.txt.
function(lagwatch_add_folders)
  foreach(folder IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH folder)
    file(GLOB listfile CONFIGURE_DEPENDS ${folder}/CMakeLists.txt)
    if(listfile)
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()

# lagwatch_library(name deps...): the library lagwatch_<name>, from this folder's sources.
function(lagwatch_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_library(lagwatch_${name} STATIC ${sources})
  target_link_libraries(lagwatch_${name} PUBLIC ${ARGN})
endfunction()

# lagwatch_test(name deps...): the GoogleTest program <name>_test, from this folder's sources.
# It runs from the root of the repository.
function(lagwatch_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name}_test ${sources})
  # Optimising test bodies would double the build time and show nothing.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock_main)
  add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# Whatever generates a header adds itself to this, so that linting needs no full build.
add_custom_target(generated)
