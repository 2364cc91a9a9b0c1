lagwatch_library(rules lagwatch_model)
file(GLOB stages CONFIGURE_DEPENDS */*.cc)
target_sources(lagwatch_rules PRIVATE ${stages})
