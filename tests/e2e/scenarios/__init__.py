"""Healthy look-alikes and real faults, side by side on one broker."""
