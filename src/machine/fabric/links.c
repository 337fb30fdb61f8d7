/* A link's number tells its level, its ends and its name. */
#include "machine/fabric.h"

int fabric_level_of(const Fabric *fabric, int32_t link) {
    if (link >= fabric->off_chip_links)
        return link < fabric->links ? 0 : fabric->count;
    int level = fabric->count - 1;
    while (link < fabric->levels[level].first_link)
        level--;
    return level;
}

void fabric_ends(const Fabric *fabric, int32_t link, int32_t stations[2]) {
    const Level *level = &fabric->levels[fabric_level_of(fabric, link)];
    const int32_t number = link - level->first_link;
    level->layout.topology->ends(&level->layout, number % level->links, stations);
    for (int end = 0; end < 2; end++)
        if (stations[end] != NO_STATION)
            stations[end] += number / level->links * level->layout.stations;
}

bool link_is_first_of_pair(const Fabric *fabric, int32_t link) {
    const Level *level = &fabric->levels[fabric_level_of(fabric, link)];
    int32_t ends[2];
    fabric_ends(fabric, link, ends);
    return level->layout.topology->has_sides ? ends[0] < ends[1]
                                             : (link - level->first_link) % level->links % 2 == 0;
}

const char *fabric_link_name(const Fabric *fabric, int32_t link, Arena *arena) {
    const int index = fabric_level_of(fabric, link);
    const Level *level = &fabric->levels[index];
    const int32_t number = link - level->first_link;
    if (index == fabric->count) {
        const char *way = number % 2 ? "ejection" : "injection";
        return number / 2 == fabric->pns ? arena_format(arena, "%s port of the sequencer", way)
                                         : arena_format(arena, "%s port of PN %d", way, number / 2);
    }
    const char *station = station_name(fabric, index);
    const int32_t first = number / level->links * level->layout.stations;
    const int32_t last = (int32_t)min64(first + level->layout.stations, level->stations) - 1;
    int32_t ends[2];
    fabric_ends(fabric, link, ends);
    if (level->layout.topology->is_shared)
        return arena_format(arena, "bus of %ss %d to %d", station, first, last);
    if (ends[0] == NO_STATION && ends[1] == NO_STATION)
        return arena_format(arena, "link between switches above %ss %d to %d", station, first,
                            last);
    if (ends[0] == NO_STATION)
        return arena_format(arena, "link from a switch to %s %d", station, ends[1]);
    if (ends[1] == NO_STATION)
        return arena_format(arena, "link from %s %d to a switch", station, ends[0]);
    return arena_format(arena, "link from %s %d to %s %d", station, ends[0], station, ends[1]);
}
