/* `dicecalc verify` on files, pipes and programs. */
#include "suites.h"

#include "support.h"

static const struct {
    const char *command;
    int status;
    const char *part; /* of the output, or of the error */
} cases[] = {
    {"dicecalc --counts 900 | dicecalc verify 900", 0, "OK 900d6, 4501 rows"},
    {"dicecalc --exact 600 | sort -r | dicecalc verify 600", 0, "OK"},
    {"dicecalc --counts 1200 | cut -f2 | paste -sd, - | dicecalc verify auto", 0, "OK 1200d6"},
    {"dicecalc --counts 900 | sed '4000s/$/0/' | dicecalc verify 900", 1, "sum 4899"},
    {"dicecalc --mod 1000003 30 | dicecalc verify 30 --mod 1000003", 0, "mod"},
    {"dicecalc --normal 30 | dicecalc verify 30", 2, "approximation"},
    {"dicecalc --places 4 30 | dicecalc verify 30", 0, "too coarse"},
    {"dicecalc 3 --template 'P({sum}) = {count} of {total}, or {percent}%' | dicecalc verify 3", 0,
     "OK"},
    {"for f in csv json markdown latex; do dicecalc 2d6 1d12 3d4+1 --exact --one-in --at-least "
     "--format $f >t; dicecalc verify auto t && dicecalc verify 1d12 t || exit; done",
     0, "OK 3 tables"},
    {"for f in text csv json markdown latex; do dicecalc 0 --format $f | dicecalc verify 0 || "
     "exit; done",
     0, "OK"},
    {"(dicecalc 1; dicecalc 2; dicecalc 3) | dicecalc verify auto", 0, "OK 3 tables"},
    {"for mark in , . ' ' \"'\"; do dicecalc --counts 7 | sed \"s/[0-9]\\([0-9]\\{3\\}\\)$/&#\\1/; "
     "s/[0-9]\\{3\\}#/$mark/\" | dicecalc verify 7 || exit; done",
     0, "separators"},
    {"dicecalc 3 | dicecalc verify 2 --format json", 1, "\"cause\":\"another number of dice"},
    {"head -c 70000000 /dev/zero | tr '\\0' 1 | dicecalc verify 2", 3, "64 MiB"},
    {"dicecalc verify 2 absent", 4, "absent"},
    {"dicecalc 100 --counts | gzip | dicecalc verify 100", 2, "not text"},
    {"dicecalc 3 --digits 3 --round up | dicecalc verify 3 --tolerance 1%", 0, "OK"},
    {"dicecalc 3 --digits 3 --round up | dicecalc verify 3 --tolerance 0.01%", 1, "sum 7"},
    {"dicecalc 3 | tr . , | dicecalc verify 3 --decimal-comma", 0, "OK"},
    {"dicecalc 3 | tr . , | dicecalc verify 3 --decimal-point", 1, "MISMATCH"},
    {"dicecalc 3 --at-most | dicecalc verify 3 --columns sum,at-least-value", 1, "sum 3"},
    {"dicecalc 6 --counts | sed 's/\\([0-9]\\)\\([0-9]\\{3\\}\\)$/\\1\u202F\\2/' | dicecalc verify "
     "6",
     0, "OK"},
    {"dicecalc verify 1..2 --format json -- sh -c 'echo \"\\\"\t\" >&2; exit 9' | "
     "python3 -c 'import json, sys; print(json.load(sys.stdin)[\"case\"])'",
     0, "n=1"},
    {"dicecalc verify 1..3", 2, "needs a program"},
    {"dicecalc verify 2 --seed 1", 2, "--seed"},
    {"dicecalc verify add --one-based -- true", 2, "--one-based"},
    {"dicecalc verify add -- echo {n}", 2, "{n}"},

    {"dicecalc verify 0..8 -- dicecalc --exact {n}", 0, "OK n=0..8"},
    {"dicecalc verify 1..3 -- sh -c 'read n; dicecalc $n'", 0, "OK"},
    {"dicecalc verify 1..9 -- sh -c 'dicecalc {n} | head -20'", 1, "n=4: 4d6: sum 24 is missing"},
    {"dicecalc verify 1..9 -- sh -c 'dicecalc {n}; exit 7'", 1, "status 7"},
    {"dicecalc verify 1..9 -- sh -c 'kill -KILL $$'", 1, "n=1: the program crashed"},
    {"dicecalc verify 1..9 --timeout 0.1 -- sleep 100", 1, "timed out"},
    {"dicecalc verify 1..9 --max-output 10K -- yes", 1, "too much"},
    {"dicecalc verify 1..9 -- ./absent", 4, "cannot run"},
    {"dicecalc verify 1..9 -- echo \"it's\" '$HOME'", 1, "echo 1 | echo 'it'\\''s' '$HOME'"},
    {"dicecalc verify 2 -- sh -c 'sleep 100 & echo $! >pid; dicecalc 2' && ! kill -0 $(cat pid)", 0,
     "OK"},

    {"dicecalc verify josephus --cases 5 -- dicecalc josephus {n} {m}", 0, "OK josephus"},
    {"dicecalc verify josephus --cases 5 --one-based --beyond -- dicecalc josephus --one-based {n} "
     "{m}",
     0, "OK"},
    {"dicecalc verify josephus -- dicecalc josephus --one-based {n} {m}", 1,
     "n=1 m=1: the program answered 1, expected 0"},
    {"dicecalc verify josephus -- sh -c 'test {n} -lt 777 && dicecalc josephus {n} {m}'", 1,
     "n=777 m=1:"},
    {"dicecalc verify straight --cases 9 --ace both --beyond -- dicecalc straight --ace both "
     "{cards}",
     0, "OK"},
    {"dicecalc verify straight --cases 9 -- sh -c 'dicecalc straight {cards} >out && echo True || "
     "echo 0'",
     0, "OK"},
    {"dicecalc verify straight -- dicecalc straight --ace both {cards}", 1,
     "answered yes, expected no"},
    {"dicecalc verify add --cases 20 -- sh -c 'read a b; echo $a + $b = $((a + b))'", 0, "OK"},
    {"dicecalc verify add --cases 20 --bits 8 -- dicecalc add --bits 8 {a} {b}", 0, "OK"},
    {"dicecalc verify add --bits 8 -- dicecalc add {a} {b}", 1, "a=127 b=1"},
    {"dicecalc verify add --beyond --format json -- dicecalc add --bits 64 {a} {b}", 1,
     "\"repeat\":\"dicecalc add"},
    {"dicecalc verify add -- true", 1, "no answer"},
};

START_TEST(commands_give_their_verdicts) {
    const struct outcome outcome = shell("%s", cases[_i].command);
    ck_assert_msg(outcome.status == cases[_i].status, "%s: status %d\n%.1500s%.500s",
                  cases[_i].command, outcome.status, outcome.out, outcome.err);
    assert_contains(outcome.status < 2 ? outcome.out : outcome.err, cases[_i].part);
}

Suite *verify_command_suite(void) {
    TCase *tests;
    Suite *suite = new_suite("verify_command", &tests);
    tcase_add_loop_test(tests, commands_give_their_verdicts, 0, COUNT_OF(cases));
    return suite;
}
