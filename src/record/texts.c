#include "record/texts.h"

#include <string.h>

#include "base/integer.h"

hid_t texts_cell_type(File *file, TextList texts) {
    int64_t longest = 0;
    for (int64_t i = 0; i < texts.count; i++)
        longest = max64(longest, (int64_t)strlen(texts.items[i]));
    const hid_t type = file_check(file, H5Tcopy(H5T_C_S1), "text");
    H5Tset_size(type, (size_t)longest + 1);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

void texts_take(File *file, hid_t type, void *cells, Arena *arena, TextList texts) {
    if (file->status != PNSIM_OK)
        return;
    const bool is_variable = H5Tis_variable_str(type) > 0;
    const size_t bytes = H5Tget_size(type);
    for (int64_t i = 0; i < texts.count; i++) {
        char *text = is_variable ? ((char **)cells)[i] : (char *)cells + (size_t)i * bytes;
        texts.items[i] = text && *text ? arena_format(arena, "%s", text) : "";
        if (is_variable)
            H5free_memory(text);
    }
    file->status = arena_status(arena);
}
