#ifndef CONFIG_SECTIONS_DATA_H
#define CONFIG_SECTIONS_DATA_H

#include "base/rows.h"
#include "config/key.h"

typedef enum { ORDER_SHUFFLE, ORDER_SEQUENTIAL } Order;
typedef enum { MISSING_REFUSE, MISSING_DROP, MISSING_MEAN } Missing;
typedef enum { TEXT_AUTO, TEXT_TABLE, TEXT_SOMPAK, TEXT_FANN } TextFormat;
typedef enum { HEADER_AUTO, HEADER_PRESENT, HEADER_ABSENT } HeaderChoice;
typedef enum { DECIMAL_AUTO, DECIMAL_POINT, DECIMAL_COMMA } DecimalChoice;
typedef enum {
    SEPARATOR_AUTO,
    SEPARATOR_TAB,
    SEPARATOR_SEMICOLON,
    SEPARATOR_COMMA,
    SEPARATOR_BAR,
    SEPARATOR_SPACES,
} SeparatorChoice;

typedef struct {
    const char *source, *validation, *test;
    const char *label_file, *validation_label_file, *test_label_file;
    int64_t rows, dims, validation_seed;
    const char *label;
    TextList targets, ignore, text;
    bool ignore_text;
    Scale scale;
    Order order;
    Missing missing;
    TextFormat format;
    HeaderChoice header;
    SeparatorChoice separator;
    DecimalChoice decimal;
} DataConfig;

#endif
