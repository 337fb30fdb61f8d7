/* These are the points at which a lone process may abandon its work. */
#ifndef TRANSPORT_CANCEL_H
#define TRANSPORT_CANCEL_H

#include "base/status.h"
#include "pnsim/cancel.h"

enum { ROWS_PER_CANCEL_CHECK = 1024 };

/* Gives PNSIM_INTERRUPTED if the work should end. */
Status cancel_check(void);

#endif
