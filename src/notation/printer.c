/* A syntax tree to its canonical text. */
#include "notation/tree.h"

static void print_at(struct text *out, const struct node *node, enum level level);

const char *dice_operation_symbol(enum operation op) {
    static const char *const symbols[] = {
        [OP_ADD] = "+",       [OP_SUBTRACT] = "-",       [OP_MULTIPLY] = "*", [OP_DIVIDE] = "//",
        [OP_DIVIDE_UP] = "/", [OP_DIVIDE_NEAREST] = "/", [OP_MODULO] = "%",   [OP_MIN] = "min",
        [OP_MAX] = "max",     [OP_AND] = "and",          [OP_OR] = "or",      [OP_EQUAL] = "=",
        [OP_UNEQUAL] = "!=",  [OP_LESS] = "<",           [OP_AT_MOST] = "<=", [OP_GREATER] = ">",
        [OP_AT_LEAST] = ">="};
    return symbols[op];
}

static enum level level_of(const struct node *node) {
    switch (node->kind) {
    case NODE_NUMBER:
        return node->value < 0 ? LEVEL_SIGN : LEVEL_ATOM;
    case NODE_NEGATE:
        return LEVEL_SIGN;
    case NODE_NOT:
        return LEVEL_NOT;
    case NODE_CHAIN:
        return node->level;
    case NODE_REPEAT:
        return LEVEL_REPEAT;
    case NODE_LET:
    case NODE_IF:
        return LEVEL_BLOCK;
    default:
        return LEVEL_ATOM;
    }
}

static void print_between(struct text *out, const char *open, const struct node *node,
                          const char *close) {
    text_put(out, open);
    dice_node_print(out, node);
    text_put(out, close);
}

static void print_at(struct text *out, const struct node *node, enum level level) {
    const bool bare = level_of(node) >= level;
    print_between(out, bare ? "" : "(", node, bare ? "" : ")");
}

/* A number of dice, sides or copies. */
static void print_amount(struct text *out, const struct node *node) {
    const bool bare = node->kind == NODE_NUMBER && node->value >= 0;
    print_between(out, bare ? "" : "(", node, bare ? "" : ")");
}

static void print_test(struct text *out, const char *name, struct test test) {
    text_put(out, name);
    if (!test.given)
        return;
    if (test.comparison != OP_EQUAL)
        text_put(out, dice_operation_symbol(test.comparison));
    /* d6!-1 would be a subtraction. */
    const bool bracketed = *name == '!' && test.comparison == OP_EQUAL && test.value < 0;
    text_put(out, bracketed ? "(" : "");
    dice_text_int(out, test.value);
    text_put(out, bracketed ? ")" : "");
}

static void print_modifiers(struct text *out, const struct modifiers *modifiers) {
    static const char *const steps[] = {
        [STEP_REROLL_ONCE] = "ro", [STEP_REROLL] = "rr", [STEP_MIN] = "min", [STEP_MAX] = "max"};
    for (size_t i = 0; i < modifiers->step_count; i++) {
        const struct face_step *step = &modifiers->steps[i];
        print_test(out, steps[step->kind], step->test);
        if (!step->test.given)
            dice_text_int(out, step->test.value);
    }
    if (modifiers->explosion)
        print_test(out, modifiers->explosion == EXPLODE_APART ? "!" : "!!", modifiers->explodes_on);
    for (size_t i = 0; i < modifiers->keep_count; i++) {
        text_char(out, modifiers->keeps[i].drops ? 'd' : 'k');
        text_char(out, modifiers->keeps[i].highest ? 'h' : 'l');
        dice_text_int(out, (int64_t)modifiers->keeps[i].count);
    }
    if (modifiers->success.given)
        print_test(out, "cs", modifiers->success);
    if (modifiers->failure.given)
        print_test(out, "f", modifiers->failure);
}

static void print_faces(struct text *out, const struct node *dice) {
    for (size_t i = 0; i < dice->face_count; i++) {
        const struct face_range *range = &dice->faces[i];
        text_char(out, i ? ',' : '{');
        dice_text_int(out, range->low);
        if (range->high != range->low) {
            text_put(out, "..");
            dice_text_int(out, range->high);
        }
        if (range->weight_text) {
            text_char(out, ':');
            text_append(out, range->weight_text, range->weight_length);
        }
    }
    text_char(out, '}');
}

static void print_dice(struct text *out, const struct node *dice) {
    /* 1d6 stays as it was typed. */
    if (!is_number(dice->children[0], 1) || !is_letter(*dice->at))
        print_amount(out, dice->children[0]);
    text_char(out, 'd');
    if (dice->fate)
        text_char(out, 'F');
    else if (dice->faces)
        print_faces(out, dice);
    else
        print_amount(out, dice->children[1]);
    print_modifiers(out, &dice->modifiers);
}

static void print_list(struct text *out, const char *open, const struct node *node,
                       const char *close) {
    for (size_t i = 0; i < node->count; i++)
        print_between(out, i ? ", " : open, node->children[i], "");
    text_put(out, close);
    print_modifiers(out, &node->modifiers);
}

static void print_chain(struct text *out, const struct node *chain) {
    const char *space = chain->level < LEVEL_SUM ? " " : "";
    for (size_t i = 0; i < chain->count; i++) {
        const struct node *child = chain->children[i];
        if (i > 0)
            dice_text_printf(out, "%s%s%s", space,
                             child->slash ? "/" : dice_operation_symbol(child->join), space);
        print_at(out, child, chain->level + 1);
    }
}

void dice_node_print(struct text *out, const struct node *node) {
    struct node *const *child = node->children;
    switch (node->kind) {
    case NODE_NUMBER:
        dice_text_int(out, node->value);
        break;
    case NODE_VARIABLE:
        text_append(out, node->name, node->name_length);
        break;
    case NODE_NEGATE:
    case NODE_NOT:
        text_put(out, node->kind == NODE_NOT ? "not " : "-");
        print_at(out, child[0], level_of(node));
        break;
    case NODE_ABS:
        print_list(out, "abs(", node, ")");
        break;
    case NODE_ROUND:
        print_list(out,
                   node->rounding == OP_DIVIDE      ? "floor("
                   : node->rounding == OP_DIVIDE_UP ? "ceil("
                                                    : "round(",
                   node, ")");
        break;
    case NODE_CHAIN:
        print_chain(out, node);
        break;
    case NODE_EXTREME:
        print_list(out, child[1]->join == OP_MIN ? "min(" : "max(", node, ")");
        break;
    case NODE_REPEAT:
        print_amount(out, child[0]);
        text_char(out, '#');
        print_at(out, child[1], LEVEL_SIGN);
        break;
    case NODE_LET:
        dice_text_printf(out, "let %.*s", (int)node->name_length, node->name);
        print_between(out, " = ", child[0], " in ");
        dice_node_print(out, child[1]);
        break;
    case NODE_IF:
        print_between(out, "if ", child[0], " then ");
        print_between(out, "", child[1], " else ");
        dice_node_print(out, child[2]);
        break;
    case NODE_DICE:
        print_dice(out, node);
        break;
    case NODE_GROUP:
        print_list(out, "{", node, "}");
        break;
    case NODE_POOL:
        print_list(out, "pool(", node, ")");
        break;
    }
}
