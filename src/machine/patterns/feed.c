/* A feed is one broadcast to a whole group. It meets no other packet, so it has a closed form. */
#include "machine/patterns/pattern.h"

static int64_t values_of(const Exchange *exchange) {
    return exchange->transfer->pattern == SEND_WIRED ? 1 : exchange->transfer->count;
}

static Status list(const Exchange *exchange, Burst *burst) {
    return burst_send(burst, (Message){.source = exchange->head,
                                       .scope = exchange->level,
                                       .bits = values_of(exchange) * exchange->transfer->bits});
}

static Status price(const Exchange *exchange, Pricer *pricer, Passage *passage) {
    burst_clear(&pricer->burst);
    TRY(list(exchange, &pricer->burst));
    TRY(pricer_run(pricer, passage));
    traffic_count(&passage->traffic[PAYLOAD], values_of(exchange), exchange->transfer->bits);
    if (exchange->transfer->pattern == SEND_WIRED) {
        /* Each bit must settle everywhere before the next. */
        passage->cycles = exchange->transfer->bits * (1 + passage->latency);
        passage->busy = passage->slowest = passage->cycles;
        passage->latency = 0;
    }
    return PNSIM_OK;
}

static void count(const Exchange *exchange, Part part, int64_t weight, int64_t *per_pn) {
    if (part == PAYLOAD)
        per_pn[party_pn(exchange->members, 0)] += weight * values_of(exchange);
}

const PatternKind feed_pattern = {price, list, count};
