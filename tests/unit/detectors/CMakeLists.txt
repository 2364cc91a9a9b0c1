lagwatch_test(detectors lagwatch_sim)
