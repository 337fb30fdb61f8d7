/* Text as people save it. Each case is a file, its keys, and what is read or why it is refused. */
#include <stdio.h>
#include <stdlib.h>

#include "config/config.h"
#include "data/lookalikes.h"
#include "data/readers/reader.h"
#include "support/suite.h"

typedef struct {
    const char *text, *expected;
    const char *keys, *name;
} Case;

#define NAMED "x,y| 1.5 2 a; -3 0.1 b;"
#define UNNAMED "| 1.5 2 a; -3 0.1 b;"
#define ARFF "@relation r\n@attribute x real\n@attribute y real\n@attribute kind {a,b}\n@data\n"
#define PLAIN "| 1.5 2; -3 0.1;"

static const Case readable[] = {
    {"x,y,kind\n1.5,2,a\n-3,0.1,b\n", .expected = NAMED},
    {"kind,x,y\na,1.5,2\nb,-3,0.1", .expected = NAMED},
    {"1.5,2,a\n-3,0.1,b\n", .expected = UNNAMED},
    {"a,1.5,2\nb,-3,0.1\n", .expected = UNNAMED},
    {"\xEF\xBB\xBFx,y,kind\r\n1.5,2,a\r\n\r\n-3,1E-001,b\r\n", .expected = NAMED},
    {"\xEF\xBB\xBF"
     "1.5,2\r-3,.1\r",
     .expected = PLAIN},
    {"x;y;kind\n1,5;2;a\n-3;0,1;b\n", .expected = NAMED},
    {"1,5;2\n-3;0,1\n", .expected = PLAIN},
    {"1,5 2\n-3 0,1\n", .expected = PLAIN},
    {"\"1,5\",2\n-3,\"0,1\"\n", .expected = PLAIN},
    {"x\ty\tkind\n1.5\t2\ta\n-3\t0.1\tb\n", .expected = NAMED},
    {"x\t\ty\tkind\n1.5\t\t2\ta\n-3\t\t0.1\tb\n", .expected = NAMED},
    {"x|y|kind\n1.5|2|a\n-3|0.1|b\n", .expected = NAMED},
    {"  x    y kind\n  1.5  2 \t a \n -3 0.1\t\"b\"\n", .expected = NAMED},
    {"x, y , kind\n1.5, 2 , a \n-3, 0.1, \"b\"\n", .expected = NAMED},
    {"\"x\",\"y\",\"kind\"\n\"1.5\",\"2\",\"a\"\n\"-3\",\"0.1\",\"b\"\n", .expected = NAMED},
    {"x,y,kind,\n1.5,2,a,\n-3,0.1,b,\n,,,\n", .expected = NAMED},
    {"x,y,kind\n1.5,2,a,\n-3,0.1,b,\n", .expected = NAMED},
    {"# made today\nx,y,kind\n#9,9,c\n1.5,2,a\n  \n-3,0.1,b\n", .expected = NAMED},
    {"Results of run 3\n\nx,y,kind\n1.5,2,a\n-3,0.1,b\n", .expected = NAMED},
    {"Results,,\nSaved,2024,\nx,y,kind\n1.5,2,a\n-3,0.1,b\n", .expected = NAMED},
    {"Results of run 3\n1.5 2\n-3 0.1\n", .expected = PLAIN},
    {"Results,\n1.5,2\n-3,0.1\n", .expected = PLAIN},
    {"sep=;\nx;y;kind\n1.5;2;a\n-3;0.1;b\n", .expected = NAMED},
    {"```csv\nx,y,kind\n1.5,2,a\n-3,0.1,b\n```\n", .expected = NAMED},
    {",x,y,kind\n0,1.5,2,a\n1,-3,0.1,b\n", .expected = NAMED},
    {",x,y\na,1.5,2\nb,-3,0.1\n", "x,y| 1.5 2 a; -3 0.1 b;", .keys = "label: 1"},
    {"\"x\" \"y\" \"kind\"\n\"1\" 1.5 2 \"a\"\n\"2\" -3 0.1 \"b\"\n", .expected = NAMED},
    {",0,1\n0,1.5,2\n1,-3,0.1\n", .expected = "0,1| 1.5 2; -3 0.1;"},
    {"0,1,2\n.5,.5,.5\n", "0,1,2| 0.5 0.5 0.5;", .keys = "header: true"},
    {"0,1,2\n.5,.5,.5\n", "| 0 1 2; 0.5 0.5 0.5;", .keys = "header: false"},
    {"0,1,2\n3,4,5\n", .expected = "| 0 1 2; 3 4 5;"},
    {"1,=1+1\n2,a\n3,NA\n", .expected = "| 1 =1+1; 2 a; 3 NA;"},
    {"1,a\n2,b\n3,10-20\n", .expected = "| 1 a; 2 b; 3 10-20;"},
    {"sepal length\n7\n8\n", .expected = "sepal length| 7; 8;"},
    {"7\n", .expected = "| 7;"},
    {"x\n7\n8\n", .expected = "x| 7; 8;"},
    {"x,kind\n7,a\n", .expected = "x| 7 a;"},
    {"x\n1,5\n2,25\n", "x| 1.5; 2.25;", .keys = "separator: semicolon"},
    {"1,250\t2\n0,5\t3\n", .expected = "| 1.25 2; 0.5 3;"},
    {"1,250\t2\n", "| 1.25 2;", .keys = "decimal: comma"},
    {"1,250;2\n", .expected = "| 1.25 2;"},
    {"1.250\t2\n3.000\t4\n", .expected = "| 1.25 2; 3 4;"},
    {"1.125\t2\n3\t4\n", .expected = "| 1.125 2; 3 4;"},
    {"1.250,2\n3,4\n", .expected = "| 1.25 2; 3 4;"},
    {"1.250;2\n3;0.5\n", .expected = "| 1.25 2; 3 0.5;"},
    {"1.250;2\n3;4\n", "| 1.25 2; 3 4;", .keys = "decimal: point"},
    {"1.250;2\n-1.234.567,5;4\n", "| 1250 2; -1234567.5 4;", .keys = "decimal: comma"},
    {"\"1,250\",2\n\"1,234.5\",4\n", "| 1250 2; 1234.5 4;", .keys = "decimal: point"},
    {"0,1,2,3,kind\n9,7,8,1,a\n", .expected = "0,1,2,3| 9 7 8 1 a;"},
    {"kind,0.0,1.0,2.0,3.0\na,9.0,7.0,8.0,1.0\n", .expected = "0.0,1.0,2.0,3.0| 9 7 8 1 a;"},
    {"0.0,1.0,2.0\n.5,.5,.5\n", .expected = "| 0 1 2; 0.5 0.5 0.5;"},
    {"1,part\n2,part\n9,total\n", .expected = "| 1 part; 2 part; 9 total;"},
    {"0,1,2,3,y\n9,7,8,1,5\n", "0,1,2,3| 9 7 8 1 5;", .keys = "label: y"},
    {"1,2,3\n9,7,8\n", .expected = "| 1 2 3; 9 7 8;"},
    {"x,y\n,\n1.5,2\n,\n-3,0.1\n", .expected = "x,y| 1.5 2; -3 0.1;"},
    {"PAR1,BZh\n1,2\n", .expected = "PAR1,BZh| 1 2;"},
    {"2 lvq\n1.5 2 a\n-3 0.1 b\n", UNNAMED, .name = "ex.cod"},
    {"%2\n%5\n%9\t1\t0\t1\t3\n%Key\tx\tmy note\ty\tCls\n1\t1.5\tn b\t2\ta\n2\t-3\t\t0.1\tb\n",
     .expected = NAMED},
    {"% 1\n% 2\n% 9 1\n% Key x\n1 7\n", .expected = "x| 7;"},
    {"% 1\n% 1\n% 9 1\n% Key x\n1 7\n", .expected = "x| 7;"},
    {"x y kind\n\"Big one\" 1.5 2 a\n17 -3 0.1 b\n", .expected = NAMED},
    {"x y kind\n\"Big one\" 1.5 2 a\n17 -3 0.1 b\n", NAMED, .keys = "header: true"},
    {"x,y,kind\n17,1.5,2,a\n4,-3,0.1,b\n", .expected = NAMED},
    {"\"x\"\n\"1\" 7\n\"2\" 5\n", .expected = "x| 7; 5;"},
    {"Two rows\na 1.5 2\na -3 0.1\n", .expected = "| 1.5 2 a; -3 0.1 a;"},
    {"2,2,ash,elm,oak\n1.5,2,0\n-3,0.1,2\n", .expected = "| 1.5 2 0; -3 0.1 2;"},
    {"2,3,ash\n1,5,2,0\n7,3,1,0\n", .expected = "| 1 5 2 0; 7 3 1 0;"},
    {"[mm],{kg}\n1,2\n", .expected = "[mm],{kg}| 1 2;"},
    {ARFF "1.5,2,a\n-3,0.1,b\n", .expected = NAMED},
    {ARFF "1.5 2 a % first\n\n% next\n-3\t0.1\t'b'\n", .expected = NAMED},
    {ARFF "1.5, 2, \"a\"\n1,?,b\n-3 , 0.1 , b\n", NAMED, .keys = "missing: drop"},
    {"\xEF\xBB\xBF% 1\r\n@RELATION 'a b'\r\n@ATTRIBUTE\t'x 1' INTEGER [0,9]\r\n"
     "@Attribute k{ 'it\\'s, 5%' , b c}\r\n@DATA\r\n1,'it\\'s, 5%'\r\n2,b c\r\n",
     .expected = "x 1| 1 it's, 5%; 2 b c;"},
    {"x,x,\n1,2,3\n", .expected = "x,x_2,column_3| 1 2 3;"},
    {"1,\"a,\"\"b\"\"\"\n2,\"c\nd\"\n3,5\" disk\n", .expected = "| 1 a,\"b\"; 2 c\nd; 3 5\" disk;"},
    {"\"#a\",1\nb,2\n", .expected = "| 1 #a; 2 b;"},
    {"1,3.0\n2,3\n3,007\n4,3e0\n", "| 1 3; 2 3; 3 007; 4 3;", .keys = "label: 2"},
    {"id,X,y,day\n7,1,2,2024-01-02\n", "X| 1 2;", .keys = "label: Y, ignore: [1, day]"},
    {"1,2\n?,3\n#N/A,4\n5,\n6,7\n", "| 1 2; 6 7;", .keys = "missing: drop"},
    {"NA,2\n1,inf\n", "| nan 2; 1 nan;", .keys = "missing: mean"},
    {"# from SOM_PAK\n2\n# more\n1.5 2 a\n-3 0.1 b\n", UNNAMED, .name = "ex.dat"},
    {"2 hexa 2 1 bubble\n1.5 2\n-3 0.1\n", .expected = PLAIN},
    {"2\n1.5 2\nx 1\n-3 0.1\n", PLAIN, "missing: drop", "ex.dat"},
    {"2\n5\n", "| 2; 5;", .name = "column.dat"},
    {"1.5 2\n-3 0.1\n", PLAIN, .name = "table.dat"},
    {"2 2 1\n1.5\n2 1 -3\n0.1\n-1\n", PLAIN, .name = "xor.data"},
    {"2 2 1\n1.5 2 1\n-3 0.1 0\n", PLAIN, .name = "xor.train"},
    {"2 2 1\n1.5 2\n1\n-3 0.1\n0\n", PLAIN, .keys = "format: fann"},
    {"5 7 9\n1 2 3\n", "| 5 7 9; 1 2 3;", .name = "table.data"},
    {"1.5,2,a\n-3,0.1,b\n", UNNAMED, .name = "iris.data"},
};

static const Case refused[] = {
    {"", .expected = "has no rows"},
    {"x,y,kind\n", .expected = "has no rows"},
    {"1,2\n3,\n", .expected = "line 2, column 2: the value is missing"},
    {"?,2\n3,4\n", .expected = "line 1, column 1: the value is missing"},
    {"x,y\n1,NA\n", .expected = "line 2, column 2 (y): the value is missing"},
    {"1,2\nnan,4\n", .expected = "line 2, column 1: the value is missing"},
    {"1,2\n3,-inf\n", .expected = "line 2, column 2: the value is missing"},
    {"1,2\n3,1e999\n", .expected = "line 2, column 2: the value is missing"},
    {"1,2\n#DIV/0!,4\n", .expected = "line 2, column 1: the value is missing"},
    {"1,NA\n2,NA\n", "column 2: has no values", .keys = "missing: mean"},
    {"1,NA\n", "no complete rows", .keys = "missing: drop"},
    {"1,2,3\n4,5,6\n7,8\n", .expected = "line 3: has 2 cells, but the table has 3"},
    {"1,2\n4,5,6\n7,8,9\n", .expected = "line 1: has 2 cells"},
    {"x,y\n1,2\n3,4\n5,6,7\n", .expected = "line 4: has 3 cells"},
    {"1,2,a\n3,4\n5,6,c\n", .expected = "line 2: has 2 cells"},
    {"1,2,3\n4,5x,6\n", .expected = "line 2, column 2: \"5x\" is not a number"},
    {"x,y\ncm,cm\n1,2\n", .expected = "line 2, column 1 (x): \"cm\" is not a number"},
    {"1x,2,3\n4,5,6\n", .expected = "line 1: could be column names"},
    {"1x,2,3\n4,5,6\n", "\"1x\" is not a number", .keys = "header: false"},
    {"0,1,2\n.5,.5,.5\n", .expected = "data.header"},
    {"name,2019,2020,2021\na,.5,.5,.5\n", .expected = "data.header"},
    {"0,1,2\n90,70,80\n", .expected = "data.header"},
    {"a,1,5\nb,2,5\nTotal,3,10\n", .expected = "line 3: holds the totals"},
    {"2019,2020,2021\n90,70,80\n", .expected = "data.header"},
    {"a,0,1,2,3\nb,9,7,8,1\na,5,5,5,5\n", .expected = "data.header"},
    {"0,1\n.5,.5\n.1,.2\n.3,.4\n.6,.7\n", .expected = "data.header"},
    {"1.250;2\n3.125;4\n", .expected = "line 1: its points could be"},
    {"3\t4\n1.250\t2\n", .expected = "line 2: its points could be"},
    {"price\n950\n1.200\n", .expected = "line 3: its points could be"},
    {"1,250;2\n3;4\n", .expected = "line 1: its commas could be"},
    {"1.25;2\n", "\"1.25\" is not a number", .keys = "decimal: comma"},
    {"1.250.00;2\n", "\"1.250.00\" is not a number", .keys = "decimal: comma"},
    {"2\n1 2 a\n3 4 b fixed=1,1\n", "line 3: SOM_PAK's \"fixed=1,1\"", .name = "ex.dat"},
    {"%2\n%2\n%9 1\n%Key x\n1 7\n", .expected = "has 1 rows, but its ESOM header promises 2"},
    {"%1\n%2\n%9 1\n%Key x\n1\n", .expected = "line 5: has 1 cells"},
    {"%1\n%2\n%9 5\n%Key x\n1 7\n", .expected = "line 3, column 2: the type is \"5\""},
    {ARFF "{0 1.5, 2 a}\n", .expected = "line 6: is a row of sparse ARFF"},
    {ARFF "1,2,a,{5}\n", .expected = "line 6: gives the row a weight"},
    {ARFF "1,2\n", .expected = "line 6: has fewer cells"},
    {ARFF "1,2,a,3\n", .expected = "line 6: has more cells"},
    {ARFF "1,?,a\n", .expected = "line 6, column 2 (y): the value is missing"},
    {ARFF "1,2,c\n", .expected = "line 6, column 3 (kind): \"c\" is not among"},
    {ARFF "1,2,'a\n", .expected = "line 6: a quote is opened"},
    {"@relation r\n@attribute bag relational\n", .expected = "line 2: the type of bag"},
    {"@relation r\n@attribute k {a,b\n", .expected = "line 2: the list of values has no"},
    {"@relation r\n@attribute x real\n", .expected = "has no @data"},
    {"x\n1,5\n2,25\n", .expected = "data.separator"},
    {"1,250\t2\n3\t4\n", .expected = "line 1: its commas could be"},
    {"1,5;2\n1.250;3\n", .expected = "line 2, column 1: \"1.250\" is not a number"},
    {"1,\"1,234.5\"\n2,\"2,345.6\"\n", .expected = "thousands separators"},
    {"1,5%\n2,6%\n", .expected = "\"5%\" is not a number"},
    {"a,1\n#f00,2\nb,3\n", .expected = "line 2: could be a comment or a row"},
    {"1,a,b\n2,c,d\n", .expected = "column 3: holds text"},
    {"1,a\n2,\"b\n3,c\n", .expected = "line 2: a quote is opened and never closed"},
    {"1,caf\xe9\n", .expected = "line 1, column 2: the label is not UTF-8"},
    {"\xb5m,y\n1,2\n", .expected = "line 1, column 1: the name is not UTF-8"},
    {"width,kind\n1,2\n", "the nearest is \"kind\"", .keys = "label: knid"},
    {"1,2\n", "numbered 1 to 2", .keys = "ignore: [3]"},
    {"1,2\n", "named twice", .keys = "label: 2, ignore: [2]"},
    {"1,2\n", "no column of numbers left", .keys = "ignore: [1, 2]"},
    {"3\n1 2 3\n1 2\n", "line 3, column 3: the line ends", .name = "ex.dat"},
    {"2\n1 x\n", "line 2, column 2: the value is missing", .name = "ex.dat"},
    {"1\n5\n6\n", "data.format", .name = "ex.dat"},
    {"2 2 1\n0 0\n0\n1 1\n", "ends before the 2 FANN pairs", .name = "xor.data"},
    {"1 2 1\n0 0\n0\n1\n", "line 4: has more data after", .name = "xor.data"},
};

static char said[2 * MESSAGE_BYTES];

static void print_table(RawTable *table) {
    FILE *out = fmemopen(said, sizeof said, "w");
    for (int64_t i = 0; table->heading.names && i < table->inputs; i++)
        fprintf(out, i ? ",%s" : "%s", table->heading.names[table->columns[i]]);
    fputc('|', out);
    for (int64_t row = 0; row < min64(table->rows, 10); row++) {
        for (int64_t i = 0; i < table->inputs; i++)
            fprintf(out, " %.15g", raw_table_row(table, row)[i]);
        if (table->labels && table->labels[row] != NO_LABEL)
            fprintf(out, " %s", table->classes.texts.items[table->labels[row]]);
        fputc(';', out);
    }
    fclose(out);
}

static Status read_case(Case given) {
    Config *config;
    snprintf(said, sizeof said, "data: {%s}", given.keys ? given.keys : "");
    assert_ok(config_create(&config));
    assert_ok(config_read_text(config, "test", said));
    RawTable table = {
        .request = {given.name ? given.name : "t.csv", &config->data, .want = WANT_ANY_LABELS}};
    const Status status = raw_table_read_memory(&table, given.text, (int64_t)strlen(given.text));
    if (status == PNSIM_OK)
        print_table(&table);
    arena_free(&table.arena);
    config_destroy(config);
    return status;
}

START_TEST(a_saved_file_reads_like_a_clean_one) {
    assert_ok(read_case(readable[_i]));
    ck_assert_str_eq(said, readable[_i].expected);
}
END_TEST

START_TEST(a_refusal_names_the_place_and_the_cause) {
    assert_invalid(read_case(refused[_i]), refused[_i].expected);
}
END_TEST

/* Two columns that are plain for longer than the sample, and then a last line. */
START_TEST(rows_past_the_sample_are_held_to_the_same_rules) {
    static const Case endings[] = {{"1;2,5;", .expected = NULL},
                                   {"1;2;3", .expected = "line 301: has 3 cells"},
                                   {"1;two;", .expected = "line 301, column 2"}};
    char text[2000], *at = text;
    for (int row = 0; row < 300; row++)
        at = stpcpy(at, "1;2;\n");
    stpcpy(at, endings[_i].text);
    if (endings[_i].expected)
        assert_invalid(read_case((Case){.text = text}), endings[_i].expected);
    else
        assert_ok(read_case((Case){.text = text}));
}
END_TEST

static void keep_notice(const char *notice, void *context) {
    (void)context;
    snprintf(said, sizeof said, "%s", notice);
}

START_TEST(labels_that_look_alike_are_pointed_out) {
    static const char *pairs[][2] = {{"cat", "Cat"},
                                     {"cat", "cat."},
                                     {"caf\xc3\xa9", "cafe\xcc\x81"},
                                     {"ab", "\xef\xbd\x81\xef\xbd\x82"},
                                     {"a", "A"},
                                     {"\xe4\xba\xac\xe5\xa6\x87", "\xe5\x88\x98\xe7\xab\xa3"}};
    *said = '\0';
    pnsim_on_notice(keep_notice, NULL);
    assert_ok(notice_lookalikes("t.csv", (TextList){pairs[_i], 2}, "labels", "classes"));
    ck_assert_int_eq(strstr(said, "look alike") != NULL, _i < 4);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_saved_file_reads_like_a_clean_one, 0, COUNT_OF(readable));
    tcase_add_loop_test(tests, a_refusal_names_the_place_and_the_cause, 0, COUNT_OF(refused));
    tcase_add_loop_test(tests, rows_past_the_sample_are_held_to_the_same_rules, 0, 3);
    tcase_add_loop_test(tests, labels_that_look_alike_are_pointed_out, 0, 6);
}
