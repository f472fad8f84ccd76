/* Numerals and operators. */
#include "base/integer.h"
#include "base/memory.h"
#include "lang/resolve/resolver.h"
#include "lang/syntax/lexer.h"
#include "model/edit.h"
#include "number/parse.h"

enum { MAX_EXPONENT_DIGITS = 4 };

static struct node *make_rational(struct resolver *resolver, mpq_srcptr value, const char *at) {
    const struct node shape = dice_shape_of_number(value, at);
    if (shape.kind == NODE_FRACTION)
        dice_count_bytes(resolver, to_size(fraction_bits(value)) / CHAR_BIT);
    return dice_make(resolver, shape);
}

const struct node *dice_make_parameter(struct resolver *resolver, mpq_srcptr value,
                                       const char *at) {
    struct node *node = make_rational(resolver, value, at);
    if (node)
        node->parameter = true;
    return node;
}

static bool read_decimal(mpq_t value, struct span numeral) {
    const bool negative = *numeral.start == '-';
    const char *at = numeral.start + negative;
    dice_scan_decimal(value, &at);
    if (negative)
        mpq_neg(value, value);
    if (at >= numeral.end)
        return true;
    const bool shrinks = at[1] == '-';
    at += 1 + is_one_of(at[1], "+-");
    long exponent = 0;
    for (int i = 0; i < MAX_EXPONENT_DIGITS && at < numeral.end; i++)
        exponent = 10 * exponent + (*at++ - '0');
    dice_scale_by_ten(value, shrinks ? -exponent : exponent);
    return at == numeral.end;
}

/* Where a point groups thousands, 1.000 is not 1. */
static bool may_group_thousands(struct span numeral) {
    const size_t length = span_length(numeral);
    return length >= 5 && length <= 7 && *numeral.start != '0' &&
           memcmp(numeral.end - 4, ".000", 4) == 0;
}

const struct node *dice_resolve_numeral(struct resolver *resolver, const struct syntax *syntax) {
    const struct span numeral = syntax->span;
    const char *at = numeral.start;
    if (syntax->kind == SYNTAX_NUMBER)
        return dice_make_number(resolver, syntax->number, at);
    if (may_group_thousands(numeral)) {
        const int whole = (int)span_length(numeral) - 4;
        struct advice *advice = COMPLAIN(resolver, at, "this point may or may not group thousands");
        dice_offer(advice, WRITE(" if it does"), numeral, "%.*s000", whole, at);
        dice_offer(advice, WRITE(" if not"), numeral, "%.*s", whole, at);
        return NULL;
    }
    dice_count_bytes(resolver, span_length(numeral));
    mpq_t value;
    mpq_init(value);
    if (!read_decimal(value, numeral))
        dice_fault(resolver->fault, DICE_OVER_LIMIT, at,
                   "an exponent may have %d digits; for more, write a power such as 10^20000",
                   MAX_EXPONENT_DIGITS);
    const struct node *node = make_rational(resolver, value, at);
    mpq_clear(value);
    return node;
}

const struct node *dice_numeric(struct resolver *resolver, const struct node *node) {
    if (node && node->kind == NODE_TEXT)
        return NO_NODE(resolver, node->at,
                       "this is text, where a number is needed; only = and != take text");
    if (node && is_tuple(node))
        return NO_NODE(resolver, node->at,
                       "this is a tuple, where a number is needed; take it apart with "
                       "let (a, b) = ... in");
    return node;
}

static void check_kinds(struct resolver *resolver, const struct node *left, struct link link,
                        const struct node *right) {
    if (link.op == OP_EQUAL || link.op == OP_UNEQUAL)
        return;
    const bool adds = adds_or_subtracts(link.op);
    if (!adds || !is_tuple(left) || right->kind == NODE_NUMBER)
        dice_numeric(resolver, left);
    if (!adds || !is_tuple(right) || left->kind == NODE_NUMBER)
        dice_numeric(resolver, right);
    if (left->kind == NODE_TUPLE && right->kind == NODE_TUPLE && left->count != right->count)
        COMPLAIN(resolver, link.at, "these tuples have %zu and %zu parts; give them as many",
                 left->count, right->count);
}

/* Takes over both arrays. */
static const struct node *make_chain(struct resolver *resolver, const struct syntax *syntax,
                                     const struct node **operands, struct link *links) {
    for (size_t i = 1; resolver->fault->status == DICE_OK && i < syntax->count; i++)
        check_kinds(resolver, operands[i - 1], links[i], operands[i]);
    const struct node *chain = dice_make(resolver, (struct node){.kind = NODE_CHAIN,
                                                                 .at = syntax->span.start,
                                                                 .operands = operands,
                                                                 .count = syntax->count,
                                                                 .links = links});
    dice_free(operands);
    return chain;
}

/* The operands joined by `op`, or by their own links if that is NULL. */
static const struct node *resolve_joined(struct resolver *resolver, const struct syntax *syntax,
                                         const enum operation *op) {
    const struct node **operands = dice_alloc(syntax->count, sizeof(struct node *));
    struct link *links = dice_alloc(syntax->count, sizeof *links);
    for (size_t i = 0; i < syntax->count; i++) {
        const struct syntax *child = syntax->children[i];
        operands[i] = dice_resolve(resolver, child, WANT_PLAIN);
        links[i] = op      ? (struct link){*op, syntax->span.start}
                   : i > 0 ? child->link
                           : (struct link){OP_ADD, child->span.start};
    }
    return make_chain(resolver, syntax, operands, links);
}

const struct node *dice_resolve_chain(struct resolver *resolver, const struct syntax *syntax) {
    if (!dice_check_chain(resolver, syntax))
        return NULL;
    const struct node *chain = resolve_joined(resolver, syntax, NULL);
    if (chain && (chain->links[1].op == OP_EQUAL || chain->links[1].op == OP_UNEQUAL))
        dice_defer_check(resolver, (struct check){CHECK_EQUALITY, syntax, syntax->children[0],
                                                  syntax->children[1], chain->operands[0],
                                                  chain->operands[1]});
    return chain;
}

const struct node *dice_resolve_extreme(struct resolver *resolver, const struct syntax *call) {
    return resolve_joined(resolver, call, &call->call.function->op);
}

const struct node *dice_resolve_rounding(struct resolver *resolver, const struct syntax *call) {
    const struct link rounding = {call->call.function->op, call->span.start};
    const struct syntax *argument = call->children[0];
    const struct node *node = dice_numeric(resolver, dice_resolve(resolver, argument, WANT_PLAIN));
    /* A quotient is rounded as it is made, which needs no fractions. */
    if (node && argument->kind == SYNTAX_CHAIN && node->links[node->count - 1].op == OP_RATIO) {
        node->links[node->count - 1].op = rounding.op;
        return node;
    }
    return dice_make_pair(resolver, node, rounding, dice_make_number(resolver, 1, rounding.at));
}
