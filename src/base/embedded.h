/* tools/embed builds these files into the library: characters, machine presets and the Verilog. */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include <string.h>

typedef struct {
    const char *name;   /* without its folder, as in "cnaps.yaml" */
    const char *folder; /* in the source tree */
    const unsigned char *bytes;
    size_t size;
} Embedded;

/* Ends with a NULL name. */
extern const Embedded embedded_files[];

/* Gives NULL where there is no such file. */
static inline const Embedded *embedded_find(const char *name) {
    for (const Embedded *file = embedded_files; file->name; file++)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}

#endif
