lagwatch_library(sim lagwatch_rules)
add_subdirectory(score)
add_subdirectory(tests)
