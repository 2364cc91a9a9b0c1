# Compiled here so that they keep compiling and are linted. `make fuzz` links them with libFuzzer.
add_library(fuzz_targets OBJECT config.cc decoder.cc journal.cc journal_mutator.cc state_logs.cc)
target_link_libraries(fuzz_targets PRIVATE ext::msgpack)
target_compile_definitions(fuzz_targets PRIVATE MSGPACK_NO_BOOST)
