lagwatch_library(config lagwatch_collectors lagwatch_alertmanager lagwatch_login lagwatch_yaml
                 re2::re2)
