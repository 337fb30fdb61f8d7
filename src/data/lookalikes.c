#include "data/lookalikes.h"

#include <iconv.h>
#include <locale.h>
#include <string.h>

#include "data/dictionary.h"

enum { TEXTS_COMPARED = 4096, SKELETON_BYTES = 256 };

/* iconv takes its spellings from the locale, and writes "?" for a letter that has none. */
static void spell_in_ascii(const char *label, char *skeleton) {
    const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!unicode)
        return;
    const locale_t callers = uselocale(unicode);
    iconv_t converter = iconv_open("ASCII//TRANSLIT", "UTF-8");
    if ((intptr_t)converter != -1) {
        size_t left = strlen(label), room = SKELETON_BYTES - 1;
        iconv(converter, (char **)&label, &left, &skeleton, &room);
        *skeleton = '\0';
        iconv_close(converter);
    }
    uselocale(callers);
    freelocale(unicode);
}

static Span skeleton_of(const char *label, char skeleton[SKELETON_BYTES]) {
    Span span = span_of(label);
    for (const char *at = label; *at && span.text == label && span.length < SKELETON_BYTES / 4;
         at++)
        if (*at & 0x80) {
            *skeleton = '\0';
            spell_in_ascii(label, skeleton);
            span = span_of(strchr(skeleton, '?') ? "" : skeleton);
        }
    span.length -= span.length > 0 && span.text[span.length - 1] == '.';
    return span;
}

static Status compare(const char *source, TextList texts, const char *what, const char *become,
                      Arena *arena) {
    Dictionary skeletons = {.ignores_case = true};
    int64_t *owners;
    TRY(ARENA_NEW(arena, owners, texts.count));
    for (int64_t i = 0; i < texts.count; i++) {
        char text[SKELETON_BYTES];
        const Span skeleton = skeleton_of(texts.items[i], text);
        if (skeleton.length < 2) /* "a" and "A" are different characters to recognise */
            continue;
        int32_t number = dictionary_find(&skeletons, skeleton);
        if (number >= 0) {
            notice("%s: the %s \"%s\" and \"%s\" look alike, but are separate %s; if they "
                   "are one, spell them the same",
                   source, what, texts.items[owners[number]], texts.items[i], become);
            break;
        }
        TRY(dictionary_add(&skeletons, skeleton, arena, &number));
        owners[number] = i;
    }
    return PNSIM_OK;
}

Status notice_lookalikes(const char *source, TextList texts, const char *what, const char *become) {
    Arena arena = {0};
    const Status status =
        texts.count <= TEXTS_COMPARED ? compare(source, texts, what, become, &arena) : PNSIM_OK;
    arena_free(&arena);
    return status;
}
