file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
add_library(lagwatch_score STATIC ${sources})
target_link_libraries(lagwatch_score PUBLIC lagwatch_sim)

add_executable(score_sim main.cc)
target_link_libraries(score_sim PRIVATE lagwatch_score)
