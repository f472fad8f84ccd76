/* Text to a syntax tree, by recursive descent. */
#include <inttypes.h>

#include "base/utf8.h"
#include "notation/scanner.h"

static struct node *parse_level(struct parser *parser, enum level level);

/* Every recursion in the grammar passes through here. */
static struct node *parse_nested(struct parser *parser, enum level level) {
    if (parser->depth == MAX_NESTING) {
        dice_parser_error(parser, DICE_OVER_LIMIT, parser->at,
                          "the roll is nested more than %d levels deep; flatten it", MAX_NESTING);
        return NULL;
    }
    parser->depth++;
    struct node *node = parse_level(parser, level);
    parser->depth--;
    return node;
}

static bool parse_child(struct node *parent, struct parser *parser, enum level level) {
    struct node *child = parse_nested(parser, level);
    if (child)
        dice_node_adopt(parent, child);
    return child != NULL;
}

static bool parse_list(struct node *parent, struct parser *parser, const char *end) {
    do {
        if (!parse_child(parent, parser, LEVEL_BLOCK))
            return false;
    } while (dice_take_symbol(parser, ","));
    return dice_expect(parser, end);
}

static struct node *number(struct parser *parser, int64_t value, const char *at) {
    struct node *node = dice_tree_node(parser->tree, NODE_NUMBER, at);
    node->value = value;
    return node;
}

static struct node *parse_number(struct parser *parser) {
    struct node *node = number(parser, 0, parser->at);
    return dice_scan_constant(&node->value, parser) ? node : NULL;
}

static struct node *parse_bracketed(struct parser *parser) {
    struct node *node = parse_nested(parser, LEVEL_BLOCK);
    return node && dice_expect(parser, ")") ? node : NULL;
}

static bool at_die(const char *at) {
    return is_one_of(*at, "dDwW") && is_one_of(at[1], "0123456789%fF{(");
}

static bool parse_sides(struct node *dice, struct parser *parser) {
    const char *at = parser->at;
    if (dice_take(parser, "{"))
        return dice_parse_faces(dice, parser);
    if (dice_take(parser, "f")) {
        dice->fate = true;
        dice->faces = dice_alloc(dice->face_count = 1, sizeof *dice->faces);
        *dice->faces = (struct face_range){.low = -1, .high = 1};
        mpq_init(dice->faces->weight);
        mpq_set_ui(dice->faces->weight, 1, 1);
        return true;
    }
    if (!is_one_of(*at, "0123456789%("))
        return REJECT(parser, at, "expected the sides here, as in d6, d%%, dF, d{1,2} or d(n)");
    struct node *sides = dice_take(parser, "%")   ? number(parser, 100, at)
                         : dice_take(parser, "(") ? parse_bracketed(parser)
                                                  : parse_number(parser);
    if (!sides)
        return false;
    dice_node_adopt(dice, sides);
    const struct node *count = dice->children[0];
    if (sides->random && !is_number(count, 1))
        dice_tree_note(parser->tree,
                       "In %.*s the sides are rolled once for all the dice; AnyDice would mean "
                       "%.*s#%.*s.",
                       (int)(parser->at - dice->at), dice->at, (int)(at - 1 - dice->at), dice->at,
                       (int)(parser->at - at), at);
    return true;
}

/* Some dialects count successes with 5d10>=8. */
static void note_total_compared(const struct node *dice, const struct parser *parser) {
    const size_t symbol = strspn(parser->at, "<=>");
    const size_t digits = strspn(parser->at + symbol, "0123456789");
    if (!symbol || !digits || is_letter(parser->at[symbol + digits]) ||
        is_number(dice->children[0], 1) || dice->modifiers.success.given ||
        dice->modifiers.keep_count)
        return;
    const int head = (int)(parser->at - dice->at);
    const int tail = (int)(symbol + digits);
    dice_tree_note(parser->tree, "%.*s compares the total; %.*scs%.*s counts successes.",
                   head + tail, dice->at, head, dice->at, tail, parser->at);
}

static struct node *parse_dice(struct node *count, const char *start, struct parser *parser) {
    struct node *dice = dice_tree_node(parser->tree, NODE_DICE, start);
    dice_node_adopt(dice, count);
    parser->at++;
    if (!parse_sides(dice, parser) || !dice_parse_modifiers(dice, start, parser))
        return NULL;
    note_total_compared(dice, parser);
    return dice;
}

static struct node *parse_group(enum node_kind kind, const char *start, struct parser *parser) {
    struct node *group = dice_tree_node(parser->tree, kind, start);
    if (!parse_list(group, parser, kind == NODE_POOL ? ")" : "}") ||
        !dice_parse_modifiers(group, start, parser))
        return NULL;
    for (size_t i = 0; kind == NODE_POOL && i < group->count; i++) {
        const struct node *member = group->children[i];
        if (member->kind != NODE_DICE || member->modifiers.keep_count ||
            member->modifiers.success.given)
            return NO_NODE(parser, member->at,
                           "pool() takes dice with no keep or count; use {a, b} for subtotals");
    }
    if (kind == NODE_GROUP && group->count == 1 && group->random &&
        has_modifiers(&group->modifiers))
        dice_tree_note(parser->tree, "Braces keep or count whole subtotals, and here there is one; "
                                     "pool(3d6, 2d8) works on the single dice.");
    return group;
}

static struct node *parse_extreme(enum operation op, const char *start, struct parser *parser) {
    struct node *node = dice_tree_node(parser->tree, NODE_EXTREME, start);
    if (!parse_list(node, parser, ")"))
        return NULL;
    if (node->count < 2)
        return NO_NODE(parser, start,
                       "%.3s() needs two or more values; for one die of several, "
                       "write 3d6%s1",
                       start, op == OP_MIN ? "kl" : "kh");
    for (size_t i = 0; i < node->count; i++) {
        node->children[i]->join = op;
        node->children[i]->join_at = start;
    }
    return node;
}

static struct node *parse_rounding(enum operation op, const char *start, struct parser *parser) {
    const char *outer[2] = {parser->slashes[0], parser->slashes[1]};
    parser->slashes[0] = parser->slashes[1] = NULL;
    struct node *node = dice_tree_node(parser->tree, NODE_ROUND, start);
    node->rounding = op;
    if (!parse_child(node, parser, LEVEL_BLOCK) || !dice_expect(parser, ")"))
        return NULL;
    const struct node *inner = node->children[0];
    struct node *divisor = inner->kind == NODE_CHAIN ? inner->children[inner->count - 1] : NULL;
    const char *own = divisor && divisor->slash ? divisor->join_at : NULL;
    const char *other = parser->slashes[parser->slashes[0] == own];
    if (other)
        return NO_NODE(parser, other,
                       "%.*s() rounds one quotient, X/Y; give this division its own floor(), "
                       "ceil() or round()",
                       (int)dice_name_length(start), start);
    if (own)
        divisor->join = op;
    memcpy(parser->slashes, outer, sizeof outer);
    return node;
}

static struct node *parse_call(const char *start, struct parser *parser) {
    if (dice_take_word(parser, "abs")) {
        struct node *node = dice_tree_node(parser->tree, NODE_ABS, start);
        const bool ok = dice_expect(parser, "(") && parse_child(node, parser, LEVEL_BLOCK);
        return ok && dice_expect(parser, ")") ? node : NULL;
    }
    if (dice_take_word(parser, "pool"))
        return dice_expect(parser, "(") ? parse_group(NODE_POOL, start, parser) : NULL;
    static const struct {
        const char *name;
        enum operation op;
    } functions[] = {{"min", OP_MIN},
                     {"max", OP_MAX},
                     {"floor", OP_DIVIDE},
                     {"ceil", OP_DIVIDE_UP},
                     {"round", OP_DIVIDE_NEAREST}};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        const enum operation op = functions[i].op;
        if (!dice_take_word(parser, functions[i].name))
            continue;
        if (!dice_expect(parser, "("))
            return NULL;
        return op >= OP_MIN ? parse_extreme(op, start, parser) : parse_rounding(op, start, parser);
    }
    const int length = (int)min_u64(dice_name_length(start), 40);
    if (length == 0)
        return NO_NODE(parser, start, "expected a number or dice here, such as 3 or 2d6");
    if (length == 1 && is_one_of(*start, "dD"))
        return parse_dice(number(parser, 1, start), start, parser);
    for (int i = 1; i < length; i++)
        if (at_die(start + i) && is_digit(start[i + 1]))
            return NO_NODE(parser, start,
                           "'%.*s' is unknown; for a named number of dice, write "
                           "(%.*s)%.*s",
                           length, start, i, start, length - i, start + i);
    return NO_NODE(parser, start,
                   "'%.*s' is unknown; write dice such as 2d6, or name a roll with "
                   "let",
                   length, start);
}

static struct node *parse_name(struct parser *parser) {
    const char *start = parser->at;
    const size_t length = dice_name_length(start);
    for (unsigned i = parser->let_count; i > 0; i--) {
        struct node *let = parser->lets[i - 1];
        if (let->name_length != length || memcmp(let->name, start, length) != 0)
            continue;
        struct node *node = dice_tree_node(parser->tree, NODE_VARIABLE, start);
        node->name = start;
        node->name_length = length;
        node->needs = node->binding = i;
        let->used = true;
        parser->at += length;
        return node;
    }
    if (dice_at_constant(parser, false))
        return parse_number(parser);
    return at_die(start) ? parse_dice(number(parser, 1, start), start, parser)
                         : parse_call(start, parser);
}

static struct node *parse_let(const char *start, struct parser *parser) {
    static const char *const reserved[] = {"let", "in",   "if",    "then", "else",
                                           "and", "or",   "not",   "min",  "max",
                                           "abs", "pool", "floor", "ceil", "round"};
    skip_spaces(parser);
    struct node *let = dice_tree_node(parser->tree, NODE_LET, start);
    let->name = parser->at;
    let->name_length = dice_name_length(let->name);
    let->binding = parser->let_count + 1;
    bool taken = let->name_length == 0 || (let->name_length > 1 && at_die(let->name));
    for (size_t i = 0; !taken && i < COUNT_OF(reserved); i++)
        taken = dice_take_word(parser, reserved[i]);
    if (taken)
        return NO_NODE(parser, let->name,
                       "expected a name that is not a die or a keyword, as in "
                       "let r = d20 in r+r");
    parser->at += let->name_length;
    if (!dice_expect(parser, "=") || !parse_child(let, parser, LEVEL_BLOCK) ||
        !dice_expect(parser, "in"))
        return NULL;
    parser->lets[parser->let_count++] = let;
    const bool ok = parse_child(let, parser, LEVEL_BLOCK);
    parser->let_count--;
    return ok ? let : NULL;
}

static struct node *parse_if(const char *start, struct parser *parser) {
    struct node *node = dice_tree_node(parser->tree, NODE_IF, start);
    const bool ok = parse_child(node, parser, LEVEL_BLOCK) && dice_expect(parser, "then") &&
                    parse_child(node, parser, LEVEL_BLOCK) && dice_expect(parser, "else") &&
                    parse_child(node, parser, LEVEL_BLOCK);
    return ok ? node : NULL;
}

static struct node *parse_atom(struct parser *parser) {
    skip_spaces(parser);
    const char *start = parser->at;
    if (dice_take_word(parser, "let"))
        return parse_let(start, parser);
    if (dice_take_word(parser, "if"))
        return parse_if(start, parser);
    if (dice_take(parser, "{"))
        return parse_group(NODE_GROUP, start, parser);
    if (*start != '(' && !is_digit(*start))
        return parse_name(parser);
    struct node *node = dice_take(parser, "(") ? parse_bracketed(parser) : parse_number(parser);
    return node && is_one_of(*parser->at, "dDwW") ? parse_dice(node, start, parser) : node;
}

static struct node *parse_prefixed(enum node_kind kind, const char *at, enum level level,
                                   struct parser *parser) {
    struct node *node = dice_tree_node(parser->tree, kind, at);
    return parse_child(node, parser, level) ? node : NULL;
}

static struct node *parse_signed(struct parser *parser) {
    while (dice_take_symbol(parser, "+"))
        continue;
    const char *start = parser->at;
    if (dice_starts_with(start, "-9223372036854775808")) /* which has no positive form */
        return parse_number(parser);
    if (dice_take(parser, "-"))
        return parse_prefixed(NODE_NEGATE, start, LEVEL_SIGN, parser);
    struct node *count = parse_atom(parser);
    if (!count || !dice_take_symbol(parser, "#"))
        return count;
    struct node *repeat = dice_tree_node(parser->tree, NODE_REPEAT, start);
    dice_node_adopt(repeat, count);
    return parse_child(repeat, parser, LEVEL_SIGN) ? repeat : NULL;
}

static bool take_operation(enum operation *op, enum level level, struct parser *parser) {
    static const struct {
        enum level level;
        enum operation op;
        const char *text;
    } forms[] = {{LEVEL_OR, OP_OR, "or"},           {LEVEL_AND, OP_AND, "and"},
                 {LEVEL_COMPARE, OP_UNEQUAL, "!="}, {LEVEL_SUM, OP_ADD, "+"},
                 {LEVEL_SUM, OP_SUBTRACT, "-"},     {LEVEL_PRODUCT, OP_MULTIPLY, "*"},
                 {LEVEL_PRODUCT, OP_DIVIDE, "//"},  {LEVEL_PRODUCT, OP_DIVIDE, "/"},
                 {LEVEL_PRODUCT, OP_MODULO, "%"}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        *op = forms[i].op;
        if (forms[i].level == level &&
            (level <= LEVEL_AND ? dice_take_word : dice_take)(parser, forms[i].text))
            return true;
    }
    return level == LEVEL_COMPARE && dice_take_comparison(op, parser);
}

static struct node *parse_level(struct parser *parser, enum level level) {
    skip_spaces(parser);
    const char *start = parser->at;
    if (level == LEVEL_SIGN)
        return parse_signed(parser);
    if (level == LEVEL_NOT && dice_take_word(parser, "not"))
        return parse_prefixed(NODE_NOT, start, LEVEL_NOT, parser);
    struct node *first = parse_level(parser, level + 1);
    struct node *chain = NULL;
    while (first) {
        skip_spaces(parser);
        const char *at = parser->at;
        enum operation op = OP_ADD;
        if (!take_operation(&op, level, parser))
            return chain ? chain : first;
        if (chain && level == LEVEL_COMPARE)
            return NO_NODE(parser, at,
                           "comparisons do not chain; write "
                           "let r = d20 in 5 < r and r < 9");
        const bool slash = op == OP_DIVIDE && parser->at == at + 1;
        if (slash && !parser->slashes[1])
            parser->slashes[parser->slashes[0] != NULL] = at;
        struct node *next = parse_level(parser, level + 1);
        if (!next)
            break;
        if (!chain) {
            chain = dice_tree_node(parser->tree, NODE_CHAIN, start);
            chain->level = level;
            dice_node_adopt(chain, first);
        }
        next->join = op;
        next->join_at = at;
        next->slash = slash;
        dice_node_adopt(chain, next);
    }
    return NULL;
}

/* A colon after a brace belongs to a weight. */
static void parse_label(struct parser *parser) {
    skip_spaces(parser);
    size_t length = strcspn(parser->at, ":{");
    if (parser->at[length] != ':')
        return;
    const char *start = parser->at;
    parser->at += length + 1;
    while (length > 0 && start[length - 1] == ' ')
        length--;
    if (length > 0)
        parser->tree->label = memcpy(dice_alloc(length + 1, 1), start, length);
}

static void skip_command(struct parser *parser) {
    const char *start = parser->at;
    if (!dice_take_symbol(parser, "/") ||
        !(dice_take_word(parser, "roll") || dice_take_word(parser, "r")))
        parser->at = start;
}

bool dice_tree_parse(struct tree *tree, const char *text, const char *variable, int64_t value,
                     dice_context *context) {
    *tree = (struct tree){0};
    if (strnlen(text, MAX_NOTATION_BYTES + 1) > MAX_NOTATION_BYTES)
        return FAIL(context, DICE_OVER_LIMIT, "the roll is longer than 64 KiB; shorten it");
    struct text folded = {0};
    struct text source = {0};
    dice_utf8_fold(&folded, text);
    dice_utf8_put_printable(&source, dice_text_string(&folded));
    dice_text_free(&folded);
    tree->source = dice_text_release(&source);

    struct parser parser = {
        .tree = tree, .context = context, .at = tree->source, .variable = variable, .value = value};
    skip_command(&parser);
    parse_label(&parser);
    skip_command(&parser);
    tree->root = parse_level(&parser, LEVEL_BLOCK);
    if (!tree->root)
        return false;
    if (is_one_of(*parser.at, ")}"))
        return REJECT(&parser, parser.at, "this bracket closes nothing; remove it");
    return *parser.at == '\0' || REJECT(&parser, parser.at,
                                        "expected an operator such as +, or a modifier such as kh3 "
                                        "straight after the dice");
}
