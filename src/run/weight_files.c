#include "run/weight_files.h"

#include <string.h>

const char *array_file_path(const char *path, const char *array, Arena *arena) {
    const char *dot = strrchr(path, '.');
    const char *extension = dot && !strchr(dot, '/') ? dot : "";
    return arena_format(arena, "%.*s.%s%s", (int)(strlen(path) - strlen(extension)), path,
                        strrchr(array, '/') + 1, extension);
}

const char *layer_file_path(const char *path, int64_t layer, Arena *arena) {
    const char *array = arena_format(arena, "weights/layer%lld", (long long)layer + 1);
    return array ? array_file_path(path, array, arena) : NULL;
}
