/* Decides whether a file is a run or a trace, and prices it. */
#include <hdf5.h>
#include <sys/stat.h>

#include "pnsim/price.h"
#include "price/pricing.h"

/* A damaged result is known by its name. A pipe can be read only once, and so holds a trace. */
static bool is_result(const char *path) {
    struct stat facts;
    bool is_hdf5 = false;
    H5E_BEGIN_TRY {
        is_hdf5 = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && H5Fis_hdf5(path) > 0;
    }
    H5E_END_TRY;
    return is_hdf5 || text_ends_with(path, ".h5");
}

PnsimStatus pnsim_price(const char *path, const char *const *sets, const char *const *varies,
                        PnsimTable **table) {
    Pricing pricing = {sets, varies, .evaluator.spec = &pricing.spec};
    Status status = (is_result(path) ? price_run : price_trace)(path, &pricing);
    status = evaluator_close(&pricing.evaluator, status, table);
    sweep_spec_close(&pricing.spec);
    return status;
}
