# The charts are uPlot's. Without npm, point this at the dist folder of its package.
set(LAGWATCH_UPLOT_DIR ${CMAKE_CURRENT_BINARY_DIR}/package/dist CACHE PATH "uPlot's dist folder")
if(NOT EXISTS ${LAGWATCH_UPLOT_DIR}/uPlot.iife.min.js)
  set(version 1.6.32)
  find_program(NPM npm REQUIRED)
  execute_process(COMMAND ${NPM} pack --silent uplot@${version} OUTPUT_QUIET
                  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
  set(archive ${CMAKE_CURRENT_BINARY_DIR}/uplot-${version}.tgz)
  file(SHA256 ${archive} digest)
  if(NOT digest STREQUAL "4b8a8191e425658e3ea8c8c1314b0fc679c861ee3a1af2b20c7b16ba50b5133d")
    message(FATAL_ERROR "${archive} is not the uPlot ${version} that lagwatch was tested with.")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${CMAKE_CURRENT_BINARY_DIR})
endif()

file(GLOB files CONFIGURE_DEPENDS site/*)
list(APPEND files ${LAGWATCH_UPLOT_DIR}/uPlot.iife.min.js ${LAGWATCH_UPLOT_DIR}/uPlot.min.css
     ${PROJECT_SOURCE_DIR}/docs/runbook.md ${PROJECT_SOURCE_DIR}/docs/openapi.yaml)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/site_files.cc)
add_custom_command(OUTPUT ${embedded} DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} "-DFILES=${files}" -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

lagwatch_library(page)
target_sources(lagwatch_page PRIVATE ${embedded})
