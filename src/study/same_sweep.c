/* Checks that the ranks of a launch were given one sweep. */
#include "base/hash.h"
#include "run/same_job.h"
#include "study/sweep_spec.h"

static Status compare_count(Transport *world, const char *what, int64_t count) {
    char text[32];
    snprintf(text, sizeof text, "%lld", (long long)count);
    return ranks_compare_text(world, what, text);
}

/* The variants follow from the words of the file and of each --vary. */
static uint64_t digest_variants(const SweepSpec *spec) {
    const bool has_variants = spec->named || spec->axis_count > 0;
    uint64_t digest = 0;
    for (int index = 0; index < spec->axis_count; index++)
        digest = hash_term(digest, (uint64_t)spec->axes[index].key);
    for (int index = 0; has_variants && index < spec->document_count; index++) {
        const yaml_document_t *yaml = &spec->documents[index].yaml;
        for (const yaml_node_t *node = yaml->nodes.start; node < yaml->nodes.top; node++)
            digest = hash_text(digest, node_text(node) ? node_text(node) : "");
    }
    return digest;
}

static Status compare_spec(Transport *world, const PnsimSweep *sweep, SweepSpec *spec) {
    TRY(transport_agree(world, sweep_spec_read_space(sweep, spec)));
    TRY(ranks_compare_config(world, spec->shared));
    TRY(compare_count(world, "the number of seeds", spec->seeds));
    TRY(compare_count(world, "--group", max64(sweep->group, 1)));
    TRY(compare_count(world, "the number of variants", spec->variants));
    return ranks_share_digest(world, true, digest_variants(spec))
               ? PNSIM_OK
               : DIFFERENT("%s differ", "the variants of their studies");
}

static Status compare_sweep(Transport *world, const void *sweep) {
    SweepSpec spec;
    const Status status = compare_spec(world, sweep, &spec);
    sweep_spec_close(&spec);
    return status;
}

PnsimStatus pnsim_same_sweep(const PnsimSweep *sweep, MPI_Comm comm) {
    return ranks_compare(comm, compare_sweep, sweep);
}
