/* What follows a die: its listed faces and its modifiers. */
#include <inttypes.h>

#include "notation/scanner.h"
#include "number/parse.h"

static bool parse_face_range(struct face_range *range, struct parser *parser) {
    skip_spaces(parser);
    const char *start = parser->at;
    if (!dice_scan_constant(&range->low, parser))
        return false;
    range->high = range->low;
    if (dice_take_symbol(parser, "..")) {
        skip_spaces(parser);
        if (!dice_scan_constant(&range->high, parser))
            return false;
        if (range->high < range->low)
            return REJECT(parser, start, "this range is empty; write %" PRId64 "..%" PRId64,
                          range->high, range->low);
    }
    mpq_set_ui(range->weight, 1, 1);
    if (!dice_take_symbol(parser, ":"))
        return true;
    skip_spaces(parser);
    range->weight_text = parser->at;
    if (!dice_scan_decimal(range->weight, &parser->at))
        return REJECT(parser, range->weight_text, "expected a weight here, such as 3 or 0.25");
    range->weight_length = (size_t)(parser->at - range->weight_text);
    return true;
}

bool dice_parse_faces(struct node *dice, struct parser *parser) {
    const char *start = parser->at - 1;
    if (dice_take_symbol(parser, "}"))
        return REJECT(parser, start, "this die has no faces; list some, as in d{1,2,3}");
    bool possible = false;
    do {
        dice->faces = dice_reserve(dice->faces, dice->face_count + 1, sizeof *dice->faces);
        struct face_range *range = &dice->faces[dice->face_count++];
        *range = (struct face_range){0};
        mpq_init(range->weight);
        if (!parse_face_range(range, parser))
            return false;
        possible |= mpq_sgn(range->weight) > 0;
    } while (dice_take_symbol(parser, ","));
    if (!possible)
        return REJECT(parser, start, "this die has no faces; give one a weight above 0");
    return dice_expect(parser, "}");
}

enum stage { STAGE_FACES, STAGE_EXPLODE, STAGE_KEEP, STAGE_SUCCESS, STAGE_FAILURE, STAGE_COUNT };

struct spelling {
    const char *text;
    enum stage stage;
    int form;
};

enum { DROPS = 1, HIGHEST = 2 };

/* A spelling comes before those that are its prefixes. */
static const struct spelling spellings[] = {
    {"ro", STAGE_FACES, STEP_REROLL_ONCE},
    {"rr", STAGE_FACES, STEP_REROLL},
    {"min", STAGE_FACES, STEP_MIN},
    {"mi", STAGE_FACES, STEP_MIN},
    {"max", STAGE_FACES, STEP_MAX},
    {"ma", STAGE_FACES, STEP_MAX},
    {"!!", STAGE_EXPLODE, EXPLODE_COMPOUND},
    {"!", STAGE_EXPLODE, EXPLODE_APART},
    {"x", STAGE_EXPLODE, EXPLODE_APART},
    {"e", STAGE_EXPLODE, EXPLODE_APART},
    {"kh", STAGE_KEEP, HIGHEST},
    {"kl", STAGE_KEEP, 0},
    {"k", STAGE_KEEP, HIGHEST},
    {"dh", STAGE_KEEP, DROPS | HIGHEST},
    {"ph", STAGE_KEEP, DROPS | HIGHEST},
    {"dl", STAGE_KEEP, DROPS},
    {"pl", STAGE_KEEP, DROPS},
    {"d", STAGE_KEEP, DROPS},
    {"cs", STAGE_SUCCESS, 0},
    {"f", STAGE_FAILURE, 0},
};

static const struct spelling bare_count = {"", STAGE_SUCCESS, 0};

/* Whether a comparison is followed by failures, as in 6d10>=8f1, and so is a count. */
static bool at_bare_count(const char *at) {
    const size_t symbol = strspn(at, "<=>");
    at += symbol + (at[symbol] == '-');
    const size_t digits = strspn(at, "0123456789");
    return symbol > 0 && digits > 0 && lower_case(at[digits]) == 'f';
}

static const struct spelling *next_spelling(const struct node *node, const char *at) {
    const struct modifiers *modifiers = &node->modifiers;
    const bool may_explode = node->kind == NODE_DICE && !modifiers->explosion &&
                             !modifiers->keep_count && !modifiers->success.given;
    if ((!may_explode && dice_starts_with(at, "!=")) || dice_starts_with(at, "else"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (dice_starts_with(at, spellings[i].text))
            return &spellings[i];
    return !modifiers->success.given && at_bare_count(at) ? &bare_count : NULL;
}

static bool parse_test(struct test *test, bool required, struct parser *parser) {
    *test = (struct test){.comparison = OP_EQUAL};
    required |= dice_take_comparison(&test->comparison, parser);
    test->given = dice_at_constant(parser, required);
    if (test->given)
        return dice_scan_constant(&test->value, parser);
    return !required || REJECT(parser, parser->at, "expected a test here, such as 1, <3 or >=5");
}

static bool parse_step(struct node *node, int form, const char *at, struct parser *parser) {
    struct face_step step = {.kind = STEP_REROLL_ONCE + (unsigned)form, .at = at};
    if (form == STEP_MIN || form == STEP_MAX ? !dice_scan_constant(&step.test.value, parser)
                                             : !parse_test(&step.test, true, parser))
        return false;
    struct modifiers *all = &node->modifiers;
    all->steps = dice_reserve(all->steps, all->step_count + 1, sizeof *all->steps);
    all->steps[all->step_count++] = step;
    return true;
}

static bool parse_explosion(struct node *node, int form, const char *start, const char *at,
                            struct parser *parser) {
    struct modifiers *modifiers = &node->modifiers;
    const int head = (int)(at - start);
    if (modifiers->explosion)
        return REJECT(parser, at, "a die has one rule for exploding; use one test, as in !>=5");
    if (dice_starts_with(at, "!=")) {
        const char *value = at + 2 + strspn(at + 2, " ");
        const int length = (int)strspn(value, "-0123456789");
        return REJECT(
            parser, at,
            "'!=' is ambiguous here; write %.*s!%.*s to explode or %.*s != %.*s to compare", head,
            start, length, value, head, start, length, value);
    }
    modifiers->explosion = form == EXPLODE_APART ? EXPLODE_APART : EXPLODE_COMPOUND;
    if (!parse_test(&modifiers->explodes_on, false, parser))
        return false;
    const int length = (int)(parser->at - at) - 1;
    if (lower_case(*at) == 'x' && is_digit(at[1]))
        dice_tree_note(parser->tree, "x%.*s explodes on %.*s; to multiply, write *%.*s.", length,
                       at + 1, length, at + 1, length, at + 1);
    return true;
}

static bool parse_keep(struct node *node, const struct spelling *spelling, const char *start,
                       const char *at, struct parser *parser) {
    int64_t count = 1;
    if (dice_at_constant(parser, false) && !dice_scan_constant(&count, parser))
        return false;
    if (count < 0)
        return REJECT(parser, at, "the number of dice to keep or drop cannot be negative");
    if (strcmp(spelling->text, "d") == 0 && node->kind == NODE_DICE &&
        node->children[0]->kind == NODE_NUMBER && count >= node->children[0]->value)
        return REJECT(parser, at,
                      "this drops every die; for a random number of dice, write (%.*s)d%" PRId64,
                      (int)(at - start), start, count);
    struct modifiers *all = &node->modifiers;
    all->keeps = dice_reserve(all->keeps, all->keep_count + 1, sizeof *all->keeps);
    all->keeps[all->keep_count++] =
        (struct keep){spelling->form & DROPS, spelling->form & HIGHEST, (uint64_t)count};
    return true;
}

/* Roll20 reads < as "at most" and > as "at least". */
static void note_strictness(const char *at, struct parser *parser) {
    const char *symbol = at;
    while (symbol < parser->at && !is_one_of(*symbol, "<>"))
        symbol++;
    if (symbol == parser->at || symbol[1] == '=')
        return;
    dice_tree_note(parser->tree, "In %.*s, %c is strict; Roll20 would mean %.*s=%.*s.",
                   (int)(parser->at - at), at, *symbol, (int)(symbol + 1 - at), at,
                   (int)(parser->at - symbol - 1), symbol + 1);
}

static bool parse_modifier(struct node *node, const struct spelling *spelling, const char *start,
                           struct parser *parser) {
    const char *at = parser->at;
    parser->at += strlen(spelling->text);
    if (spelling->stage < STAGE_KEEP && node->kind != NODE_DICE)
        return REJECT(parser, at, "this acts on single dice; move it inside the brackets");
    if (spelling->stage == STAGE_FACES)
        return parse_step(node, spelling->form, at, parser);
    if (spelling->stage == STAGE_EXPLODE)
        return parse_explosion(node, spelling->form, start, at, parser);
    if (spelling->stage == STAGE_KEEP)
        return parse_keep(node, spelling, start, at, parser);
    struct test *test =
        spelling->stage == STAGE_SUCCESS ? &node->modifiers.success : &node->modifiers.failure;
    if (test->given)
        return REJECT(parser, at, "a roll has one test for successes and one for failures");
    return parse_test(test, true, parser);
}

static bool refuse_bare_reroll(const char *start, struct parser *parser) {
    const char *at = parser->at;
    const int head = (int)(at - start);
    const int length = (int)strspn(at + 1, "<=>0123456789");
    return REJECT(
        parser, at,
        "'r' is ambiguous; write %.*sro%.*s to reroll once or %.*srr%.*s to keep rerolling", head,
        start, length, at + 1, head, start, length, at + 1);
}

bool dice_parse_modifiers(struct node *node, const char *start, struct parser *parser) {
    const char *first = parser->at;
    const char *misplaced = NULL;
    struct text by_stage[STAGE_COUNT] = {{0}};
    enum stage stage = STAGE_FACES;
    bool ok = true;
    for (const struct spelling *next; ok && (next = next_spelling(node, parser->at));) {
        const char *at = parser->at;
        ok = parse_modifier(node, next, start, parser);
        if (ok)
            note_strictness(at, parser);
        text_append(&by_stage[next->stage], at, (size_t)(parser->at - at));
        if (next->stage < stage && !misplaced)
            misplaced = at;
        stage = next->stage;
    }
    if (ok && lower_case(*parser->at) == 'r')
        ok = refuse_bare_reroll(start, parser);
    if (ok && node->modifiers.failure.given && !node->modifiers.success.given)
        ok = REJECT(parser, first, "'f' subtracts from a count of successes, as in 6d10cs>=8f1");
    for (size_t i = 1; i < STAGE_COUNT; i++) {
        text_append(by_stage, by_stage[i].data, by_stage[i].length);
        dice_text_free(&by_stage[i]);
    }
    if (ok && misplaced)
        ok = REJECT(parser, misplaced,
                    "modifiers go in the order reroll, explode, keep, count; write %.*s%s",
                    (int)(first - start), start, dice_text_string(by_stage));
    dice_text_free(by_stage);
    return ok;
}
