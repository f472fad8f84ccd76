/* libdicecalc: exact dice probabilities, and three companion problems.
 *
 * These rules hold for every function.
 *
 * Arguments. Outputs come first and the context last. No pointer may be NULL unless its comment
 * says so; the functions that free accept NULL. The caller initialises and clears every mpz_t and
 * mpq_t. Nothing keeps a pointer to an argument unless its comment says so.
 *
 * Errors. A function that can fail returns a dice_status, and dice_message() then says why. After
 * a failure, pointer outputs are NULL and other outputs are unspecified. Besides the errors that
 * its comment names, any such function may return DICE_OVER_LIMIT, when its cost estimate exceeds
 * the context's limits, and DICE_CANCELLED.
 *
 * Memory. All of it comes from GMP's allocator. If it runs out despite the estimates, GMP decides
 * what happens: by default it aborts (see mp_set_memory_functions).
 *
 * Threads. There is no global state. A context or an iterator belongs to one thread at a time.
 * Threads may share a roll. A thread that ends should call mpfr_free_cache().
 *
 * Stack. Most calls take under 200 KiB, but the deepest input may need DICE_STACK_BYTES.
 *
 * In the costs, n is the number of dice and s their sides. */
#ifndef DICECALC_H
#define DICECALC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <gmp.h>

#if defined(__GNUC__)
#define DICE_API __attribute__((visibility("default")))
#else
#define DICE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum { DICE_STACK_BYTES = 8 << 20 };

typedef enum dice_status {
    DICE_OK = 0,
    DICE_ANSWER_NO = 1, /* no error: a request was answered with "no" or "does not match" */
    DICE_BAD_INPUT = 2,
    DICE_OVER_LIMIT = 3,
    DICE_SYSTEM_ERROR = 4, /* a read or a write failed */
    DICE_CANCELLED = 5     /* the progress callback asked to stop */
} dice_status;

/* The library's version, such as "1.1.0". The string is static. */
DICE_API const char *dice_version(void);

/* Frees a string that the library handed over. */
DICE_API void dice_free(void *memory);

/* ---- Contexts: settings, and the last error. Each of these takes constant time. ---- */

typedef struct dice_context dice_context;

/* Every method that applies gives the same answer. Others are DICE_BAD_INPUT. */
typedef enum dice_method {
    DICE_METHOD_AUTO,       /* the fastest that applies */
    DICE_METHOD_RECURRENCE, /* plain dice, Josephus */
    DICE_METHOD_DP,         /* plain dice */
    DICE_METHOD_ENUMERATE,  /* plain dice */
    DICE_METHOD_FORMULA,    /* plain dice */
    DICE_METHOD_LIST,       /* Josephus */
    DICE_METHOD_SORT,       /* straights */
    DICE_METHOD_BITMASK     /* straights */
} dice_method;

/* Decimals are laid out as printf's %.Ng or as its %.Nf. */
typedef enum dice_scale { DICE_DIGITS, DICE_PLACES } dice_scale;

/* Rounding acts on the exact value. "Down" is towards zero and "up" away from it. */
typedef enum dice_rounding {
    DICE_ROUND_HALF_EVEN,
    DICE_ROUND_HALF_UP,
    DICE_ROUND_DOWN,
    DICE_ROUND_UP
} dice_rounding;

/* Called during long work, on the thread that called the library. `done` rises from 0 to 1 in
 * each stage of the work. It falls if a stage proves longer, and is 0 while its end is unknown.
 * Return false to cancel. */
typedef bool dice_progress_fn(double done, void *data);

/* A context with the defaults named below. The caller frees it with dice_context_free(). */
DICE_API dice_context *dice_context_new(void);
DICE_API void dice_context_free(dice_context *context);

/* Why the last failing call failed. The context owns the string, until its next use. */
DICE_API const char *dice_message(const dice_context *context);

/* Where the fault lies, for an error in a roll or in a file of them. */
typedef struct dice_position {
    const char *source; /* the roll's text or the file's name; NULL if the error has no place */
    bool in_file;
    size_t line, column; /* from 1; a column counts characters, not bytes */
} dice_position;

/* The place of the last error. The context owns `source`, until its next use. */
DICE_API dice_position dice_message_position(const dice_context *context);

/* The cause of the last error alone, without its place, its rewrites and its caret. */
DICE_API const char *dice_message_reason(const dice_context *context);

/* A way to write the roll, or one statement of a file, that avoids the last error. */
typedef struct dice_rewrite {
    const char *text;
    const char *purpose; /* such as "to reroll once"; may be empty */
    /* What it replaces. The end is the place just after that. */
    size_t line, column, end_line, end_column;
} dice_rewrite;

/* The context owns the strings, until its next use. Past the last rewrite they are NULL. */
DICE_API size_t dice_message_rewrite_count(const dice_context *context);
DICE_API dice_rewrite dice_message_rewrite(const dice_context *context, size_t index);

/* A call estimated above these is refused. INFINITY lifts a limit, and NAN leaves it as it is. The
 * defaults are 4 GiB (less under a lower resource limit), 600 seconds and 20 GB. */
DICE_API void dice_set_limits(double memory_bytes, double seconds, double output_bytes,
                              dice_context *context);

/* The most threads that a call may use. The default, 0, is one for each processor. */
DICE_API void dice_set_threads(unsigned threads, dice_context *context);

/* `callback` may be NULL, the default. The context keeps both pointers. */
DICE_API void dice_set_progress(dice_progress_fn *callback, void *data, dice_context *context);

/* GMP cannot be stopped within one operation. So while there is a callback, a job with a step that
 * would keep it waiting for longer than this is DICE_OVER_LIMIT. The default is 1. A host that
 * never cancels, or that ends the whole process to do so, should set INFINITY. */
DICE_API void dice_set_cancel_delay(double seconds, dice_context *context);

/* The default is DICE_METHOD_AUTO. */
DICE_API void dice_set_method(dice_method method, dice_context *context);

/* The most extra rolls that an exploding die gets, in the rolls that are read from now on. With
 * DICE_DEPTH_ENDLESS, the default, there is no most, and such a roll is unbounded. */
#define DICE_DEPTH_ENDLESS UINT64_MAX
DICE_API void dice_set_depth(uint64_t depth, dice_context *context);

/* The default is 15 digits, half to even. As in printf, 0 digits mean 1. */
DICE_API void dice_set_precision(dice_scale scale, uint64_t count, dice_rounding rounding,
                                 dice_context *context);

/* The modulus of DICE_COLUMN_MOD, which needs one of at least 1. There is no default. */
DICE_API void dice_set_modulus(const mpz_t modulus, dice_context *context);

/* ---- Rolls. Making one computes nothing. Each question does only the work that it needs, and
 * the roll keeps what may serve the next. ---- */

typedef struct dice_roll dice_roll;

/* The sum of `dice` fair dice with faces 1..`sides`, in constant time. The caller frees it with
 * dice_roll_free(). DICE_BAD_INPUT: no sides, or a sum past 64 bits. */
DICE_API dice_status dice_roll_plain(dice_roll **roll, uint64_t dice, uint64_t sides,
                                     dice_context *context);

/* A name that stands for a number. */
typedef struct dice_parameter {
    const char *name;
    mpq_srcptr value;
} dice_parameter;

/* What a roll is made of. Members that are left as 0 are not used. */
typedef struct dice_source {
    const char *notation;   /* such as "(n)d6kh3"; NULL for the file's only roll */
    const char *file_name;  /* for messages; NULL if there is no file */
    const char *file_bytes; /* the contents of a .dice file */
    size_t file_length;
    const dice_parameter *parameters; /* the roll has to use each */
    size_t parameter_count;
} dice_source;

/* Reads a roll; here a bare number is a constant. The caller frees it with dice_roll_free().
 * DICE_BAD_INPUT: the message's further lines show the text with a caret under the fault. A fault
 * that only computing can find, such as a divisor that may be 0, comes from the first question. */
DICE_API dice_status dice_roll_new(dice_roll **roll, const dice_source *source,
                                   dice_context *context);

/* The same for notation alone. */
DICE_API dice_status dice_roll_parse(dice_roll **roll, const char *notation, dice_context *context);
DICE_API void dice_roll_free(dice_roll *roll);

/* The roll as it was understood. The roll owns the string. Constant time. */
DICE_API const char *dice_roll_text(const dice_roll *roll);

/* ---- Questions, for every roll.
 *
 * An answer is a fraction in lowest terms, or a decimal that is rounded as the context says and
 * that the caller frees with dice_free(). Pass NULL for the form that is not wanted. A decimal
 * alone may cost far less. DICE_BAD_INPUT: a fraction was wanted, and none is known. ---- */

typedef enum dice_kind { DICE_NUMBER, DICE_TEXT, DICE_TUPLE } dice_kind;

/* Only the members for its kind are used. */
typedef struct dice_outcome {
    dice_kind kind;
    mpq_srcptr number;
    const char *text;
    const struct dice_outcome *parts;
    size_t part_count;
} dice_outcome;

/* One outcome; or, if that is NULL, the numbers from `low` to `high`. A NULL end is open. */
typedef struct dice_event {
    const dice_outcome *outcome;
    mpq_srcptr low, high;
    bool excludes_low, excludes_high;
} dice_event;

/* The chance that at least one of the events happens. DICE_BAD_INPUT: a text that the roll never
 * mentions, or a kind of outcome that it never has. */
DICE_API dice_status dice_ask_chance(mpq_ptr exact, char **decimal, const dice_roll *roll,
                                     const dice_event *events, size_t count, dice_context *context);

typedef enum dice_statistic {
    DICE_STAT_MIN, /* as a decimal, it may be "-inf", and the next "inf" */
    DICE_STAT_MAX,
    DICE_STAT_MEAN,
    DICE_STAT_VARIANCE,
    DICE_STAT_MEDIAN,        /* the quantile at 1/2 */
    DICE_STAT_MODE,          /* the least of the likeliest outcomes */
    DICE_STAT_THIRD_MOMENT,  /* about the mean; over variance^1.5 it is the skewness */
    DICE_STAT_FOURTH_MOMENT, /* about the mean; over variance^2 it is the kurtosis */
    DICE_STAT_SD             /* only as a decimal */
} dice_statistic;

/* The moments of sums, products and mixtures need no table. DICE_BAD_INPUT: an unknown statistic,
 * or outcomes that are not numbers. */
DICE_API dice_status dice_ask_statistic(mpq_ptr exact, char **decimal, const dice_roll *roll,
                                        dice_statistic which, dice_context *context);

/* The least outcome whose cumulative chance reaches `level`. DICE_BAD_INPUT: a level outside 0..1,
 * or outcomes that are not numbers. */
DICE_API dice_status dice_ask_quantile(mpq_t outcome, const dice_roll *roll, const mpq_t level,
                                       dice_context *context);

/* Remarks on the roll, each ended by a newline (often none). The roll owns the string. Some come
 * from computing, so a roll that has not yet been asked anything is solved, if it can be. */
DICE_API dice_status dice_ask_notes(const char **notes, const dice_roll *roll,
                                    dice_context *context);

typedef struct dice_iterator dice_iterator;

/* Walks the possible outcomes in `range`, or all of them if that is NULL, in the order of a table.
 * With no least outcome it goes down from the greatest, and with neither, outwards from the median.
 * Unless `exact`, it gives only decimals. It keeps the roll and the context, so the caller frees it
 * before those, with dice_iterator_free(). */
DICE_API dice_status dice_iterator_new(dice_iterator **iterator, const dice_roll *roll,
                                       const dice_event *range, bool exact, dice_context *context);

/* False if it may go on for ever. Constant time. */
DICE_API bool dice_iterator_ends(const dice_iterator *iterator);

/* The next outcome, which lasts until the next call, and its chance. After the last, `outcome` is
 * NULL. After a failure, the iterator can only be freed. */
DICE_API dice_status dice_iterator_next(const dice_outcome **outcome, mpq_ptr exact, char **decimal,
                                        dice_iterator *iterator);
DICE_API void dice_iterator_free(dice_iterator *iterator);

/* ---- Counts, and short forms for outcomes that are 64-bit integers, called sums.
 *
 * A probability is a count of ways over the roll's total, if it has one. The three calls with no
 * context solve the roll if need be, within the limits under which it was read. ---- */

/* As dice_ask_notes(). */
DICE_API const char *dice_roll_notes(const dice_roll *roll);

/* If any of the roll's outcomes is text or a tuple, its "sums" are 0, 1, 2 ... in the order of its
 * table, and this gives each as the table shows it. Otherwise, or for another number, it is NULL.
 * The roll owns the string. */
DICE_API const char *dice_roll_outcome_name(const dice_roll *roll, int64_t sum);

/* False for an unbounded roll, such as "geometric(1/6)". For such a roll, dice_roll_total(),
 * dice_roll_ways() and dice_rows_new() are DICE_BAD_INPUT: use dice_roll_probability().
 */
DICE_API bool dice_roll_has_total(const dice_roll *roll);

/* The number of equally likely throws, or else the least common denominator. One power. */
DICE_API dice_status dice_roll_total(mpz_t total, const dice_roll *roll, dice_context *context);

/* The ways to roll a sum in low..high; INT64_MIN and INT64_MAX leave an end open. For plain dice
 * the time is nearly linear in n, with no table; otherwise it is one pass over the rows. */
DICE_API dice_status dice_roll_ways(mpz_t ways, const dice_roll *roll, int64_t low, int64_t high,
                                    dice_context *context);

/* As dice_roll_ways(), but the probability, in lowest terms. An unbounded roll is worked out as far
 * as the range needs. DICE_BAD_INPUT: no exact form is known; a request can still give decimals. */
DICE_API dice_status dice_roll_probability(mpq_t probability, const dice_roll *roll, int64_t low,
                                           int64_t high, dice_context *context);

/* Finds the least possible sum that is at least `from`; `found` is false if there is none. It costs
 * at most a few dice_roll_probability(). DICE_BAD_INPUT: `from` is INT64_MIN, and the roll has no
 * least sum. */
DICE_API dice_status dice_roll_next_sum(bool *found, int64_t *sum, const dice_roll *roll,
                                        int64_t from, dice_context *context);

/* The least sum whose cumulative probability reaches `level`. It costs a few dice_roll_ways().
 * DICE_BAD_INPUT: a level outside 0..1, or outcomes that are not numbers. */
DICE_API dice_status dice_roll_quantile(int64_t *sum, const dice_roll *roll, const mpq_t level,
                                        dice_context *context);

/* As dice_ask_statistic(), for the fraction alone. */
DICE_API dice_status dice_roll_statistic(mpq_t value, const dice_roll *roll, dice_statistic which,
                                         dice_context *context);

/* ---- The count of every possible sum, ascending. ---- */

typedef struct dice_rows dice_rows;

/* Whether a row counts the ways to roll its sum, that or less, or that or more. */
typedef enum dice_view { DICE_EXACTLY, DICE_AT_MOST, DICE_AT_LEAST } dice_view;

/* An iterator, which the caller frees with dice_rows_free() before it frees `roll`. By default
 * plain dice stream: s + 1 counts are in memory, and a row takes time linear in its length.
 * DICE_BAD_INPUT: the roll has no total, or the context's method does not apply to it. */
DICE_API dice_status dice_rows_new(dice_rows **rows, const dice_roll *roll, dice_view view,
                                   dice_context *context);

/* Gives the next row, or returns false after the last. It cannot fail. */
DICE_API bool dice_rows_next(int64_t *sum, mpz_t ways, dice_rows *rows);
DICE_API void dice_rows_free(dice_rows *rows);

/* ---- Text. It never depends on the locale. ---- */

typedef enum dice_column {
    DICE_COLUMN_DECIMAL,   /* 0.0555555555555556 */
    DICE_COLUMN_EXACT,     /* 1/18 */
    DICE_COLUMN_UNREDUCED, /* 2/36 */
    DICE_COLUMN_COUNT,     /* 2 */
    DICE_COLUMN_PERCENT,   /* 5.55555555555556 */
    DICE_COLUMN_ONE_IN,    /* 18 */
    DICE_COLUMN_MOD,       /* the count modulo dice_set_modulus() */
    DICE_COLUMN_NORMAL,    /* the normal approximation; in tables only */
    DICE_COLUMN_POISSON    /* the Poisson approximation with the roll's mean; in tables only */
} dice_column;

typedef enum dice_format {
    DICE_FORMAT_TEXT, /* tab-separated, with no header */
    DICE_FORMAT_CSV,
    DICE_FORMAT_JSON,
    DICE_FORMAT_MARKDOWN,
    DICE_FORMAT_LATEX,
    DICE_FORMAT_SVG /* a chart; it ignores the columns */
} dice_format;

/* ways/total as text, which the caller frees with dice_free(). `ways` may be any integer. The
 * time is nearly linear in the digits. DICE_BAD_INPUT: a total below 1, an approximation, or
 * DICE_COLUMN_MOD without a modulus. */
DICE_API dice_status dice_value_text(char **text, dice_column column, const mpz_t ways,
                                     const mpz_t total, dice_context *context);

/* Streams a roll's table to `out`, which stays open. This is the fastest way to print one: the
 * time is linear in the output. DICE_BAD_INPUT: no columns, or as for dice_rows_new() and
 * dice_value_text(). DICE_SYSTEM_ERROR: a write failed. */
DICE_API dice_status dice_write_table(FILE *out, const dice_roll *roll, dice_view view,
                                      const dice_column *columns, size_t column_count,
                                      dice_format format, dice_context *context);

/* As dice_write_table(), with one line a row made from `pattern`. Its fields are {sum} {count}
 * {total} {exact} {decimal} {percent}. DICE_BAD_INPUT: an unknown field. */
DICE_API dice_status dice_write_template(FILE *out, const dice_roll *roll, dice_view view,
                                         const char *pattern, dice_context *context);

/* Judges the tables that another program printed, reading `in` to its end and leaving it open.
 * With `roll` NULL, each table's roll is inferred. The caller frees `report` with dice_free().
 * The time is linear in the input. DICE_BAD_INPUT: the input is ambiguous. DICE_SYSTEM_ERROR:
 * a read failed, or a write to the temporary file that holds a large input. */
DICE_API dice_status dice_verify(bool *matches, char **report, FILE *in, const dice_roll *roll,
                                 dice_context *context);

/* ---- The companion problems. ---- */

typedef enum dice_ace { DICE_ACE_LOW, DICE_ACE_HIGH, DICE_ACE_BOTH } dice_ace;

/* Sets `top` to the highest rank of the best run that the cards make (14 for a high ace), or to
 * 0 if they are no straight. Ranks are 1..13, and 0 is a joker. Linear time.
 * DICE_BAD_INPUT: no cards, or another rank. */
DICE_API dice_status dice_straight(unsigned *top, const unsigned *ranks, size_t count, dice_ace ace,
                                   dice_context *context);

/* Counts the straights among all hands of `hand` cards, dealt from `decks` decks of 52 plus
 * `jokers` jokers in all. It costs one binomial coefficient. DICE_BAD_INPUT: no decks, an empty
 * hand, or a hand larger than the pack. */
DICE_API dice_status dice_straight_odds(mpz_t straights, mpz_t hands, uint64_t hand,
                                        uint64_t jokers, uint64_t decks, dice_ace ace,
                                        dice_context *context);

/* The survivor when people 0..people-1 stand in a circle, counting starts at 0, and every
 * step-th is removed. O(min(people, step log people)) operations. DICE_BAD_INPUT: a number
 * below 1. */
DICE_API dice_status dice_josephus(mpz_t survivor, const mpz_t people, const mpz_t step,
                                   dice_context *context);

/* Receives one person, valid during the call. Return false to cancel. */
typedef bool dice_person_fn(const mpz_t person, void *data);

/* Visits the `last` people to leave, in order, the survivor last, when counting starts at person
 * `start`. It costs `last` times dice_josephus() or O(people log people), whichever is less.
 * DICE_BAD_INPUT: as above, `start` outside the circle, or `last` outside 1..people. */
DICE_API dice_status dice_josephus_order(dice_person_fn *visit, void *data, const mpz_t people,
                                         const mpz_t step, const mpz_t start, const mpz_t last,
                                         dice_context *context);

/* a + b from XOR, AND, OR and shifts alone, in O(b log b) time for b bits. Unless `bits` is 0,
 * the sum wraps as two's complement of that width does. `wrapped`, which may be NULL, tells
 * whether that changed it. `sum` may be `a` or `b`. */
DICE_API dice_status dice_add(mpz_t sum, bool *wrapped, const mpz_t a, const mpz_t b, uint64_t bits,
                              dice_context *context);

/* ---- Requests: whatever the dicecalc command can do. Numbers go in and come out as text. ---- */

/* What the reader of the output has. All zeros is a pipe or a file. */
typedef struct dice_display {
    bool terminal;        /* text tables are aligned, under a header */
    bool unicode, colour; /* what a plot may use */
    size_t width;         /* in characters; 0 means 80 */
    bool typed_input;     /* the file "-" is a keyboard, so a note says how to end it */
} dice_display;

typedef enum dice_program_end {
    DICE_PROGRAM_EXITED,
    DICE_PROGRAM_SIGNALLED,
    DICE_PROGRAM_TIMED_OUT,
    DICE_PROGRAM_FLOODED /* it printed more than `output_bytes` */
} dice_program_end;

/* One run of a program that `verify` is testing. */
typedef struct dice_program {
    char *const *arguments;       /* its name first, and NULL last */
    const char *input;            /* all of its standard input: one short line, or "" */
    double seconds, output_bytes; /* past either limit the host ends it */
    FILE *output;                 /* the host writes the program's standard output here */

    /* The host fills in the rest. */
    dice_program_end end;
    int code;                /* the exit status, or the signal */
    const char *signal_name; /* or NULL; it must last until the next run */
    char complaint[4096];    /* the end of its standard error */
    size_t complaint_length;
} dice_program;

/* A request reaches the world only through these, each of which is passed `data`. One that fails
 * returns false or NULL and sets errno. Any but `write` may be NULL; a request for a file or a
 * program is then DICE_BAD_INPUT. No two calls overlap, but `write` may be called from another
 * thread. */
typedef struct dice_host {
    void *data;
    dice_display display;

    /* The answer, a piece at a time. */
    bool (*write)(const char *bytes, size_t length, void *data);

    /* A remark of one line, without its end. `kind` is "note", or "time" for the option. */
    void (*note)(const char *kind, const char *text, void *data);

    /* Opens a file that the request names; "-" is standard input. The library closes the
     * stream, unless it is stdin. */
    FILE *(*open_input)(const char *path, void *data);

    /* For the option "output": from now on `write` goes to `path`, which `display` should be
     * changed to describe. If it succeeds, `close_output` follows, and keeps or discards the file.
     * With these NULL, the option only chooses the format by its extension. */
    bool (*open_output)(dice_display *display, const char *path, void *data);
    bool (*close_output)(bool keep, void *data);

    /* Runs the program to its end. It fails only if the program could not be run. */
    bool (*run_program)(dice_program *program, void *data);
} dice_host;

typedef struct dice_option {
    const char *name;  /* as on the command line, without the dashes: "sum" */
    const char *value; /* "15..", or NULL for an option that takes none */
} dice_option;

/* A command line taken apart, so that no word can be mistaken for an option or a command. Any
 * member may be NULL. */
typedef struct dice_request {
    const char *command;        /* "verify", "table" and so on; NULL for rolls */
    const char *const *words;   /* the rolls, or the command's arguments; NULL last */
    const dice_option *options; /* a NULL name last */
    const char *const *program; /* what follows "--" in verify; NULL last */
} dice_request;

/* Runs a request, and returns what the command's exit status would be, or DICE_CANCELLED. The
 * context gives the limits, the threads and the progress callback (which "quiet" turns off), and
 * receives the error; its other settings are neither used nor changed. All the steps of a request
 * share those limits. */
DICE_API dice_status dice_run(const dice_request *request, const dice_host *host,
                              dice_context *context);

/* The same for a command line, without the program's name and with NULL last. */
DICE_API dice_status dice_run_arguments(const char *const *arguments, const dice_host *host,
                                        dice_context *context);

#ifdef __cplusplus
}
#endif

#endif
