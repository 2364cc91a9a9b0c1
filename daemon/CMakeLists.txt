file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true *)
lagwatch_add_folders(${folders})

set(LAGWATCH_REVISION "" CACHE STRING "For --version. By default, the commit at configure time")
if(NOT LAGWATCH_REVISION)
  execute_process(COMMAND git rev-parse --short HEAD WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  OUTPUT_VARIABLE LAGWATCH_REVISION OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()

add_executable(lagwatch main.cc version.cc)
set_source_files_properties(version.cc PROPERTIES COMPILE_DEFINITIONS
  "LAGWATCH_VERSION=\"${PROJECT_VERSION}\";LAGWATCH_REVISION=\"${LAGWATCH_REVISION}\"")
target_link_libraries(lagwatch PRIVATE lagwatch_serve lagwatch_check lagwatch_replay CLI11::CLI11)

