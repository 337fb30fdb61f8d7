/* Formats that are not read. Each is named, with a line that converts it. */
#include <string.h>

#include "data/readers/reader.h"

#define MAGIC(text) \
    { text, sizeof(text) - 1 }
#define BY_PANDAS(function) \
    "python3 -c \"import pandas; pandas." function "('", "').to_csv('table.csv', index=False)\""

enum { HEAD_BYTES = 512, ZIP_NAME_AT = 30 };

typedef struct {
    Span magic;         /* ? stands for any byte */
    const char *member; /* of a ZIP archive: the end of its first member's name */
    const char *what;
    const char *before, *after; /* the line, on either side of the file's name */
} Foreign;

static const Foreign formats[] = {
    {MAGIC("PK\3\4"), ".npy", "a NumPy .npz archive; unpack its .npy files",
     "python3 -m zipfile -e '", "' ."},
    {MAGIC("PK\3\4"), ".xml", "an Excel .xlsx workbook; save it as \"CSV UTF-8\", or convert it",
     BY_PANDAS("read_excel")},
    {MAGIC("PK\3\4"), "mimetype", "an OpenDocument file; save it as \"CSV UTF-8\", or convert it",
     BY_PANDAS("read_excel")},
    {MAGIC("PK\3\4"), NULL, "a ZIP archive; unpack it", "python3 -m zipfile -e '", "' ."},
    {MAGIC("\xD0\xCF\x11\xE0"), NULL,
     "an Excel .xls workbook; save it as \"CSV UTF-8\", or convert it", BY_PANDAS("read_excel")},
    {MAGIC("BZh?1AY&SY"), NULL, "compressed with bzip2; unpack it", "bzip2 -dk '", "'"},
    {MAGIC("\xFD"
           "7zXZ"),
     NULL, "compressed with xz; unpack it", "xz -dk '", "'"},
    {MAGIC("\x28\xB5\x2F\xFD"), NULL, "compressed with Zstandard; unpack it", "zstd -d '", "'"},
    {MAGIC("MATLAB 5.0 MAT-file"), NULL, "a MAT v5 file; save it from MATLAB as version 7.3",
     "s = load('", "'); save('table.mat', '-struct', 's', '-v7.3')"},
    {MAGIC("CDF\1"), NULL, "classic netCDF; convert it", "nccopy -k nc4 '", "' table.nc"},
    {MAGIC("CDF\2"), NULL, "64-bit netCDF-3; convert it", "nccopy -k nc4 '", "' table.nc"},
    {MAGIC("PAR1\x15"), NULL, "a Parquet file; convert it", BY_PANDAS("read_parquet")},
    {MAGIC("ARROW1\0"), NULL, "an Arrow or Feather file; convert it", BY_PANDAS("read_feather")},
};

static bool has_magic(Span head, Span magic) {
    for (int64_t i = 0; i < magic.length; i++)
        if (i == head.length || (magic.text[i] != '?' && magic.text[i] != head.text[i]))
            return false;
    return true;
}

/* Workbooks order their members in many ways, so the file's own name counts too. */
static bool has_member(const Input *input, Span head, const char *member) {
    if (strcmp(member, ".xml") == 0 && input_has_extension(input, ".xlsx"))
        return true;
    if (head.length < ZIP_NAME_AT)
        return false;
    char name[UINT8_MAX + 1];
    const int64_t length = min64((unsigned char)head.text[26], head.length - ZIP_NAME_AT);
    snprintf(name, sizeof name, "%.*s", (int)length, head.text + ZIP_NAME_AT);
    return text_ends_with(name, member);
}

static Status refuse(Input *input, const Request *request, bool *recognised) {
    (void)request;
    Span head;
    TRY(input_peek(input, HEAD_BYTES, &head));
    for (const Foreign *format = formats; format < formats + COUNT_OF(formats); format++)
        if (has_magic(head, format->magic) &&
            (!format->member || has_member(input, head, format->member)))
            return INVALID("%s: is %s with: %s%s%s", input->name, format->what, format->before,
                           input->name, format->after);
    *recognised = false;
    return PNSIM_OK;
}

const Reader foreign_reader = {.recognise = refuse};
