/* A key that is declared to have no effect changes neither the weights nor the price. */
#include <stdlib.h>

#include "config/idle_keys.h"
#include "pnsim/pnsim.h"
#include "record/print.h"
#include "support/suite.h"

enum { MOST_CHOICES = 5, CONFIGS = 90 };

static const char *const models[] = {
    "{model: kohonen, data: {source: disc, rows: 30}, kohonen: {map: [4, 4]}}",
    "{model: backprop, data: {source: arm, rows: 4}, backprop: {hidden: [4], accumulate: 4}}",
    "{model: category, data: {source: characters}}",
};

/* A config takes one choice of each row for its model. */
static const char *const choices[][MOST_CHOICES] = {
    {"kohonen.rule=shift", "kohonen.rule=bubble", "kohonen.rule=gaussian"},
    {"kohonen.training=online", "kohonen.training=batch"},
    {"kohonen.format=U0.8", "kohonen.format=float"},
    {"kohonen.metric=euclidean", "kohonen.metric=manhattan"},
    {"kohonen.winner=chain", "kohonen.winner=grid", "kohonen.winner=central"},
    {"backprop.format=Q3.12", "backprop.format=float"},
    {"backprop.propagation=sign", "backprop.propagation=random", "backprop.propagation=mirror",
     "backprop.propagation=partial-sum", "backprop.propagation=exact"},
    {"backprop.replicas=1", "backprop={replicas: 2, gradient: top-k}",
     "backprop={replicas: 2, gradient: threshold}", "backprop={replicas: 2, gradient: sign}"},
    {"backprop.init=random", "backprop.init=0.1"},
    {"category.inputs=normalized", "category.inputs=bipolar"},
    {"machine.unrolled=false", "machine.unrolled=true"},
    {"machine.timing=packet", "machine.timing=bound"},
    {"machine.cells=auto", "machine.cells=fast"},
    {"machine.pj.memory=by-size", "machine.pj.memory=10"},
    {"machine.pns_per_chip=null", "machine.pns_per_chip=2"},
    {"machine.on_chip.topology=null", "machine.on_chip.topology=ring"},
    {"machine.on_chip.width=8", "machine.on_chip.width=unlimited"},
    {"machine.off_chip.width=8", "machine.off_chip.width=unlimited"},
};

static Config *draw_config(int number) {
    Dice dice = {.seed = number};
    Config *config;
    assert_ok(pnsim_config_parse(models[number % COUNT_OF(models)], NULL, &config));
    assert_ok(pnsim_config_set(config, "presentations=40", NULL));
    assert_ok(pnsim_config_set(config, "machine.pns=4", NULL));
    const char *model = config_word(config, &config->model);
    for (int row = 0; row < COUNT_OF(choices); row++) {
        int count = 1;
        while (count < MOST_CHOICES && choices[row][count])
            count++;
        const char *choice = choices[row][roll(&dice, 0, count - 1)];
        if (strncmp(choice, model, strlen(model)) == 0 || strncmp(choice, "machine", 7) == 0)
            assert_ok(pnsim_config_set(config, choice, NULL));
    }
    return config;
}

/* A value that is not the default. */
static const char *other_value(const Key *key) {
    switch (key->type) {
    case KEY_CHOICE:
        return key->words[key->fallback && strcmp(key->fallback, key->words[1]) == 0 ? 0 : 1];
    case KEY_BOOLEAN:
        return "true";
    case KEY_FORMAT:
        return "Q1.5";
    case KEY_INTEGERS:
        return "[4, 1]";
    case KEY_REALS:
        return "[1, 2, 3, 4, 5, 6, 7, 8]";
    default:
        return key->least > 5 ? "20" : key->most >= 5 ? "5" : "0.3";
    }
}

static char *outcome_of(const Config *config) {
    Pnsim *simulation;
    Summary *summary;
    char *text;
    size_t bytes;
    assert_ok(pnsim_create(config, NULL, MPI_COMM_NULL, &simulation));
    assert_ok(pnsim_step(simulation, INT64_MAX, NULL));
    assert_ok(pnsim_summary(simulation, false, &summary));
    FILE *out = open_memstream(&text, &bytes);
    fputs(pnsim_summary_text(summary, "checksum"), out);
    print_json(out, summary_find(summary, "cost"));
    print_json(out, summary_find(summary, "traffic"));
    fclose(out);
    summary_destroy(summary);
    pnsim_destroy(simulation);
    return text;
}

/* All idle keys of a config are changed at once, which takes two short runs. */
START_TEST(idle_keys_change_nothing) {
    int tries[1024] = {0};
    notice_redirect((NoticeHandler){0});
    for (int number = 0; number < CONFIGS; number++) {
        Config *config = draw_config(number), *changed;
        assert_ok(config_copy(config, &changed));
        for (int index = 0; index < key_listed_count(); index++) {
            const Key *key = key_at(index);
            if (!config_uses(config, key) || !config_unmet_need(config, key) ||
                (key->rival && changed->places[key_rival(key)]))
                continue;
            assert_ok(config_assign(changed, "test", key->name, other_value(key)));
            tries[index]++;
        }
        char *before = outcome_of(config), *after = outcome_of(changed);
        const char *yaml;
        assert_ok(config_given_to_yaml(changed, &changed->arena, &yaml));
        ck_assert_msg(strcmp(before, after) == 0, "some idle key has an effect in %s", yaml);
        free(before);
        free(after);
        config_destroy(config);
        config_destroy(changed);
    }
    for (int index = 0; index < key_listed_count(); index++)
        ck_assert_msg(!key_at(index)->need || tries[index] > 0, "%s", key_at(index)->name);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, idle_keys_change_nothing);
}
