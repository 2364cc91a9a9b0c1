lagwatch_library(collectors lagwatch_model ext::rdkafka Threads::Threads)
file(GLOB parts CONFIGURE_DEPENDS */*.cc)
target_sources(lagwatch_collectors PRIVATE ${parts})
