/* The front end alone: tokens, canonical text, the shape of a model, errors, limits and files. */
#include "suites.h"

#include "base/utf8.h"
#include "lang/lang.h"
#include "lang/syntax/lexer.h"
#include "model_rules.h"
#include "support.h"

static struct model *checked(struct model *model, const char *text) {
    ck_assert_msg(model != NULL, "%s: %s", text, dice_message(context));
    ck_assert_msg(model_is_sound(model), "%s: the model is not sound", text);
    return model;
}

static struct model *model_in(const char *text, const struct scope *scope) {
    struct model *model = NULL;
    dice_model_read(&model, text, scope, context);
    return checked(model, text);
}

START_TEST(tokens_have_kinds_and_places) {
    static const struct {
        enum token_kind kind;
        const char *text;
    } expected[] = {{TOKEN_NUMBER, "1"},   {TOKEN_SYMBOL, ".."},    {TOKEN_NUMBER, "5"},
                    {TOKEN_WORD, "else"},  {TOKEN_DECIMAL, "4e-5"}, {TOKEN_SYMBOL, ">="},
                    {TOKEN_DECIMAL, ".5"}, {TOKEN_BREAK, ";"},      {TOKEN_TEXT, "\"a;[b\""},
                    {TOKEN_SYMBOL, "[["},  {TOKEN_WORD, "d6"},      {TOKEN_TAG, "[a:b]"},
                    {TOKEN_SYMBOL, "]]"},  {TOKEN_BREAK, "\n\n"},   {TOKEN_SYMBOL, "\u00E9"},
                    {TOKEN_END, ""}};
    const char *at = "1..5else 4e-5>=.5;\"a;[b\"\n# note\n  [[d6[a:b]]]\n\n\u00E9 ";
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const struct token token = dice_token_at(at);
        ck_assert_int_eq(token.kind, expected[i].kind);
        ck_assert_uint_eq(token_length(token), strlen(expected[i].text));
        ck_assert_mem_eq(token.start, expected[i].text, token_length(token));
        at = token.end;
    }
}
END_TEST

/* What is typed, and its canonical text. */
static const char *const readings[][2] = {
    {"let count = d6 in count+1", "let count = d6 in count+1"},
    {"let given=1,def=2,deck=3,each=4 in given+def+deck+each",
     "let given = 1 in let def = 2 in let deck = 3 in let each = 4 in given+def+deck+each"},
    {"let count = 3d6 in count(count)", "let count = 3d6 in count(count)"},
    {"let dc = 15 in d20 >= dc", "let dc = 15 in d20 >= dc"},
    {"let(a,b)=(d4,(5,))in a", "let (a, b) = (d4, (5,)) in a"},
    {"let r=d6 in if r then 1 else 0 given r>2", "let r = d6 in if r then 1 else 0 given r > 2"},
    {"let r=d6 in if r then 1 else (0 given r)", "let r = d6 in if r then 1 else (0 given r)"},
    {"let r=d6 in (let x=r in x) given r", "let r = d6 in (let x = r in x) given r"},
    {"each((a,b)in cards,a)", "each((a, b) in cards, a)"},
    {"count(4d6,2..4)+count(4d6,..2)+count(4d6,5..)",
     "count(4d6, 2..4)+count(4d6, <=2)+count(4d6, >=5)"},
    {"f(1);def f(x)=x+g();def g=d4", "def f(x) = x+g(); def g = d4; f(1)"},
    {"def v = w(1)+2w(4)+w6; def w(x) = x; v", "def v = w(1)+2d4+d6; def w(x) = x; v"},
    {"-2^2**-1", "-2^(2^(-1))"},
    {"(-2)^d4+3#d6^2", "(-2)^(d4)+3#d6^2"},
    {"d{ -1 , (2)..2 : 007, \"a\":1/3}", "d{-1,2:007,\"a\":1/3}"},
    {"d{\u201Ch\u00D7t\u201D,\"it\u2019s\"}", "d{\"h\u00D7t\",\"it's\"}"},
    {"let k = d3 in 4d6ro<k+4d6kh(k+1)", "let k = d3 in 4d6ro<(k)+4d6kh(k+1)"},
    {"let k = 2 in 4d6!k", "let k = 2 in 4d6!kh1"},
    {"(4d6)dl1+(4d6)d1", "(4d6)dl1+(4d6)d1"},
    {"(d6)!=3", "d6 != 3"},
    {"d6xor d4", "d6! or d4"},
    {"4d6xodl1+4d6xodd", "4d6xodl1+4d6!odd"},
    {"let r=1..6 in draw(2,r)+count(if d2 then (1..2) else (1..3))",
     "let r = 1..6 in draw(2, r)+count(if d2 then (1..2) else (1..3))"},
    {"d{(1-6)}+count(3d6,(d6>3))", "d{(1-6)}+count(3d6, (d6 > 3))"},
    {"4d{0.5,1.5}cs>=1.5+d6min0.5", "4d{0.5,1.5}cs>=(1.5)+d6min(0.5)"},
    {"3d6!pl1", "3d6!dl1"},
    {"if d2 then 2d6else 1e3", "if d2 then 2d6 else 1e3"},
};

START_TEST(canonical_text_reads_the_same) {
    struct model *model = model_in(readings[_i][0], NULL);
    ck_assert_str_eq(model->text, readings[_i][1]);
    struct model *again = model_in(model->text, NULL);
    ck_assert_str_eq(again->text, model->text);
    ck_assert(same_shape(model, again));
    dice_model_free(model);
    dice_model_free(again);
}
END_TEST

/* A roll and its label. */
static const char *const labels[][2] = {
    {"if d2 then \"a: b\" else \"c\"", NULL},
    {"x: if d2 then \"a: b\" else \"c\"", "x"},
    {"5\" nail : d6", "5\" nail"},
    {"def roll (melee): d20", "def roll (melee)"},
    {"a; b: d6", "a; b"},
    {"hit: def f = d6; f", "hit"},
    {"def f = d{1:2}; hit: f;", "hit"},
    {"4d6 drop lowest: 4d6dl1", "4d6 drop lowest"},
    {"2d6[type: fire]", NULL},
};

START_TEST(labels_end_at_the_right_colon) {
    struct model *model = model_in(labels[_i][0], NULL);
    ck_assert_pstr_eq(model->label, labels[_i][1]);
    dice_model_free(model);
}
END_TEST

static void put_shape(struct text *out, const struct node *node) {
    static const char *const names[] = {[NODE_FRACTION] = "fraction", [NODE_CHAIN] = "chain",
                                        [NODE_LET] = "let",           [NODE_IF] = "if",
                                        [NODE_CALL] = "call",         [NODE_DIE] = "die",
                                        [NODE_REROLL] = "reroll",     [NODE_BINOMIAL] = "binomial",
                                        [NODE_COPIES] = "copies",     [NODE_POOL] = "pool",
                                        [NODE_KEEP] = "keep",         [NODE_TOTAL] = "total",
                                        [NODE_COUNT] = "count",       [NODE_TEST] = "test"};
    if (node->kind == NODE_NUMBER)
        dice_text_int(out, node->number);
    else if (node->kind == NODE_VARIABLE)
        text_put(out, node->is_throw ? "THROW" : "value");
    else if (node->kind == NODE_TOTAL && node->operands[0]->kind == NODE_COPIES)
        text_put(out, "dice");
    else
        text_put(out, names[node->kind]);
    if (node->kind == NODE_TOTAL && node->operands[0]->kind == NODE_COPIES)
        return;
    for (size_t i = 0; i < node->count; i++) {
        text_put(out, i ? " " : "(");
        put_shape(out, node->operands[i]);
    }
    text_put(out, node->count ? ")" : "");
}

static const char *const shapes[][2] = {
    {"let r = 3d6 in r+r", "let(dice chain(value value))"},
    {"let r = 3d6 in r+count(r)", "let(copies(3 die(6)) chain(total(THROW) count(THROW)))"},
    {"pool(2d(d4), let k = d2 in (k)d6)kh1",
     "let(dice let(dice total(keep(pool(copies(2 die(value)) copies(value die(6))) 1))))"},
    {"count(if d2 then 2d(d4) else d6)",
     "count(if(dice let(dice copies(2 die(value))) copies(1 die(6))))"},
    {"(3d6)rr<10", "reroll(dice test(10))"},
    {"let unused = d6 in 1", "let(dice 1)"},
    {"def f(r) = r+1; f(3d6)", "let(dice call(value))"},
    {"def f(r) = count(r); f(3d6)", "let(copies(3 die(6)) count(THROW))"},
    {"def g = 3d6; count(g)+g", "chain(count(copies(3 die(6))) call)"},
    {"def f(r) = if d2 = 1 then r else f(r); f(3d6)", "let(dice call(value))"},
    {"def f(r) = g(r); def g(r) = if d2 = 1 then count(r) else f(r); f(3d6)",
     "let(copies(3 die(6)) call(THROW))"},
    {"chance(0.5)", "binomial(1 fraction)"},
    {"chance(if d2 = 1 then 1/d6 else 0)",
     "let(if(chain(dice 1) chain(1 dice) 0) binomial(1 value))"},
};

START_TEST(models_have_the_promised_shape) {
    struct model *model = model_in(shapes[_i][0], NULL);
    struct text shape = {0};
    put_shape(&shape, model->root);
    ck_assert_str_eq(dice_text_string(&shape), shapes[_i][1]);
    dice_text_free(&shape);
    dice_model_free(model);
}
END_TEST

START_TEST(flags_and_cycles_pass_through_calls) {
    struct model *model = model_in("def a = if d2 = 1 then b else 0; def b = a + c;"
                                   "def c = if d2 = 1 then c else e; def e = d6!; a",
                                   NULL);
    ck_assert(model->root->recursive && model->root->explodes && !model->root->conditional);
    ck_assert_uint_eq(model->definition_count, 4);
    struct definition **each = model->definitions;
    ck_assert(each[0]->cycle > 0 && each[0]->cycle == each[1]->cycle);
    ck_assert(each[2]->cycle > 0 && each[2]->cycle != each[0]->cycle);
    ck_assert_uint_eq(each[3]->cycle, 0);
    dice_model_free(model);
}
END_TEST

START_TEST(texts_are_numbered_as_first_written) {
    struct model *model =
        model_in("def f = \"b\"; let r = d{\"c\", \"a\"} in if r = \"a\" then \"d\" else f", NULL);
    ck_assert_uint_eq(model->text_count, 4);
    for (size_t i = 0; i < 4; i++)
        ck_assert_int_eq(*model->texts[i], "bcad"[i]);
    dice_model_free(model);
}
END_TEST

START_TEST(parameters_read_as_their_values) {
    mpq_t values[3];
    for (unsigned i = 0; i < 3; i++) {
        mpq_init(values[i]);
        mpq_set_ui(values[i], 1, 2 * i + 1);
    }
    const struct parameter parameters[] = {
        {"n", "1", values[0]}, {"p", "1/3", values[1]}, {"q", "0.2", values[2]}};
    const struct scope scope = {NULL, parameters, 3};
    struct model *model = model_in("(n)d6khn+binomial(n, 1/9/p)", &scope);
    ck_assert_str_eq(model->text, "1d6kh1+binomial(1, 1/9/(1/3))");
    ck_assert_uint_eq(model->parameters_used, 3);
    dice_model_free(model);
    /* What is out of range for one value of a name stays legal, and so does its text. */
    model = model_in("d{q:p, n-2}+(n or d2)+highest((n)d6, 3)+(sorted(2d6) = (n+0, 3))", &scope);
    ck_assert_str_eq(model->text,
                     "d{0.2:1/3,(1-2)}+(1 != 0 or d2)+highest(1d6, 3)+(sorted(2d6) = (1+0, 3))");
    dice_model_free(model_in(model->text, NULL));
    dice_model_free(model);
    dice_model_free(model_in("sorted((n)d6) = (n, 3)", &scope));

    static const char text[] = "4d6khn+4d6!n+4d6cs>=n+5d6dldh+d6!s";
    struct script *script = NULL;
    ck_assert(dice_script_read(&script, "a.dice", text, sizeof text - 1, context));
    ck_assert(dice_model_of_script(&model, 0, &(struct scope){script, parameters, 3}, context));
    ck_assert_str_eq(model->text, "4d6kh1+4d6!1+4d6cs>=1+5d6dl1dh1+d6!");
    dice_model_free(model);
    dice_script_free(script);
    mpq_clears(values[0], values[1], values[2], NULL);
}
END_TEST

/* The text before the caret, the rest of it, and part of the message. */
static const char *const errors[][3] = {
    {"count(", "2d6+1)", "a number, not a throw; count()"},
    {"let r = if d2 then 2d6 else ", "0 in nth(r, 1)", "not a throw; nth()"},
    {"def f(r) = sets(r); f(", "3)", "not a throw; sets()"},
    {"(", "d6+d6)kh1", "not a throw; a keep or a count"},
    {"each(x in 3d6, ", "count(x))", "'x' is a single value"},
    {"", "nth(3d6)", "nth takes 2 arguments, as in nth(4d6, 2), and here has 1"},
    {"def f(a, b) = a; ", "f(1)", "f takes 2 arguments (a, b), and here has 1"},
    {"", "highst(3d6)", "did you mean 'highest'?"},
    {"let bonus = 3 in d20+", "bonsu", "did you mean 'bonus'?"},
    {"def attack = d20; ", "atack", "did you mean 'attack'?"},
    {"def f = ", "oops; d6", "'oops' is unknown"},
    {"def f = 1; def ", "f = 2; f", "defined twice"},
    {"def f(a, ", "a) = a; f(1, 2)", "twice"},
    {"def ", "d(x) = x; d(6)", "choose another name"},
    {"def f = d6", "", "expected a roll after the definitions"},
    {"d6; ", "d8", "a second roll"},
    {"d6+1 given ", "d6 > 2", "write let r = d6 in r+1 given r > 2"},
    {"2d6 given ", "d8 > 2", "uses no name"},
    {"10", "^6d6", "write (10^6)d6 for that many dice or 10^(6d6)"},
    {"10", "^6#d6", "write (10^6)#d6"},
    {"1+", "\"a\"", "this is text"},
    {"", "(1, 2)+3", "this is a tuple"},
    {"(1, 2)", "+(1, 2, 3)", "2 and 3 parts"},
    {"d{1, ", "\"a}", "no closing quote"},
    {"max(", ">3, 1)", "a test goes in count()"},
    {"let r = d6 in (r)", "ro1", "nothing to roll again"},
    {"1+", "sum(3d6)", "a throw is its sum wherever a number is wanted; write 1+(3d6)"},
    {"chance(30%", ")", "30/100"},
    {"d6 > 2 ", "&& d4 > 1", "'and'"},
    {"let r = 3d6 in r", "[1]", "a throw has no order"},
    {"let r = 3d6 in r[", "fire]", "'fire' is unknown"},
    {"sorted(3d6) = ", "(6, 6)", "a length of 2 and the other of 3"},
    {"d{\"hit\", \"miss\"} = ", "1", "this is a number, and the other side is text"},
    {"3d{\"a\", \"b\"}cs", "\"c\"", "never occurs"},
    {"def n(h, t) = count(h, t); n(2d{\"land\", \"spell\"}, ", "\"forest\")",
     "\"land\" or \"spell\""},
    {"", "normal(0, 1)", "continuous distributions are out of scope"},
    {"min(2, 3)", "d6", "write (min(2, 3))d6"},
    {"let n = 6 in 3d", "n", "write let n = 6 in 3d(n)"},
};

START_TEST(errors_point_at_the_fault) {
    struct text text = {0};
    dice_text_printf(&text, "%s%s", errors[_i][0], errors[_i][1]);
    struct model *model = NULL;
    ck_assert_msg(!dice_model_read(&model, dice_text_string(&text), NULL, context), "%s",
                  text.data);
    ck_assert_int_eq(context->status, DICE_BAD_INPUT);
    assert_contains(dice_message(context), errors[_i][2]);
    ck_assert_str_eq(context->position.source, text.data);
    ck_assert_uint_eq(context->position.column, strlen(errors[_i][0]) + 1);
    dice_text_free(&text);
}
END_TEST

/* What would be misread, and the first rewrite of its error. */
static const char *const misreadings[][2] = {
    {"let r = 3d6 in r[1]", "let r = 3d6 in nth(r, 1)"},
    {"let r = 3d6 in r[0]", "let r = 3d6 in nth(r, 1)"},
    {"4d6[2]", "nth(4d6, 2)"},
    {"count(draw(5, cards), 1) >= 1", "count(ranks(draw(5, cards)), 1) >= 1"},
    {"def aces(h) = count(h, 1); aces(draw(5, cards))",
     "def aces(h) = count(ranks(h), 1); aces(draw(5, cards))"},
    {"without(cards, {1})", "without(ranks(cards), {1})"},
    {"sorted(draw(2, cards)) = (1, 1)", "sorted(ranks(draw(2, cards))) = (1, 1)"},
    {"sets(5d6) = (2, 3)", "sorted(sets(5d6)) = (3, 2)"},
    {"(5) != sorted(sets(5d6))", "(5,) != sorted(sets(5d6))"},
    {"sorted(3dF) = (-1, 0.5, 0)", "sorted(3dF) = (0.5, 0, -1)"},
    {"sorted(2d{\"a\", \"b\"}) = (\"a\", \"b\")", "sorted(2d{\"a\", \"b\"}) = (\"b\", \"a\")"},
    {"count(2d{\"Land\", \"b\"}, \"land\")", "count(2d{\"Land\", \"b\"}, \"Land\")"},
    {"(d{\"up\", \"down\"}, d2) = (\"Up\", 1)", "(d{\"up\", \"down\"}, d2) = (\"up\", 1)"},
    {"d6 = \"6\"", "d6 = 6"},
    {"def f(s) = if s = \"End\" then 0 else f(d{\"go\", \"end\"}); f(\"go\")",
     "def f(s) = if s = \"end\" then 0 else f(d{\"go\", \"end\"}); f(\"go\")"},
    {"let h = draw(2, cards) in h = draw(2, cards)",
     "let h = draw(2, cards) in sorted(h) = sorted(draw(2, cards))"},
    {"highest(d20, d20)", "max(d20, d20)"},
    {"highest(d20, 10)", "max(d20, 10)"},
    {"lowest(2d6, 2d6)", "min(2d6, 2d6)"},
    {"lowest(d20+5, d20)", "min(d20+5, d20)"},
    {"highest(d6, d8, d10)", "max(d6, d8, d10)"},
    {"let a = d6, b = d6 in highest(a, b)", "let a = d6, b = d6 in max(a, b)"},
    {"count(5d6, 5 or 6)", "count(5d6, 5..6)"},
    {"5d6cs(5 or 6)", "count(5d6, 5..6)"},
    {"only(5d6, 1 or 6)", "(let r = 5d6 in pool(only(r, 1), only(r, 6)))"},
    {"let r = 5d6 in count(r, r >= 5)", "let r = 5d6 in count(r, >= 5)"},
    {"count(5d6, >=5 or 1)", "count(each(r in 5d6, r >= 5 or r = 1), 1)"},
    {"let r = 5d6 in count(r, r > 1 and r < 4)",
     "let r = 5d6 in count(each(r in r, r > 1 and r < 4), 1)"},
    {"count(5d6, not 6)", "count(5d6, !=6)"},
    {"let r = d6 in r = 1 or 2", "let r = d6 in r = 1 or r = 2"},
    {"let r = d6 in r != (1 or 2)", "let r = d6 in (r != 1 and r != 2)"},
    {"d6 = 1 or 2 or 3", "(let r = d6 in r = 1 or r = 2 or r = 3)"},
    {"d{1-6}", "d{1..6}"},
    {"count(5d6, 5-6)", "count(5d6, 5..6)"},
    {"d6 = 1-3", "count({d6}, 1..3)"},
    {"(1..6)+1", "(d{1..6})+1"},
    {"uniform(1, 6)", "d{1..6}"},
    {"poisson(3)", "binomial(10^9, (3)/10^9)"},
};

START_TEST(a_misreading_is_refused_with_a_rewrite) {
    struct model *model = NULL;
    ck_assert(!dice_model_read(&model, misreadings[_i][0], NULL, context));
    ck_assert_int_eq(context->status, DICE_BAD_INPUT);
    ck_assert_pstr_eq(dice_message_rewrite(context, 0).text, misreadings[_i][1]);
    dice_model_free(model_in(misreadings[_i][1], NULL));
}
END_TEST

static const char *const near_misreadings[] = {
    "count(5d6, 7)",
    "sorted(2d6) = (9, 8)",
    "highest(4d6, d4)",
    "draw(1, cards) = draw(1, cards)",
    "2d{(0, 1), (1, 0)} = 2d{(0, 1), (1, 0)}",
    "d{\"miss\", 1, (1, 2)} = 1",
    "nth(only(2d{(0, 1), (1, 0)}, (0, 1)), 1) = 0",
    "def mode = \"easy\"; mode = \"hard\"",
    "def bonus(k) = k = \"axe\"; bonus(\"sword\")",
    "def n(r) = count(r, \"crit\"); n(2d{\"hit\", \"miss\"})+n(2d{\"hit\", \"crit\"})",
    "def f(x) = if d2 = 1 then x else f(if x = 1 then \"a\" else (x, x)); f(1) = (\"a\", \"a\")",
    "floor(d6/2)[fire]+(2d6+1)[cold]",
};

START_TEST(what_only_looks_like_a_misreading_is_read) {
    dice_model_free(model_in(near_misreadings[_i], NULL));
}
END_TEST

START_TEST(an_error_comes_in_parts) {
    static const char text[] = "def f = d4\nd6; x: 4d6r1\n  +2\n";
    struct script *script = NULL;
    ck_assert(!dice_script_read(&script, "a.dice", text, sizeof text - 1, context));
    dice_amend_error(context, "!");
    ck_assert_str_eq(
        dice_message_reason(context),
        "'r' is ambiguous: ro rerolls once, as Foundry does, and rr goes on, as Roll20 does!");
    ck_assert_uint_eq(dice_message_rewrite_count(context), 2);
    const dice_rewrite second = dice_message_rewrite(context, 1);
    ck_assert_str_eq(second.text, "x: 4d6rr1 +2");
    ck_assert_str_eq(second.purpose, "to keep rerolling");
    ck_assert(second.line == 2 && second.column == 5 && second.end_line == 3 &&
              second.end_column == 5);
    ck_assert_ptr_null(dice_message_rewrite(context, 2).text);
    dice_set_error(context, DICE_BAD_INPUT, "another");
    ck_assert_str_eq(dice_message_reason(context), "another");
    ck_assert_uint_eq(dice_message_rewrite_count(context), 0);
}
END_TEST

START_TEST(columns_count_characters_as_typed) {
    struct model *model = NULL;
    ck_assert(!dice_model_read(&model, "\uFF12d6\u200B \u2265 oops", NULL, context));
    ck_assert_uint_eq(context->position.column, 8);
    assert_contains(dice_message(context), "\n  2d6 >= oops\n         ^");
}
END_TEST

/* Definitions f0..fN, of which each uses the one before by this pattern. */
static const struct {
    const char *open, *middle, *close;
    int count;
    const char *roll, *message;
} towers[] = {
    {"pool(", ", ", ")", 40, "count(f40)", "parts"},
    {"1+-(", NULL, ")", 900, "f900", "levels deep"},
    {"", NULL, "", 1001, "f1", "1000 definitions"},
};

START_TEST(definitions_have_limits) {
    struct text text = {0};
    text_put(&text, "def f0 = d6;");
    for (int i = 1; i <= towers[_i].count; i++) {
        dice_text_printf(&text, "def f%d = %sf%d", i, towers[_i].open, i - 1);
        if (towers[_i].middle)
            dice_text_printf(&text, "%sf%d", towers[_i].middle, i - 1);
        dice_text_printf(&text, "%s;", towers[_i].close);
    }
    text_put(&text, towers[_i].roll);
    struct model *model = NULL;
    ck_assert(!dice_model_read(&model, dice_text_string(&text), NULL, context));
    ck_assert_int_eq(context->status, DICE_OVER_LIMIT);
    assert_contains(dice_message(context), towers[_i].message);
    dice_text_free(&text);
}
END_TEST

/* A start, something to repeat, how often, and part of the message. */
static const struct {
    const char *start, *repeated;
    int times;
    const char *message;
} floods[] = {
    {"d6", "rr1", 300000, "2000 modifiers"},
    {"", "let (_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_) = 1 in ", 190, "2000 around it"},
};

START_TEST(the_parser_stops_at_what_no_model_can_hold) {
    struct text text = {0};
    text_put(&text, floods[_i].start);
    for (int i = 0; i < floods[_i].times; i++)
        text_put(&text, floods[_i].repeated);
    struct script *script = NULL;
    ck_assert(!dice_script_read(&script, "a.dice", text.data, text.length, context));
    ck_assert_int_eq(context->status, DICE_OVER_LIMIT);
    assert_contains(dice_message(context), floods[_i].message);
    dice_text_free(&text);
}
END_TEST

static const char file[] = "# A comment; with: \"anything\n"
                           "first: hit(2); d{\"a;b\", \"c\"}\n"
                           "\n"
                           "def hit(bonus) =\n"
                           "    # inside\n"
                           "\n"
                           "\tif d20+bonus > 9 then \"caf\xE9\" else \"miss\"\n"
                           "last: 2d6\n"
                           "  + 1";

enum spelling { PLAIN, MARKED_CRLF, CURLY, WINDOWS, UTF16_LITTLE, UTF16_BIG, SPELLINGS };

static void put_character(struct text *out, unsigned code, enum spelling spelling) {
    if (spelling >= UTF16_LITTLE) {
        text_char(out, (char)(spelling == UTF16_BIG ? code >> 8 : code));
        text_char(out, (char)(spelling == UTF16_BIG ? code : code >> 8));
    } else if (spelling == WINDOWS) {
        text_char(out, (char)(code == '"' ? 0x93 : code));
    } else {
        dice_utf8_put(out, spelling == CURLY && code == '"' ? 0x201D : code);
    }
}

START_TEST(a_file_reads_the_same_from_any_editor) {
    const enum spelling spelling = (enum spelling)_i;
    struct text bytes = {0};
    if (spelling == MARKED_CRLF || spelling == UTF16_LITTLE || spelling == UTF16_BIG)
        put_character(&bytes, 0xFEFF, spelling);
    for (const char *at = file; *at; at++) {
        if (*at == '\n' && spelling != PLAIN)
            put_character(&bytes, '\r', spelling);
        put_character(&bytes, (unsigned char)*at, spelling);
    }
    struct script *script = NULL;
    ck_assert_msg(dice_script_read(&script, "a.dice", bytes.data, bytes.length, context), "%s",
                  dice_message(context));
    ck_assert_uint_eq(dice_script_roll_count(script), 3);
    ck_assert_str_eq(dice_script_roll_text(script, 2), "last: 2d6 + 1");
    const struct scope scope = {script, NULL, 0};
    struct model *models[4] = {NULL, NULL, NULL, model_in("hit(0)", &scope)};
    for (size_t i = 0; i < 3; i++)
        ck_assert(dice_model_of_script(&models[i], i, &scope, context));
    dice_script_free(script);
    ck_assert_str_eq(models[0]->label, "first");
    ck_assert_str_eq(models[0]->texts[0], "caf\u00E9");
    ck_assert_str_eq(models[1]->text, "d{\"a;b\",\"c\"}");
    ck_assert_str_eq(models[2]->text, "2d6+1");

    /* The model outlives the script, and still points into the file. */
    dice_set_error(context, DICE_BAD_INPUT, "cause");
    dice_model_point(models[3], models[3]->definitions[0]->body->at, context);
    assert_contains(dice_message(context), "a.dice:7:2: cause\n   if d20");
    for (size_t i = 0; i < COUNT_OF(models); i++)
        dice_model_free(models[i]);
    dice_text_free(&bytes);
}
END_TEST

static const char *const file_errors[][2] = {
    {"d6\n(d6 +\nd8)\n", "a.dice:2:6: expected a number or dice here, such as 3 or 2d6; to go on"},
    {"d6\n  d8\n", "a.dice:2:3: an indented line continues"},
    {"d6\nx: 4d6r1\n  +2\nd8", "write x: 4d6ro1 +2 to reroll once"},
    {"def f = oops\n\nf", "a.dice:1:9: 'oops' is unknown"},
    {"d6 # the damage\n", "write d6 if the rest is a comment"},
    {"d6 # damage\n", "starts a comment only at the start of a line"},
};

START_TEST(errors_in_a_file_give_the_line) {
    struct script *script = NULL;
    struct model *model = NULL;
    const char *text = file_errors[_i][0];
    if (dice_script_read(&script, "a.dice", text, strlen(text), context))
        ck_assert(!dice_model_of_script(&model, 0, &(struct scope){script, NULL, 0}, context));
    assert_contains(dice_message(context), file_errors[_i][1]);
    ck_assert(context->position.in_file);
    dice_script_free(script);
}
END_TEST

START_TEST(files_that_are_too_long_or_not_text) {
    struct script *script = NULL;
    char *bytes = memset(dice_alloc(MAX_FILE_BYTES + 1, 1), '\n', MAX_FILE_BYTES + 1);
    ck_assert(!dice_script_read(&script, "a", bytes, MAX_FILE_BYTES + 1, context));
    ck_assert_int_eq(context->status, DICE_OVER_LIMIT);
    ck_assert(!dice_script_read(&script, "a", "ELF\0\1", 5, context));
    assert_contains(dice_message(context), "not a text file");
    ck_assert(dice_script_read(&script, "a", bytes, MAX_FILE_BYTES, context));
    ck_assert_uint_eq(dice_script_roll_count(script), 0);
    dice_script_free(script);
    dice_free(bytes);
}
END_TEST

/* A form of the grammar: V stands for a value, T for a throw, and P for a probability. */
static void put_random(struct text *out, char kind, int depth) {
    static const char *const values[] = {"2",
                                         "x",
                                         "r",
                                         "d6",
                                         "-V",
                                         "V+V",
                                         "V*V",
                                         "(V)^2",
                                         "(V < V)",
                                         "(not V)",
                                         "(x or x+V)",
                                         "T",
                                         "(if V then V else V)",
                                         "if V then V else V",
                                         "let x = V in V",
                                         "let r = T in V",
                                         "(V given x > V)",
                                         "count(T, >=V)",
                                         "nth(T, V)",
                                         "(T)cs(V)",
                                         "chance(P)",
                                         "f(V, T)",
                                         "ceil((V)/2)",
                                         "(V+d4)ro(V)",
                                         "let (x, y) = (V, V) in V",
                                         "wait(T)"};
    static const char *const throws[] = {"r",
                                         "3d6",
                                         "((V)d(V)!kh(V))",
                                         "(2#(V))",
                                         "{V, V}",
                                         "pool(T, T)",
                                         "highest(T, V)",
                                         "each(x in T, V)",
                                         "(if V then T else T)",
                                         "(let x = V in T)",
                                         "(let r = T in T)",
                                         "draw(V, T)",
                                         "(T given x)",
                                         "g(V)",
                                         "d{V,2:P}"};
    static const char *const chances[] = {"0.5",
                                          "x",
                                          "P/P",
                                          "P-P",
                                          "min(P, P)",
                                          "count(T)",
                                          "(if V then P else P)",
                                          "(let x = V in P)"};
    const char *const *forms = kind == 'V' ? values : kind == 'T' ? throws : chances;
    const size_t count = kind == 'V'   ? COUNT_OF(values)
                         : kind == 'T' ? COUNT_OF(throws)
                                       : COUNT_OF(chances);
    for (const char *at = forms[random_below(depth > 0 ? count : 2)]; *at; at++) {
        if (is_one_of(*at, "VTP"))
            put_random(out, *at, depth - 1);
        else
            text_char(out, *at);
    }
}

START_TEST(random_programs_are_sound_and_print_faithfully) {
    int accepted = 0;
    for (int i = 0; i < 2000; i++) {
        struct text text = {0};
        text_put(&text, "def f(a, t) = a+count(t); def g(n) = (n)d(d4);"
                        "def wait(t) = if d2 = 1 then nth(t, 1) else wait(g(1));"
                        "let x = d4, r = 2d6 in ");
        put_random(&text, 'V', 4);
        struct model *model = NULL;
        if (dice_model_read(&model, dice_text_string(&text), NULL, context)) {
            struct model *again = model_in(checked(model, text.data)->text, NULL);
            ck_assert_str_eq(again->text, model->text);
            ck_assert_msg(same_shape(model, again), "%s", text.data);
            dice_model_free(again);
            accepted++;
        }
        dice_model_free(model);
        dice_text_free(&text);
    }
    /* The rest keep a negative number, keep a roll of one die, and the like. */
    ck_assert_int_gt(accepted, 1700);
}
END_TEST

Suite *lang_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("lang", &tests);
    tcase_add_test(tests, tokens_have_kinds_and_places);
    tcase_add_loop_test(tests, canonical_text_reads_the_same, 0, COUNT_OF(readings));
    tcase_add_loop_test(tests, labels_end_at_the_right_colon, 0, COUNT_OF(labels));
    tcase_add_loop_test(tests, models_have_the_promised_shape, 0, COUNT_OF(shapes));
    tcase_add_test(tests, flags_and_cycles_pass_through_calls);
    tcase_add_test(tests, texts_are_numbered_as_first_written);
    tcase_add_test(tests, parameters_read_as_their_values);
    tcase_add_loop_test(tests, errors_point_at_the_fault, 0, COUNT_OF(errors));
    tcase_add_loop_test(tests, a_misreading_is_refused_with_a_rewrite, 0, COUNT_OF(misreadings));
    tcase_add_loop_test(tests, what_only_looks_like_a_misreading_is_read, 0,
                        COUNT_OF(near_misreadings));
    tcase_add_test(tests, an_error_comes_in_parts);
    tcase_add_test(tests, columns_count_characters_as_typed);
    tcase_add_loop_test(tests, definitions_have_limits, 0, COUNT_OF(towers));
    tcase_add_loop_test(tests, the_parser_stops_at_what_no_model_can_hold, 0, COUNT_OF(floods));
    tcase_add_loop_test(tests, a_file_reads_the_same_from_any_editor, 0, SPELLINGS);
    tcase_add_loop_test(tests, errors_in_a_file_give_the_line, 0, COUNT_OF(file_errors));
    tcase_add_test(tests, files_that_are_too_long_or_not_text);
    tcase_add_test(tests, random_programs_are_sound_and_print_faithfully);
    return suite;
}
