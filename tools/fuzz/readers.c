/*
 * A libFuzzer target: reads the bytes as training data and again as held-out data, and encodes
 * both. The file's name, which picks among the text readers, comes from FUZZ_NAME.
 */
#include <stdlib.h>
#include <zlib.h>

#include "data/encode.h"
#include "data/lookalikes.h"
#include "data/readers/reader.h"
#include "data/scaling.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

typedef struct {
    Want want;
    Encoding encoding;
    DataConfig keys;
} Setting;

static const char *second_column[] = {"2"};

static const Setting settings[] = {
    {WANT_ANY_LABELS, .encoding = {.format.fraction = 16, .keeps_unrounded = true}},
    {WANT_ANY_LABELS, {.format.is_float = true}, {.missing = MISSING_DROP, .scale = SCALE_NONE}},
    {WANT_ANY_LABELS,
     {.format.whole = 8},
     {.header = HEADER_PRESENT, .ignore = {second_column, 1}}},
    {WANT_TARGETS,
     {.format.fraction = 8, .target_format.fraction = 8, .needs_targets = true},
     {.missing = MISSING_MEAN}},
    {WANT_TARGETS,
     {.format.fraction = 8, .target_format.fraction = 8, .needs_targets = true},
     {.targets = {second_column, 1}}},
    {WANT_LABELS,
     {.format.fraction = 8, INPUTS_NORMALIZED},
     {.label = "1", .header = HEADER_ABSENT}},
    {WANT_LABELS, {.treatment = INPUTS_BIPOLAR}, {.separator = SEPARATOR_SPACES}},
    {WANT_INPUTS, {.format.fraction = 8}, {.missing = MISSING_DROP, .decimal = DECIMAL_COMMA}},
    {WANT_ONLY_LABELS, .keys.decimal = DECIMAL_COMMA},
};

static void check_texts(const char **texts, int64_t count) {
    for (int64_t i = 0; texts && i < count; i++)
        if (!span_is_utf8(span_of(texts[i])))
            abort();
}

static Status load(const Encoding *encoding, Span file, RawTable *train, RawTable *test) {
    Schema schema;
    Rows rows;
    TRY(raw_table_read_memory(train, file.text, file.length));
    if (train->request.want == WANT_ONLY_LABELS)
        return PNSIM_OK;
    TRY(scaling_fit(train, encoding, &train->arena, &schema));
    check_texts(schema.classes.items, schema.classes.count);
    check_texts(schema.inputs.names, schema.inputs.count);
    TRY(notice_lookalikes(train->request.name, schema.classes, "labels", "classes"));
    TRY(encode_table(train, &schema, encoding, &train->arena, &rows));

    test->request = train->request;
    test->request.trained = &schema;
    test->request.training = train;
    TRY(raw_table_read_memory(test, file.text, file.length));
    return encode_table(test, &schema, encoding, &test->arena, &rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *name = getenv("FUZZ_NAME");
    const Setting *setting = &settings[crc32(0, bytes, (unsigned)size) % COUNT_OF(settings)];
    RawTable train = {.request = {name ? name : "fuzz", &setting->keys, .want = setting->want}};
    RawTable test = {0};
    /* So small a file can only be read or refused. */
    if (load(&setting->encoding, (Span){(const char *)bytes, (int64_t)size}, &train, &test) ==
        PNSIM_FAILED)
        abort();
    arena_free(&train.arena);
    arena_free(&test.arena);
    return 0;
}
