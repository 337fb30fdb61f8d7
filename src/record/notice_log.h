/* This keeps the notices that are given, so that a file or a report can repeat them. */
#ifndef RECORD_NOTICE_LOG_H
#define RECORD_NOTICE_LOG_H

#include "data/dictionary.h"
#include "record/table.h"

/*
 * A result keeps the notices given before training, and those about the trained network, here. They
 * are in /host because they quote paths as the user typed them.
 */
#define START_NOTICES_PATH "host/notices/start"
#define END_NOTICES_PATH "host/notices/end"

typedef struct {
    Dictionary kept; /* each different text once */
    Arena *arena;
    NoticeHandler callers;
} NoticeLog;

/* The caller's handler still gets each notice. The log must not move until it ends. */
void notice_log_begin(NoticeLog *log, Arena *arena);

/* Returns `status`, or else any lack of memory. */
Status notice_log_end(NoticeLog *log, Status status);

/* A file has no dataset for an empty list. */
void notices_save(File *file, const char *path, TextList notices);
void notices_load(File *file, const char *path, Arena *arena, TextList *notices);

#endif
