/* A feed is one packet to all its users. Alone it meets no other, so it has a closed form. */
#include "machine/patterns/pattern.h"

static int64_t values_of(const Exchange *exchange) {
    return exchange->transfer->pattern == SEND_WIRED ? 1 : exchange->transfer->count;
}

static Status list(const Exchange *exchange, Burst *burst) {
    const Message message = {.source = exchange->head,
                             .scope = exchange_scope(exchange),
                             .bits = values_of(exchange) * exchange->transfer->bits};
    Arena scratch = {0};
    Users users;
    Status status = exchange_list_users(exchange, &scratch, &users);
    if (status == PNSIM_OK && exchange_has_users(exchange))
        status = burst_multicast(burst, message, users);
    arena_free(&scratch);
    return status;
}

static Status price(const Exchange *exchange, Pricer *pricer, Passage *passage) {
    if (!exchange_has_users(exchange))
        return PNSIM_OK;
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
    if (part == PAYLOAD && exchange_has_users(exchange))
        per_pn[exchange->head == SEQUENCER ? 0 : exchange->head] += weight * values_of(exchange);
}

const PatternKind feed_pattern = {price, list, count};
