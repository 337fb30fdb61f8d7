/* Whether one variant's lead over another may be luck of the seeds, by docs/reports.md's rules. */
#ifndef STUDY_LEAD_H
#define STUDY_LEAD_H

#include "study/study.h"
#include "table/order.h"

/* The first that applies is taken. */
typedef enum { LEAD_APART, LEAD_STEADY, LEAD_NOISE, LEAD_SAME_TRAINING, LEAD_UNTESTED } LeadKind;
extern const char *const lead_words[];

typedef struct {
    LeadKind kind;
    int64_t seeds_won; /* or -1 if the runs lack the figure */
    MedianInterval leader, rival;
} Lead;

/* What each seed says of one goal. */
typedef struct {
    const Study *study;
    int64_t seeds;
    Goal goal; /* of the runs; it has no column if only variants have it, as with `converged` */
    const Column *checksums, *survivors;
    MedianInterval *intervals;
    Frame *runs, *view;
    Arena arena;
} Evidence;

/* Without a study, each row of the table is a variant with one run. Whatever happens, close it. */
Status evidence_open(Evidence *evidence, Study *study, const Frame *table, Goal goal);
void evidence_close(Evidence *evidence);

Lead lead_over(const Evidence *evidence, int64_t leader, int64_t rival);

#endif
