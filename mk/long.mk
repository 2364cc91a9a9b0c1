# The long runs. See docs/testing.md.

FUZZ_SECONDS ?= 600
# A run takes 10,000 seeds in a row, and shares none with an earlier one.
SIM_SEED ?= $(shell date +%s)0000

.PHONY: score score-sim chaos bench bench-limits bench-look-back bench-micro fuzz sanitize sanitize-address \
	sanitize-thread test-versions test-peer

score: lagwatch test-tools
	$(PYTHON) -m scenarios.suite

# tests/unit/sim/score/main.cc lists the other SIM_ variables.
score-sim: $(BUILD)/build.ninja
	$(NINJA) -C $(BUILD) score_sim
	failed=0; for kind in "" streams share; do \
		SIM_KIND=$$kind SIM_SEED=$(SIM_SEED) $(BUILD)/score_sim || failed=1; \
	done; exit $$failed

chaos: lagwatch test-tools
	CHAOS_MINUTES=20 $(PYTEST) -s tests/e2e/test_chaos.py

bench: lagwatch test-tools
	$(PYTHON) -u tests/bench/compare.py $(BENCH_ARGS)

bench-limits: lagwatch test-tools
	$(PYTHON) -u tests/bench/limits.py $(BENCH_ARGS)

bench-look-back: lagwatch test-tools
	$(PYTHON) -u tests/bench/look_back.py

bench-micro: $(BUILD)/build.ninja
	$(NINJA) -C $(BUILD) micro_bench
	$(BUILD)/micro_bench

test-versions: lagwatch test-tools
	for version in 3.9.1 4.4.0; do \
		KAFKA_VERSION=$$version $(PYTEST) tests/e2e/test_collectors.py -k 'not brokers_log' || exit; \
	done
	KAFKA_VERSION=4.4.0 $(PYTEST) tests/e2e/test_kinds.py

# Needs kafka_exporter on PATH.
test-peer: lagwatch test-tools
	$(PYTEST) tests/e2e/slow_kafka_exporter.py

fuzz: fuzz-config fuzz-decoder fuzz-state_logs fuzz-journal

FUZZ_config := $(wildcard daemon/config/*.cc daemon/yaml/*.cc daemon/log/*.cc model/*.cc) \
	$(patsubst %,daemon/http/%.cc,url web_config web_tls tls) daemon/login/certificates.cc \
	-lyaml-cpp -lre2 -labsl_strings -lboost_url -lssl -lcrypto -lcrypt
# The sanitizer's own memory counts towards the first.
fuzz-config: FUZZ_FLAGS := -rss_limit_mb=768 -malloc_limit_mb=64 -timeout=10
FUZZ_decoder := model/name.cc $(patsubst %,collectors/tail/%.cc,decoder fields state_decoder)
FUZZ_state_logs := $(FUZZ_decoder) $(patsubst %,collectors/%.cc,tail/group_log tail/state_record \
	share/decoder share/share_partition)
# The rules are slow to build with sanitizers, so each file is an object of its own.
FUZZ_OBJECTS := $(patsubst %.cc,$(BUILD)/fuzz/%.o, \
	$(wildcard model/*.cc rules/*.cc rules/*/*.cc journal/*.cc) tests/fuzz/journal_mutator.cc)
FUZZ_journal := $(FUZZ_OBJECTS) -lzstd -lz-ng
-include $(FUZZ_OBJECTS:.o=.d)

$(BUILD)/fuzz/%.o: %.cc | $(ENV)
	@mkdir -p $(@D)
	ccache clang-22 --driver-mode=g++ -std=c++20 -O1 -fsanitize=fuzzer-no-link,address,undefined \
		-fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -DMSGPACK_NO_BOOST -I. -isystem $(ENV_DIR)/include \
		-MMD -MP -c $< -o $@

# Naming the objects here adds them to the rule below.
fuzz-journal: $(FUZZ_OBJECTS)

fuzz-%: $(ENV)
	$(PYTHON) tests/fuzz/seed.py $* $(BUILD)/corpus-$*
	clang-22 --driver-mode=g++ -std=c++20 -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-DMSGPACK_NO_BOOST -I. -isystem $(ENV_DIR)/include -L$(ENV_DIR)/lib -Wl,-rpath,$(ENV_DIR)/lib \
		tests/fuzz/$*.cc $(FUZZ_$*) -o $(BUILD)/fuzz-$*
	$(BUILD)/fuzz-$* -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$(BUILD)/ $(FUZZ_FLAGS) $(BUILD)/corpus-$*

sanitize: sanitize-address sanitize-thread

SANITIZED = -DLAGWATCH_WERROR=OFF -DCMAKE_BUILD_TYPE=Sanitized
SANITIZED_E2E = $(PYTEST) -n 3 --dist loadfile

sanitize-address: export LAGWATCH_BINARY = $(CURDIR)/build-address/lagwatch
sanitize-address: test-tools
	$(CONFIGURE) -B build-address $(SANITIZED) \
		-DCMAKE_CXX_FLAGS='-Og -fsanitize=address,undefined -fno-sanitize-recover=all'
	$(NINJA) -C build-address
	ctest --test-dir build-address --output-on-failure --parallel $(JOBS)
	$(PYTEST) tests/e2e/test_scenarios.py
	$(SANITIZED_E2E) --ignore tests/e2e/test_scenarios.py --ignore tests/e2e/test_deploy.py

sanitize-thread: export LAGWATCH_BINARY = $(CURDIR)/build-thread/lagwatch
sanitize-thread: export TSAN_OPTIONS = halt_on_error=1 suppressions=$(CURDIR)/tests/races.supp
sanitize-thread: test-tools
	$(CONFIGURE) -B build-thread $(SANITIZED) -DCMAKE_CXX_FLAGS='-O0 -fsanitize=thread'
	$(NINJA) -C build-thread lagwatch
	$(SANITIZED_E2E) $(patsubst %,tests/e2e/test_%.py,threads daemon outputs state_folder outages kinds)
