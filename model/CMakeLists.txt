lagwatch_library(model)
