/* This finds the few nearest nodes in a part of a codebook, by handing its tiles to a kernel. */
#include "kernels/codebook_boxes.h"

typedef struct {
    const Codebook *book;
    Ranking *ranking;
    int count;
    TilePart parts[RANKED_TILES];
} TileList;

static void flush(TileList *list) {
    if (list->count > 0)
        list->book->rank.parts(list->book, list->parts, list->count, list->ranking);
    list->count = 0;
}

static void add_part(TileList *list, int64_t tile, uint32_t slots) {
    list->parts[list->count++] = (TilePart){tile, slots};
    if (list->count == RANKED_TILES)
        flush(list);
}

/* Of the group of `size` places with this number, gives a bit for each that lies among `places`. */
static uint32_t bits_among(Range places, int64_t group, int64_t size) {
    const Range part = range_overlap(places, (Range){group * size, size});
    return ((UINT32_C(1) << part.count) - 1) << (part.first - group * size);
}

static void add_run(TileList *list, Range nodes) {
    const int64_t size = list->book->tile_nodes;
    for (int64_t tile = nodes.first / size; tile * size < range_end(nodes); tile++)
        add_part(list, tile, bits_among(nodes, tile, size));
}

static void add_squares(TileList *list, const Patch *patch) {
    const Tiling *tiling = &list->book->tiling;
    const int64_t place = patch->first.first + tiling->indent;
    const Range lines = {place / tiling->width, patch->lines};
    const Range columns = {place % tiling->width, patch->first.count};
    for (int64_t band = lines.first / TILE_SIDE; band * TILE_SIDE < range_end(lines); band++) {
        /* The product moves bit i to the start of line i. */
        const uint32_t bits = bits_among(lines, band, TILE_SIDE);
        const uint32_t starts = ((bits & 7) * 0x49 | (bits & 8) << 9) & 0x1111;
        for (int64_t along = columns.first / TILE_SIDE; along * TILE_SIDE < range_end(columns);
             along++)
            add_part(list, band * tiling->across + along,
                     starts * bits_among(columns, along, TILE_SIDE));
    }
}

static void begin(TileList *list, const Codebook *book, Ranking *ranking) {
    list->book = book;
    list->ranking = ranking;
    list->count = 0;
}

void codebook_rank(const Codebook *codebook, const Patch *patches, int count, Ranking *ranking) {
    TileList list;
    begin(&list, codebook, ranking);
    for (const Patch *patch = patches; patch < patches + count; patch++)
        if (codebook->tiling.width > 0)
            add_squares(&list, patch);
        else
            for (int64_t line = 0; line < patch->lines; line++)
                add_run(&list,
                        (Range){patch->first.first + line * patch->pitch, patch->first.count});
    flush(&list);
}

void codebook_rank_all(Codebook *codebook, Ranking *ranking) {
    if (codebook->is_large && boxes_begin(codebook)) {
        codebook->rank.boxed(codebook, ranking);
        boxes_settle(codebook);
        return;
    }
    codebook_drop_boxes(codebook);
    TileList list;
    begin(&list, codebook, ranking);
    for (int64_t tile = 0; tile < codebook->tiling.tiles; tile++)
        add_part(&list, tile, codebook->vacant ? (uint16_t)~codebook->vacant[tile] : 1);
    flush(&list);
}
