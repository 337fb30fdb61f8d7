/* This recognises formats that are not read. Each is named, with a line that converts it. */
#include <string.h>

#include "data/readers/reader.h"

#define MAGIC(text) \
    { text, sizeof(text) - 1 }
#define BY_PYTHON(modules, table) \
    "python3 -c \"import sys, " modules "; " table ".to_csv('table.csv', index=False)\" "
#define BY_PANDAS(function) BY_PYTHON("pandas", "pandas." function "(sys.argv[1])")
#define BY_JSON(options) \
    BY_PYTHON("pandas", "pandas.read_json(sys.argv[1], encoding='utf-8-sig'" options ")")
#define BY_R(table) "Rscript -e \"write.csv(" table ", 'table.csv', row.names=FALSE)\" "

enum { HEAD_BYTES = 512, ZIP_NAME_AT = 30 };

typedef struct {
    Span magic; /* ? stands for any byte */
    const char *what;
    const char *before, *after; /* the line, on either side of the file's name */
    const char *member;         /* of a ZIP archive: the end of its first member's name */
    const char *quote;          /* how the line spells one, if not as a shell does */
} Foreign;

static const Foreign formats[] = {
    {MAGIC("PK\3\4"), "a NumPy .npz archive; unpack its .npy files", "python3 -m zipfile -e ",
     .after = " .", .member = ".npy"},
    {MAGIC("PK\3\4"), "an Excel .xlsx workbook; save it as \"CSV UTF-8\", or convert it",
     BY_PANDAS("read_excel"), .member = ".xml"},
    {MAGIC("PK\3\4"), "an OpenDocument file; save it as \"CSV UTF-8\", or convert it",
     BY_PANDAS("read_excel"), .member = "mimetype"},
    {MAGIC("PK\3\4"), "a ZIP archive; unpack it", "python3 -m zipfile -e ", .after = " ."},
    {MAGIC("\xD0\xCF\x11\xE0"), "an Excel .xls workbook; save it as \"CSV UTF-8\", or convert it",
     .before = BY_PANDAS("read_excel")},
    {MAGIC("BZh?1AY&SY"), "compressed with bzip2; unpack it", .before = "bzip2 -dk "},
    {MAGIC("\3757zXZ"), "compressed with xz; unpack it", .before = "xz -dk "},
    {MAGIC("\x28\xB5\x2F\xFD"), "compressed with Zstandard; unpack it", .before = "zstd -d "},
    {MAGIC("MATLAB 5.0 MAT-file"), "a MAT v5 file; save it from MATLAB as version 7.3", "s = load(",
     "); save('table.mat', '-struct', 's', '-v7.3')", .quote = "''"},
    {MAGIC("CDF\1"), "classic netCDF; convert it", "nccopy -k nc4 ", .after = " table.nc"},
    {MAGIC("CDF\2"), "64-bit netCDF-3; convert it", "nccopy -k nc4 ", .after = " table.nc"},
    {MAGIC("CDF\5"), "netCDF in the format CDF-5; convert it", "nccopy -k nc4 ",
     .after = " table.nc"},
    {MAGIC("PAR1\x15"), "a Parquet file; convert it", .before = BY_PANDAS("read_parquet")},
    {MAGIC("ARROW1\0"), "an Arrow or Feather file; convert it",
     .before = BY_PANDAS("read_feather")},
    {MAGIC("FCS?.?    "), "an FCS file from a flow cytometer; convert it",
     .before = BY_PYTHON("fcsparser", "fcsparser.parse(sys.argv[1])[1]")},
    {MAGIC("X\n\0\0\0"), "an RDS file from R; convert it",
     .before = BY_R("readRDS(commandArgs(TRUE))")},
    {MAGIC("RDX?\nX\n"), "an RData file from R; convert its first object",
     .before = BY_R("get(load(commandArgs(TRUE))[1])")},
};

/* These have no fixed first bytes. */
static const Foreign json = {.what = "JSON; convert it", .before = BY_JSON("")};
static const Foreign json_lines = {.what = "JSON lines; convert it",
                                   .before = BY_JSON(", lines=True")};
static const Foreign pickle = {
    .what = "a Python pickle, which can run code; if you trust it, convert it",
    .before = BY_PYTHON("pandas", "pandas.DataFrame(pandas.read_pickle(sys.argv[1]))")};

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

static Span skip_space(Span text) {
    while (text.length > 0 && (is_blank(*text.text) || *text.text == '\r' || *text.text == '\n'))
        text = (Span){text.text + 1, text.length - 1};
    return text;
}

/* A header may start with "[mm]", so one bracket is not enough. */
static bool is_json(const Input *input, Span head) {
    const int mark = has_magic(head, span_of("\xEF\xBB\xBF")) ? 3 : 0;
    const Span first = skip_space((Span){head.text + mark, head.length - mark});
    if (first.length == 0 || (*first.text != '{' && *first.text != '['))
        return false;
    const Span second = skip_space((Span){first.text + 1, first.length - 1});
    return input_has_extension(input, ".json") || input_has_extension(input, ".jsonl") ||
           (second.length > 0 && *second.text &&
            strchr(*first.text == '{' ? "\"" : "{[\"", *second.text));
}

/* In JSON lines, the first line is a whole value, and another follows. */
static bool is_json_lines(Input *input) {
    Span line;
    if (input_has_extension(input, ".jsonl"))
        return true;
    if (input_line(input, &line) != PNSIM_OK || !line.text) /* too long for anything but JSON */
        return false;
    line = span_trim(line);
    return line.text[line.length - 1] == (*line.text == '{' ? '}' : ']') &&
           input_line(input, &line) == PNSIM_OK && line.text && strchr("{[", *span_trim(line).text);
}

/* The name goes between single quotes, in a shell's line or in MATLAB's. */
static Status refuse_as(const Input *input, const Foreign *format) {
    char name[MESSAGE_BYTES / 2], *at = name;
    const char *quote = format->quote ? format->quote : "'\\''";
    if (*input->name == '-')
        at = stpcpy(at, "./");
    for (const char *letter = input->name; *letter && at + strlen(quote) < name + sizeof name;
         letter++)
        at = stpcpy(at, *letter == '\'' ? quote : (char[]){*letter, '\0'});
    *at = '\0';
    return INVALID("%s: is %s with: %s'%s'%s", input->name, format->what, format->before, name,
                   format->after ? format->after : "");
}

static Status refuse(Input *input, const Request *request, bool *recognised) {
    (void)request;
    Span head;
    TRY(input_peek(input, HEAD_BYTES, &head));
    for (const Foreign *format = formats; format < formats + COUNT_OF(formats); format++)
        if (has_magic(head, format->magic) &&
            (!format->member || has_member(input, head, format->member)))
            return refuse_as(input, format);
    if (input_has_extension(input, ".pkl") || input_has_extension(input, ".pickle") ||
        (head.length > 1 && *head.text == '\x80' && head.text[1] >= 2 && head.text[1] <= 5))
        return refuse_as(input, &pickle);
    if (is_json(input, head))
        return refuse_as(input, is_json_lines(input) ? &json_lines : &json);
    *recognised = false;
    return PNSIM_OK;
}

const Reader foreign_reader = {.recognise = refuse};
