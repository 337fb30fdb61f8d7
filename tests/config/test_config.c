#include <stdlib.h>

#include "config/value.h"
#include "support/suite.h"

static Config *config;
static Arena arena;

static void set_up(void) {
    assert_ok(config_create(&config));
}

static void tear_down(void) {
    config_destroy(config);
    arena_free(&arena);
}

static const char *const refusals[][2] = {
    {"seed: 1\nkohonen:\n  mpa: [8]",
     "c.yaml:3: unknown key 'kohonen.mpa'; did you mean 'kohonen.map'"},
    {"kohonon:\n  map: [8]", "c.yaml:1: unknown key 'kohonon'; did you mean 'kohonen'?"},
    {"pns: 4", "did you mean 'machine.pns'?"},
    {"seed: 1\nseed: 2", "c.yaml:2: seed is given twice"},
    {"data: {rows: 5}\ndata.rows: 6", "c.yaml:2: data.rows is given twice"},
    {"data: {rows: 5}\ndata: {dims: 6}", "c.yaml:2: data is given twice"},
    {"seed: 1.5", "c.yaml:1: seed: expected a whole number"},
    {"seed: 0x10", "not '0x10'"},
    {"seed:", "not an empty value"},
    {"presentations: 18,000", "not '18,000'"},
    {"kohonen: {rate: .nan}", "not '.nan'"},
    {"kohonen: {map: 8x8}", "expected a list of whole numbers"},
    {"kohonen: {rule: bubbel}", "expected shift, bubble or gaussian, not 'bubbel'"},
    {"kohonen: {format: Q12.12}", "up to 24 bits"},
    {"kohonen: {stretch: {from: 4, to: 0.5}}", "from 1 to"},
    {"kohonen: {rate: {from: 0.5}}", "needs both from and to"},
    {"kohonen: {rate: {from: 0,5, to: 0,1}}", "expected from, to and over"},
    {"kohonen: {alpha: {5: 1}}", "must include presentation 0"},
    {"kohonen: {alpha: {0: 1, 0.0: 2}}", "presentation 0 is repeated"},
    {"kohonen: {wrap: maybe}", "true or false"},
    {"kohonen: {delay:3}", "a colon and a space"},
    {"machine: {levels: []}", "c.yaml:1: machine.levels: expected a list of levels"},
    {"machine:\n  levels:\n  - {size: 4}", "c.yaml:3: machine.levels: level 1 needs a name"},
    {"machine.levels: [{name: a}, {name: a/b}]", "level 2 needs a name of up to 40 letters"},
    {"machine.levels: [{name: a}, {name: A}]", "two levels are named 'A'"},
    {"machine.levels: [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q]", "the limit of 16"},
    {"machine.levels: [{name: a, widht: 8}]", "did you mean 'machine.levels.a.width'?"},
    {"machine.levels: [{name: a}, {name: b}, {name: c, width: 0}]",
     "machine.levels.c.width: expected"},
    {"machine.levels.rack.width: 8", "no such level, only chip, board"},
    {"machine: {pns_per_chip: 4, levels: [{name: a, size: 8}]}",
     "machine.levels.a.size is given twice"},
    {"kohonen: {winner: [chain, ring]}", "not 'ring'"},
    {"kohonen: 5", "kohonen must hold lines"},
    {"kohonen:\n\tmap: [8]", "c.yaml:2: found a tab"},
    {"kohonen:\n  map: [8, 8\nseed: 1", "from line 2"},
    {"seed: 1\n# caf\xe9\nmodel: kohonen", "c.yaml:2: "},
    {"seed: 1\n---\nseed: 2", "c.yaml:3: found a second YAML document"},
    {"# \xc2\xa0\nseed:\xc2\xa0"
     "1",
     "c.yaml:2: found a no-break space"},
    {"seed: 1\nkohonen: {map: [1,024]}", "c.yaml:2: '1,024' would be two values"},
    {"```yaml\nseed: 1", "c.yaml:1: found a backquote"},
    {"\x89HDF\r\n", "is an HDF5 file"},
    {"# nothing\n", "the config is empty"},
    {"- seed: 1", "a config must hold lines"},
    {"machine: &loop {on_chip: *loop}", "c.yaml:1: an alias is used inside its own anchor"},
    {"machine: &loop {<<: *loop}", "an alias is used inside its own anchor"},
    {"seed: 1\n<<: 5", "c.yaml:2: << takes a mapping"},
    {"<<: {seed: 1}\n<<: {seed: 2}", "c.yaml:2: << is given twice"},
    {"<<: {seed: 1}\nseed: 2\nseed: 3", "c.yaml:3: seed is given twice"},
    {"'<<': {seed: 1}", "unknown key '<<'"},
    {"data: {order: yes}", "expected shuffle or sequential"},
    {"%TAG !a! b\n---\nseed: 1", "c.yaml:1: found a %TAG directive"},
};

START_TEST(a_bad_config_is_refused_with_place_and_cause) {
    assert_invalid(config_read_text(config, "c.yaml", refusals[_i][0]), refusals[_i][1]);
}
END_TEST

static const char *const spellings[] = {
    "presentations: 2000\nkohonen:\n  map: [6]\n  wrap: true\n  format: U0.8\n",
    "\xef\xbb\xbf---\r\npresentations: 2000 # c\r\nkohonen:\r\n    map:\r\n    - 6\r\n"
    "    wrap: Yes\r\n    format: u0.8\r\nmachine:\r\n---\r\n",
    "{\"presentations\": 2e3, \"kohonen\": {\"map\": 6, \"wrap\": true, \"format\": \"U0.8\"}}",
    "presentations: '2000'\nkohonen.map: [6.0]\nkohonen.wrap: on\nkohonen: {format: U0.8, rate: ~}",
    "presentations: 2000\nmachine: Null\nkohonen: {map: 6, wrap: YES, format: U0.8, rate: NULL}",
    "kohonen: {wrap: true, <<: [{<<: {map: 6}, wrap: false}, {map: 7, format: U0.8}]}\n"
    "<<: {presentations: 2000, kohonen: {delay: 3}}",
    "presentations: 2000\nkohonen: {map: 6, wrap: true, format: U0.8, stop: &none {}, <<: *none}",
};

START_TEST(spellings_of_one_config_agree) {
    Config *other;
    assert_ok(config_create(&other));
    assert_ok(config_read_text(config, "a", spellings[0]));
    assert_ok(config_read_text(other, "b", spellings[_i]));
    ck_assert_int_eq(other->kohonen.map.items[0], 6);
    ck_assert_ptr_null(config_difference(config, other, CHANGES_HOST, &arena));
    config_destroy(other);
}
END_TEST

static char *repeated(const char *start, const char *piece, int64_t times) {
    char *text = arena_alloc(&arena, (int64_t)(strlen(start) + times * strlen(piece) + 1), 1);
    char *end = stpcpy(text, start);
    while (times-- > 0)
        end = stpcpy(end, piece);
    return text;
}

START_TEST(input_past_a_limit_is_refused) {
    assert_invalid(config_read_text(config, "c", repeated("seed: ", "[", 1000000)), "32 levels");
    assert_invalid(config_read_text(config, "c", repeated("seed: [&a 1", ", *a", 2000)), "aliases");
    assert_invalid(config_read_text(config, "c", repeated("seed: [", "&a 1, ", 50000)), "anchors");
    assert_invalid(config_read_file(config, "/dev/zero"), "4 MiB");
}
END_TEST

START_TEST(aliases_that_double_are_refused) {
    const char *text = "k0: &k0 {seed: 1}\n";
    for (int level = 1; level < 100; level++)
        text = arena_format(&arena,
                            _i ? "%sk%d: &k%d {<<: [*k%d, *k%d]}\n" : "%sk%d: &k%d [*k%d, *k%d]\n",
                            text, level, level, level - 1, level - 1);
    assert_invalid(config_read_text(config, "c", text), "aliases expand to more than the limit");
}
END_TEST

START_TEST(a_choice_of_true_or_false_takes_yes_and_no) {
    assert_ok(config_read_text(config, "c", "data: {header: yes, label: no, test: 'Null'}"));
    ck_assert_int_eq(config->data.header, HEADER_PRESENT);
    ck_assert_str_eq(config->data.label, "no");
    ck_assert_str_eq(config->data.test, "Null");
    assert_ok(config_assign(config, "--set", "data.header", "Off"));
    ck_assert_int_eq(config->data.header, HEADER_ABSENT);
    assert_invalid(config_assign(config, "--set", "data", "null"), "data must hold lines");
}
END_TEST

START_TEST(a_refused_value_changes_nothing) {
    const char *const changes[][2] = {
        {"kohonen.map", "[4, x]"}, {"seed", "2.5"},
        {"kohonen.init", "[]"},    {"kohonen.format", "Q9.99"},
        {"data.ignore", "[[a]]"},  {"kohonen.rate", "{from: 9, to: 0}"}};
    const char *before, *after;
    assert_ok(config_assign(config, "--set", "kohonen.map", "[2, 3]"));
    assert_ok(config_to_yaml(config, &config->arena, &before));
    for (int i = 0; i < COUNT_OF(changes); i++)
        assert_invalid(config_assign(config, "--set", changes[i][0], changes[i][1]), "expected");
    assert_ok(config_to_yaml(config, &config->arena, &after));
    ck_assert_str_eq(after, before);
}
END_TEST

START_TEST(paths_follow_their_file_but_not_a_command_line) {
    assert_ok(config_read_text(config, "runs/c.yaml", "data: {source: band, test: t.csv}"));
    ck_assert_str_eq(config->data.source, "band");
    ck_assert_str_eq(config->data.test, "runs/t.csv");
    assert_ok(config_assign(config, "--set", "data.test", "t.csv"));
    ck_assert_str_eq(config->data.test, "t.csv");
}
END_TEST

START_TEST(a_preset_lies_beneath_the_users_keys) {
    assert_ok(config_read_text(config, "c", "machine: {pns: 7, preset: cnaps}"));
    assert_ok(config_complete(config));
    ck_assert_int_eq(config->machine.pns, 7);
    ck_assert_int_eq(config->machine.levels[0].size, 64);
    assert_ok(config_assign(config, "--set", "machine.preset", "cnap"));
    assert_invalid(config_complete(config),
                   "--set: machine.preset: there is no file 'cnap'; expected a path, slow, thesis");
}
END_TEST

static const char *const disagreements[][2] = {
    {"machine: {chips: 4}", "machine.chips: needs machine.pns_per_chip"},
    {"machine: {chips: 4, pns_per_chip: 2, pns: 9}", "these chips hold 8 PNs"},
    {"machine: {off_chip: {latency: 1, latency_ns: 5}}", "give this or latency_ns, not both"},
    {"machine: {levels: [{name: a}], off_chip: {width: 4}}", "the machine has no level 2"},
    {"machine: {preset: configs/lwta-band.yaml}", "a machine file holds only machine keys"},
};

START_TEST(keys_that_disagree_are_refused) {
    assert_ok(config_read_text(config, "c", disagreements[_i][0]));
    assert_invalid(config_complete(config), disagreements[_i][1]);
}
END_TEST

START_TEST(a_later_key_replaces_its_rival) {
    assert_ok(
        config_read_text(config, "c", "machine: {preset: configs/machines/chiplet.yaml, pns: 7}"));
    assert_ok(config_assign(config, "--set", "machine.chips", "3"));
    assert_ok(config_assign(config, "--set", "machine.levels.board.latency_ns", "50"));
    assert_ok(config_complete(config));
    ck_assert_int_eq(config->machine.pns, 768);
    ck_assert_double_eq(config->machine.levels[1].latency_ns, 50);
    ck_assert(!config_is_set(config, &config->machine.levels[1].latency));
}
END_TEST

START_TEST(a_list_of_levels_replaces_the_levels_beneath_it) {
    assert_ok(config_read_text(config, "c", "machine: {preset: chiplet, on_chip: {width: 3}}"));
    assert_ok(config_assign(config, "--set", "machine.levels",
                            "[{name: die, size: 4}, {name: a, size: 2}, {name: b}]"));
    assert_ok(config_assign(config, "--set", "machine.levels.b", "{width: 5}"));
    assert_ok(config_complete(config));
    ck_assert_int_eq(config->machine.pns, 4096);
    ck_assert_int_eq(config->machine.levels[0].width, 32);
    ck_assert_int_eq(config->machine.levels[2].width, 5);
    ck_assert_int_eq(config->machine.levels[2].latency, 4);
}
END_TEST

START_TEST(another_models_section_needs_a_model) {
    assert_ok(config_read_text(config, "c", "backprop: {rate: 0.1}"));
    assert_invalid(config_complete(config), "c:1: backprop.rate: ");
}
END_TEST

static const char *some_value(Dice *dice, const Key *key) {
    const double real = key->least + (key->most - key->least) * (double)roll(dice, 0, 999) / 1003;
    const long long whole = roll(dice, (int64_t)key->least, (int64_t)fmin(key->most, 1e9));
    const char *const choices[][2] = {
        [KEY_INTEGER] = {arena_format(&arena, "%lld", whole), key->words ? *key->words : "~"},
        [KEY_REAL] = {arena_format(&arena, "%.17g", real), "~"},
        [KEY_BOOLEAN] = {"true", "false"},
        [KEY_CHOICE] = {key->words ? key->words[0] : "", key->words ? key->words[1] : ""},
        [KEY_CHOICES] = {"tree", "[chain, bus]"},
        [KEY_LEVELS] = {"[a, b, c]", "[{name: Null1, latency: 3}]"},
        [KEY_TEXT] = {"'a: \"b\" #\\c'", "\"null\""},
        [KEY_PATH] = {"'/x y/\xc3\xa9, z.csv'", "/data.h5:/rows"},
        [KEY_FORMAT] = {"Q0.7", "float"},
        [KEY_SCHEDULE] = {arena_format(&arena, "{9: %.17g, 0: %lld}", real, whole),
                          arena_format(&arena, "{from: %.17g, to: %lld}", real, whole)},
        [KEY_INTEGERS] = {arena_format(&arena, "[%lld, %lld]", whole, whole), "[]"},
        [KEY_REALS] = {arena_format(&arena, "[%.17g, 1]", real), "[]"},
        [KEY_PARTS] = {roll(dice, 0, 1) ? "0.7%" : "100%", "[3, 17]"},
        [KEY_TEXTS] = {"[1, 'a,b', '[']", "x"},
        [KEY_INIT] = {"-0.1", "[/a.csv, /b.csv]"},
    };
    return choices[key->type][roll(dice, 0, 1)];
}

START_TEST(any_config_survives_copying_and_yaml) {
    Dice dice = {.seed = _i};
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (roll(&dice, 0, 1) && value_field(config, key) != &config->machine.preset)
            assert_ok(config_assign(config, "--set", key->name, some_value(&dice, key)));
    Config *copy, *reread;
    const char *yaml;
    assert_ok(config_copy(config, &copy));
    assert_ok(config_to_yaml(config, &arena, &yaml));
    config_destroy(config);
    config = copy;
    assert_ok(config_create(&reread));
    assert_ok(config_read_text(reread, "elsewhere/c.yaml", yaml));
    ck_assert_ptr_null(config_difference(copy, reread, CHANGES_HOST, &arena));
    assert_ok(config_assign(reread, "--set", "machine.pns_per_chip", "1234567"));
    ck_assert_ptr_null(config_difference(copy, reread, CHANGES_LEARNING, &arena));
    ck_assert_ptr_nonnull(config_difference(copy, reread, CHANGES_PRICE, &arena));
    config_destroy(reread);
}
END_TEST

START_TEST(every_key_is_documented) {
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++) {
        ck_assert_msg(key->meaning && (key->fallback || key->derived), "%s", key->name);
        ck_assert_int_eq(key_named(key->name), index);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_bad_config_is_refused_with_place_and_cause, 0, COUNT_OF(refusals));
    tcase_add_loop_test(tests, spellings_of_one_config_agree, 1, COUNT_OF(spellings));
    tcase_add_test(tests, input_past_a_limit_is_refused);
    tcase_add_loop_test(tests, aliases_that_double_are_refused, 0, 2);
    tcase_add_test(tests, a_choice_of_true_or_false_takes_yes_and_no);
    tcase_add_test(tests, a_refused_value_changes_nothing);
    tcase_add_test(tests, paths_follow_their_file_but_not_a_command_line);
    tcase_add_test(tests, a_preset_lies_beneath_the_users_keys);
    tcase_add_loop_test(tests, keys_that_disagree_are_refused, 0, COUNT_OF(disagreements));
    tcase_add_test(tests, a_later_key_replaces_its_rival);
    tcase_add_test(tests, a_list_of_levels_replaces_the_levels_beneath_it);
    tcase_add_test(tests, another_models_section_needs_a_model);
    tcase_add_loop_test(tests, any_config_survives_copying_and_yaml, 0, 20);
    tcase_add_test(tests, every_key_is_documented);
}
