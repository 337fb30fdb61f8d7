/* A tallied study as a table for people. */
#ifndef STUDY_PRINT_TABLE_H
#define STUDY_PRINT_TABLE_H

#include "study/study.h"

void study_print_table(FILE *out, const Study *study);

#endif
