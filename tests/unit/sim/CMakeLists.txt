lagwatch_library(sim lagwatch_rules lagwatch_collectors)
add_subdirectory(score)
add_subdirectory(tests)
