/* Finds what a figure means from its name, so that a stored figure means what a new one does. */
#ifndef RECORD_FIGURES_H
#define RECORD_FIGURES_H

#include "base/figure.h"

/* It stands for a key, and for a figure that nothing declares: a plain number, best when low. */
extern const Figure plain_figure;

const Figure *figure_named(const char *path);

/* Gives a figure's place among all declarations, which is its place in a study's table. */
int figure_place(const Figure *figure);

#endif
