#include "run/stored.h"

Status stored_config(const char *path, const char *yaml, Config **config) {
    TRY(config_create_stored(path, yaml, config));
    if ((*config)->machine.pns < 1 || (*config)->machine.levels[0].size < 1)
        return INVALID("%s is damaged: its config does not give the size of the machine", path);
    return PNSIM_OK;
}

Status stored_open(Stored *stored, const char *path) {
    *stored = (Stored){0};
    TRY(result_open(&stored->file, path, RESULT_RUN));
    stored->summary = summary_root(&stored->arena);
    TRY(result_read_summary(&stored->file, stored->summary, &stored->yaml));
    TRY(result_read_schema(&stored->file, stored->summary, &stored->arena, &stored->schema));
    TRY(stored_config(path, stored->yaml, &stored->config));
    stored->schema.scale = stored->config->data.scale;
    return PNSIM_OK;
}

Status stored_close(Stored *stored, Status status) {
    status = file_close(&stored->file, status);
    config_destroy(stored->config);
    arena_free(&stored->arena);
    return status;
}
