lagwatch_test(rules lagwatch_score)
