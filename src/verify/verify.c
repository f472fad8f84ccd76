#include "verify/verify.h"

#include <inttypes.h>

#include "base/memory.h"
#include "verify/examine.h"
#include "verify/load.h"

enum { SHORT_INPUT_BYTES = 1 << 16 };

/* The whole input, judged with one way of writing numbers. */
struct attempt {
    struct report report;
    char *doubt; /* why there is no verdict, or NULL */
    uint64_t loose_digits;
    bool doubted_prompt;
};

static void free_attempt(struct attempt *attempt) {
    dice_report_free(&attempt->report);
    dice_free(attempt->doubt);
}

static bool examine_tables(struct examination *examination, struct finder *finder,
                           dice_context *context) {
    const struct verify_settings *settings = examination->settings;
    struct source *source = examination->source;
    *finder = (struct finder){.source = source};
    if (!settings->roll)
        finder->sides = expected_sides(settings);
    struct table table;
    bool ok = true;
    while (ok && dice_find_table(&table, finder))
        ok = (settings->table && settings->table != finder->tables) ||
             dice_examine_table(examination, &table, context);
    if (source->spool->failed)
        return FAIL(context, DICE_SYSTEM_ERROR, "cannot read the input back from a temporary file");
    if (source->oversized_line)
        return FAIL(context, DICE_OVER_LIMIT,
                    "line %" PRIu64
                    " has a number with more than %d characters or an exponent beyond %d",
                    source->oversized_line, MAX_NUMBER_LENGTH, MAX_EXPONENT);
    if (ok && finder->tables == 0)
        dice_report_fault(&examination->report, "no table in the input");
    else if (ok && settings->table > finder->tables)
        return FAIL(context, DICE_BAD_INPUT,
                    "--table %" PRIu64 " is beyond the last table, number %" PRIu64,
                    settings->table, finder->tables);
    else if (finder->strays > 0 && !settings->table)
        dice_report_fault(&examination->report,
                          "the numbers on line %" PRIu64 " belong to no table",
                          finder->stray_line + 1);
    return ok;
}

static bool make_attempt(struct attempt *attempt, struct source source,
                         const struct verify_settings *settings, struct rule rule,
                         dice_context *context) {
    const struct examination fresh = {
        .settings = settings, .source = &source, .rule = rule, .report.json = settings->json};
    struct examination examination = fresh;
    struct finder finder;
    bool ok = examine_tables(&examination, &finder, context);
    if (examination.saw_own_title && examination.saw_another && !settings->table) {
        dice_report_free(&examination.report);
        examination = fresh;
        examination.own_tables_only = true;
        ok = examine_tables(&examination, &finder, context);
    }
    *attempt =
        (struct attempt){examination.report, NULL, finder.loose_digits, source.doubted_prompt};
    if (!ok && context->status == DICE_BAD_INPUT)
        attempt->doubt = dice_copy_string(dice_message(context));
    return ok || attempt->doubt;
}

static bool is_success(const struct attempt *attempt) {
    return !attempt->doubt && report_matches(&attempt->report);
}

/* Another dialect may not win by leaving numbers out of the tables. */
static bool is_better(const struct attempt *attempt, const struct attempt *best) {
    if (attempt->doubt)
        return false;
    if (attempt->loose_digits > best->loose_digits)
        return false;
    if (is_success(attempt) || attempt->report.right != best->report.right)
        return attempt->report.right >= best->report.right;
    return !best->doubt && attempt->report.rows > 0 &&
           attempt->report.faults < best->report.faults &&
           attempt->report.rows >= best->report.rows;
}

static void keep_better(struct attempt *best, struct attempt *attempt) {
    const bool better = is_better(attempt, best);
    free_attempt(better ? best : attempt);
    if (better)
        *best = *attempt;
}

static bool try_dialect(struct attempt *attempt, struct source source,
                        const struct verify_settings *settings, struct rule rule,
                        dice_context *context) {
    if (!make_attempt(attempt, source, settings, rule, context))
        return false;
    if (!attempt->doubted_prompt || is_success(attempt))
        return true;
    struct attempt prompted;
    source.trusts_prompts = true;
    const bool ok = make_attempt(&prompted, source, settings, rule, context);
    keep_better(attempt, &prompted);
    return ok;
}

static bool is_worth_trying(struct source source) {
    const struct spool *spool = source.spool;
    const struct dialect dialect = source.dialect;
    if (source.rows_only)
        return spool->size < SHORT_INPUT_BYTES;
    if (dialect.point == QUOTED_COMMA || dialect.thousands == QUOTED_COMMA)
        return spool->has_quoted_commas;
    if (dialect.thousands && dialect.thousands != ',' && !spool->has_triples)
        return false;
    return spool->has_commas || (dialect.point != ',' && dialect.thousands != ',');
}

static bool judge_spool(struct verdict *verdict, struct spool *spool,
                        const struct verify_settings *settings, struct rule rule,
                        dice_context *context) {
    static const struct source readings[] = {{.dialect = {'.', 0}},
                                             {.dialect = {',', 0}},
                                             {.dialect = {QUOTED_COMMA, '.'}},
                                             {.dialect = {'.', QUOTED_COMMA}},
                                             {.dialect = {'.', ','}},
                                             {.dialect = {'.', '\''}},
                                             {.dialect = {',', '.'}},
                                             {.dialect = {'.', '.'}},
                                             {.dialect = {'.', ' '}},
                                             {.dialect = {',', ' '}},
                                             {.dialect = {'.', 0}, .rows_only = true}};
    struct attempt best = {0};
    bool ok = true, tried = false;
    for (size_t i = 0; i < COUNT_OF(readings) && ok && !(tried && is_success(&best)); i++) {
        struct source source = readings[i];
        source.spool = spool;
        if ((settings->point && (settings->point == '.') != (source.dialect.point == '.')) ||
            (tried && !is_worth_trying(source)))
            continue;
        struct attempt attempt;
        ok = try_dialect(&attempt, source, settings, rule, context);
        if (ok && tried) {
            keep_better(&best, &attempt);
        } else if (ok) {
            best = attempt;
        } else {
            free_attempt(&attempt);
            /* A reading that runs into a limit is no reason to refuse one that did not. */
            ok = tried && context->status == DICE_OVER_LIMIT;
        }
        tried = true;
    }
    ok = ok && (!best.doubt || FAIL(context, DICE_BAD_INPUT, "%s", best.doubt));
    if (ok)
        dice_report_finish(verdict, &best.report);
    free_attempt(&best);
    return ok;
}

bool dice_verify_input(struct verdict *verdict, FILE *in, const struct verify_settings *settings,
                       dice_context *context) {
    mpq_t noise;
    mpq_init(noise);
    mpz_set_ui(mpq_numref(noise), !settings->strict);
    mpz_ui_pow_ui(mpq_denref(noise), 10, settings->strict ? 0 : 12);
    const struct rule rule = {.tolerance = settings->tolerance ? settings->tolerance : noise,
                              .tolerates_all = settings->tolerance != NULL};
    struct spool spool = {0};
    const bool ok = (!settings->columns || dice_check_column_names(settings->columns, context)) &&
                    dice_load_input(&spool, in, context) &&
                    judge_spool(verdict, &spool, settings, rule, context);
    dice_spool_free(&spool);
    mpq_clear(noise);
    return ok;
}

dice_status dice_verify(bool *matches, char **report, FILE *in, const dice_roll *roll,
                        dice_context *context) {
    struct verdict verdict = {0};
    const bool ok =
        dice_verify_input(&verdict, in, &(struct verify_settings){.roll = roll}, context);
    *matches = ok && verdict.matches;
    *report = NULL;
    if (ok) {
        struct text text = {0};
        dice_verdict_put(&text, &verdict, false);
        *report = dice_text_release(&text);
    }
    dice_verdict_free(&verdict);
    return status_of(ok, context);
}
