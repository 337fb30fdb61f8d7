#include "machine/actions.h"

#include <math.h>

#include "base/format.h"
#include "machine/fitted.h"

static Unit switching(Unit unit, double share) {
    unit.still_share = 1 - share * (1 - unit.still_share);
    return unit;
}

/* Only the rows of the parameter's ones switch. One that changes is as good as random. */
Unit by_parameter(Unit multiplier, const Schedule *parameter, int fraction) {
    if (parameter->count > 0 || parameter->over > 0 || multiplier.bits == 0)
        return multiplier;
    const double ones = __builtin_popcountll((uint64_t)quantize(parameter->to, fraction));
    return switching(multiplier, fitted.zero_parameter +
                                     (1 - fitted.zero_parameter) * 2 * ones / multiplier.bits);
}

Unit by_small_value(Unit multiplier, int bits, double still_bits) {
    const double least = 0.25;
    return switching(multiplier, fmax(1 - still_bits / fmax(bits, 1), least));
}
