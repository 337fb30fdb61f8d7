#include "data/readers/sample.h"

#include <string.h>

#include "base/integer.h"
#include "data/number.h"

/* A sample ends after this many like rows of numbers; where lines are long, after fewer. */
enum { ENOUGH_ROWS = 16, FEW_ROWS = 3, ENOUGH_BYTES = 1 << 20 };

/* In the order of SeparatorChoice, which is also the order of preference. */
static const char separators[] = "\t;,| ";

CellKind cell_kind(Span cell) {
    double value;
    if (cell.length == 0)
        return CELL_EMPTY;
    if (span_to_number(cell, '.', &value) || span_to_number(cell, ',', &value))
        return CELL_NUMBER;
    if (span_is_missing(cell))
        return CELL_MISSING;
    bool has_digit = false;
    for (int64_t i = 0; i < cell.length; i++) {
        const unsigned char byte = (unsigned char)cell.text[i];
        /* UTF-8 keeps no-break spaces, minus signs and currencies behind C2 and E2. */
        if ((unsigned)(byte | 0x20) - 'a' < 26 || (byte > 0xC2 && byte != 0xE2))
            return CELL_TEXT;
        has_digit |= byte >= '0' && byte <= '9';
    }
    return has_digit ? CELL_FIGURE : CELL_TEXT;
}

static Status keep(Sample *sample, const Splitter *splitter) {
    Sampled *row = &sample->rows[sample->count++];
    *row = (Sampled){.record = splitter->record};
    char *text;
    TRY(ARENA_NEW(&sample->arena, text, splitter->bytes));
    TRY(ARENA_NEW(&sample->arena, row->record.cells, row->record.count));
    TRY(ARENA_NEW(&sample->arena, row->kinds, row->record.count));
    memcpy(text, splitter->text, (size_t)splitter->bytes);
    for (int64_t i = 0; i < row->record.count; i++) {
        const Span cell = splitter->record.cells[i];
        row->record.cells[i] = (Span){text + (cell.text - splitter->text), cell.length};
        row->kinds[i] = (unsigned char)cell_kind(cell);
        /* Between spaces, the "1," of "1, 2" must not pass for a number with a decimal comma. */
        row->numbers += row->kinds[i] == CELL_NUMBER && cell.text[cell.length - 1] != ',';
    }
    return PNSIM_OK;
}

static Status fill(Sample *sample, Splitter *splitter) {
    Input *input = splitter->input;
    for (int alike = 0; alike < ENOUGH_ROWS && sample->count < SAMPLE_MOST &&
                        (input->at < ENOUGH_BYTES || sample->count < FEW_ROWS);) {
        Span line;
        TRY(input_line(input, &line));
        if (!line.text)
            break;
        TRY(splitter_split(splitter, line));
        if (splitter->record.used == 0)
            continue;
        TRY(keep(sample, splitter));
        const Sampled *row = &sample->rows[sample->count - 1];
        const bool continues = alike > 0 && row->record.count == row[-1].record.count;
        alike = row->numbers == 0 ? 0 : continues ? alike + 1 : 1;
    }
    return PNSIM_OK;
}

static Status take_with(Input *input, char separator, Sample *sample) {
    Splitter splitter = {.input = input, .separator = separator};
    arena_free(&sample->arena);
    sample->separator = separator;
    sample->count = 0;
    const Status status = fill(sample, &splitter);
    arena_free(&splitter.arena);
    input_rewind(input);
    return status;
}

/* Numbers per row, over the later half, which is past any title. More than one cell breaks a tie.
 */
static double score(const Sample *sample) {
    const int first = sample->count / 2;
    double total = 0;
    for (int i = first; i < sample->count; i++)
        total += (double)sample->rows[i].numbers + (sample->rows[i].record.count > 1 ? 0.5 : 0);
    return sample->count ? total / (sample->count - first) : 0;
}

static Status find_separator(Input *input, Sample *sample) {
    char best = ',';
    double best_score = -1;
    Span line;
    for (int i = 0; i < ENOUGH_ROWS && input->at < ENOUGH_BYTES; i++)
        TRY(input_line(input, &line)); /* so that the buffer shows which are worth a try */
    input_rewind(input);
    for (const char *separator = separators; *separator; separator++) {
        if (!memchr(input->buffer, *separator, (size_t)input->end))
            continue;
        /* A wrong separator can leave a quote open; the rows before that still count. */
        const Status status = take_with(input, *separator, sample);
        if (status == PNSIM_FAILED)
            return status;
        if (score(sample) > best_score) {
            best = *separator;
            best_score = score(sample);
        }
        if (status != PNSIM_OK)
            sample->separator = 0;
    }
    /* In a table of one column, a name or a label may hold spaces. */
    if (best == ' ' && best_score <= 1)
        best = ',';
    return sample->separator == best ? PNSIM_OK : take_with(input, best, sample);
}

Status sample_take(Input *input, SeparatorChoice choice, Sample *sample) {
    return choice == SEPARATOR_AUTO ? find_separator(input, sample)
                                    : take_with(input, separators[choice - 1], sample);
}
