#include "models/kohonen/batch_rule.h"

int32_t batch_share(const KohonenConfig *config, const Lattice *lattice, const Setting *setting,
                    int64_t measure) {
    const double closeness =
        rule_of(config)->closeness(setting, distance_of(lattice->geometry, measure));
    return (int32_t)quantize(closeness, share_bits(config));
}

int64_t batch_limit(const KohonenConfig *config, const Lattice *lattice, const Setting *setting) {
    int64_t low = 0, high = lattice->widest;
    while (low < high) {
        const int64_t middle = high - (high - low) / 2;
        if (batch_share(config, lattice, setting, middle) > 0)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}
