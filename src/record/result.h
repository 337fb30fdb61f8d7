/* This is what makes an HDF5 file a pnsim result. docs/results.md gives the layout. */
#ifndef RECORD_RESULT_H
#define RECORD_RESULT_H

#include "base/rows.h"
#include "base/summary.h"
#include "base/tensor.h"
#include "record/file.h"
#include "transport/transport.h"

typedef enum { RESULT_RUN, RESULT_STUDY, RESULT_ANY } ResultKind;

/* Whatever its status, call result_finish, which closes it as file_close does. */
Status result_create(File *file, const char *path, ResultKind kind, const char *config_yaml);
Status result_finish(File *file, Status status);

/* Whatever its status, call file_close. Refuses foreign and newer files. */
Status result_open(File *file, const char *path, ResultKind kind);

/* Reads the file's config, migrated to today's keys. */
Status result_read_config(File *file, Arena *arena, const char **yaml);

/* Reads every figure of the file; and apart from them its config, unless `config_yaml` is NULL. */
Status result_read_summary(File *file, Summary *summary, const char **config_yaml);

/* Checks all headers and variable-length text, for a less careful reader that comes next. */
Status result_check(File *file);

/* These store the scaling and names. Sizes come with the summary's `data` group. */
void result_write_schema(File *file, const Schema *schema);
Status result_read_schema(File *file, const Summary *summary, Arena *arena, Schema *schema);

/* This is collective, with the same status on every rank; only rank 0 uses `file`. */
Status result_write_tensors(Transport *transport, File *file, const TensorList *tensors);
/* Reads the tensors whose path begins with `prefix`, derived ones apart. */
Status result_read_tensors(Transport *transport, File *file, const TensorList *tensors,
                           const char *prefix);

#endif
