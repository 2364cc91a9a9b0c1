lagwatch_test(sim lagwatch_score)
