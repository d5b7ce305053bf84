/* How requests travel: limits, retries, pacing, rules and the browser. */
#include "base/duration.h"
#include "base/number.h"
#include "job/sections.h"

#include <strings.h>

enum { MAX_CONCURRENCY = 256, MAX_COUNT = 1000000000 };

static const int default_statuses[] = {408, 429};

const struct transport default_transport = {
    .http2 = true,
    .connect_timeout = 10,
    .read_timeout = 30,
    .request_timeout = 600,
    .max_body = (size_t)256 << 20,
    .retry = {.policy = PAWL_RETRY_DEFAULT,
              .errors = FAILURE_DNS | FAILURE_CONNECT | FAILURE_TIMEOUT | FAILURE_RESET |
                        FAILURE_TRUNCATED,
              .max_wait = 900},
    .breaker_failures = 20,
    .breaker_cooldown = 300,
    .concurrency = 1,
};

struct unit_size {
    const char *name;
    double size;
};

/* 0 if text is none of the units, which end with one that has no name. */
static double find_unit(const struct unit_size *units, struct text text)
{
    text = text_trim(text);
    for (; units->name; units++) {
        if (strlen(units->name) == text.length &&
            strncasecmp(units->name, text.data, text.length) == 0)
            return units->size;
    }
    return 0;
}

/* Takes the number that text starts with; 0 if there is none. */
static double take_number(struct text *text)
{
    struct text number = {text->data, number_length(*text)};

    *text = text_trim(text_after(*text, number.length));
    return number.length > 0 ? number_real(number) : 0;
}

static bool read_size(struct loader *loader, const struct value *value, void *field)
{
    static const struct unit_size units[] = {{"", 1},          {"B", 1},         {"kB", 1e3},
                                             {"MB", 1e6},      {"GB", 1e9},      {"KiB", 1 << 10},
                                             {"MiB", 1 << 20}, {"GiB", 1 << 30}, {0}};
    struct text text = value->text;
    double count = take_number(&text);
    double size = count * find_unit(units, text);

    if (!(size >= 1 && size <= (double)(SIZE_MAX / 4)))
        return loader_fail(loader, value,
                           "must be a size such as \"500kB\", \"256MiB\" or \"2GiB\", or a number "
                           "of bytes");
    *(size_t *)field = (size_t)size;
    return true;
}

static bool read_rate(struct loader *loader, const struct value *value, void *field)
{
    static const struct unit_size units[] = {
        {"s", 1},    {"sec", 1},     {"second", 1}, {"m", 60},      {"min", 60}, {"minute", 60},
        {"h", 3600}, {"hour", 3600}, {"d", 86400},  {"day", 86400}, {0}};
    struct text text = value->text;
    double count = take_number(&text);
    double period = text_starts(text, "/") ? find_unit(units, text_after(text, 1)) : 0;

    if (text_starts(text, "/") && period == 0 && !duration_parse(text_after(text, 1), &period))
        period = 0;
    if (!(count >= 1e-6 && count <= MAX_COUNT && period > 0))
        return loader_fail(loader, value,
                           "must be a rate such as \"10/s\", \"600/m\", \"5000/h\" or \"300/5m\"");
    *(double *)field = count / period;
    return true;
}

static bool read_mirrors(struct loader *loader, const struct value *value, void *field)
{
    struct names *mirrors = field;

    mirrors->names = read_list(loader, value, read_base_url, sizeof(const char *), &mirrors->count);
    return mirrors->names;
}

static bool read_attempts(struct loader *loader, const struct value *value, void *field)
{
    *(int *)field = PAWL_RETRY_FOREVER;
    return strcasecmp(value->text.data, "forever") == 0 ||
           read_int(loader, value, 1, MAX_COUNT, field) ||
           loader_fail(loader, value, "must be a whole number from 1 up, or \"forever\"");
}

static bool read_multiplier(struct loader *loader, const struct value *value, void *field)
{
    double multiplier = number_is(value->text) ? number_real(value->text) : 0;

    *(double *)field = multiplier;
    return (multiplier >= 1 && multiplier <= 1000) ||
           loader_fail(loader, value, "must be a number from 1 to 1000");
}

static bool read_delays(struct loader *loader, const struct value *value, void *field)
{
    struct pawl_retry_policy *policy = field;

    policy->delays = read_list(loader, value, read_duration, sizeof(double), &policy->delay_count);
    if (policy->attempts != PAWL_RETRY_FOREVER)
        policy->attempts = (int)policy->delay_count + 1;
    return policy->delays;
}

static bool read_failure_kind(struct loader *loader, const struct value *value, void *field)
{
    static const char *const kinds[] = {"dns", "connect", "timeout", "reset", "truncated", NULL};

    return read_choice(loader, value, kinds, field);
}

static bool read_failure_kinds(struct loader *loader, const struct value *value, void *field)
{
    size_t count = 0;
    const int *kinds = read_list(loader, value, read_failure_kind, sizeof(int), &count);
    unsigned *flags = field;

    *flags = 0;
    for (size_t i = 0; kinds && i < count; i++)
        *flags |= FLAG(kinds[i]);
    return kinds;
}

#define RETRY(member) offsetof(struct retry_settings, member)

static const char *const backoffs[] = {"exponential", "linear", "fixed", NULL};

static const struct setting retry_settings[] = {
    {"attempts", RETRY(policy.attempts), .read = read_attempts},
    {"backoff", RETRY(policy.backoff), .choices = backoffs},
    {"delay", RETRY(policy.delay), .read = read_duration},
    {"multiplier", RETRY(policy.multiplier), .read = read_multiplier},
    {"max_delay", RETRY(policy.max_delay), .read = read_duration},
    {"jitter", RETRY(policy.jitter), .read = read_bool},
    {"delays", RETRY(policy), .read = read_delays},
    {"statuses", RETRY(statuses), .read = read_statuses},
    {"errors", RETRY(errors), .read = read_failure_kinds},
    {"deadline", RETRY(policy.deadline), .read = read_time_limit},
    {"max_wait", RETRY(max_wait), .read = read_duration},
    {0},
};

#define TRANSPORT(member) offsetof(struct table, transport.member)

static const struct setting tls_settings[] = {
    {"ca_file", TRANSPORT(ca_file), .read = read_file_name},
    {"cert_file", TRANSPORT(cert_file), .read = read_file_name},
    {"key_file", TRANSPORT(key_file), .read = read_file_name},
    {0},
};

static const struct setting timeout_settings[] = {
    {"connect", TRANSPORT(connect_timeout), .read = read_time_limit},
    {"read", TRANSPORT(read_timeout), .read = read_time_limit},
    {"request", TRANSPORT(request_timeout), .read = read_time_limit},
    {0},
};

static const struct setting breaker_settings[] = {
    {"failures", TRANSPORT(breaker_failures), .least = 1, .most = MAX_COUNT},
    {"cooldown", TRANSPORT(breaker_cooldown), .read = read_duration},
    {0},
};

static bool read_breaker(struct loader *loader, const struct value *value, void *field)
{
    struct table *table = field;

    if (value->type == VALUE_FALSE)
        table->transport.breaker_failures = 0;
    return value->type == VALUE_FALSE || value->type == VALUE_TRUE ||
           read_object(loader, value, breaker_settings, table);
}

/* A name is looked up on PATH. */
static bool read_browser(struct loader *loader, const struct value *value, void *field)
{
    return (strchr(value->text.data, '/') ? read_file_name : read_string)(loader, value, field);
}

static bool read_wait_for(struct loader *loader, const struct value *value, void *field)
{
    if (!read_string(loader, value, field))
        return false;
    if (text_starts(value->text, "css:"))
        *(const char **)field += strlen("css:");
    return !text_starts(value->text, "xpath:") || loader_fail(loader, value, "must be CSS");
}

static const struct setting render_settings[] = {
    {"wait_for", offsetof(struct render, wait_for), .read = read_wait_for},
    {"navigation", offsetof(struct render, navigation), .read = read_time_limit},
    {"deadline", offsetof(struct render, deadline), .read = read_time_limit},
    {"browser", offsetof(struct render, browser), .read = read_browser},
    {0},
};

static bool read_render(struct loader *loader, const struct value *value, void *field)
{
    struct render *render = ARENA_NEW(loader->arena, struct render, 1);

    *render = (struct render){.navigation = 30, .deadline = 60};
    *(const struct render **)field = value->type == VALUE_FALSE ? NULL : render;
    return value->type == VALUE_FALSE || value->type == VALUE_TRUE ||
           read_object(loader, value, render_settings, render);
}

static bool read_when(struct loader *loader, const struct value *value, void *field)
{
    const struct condition *condition = NULL;

    if (!read_condition(loader, value, &condition))
        return false;
    *(struct condition *)field = *condition;
    return true;
}

static bool read_wait(struct loader *loader, const struct value *value, void *field)
{
    struct rule *rule = field;

    if (rule->then != ACTION_RETRY)
        return loader_fail(loader, value, "applies only to \"then\": \"retry\"");
    if (value->type != VALUE_STRING || strspn(value->text.data, "-0123456789") > 0)
        return read_duration(loader, value, &rule->wait);
    return read_selector(loader, value, &rule->wait_at);
}

static const char *const actions[] = {"retry", "fail", "end", "restart", "reauth", "accept", NULL};

static const struct setting rule_settings[] = {
    {"when", offsetof(struct rule, when), .read = read_when, .required = true},
    {"then", offsetof(struct rule, then), .choices = actions, .required = true},
    {"wait", 0, .read = read_wait},
    {0},
};

/* A rule from the top may be meant for tables of another format, and then just never holds. */
static bool read_rule(struct loader *loader, const struct value *value, void *field)
{
    struct loader lenient = *loader;

    if (loader_inherits(loader, value))
        lenient.table = NULL;
    ((struct rule *)field)->wait = -1;
    return read_object(&lenient, value, rule_settings, field);
}

static bool read_rules(struct loader *loader, const struct value *value, void *field)
{
    struct table *table = field;

    table->rules = read_list(loader, value, read_rule, sizeof(struct rule), &table->rule_count);
    return table->rules;
}

const struct setting transport_settings[] = {
    {"base_url", TRANSPORT(base_url), .read = read_base_url},
    {"mirrors", TRANSPORT(mirrors), .read = read_mirrors},
    {"auth", TRANSPORT(auth), .read = read_auth},
    {"tls", 0, .members = tls_settings},
    {"proxy", TRANSPORT(proxy), .read = read_text_template},
    {"http2", TRANSPORT(http2), .read = read_bool},
    {"timeout", 0, .members = timeout_settings},
    {"max_body", TRANSPORT(max_body), .read = read_size},
    {"retry", TRANSPORT(retry), .members = retry_settings},
    {"breaker", 0, .read = read_breaker},
    {"rate", TRANSPORT(rate), .read = read_rate},
    {"concurrency", TRANSPORT(concurrency), .least = 1, .most = MAX_CONCURRENCY},
    {"rules", 0, .read = read_rules},
    {"render", TRANSPORT(render), .read = read_render},
    {"robots", TRANSPORT(robots), .read = read_bool},
    {0},
};

static void finish_retry(struct loader *loader, struct retry_settings *retry)
{
    if (!retry->statuses.statuses) {
        int *statuses = ARENA_NEW(loader->arena, int, COUNT_OF(default_statuses) + 100);
        int *server_errors = mempcpy(statuses, default_statuses, sizeof(default_statuses));

        for (int i = 0; i < 100; i++)
            server_errors[i] = 500 + i;
        retry->statuses = (struct status_list){statuses, COUNT_OF(default_statuses) + 100};
    }

    /* The default cap must not cut short a delay that the job asked for. */
    if (!setting_given(value_member(loader->merged, "retry"), "max_delay"))
        retry->policy.max_delay = MAX(retry->policy.max_delay, retry->policy.delay);
}

bool finish_transport(struct loader *loader, struct table *table)
{
    struct transport *transport = &table->transport;
    const struct template *token_url = auth_url(transport->auth);
    const struct value *render = setting_given(loader->merged, "render");

    finish_retry(loader, &transport->retry);
    if (!setting_given(loader->merged, "robots"))
        transport->robots = table->decoding.format == FORMAT_HTML;
    if (transport->key_file && !transport->cert_file)
        return loader_fail(loader, setting_given(loader->merged, "tls"),
                           "\"key_file\" needs its \"cert_file\"");
    if (transport->render && table->decoding.format != FORMAT_HTML)
        return loader_fail(loader, render, "needs \"format\": \"html\"");
    if (transport->render &&
        (strcmp(table->request.method, "GET") != 0 || table->request.body || table->request.form))
        return loader_fail(loader, render, "a browser loads pages only by GET, with no body");
    return check_url(loader, table->request.url, transport->base_url) &&
           (!token_url || check_url(loader, token_url, transport->base_url));
}
