lagwatch_test(rules lagwatch_sim)
