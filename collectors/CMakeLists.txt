lagwatch_library(collectors lagwatch_model ext::rdkafka Threads::Threads)
file(GLOB tail_sources CONFIGURE_DEPENDS tail/*.cc)
target_sources(lagwatch_collectors PRIVATE ${tail_sources})
