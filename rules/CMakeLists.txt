lagwatch_library(rules lagwatch_model)
file(GLOB more_sources CONFIGURE_DEPENDS detectors/*.cc rebalance/*.cc)
target_sources(lagwatch_rules PRIVATE ${more_sources})
