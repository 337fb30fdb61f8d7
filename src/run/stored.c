#include "run/stored.h"

#include <stdlib.h>
#include <string.h>

#include "record/migrate.h"
#include "record/table.h"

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

Status stored_facts(Stored *stored, SavedFacts *facts) {
    const Summary *summary = stored->summary;
    const char *status = pnsim_summary_text(summary, "status");
    const char *checksum = pnsim_summary_text(summary, "checksum");
    const char *fingerprint = pnsim_summary_text(summary, "data.fingerprint");
    const int64_t presentations = pnsim_summary_count(summary, "presentations");
    if (!status || !checksum || !fingerprint || presentations < 0)
        return INVALID("%s is damaged: its summary is incomplete", stored->file.path);
    *facts = (SavedFacts){
        .presentations = presentations,
        .changed_keys = migrate_changed_keys(summary, stored->file.version),
        .checksum = strtoull(checksum, NULL, 16),
        .fingerprint = strtoull(fingerprint, NULL, 16),
        .has_ended = strcmp(status, "interrupted") != 0,
        .has_pn_per_rank = summary_find(summary, "host.pns") != NULL,
        .host = {.earlier_train_seconds = pnsim_summary_number(summary, "host.train_seconds"),
                 .earlier_messages = pnsim_summary_count(summary, "host.mpi_messages"),
                 .earlier_bytes = pnsim_summary_count(summary, "host.mpi_bytes"),
                 .earlier_collectives = pnsim_summary_count(summary, "host.mpi_collectives")},
    };
    File *file = &stored->file;
    if (file_has(file, INIT_FINGERPRINT_PATH)) {
        Table table = table_open(file, INIT_FINGERPRINT_PATH, &(Tensor){.element = ELEMENT_INT64});
        file_check(file, table.columns == 0 ? 0 : -1, table.path);
        table_read(&table, (Range){0, 1}, &facts->init_fingerprint);
        table_close(&table);
    }
    return file->status;
}

int64_t stored_lost_nodes(const Stored *stored) {
    return max64(pnsim_summary_count(stored->summary, "faults.lost_nodes"), 0);
}

Status stored_given_yaml(Stored *stored, Arena *arena, const char **yaml) {
    File *file = &stored->file;
    TextList texts = {0};
    if (file_has(file, GIVEN_KEYS_PATH))
        table_load_texts(file, GIVEN_KEYS_PATH, arena, &texts);
    *yaml = file->status == PNSIM_OK && texts.count == 1 ? texts.items[0] : NULL;
    return file->status;
}

void stored_free(Stored *stored) {
    config_destroy(stored->config);
    arena_free(&stored->arena);
}

Status stored_close(Stored *stored, Status status) {
    status = file_close(&stored->file, status);
    stored_free(stored);
    return status;
}
