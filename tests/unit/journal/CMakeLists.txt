lagwatch_test(journal lagwatch_journal lagwatch_sim)
target_compile_definitions(journal_test PRIVATE MSGPACK_NO_BOOST)
target_sources(journal_test PRIVATE ${PROJECT_SOURCE_DIR}/tests/volume/faulty_volume.cc)
