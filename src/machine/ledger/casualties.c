/* This counts and lists what faults have taken from a machine and from its network. */
#include <string.h>

#include "machine/ledger/eras.h"

/* Returns NULL until they have struck. */
static const Faults *struck(const Ledger *ledger) {
    const Faults *faults = ledger->config->drawn_faults;
    const int64_t at = faults_strike_at(ledger);
    const bool is_due = at == INT64_MAX || at <= ledger->so_far.presentations;
    return faults && is_due && !faults->awaits_end ? faults : NULL;
}

int64_t nodes_lost(const Ledger *ledger, const Faults *faults, NodeSet nodes) {
    int64_t lost = 0;
    for (int64_t pn = 0; faults_lose_nodes(faults) && pn < faults->pns; pn += faults->slices)
        lost += pn_lives(faults, pn) ? 0 : nodes_held(ledger, nodes, pn);
    return lost;
}

static int64_t count_flags(const uint8_t *flags, int64_t count, bool are_dead) {
    int64_t found = 0;
    for (int64_t part = 0; part < count; part++)
        found += are_dead ? flags[part] & IS_DEAD : flags[part] == IS_CUT_OFF;
    return found;
}

static int64_t count_links(const Ledger *ledger, const Faults *faults) {
    int64_t dead = 0;
    for (int32_t link = 0; link < faults->links; link++)
        dead += faults->is_dead_link[link] && link_is_first_of_pair(&ledger->fabric, link);
    return dead;
}

/* Every node holds weights. */
static int64_t count_nodes(const Ledger *ledger, const Faults *faults) {
    int64_t lost = 0;
    for (const Holding *holding = ledger->plan->holdings; holding; holding = holding->next)
        lost +=
            strcmp(holding->name, "weights") == 0 ? nodes_lost(ledger, faults, holding->nodes) : 0;
    return lost;
}

bool casualties_take_all(const Ledger *ledger, const Faults *faults) {
    int64_t nodes = 0;
    for (const Holding *holding = ledger->plan->holdings; holding; holding = holding->next)
        nodes += strcmp(holding->name, "weights") == 0 ? holding->nodes.count : 0;
    return nodes > 0 && count_nodes(ledger, faults) == nodes;
}

void casualties_describe(const Ledger *ledger, const Footprint *area, Summary *root) {
    if (!ledger->config->drawn_faults)
        return;
    const Faults none = {.living_pns = ledger->fabric.pns, .remaps = true};
    const Faults *faults = struck(ledger) ? struck(ledger) : &none;
    Summary *group = summary_group(root, "faults");
    summary_count(group, "dead_pns", count_flags(faults->pn_flags, faults->pns, true));
    summary_count(group, "dead_chips", count_flags(faults->chip_flags, faults->chips, true));
    summary_count(group, "dead_links", count_links(ledger, faults));
    summary_count(group, "unreachable_pns", count_flags(faults->pn_flags, faults->pns, false));
    summary_count(group, "unreachable_chips",
                  count_flags(faults->chip_flags, faults->chips, false));
    summary_count(group, "living_pns", faults->living_pns);
    summary_count(group, "lost_nodes", count_nodes(ledger, faults));
    const double density = ledger->config->faults.defects_per_cm2;
    if (density > 0)
        summary_real(summary_group(root, "cost"), "yield", exp(-density * area->chip / 100));
}

/* A part that is dead counts as that, even if it is also cut off. */
static void get_states(const Tensor *tensor, Range rows, void *values) {
    const uint8_t *flags = tensor->owner;
    for (int64_t row = 0; row < rows.count; row++)
        ((int64_t *)values)[row] =
            flags[rows.first + row] & IS_DEAD ? IS_DEAD : flags[rows.first + row];
}

void casualties_list_reports(const Ledger *ledger, TensorList *list) {
    const Faults *faults = struck(ledger);
    if (!faults)
        return;
    const Tensor tensors[] = {
        {"faults/pns", .rows = faults->pns, .owner = faults->pn_flags},
        {"faults/chips", .rows = faults->chips, .owner = faults->chip_flags},
        {"faults/links", .rows = faults->links, .owner = faults->is_dead_link}};
    for (int index = 0; index < COUNT_OF(tensors); index++) {
        Tensor tensor = tensors[index];
        tensor.unit = "0 alive, 1 dead, 2 unreachable";
        tensor.element = ELEMENT_INT64;
        tensor.get = get_states;
        tensor.derived = true;
        if (tensor.rows > 0)
            tensor_add(list, tensor);
    }
}
