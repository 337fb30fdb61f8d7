#include "base/decimal.h"

#include <math.h>
#include <string.h>

#include "base/integer.h"

enum { DIGITS = 18 };

static const int64_t powers_of_five[] = {
    1,      5,       25,      125,      625,       3125,       15625,      78125,
    390625, 1953125, 9765625, 48828125, 244140625, 1220703125, 6103515625, 30517578125};

/* Its value is digits / 10^decimals, with 17 or 18 digits. */
typedef struct {
    uint64_t digits;
    int decimals;
} Decimal;

/* `doubled` is twice a value, rounded down. Gives the multiple of `unit` nearest to that value. */
static uint64_t nearest(uint64_t doubled, uint64_t unit, bool is_tie_to_even) {
    const uint64_t units = (doubled + unit) / (2 * unit);
    return (units - (is_tie_to_even && doubled + unit == units * 2 * unit && units % 2)) * unit;
}

/*
 * A decimal reads back as mantissa * 2^exponent if it is within half a step. Those of 17 or 18
 * digits are a run of at most 23, which therefore holds no more than one multiple of 100.
 */
static Decimal shortest(int64_t mantissa, int exponent, bool has_ties_to_even) {
    const int decimals = 16 - ((exponent + 52) * 1233 >> 12); /* 1233 / 2^12 is near log10(2) */
    const int places = -exponent - decimals;
    const Wide step = (Wide)powers_of_five[decimals / 2] * powers_of_five[(decimals + 1) / 2];
    const Wide scaled = step * mantissa;
    const uint64_t below = (uint64_t)((2 * scaled - step) >> (places + 1));
    const uint64_t highest = (uint64_t)((2 * scaled + step) >> (places + 1));
    if (highest / 100 * 100 > below)
        return (Decimal){highest / 100 * 100, decimals};
    const uint64_t doubled = (uint64_t)(scaled >> (places - 1));
    const bool is_tie_to_even = has_ties_to_even && __builtin_ctzll(mantissa) >= places - 1;
    const uint64_t tens = nearest(doubled, 10, is_tie_to_even);
    const uint64_t ones = nearest(doubled, 1, is_tie_to_even);
    return (Decimal){highest / 10 * 10 > below ? tens : ones, decimals};
}

#define TEN_PAIRS(tens) \
    tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"

static void write_two(size_t digits, char *text) {
    static const char pairs[] = TEN_PAIRS("0") TEN_PAIRS("1") TEN_PAIRS("2") TEN_PAIRS("3")
        TEN_PAIRS("4") TEN_PAIRS("5") TEN_PAIRS("6") TEN_PAIRS("7") TEN_PAIRS("8") TEN_PAIRS("9");
    memcpy(text, pairs + 2 * digits, 2);
}

static inline void write_eight(uint32_t digits, char *text) {
    write_two(digits / 10000 / 100, text);
    write_two(digits / 10000 % 100, text + 2);
    write_two(digits % 10000 / 100, text + 4);
    write_two(digits % 10000 % 100, text + 6);
}

/* Writes DIGITS digits, and gives their end. */
static char *write_digits(uint64_t digits, char *text) {
    write_two(digits / 100000000 / 100000000, text);
    write_eight((uint32_t)(digits / 100000000 % 100000000), text + 2);
    write_eight((uint32_t)(digits % 100000000), text + 10);
    return text + DIGITS;
}

/* Lays it out as "%g" does. */
static void write_decimal(Decimal decimal, bool has_exponent, char *text) {
    const bool is_short = decimal.digits < UINT64_C(100000000000000000);
    const uint64_t digits = is_short ? 10 * decimal.digits : decimal.digits;
    const int power = DIGITS - 1 - is_short - decimal.decimals; /* of the first digit */
    char *end;
    if (power < 0 && !has_exponent) {
        memcpy(text, "0.000", sizeof "0.000");
        end = write_digits(digits, text + 1 - power);
    } else {
        end = write_digits(digits, text + 1);
        char *point = text + (has_exponent ? 1 : power + 1);
        for (char moved = '.', *at = point; at >= text; at--) {
            const char digit = *at;
            *at = moved;
            moved = digit;
        }
    }
    while (end[-1] == '0')
        end--;
    end -= end[-1] == '.';
    if (has_exponent) {
        *end++ = 'e';
        *end++ = '-';
        write_two(-power, end);
        end += 2;
    }
    *end = '\0';
}

bool decimal_write(double real, char *text) {
    const union {
        double real;
        int64_t bits;
    } size = {fabs(real)};
    const int64_t top = INT64_C(1) << 52, mantissa = top | (size.bits & (top - 1));
    const bool has_exponent = size.real < 1e-4;
    *text = '-';
    text += signbit(real) != 0;
    if (real == 0) {
        memcpy(text, "0", sizeof "0");
        return true;
    }
    /* Steps halve below a power of two, which matters only for small ones, of many digits. */
    if (!(size.real >= 0x1p-46 && size.real < 1e14) || (has_exponent && mantissa == top))
        return false;
    write_decimal(shortest(mantissa, (int)(size.bits >> 52) - 1075, has_exponent), has_exponent,
                  text);
    return true;
}
