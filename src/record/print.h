/* A summary for people, for programs and for spreadsheets. */
#ifndef RECORD_PRINT_H
#define RECORD_PRINT_H

#include <stdio.h>

#include "base/summary.h"

/* `brief` leaves out the details of the machine, the cost and the host. */
void print_text(FILE *out, const Summary *summary, bool brief);
void print_json(FILE *out, const Summary *summary);
void print_json_list(FILE *out, Summary *const *summaries, int64_t count);

/* A header of dotted names, and one row. */
void print_csv(FILE *out, const Summary *summary);

/* ---- For other tables ---- */

/* One figure as a cell of CSV, with every digit; nothing for a real that is not finite. */
void print_csv_cell(FILE *out, const Summary *figure);

/* In characters, not bytes. */
int print_width(const char *text);

/* A user's text, which must not drive the terminal. A negative width pads on the right. */
void print_padded(FILE *out, const char *text, int width);

#endif
