/* Implements model.h and build.h. */
#include "model/build.h"

#include <assert.h>
#include <stddef.h>

#include "base/integer.h"
#include "base/memory.h"
#include "model/source.h"

/* Sets what follows from the node's own kind. */
static void classify(struct node *node) {
    switch (node->kind) {
    case NODE_LET:
    case NODE_IF:
        node->is_throw = node->operands[1]->is_throw;
        break;
    case NODE_GIVEN:
        node->is_throw = node->operands[0]->is_throw;
        node->random = node->conditional = true;
        break;
    case NODE_CALL:
        node->random = node->recursive = node->definition->cycle > 0;
        break;
    case NODE_BEST:
        node->random = node->recursive = node->chooses = true;
        break;
    case NODE_EXPLODE:
        node->explodes = !node->explosion.once;
        node->random = true;
        break;
    case NODE_NEGBINOMIAL:
        node->random = node->waits = true;
        break;
    case NODE_DIE:
    case NODE_FACES:
    case NODE_REROLL_ONCE:
    case NODE_REROLL:
    case NODE_BINOMIAL:
    case NODE_HYPERGEOMETRIC:
    case NODE_SHUFFLE:
    case NODE_STATIONARY:
        node->random = true;
        break;
    case NODE_DRAW:
        node->random = node->is_throw = true;
        break;
    case NODE_COPIES:
    case NODE_GROUP:
    case NODE_DECK:
    case NODE_POOL:
    case NODE_KEEP:
    case NODE_ONLY:
    case NODE_DISTINCT:
    case NODE_SETS:
    case NODE_MATCHED:
    case NODE_WITHOUT:
    case NODE_EACH:
    case NODE_UNORDERED:
    case NODE_RUNS:
        node->is_throw = true;
        break;
    default:
        break;
    }
}

static int flag_count(const struct node *node) {
    return node->random + node->conditional + node->recursive + node->chooses + node->explodes +
           node->waits;
}

/* Whether the node gains a flag. */
static bool inherit(struct node *node, const struct node *part) {
    if (node->kind == NODE_MOMENT)
        return false;
    const int before = flag_count(node);
    node->random |= part->random;
    node->conditional |= part->conditional;
    node->recursive |= part->recursive;
    node->chooses |= part->chooses;
    node->explodes |= part->explodes;
    node->waits |= part->waits;
    return flag_count(node) > before;
}

static void inherit_flags(struct node *node) {
    for (size_t i = 0; i < node->count; i++)
        inherit(node, node->operands[i]);
    if (node->kind == NODE_CALL && node->definition->body)
        inherit(node, node->definition->body);
}

/* Merges in ascending slots, but for the one that the node fills. */
static void add_needs(struct node *node, const size_t *slots, size_t count) {
    if (count == 0)
        return;
    const size_t filled = slot_filled_by(node);
    size_t *merged = dice_resize(NULL, node->need_count + count, sizeof *merged);
    size_t length = 0;
    for (size_t i = 0, j = 0; i < node->need_count || j < count;) {
        const size_t own = i < node->need_count ? node->needs[i] : SIZE_MAX;
        const size_t other = j < count ? slots[j] : SIZE_MAX;
        const size_t slot = min_size(own, other);
        i += own == slot;
        j += other == slot;
        if (slot != filled)
            merged[length++] = slot;
    }
    dice_free(node->needs);
    node->needs = merged;
    node->need_count = length;
}

static void set_operands(struct node *node, const struct node *const *operands, size_t count) {
    node->count = count;
    node->operands = count ? dice_resize(NULL, count, sizeof(struct node *)) : NULL;
    node->depth = 1;
    for (size_t i = 0; i < count; i++) {
        node->operands[i] = operands[i];
        node->depth = max_size(node->depth, operands[i]->depth + 1);
        add_needs(node, operands[i]->needs, operands[i]->need_count);
    }
}

struct model *dice_model_new(void) {
    struct model *model = dice_alloc(1, sizeof *model);
    atomic_init(&model->owners, 1);
    return model;
}

static void *copy_of(const void *array, size_t count, size_t size) {
    void *copy = dice_resize(NULL, count, size);
    return count > 0 ? memcpy(copy, array, count * size) : copy;
}

struct model *dice_model_derive(const struct model *base) {
    struct model *model = dice_model_new();
    memcpy(model, base, offsetof(struct model, owners));
    model->base = dice_model_share(base);
    model->nodes = copy_of(base->nodes, base->node_count, sizeof(struct node *));
    model->definitions =
        copy_of(base->definitions, base->definition_count, sizeof(struct definition *));
    return model;
}

struct definition *dice_model_redefine(struct model *model, const struct definition *old,
                                       const struct node *body) {
    struct definition *definition = copy_of(old, 1, sizeof *old);
    definition->id = model->definition_count++;
    definition->body = body;
    model->definitions =
        dice_reserve(model->definitions, model->definition_count, sizeof(struct definition *));
    return model->definitions[definition->id] = definition;
}

/* Definitions can double the branches with each line. */
enum { MOST_BRANCHES = 200, MOST_SAMPLE_NODES = 200 };

static bool gives_numbers(const struct node *node, size_t *branches) {
    switch (node->kind) {
    case NODE_CHAIN: /* only a sum can be a tuple, and then all of its terms are */
        return !adds_or_subtracts(node->links[node->count - 1].op) ||
               gives_numbers(node->operands[0], branches);
    case NODE_VARIABLE:
        return node->numeric;
    case NODE_TOTAL:
    case NODE_NTH:
    case NODE_KEEP:
    case NODE_ONLY:
    case NODE_DISTINCT:
    case NODE_MATCHED:
    case NODE_WITHOUT:
    case NODE_DRAW:
    case NODE_REROLL:
    case NODE_REROLL_ONCE:
    case NODE_GIVEN:
        return gives_numbers(node->operands[0], branches);
    case NODE_COPIES:
    case NODE_EACH:
    case NODE_FACE:
    case NODE_LET:
        return gives_numbers(node->operands[1], branches);
    case NODE_CALL:
        return node->recursive ? node->numeric : gives_numbers(node->definition->body, branches);
    case NODE_IF:
    case NODE_GROUP:
    case NODE_POOL:
    case NODE_FACES:
    case NODE_DECK:
        if (++*branches > MOST_BRANCHES)
            return false;
        for (size_t i = node->kind == NODE_IF; i < node->count; i++)
            if (!gives_numbers(node->operands[i], branches))
                return false;
        return true;
    default:
        return node->kind <= NODE_FRACTION ||
               (node->kind >= NODE_NEGATE && node->kind <= NODE_ABS) || node->kind == NODE_DIE ||
               (node->kind >= NODE_EXPLODE && node->kind <= NODE_NEGBINOMIAL) ||
               node->kind == NODE_SETS || node->kind == NODE_COUNT || node->kind == NODE_STRAIGHT ||
               node->kind == NODE_PRODUCT || node->kind == NODE_RUNS || node->kind == NODE_FIRST ||
               node->kind == NODE_MATCHES;
    }
}

bool dice_is_numeric(const struct node *node) {
    return gives_numbers(node, &(size_t){0});
}

static bool gives_sample(const struct node *node, size_t *visits) {
    if (!node->random || ++*visits > MOST_SAMPLE_NODES)
        return false;
    switch (node->kind) {
    case NODE_LET:
        return gives_sample(node->operands[1], visits);
    case NODE_IF:
        return gives_sample(node->operands[1], visits) && gives_sample(node->operands[2], visits);
    case NODE_CALL:
        return !node->definition->cycle && gives_sample(node->definition->body, visits);
    default:
        return node->kind == NODE_SEQUENCE || node->kind == NODE_SHUFFLE;
    }
}

bool dice_is_sample(const struct node *node) {
    return gives_sample(node, &(size_t){0});
}

struct node *dice_model_add(struct model *model, const struct node *shape) {
    struct node *node = dice_resize(NULL, 1, sizeof *node);
    *node = *shape;
    node->id = model->node_count++;
    model->nodes = dice_reserve(model->nodes, model->node_count, sizeof(struct node *));
    model->nodes[node->id] = node;
    set_operands(node, shape->operands, shape->count);
    if (node->kind == NODE_VARIABLE)
        add_needs(node, &node->slot, 1);
    if (node->kind == NODE_CALL && node->definition->cycle == 0)
        node->depth = max_size(node->depth, node->definition->body->depth + 1);
    classify(node);
    inherit_flags(node);
    return node;
}

void dice_model_retype(struct model *model, struct node *variable) {
    assert(variable->kind == NODE_VARIABLE);
    const struct node shape = {.kind = NODE_VARIABLE,
                               .at = variable->at,
                               .is_throw = !variable->is_throw,
                               .slot = variable->slot};
    const struct node *whole = dice_model_add(model, &shape);
    variable->kind = variable->is_throw ? NODE_UNORDERED : NODE_TOTAL;
    set_operands(variable, &whole, 1);
}

struct node_list {
    struct node **each;
    size_t count;
};

static void append(struct node_list *list, struct node *node) {
    list->each = dice_reserve(list->each, list->count + 1, sizeof(struct node *));
    list->each[list->count++] = node;
}

/* For each node that reaches a recursive call, those that inherit its flags. */
static struct node_list *find_heirs(const struct model *model) {
    struct node_list *heirs = dice_alloc(model->node_count, sizeof *heirs);
    for (size_t i = 0; i < model->node_count; i++) {
        struct node *node = model->nodes[i];
        for (size_t j = 0; j < node->count; j++)
            if (node->operands[j]->recursive)
                append(&heirs[node->operands[j]->id], node);
        if (node->kind == NODE_CALL && node->definition->body->recursive)
            append(&heirs[node->definition->body->id], node);
    }
    return heirs;
}

void dice_model_close(struct model *model) {
    struct node_list *heirs = find_heirs(model);
    struct node_list changed = {0};
    for (size_t i = 0; i < model->definition_count; i++)
        append(&changed, model->nodes[model->definitions[i]->body->id]);
    while (changed.count > 0) {
        const struct node *part = changed.each[--changed.count];
        for (size_t i = 0; i < heirs[part->id].count; i++)
            if (inherit(heirs[part->id].each[i], part))
                append(&changed, heirs[part->id].each[i]);
    }
    for (size_t i = 0; i < model->node_count; i++)
        dice_free(heirs[i].each);
    dice_free(heirs);
    dice_free(changed.each);
}

static void free_strings(char **strings, size_t count) {
    for (size_t i = 0; i < count; i++)
        dice_free(strings[i]);
    dice_free(strings);
}

void dice_model_discard(struct node *shape) {
    if (shape->kind == NODE_BEST) {
        free_strings(shape->choice.labels, shape->choice.label_count);
        free_strings(shape->choice.names, shape->choice.name_count);
    }
    if (shape->kind == NODE_FRACTION)
        mpq_clear(shape->fraction);
    if (shape->kind == NODE_CHAIN)
        dice_free(shape->links);
    if (shape->kind == NODE_EXPLODE)
        dice_free(shape->explosion.name);
}

static void free_node(struct node *node) {
    dice_model_discard(node);
    dice_free(node->operands);
    dice_free(node->needs);
    dice_free(node);
}

/* To its owners a model is constant, but for their number. */
static struct model *owned(const struct model *model) {
    return (struct model *)model;
}

const struct model *dice_model_share(const struct model *model) {
    atomic_fetch_add(&owned(model)->owners, 1);
    return model;
}

static void free_derived(const struct model *model) {
    for (size_t i = model->base->node_count; i < model->node_count; i++) {
        struct node *node = model->nodes[i];
        if (node->kind != NODE_CHAIN && node->kind != NODE_FRACTION)
            node->kind = NODE_NUMBER; /* its data is borrowed */
        free_node(node);
    }
    for (size_t i = model->base->definition_count; i < model->definition_count; i++)
        dice_free(model->definitions[i]);
    dice_free(model->nodes);
    dice_free(model->definitions);
    dice_model_free(model->base);
    dice_free(owned(model));
}

void dice_model_free(const struct model *model) {
    if (!model || atomic_fetch_sub(&owned(model)->owners, 1) > 1)
        return;
    if (model->base) {
        free_derived(model);
        return;
    }
    for (size_t i = 0; i < model->node_count; i++)
        free_node(model->nodes[i]);
    for (size_t i = 0; i < model->definition_count; i++) {
        struct definition *definition = model->definitions[i];
        free_strings(definition->parameter_names, definition->parameter_count);
        dice_free(definition->name);
        dice_free(definition);
    }
    for (size_t i = 0; i < COUNT_OF(model->sources); i++)
        dice_source_release(model->sources[i]);
    free_strings(model->texts, model->text_count);
    dice_free(model->nodes);
    dice_free(model->definitions);
    dice_free(model->text);
    dice_free(model->label);
    dice_free(model->notes);
    dice_free(owned(model));
}

void dice_model_point(const struct model *model, const char *at, dice_context *context) {
    if (context->position.source)
        return; /* an inner roll has placed it */
    for (size_t i = 0; i < COUNT_OF(model->sources); i++) {
        if (dice_source_holds(model->sources[i], at)) {
            dice_source_point(model->sources[i], at, context);
            return;
        }
    }
}
