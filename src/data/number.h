/*
 * This turns decimal text into the nearest double, in any locale, several times faster than strtod.
 */
#ifndef DATA_NUMBER_H
#define DATA_NUMBER_H

#include <endian.h>
#include <string.h>

#include "data/input.h"

enum { NO_MARK = -1000 }; /* a decimal mark that no byte equals */

/* Does the rest of number_scan, for an exponent or many digits. `end` is where the digits end. */
const char *number_scan_rest(const char *text, const char *end, uint64_t digits, int64_t count,
                             int64_t places, double *value);

extern const int64_t powers_of_ten[]; /* up to 10^15 */

/* Appends a run of digits to `*digits`, which may wrap, and returns the run's end. */
static inline const char *digits_scan(const char *at, uint64_t *digits) {
    for (unsigned digit; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
        *digits = *digits * 10 + digit;
    return at;
}

/*
 * Gives the number whose digits are a word's bytes, lowest first, joined in twos, fours and eight.
 */
static inline uint64_t digits_join(uint64_t word) {
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    return (uint32_t)(word * 10000 + (word >> 32));
}

/* Does digits_scan by words of eight bytes. It has no branch on a number's length to mispredict. */
static inline const char *digits_scan_padded(const char *at, uint64_t *digits) {
    const uint64_t each_byte = UINT64_C(0x0101010101010101);
    for (uint64_t word;; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word = le64toh(word) ^ '0' * each_byte;
        const uint64_t others = ((word + (0x80 - 10) * each_byte) | word) & 0x80 * each_byte;
        if (others) {
            const int count = __builtin_ctzll(others) / 8;
            *digits = *digits * powers_of_ten[count] + digits_join(word << 8 << (56 - 8 * count));
            return at + count;
        }
        *digits = *digits * powers_of_ten[8] + digits_join(word);
    }
}

/*
 * Returns the end of the number that `text` starts with, or NULL. Overflow gives infinity. Text is
 * `padded` where it lies in a line of an Input.
 */
__attribute__((always_inline)) static inline const char *
number_scan(const char *text, bool padded, int decimal_mark, double *value) {
    const bool negative = *text == '-';
    const char *first = text + (negative | (*text == '+'));
    uint64_t digits = 0;
    const char *end = padded ? digits_scan_padded(first, &digits) : digits_scan(first, &digits);
    int64_t count = end - first, places = 0;
    if (*end == decimal_mark) {
        const char *fraction = end + 1;
        end = padded ? digits_scan_padded(fraction, &digits) : digits_scan(fraction, &digits);
        places = end - fraction;
        count += places;
    }
    if (count == 0)
        return NULL;
    if (count > 15 || *end == 'e' || *end == 'E')
        return number_scan_rest(text, end, digits, count, places, value);
    /* Both operands are exact, so the quotient is rounded once. */
    const double whole = (double)((int64_t)digits * (1 - 2 * negative));
    *value = places ? whole / (double)powers_of_ten[places] : whole;
    return end;
}

/* Tells whether the whole span is a number. */
bool span_to_number(Span span, int decimal_mark, double *value);

/* Gives a count written in plain digits, or -1. */
int64_t span_to_count(Span span);

/* Tells whether a cell is empty, or one of the usual words for a number that is not there. */
bool span_is_missing(Span span);

#endif
