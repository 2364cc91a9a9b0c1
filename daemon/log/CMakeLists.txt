lagwatch_library(log lagwatch_model spdlog::spdlog)
