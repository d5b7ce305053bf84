/* One table: its own settings laid over the defaults at the top of the file. */
#include "job/sections.h"

#include <strings.h>

static const struct setting notes[] = {{"description", .read = read_nothing}, {0}};

static const struct setting *const table_lists[] = {record_settings, transport_settings,
                                                    paging_settings, round_settings};

static bool read_settings(struct loader *loader, const struct value *object, struct table *table)
{
    *table = (struct table){.transport = default_transport, .paging.replayable = true};
    for (size_t i = 0; i < COUNT_OF(table_lists); i++) {
        if (!read_members(loader, object, table_lists[i], table))
            return false;
    }
    return read_members(loader, object, request_settings, &table->request);
}

/* more may be NULL. */
static bool check_table_names(struct loader *loader, const struct value *object,
                              const struct setting *more)
{
    const struct setting *lists[] = {request_settings,
                                     record_settings,
                                     paging_settings,
                                     round_settings,
                                     transport_settings,
                                     notes,
                                     more,
                                     NULL};

    return check_names(loader, object, lists);
}

/* Defaults are checked even if every table overrides them. */
bool read_top(struct loader *loader, const struct setting *top_settings, void *base)
{
    struct table unused;

    if (loader->root->type != VALUE_OBJECT)
        return loader_fail(loader, loader->root, "a job is an object, as in {\"tables\": ...}");
    return check_duplicates(loader, loader->root) &&
           check_table_names(loader, loader->root, top_settings) &&
           read_settings(loader, loader->root, &unused) &&
           read_members(loader, loader->root, top_settings, base);
}

static bool has_member(const struct value *object, const char *name, bool any_case)
{
    VALUE_FOR_EACH(member, object) {
        if ((any_case ? strcasecmp : strcmp)(member->name.data, name) == 0)
            return true;
    }
    return false;
}

/* An empty container that errors place where model is. */
static struct value *stand_in(struct arena *arena, const struct value *model)
{
    struct value *container = value_new(arena, model->type);

    container->name = model->name;
    container->source = (struct text){model->source.data, 0};
    return container;
}

static const struct value *merge_members(struct arena *arena, const struct value *own,
                                         const struct value *top)
{
    struct value *merged = stand_in(arena, own);

    VALUE_FOR_EACH(member, top) {
        if (!has_member(own, member->name.data, text_is(own->name, "headers")))
            value_put(arena, merged, NULL, member);
    }
    VALUE_FOR_EACH(member, own)
        value_put(arena, merged, NULL, member);
    return merged;
}

static void add_rules(struct arena *arena, struct value *list, const struct value *rules)
{
    if (rules->type != VALUE_ARRAY) {
        value_put(arena, list, NULL, rules);
        return;
    }
    VALUE_FOR_EACH(rule, rules)
        value_put(arena, list, NULL, rule);
}

static const struct value *merge_setting(struct arena *arena, const struct value *own,
                                         const struct value *top)
{
    static const char *const by_member[] = {"headers", "params", "retry", "timeout"};

    if (!top || own->type == VALUE_NULL)
        return own;
    for (size_t i = 0; i < COUNT_OF(by_member); i++) {
        if (text_is(own->name, by_member[i]) && own->type == VALUE_OBJECT)
            return merge_members(arena, own, top);
    }
    if (!text_is(own->name, "rules"))
        return own;

    struct value *rules = stand_in(arena, own);

    rules->type = VALUE_ARRAY;
    add_rules(arena, rules, own);
    add_rules(arena, rules, top);
    return rules;
}

static const struct value *merge(struct arena *arena, const struct value *own,
                                 const struct value *top)
{
    struct value *settings = stand_in(arena, own);

    VALUE_FOR_EACH(member, own)
        value_put(arena, settings, NULL,
                  merge_setting(arena, member, setting_given(top, member->name.data)));
    return merge_members(arena, settings, top);
}

bool read_table(struct loader *loader, const struct value *own, struct table *table)
{
    loader->own = own;
    loader->table = table;
    if (!check_table_names(loader, own, NULL))
        return false;
    loader->merged = merge(loader->arena, own, loader->root);
    if (!read_settings(loader, loader->merged, table))
        return false;
    table->name = own->name.data;
    if (!finish_request(loader, loader->merged, &table->request) ||
        !finish_records(loader, table) || !finish_transport(loader, table) ||
        !finish_placeholders(loader, table) || !finish_paging(loader, table) ||
        !finish_rounds(loader, table))
        return false;
    finish_fingerprints(loader, table);
    return true;
}

unsigned table_request_uses(const struct table *table)
{
    const struct request_spec *request = &table->request;

    return template_uses(request->url) | template_uses(request->params) |
           template_uses(request->headers) | template_uses(request->body) |
           template_uses(request->form) | template_uses(table->paging.start);
}
