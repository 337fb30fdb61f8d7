/*
 * Each file format has a reader. Each is one Reader, which hands its columns and rows to a
 * RawTable.
 */
#ifndef DATA_READERS_READER_H
#define DATA_READERS_READER_H

#include "data/raw_table.h"

typedef struct {
    /* Looks at the first bytes or lines; the input is rewound afterwards. */
    Status (*recognise)(Input *input, const Request *request, bool *recognised);
    Status (*read)(Input *input, RawTable *table);
} Reader;

extern const Reader foreign_reader, hdf5_reader, npy_reader, idx_reader, arff_reader, esom_reader,
    sompak_reader, fann_reader, delimited_reader;

/* Gives the file of a source's name, which may go on past it, as in "digits.h5:/train/images". */
const char *source_file(const char *name, Arena *arena);

/* Reads and finishes the table from what its request names: a file in any format, or memory. */
Status raw_table_read_file(RawTable *table);
Status raw_table_read_memory(RawTable *table, const void *bytes, int64_t size);

/* Gives the map on the first line of a SOM_PAK codebook; zeros for any other file. */
Grid codebook_grid(const char *path);

/* ---- These are for readers. ---- */

/*
 * data.format, data.header and data.separator describe the training file. Another file may be saved
 * differently, so there they only settle what the file itself leaves in doubt.
 */
static inline bool request_is_training(const Request *request) {
    return !request->trained && request->want != WANT_ONLY_LABELS;
}

#endif
