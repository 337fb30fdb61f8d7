/* Finds the files that come with the program: example configs and the drawing code. */
#ifndef CLI_RESOURCES_H
#define CLI_RESOURCES_H

#include <limits.h>
#include <stdbool.h>

/* Finds share/pnsim/FOLDER/NAME`ending`: under an installed pnsim's prefix, or beside a built one.
 */
bool resource_find(const char *folder, const char *name, const char *ending, char path[PATH_MAX]);

/* The operand itself, unless it is no file and names an example, as "lwta-band" does. */
const char *resource_config(const char *operand, char path[PATH_MAX]);

#endif
