#include "transport/cancel.h"

static _Thread_local PnsimCanceller current;

PnsimCanceller pnsim_set_canceller(PnsimCanceller canceller) {
    const PnsimCanceller replaced = current;
    current = canceller;
    return replaced;
}

Status cancel_check(void) {
    if (!current.call || !current.call(current.context))
        return PNSIM_OK;
    error_set("interrupted");
    return PNSIM_INTERRUPTED;
}
