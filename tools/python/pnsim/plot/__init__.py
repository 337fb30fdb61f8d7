"""Draws the figures of `pnsim plot` from numbers that the command has worked out."""
