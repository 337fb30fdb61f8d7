/* Tables are datasets, written and read a run of rows at a time. Failures stick to the file. */
#ifndef RECORD_TABLE_H
#define RECORD_TABLE_H

#include "base/tensor.h"
#include "base/text.h"
#include "record/file.h"

typedef struct {
    File *file;
    const char *path;
    hid_t id, memory_type;
    int64_t rows, columns; /* no columns: a vector */
} Table;

/* Creates a dataset with the tensor's shape, type and unit. */
Table table_create(File *file, const char *path, const Tensor *like);

/* Opens an existing dataset, to be read as the tensor's elements. It keeps its own shape. */
Table table_open(File *file, const char *path, const Tensor *like);

/* Refuses a dataset that has lost a chunk. Opening a table does this. */
void table_check_chunks(File *file, hid_t dataset, const char *path);

void table_close(const Table *table);

/* These suit chunks_gather and chunks_scatter, with a Table as the context. */
Status table_write(void *table, Range rows, void *values);
Status table_read(void *table, Range rows, void *values);

/* These store a tensor that is whole in this process's `memory`. */
void table_save(File *file, const Tensor *tensor);

/* Reads the dataset at tensor->path into new memory, and sets the tensor's shape. */
void table_load(File *file, Arena *arena, Tensor *tensor);

void table_save_texts(File *file, const char *path, TextList texts);
void table_load_texts(File *file, const char *path, Arena *arena, TextList *texts);

#endif
