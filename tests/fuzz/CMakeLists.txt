# Compiled here so that they keep compiling and are linted. `make fuzz` links them with libFuzzer.
add_library(fuzz_targets OBJECT decoder.cc journal.cc)
