#include "notation/notation.h"

#include "notation/evaluator.h"

bool dice_notation_parse(dice_roll **roll, const char *text, const char *variable, int64_t value,
                         dice_context *context) {
    struct tree tree;
    struct cost least;
    const bool ready = dice_tree_parse(&tree, text, variable, value, context) &&
                       dice_forecast(&least, &tree, context);
    *roll = ready ? dice_tree_evaluate(&tree, context) : NULL;
    if (*roll) {
        struct text canonical = {0};
        dice_node_print(&canonical, tree.root);
        (*roll)->text = dice_text_release(&canonical);
        (*roll)->label = tree.label ? dice_copy_string(tree.label) : NULL;
        (*roll)->notes = tree.notes.length ? dice_text_release(&tree.notes) : NULL;
    }
    dice_tree_free(&tree);
    return *roll != NULL;
}

bool dice_notation_forecast(struct cost *least, const char *text, const char *variable,
                            int64_t value, dice_context *context) {
    struct tree tree;
    const bool ok = dice_tree_parse(&tree, text, variable, value, context) &&
                    dice_forecast(least, &tree, context);
    dice_tree_free(&tree);
    return ok;
}

dice_status dice_roll_parse(dice_roll **roll, const char *notation, dice_context *context) {
    return status_of(dice_notation_parse(roll, notation, NULL, 0, context), context);
}
