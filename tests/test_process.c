/* The command as a process: errors, files, signals and terminals. */
#include "suites.h"

#include "support.h"

/* The sanitizers reserve more address space than any limit allows. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

#ifdef SANITIZED
#define LIMITS "ulimit -t 20; "
#else
#define LIMITS "ulimit -t 5; ulimit -v 500000; "
#endif

START_TEST(bad_commands_get_a_message_and_no_output) {
    char *lines = dice_copy_string(shell("grep -v '^#' \"$SOURCE/tests/bad-commands.txt\"").out);
    char *rest = NULL;
    int count = 0;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const struct outcome outcome = shell(LIMITS "dicecalc %s", line + 1);
        ck_assert_msg(
            outcome.status == *line - '0' && !*outcome.out && strstr(outcome.err, "dicecalc"),
            "%s: status %d, %.200s%.400s", line, outcome.status, outcome.out, outcome.err);
        count++;
    }
    ck_assert_int_gt(count, 100);
    dice_free(lines);
}
END_TEST

START_TEST(errors_name_the_fix) {
    assert_prints("for bad in -3 2.5 abc 3d0 --nope; do dicecalc $bad 2>&1 | wc -l; done | uniq",
                  "1\n");
    assert_contains(shell("dicecalc --exatc 2").err, "did you mean --exact?");
    assert_contains(shell("dicecalc josefus 5 3").err, "dicecalc josephus");
    assert_contains(shell("dicecalc josefus 5 3 --order").err, "josephus");
    assert_contains(shell("dicecalc table galilleo").err, "did you mean galileo?");
    assert_contains(shell("dicecalc --exact 1000000").err, "TB of output (the limit is 20 GB)");
    assert_contains(shell("dicecalc --time 1").err, "time: ");
}
END_TEST

START_TEST(output_replaces_a_file_only_on_success) {
    assert_prints("echo old >f; dicecalc --exact 1000000 -o f; cat f; ls -A", "old\nf\n");
    assert_prints("(ulimit -f 8; dicecalc --exact 100 -o f; echo $?); cat f; ls -A", "4\nold\nf\n");
    assert_prints("chmod 640 f; ln -s f l; dicecalc 0 -o l; cat f; ls -l f | cut -c1-10; test -L l",
                  "0\t1\n-rw-r-----\n");
    assert_prints("mkfifo p; dicecalc 0 -o p & cat p; wait; test -p p", "0\t1\n");
    assert_prints("echo first; dicecalc 0 -o /dev/stdout; echo last", "first\n0\t1\nlast\n");
}
END_TEST

START_TEST(an_interrupt_leaves_the_old_file) {
    static const char script[] =
        "import glob, signal, subprocess, time\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "child = subprocess.Popen('dicecalc 3000000 --sum 10500000 -o f'.split())\n"
        "while not glob.glob('.dicecalc*') and child.poll() is None:\n"
        "    time.sleep(0.01)\n"
        "child.send_signal(signal.SIGINT)\n"
        "print(child.wait())\n";
    write_file("s.py", script, strlen(script));
    assert_prints("echo old >f; python3 s.py; cat f; ls -A", "-2\nold\nf\ns.py\n");
}
END_TEST

#ifdef __linux__
START_TEST(a_signal_ends_what_left_the_programs_group) {
    static const char script[] = "import os, time\n"
                                 "if os.fork() == 0:\n"
                                 "    os.setsid()\n"
                                 "    print(os.getpid(), file=open('pid', 'w'), flush=True)\n"
                                 "time.sleep(60)\n";
    write_file("s.py", script, strlen(script));
    assert_prints("dicecalc verify 2 --timeout 60 -- python3 s.py & "
                  "until test -s pid; do sleep 0.05; done; kill $!; wait $!; echo $?; "
                  "kill $(cat pid) || echo gone",
                  "143\ngone\n");
}
END_TEST
#endif

START_TEST(a_closed_pipe_ends_a_huge_table) {
    assert_prints(LIMITS "dicecalc --counts 300000 --no-limit | head -2",
                  "300000\t1\n300001\t300000\n");
}
END_TEST

#ifndef SANITIZED
START_TEST(running_out_of_memory_is_status_4) {
    assert_prints("echo old >f; (ulimit -v 100000; dicecalc 2e8 --sum 5 --no-limit -o f 2>&1; "
                  "echo $?) | cut -c1-23; cat f; ls -A",
                  "dicecalc: out of memory\n4\nold\nf\n");
}
END_TEST
#endif

static const char *at_terminal(const char *command) {
    static const char script[] = "import pty, sys\npty.spawn(['sh', '-c', sys.argv[1]])\n";
    write_file("terminal.py", script, strlen(script));
    return shell("TERM=xterm python3 terminal.py '%s' | tr -d '\\r'", command).out;
}

START_TEST(a_terminal_gets_an_aligned_table) {
    ck_assert_str_eq(at_terminal("dicecalc 4d2 --counts --exact --percent"),
                     "4d2\n"
                     "sum  count  exact  percent\n"
                     "  4      1  1/16    6.25%\n"
                     "  5      4  1/4    25%\n"
                     "  6      6  3/8    37.5%\n"
                     "  7      4  1/4    25%\n"
                     "  8      1  1/16    6.25%\n");
    assert_contains(at_terminal("NO_COLOR= dicecalc 2 --plot"), "\033[34m");
    ck_assert_ptr_null(strchr(at_terminal("NO_COLOR=1 dicecalc 2 --plot"), '\033'));
}
END_TEST

/* Stopping the process makes its work last over a second on any machine. */
START_TEST(long_work_shows_progress_at_a_terminal) {
    assert_contains(
        at_terminal("dicecalc --method enumerate 14 & sleep 0.2; kill -STOP $!; sleep 1; "
                    "kill -CONT $!; sleep 1.5; kill $!; wait"),
        " left");
}
END_TEST

Suite *process_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("process", &tests);
    tcase_add_test(tests, bad_commands_get_a_message_and_no_output);
    tcase_add_test(tests, errors_name_the_fix);
    tcase_add_test(tests, output_replaces_a_file_only_on_success);
    tcase_add_test(tests, an_interrupt_leaves_the_old_file);
#ifdef __linux__
    tcase_add_test(tests, a_signal_ends_what_left_the_programs_group);
#endif
    tcase_add_test(tests, a_closed_pipe_ends_a_huge_table);
#ifndef SANITIZED
    tcase_add_test(tests, running_out_of_memory_is_status_4);
#endif
    tcase_add_test(tests, a_terminal_gets_an_aligned_table);
    tcase_add_test(tests, long_work_shows_progress_at_a_terminal);
    return suite;
}
