lagwatch_library(sim lagwatch_rules)
