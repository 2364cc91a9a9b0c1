lagwatch_library(journal lagwatch_model ext::msgpack ext::boost ext::zstd ext::zlib Threads::Threads)
target_compile_definitions(lagwatch_journal PRIVATE MSGPACK_NO_BOOST)
