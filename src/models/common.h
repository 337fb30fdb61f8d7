/* The models share these small pieces. */
#ifndef MODELS_COMMON_H
#define MODELS_COMMON_H

#include "base/random.h"
#include "base/tensor.h"
#include "config/config.h"

/* Returns the key from which the kernels draw the random bits of one layer's update. */
static inline uint64_t update_key(int64_t seed, Purpose purpose, int64_t presentation,
                                  int64_t layer) {
    const RandomBlock block = random_block(seed, purpose, presentation, layer);
    return (uint64_t)block.v[1] << 32 | block.v[0];
}

/* A float has reached its limits once it has overflowed. */
static inline bool is_at_limit(Word weight, Format format) {
    if (format.is_float)
        return !isfinite(weight.real);
    return weight.raw == format_min(format) || weight.raw == format_max(format);
}

static inline void notice_overflow(int64_t weights, const char *remedy) {
    notice(
        "float has overflowed, so the results mean nothing (weights that are not finite: %lld); %s",
        (long long)weights, remedy);
}

/* The checksum of a result file covers only its weights, so a model checks what it indexes with. */
static inline Status refuse_state(const char *path) {
    return INVALID("the stored run is damaged: /%s holds a value that no run can reach", path);
}

static inline double share_of(int64_t part, int64_t whole) {
    return whole > 0 ? (double)part / (double)whole : NAN;
}

static inline bool is_between(int64_t value, int64_t least, int64_t most) {
    return value >= least && value <= most;
}

/* Returns a text such as "8x8" for the joint "x", or NULL if memory runs out. */
static inline const char *sizes_to_text(IntegerList sizes, const char *joint, Arena *arena) {
    const char *text = "";
    for (int64_t i = 0; text && i < sizes.count; i++)
        text = arena_format(arena, "%s%s%lld", text, i ? joint : "", (long long)sizes.items[i]);
    return text;
}

/* The plan of a network whose nodes lie on no lattice calls this. */
static inline Status model_refuse_tiles(const Config *config) {
    if (config->machine.placement != PLACEMENT_TILES)
        return PNSIM_OK;
    return CONFIG_INVALID(config, &config->machine.placement, "only a map can be cut into tiles");
}

#endif
