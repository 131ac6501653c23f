#include "unit.h"

#include <unistd.h>

#include "base/file.h"
#include "fleet/hosts.h"
#include "fleet/patterns.h"

static const char *described(const host_list *hosts) {
    text_list words = {0};
    FOR_EACH (host, *hosts)
        LIST_ADD(arena, words,
                 arena_printf(arena, "%s%s%s%s%s", host->login.user ? host->login.user : "",
                              host->login.user ? "@" : "", host->address,
                              host->port ? arena_printf(arena, ":%ld", host->port) : "",
                              host->is_local ? " here" : ""));
    return text_join(arena, &words, " ");
}

static const char *listed(const char *text) {
    host_list hosts;
    return hosts_from_text(arena, text, (struct login){0}, &hosts, error) ? described(&hosts)
                                                                          : error->message;
}

static const char *saved(const char *text) {
    const char *path = arena_printf(arena, "%s/assay-test-%s", P_tmpdir, text_random(arena));
    assert_true(file_write(path, text, error));
    return path;
}

static const char *inventory(const char *text) {
    host_list hosts;
    const char *path = saved(text);
    bool read = hosts_from_file(arena, path, (struct login){0}, &hosts, error);
    unlink(path);
    return read ? described(&hosts) : error->message;
}

TEST(ranges_expand_in_both_forms) {
    assert_string_equal(listed("gpu[008-010,12],r[1-2]n[a:b]"),
                        "gpu008 gpu009 gpu010 gpu12 r1na r1nb r2na r2nb");
    assert_string_equal(listed("s[1:5:2] n[08:10];S1"), "s1 s3 s5 n08 n09 n10");
    assert_string_equal(listed("me@a:2222,[::1]:22,fe80::1,localhost,127.0.0.1:22"),
                        "me@a:2222 ::1:22 fe80::1 localhost here 127.0.0.1:22");
    assert_string_equal(listed("[1-2].rack"), "1.rack 2.rack");
}

TEST(a_range_has_as_many_hosts_as_its_ends_say) {
    for (int round = 0; round < 200; round++) {
        long first = (long)random_below(1200), count = 1 + (long)random_below(150);
        int width = (int)random_below(6);
        host_list hosts;
        assert_true(hosts_from_text(arena,
                                    arena_printf(arena, "n[%0*ld%c%0*ld]", width, first,
                                                 round % 2 ? '-' : ':', width, first + count - 1),
                                    (struct login){0}, &hosts, error));
        assert_int_equal(hosts.count, count);
        assert_string_equal(hosts.items[count - 1].name,
                            arena_printf(arena, "n%0*ld", width, first + count - 1));
    }
}

TEST(a_host_beats_its_group_and_a_group_its_parent) {
    static const char expected[] = "root@10.0.0.9 inner@a:2 own@b:2 outer@c:2 root@d:5";
    assert_string_equal(inventory("x ansible_host=10.0.0.9 # first\n[inner]\na\nb "
                                  "ansible_user='own'\n[outer]\nc\na\n[outer:children]\ninner\n"
                                  "[inner:vars]\nansible_user = "
                                  "\"inner\"\n[outer:vars]\nansible_user=outer\nansible_port=2\n"
                                  "; a comment\n[all:vars]\nansible_ssh_user=root\n[rest]\nd:5\n"),
                        expected);
    assert_string_equal(
        inventory(
            "all:\n  vars: {ansible_user: root}\n  hosts:\n    x: {ansible_host: 10.0.0.9}\n  "
            "children:\n"
            "    outer:\n      vars: {ansible_user: outer, ansible_port: 2}\n      children:\n"
            "        inner: {vars: {ansible_user: inner}, hosts: {a: , b: {ansible_user: own}}}\n"
            "        also: {hosts: {c: , a: }}\n    rest: {hosts: 'd:5'}\n"),
        expected);
}

TEST(a_port_is_a_setting_of_a_host_in_several_groups) {
    assert_string_equal(
        inventory("a:22 ansible_host=x\nb\nc:1\nc:2\n[gpu]\na\nb:23\n[other]\nb:23\n"),
        "x:22 b:23 c:1 c:2");
    assert_string_equal(inventory("n[:1] ansible_user='CORP\\bob'\n"), "CORP\\bob@n0 CORP\\bob@n1");
}

TEST(a_plain_list_reads_the_same_however_it_is_saved) {
    static const char *const forms[] = {"a\nb\nc",
                                        "\357\273\277a\r\nb\r\n\r\nc\r\n",
                                        "a\rb\rc\r",
                                        "a, b, c\n",
                                        "a b\tc\nA\n",
                                        "# ours\na slots=8\nb slots=8\nc slots=8\n",
                                        "- a\n- b\n- c\n",
                                        "a ; spare node\nb\nc\n",
                                        "[ALL]\n a\n b \nc\n"};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_string_equal(inventory(forms[i]), "a b c");
}

TEST(what_cannot_be_read_is_refused_with_its_cause) {
    static const char *const cases[][2] = {
        {"", "no host is named"},
        {"a\n[x:var]\n", ":2: a section is"},
        {"[x]\na\n[x:children]\ny\n[y:children]\nx\n", "contains itself"},
        {"[gpu]\na\n[gpus:vars]\nansible_port=2\n", "no section [gpus]"},
        {"[gpu]\na\n[x:children]\ngpus\n", "no section [gpus]"},
        {"n1 ansible_host=x1\nN1 ansible_host=x2\n", "letter case"},
        {"a ansible_user = me\n", "no spaces around"},
        {"a ansible_user='{{ me }}'\n", "template"},
        {"a ansible_connection=winrm\n", "neither ssh nor local"},
        {"all:\n  host:\n    a:\n", "the nearest is 'hosts'"},
        {"n[1-9][000-999][000-999]\n", "more than 100000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        inventory(cases[i][0]);
        assert_error_has(cases[i][1]);
    }
}

static const char *rounds_of(struct schedule schedule) {
    static const char *const names[] = {"0", "1", "2", "3", "4", "5", "6", "7"};
    text_list rounds = {0};
    for (group_list groups; (groups = schedule_next(arena, &schedule)).count;)
        LIST_ADD(arena, rounds, round_text(arena, &groups, names));
    return text_join(arena, &rounds, " / ");
}

TEST(patterns_give_superbenchs_groups) {
    const struct traffic_pattern pairs = {PATTERN_PAIR_WISE},
                                 threes = {PATTERN_K_BATCH, .batch = 3};
    assert_string_equal(rounds_of((struct schedule){&(struct traffic_pattern){0}, 4}), "0,1,2,3");
    assert_string_equal(rounds_of((struct schedule){&threes, 8}), "0,1,2;3,4,5");
    assert_string_equal(rounds_of((struct schedule){&threes, 2}), "");
    assert_string_equal(rounds_of((struct schedule){&pairs, 1}), "");
    assert_string_equal(rounds_of((struct schedule){&pairs, 4}), "0,3;1,2 / 0,1;2,3 / 0,2;3,1");
    assert_string_equal(rounds_of((struct schedule){&pairs, 5}),
                        "1,4;2,3 / 0,1;3,4 / 0,2;3,1 / 0,3;4,2 / 0,4;1,2");
}

TEST(pair_wise_has_every_pair_once_and_no_host_twice_in_a_round) {
    for (size_t hosts = 2; hosts < 60; hosts++) {
        struct schedule schedule = {&(struct traffic_pattern){PATTERN_PAIR_WISE}, hosts};
        bool *met = NEW_ARRAY(arena, bool, hosts *hosts);
        size_t pairs = 0;
        for (group_list groups; (groups = schedule_next(arena, &schedule)).count;) {
            bool *busy = NEW_ARRAY(arena, bool, hosts);
            FOR_EACH (pair, groups) {
                size_t a = pair->items[0], b = pair->items[1];
                assert_false(a == b || busy[a] || busy[b] || met[a * hosts + b]);
                busy[a] = busy[b] = met[a * hosts + b] = met[b * hosts + a] = true;
                pairs++;
            }
        }
        assert_int_equal(pairs, hosts * (hosts - 1) / 2);
    }
}

TEST(topo_aware_pairs_by_the_cables_between_hosts) {
    const char *path =
        saved("Switch 4 \"S-a\" # \"leaf\"\n[1] \"H-1\"[1]\n[2] \"H-2\"[1]\n[3] \"S-c\"[1]\r\n\n"
              "Switch 4 \"S-b\"\n[1] \"H-3\"[1]\n[3] \"S-c\"[2]\nSwitch 4 \"S-c\"\n[1] "
              "\"S-a\"[3]\n[2] \"S-b\"[3]\n"
              "Ca 1 \"H-04\"\n[1](04) \"S-b\"[2]\n");
    const struct fabric *fabric = fabric_read(arena, path, NULL, error);
    unlink(path);
    text_list guids[5];
    for (size_t i = 0; i < COUNT_OF(guids); i++)
        guids[i] = text_split(arena, arena_printf(arena, "0000:0000:0000:000%zu", i + 1), " ");
    assert_string_equal(
        rounds_of((struct schedule){&(struct traffic_pattern){PATTERN_TOPO_AWARE, .min_dist = 2, 6},
                                    5, fabric, guids}),
        "0,1;2,3 / 0,2;1,3");
}

RUN_TESTS(CASE(ranges_expand_in_both_forms), CASE(a_range_has_as_many_hosts_as_its_ends_say),
          CASE(a_host_beats_its_group_and_a_group_its_parent),
          CASE(a_port_is_a_setting_of_a_host_in_several_groups),
          CASE(a_plain_list_reads_the_same_however_it_is_saved),
          CASE(what_cannot_be_read_is_refused_with_its_cause),
          CASE(patterns_give_superbenchs_groups),
          CASE(pair_wise_has_every_pair_once_and_no_host_twice_in_a_round),
          CASE(topo_aware_pairs_by_the_cables_between_hosts))
