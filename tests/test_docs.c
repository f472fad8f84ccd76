/* The manuals stay true: their examples run, and they list the options that exist. */
#include "suites.h"

#include "support.h"

/* Whether `actual` is the expected lines, where a line "..." stands for any lines. */
static bool matches(const char *expected, const char *actual) {
    if (*expected == '\0')
        return *actual == '\0';
    const size_t length = strcspn(expected, "\n") + 1;
    if (strncmp(expected, "...\n", length) != 0)
        return strncmp(expected, actual, length) == 0 &&
               matches(expected + length, actual + length);
    while (!matches(expected + length, actual)) {
        actual = strchr(actual, '\n');
        if (!actual++)
            return false;
    }
    return true;
}

static const char *const pages[] = {"README.md", "docs/commands.md", "docs/notation.md",
                                    "docs/tables.md", "docs/verify.md"};

START_TEST(console_examples_print_what_they_show) {
    char *examples = dice_copy_string(
        shell("awk '/^```/ { inside = ($0 == \"```console\"); next } inside' \"$SOURCE/%s\" | "
              "sed 's|^\\$ scripts/run|$ dicecalc|'",
              pages[_i])
            .out);
    ck_assert(strncmp(examples, "$ ", 2) == 0);
    for (char *command = examples + 2; command;) {
        char *next = strstr(command, "\n$ ");
        if (next)
            next[1] = '\0';
        char *expected = strchr(command, '\n');
        ck_assert_ptr_nonnull(expected);
        *expected++ = '\0';
        const struct outcome outcome = shell("%s", command);
        ck_assert_msg(matches(expected, outcome.out) && (*expected || outcome.status == 0),
                      "%s: %s printed:\n%.1200s%.400s", pages[_i], command, outcome.out,
                      outcome.err);
        command = next ? next + 3 : NULL;
    }
    dice_free(examples);
}
END_TEST

START_TEST(the_readme_chart_is_current) {
    assert_prints("grep 'dicecalc .* -o docs/chart.svg' \"$SOURCE/README.md\" >make-chart && "
                  "mkdir docs && sh make-chart && cmp docs/chart.svg \"$SOURCE/docs/chart.svg\"",
                  "");
}
END_TEST

static const char *const commands[] = {"", "verify", "table", "straight", "josephus", "add"};

START_TEST(help_examples_run) {
    /* verify's examples need the user's own files and programs. */
    const struct outcome outcome =
        shell("dicecalc %s --help | sed -n '/^Examples/,/^$/s/^  \\(dicecalc\\)/\\1/p' | "
              "sed 's/  .*//' >examples && test -s examples && sh -e examples",
              commands[_i]);
    ck_assert_msg(outcome.status == 0 || strcmp(commands[_i], "verify") == 0, "%s", outcome.err);
}
END_TEST

/* --help is printed from the option tables, so it stands for them. */
#define OPTIONS_IN_HELP "dicecalc %s --help | sed -n 's/^  \\(-., \\)*\\(--[a-z-]*\\).*/\\2/p'"

START_TEST(completions_offer_each_commands_options) {
    const char *name = *commands[_i] ? commands[_i] : "2d6";
    const struct outcome outcome = shell(
        OPTIONS_IN_HELP
        " | sort >expected && test -s expected && "
        "bash -c '. \"$SOURCE/data/bash/dicecalc\"; COMP_WORDS=(dicecalc %s --); COMP_CWORD=2; "
        "_dicecalc; printf \"%%s\\n\" \"${COMPREPLY[@]}\"' | sort | diff expected - && "
        "sed -n '/^    \\(general\\|%s\\)=(/,/^    )/p' \"$SOURCE/data/zsh/_dicecalc\" | "
        "grep -o \"^ *'--[a-z-]*\" | tr -d \" '\" | sort | diff expected -",
        commands[_i], name, *commands[_i] ? name : "roll");
    ck_assert_msg(outcome.status == 0, "%s: %s%s", name, outcome.out, outcome.err);
}
END_TEST

START_TEST(the_man_page_has_every_option) {
    const struct outcome outcome =
        shell("for command in '' verify table straight josephus add; do " OPTIONS_IN_HELP
              "; done | sort -u >expected && test -s expected && "
              "sed -n '/^\\.TP/{n;s/\\\\-/-/g;p;}' \"$SOURCE/data/dicecalc.1\" | "
              "grep -o -e '--[a-z-]*' | sort -u | diff expected -",
              "$command");
    ck_assert_msg(outcome.status == 0, "%s%s", outcome.out, outcome.err);
}
END_TEST

Suite *docs_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("docs", &tests);
    tcase_add_loop_test(tests, console_examples_print_what_they_show, 0, COUNT_OF(pages));
    tcase_add_test(tests, the_readme_chart_is_current);
    tcase_add_loop_test(tests, help_examples_run, 0, COUNT_OF(commands));
    tcase_add_loop_test(tests, completions_offer_each_commands_options, 0, COUNT_OF(commands));
    tcase_add_test(tests, the_man_page_has_every_option);
    return suite;
}
