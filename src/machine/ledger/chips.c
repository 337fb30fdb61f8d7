/* A ledger reports each chip's place on a floor plan, and its part of the work and energy. */
#include "machine/ledger/bill.h"
#include "machine/ledger/work.h"

enum { MOST_REPORTED_CHIPS = 1 << 17 };

typedef struct {
    int64_t row, column;
} Place;

typedef struct {
    const Ledger *ledger;
    int32_t chips;
    NodeSet nodes;                /* the set that was last counted */
    double *shares, *lost_shares; /* of that set's nodes, on each chip */
    double *joules, *utilisation;
} ChipReports;

/* A mesh or torus keeps its shape, with its planes side by side. Any other fills a square. */
static Place place_in_group(const Layout *layout, int32_t station, Place *size) {
    const bool has_shape = layout->topology->has_shape;
    const int32_t columns = has_shape ? layout->shape[0] : side_of(layout->stations);
    const int32_t rows = has_shape ? layout->shape[1] : (layout->stations - 1) / columns + 1;
    const int32_t area = rows * columns, planes = has_shape ? layout->shape[2] : 1;
    const int32_t plane = station / area, across = side_of(planes);
    const int32_t in_plane = plane % 2 ? area - 1 - station % area : station % area;
    *size = (Place){divide_up(planes, across) * (rows + 1) - 1, across * (columns + 1) - 1};
    return (Place){plane / across * (rows + 1) + in_plane / columns,
                   plane % across * (columns + 1) + snake_column(columns, in_plane)};
}

/* Groups of chips stand one place apart. */
static Place place_of(const Fabric *fabric, int32_t chip) {
    Place place = {0, 0}, pitch = {1, 1}, size;
    for (int level = 1; level < fabric->count; level++) {
        const Layout *layout = &fabric->levels[level].layout;
        const Place own = place_in_group(layout, chip % layout->stations, &size);
        const int gap = layout->stations > 1;
        place = (Place){place.row + own.row * pitch.row, place.column + own.column * pitch.column};
        pitch = (Place){size.row * pitch.row + gap, size.column * pitch.column + gap};
        chip /= layout->stations;
    }
    return place;
}

static void get_places(const Tensor *tensor, Range chips, void *values) {
    for (int64_t i = 0; i < chips.count; i++)
        ((Place *)values)[i] = place_of(tensor->owner, (int32_t)(chips.first + i));
}

/* A growing network's nodes are counted as they lie at the end. */
static void find_shares(ChipReports *reports, NodeSet nodes) {
    const Ledger *ledger = reports->ledger;
    const Fabric *fabric = &ledger->fabric;
    const NodeSet last = reports->nodes;
    if (nodes.offset == last.offset && nodes.count == last.count && nodes.total == last.total)
        return;
    reports->nodes = nodes;
    const double all = (double)(ledger->plan->grows ? ledger->so_far.nodes : nodes.count) *
                       fabric->replicas * fabric->slices;
    for (int32_t chip = 0; chip < reports->chips; chip++) {
        const Range pns = fabric_pns(fabric, 0, chip);
        int64_t held = 0, lost = 0;
        for (int64_t pn = pns.first; pn < range_end(pns); pn++)
            *(pn_lives(fabric->faults, pn) ? &held : &lost) += nodes_held(ledger, nodes, pn);
        reports->lost_shares[chip] = all > 0 ? (double)lost / all : 0;
        reports->shares[chip] = all > 0 ? (double)held / all : 0;
    }
}

/* Unless it is sampled, work that falls to some nodes only is spread over all that may get it. */
static void add_work(ChipReports *reports, const Footprint *area, const Entry *entry, int index) {
    const Ledger *ledger = reports->ledger;
    const Task task = work_task(ledger, entry->step, index);
    const double tasks = entry_bill(ledger, entry).tasks, joules = task_joules(ledger, area, task);
    const double sound = sound_tasks(ledger, entry);
    if (joules == 0 && task.lane_cycles == 0)
        return;
    find_shares(reports, step_work(entry->step, index)->nodes);
    for (int32_t chip = 0; chip < reports->chips; chip++) {
        const double own =
            entry->chip_slices
                ? (double)entry->chip_slices[chip] / ledger->fabric.slices / ledger->fabric.replicas
                : reports->shares[chip] * tasks + reports->lost_shares[chip] * sound;
        reports->joules[chip] += own * joules;
        reports->utilisation[chip] += own * task.lane_cycles;
    }
}

/* A chip pays for the links within it, and for those from it to another chip or a switch. */
static void add_links(const ChipReports *reports, const Footprint *area, const int64_t *bits,
                      int32_t recorded) {
    const Fabric *fabric = &reports->ledger->fabric;
    for (int32_t link = 0; link < recorded; link++) {
        const int index = fabric_level_of(fabric, link);
        const Level *level = &fabric->levels[index];
        int32_t ends[2];
        fabric_ends(fabric, link, ends);
        const int32_t chip = index == 0   ? (link - level->first_link) / level->links
                             : index == 1 ? ends[0]
                                          : NO_STATION;
        if (chip >= 0 && chip < reports->chips)
            reports->joules[chip] += (double)bits[link] * link_wire(level, link) *
                                     breakdown_total(&area->bit_pj[index]) / 1e12;
    }
}

/* Leakage, comparators and shared links go by each chip's number of PNs. */
static void finish(const ChipReports *reports, const Footprint *area) {
    const Ledger *ledger = reports->ledger;
    const double lane_cycles =
        (double)ledger_cycles(ledger) * (double)ledger->config->machine.lanes;
    double rest = ledger_joules(ledger, area);
    for (int32_t chip = 0; chip < reports->chips; chip++)
        rest -= reports->joules[chip];
    for (int32_t chip = 0; chip < reports->chips; chip++) {
        const double pns = (double)fabric_pns(&ledger->fabric, 0, chip).count;
        reports->joules[chip] += fmax(rest, 0) * pns / ledger->fabric.pns;
        reports->utilisation[chip] /= lane_cycles > 0 ? lane_cycles * pns : 1;
    }
}

Status chips_list_reports(const Ledger *ledger, const int64_t *link_bits, TensorList *list) {
    const Fabric *fabric = &ledger->fabric;
    ChipReports reports = {ledger, fabric->levels[0].groups, .nodes.count = -1};
    if (reports.chips < 2 || reports.chips > MOST_REPORTED_CHIPS)
        return PNSIM_OK;
    TRY(ARENA_NEW(list->arena, reports.shares, reports.chips));
    TRY(ARENA_NEW(list->arena, reports.lost_shares, reports.chips));
    TRY(ARENA_NEW(list->arena, reports.joules, reports.chips));
    TRY(ARENA_NEW(list->arena, reports.utilisation, reports.chips));
    const Footprint area = ledger_area(ledger);
    FOR_EACH_ENTRY(entry, ledger) {
        for (int index = 0; index <= entry->step->more_count; index++)
            add_work(&reports, &area, entry, index);
    }
    add_links(&reports, &area, link_bits, links_recorded(fabric));
    finish(&reports, &area);

    Tensor tensors[] = {{"machine/chip_places", "row and column", ELEMENT_INT64, .columns = 2,
                         .get = get_places, .owner = (void *)fabric},
                        {"cost/joules_per_chip", "J", ELEMENT_DOUBLE, .memory = reports.joules},
                        {"cost/utilisation_per_chip", "share of cycles", ELEMENT_DOUBLE,
                         .memory = reports.utilisation}};
    for (Tensor *tensor = tensors; tensor < tensors + COUNT_OF(tensors); tensor++) {
        tensor->rows = reports.chips;
        tensor->derived = true;
        tensor_add(list, *tensor);
    }
    return arena_status(list->arena);
}
