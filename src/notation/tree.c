#include "notation/tree.h"

#include "base/utf8.h"

enum { SHOWN_BEFORE = 48, SHOWN = 72, MAX_NOTE_BYTES = 2000 };

struct node *dice_tree_node(struct tree *tree, enum node_kind kind, const char *at) {
    struct node *node = dice_alloc(1, sizeof *node);
    *node = (struct node){
        .kind = kind, .id = tree->count, .at = at, .random = kind == NODE_DICE, .size = 1};
    tree->nodes = dice_reserve(tree->nodes, tree->count + 1, sizeof(struct node *));
    tree->nodes[tree->count++] = node;
    return node;
}

void dice_node_adopt(struct node *parent, struct node *child) {
    parent->children = dice_reserve(parent->children, parent->count + 1, sizeof(struct node *));
    parent->children[parent->count++] = child;
    parent->random |= child->random;
    parent->size += child->size;
    const bool bound_here = parent->kind == NODE_LET && child->needs == parent->binding;
    if (child->needs && !bound_here && (!parent->needs || child->needs < parent->needs))
        parent->needs = child->needs;
}

void dice_tree_free(struct tree *tree) {
    for (size_t i = 0; i < tree->count; i++) {
        struct node *node = tree->nodes[i];
        for (size_t j = 0; j < node->face_count; j++)
            mpq_clear(node->faces[j].weight);
        dice_free(node->faces);
        dice_free(node->modifiers.steps);
        dice_free(node->modifiers.keeps);
        dice_free(node->children);
        dice_free(node);
    }
    dice_free(tree->nodes);
    dice_free(tree->source);
    dice_free(tree->label);
    dice_text_free(&tree->notes);
}

void dice_tree_note(struct tree *tree, const char *format, ...) {
    if (tree->notes.length > MAX_NOTE_BYTES)
        return;
    struct text note = {0};
    va_list arguments;
    va_start(arguments, format);
    dice_text_vprintf(&note, format, arguments);
    va_end(arguments);
    text_char(&note, '\n');
    if (!strstr(dice_text_string(&tree->notes), dice_text_string(&note)))
        text_append(&tree->notes, note.data, note.length);
    dice_text_free(&note);
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

void dice_tree_point(const struct tree *tree, const char *at, dice_context *context) {
    const char *start = tree->source;
    if (strlen(start) > SHOWN && at - start > SHOWN_BEFORE)
        start = at - SHOWN_BEFORE;
    while (continues_character(*start))
        start++;
    size_t length = strnlen(start, SHOWN);
    while (continues_character(start[length]))
        length++;

    struct text lines = {0};
    text_put(&lines, start > tree->source ? "  ..." : "  ");
    const size_t column = lines.length + dice_utf8_width(start, (size_t)(at - start));
    text_append(&lines, start, length);
    text_put(&lines, start[length] ? "...\n" : "\n");
    dice_text_repeat(&lines, ' ', column);
    dice_set_error(context, context->status, "%s\n%s^", dice_message(context),
                   dice_text_string(&lines));
    dice_text_free(&lines);
}
