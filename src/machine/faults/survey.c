#include "machine/faults/survey.h"

#include <string.h>

static const double most_route_entries = 1 << 27; /* in all groups, of two bytes each */

typedef struct {
    const Config *config;
    const Fabric *fabric;
    Faults *faults;
    Arena *arena;
    double route_entries;

    /* These are of the level in hand. */
    int index;
    RouterGraph *graph;
    bool *works; /* of the stations of one group */
} Survey;

static Range pns_of(const Survey *survey, int32_t group, int32_t station) {
    const Level *level = &survey->fabric->levels[survey->index];
    const int64_t first = ((int64_t)group * level->layout.stations + station) * level->span;
    return range_overlap((Range){first, level->span}, (Range){0, survey->fabric->pns});
}

static void cut_off(const Survey *survey, Range pns) {
    const int64_t size = survey->fabric->levels[0].layout.stations;
    for (int64_t pn = pns.first; pn < range_end(pns); pn++) {
        survey->faults->pn_flags[pn] |= IS_CUT_OFF;
        if (survey->index > 0)
            survey->faults->chip_flags[pn / size] |= IS_CUT_OFF;
    }
}

static Status make_room_for_routes(Survey *survey, const Level *level) {
    const int32_t stations = level->layout.stations;
    const FaultsConfig *keys = &survey->config->faults;
    if (stations <= MOST_DETOURED_STATIONS && !survey->graph) {
        TRY(ARENA_NEW(survey->arena, survey->graph, 1));
        TRY(router_graph_create(&level->layout, survey->arena, survey->graph));
    }
    if (stations <= MOST_DETOURED_STATIONS &&
        (survey->route_entries += (double)stations * survey->graph->routers) <= most_route_entries)
        return PNSIM_OK;
    return CONFIG_INVALID(survey->config, names_any(&keys->chips) ? &keys->chips : &keys->links,
                          "routes round faults are limited to one group of %d stations, or to more "
                          "groups of fewer, but the level '%s' has %d of %d",
                          MOST_DETOURED_STATIONS, level->name, level->groups, stations);
}

static Status route_round(Survey *survey, int32_t group, int32_t occupied, bool *is_dead_link,
                          Detours **detours) {
    const Level *level = &survey->fabric->levels[survey->index];
    TRY(make_room_for_routes(survey, level));
    const Edge *edges = survey->graph->edges;
    for (const Edge *edge = edges; edge < edges + level->links; edge++)
        is_dead_link[edge->hop.link] |= is_dead_link[edges[edge->reverse].hop.link];
    TRY(ARENA_NEW(survey->arena, *detours, 1));
    return detours_create(survey->graph, is_dead_link, occupied, group == 0, survey->works,
                          survey->arena, *detours);
}

/* Without its bus, a group is left with one station. */
static void keep_first_station(bool *works, int32_t stations) {
    const bool *first = memchr(works, true, (size_t)stations);
    for (int32_t station = 0; station < stations; station++)
        works[station] = works + station == first;
}

static int32_t nearest_working(const bool *works, int32_t stations, int32_t station) {
    for (int32_t gap = 0; gap < stations; gap++) {
        if (station - gap >= 0 && works[station - gap])
            return station - gap;
        if (station + gap < stations && works[station + gap])
            return station + gap;
    }
    return station;
}

static Status survey_group(Survey *survey, int32_t group) {
    const Level *level = &survey->fabric->levels[survey->index];
    const int32_t stations = level->layout.stations;
    const int32_t occupied = (int32_t)min64(stations, level->stations - (int64_t)group * stations);
    bool *works = survey->works, *is_dead_link = survey->faults->is_dead_link + level->first_link +
                                                 (int64_t)group * level->links;
    for (int32_t station = 0; station < stations; station++)
        works[station] = station >= occupied ||
                         first_working_pn(survey->faults, pns_of(survey, group, station)) != NO_PN;
    const bool has_dead_link = memchr(is_dead_link, true, (size_t)level->links) != NULL;
    if (!has_dead_link && !memchr(works, false, (size_t)stations))
        return PNSIM_OK;
    FaultyGroup *faulty, ***groups = &survey->faults->groups[survey->index];
    TRY(*groups ? PNSIM_OK : ARENA_NEW(survey->arena, *groups, level->groups));
    TRY(ARENA_NEW(survey->arena, faulty, 1));
    (*groups)[group] = faulty;
    if (!level->layout.topology->is_shared)
        TRY(route_round(survey, group, occupied, is_dead_link, &faulty->detours));
    faulty->is_alone = has_dead_link && !faulty->detours;
    if (faulty->is_alone)
        keep_first_station(works, stations);
    for (int side = 0; side < SIDES; side++)
        faulty->ports[side] = nearest_working(works, stations, level->ports[side]);
    for (int32_t station = 0; station < occupied; station++)
        if (!works[station])
            cut_off(survey, pns_of(survey, group, station));
    return PNSIM_OK;
}

Status faults_survey(const Config *config, const Fabric *fabric, Arena *arena, Faults *faults) {
    Survey survey = {config, fabric, faults, arena, .index = faults->chips > 1};
    for (; survey.index < fabric->count; survey.index++) {
        const Level *level = &fabric->levels[survey.index];
        survey.graph = NULL;
        TRY(ARENA_NEW(arena, survey.works, level->layout.stations));
        for (int32_t group = 0; level->links > 0 && group < level->groups; group++)
            TRY(survey_group(&survey, group));
    }
    for (int32_t pn = 0; pn < faults->pns; pn++)
        faults->living_pns += faults->pn_flags[pn] == 0;
    return living_create(faults->pn_flags, faults->pns, faults->slices, arena, &faults->living);
}
