lagwatch_library(rules lagwatch_model)
file(GLOB rebalance_sources CONFIGURE_DEPENDS rebalance/*.cc)
target_sources(lagwatch_rules PRIVATE ${rebalance_sources})
