lagwatch_library(metrics lagwatch_http lagwatch_model prometheus-cpp::core)
