#include "record/notice_log.h"

static void keep(const char *text, void *context) {
    NoticeLog *log = context;
    int32_t number;
    (void)dictionary_add(&log->kept, span_of(text), log->arena, &number);
    if (log->callers.call)
        log->callers.call(text, log->callers.context);
}

void notice_log_begin(NoticeLog *log, Arena *arena) {
    *log = (NoticeLog){.arena = arena};
    log->callers = notice_redirect((NoticeHandler){keep, log});
}

Status notice_log_end(NoticeLog *log, Status status) {
    notice_redirect(log->callers);
    return status == PNSIM_OK ? arena_status(log->arena) : status;
}

void notices_save(File *file, const char *path, TextList notices) {
    if (notices.count > 0)
        table_save_texts(file, path, notices);
}

void notices_load(File *file, const char *path, Arena *arena, TextList *notices) {
    if (file_has(file, path))
        table_load_texts(file, path, arena, notices);
}
