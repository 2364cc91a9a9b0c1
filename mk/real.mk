# An hour of real frameworks at default settings. See docs/testing.md.

.PHONY: score-real

score-real: lagwatch
	scripts/need.sh java mvn go npm
	scripts/build-real.sh $(LAGWATCH_CACHE)/real
	PYTHONPATH=$(PYTHONPATH):$(CURDIR)/tests LAGWATCH_BINARY=$(abspath $(BUILD))/lagwatch \
		$(PYTHON) -m real.record $(LAGWATCH_CACHE)/real $(BUILD)/real
	$(PYTHON) tests/recordings/score.py $(BUILD)/lagwatch $(BUILD)/real
	PYTHONPATH=$(PYTHONPATH):$(CURDIR)/tests $(PYTHON) -m real.late $(BUILD)/real
