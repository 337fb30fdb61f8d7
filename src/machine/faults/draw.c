#include "machine/faults/draw.h"

#include <inttypes.h>

#include "base/random.h"
#include "machine/faults/survey.h"

enum { MOST_FAULTY_PNS = 1 << 22 };

/* Each kind of part has draws of its own. */
typedef enum { DRAW_PNS, DRAW_CHIPS, DRAW_LINKS, DRAW_DEFECTS } Draw;

typedef struct {
    const Config *config;
    const Parts *parts;
    Draw draw;
    const char *name;
    int32_t count;
    int32_t *candidates, candidate_count; /* of a share */
} Kind;

/* A larger share takes the parts of a smaller one, and more. The sequencer's chip comes last. */
static void draw_share(const Kind *kind, bool *is_dead) {
    const int64_t dead = llround(kind->parts->share * kind->candidate_count);
    const int64_t others = kind->candidate_count - (kind->draw == DRAW_CHIPS);
    int32_t *candidates = kind->candidates + kind->candidate_count - others;
    for (int64_t turn = 0; turn < min64(dead, others); turn++) {
        const double unit = random_unit(kind->config->faults.seed, RANDOM_FAULTS, kind->draw, turn);
        int32_t *drawn = &candidates[turn + (int64_t)(unit * (double)(others - turn))];
        is_dead[*drawn] = true;
        *drawn = candidates[turn];
    }
    is_dead[0] |= dead > others;
}

static Status kill_parts(Kind kind, const Fabric *fabric, Arena *arena, bool **is_dead) {
    const IntegerList numbers = kind.parts->numbers;
    TRY(ARENA_NEW(arena, *is_dead, kind.count + 1));
    for (const int64_t *number = numbers.items; number && number < numbers.items + numbers.count;
         number++) {
        if (*number >= kind.count)
            return CONFIG_INVALID(kind.config, kind.parts,
                                  "there is no %s %" PRId64 ": the machine has %d, numbered from 0",
                                  kind.name, *number, kind.count);
        (*is_dead)[*number] = true;
    }
    if (kind.parts->share == 0)
        return PNSIM_OK;
    Arena scratch = {0};
    TRY(ARENA_NEW(&scratch, kind.candidates, kind.count));
    for (int32_t part = 0; part < kind.count; part++)
        if (kind.draw != DRAW_LINKS || link_is_first_of_pair(fabric, part))
            kind.candidates[kind.candidate_count++] = part;
    draw_share(&kind, *is_dead);
    arena_free(&scratch);
    return PNSIM_OK;
}

/* Defects fall at random, so a PN escapes them with the chance exp(-density x area). */
static Status kill_all(const Config *config, const Fabric *fabric, double pn_mm2, Arena *arena,
                       Faults *faults) {
    const FaultsConfig *keys = &config->faults;
    bool *pns, *chips;
    TRY(kill_parts((Kind){config, &keys->pns, DRAW_PNS, "PN", .count = faults->pns}, fabric, arena,
                   &pns));
    TRY(kill_parts((Kind){config, &keys->chips, DRAW_CHIPS, "chip", .count = faults->chips}, fabric,
                   arena, &chips));
    TRY(kill_parts((Kind){config, &keys->links, DRAW_LINKS, "link", .count = faults->links}, fabric,
                   arena, &faults->is_dead_link));
    TRY(ARENA_NEW(arena, faults->pn_flags, faults->pns));
    TRY(ARENA_NEW(arena, faults->chip_flags, faults->chips));
    const double hit = -expm1(-keys->defects_per_cm2 * pn_mm2 / 100);
    for (int32_t chip = 0; chip < faults->chips; chip++) {
        const Range own = fabric_pns(fabric, 0, chip);
        faults->chip_flags[chip] = chips[chip] ? IS_DEAD | IS_CUT_OFF : 0;
        for (int64_t pn = own.first; pn < range_end(own); pn++) {
            const bool is_hit =
                hit > 0 && random_unit(keys->seed, RANDOM_FAULTS, DRAW_DEFECTS, pn) < hit;
            faults->pn_flags[pn] = faults->chip_flags[chip] | (pns[pn] || is_hit ? IS_DEAD : 0);
        }
    }
    return PNSIM_OK;
}

/* Messages about the faults as a whole name the first key that kills anything. */
static const void *first_key(const FaultsConfig *keys) {
    return names_any(&keys->chips)   ? (const void *)&keys->chips
           : names_any(&keys->pns)   ? (const void *)&keys->pns
           : names_any(&keys->links) ? (const void *)&keys->links
                                     : &keys->defects_per_cm2;
}

static Status settle_keys(Config *config) {
    const FaultsConfig *keys = &config->faults;
    CONFIG_DERIVE(config, faults.remap, keys->at == 0);
    if (keys->remap && keys->at != 0)
        return CONFIG_INVALID(config, &keys->remap,
                              "needs faults.at: 0, since nodes are placed only before training");
    if (keys->at > config->presentations)
        return CONFIG_INVALID(config, &keys->at,
                              "comes after the last of the %" PRId64
                              " presentations; for faults after training, give `end`",
                              config->presentations);
    if (config->machine.pns > MOST_FAULTY_PNS)
        return CONFIG_INVALID(config, first_key(keys),
                              "a machine with faults has at most %d PNs, not %" PRId64,
                              MOST_FAULTY_PNS, config->machine.pns);
    return PNSIM_OK;
}

static Status check_survivors(const Config *config, const Faults *faults) {
    const void *key = first_key(&config->faults);
    if (faults->chip_flags[0])
        return CONFIG_INVALID(config, key,
                              "nothing is left alive, since chip 0 holds the sequencer");
    if (faults->living.count == 0)
        return CONFIG_INVALID(
            config, key,
            "nothing is left alive: no %s is both sound and within the sequencer's reach",
            faults->slices > 1 ? "whole cluster of PNs" : "PN");
    if (*config_replicas(config) > 1 && faults->living_pns < faults->pns)
        return CONFIG_INVALID(
            config, key,
            "%" PRId64
            " of the %d PNs would be dead or cut off, but replicas cannot lose any, since each "
            "adds up its sums with the same PN of all others",
            faults->pns - faults->living_pns, faults->pns);
    return PNSIM_OK;
}

Status faults_draw(Config *config, const Fabric *fabric, double pn_mm2, Arena *arena,
                   Faults **faults) {
    const FaultsConfig *keys = &config->faults;
    TRY(settle_keys(config));
    TRY(ARENA_NEW(arena, *faults, 1));
    const int32_t chips = fabric->levels[0].groups;
    **faults = (Faults){keys->at == FAULTS_AT_END ? INT64_MAX : keys->at,
                        keys->remap,
                        fabric->pns,
                        fabric->slices,
                        chips,
                        .links = chips > 1 ? fabric->off_chip_links : fabric->links};
    TRY(kill_all(config, fabric, pn_mm2, arena, *faults));
    TRY(faults_survey(config, fabric, arena, *faults));
    return check_survivors(config, *faults);
}
