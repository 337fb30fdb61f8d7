/* Prints a summary for people, for programs and for spreadsheets. */
#ifndef RECORD_PRINT_H
#define RECORD_PRINT_H

#include <stdio.h>

#include "base/summary.h"

/* With `brief`, a whole summary shows only the figures that are declared as IN_BRIEF. */
void print_text(FILE *out, const Summary *summary, bool brief);
void print_json(FILE *out, const Summary *summary);

/* A header of dotted names, and one row. */
void print_csv(FILE *out, const Summary *summary);

/* ---- For other tables ---- */

/* As a value in other JSON, whose lines have that indent. */
void print_json_within(FILE *out, const Summary *summary, int indent);

/* One figure for people: a count with commas, or a real with six digits. */
enum { FIGURE_BYTES = 40 };
const char *print_figure(const Summary *figure, char text[FIGURE_BYTES]);

/* One figure as a cell of CSV, with every digit; nothing for a real that is not finite. */
void print_csv_cell(FILE *out, const Summary *figure);

/* In characters, not bytes. */
int print_width(const char *text);

/* A user's text, which must not drive the terminal. A negative width pads on the right. */
void print_padded(FILE *out, const char *text, int width);

#endif
