/*
 * A summary is a tree of named figures: what `show` prints, and what a result file holds as
 * attributes.
 */
#ifndef BASE_SUMMARY_H
#define BASE_SUMMARY_H

#include "base/arena.h"

typedef enum { SUMMARY_GROUP, SUMMARY_COUNT, SUMMARY_REAL, SUMMARY_TEXT } SummaryKind;

typedef struct PnsimSummary Summary;
struct PnsimSummary {
    const char *name; /* a group's is ours; a figure's may be a user's text, such as a label */
    SummaryKind kind;
    int64_t count;
    double real; /* NAN where the figure is undefined */
    const char *text;
    Summary *first, *last, *next; /* children, in order of addition */
    Arena *arena;
};

/*
 * The builders copy their text. After a failed allocation they return NULL, and they ignore a NULL
 * parent, so check arena_status() once at the end.
 */
Summary *summary_root(Arena *arena);
Summary *summary_create(void); /* a root in an arena of its own, for summary_destroy */
Summary *summary_group(Summary *parent, const char *name); /* the existing one, if any */
void summary_count(Summary *parent, const char *name, int64_t count);
void summary_real(Summary *parent, const char *name, double real);
void summary_text(Summary *parent, const char *name, const char *text);

void summary_destroy(Summary *root);

/* Passes `status` on; after a failure it destroys the summary and leaves NULL. */
static inline Status summary_keep_if(Status status, Summary **root) {
    if (status != PNSIM_OK) {
        summary_destroy(*root);
        *root = NULL;
    }
    return status;
}

/* Follows a dotted path such as "traffic.winner.bits"; NULL where there is none. */
const Summary *summary_find(const Summary *summary, const char *path);

/* Gives a count or a real as a double; NAN for anything else, NULL included. */
double summary_number(const Summary *figure);

#endif
