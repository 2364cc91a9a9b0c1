lagwatch_library(log lagwatch_model Threads::Threads)
