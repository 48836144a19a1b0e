"""Runs the real opensm on a fabric that ibsim simulates: for the demo, the benchmark and tests."""
