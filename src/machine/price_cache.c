#include "machine/price_cache.h"

#include <pthread.h>
#include <stddef.h>
#include <string.h>

#include "base/hash.h"
#include "machine/transfer.h"

enum { BUCKETS = 4096, MOST_OCCUPIED_LINKS = 1 << 16, MOST_FURTHER_SETS = 4 };

/* Keys are compared as bytes, so a new field of a transfer or a fabric can only cause a miss. */
typedef struct {
    Transfer transfer;
    NodeSet also_to[MOST_FURTHER_SETS];
    Fabric fabric;
    double hops_left;
    bool is_bound, counts_flits;
} PriceKey;

typedef struct {
    Range links;
    int64_t flits;
} LinkRun;

typedef struct KnownPrice {
    PriceKey key;
    Passage passage;
    double hops_left; /* afterwards */
    LinkRun *runs;    /* that it occupies */
    int64_t count;
    struct KnownPrice *next;
} KnownPrice;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    Arena arena;
    int64_t bytes;
    KnownPrice *buckets[BUCKETS];
} cache;

/* Returns the least ripple with as many whole cycles over so many steps. */
static int64_t least_ripple_over(int64_t ripple, int64_t steps) {
    return steps > 0 ? divide_up(cycles_passed(ripple, 0, steps) * CYCLE_PARTS, steps) : 0;
}

/* Every clock and every size of PN has its own ripple, but few of them change a link's latency. */
static int64_t least_ripple(const Level *level) {
    int64_t least = 0;
    for (int32_t link = 0; level->has_long_links && level->ripple > 0 && link < level->links;
         link++) {
        const LinkSize size = link_size(level, level->first_link + link);
        least = max64(least, max64(least_ripple_over(level->ripple, size.start),
                                   least_ripple_over(level->ripple, size.start + size.length)));
    }
    return least;
}

/* Leaves out what cannot change a passage. */
static void make_key(const Transfer *transfer, const Pricer *pricer, PriceKey *key) {
    memset(key, 0, sizeof *key);
    memcpy(&key->transfer, transfer, sizeof *transfer);
    memcpy(&key->fabric, pricer->fabric, sizeof key->fabric);
    key->hops_left = pricer->hops_left;
    key->is_bound = pricer->is_bound;
    key->counts_flits = pricer->totals != NULL;
    key->transfer.kind = NULL;
    memset(&key->fabric.trees, 0, sizeof key->fabric.trees); /* They follow from the levels. */
    key->transfer.also_to = NULL;
    for (int set = 0; set < transfer->also_count; set++)
        key->also_to[set] = transfer->also_to[set];
    key->fabric.compare_ripple *= is_relay(transfer->pattern);
    for (Level *level = key->fabric.levels; level < key->fabric.levels + key->fabric.count;
         level++) {
        level->name = NULL;
        level->ripple = least_ripple(level);
    }
    if (relay_may_lag(pricer->fabric, transfer))
        key->fabric.levels[0].ripple = pricer->fabric->levels[0].ripple;
}

/* The levels that a machine lacks are all zeros, and take up most of a key. */
static KnownPrice **bucket_of(const PriceKey *key) {
    const char *end = (const char *)&key->fabric.levels[key->fabric.count];
    return &cache.buckets[hash_bytes(0, key, end - (const char *)key) % BUCKETS];
}

static void hand_over(const KnownPrice *known, Pricer *pricer, Passage *passage) {
    *passage = known->passage;
    pricer->hops_left = known->hops_left;
    for (int64_t at = 0; pricer->totals && at < known->count; at++)
        tally_add(pricer->totals->occupied, known->runs[at].links, known->runs[at].flits);
}

static bool recall(const PriceKey *key, Pricer *pricer, Passage *passage) {
    pthread_mutex_lock(&lock);
    const KnownPrice *known = *bucket_of(key);
    while (known && memcmp((const char *)&known->key, (const char *)key, sizeof *key) != 0)
        known = known->next;
    if (known)
        hand_over(known, pricer, passage);
    pthread_mutex_unlock(&lock);
    return known != NULL;
}

static Status keep(const KnownPrice *found) {
    const int64_t bytes = (int64_t)sizeof *found + found->count * (int64_t)sizeof(LinkRun);
    if (cache.bytes + bytes > PRICE_CACHE_BYTES) {
        arena_free(&cache.arena);
        memset(&cache, 0, sizeof cache);
    }
    KnownPrice *known, **bucket = bucket_of(&found->key);
    TRY(ARENA_NEW(&cache.arena, known, 1));
    memcpy(known, found, sizeof *known);
    TRY(ARENA_NEW(&cache.arena, known->runs, found->count));
    memcpy(known->runs, found->runs, found->count * sizeof(LinkRun));
    known->next = *bucket;
    *bucket = known;
    cache.bytes += bytes;
    return PNSIM_OK;
}

static void note_run(void *context, Range links, int64_t flits) {
    KnownPrice *found = context;
    found->runs[found->count++] = (LinkRun){links, flits};
}

static Status find_and_keep(const Transfer *transfer, Pricer *pricer, KnownPrice *found) {
    TRY(transfer_price(transfer, pricer, &found->passage));
    found->hops_left = pricer->hops_left;
    TRY(ARENA_NEW(pricer->arena, found->runs,
                  pricer->totals ? fabric_links_and_ports(pricer->fabric) : 0));
    if (pricer->totals)
        tally_drain(pricer->totals->occupied, note_run, found);
    pthread_mutex_lock(&lock);
    const Status status = keep(found);
    pthread_mutex_unlock(&lock);
    return status;
}

/* A key cannot hold tiles, a selection or faults, and the loads of a huge machine would push out
 * all else.
 */
Status price_cached(const Transfer *transfer, Pricer *pricer, Passage *passage) {
    if (transfer->pattern == SEND_NOTHING || transfer->from.tiling || transfer->to.tiling ||
        transfer->among || pricer->fabric->faults || transfer->also_count > MOST_FURTHER_SETS ||
        (pricer->totals && fabric_links_and_ports(pricer->fabric) > MOST_OCCUPIED_LINKS))
        return transfer_price(transfer, pricer, passage);
    KnownPrice found = {.count = 0};
    make_key(transfer, pricer, &found.key);
    if (recall(&found.key, pricer, passage))
        return PNSIM_OK;
    TRY(find_and_keep(transfer, pricer, &found));
    hand_over(&found, pricer, passage);
    return PNSIM_OK;
}
