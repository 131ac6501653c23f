#include "unit.h"

#include "base/document.h"
#include "run/interpolation.h"
#include "run/overrides.h"

static const struct node *parse(const char *text) {
    return document_parse(arena, text, strlen(text), "a.yaml", error);
}

TEST(scalars_are_typed_as_in_yaml_1_1) {
    static const struct {
        const char *text;
        enum node_kind kind;
        double number;
    } cases[] = {
        {"yes", NODE_BOOLEAN, 1},   {"Off", NODE_BOOLEAN, 0},   {"010", NODE_INTEGER, 8},
        {"1:30", NODE_INTEGER, 90}, {"0x1f", NODE_INTEGER, 31}, {"1_000", NODE_INTEGER, 1000},
        {"-1.5", NODE_FLOAT, -1.5}, {"~", NODE_NULL, 0},        {"'yes'", NODE_TEXT, 0},
        {"1,2,3", NODE_TEXT, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct node *value =
            parse(arena_printf(arena, "a: %s", cases[i].text))->entries.items->value;
        assert_int_equal(value->kind, cases[i].kind);
        assert_true(value->kind == NODE_TEXT || value->number == cases[i].number);
    }
}

TEST(own_keys_beat_merged_ones_and_the_first_merge_wins) {
    const struct node *merged =
        node_get(parse("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}"), "c");
    assert_string_equal(node_get(merged, "x")->text, "3");
    assert_string_equal(node_get(merged, "y")->text, "1");
    assert_string_equal(node_get(merged, "z")->text, "2");
}

TEST(faults_are_placed_by_line) {
    static const char *const cases[][2] = {
        {"a: 1\na: 2", "already on line 1"},
        {"a: 1\nb: *c", "a.yaml:2"},
        {"a:\n\tb: 2", "a.yaml:2: broken YAML: indent with spaces"},
        {"a: 1\n---\nb: 2", "second document"},
        {"a: &a [*a]", "a.yaml:1"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(parse(cases[i][0]));
        assert_error_has(cases[i][1]);
    }
}

TEST(references_keep_their_type_when_alone) {
    const struct node *root =
        parse("n: 4\nalone: ${n}\ninside: x${n}\nkept: \\${n}\nfallback: ${oc.env:ASSAY_UNSET,7}");
    root = interpolate(&(struct interpolator){arena, root, error}, root);
    assert_int_equal(node_get(root, "alone")->kind, NODE_INTEGER);
    assert_string_equal(node_get(root, "inside")->text, "x4");
    assert_string_equal(node_get(root, "kept")->text, "${n}");
    assert_string_equal(node_get(root, "fallback")->text, "7");
    root = parse("a: ${b}\nb: ${a}");
    assert_null(interpolate(&(struct interpolator){arena, root, error}, root));
    assert_error_has("back to itself");
}

TEST(an_override_leaves_other_users_of_an_anchor_alone) {
    const struct node *root =
        override_apply(arena, parse("a: &a {x: 1, y: 1}\nb: *a"), "b.x=2", error);
    assert_string_equal(node_get(node_get(root, "a"), "x")->text, "1");
    assert_string_equal(node_get(node_get(root, "b"), "x")->text, "2");
    assert_string_equal(node_get(node_get(root, "b"), "y")->text, "1");
}

static const struct node *random_tree(int depth) {
    static const struct node nowhere = {0};
    static const char *const texts[] = {"yes",  "1", "1.5",  "",  "a: b", "- x",
                                        "null", "#", "x\ny", " ", "<<",   "*a"};
    const char *text = texts[random_below(COUNT_OF(texts))];
    uint64_t shape = random_below(depth ? 4 : 2);
    if (shape < 2)
        return shape ? node_new(arena, NODE_TEXT, text, &nowhere)
                     : node_plain(arena, texts[random_below(3)], &nowhere);
    struct node *node = node_new(arena, shape == 2 ? NODE_LIST : NODE_MAP, NULL, &nowhere);
    for (uint64_t i = random_below(4); i > 0; i--) {
        struct node_entry entry = {
            shape == 2
                ? NULL
                : node_new(arena, NODE_TEXT, arena_printf(arena, "%s%d", text, (int)i), &nowhere),
            random_tree(depth - 1)};
        LIST_ADD(arena, node->entries, entry);
    }
    return node;
}

static void assert_same_tree(const struct node *a, const struct node *b) {
    assert_int_equal(a->kind, b->kind);
    assert_int_equal(a->entries.count, b->entries.count);
    assert_true(a->kind == NODE_TEXT ? text_equal(a->text, b->text) : a->number == b->number);
    for (size_t i = 0; i < a->entries.count; i++) {
        if (a->kind == NODE_MAP)
            assert_string_equal(a->entries.items[i].key->text, b->entries.items[i].key->text);
        assert_same_tree(a->entries.items[i].value, b->entries.items[i].value);
    }
}

TEST(what_is_written_reads_back_the_same) {
    for (int i = 0; i < 500; i++) {
        const struct node *tree = random_tree(4), *read = parse(document_to_yaml(arena, tree));
        assert_non_null(read);
        assert_same_tree(tree, read);
    }
}

TEST(a_damaged_file_is_read_or_refused_by_name) {
    for (int i = 0; i < 3000; i++) {
        char *text =
            arena_text(arena, "v: &v {a: [1, 2], b: '${v.a}'}\nw:\n  <<: *v\n  c: |\n    x\n");
        for (int slips = 0; slips < 3; slips++)
            text[random_below(strlen(text))] = "&*{}[]:'\"\n <$!"[random_below(14)];
        const struct node *root = parse(text);
        if (!root || !interpolate(&(struct interpolator){arena, root, error}, root))
            assert_error_has("a.yaml");
    }
}

RUN_TESTS(CASE(scalars_are_typed_as_in_yaml_1_1),
          CASE(own_keys_beat_merged_ones_and_the_first_merge_wins), CASE(faults_are_placed_by_line),
          CASE(references_keep_their_type_when_alone),
          CASE(an_override_leaves_other_users_of_an_anchor_alone),
          CASE(what_is_written_reads_back_the_same),
          CASE(a_damaged_file_is_read_or_refused_by_name))
