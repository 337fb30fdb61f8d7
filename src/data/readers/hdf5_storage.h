/* This finds what an HDF5 dataset needs from outside its file: other files, and filters. */
#ifndef DATA_READERS_HDF5_STORAGE_H
#define DATA_READERS_HDF5_STORAGE_H

#include "data/readers/hdf5_conventions.h"

typedef struct {
    char absent_filter[96]; /* empty if there is none; a chunk may still do without it */
} Storage;

/* Opens it for reading, and with no lock, which cluster file systems often refuse. */
hid_t storage_open_file(const char *path);
hid_t storage_open_dataset(hid_t file, const char *path);

/* Refuses a virtual dataset with cells that have no source, for which HDF5 would give a filler. */
Status storage_check(hid_t dataset, const char *name, const ValueConventions *packing,
                     Storage *storage);

typedef Status (*FileHandler)(void *context, const char *path);

/*
 * Names, perhaps more than once, each file that a dataset needs: those behind its links, its
 * sources and its raw files. An empty `path` means every dataset. Other formats name no file.
 */
Status storage_list_files(const char *file, const char *path, FileHandler take, void *context);

#endif
