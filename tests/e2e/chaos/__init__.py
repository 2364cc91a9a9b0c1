"""The parts of test_chaos.py."""
